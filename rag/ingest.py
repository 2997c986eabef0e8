"""What an operator does to documents: add or replace, read again, disable, delete."""

import hashlib
import time
import unicodedata
from collections.abc import Callable
from pathlib import Path

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from forjbot_core.errors import InputError
from forjbot_core.models import BotConfig
from forjbot_core.text import storable
from rag import files, reading
from rag.models import Document
from rag.readers import formats, limits
from rag.readers.blocks import ReadError

LONGEST_NAME = 500


def add_document(bot: BotConfig, name: str, file: File) -> Document:
    """Stores the file and queues it. An earlier version stays searchable until this one has been read."""
    return _store(bot, name, file, queue=True)[0]


def ingest_now(bot: BotConfig, name: str, path: Path) -> Document:
    """Returns when the document is searchable by words, or has failed. Vectors follow."""
    return ingest_path(bot, name, path)[0]


def ingest_path(
    bot: BotConfig, name: str, path: Path, *, force: bool = False, progress: Callable[[int], None] | None = None
) -> tuple[Document, bool]:
    """Like `ingest_now`; also says whether there was anything to do. `force` reads unchanged bytes again."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from error
    with stream:
        document, changed = _store(bot, name, File(stream), queue=False, force=force)
    while document.status in Document.UNFINISHED:
        if not reading.attempt(document.pk, progress=progress, requeue=False):
            time.sleep(0.2)  # a worker has it
        current = Document.objects.filter(pk=document.pk).first()
        if current is None:
            raise InputError("The document was deleted while it was being read.")
        document = current
    return document, changed


def _checked_name(name: str, size: int) -> str:
    name = unicodedata.normalize("NFC", "".join(filter(str.isprintable, storable(name).replace("\xa0", " ")))).strip()
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"A document's name must have 1 to {LONGEST_NAME} characters.")
    try:
        formats.check_extension(name)
        limits.check_size(size)
    except ReadError as error:
        raise InputError(str(error)) from error
    return name


def _store(bot: BotConfig, name: str, file: File, *, queue: bool, force: bool = False) -> tuple[Document, bool]:
    name = _checked_name(name, file.size)
    hasher = hashlib.sha256()
    for part in file.chunks():
        hasher.update(part)
    digest = hasher.hexdigest()
    known = Document.objects.filter(bot=bot, name=name).first()
    if known and not force and known.status == Document.Status.READY and known.sha256 == digest:
        return known, False
    if known and queue and known.status in Document.UNFINISHED and known.upload_sha256 == digest:
        return known, False

    stored = files.save_file(bot.pk, formats.extension(name), file)
    with transaction.atomic():
        document, _ = Document.objects.select_for_update().get_or_create(bot=bot, name=name)
        files.own(document, [stored])
        if document.upload.name != document.file.name:
            files.disown([document.upload.name])
        if document.sha256 == digest and not force:  # back to the version that is being searched
            files.disown([stored])
            document.upload, document.upload_sha256 = "", ""
            _restart(document, Document.Status.READY, queue=False)
        else:
            document.upload, document.upload_sha256 = stored, digest
            _restart(document, Document.Status.QUEUED, queue=queue)
    if known:
        files.delete_unowned()
    return document, True


def _restart(document: Document, status: str, *, queue: bool) -> None:
    """Clearing the claim makes a job that is still reading the earlier upload discard its work."""
    document.status, document.error, document.attempts, document.percent, document.claim = status, "", 0, 0, None
    document.due_at = timezone.now() + reading.LEASE if status == Document.Status.QUEUED else None
    document.save()
    if queue:
        reading.queue_reading(document.pk)


def retry(document: Document) -> Document:
    """Reads the failed upload again or, if there is none, the current file: say, after installing OCR."""
    with transaction.atomic():
        current = Document.objects.select_for_update().filter(pk=document.pk).first()
        if current is None or current.status in Document.UNFINISHED:
            return current or document
        if not current.upload:
            current.upload, current.upload_sha256 = current.file.name, current.sha256
        _restart(current, Document.Status.QUEUED, queue=True)
    return current


def set_enabled(documents: QuerySet[Document], enabled: bool) -> None:
    documents.update(enabled=enabled, updated_at=timezone.now())


def delete_documents(documents: QuerySet[Document]) -> None:
    with transaction.atomic():
        # Locked first: a job that is just publishing would otherwise add passages after ours were collected.
        ids = list(
            Document.objects.filter(pk__in=documents.values("pk")).select_for_update().values_list("pk", flat=True)
        )
        Document.objects.filter(pk__in=ids).delete()
    files.delete_unowned()
