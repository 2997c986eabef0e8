"""One attempt at reading a document's upload, under a short lease that is renewed while the work goes on."""

import logging
import shutil
import time
import uuid
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.fields.files import FieldFile
from django.utils import timezone

from forjbot_core.home import private_folder
from forjbot_core.jobs import enqueue
from rag.models import Document
from rag.publish import publish
from rag.readers.blocks import ReadError
from rag.readers.parse import Parsed
from rag.readers.sandbox import ParserStopped, parse_capped

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=25)
MAX_ATTEMPTS = 3
_RENEW_SECONDS = 2.0
_REQUEUED_PER_SWEEP = 100


class _Superseded(Exception):
    """The document was deleted, replaced or taken over while this attempt ran."""


def read_document(document_id: int) -> None:
    attempt(document_id)


def queue_reading(document_id: int) -> None:
    enqueue(read_document, document_id)


def attempt(document_id: int, *, progress: Callable[[int], None] | None = None, requeue: bool = True) -> bool:
    """False if the document needs no reading, or someone else is at it."""
    claim, now = uuid.uuid4(), timezone.now()
    free = Q(status=Document.Status.QUEUED) | Q(status=Document.Status.READING, due_at__lt=now)
    Document.objects.filter(free, pk=document_id).update(
        status=Document.Status.READING, claim=claim, due_at=now + LEASE, attempts=F("attempts") + 1, percent=0
    )
    claimed = Document.objects.filter(pk=document_id, claim=claim)
    document = claimed.select_related("bot").first()
    if document is None:
        return False
    # Named by the bytes, so that a later attempt finds the pages that OCR has finished.
    folder = private_folder("reading") / f"{document.pk}-{document.upload_sha256[:16]}"
    try:
        if document.attempts > MAX_ATTEMPTS:
            raise ParserStopped(document.error or "The worker stopped while reading it.")
        _read(document, folder, _lease_keeper(claimed, progress))
    except _Superseded:
        return True  # the folder may be in use by whoever took over; the sweep removes it otherwise
    except ReadError as error:
        _fail(claimed, str(error))
    except Exception as error:
        if not isinstance(error, ParserStopped):
            logger.exception("Reading document %s failed", document.pk)
        cause = str(error) if isinstance(error, ParserStopped) else "Internal error. The server's log has the cause."
        if document.attempts >= MAX_ATTEMPTS:
            _fail(claimed, f"Gave up after {MAX_ATTEMPTS} attempts. {cause}")
        elif claimed.update(status=Document.Status.QUEUED, claim=None, error=cause) and requeue:
            queue_reading(document.pk)
        return True
    shutil.rmtree(folder, ignore_errors=True)
    return True


def _read(document: Document, folder: Path, keep_lease: Callable[..., None]) -> None:
    if not publish(document, parse_stored(document, document.upload, folder, keep_lease), folder, keep_lease):
        raise _Superseded


def parse_stored(document: Document, file: FieldFile, folder: Path, keep_lease: Callable[..., None]) -> Parsed:
    folder.mkdir(exist_ok=True)
    source = folder / f"source-{document.claim}"
    try:
        with file.open("rb") as stored, source.open("wb") as copy:
            for part in stored.chunks():
                copy.write(part)
                keep_lease()
        return parse_capped(source, document.name, folder, document.bot.language, keep_lease)
    finally:
        source.unlink(missing_ok=True)


def _lease_keeper(claimed: QuerySet[Document], progress: Callable[[int], None] | None) -> Callable[..., None]:
    renewed, percent = time.monotonic(), 0

    def keep_lease(done: int = 0, total: int = 0) -> None:
        nonlocal renewed, percent
        percent = max(percent, 100 * done // total if total else 0)
        if time.monotonic() - renewed < _RENEW_SECONDS:
            return
        renewed = time.monotonic()
        if not claimed.update(due_at=timezone.now() + LEASE, percent=percent):
            raise _Superseded
        if progress:
            progress(percent)

    return keep_lease


def _fail(claimed: QuerySet[Document], cause: str) -> None:
    cause = "".join(character if character.isprintable() else " " for character in cause)
    claimed.update(status=Document.Status.FAILED, error=cause, claim=None, due_at=None, updated_at=timezone.now())


def requeue_lost() -> None:
    """Queues the documents whose job or worker is gone. One that is publishing holds its row's lock, and is skipped."""
    with transaction.atomic():
        overdue = (
            Document.objects.filter(due_at__lt=timezone.now()).order_by("due_at").select_for_update(skip_locked=True)
        )
        ids = list(overdue.values_list("pk", flat=True)[:_REQUEUED_PER_SWEEP])
        Document.objects.filter(pk__in=ids).update(
            status=Document.Status.QUEUED, claim=None, due_at=timezone.now() + LEASE
        )
        for document_id in ids:
            queue_reading(document_id)


def remove_abandoned_folders() -> None:
    """What was unpacked from a document must not outlive it for long."""
    folders = {folder: folder.name.partition("-") for folder in private_folder("reading").iterdir()}
    ids = [int(parts[0]) for parts in folders.values() if parts[0].isdecimal()]
    uploads = Document.objects.filter(pk__in=ids).exclude(upload="").values_list("pk", "upload_sha256")
    wanted = {f"{pk}-{digest[:16]}" for pk, digest in uploads}
    for folder in folders:
        if folder.name not in wanted:
            shutil.rmtree(folder, ignore_errors=True)
