from django.db import models
from django.db.models import Case, Count, Exists, Max, OuterRef, Q, Subquery, Value, When
from django.utils.translation import gettext_lazy as _

from forjbot_chat.models import Turn
from forjbot_core.models import BotConfig, EndUser
from forjbot_core.search import Searchable
from forjbot_core.search.courtesy import without_courtesy
from knowledge.models import Suggestion


class GapState(models.TextChoices):
    OPEN = "open", _("Needs an answer")
    IN_REVIEW = "in_review", _("Awaiting review")
    ANSWERED = "answered", _("Answered")
    DISMISSED = "dismissed", _("Dismissed")


class GapQuerySet(models.QuerySet["Gap"]):
    def with_state(self) -> "GapQuerySet":
        """The state follows the suggestion's, so rejecting or deleting that opens the gap again."""
        failed_again = Exists(Question.objects.filter(gap=OuterRef("pk"), asked_at__gt=OuterRef("solved_at")))
        state = Case(
            When(suggestion__status=Suggestion.Status.APPROVED, then=Value(GapState.ANSWERED.value)),
            When(suggestion__status__in=Suggestion.UNWRITTEN, then=Value(GapState.IN_REVIEW.value)),
            When(dismissed=True, then=Value(GapState.DISMISSED.value)),
            When(Q(solved_at__isnull=False) & ~failed_again, then=Value(GapState.ANSWERED.value)),
            default=Value(GapState.OPEN.value),
        )
        return self.annotate(state=state)

    def in_state(self, *states: str) -> "GapQuerySet":
        return self.with_state().filter(Q(state__in=states))

    def described(self) -> "GapQuerySet":
        """Most asked first, with `state`, `title`, `times`, `people` and `last_asked`. Emptied gaps are left out."""
        first_wording = Question.objects.filter(gap=OuterRef("pk")).order_by("pk").values("text")[:1]
        described = self.with_state().annotate(
            title=Subquery(first_wording),
            times=Count("questions"),
            people=Count("questions__user", distinct=True),
            last_asked=Max("questions__asked_at"),
        )
        return described.filter(times__gt=0).order_by("-times", "-pk")


class Gap(models.Model):
    """Questions that need the same answer. Their words stay on the questions, and go when a person is erased."""

    bot = models.ForeignKey(BotConfig, models.CASCADE, verbose_name=_("bot"), related_name="gaps")
    dismissed = models.BooleanField(_("dismissed"), default=False)
    solved_at = models.DateTimeField(null=True, blank=True, help_text="When a synonym led the search to an answer.")
    suggestion = models.ForeignKey(
        Suggestion, models.SET_NULL, verbose_name=_("answer"), null=True, blank=True, related_name="gaps"
    )
    # Rejected or withdrawn ones, and those of gaps that its questions came from: an erasure must still find them.
    earlier_answers = models.ManyToManyField(Suggestion, blank=True, related_name="+")

    objects = GapQuerySet.as_manager()

    class Meta:
        verbose_name = _("unanswered question")
        verbose_name_plural = _("unanswered questions")
        default_permissions = ("view", "change", "delete")

    def __str__(self) -> str:
        return f"#{self.pk}"

    def answers(self) -> models.QuerySet[Suggestion]:
        """Every one that was written to its questions."""
        return Suggestion.objects.filter(Q(pk=self.suggestion_id) | Q(pk__in=self.earlier_answers.all()))


class Question(Searchable):
    scope_field = "bot"

    bot = models.ForeignKey(BotConfig, models.CASCADE, related_name="unanswered_questions")
    user = models.ForeignKey(EndUser, models.CASCADE, related_name="unanswered_questions")
    turn = models.OneToOneField(Turn, models.CASCADE, related_name="question")
    gap = models.ForeignKey(Gap, models.CASCADE, related_name="questions")
    text = models.TextField()
    in_context = models.TextField(
        blank=True, help_text="A follow-up, together with the subject that it points back to."
    )
    asked_at = models.DateTimeField()
    awaits_grouping = models.BooleanField(default=True)

    class Meta:
        verbose_name = _("question")
        verbose_name_plural = _("questions")
        default_permissions = ()
        indexes = [models.Index(fields=["bot", "id"], condition=Q(awaits_grouping=True), name="question_to_group")]

    def __str__(self) -> str:
        return self.text[:80]

    def search_text(self) -> str:
        return without_courtesy(self.in_context or self.text)
