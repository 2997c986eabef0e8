from django.db import models
from django.utils.translation import gettext_lazy as _

from forjbot_core.models import EndUser


class MemoryTask(models.Model):
    """Model work that a person's history is owed. The row goes when the work is done."""

    class Kind(models.TextChoices):
        FACTS = "facts", _("Extracting facts")
        SUMMARY = "summary", _("Summarising")

    user = models.ForeignKey(
        EndUser, models.CASCADE, verbose_name=_("person"), related_name="memory_tasks", db_index=False
    )
    kind = models.CharField(_("work"), max_length=7, choices=Kind)
    due_at = models.DateTimeField(_("next attempt"))
    queued_at = models.DateTimeField(null=True, editable=False)
    lease = models.UUIDField(null=True, editable=False)
    lease_until = models.DateTimeField(null=True, editable=False)
    attempts = models.PositiveIntegerField(_("failed attempts"), default=0)
    failed_at = models.DateTimeField(_("last failure"), null=True, blank=True)
    error = models.TextField(_("reason"), blank=True)

    class Meta:
        verbose_name = _("memory task")
        verbose_name_plural = _("memory tasks")
        constraints = [models.UniqueConstraint(fields=["user", "kind"], name="one_memory_task_per_kind")]

    def __str__(self) -> str:
        return f"{self.kind} for {self.user_id}"
