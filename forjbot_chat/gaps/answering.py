"""An operator's answer to a gap: a suggestion in a project that is linked to the bot."""

import secrets

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from forjbot_chat.gaps.models import Gap
from forjbot_core.errors import InputError
from forjbot_core.models import BotConfig
from knowledge.files.manifest import OPERATOR
from knowledge.models import Project, RecordType, Suggestion
from knowledge.operations import checked_draft
from knowledge.projects import managed_folder, prepare_folder, register
from knowledge.suggestions import file_suggestion


@transaction.atomic
def answer_gap(gap: Gap, question: str, answer: str, *, by: str, project_slug: str = "") -> Suggestion:
    """The question becomes the record's title, and the answer its body. A bot with no project is given one."""
    checked_draft(RecordType.ENTITY, question, answer)  # a refusal must come before a folder is made
    current = Gap.objects.select_for_update().filter(pk=gap.pk).first()
    if current is None:
        raise InputError(_("This question has just been joined to a similar one. Find it in the list."))
    if current.suggestion and current.suggestion.status != Suggestion.Status.REJECTED:
        raise InputError(_("This question already has an answer."))
    origin = f"{gap.bot.name}: unanswered question, answered by {by}"
    suggestion = file_suggestion(_project(gap.bot, project_slug), RecordType.ENTITY, question, answer, origin=origin)
    Gap.objects.filter(pk=gap.pk).update(suggestion=suggestion, dismissed=False, solved_at=None)
    return suggestion


def set_dismissed(gaps: QuerySet[Gap], dismissed: bool) -> int:
    """Later questions of the same meaning join a dismissed gap, and stay out of the way with it."""
    return Gap.objects.filter(pk__in=gaps.values("pk")).update(dismissed=dismissed, solved_at=None)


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
    # A fresh folder: one left by an unlinked project or a deleted bot holds records that this bot must not read.
    root, name = managed_folder(f"{bot.slug}-answers-{secrets.token_hex(4)}"), f"{bot.name[:90]} answers"
    prepare_folder(root, name, None, OPERATOR)
    project = register(root, name)
    project.bots.add(bot)
    project.members.set(bot.members.all())
    return project
