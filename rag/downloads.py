"""Stored files as HTTP responses. The caller has checked who is asking."""

from pathlib import PurePosixPath

from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404

from rag.models import Document, DocumentImage


def original_response(document: Document) -> FileResponse:
    """Always a download: an uploaded page must not run in the console's origin."""
    name = PurePosixPath(document.name).name
    return _response(
        document.file or document.upload, filename=name, as_attachment=True, content_type="application/octet-stream"
    )


def image_response(image: DocumentImage) -> FileResponse:
    return _response(image.file, filename=f"figure-{image.pk}{PurePosixPath(image.digest).suffix}")


def _response(
    file: FieldFile, *, filename: str, as_attachment: bool = False, content_type: str | None = None
) -> FileResponse:
    try:
        stream = file.storage.open(str(file.name))
    except FileNotFoundError:
        raise Http404("The file is missing from storage.") from None
    headers = {"Cache-Control": "private, no-cache"}
    return FileResponse(
        stream, filename=filename, as_attachment=as_attachment, content_type=content_type, headers=headers
    )
