from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from forjbot_core.models import EndUser
from forjbot_core.search import Searchable
from memory.style import describe_style

VISIBLE = Q(cleared=False, withheld=False)


class Role(models.TextChoices):
    USER = "user", _("Person")
    ASSISTANT = "assistant", _("Bot")
    OPERATOR = "operator", _("Operator")


class SummaryState(models.TextChoices):
    WAITING = "waiting"
    FOLDED = "folded"
    LEFT_OUT = "left_out"


class Conversation(models.Model):
    user = models.OneToOneField(EndUser, models.CASCADE, verbose_name=_("person"), related_name="conversation")
    summary = models.TextField(_("summary"), blank=True)
    summarised_at = models.DateTimeField(_("summary updated"), null=True, blank=True)
    style_counts = models.JSONField(default=dict, editable=False)

    class Meta:
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")

    def __str__(self) -> str:
        return str(self.user)

    @property
    def style_profile(self) -> str:
        return describe_style(self.style_counts)


class Message(Searchable):
    """Progress is kept on each message, not as a watermark: imports arrive out of order, and messages are edited."""

    scope_field = "user"

    user = models.ForeignKey(EndUser, models.CASCADE, verbose_name=_("person"), related_name="messages", db_index=False)
    role = models.CharField(_("role"), max_length=9, choices=Role)
    speaker = models.CharField(_("speaker"), max_length=200, blank=True)
    text = models.TextField(_("text"))
    at = models.DateTimeField(_("time"))
    external_id = models.CharField(_("caller's id"), max_length=200, blank=True)
    author = models.ForeignKey(
        EndUser, models.CASCADE, verbose_name=_("author"), null=True, blank=True, related_name="group_messages"
    )
    forwarded = models.BooleanField(_("forwarded"), default=False)

    cleared = models.BooleanField(_("before a reset"), default=False)
    withheld = models.BooleanField(_("mentions a deleted fact"), default=False)
    summary_state = models.CharField(max_length=8, choices=SummaryState, default=SummaryState.WAITING, editable=False)
    awaits_extraction = models.BooleanField(default=False, editable=False)
    awaits_parts = models.BooleanField(default=False, editable=False)  # a long one, stored before there were parts
    extraction_failures = models.PositiveSmallIntegerField(default=0, editable=False)

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        constraints = [
            models.UniqueConstraint(
                fields=["user", "external_id"], condition=~Q(external_id=""), name="one_message_per_external_id"
            )
        ]
        indexes = [
            models.Index(fields=["user", "at", "id"], name="message_in_time_order"),
            models.Index(fields=["user"], condition=Q(awaits_extraction=True), name="message_to_extract"),
            models.Index(fields=["id"], condition=Q(awaits_parts=True), name="message_to_divide"),
            models.Index(fields=["user"], condition=Q(summary_state="waiting"), name="message_to_summarise"),
        ]

    def __str__(self) -> str:
        return f"{self.speaker or self.role}: {self.text[:60]}"

    @property
    def is_own_words(self) -> bool:
        return self.role == Role.USER and not self.forwarded

    @property
    def byline(self) -> str:
        """Who wrote it, for a model."""
        name = " ".join(self.speaker.split()) or self.role
        return f"{name} (forwarding someone else's text)" if self.forwarded else name

    def search_text(self) -> str:
        return self.text

    def embedding_text(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


class MessagePart(Searchable):
    """A stretch of a long message, with a vector of its own: the embedder reads only a text's beginning."""

    scope_field = "user"

    user = models.ForeignKey(EndUser, models.CASCADE, related_name="message_parts")
    message = models.ForeignKey(Message, models.CASCADE, related_name="parts")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    class Meta:
        verbose_name = _("part of a long message")
        verbose_name_plural = _("parts of long messages")
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.message_id}[{self.start}:{self.end}]"

    def search_text(self) -> str:
        return ""  # the message's own entry holds all of its words

    def embedding_text(self) -> str:
        return self.message.text[self.start : self.end]
