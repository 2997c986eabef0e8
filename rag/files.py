"""Uploads and figures in Django's default storage. A file is listed before it is written, so none is orphaned."""

import logging
import uuid
from collections.abc import Collection
from datetime import timedelta

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Q
from django.utils import timezone

from rag.models import Document, StoredFile

logger = logging.getLogger(__name__)
_TIME_TO_BE_OWNED = timedelta(hours=3)


def save_file(bot_id: int, suffix: str, content: File) -> str:
    name = f"documents/{bot_id}/{uuid.uuid4().hex}{suffix}"
    listed = StoredFile.objects.create(name=name, keep_until=timezone.now() + _TIME_TO_BE_OWNED)
    saved = default_storage.save(name, content)
    if saved != name:
        StoredFile.objects.filter(pk=listed.pk).update(name=saved)
    return saved


def own(document: Document, names: Collection[str]) -> None:
    if names:
        StoredFile.objects.filter(name__in=names).update(document=document, keep_until=None)


def disown(names: Collection[str | None]) -> None:
    if wanted := [name for name in names if name]:
        StoredFile.objects.filter(name__in=wanted).update(document=None, keep_until=None)


def delete_unowned(limit: int = 2000) -> None:
    """Call after the commit that disowned them. What fails or is left over goes in a later sweep."""
    unowned = StoredFile.objects.filter(Q(keep_until=None) | Q(keep_until__lt=timezone.now()), document=None)
    gone = []
    for stored in unowned[:limit]:
        try:
            default_storage.delete(stored.name)
        except Exception as error:  # each storage backend has its own errors
            logger.warning("Could not delete %s yet: %s", stored.name, error)
            break
        gone.append(stored.pk)
    if gone:
        StoredFile.objects.filter(pk__in=gone).delete()
