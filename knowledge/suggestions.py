"""Operator approval: filing, editing, approving and rejecting suggestions. Every refusal is a KnowledgeError."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from knowledge.errors import KnowledgeError
from knowledge.files.manifest import OPERATOR, Manifest
from knowledge.files.repository import Repository
from knowledge.index.indexer import sync_batch
from knowledge.index.queue import request_indexing
from knowledge.models import Project, Suggestion
from knowledge.operations import checked_draft

Status = Suggestion.Status


def file_suggestion(project: Project, type: str, title: str, body: str, *, origin: str) -> Suggestion:
    """The same text, filed again while it waits, is the same suggestion."""
    draft = checked_draft(type, title, body)
    suggestion, _created = project.suggestions.filter(status__in=[Status.PENDING, Status.WRITING]).get_or_create(
        project=project,
        fingerprint=draft.fingerprint,
        defaults={"type": draft.type, "title": draft.title, "body": draft.body, "origin": origin[:200]},
    )
    return suggestion


def edit_suggestion(suggestion: Suggestion, type: str, title: str, body: str) -> None:
    draft = checked_draft(type, title, body)
    with transaction.atomic():
        _lock_pending(suggestion)
        suggestion.type, suggestion.title, suggestion.body = draft.type, draft.title, draft.body
        suggestion.save()


def approve_suggestion(suggestion: Suggestion, *, by: str) -> Suggestion:
    """Writes the record, and sets `record_id`. Safe to repeat. Call it outside a transaction.

    The decision is committed before the file is written, so a crash never leaves a record that nobody approved.
    """
    with transaction.atomic():
        _lock(suggestion)
        if suggestion.status == Status.REJECTED:
            raise _already_reviewed(suggestion)
        if suggestion.status == Status.PENDING:
            _decide(suggestion, Status.WRITING, by)
    write_approved(suggestion)
    return suggestion


def reject_suggestion(suggestion: Suggestion, *, by: str) -> Suggestion:
    with transaction.atomic():
        _lock_pending(suggestion)
        _decide(suggestion, Status.REJECTED, by)
    return suggestion


def write_approved(suggestion: Suggestion) -> None:
    """After a crash this runs again, and the repository returns the file that is already there."""
    project, failure = suggestion.project, None
    with transaction.atomic():
        _lock(suggestion)
        if suggestion.status != Status.WRITING:
            return
        try:
            repository = Repository(project.path)
            repository.initialise(Manifest(project.name, OPERATOR))
            suggestion.record_id = repository.add(suggestion.draft).id
            suggestion.status = Status.APPROVED
        except KnowledgeError as error:
            failure = error
            suggestion.status, suggestion.reviewed_by, suggestion.reviewed_at = Status.PENDING, "", None
        suggestion.save()
    if failure:
        raise failure
    sync_batch(project)
    request_indexing(project)


def _lock(suggestion: Suggestion) -> None:
    suggestion.refresh_from_db(from_queryset=Suggestion.objects.select_for_update())


def _lock_pending(suggestion: Suggestion) -> None:
    _lock(suggestion)
    if suggestion.status != Status.PENDING:
        raise _already_reviewed(suggestion)


def _decide(suggestion: Suggestion, status: str, by: str) -> None:
    suggestion.status, suggestion.reviewed_by, suggestion.reviewed_at = status, by[:200], timezone.now()
    suggestion.save()


def _already_reviewed(suggestion: Suggestion) -> KnowledgeError:
    values = {"id": suggestion.pk, "status": suggestion.get_status_display(), "who": suggestion.reviewed_by}
    return KnowledgeError(_("Suggestion %(id)s is already %(status)s (%(who)s).") % values)
