import hashlib
import secrets

from django.db import models
from django.utils.translation import gettext_lazy as _

from forjbot_core.models.bots import BotConfig


class HashedKey(models.Model):
    """A bearer key. Keys are long and random, so a fast hash protects them and still allows a lookup."""

    name = models.CharField(_("name"), max_length=100, blank=True, help_text=_("What uses this key."))
    prefix = models.CharField(_("starts with"), max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix}…)" if self.name else f"{self.prefix}…"

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode(errors="replace")).hexdigest()

    def issue(self) -> str:
        """Save the key with a new secret, and return that secret: it cannot be read again."""
        secret = f"fb_{secrets.token_urlsafe(32)}"
        self.prefix, self.digest = secret[:8], self.digest_of(secret)
        self.save()
        return secret


class ApiKey(HashedKey):
    bot = models.ForeignKey(BotConfig, models.CASCADE, verbose_name=_("bot"), related_name="api_keys")

    class Meta:
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")
