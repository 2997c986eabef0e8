"""Chooses a reader. Content outranks the extension: exports named .xls are often HTML, CSV or XLSX."""

import re
from pathlib import Path, PurePosixPath

import olefile

from rag.readers.blocks import ReadError
from rag.readers.package import Package

_EXTENSIONS = {
    "pdf.reader": ".pdf",
    "office.word": ".docx .docm .dotx",
    "office.slides": ".pptx .pptm .ppsx",
    "office.xlsx": ".xlsx .xlsm .xltx",
    "office.xls": ".xls",
    "delimited": ".csv .tsv .tab",
    "html": ".html .htm .xhtml",
    "epub": ".epub",
    "outlook": ".msg",
    "json_data": ".json .jsonl .ndjson",
    "markdown": ".md .markdown .mdx",
    "plain": ".txt .text .rst .log .yaml .yml",
    "picture": ".png .jpg .jpeg .tif .tiff .bmp .gif .webp",
}
READERS = {extension: reader for reader, extensions in _EXTENSIONS.items() for extension in extensions.split()}
_TEXT_READERS = {"delimited", "html", "json_data", "markdown", "plain"}
_SAVE_AS = {".doc": "DOCX", ".rtf": "DOCX", ".odt": "DOCX", ".pages": "DOCX", ".ppt": "PPTX", ".odp": "PPTX"}
_SAVE_AS |= {".ods": "XLSX", ".xlsb": "XLSX", ".numbers": "XLSX", ".heic": "JPEG", ".djvu": "PDF"}
_SUPPORTED = "PDF, DOCX, PPTX, XLSX, XLS, CSV, TSV, HTML, EPUB, MSG, JSON, Markdown, text and images"
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0", re.DOTALL)
_HTML = re.compile(rb"<(?:!doctype html|html|table)\b", re.IGNORECASE)
_OFFICE_FOLDERS = {"word": "office.word", "ppt": "office.slides", "xl": "office.xlsx"}


def extension(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def check_extension(name: str) -> None:
    """A name without an extension passes: its content decides."""
    if extension(name) and extension(name) not in READERS:
        raise _unsupported(extension(name))


def choose_reader(path: Path, name: str) -> str:
    """The reader's module, relative to this package."""
    with path.open("rb") as stream:
        start = stream.read(2048)
    named = READERS.get(extension(name), "plain")
    if start.startswith(b"%PDF-") or (named == "pdf.reader" and b"%PDF-" in start):
        return "pdf.reader"
    if start.startswith(b"PK\x03\x04"):
        return _zip_reader(Package(path))
    if start.startswith(olefile.MAGIC):
        return _ole_reader(path)
    if _PICTURE.match(start):
        return "picture"
    if start.startswith(b"{\\rtf"):
        raise _unsupported(".rtf")
    if named in _TEXT_READERS:
        return named
    if named == "office.xls" and b"urn:schemas-microsoft-com:office:spreadsheet" in start and b"<Workbook" in start:
        raise ReadError("Unsupported file type: an XML Spreadsheet 2003 named .xls. Save it as XLSX.")
    if named == "office.xls" and _HTML.search(start):
        return "html"
    if (
        named == "office.xls"
        and start.count(b"\t") + start.count(b";") > start.count(b"\n") > 0
        and b"\x01" not in start
    ):
        return "delimited"
    raise ReadError(f"The file is corrupt, or is not a {extension(name)[1:].upper()} file although it is named so.")


def _zip_reader(package: Package) -> str:
    if "META-INF/container.xml" in package:
        return "epub"
    main = package.main_part()
    if main and main.name.endswith(".bin"):
        raise _unsupported(".xlsb")
    if main and (reader := _OFFICE_FOLDERS.get(main.name.partition("/")[0].lower())):
        return reader
    raise ReadError("Unsupported or corrupt file: a ZIP archive with no Office document or EPUB book inside.")


def _ole_reader(path: Path) -> str:
    with olefile.OleFileIO(str(path)) as container:
        if container.exists("EncryptedPackage"):
            raise ReadError("The file is encrypted with a password. Save a copy without the password.")
        if container.exists("Workbook") or container.exists("Book"):
            return "office.xls"
        if any(entry[0].startswith(("__substg1.0_", "__properties_")) for entry in container.listdir()):
            return "outlook"
        raise _unsupported(".ppt" if container.exists("PowerPoint Document") else ".doc")


def _unsupported(suffix: str) -> ReadError:
    cure = f"Save it as {_SAVE_AS[suffix]}." if suffix in _SAVE_AS else f"Supported: {_SUPPORTED}."
    return ReadError(f"Unsupported file type {suffix}. {cure}")
