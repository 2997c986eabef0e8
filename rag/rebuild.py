from collections.abc import Callable

from django.db.models import Count, F

from rag import ingest, reading
from rag.models import Document


def rebuild(report: Callable[[str], None]) -> None:
    """Reads again, from its stored file, each document that has lost passages."""
    counted = Document.objects.filter(status=Document.Status.READY).annotate(present=Count("chunks"))
    for document in counted.exclude(present=F("chunk_count")):
        report(f"Reading {document.name} again")
        reading.attempt(ingest.retry(document).pk)
