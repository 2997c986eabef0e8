from django.db import models


class SignInAttempt(models.Model):
    """A sign-in that has not succeeded. The name is hashed, since people sometimes type their password there."""

    name_digest = models.CharField(max_length=64)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.address} at {self.at}"
