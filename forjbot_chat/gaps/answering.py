"""An operator's answer to a gap: a suggestion in a project that is linked to the bot."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from forjbot_chat.gaps.models import Gap
from forjbot_chat.gaps.personal_details import details_in
from forjbot_core.errors import InputError, for_people
from forjbot_core.models import BotConfig
from knowledge.files.manifest import OPERATOR
from knowledge.files.record import MAX_TITLE, Record
from knowledge.files.store import store_for
from knowledge.models import Project, RecordType, Suggestion
from knowledge.operations import checked_draft
from knowledge.projects import fresh_folder, prepare_folder, register
from knowledge.suggestions import file_suggestion, suggest_edit, suggest_retirement

_TITLE_FROM_ANSWER = 100


@transaction.atomic
def answer_gap(gap: Gap, question: str, answer: str, *, by: str, project_slug: str = "") -> Suggestion:
    """The question becomes the record's title, and the answer its body. A bot with no project is given one."""
    question = question.strip() or default_title(gap) or Truncator(" ".join(answer.split())).chars(_TITLE_FROM_ANSWER)
    checked_draft(RecordType.ENTITY, question, answer)  # a refusal must come before a folder is made
    current = Gap.objects.select_for_update().filter(pk=gap.pk).first()
    if current is None:
        raise InputError(_("This question has just been joined to a similar one. Find it in the list."))
    if current.suggestion:
        if current.suggestion.status in Suggestion.UNWRITTEN or answer_in_force(current):
            raise InputError(_("This question already has an answer."))
        current.earlier_answers.add(current.suggestion)
    origin = _origin(gap, by)
    suggestion = file_suggestion(_project(gap.bot, project_slug), RecordType.ENTITY, question, answer, origin=origin)
    Gap.objects.filter(pk=gap.pk).update(suggestion=suggestion, dismissed=False, solved_at=None)
    return suggestion


def default_title(gap: Gap) -> str:
    """The first wording, without what may identify its writer. It may be empty."""
    first = gap.questions.select_related("user", "turn__author").order_by("pk").first()
    return details_in(first.text, first.turn.author or first.user).question[:MAX_TITLE] if first else ""


def answer_in_force(gap: Gap) -> Record | None:
    """As its file is now, or the record that has replaced it."""
    if not (gap.suggestion and gap.suggestion.record_id):
        return None
    return store_for(gap.suggestion.project.path).snapshot().current(gap.suggestion.record_id)


def change_answer(gap: Gap, question: str, answer: str, *, by: str) -> Suggestion:
    project, record = _approved(gap)
    return suggest_edit(project, record, question.strip() or record.title, answer, origin=_origin(gap, by))


def withdraw_answer(gap: Gap, *, by: str) -> Suggestion:
    return suggest_retirement(*_approved(gap), origin=_origin(gap, by))


def set_dismissed(gaps: QuerySet[Gap], dismissed: bool) -> int:
    """Later questions of the same meaning join a dismissed gap, and stay out of the way with it."""
    return Gap.objects.filter(pk__in=gaps.values("pk")).update(dismissed=dismissed, solved_at=None)


def _approved(gap: Gap) -> tuple[Project, Record]:
    if not (gap.suggestion and (record := answer_in_force(gap))):
        raise InputError(_("This question has no approved answer."))
    return gap.suggestion.project, record


def _origin(gap: Gap, by: str) -> str:
    return for_people(f"{gap.bot.name}: unanswered question, answered by {by}")


def _project(bot: BotConfig, slug: str) -> Project:
    # The lock keeps two first answers from making two projects.
    BotConfig.objects.select_for_update(no_key=True).get(pk=bot.pk)
    linked = {project.slug: project for project in bot.knowledge_projects.all()}
    if slug in linked:
        return linked[slug]
    if slug or len(linked) > 1:
        raise InputError(f"project must be one that is linked to this bot: {', '.join(linked) or 'there is none'}.")
    return next(iter(linked.values()), None) or _new_project(bot)


def _new_project(bot: BotConfig) -> Project:
    root, name = fresh_folder(f"{bot.slug}-answers"), f"{bot.name[:90]} answers"
    prepare_folder(root, name, None, OPERATOR)
    project = register(root, name)
    project.bots.add(bot)
    project.members.set(bot.members.all())
    return project
