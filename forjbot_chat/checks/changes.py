"""What changed in a run."""

from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from forjbot_chat.checks.models import JUDGED, Answer, Run, State


class Change(TextChoices):
    NEWLY_FAILING = "newly_failing", _("Newly failing")
    NEWLY_PASSING = "newly_passing", _("Newly passing")
    CHANGED_REPLY = "changed_reply", _("Changed reply")


@dataclass(frozen=True)
class Compared:
    now: Answer
    before: Answer | None

    @property
    def change(self) -> Change | None:
        if self.before is None or self.now.state not in JUDGED:
            return None
        if self.now.state != self.before.state:
            return Change.NEWLY_PASSING if self.now.state == State.PASSED else Change.NEWLY_FAILING
        return Change.CHANGED_REPLY if self.now.reply.split() != self.before.reply.split() else None


def compare(run: Run) -> list[Compared]:
    """Each answer beside the last judged one to the same question, so that a run during an outage hides no change."""
    earlier = Answer.objects.filter(run__bot=run.bot_id, run__lt=run.pk, state__in=JUDGED)
    last = {row.saved_check_id: row for row in earlier.order_by("saved_check", "-run").distinct("saved_check")}
    compared = []
    for answer in run.results.order_by("pk"):
        before = last.get(answer.saved_check_id)
        compared.append(Compared(answer, before if before and before.turns == answer.turns else None))
    return compared
