"""A record and its file format: Markdown under a frontmatter of exactly four fields."""

import codecs
import hashlib
import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import yaml
from anyascii import anyascii

from knowledge.errors import KnowledgeError
from knowledge.text.markdown import without_code

FOLDERS = {
    "decision": "decisions",
    "entity": "entities",
    "preference": "preferences",
    "convention": "conventions",
    "technology": "technologies",
    "summary": "summaries",
}
TYPES = tuple(FOLDERS)
FIELDS = ("id", "type", "title", "created_at")
MAX_ID = 200
MAX_TITLE = 300
MAX_BODY = 200_000
MAX_SLUG = 60

# The base loader reads every scalar as a string, so a title of `no` or `1.10` stays what was typed.
TEXT_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
FRONTMATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.S | re.M)
CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.M)
SUPERSEDES_LINE = re.compile(r"^[ \t>*_-]*(?:supersedes|заменяет|substitui)[*_ ]*:[*_]*(.+)$", re.I | re.M)
# With terminal colour codes, which come along when an agent pastes a command's output.
CONTROL_CHARACTERS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class FormatError(KnowledgeError):
    """A file is not a valid record."""


@dataclass(frozen=True)
class Draft:
    """What a record says, before it has an identity."""

    type: str
    title: str
    body: str

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two drafts that differ only in spacing or Unicode form."""
        parts = (self.type, " ".join(self.title.split()), " ".join(self.body.split()))
        return hashlib.sha256(unicodedata.normalize("NFC", "\n".join(parts)).encode()).hexdigest()

    @cached_property
    def supersedes(self) -> tuple[str, ...]:
        if not SUPERSEDES_LINE.search(self.body):
            return ()
        lines = SUPERSEDES_LINE.findall(without_code(self.body))
        return tuple(dict.fromkeys(record_id for line in lines for record_id in _listed_ids(line)))


@dataclass(frozen=True)
class Record(Draft):
    id: str
    created_at: date
    path: str  # inside `.knowledge/`, with forward slashes
    extra_fields: tuple[str, ...] = ()

    @cached_property
    def content_hash(self) -> str:
        return hashlib.sha256(f"{self.type}\n{self.title}\n{self.created_at}\n{self.body}".encode()).hexdigest()


def record_type(name: str) -> str:
    """The type that `name` means; a folder's name is accepted too."""
    wanted = name.strip().lower()
    for singular, plural in FOLDERS.items():
        if wanted in (singular, plural):
            return singular
    raise FormatError(f"unknown type {name[:40]!r}; use one of: {', '.join(TYPES)}")


def clean_text(text: str) -> str:
    return CONTROL_CHARACTERS.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def make_draft(type: str, title: str, body: str) -> Draft:
    """Checks a caller's input, so that the file made from it is sure to read back."""
    title = " ".join(clean_text(title).split())
    body = _trim(clean_text(body))
    if not title:
        raise FormatError("the title is empty")
    if not body:
        raise FormatError("the body is empty; say what should be remembered, and why")
    for name, text, limit in (("title", title, MAX_TITLE), ("body", body, MAX_BODY)):
        if len(text) > limit:
            raise FormatError(f"the {name} has {len(text)} characters; the limit is {limit}")
    if CONFLICT_MARKER.search(body):
        raise FormatError("a line of the body starts with a git conflict marker; remove or indent it")
    return Draft(record_type(type), title, body)


def derive_id(draft: Draft, day: date, hash_length: int = 6) -> str:
    """The hash keeps two branches that use one title on one day from making the same file."""
    slug = "-".join(re.findall(r"[a-z0-9]+", anyascii(draft.title).lower().replace("'", "")))
    if len(slug) > MAX_SLUG:
        slug = slug[: MAX_SLUG + 1].rsplit("-", 1)[0][:MAX_SLUG]
    stamp = day.isoformat().replace("-", "")
    return "-".join(filter(None, (draft.type[:3], stamp, slug, draft.fingerprint[:hash_length])))


def render(record: Record) -> bytes:
    fields = {"id": record.id, "type": record.type, "title": record.title, "created_at": record.created_at}
    frontmatter = yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=4 * MAX_TITLE)
    return f"---\n{frontmatter}---\n{record.body}\n".encode()


def decode(data: bytes) -> str:
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return clean_text(data.decode("utf-16" if utf16 else "utf-8-sig"))
    except UnicodeDecodeError:
        raise FormatError("the text is not UTF-8; save the file as UTF-8") from None


def load_mapping(text: str, first_line: int = 1) -> dict[str, object]:
    try:
        fields = yaml.load(text.replace("\xa0", " "), Loader=TEXT_LOADER)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + first_line}" if mark else ""
        raise FormatError(f"broken YAML{where}: {getattr(error, 'problem', None) or 'unreadable'}") from None
    if fields is not None and not isinstance(fields, dict):
        raise FormatError("broken YAML: expected lines of `name: value`")
    return fields or {}


def parse(data: bytes, path: str) -> Record:
    text = decode(data)
    if CONFLICT_MARKER.search(text):
        raise FormatError("it has unresolved git conflict markers")
    match = FRONTMATTER.match(text)
    if not match:
        raise FormatError("it does not start with frontmatter between two `---` lines")
    fields = load_mapping(match[1], first_line=2)
    record_id, type_name, title, created_at = (_text_field(fields, name) for name in FIELDS)
    if len(record_id) > MAX_ID or re.search(r"[\s,]", record_id):
        raise FormatError(f"the id must be one word of at most {MAX_ID} characters")
    try:
        day = date.fromisoformat(created_at[:10])
    except ValueError:
        raise FormatError(f"created_at is {created_at[:40]!r}; write it as YYYY-MM-DD") from None
    extra = tuple(str(name) for name in fields if name not in FIELDS)
    return Record(record_type(type_name), title, _trim(text[match.end() :]), record_id, day, path, extra)


def _text_field(fields: dict[str, object], name: str) -> str:
    value = fields.get(name, "")
    if not isinstance(value, str):
        raise FormatError(f"`{name}` must be text; put it in quotes")
    if not (text := " ".join(clean_text(value).split())):
        raise FormatError(f"the frontmatter has no `{name}`")
    return text


def _trim(body: str) -> str:
    """Drops blank lines at both ends, and keeps the first line's indentation."""
    return re.sub(r"\A(?:[ \t]*\n)+", "", body.rstrip())


def _listed_ids(line: str) -> list[str]:
    """The ids in `a, b`, whether bare, in backticks, or as links to their files."""
    line = re.sub(r"\[[^\]]*\]\((?:[^)]*/)?([^)/]+)\.md\)", r"\1", line)
    line = re.sub(r"\([^)]*\)", " ", line)
    words = (word.strip("`*_[]'\".") for word in re.split(r"[\s,;]+", line))
    listed = [word.removesuffix(".md") for word in words if word]
    return listed if len(listed) == 1 else [word for word in listed if re.search(r"\w[-_]\w|\d", word)]
