import secrets
import uuid

from django.db import models
from django.db.models import Q
from django.db.models.functions import Now
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from forjbot_chat.channels.telegram.client import BotApi
from forjbot_chat.channels.webhook.signing import new_secret
from forjbot_chat.models import Turn
from forjbot_core.encryption import EncryptedTextField
from forjbot_core.models import BotConfig, Channel, EndUser
from forjbot_core.models.bots import validate_http_url


def new_telegram_secret() -> str:
    return secrets.token_urlsafe(32)


class TelegramConnection(models.Model):
    class Mode(models.TextChoices):
        OFF = "off", _("Not connected")
        WEBHOOK = "webhook", _("Connected by webhook")
        POLLING = "polling", _("Connected by long polling")

    bot = models.OneToOneField(BotConfig, models.CASCADE, verbose_name=_("bot"), related_name="telegram")
    token = EncryptedTextField(_("token"), blank=True)
    webhook_secret = EncryptedTextField(default=new_telegram_secret, editable=False)
    always_poll = models.BooleanField(default=False)
    mode = models.CharField(_("status"), max_length=10, choices=Mode, default=Mode.OFF, editable=False)
    username = models.CharField(_("name in Telegram"), max_length=100, blank=True, editable=False)
    last_error = models.TextField(_("last error"), blank=True, editable=False)
    last_error_at = models.DateTimeField(_("time of the last error"), null=True, blank=True, editable=False)
    is_failing = models.BooleanField(default=False, db_default=False, editable=False)  # the last error still holds
    checked_at = models.DateTimeField(_("last checked"), null=True, blank=True, editable=False)
    lease = models.UUIDField(null=True, blank=True, editable=False, help_text="Held by the one worker that polls.")
    lease_until = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        verbose_name = _("Telegram connection")
        verbose_name_plural = _("Telegram connections")

    def __str__(self) -> str:
        return f"@{self.username}" if self.username else str(self.bot)

    @property
    def api(self) -> BotApi:
        return BotApi(self.token)

    @property
    def status(self) -> str:
        return gettext("Not working") if self.is_failing else self.get_mode_display()

    @property
    def account_id(self) -> str:
        """The bot's own id in Telegram, with which every token starts."""
        number, colon, _secret = self.token.partition(":")
        return number[:20] if colon else ""


class WebhookConnection(models.Model):
    bot = models.OneToOneField(BotConfig, models.CASCADE, verbose_name=_("bot"), related_name="webhook")
    callback_url = models.CharField(_("callback URL"), max_length=500, validators=[validate_http_url])
    secret = EncryptedTextField(default=new_secret, editable=False)

    class Meta:
        verbose_name = _("webhook channel")
        verbose_name_plural = _("webhook channels")

    def __str__(self) -> str:
        return str(self.bot)


class Outgoing(models.Model):
    """A message that has not been delivered yet. Once it has, the row is deleted."""

    class Kind(models.TextChoices):
        REPLY = "reply", _("Bot's reply")
        OPERATOR = "operator", _("Operator's reply")
        NOTICE = "notice", _("Notice")
        FAREWELL = "farewell", _("Confirmation of erasure")

    class State(models.TextChoices):
        PENDING = "pending", _("Being retried")
        FAILED = "failed", _("Not delivered")

    bot = models.ForeignKey(BotConfig, models.CASCADE, verbose_name=_("bot"), related_name="outgoing")
    user = models.ForeignKey(
        EndUser, models.CASCADE, verbose_name=_("person"), null=True, blank=True, related_name="outgoing"
    )
    turn = models.OneToOneField(Turn, models.CASCADE, null=True, blank=True, related_name="outgoing")
    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    channel = models.CharField(_("channel"), max_length=20, choices=Channel)
    address = models.CharField(_("recipient"), max_length=200)
    route = models.JSONField(default=dict, blank=True, help_text="What else the channel needs, such as a thread.")
    text = models.TextField(_("text"), blank=True)
    event_id = models.UUIDField(default=uuid.uuid4, help_text="The same in every attempt.")
    created_at = models.DateTimeField(_("created"), db_default=Now())

    state = models.CharField(_("state"), max_length=10, choices=State, default=State.PENDING)
    parts_sent = models.PositiveIntegerField(_("parts sent"), default=0)
    attempts = models.PositiveSmallIntegerField(_("attempts"), default=0)
    due_at = models.DateTimeField(_("next attempt"), db_default=Now())
    error = models.TextField(_("error"), blank=True)
    lease = models.UUIDField(null=True, blank=True)
    lease_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = _("undelivered message")
        verbose_name_plural = _("undelivered messages")
        indexes = [models.Index(fields=["address", "id"], condition=Q(state="pending"), name="outgoing_in_order")]

    def __str__(self) -> str:
        return f"#{self.pk}"


class Receipt(models.Model):
    """A keyed hash of a message's id. It names no one, so it outlives an erasure and stops a redelivery after it."""

    digest = models.CharField(max_length=64, primary_key=True)
    at = models.DateTimeField(db_default=Now(), db_index=True)

    def __str__(self) -> str:
        return self.digest
