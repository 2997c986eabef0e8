from collections.abc import Callable

from django.db.models import Count, F, Q
from django.db.models.functions import Now

from rag import ingest, reading
from rag.models import Document, DocumentWords, Table
from rag.rows import upgrade


def rebuild(report: Callable[[str], None]) -> None:
    """Reads again, from its stored file, each document that has lost passages or rows."""
    counted = Document.objects.filter(status=Document.Status.READY).annotate(present=Count("chunks"))
    for document in counted.exclude(present=F("chunk_count")):
        report(f"Reading {document.name} again")
        reading.attempt(ingest.retry(document).pk)
    DocumentWords.objects.all().delete()  # the next search gathers them again
    short = Table.objects.annotate(present=Count("rows")).exclude(present=F("row_count"))
    tableless = Document.objects.filter(chunks__has_rows=True, tables=None)
    Document.objects.filter(Q(pk__in=short.values("document")) | Q(pk__in=tableless)).update(rows_due_at=Now())
    for pk, name in Document.objects.filter(rows_due_at__isnull=False).values_list("pk", "name"):
        report(f"Reading the tables of {name}")
        upgrade.add_rows(pk)
