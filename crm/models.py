from django.conf import settings
from django.db import models
from django.db.models import Q, Value
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from forjbot_core.models import BotConfig, EndUser


class ScoreChange(models.Model):
    """One line of a person's loyalty log. A silence has one line, which each run of the decay brings up to date."""

    class Source(models.TextChoices):
        MODEL = "model", _("Chat model")
        DECAY = "decay", _("Decay")
        OPERATOR = "operator", _("Operator")
        API = "api", "API"

    user = models.ForeignKey(EndUser, models.CASCADE, verbose_name=_("person"), related_name="score_changes")
    source = models.CharField(_("changed by"), max_length=10, choices=Source)
    delta = models.SmallIntegerField(_("change"))
    score = models.PositiveSmallIntegerField(_("new score"))
    reason = models.CharField(_("reason"), max_length=500, blank=True)
    note = models.CharField(_("note"), max_length=200, blank=True, help_text=_("Why a request was limited or ignored."))
    at = models.DateTimeField(_("time"), default=timezone.now)
    silent_since = models.DateField(null=True, blank=True, editable=False)

    class Meta:
        verbose_name = _("loyalty change")
        verbose_name_plural = _("loyalty changes")
        constraints = [
            models.UniqueConstraint(
                fields=["user", "silent_since"], condition=Q(silent_since__isnull=False), name="one_line_a_silence"
            )
        ]

    def __str__(self) -> str:
        return f"{self.delta:+d} → {self.score}"


class Lead(models.Model):
    class Stage(models.TextChoices):
        NEW = "new", _("New")
        CONTACTED = "contacted", _("Contacted")
        QUALIFIED = "qualified", _("Qualified")
        WON = "won", _("Won")
        LOST = "lost", _("Lost")

    bot = models.ForeignKey(BotConfig, models.CASCADE, verbose_name=_("bot"), related_name="leads", db_index=False)
    user = models.OneToOneField(EndUser, models.CASCADE, verbose_name=_("person"), related_name="lead")
    name = models.CharField(pgettext_lazy("of a person", "name"), max_length=200, blank=True)
    phone = models.CharField(_("phone"), max_length=40, blank=True)
    email = models.EmailField(_("e-mail"), blank=True)
    other_contacts = models.JSONField(_("other contacts"), default=list, blank=True)
    interest = models.CharField(_("interest"), max_length=500, blank=True)
    stage = models.CharField(_("stage"), max_length=10, choices=Stage, default=Stage.NEW)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, verbose_name=_("owner"), null=True, blank=True, related_name="leads"
    )
    notes = models.TextField(_("notes"), blank=True)
    edited = models.JSONField(
        default=list,
        db_default=Value([], models.JSONField()),
        editable=False,
        help_text="Fields that a person has set.",
    )
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    updated_at = models.DateTimeField(_("updated"), auto_now=True)

    class Meta:
        verbose_name = _("lead")
        verbose_name_plural = _("leads")
        indexes = [models.Index(fields=["bot", "-id"], name="lead_recent_first")]

    def __str__(self) -> str:
        return self.name or self.phone or self.email or str(self.user)
