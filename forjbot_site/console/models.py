from django.db import models


class SignInAttempt(models.Model):
    """A sign-in that has not succeeded. The name is hashed, since people sometimes type their password there."""

    name_digest = models.CharField(max_length=64)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.address} at {self.at}"


class SentForm(models.Model):
    """A console form that has taken effect, or is doing so. Its contents are kept only as a keyed hash."""

    digest = models.CharField(max_length=64, primary_key=True)
    led_to = models.TextField(blank=True)
    at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.digest
