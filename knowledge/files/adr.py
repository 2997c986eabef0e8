"""Imports a folder of architecture decision records, in MADR's or Nygard's layout."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from urllib.parse import unquote

from charset_normalizer import from_bytes

from knowledge.errors import KnowledgeError
from knowledge.files.record import (
    FRONTMATTER,
    Draft,
    FormatError,
    clean_text,
    decode,
    derive_id,
    load_mapping,
    make_draft,
)
from knowledge.files.repository import Repository
from knowledge.files.store import store_for
from knowledge.text.markdown import without_code

NOT_A_RECORD = re.compile(r"(?i)^(?:readme|_?index|toc|license|(?:\d+[-_])?(?:adr[-_])?template)(?:[._-]\w{2})?$")
HEADING = re.compile(r"(?m)^#[ \t]+(.+?)(?:[ \t]+#+)?[ \t]*$|\A\s*(\S.*)\n={3,}[ \t]*$")
NUMBERING = re.compile(r"(?i)^(?:\[?adr[-_ ]?\d+\]?[.:\s—–-]+|\d+[.:]\s+|0\d+[\s—–-]+)")
LINK_TARGET = re.compile(r"(?<=\]\()([^)\s:]+?\.md)(?=[)#])")
REPLACED_BY = re.compile(
    r"(?i)(?:superse[dc]ed|replaced)\s+by|substitu[ií]d[oa]\s+p(?:or|el[oa])|(?:замен[её]н|замещ[её]н)\w*"
)
REPLACES = re.compile(r"(?i)superse[dc]es|replaces|substitui\b|заменяет|замещает")
NOT_IN_FORCE = re.compile(
    r"(?i)^\W*(?:rejected|deprecated|obsolete|withdrawn|superse[dc]ed|replaced|rejeitad|obsolet|descontinuad"
    r"|depreciad|substitu[ií]d|отклон|отмен|устар|замен[её]н|замещ[её]н)"
)


@dataclass
class Adr:
    source: str  # inside the imported folder
    draft: Draft
    day: date | None
    status: str
    id: str = ""
    replaces: list["Adr"] = field(default_factory=list)


@dataclass
class ImportReport:
    written: dict[str, str] = field(default_factory=dict)  # source file: record id
    present: dict[str, str] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # source file: why
    failed: dict[str, str] = field(default_factory=dict)


def import_adrs(source: Path, root: Path) -> ImportReport:
    """Safe to repeat: an ADR imported before, on whatever day, is left as it is."""
    report = ImportReport()
    adrs = _read_folder(source, report)
    _link_replacements(adrs)
    replaced = {old.source for adr in adrs.values() for old in adr.replaces}
    for adr in list(adrs.values()):
        if NOT_IN_FORCE.match(adr.status) and adr.source not in replaced:
            report.skipped[adr.source] = f"its status is {' '.join(adr.status.split())[:60]!r}"
            del adrs[adr.source]
    # An id without its date: the title and a hash of the source's text.
    known = {record_id.split("-", 2)[-1]: record_id for record_id in store_for(root).snapshot().records}
    for adr in adrs.values():
        fresh = derive_id(adr.draft, adr.day or date.today())
        undated = fresh.split("-", 2)[2]
        if undated in known:
            report.present[adr.source] = known[undated]
        adr.id = known.setdefault(undated, fresh)
    repository = Repository(root)
    for adr in adrs.values():
        if adr.source not in report.present:
            if repository.add_as(_with_links(adr, adrs), adr.id, adr.day or date.today()):
                report.written[adr.source] = adr.id
            else:
                report.failed[adr.source] = f"the file for {adr.id} exists and says something else"
    return report


def _read_folder(source: Path, report: ImportReport) -> dict[str, Adr]:
    if not source.exists():
        raise KnowledgeError(f"{source} does not exist")
    base = source if source.is_dir() else source.parent
    adrs = {}
    for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
        name = path.relative_to(base).as_posix()
        if path.suffix.lower() not in (".md", ".markdown") or "/." in f"/{name}" or not path.is_file():
            continue
        if NOT_A_RECORD.match(path.stem):
            report.skipped[name] = "it is an index or a template"
            continue
        try:
            adrs[name] = _parse(name, _decode(path.read_bytes()))
        except (FormatError, OSError) as error:
            report.failed[name] = str(error)
    if not (adrs or report.failed):
        raise KnowledgeError(f"There is no Markdown decision record in {source}")
    return adrs


def _decode(data: bytes) -> str:
    with suppress(FormatError):
        return decode(data)
    guess = from_bytes(data, cp_isolation=["cp1251", "cp1252"]).best()
    if guess is None:
        raise FormatError("its encoding is unknown; save it as UTF-8")
    return clean_text(str(guess))


def _parse(name: str, text: str) -> Adr:
    fields: dict[str, object] = {}
    if match := FRONTMATTER.match(text):
        fields, text = load_mapping(match[1], first_line=2), text[match.end() :]
    title = str(fields.get("title") or "")
    if heading := HEADING.search(without_code(text)):
        title, text = heading[1] or heading[2], text[: heading.start()] + text[heading.end() :]
    title = title or re.sub(r"[-_]+", " ", Path(name).stem)
    status = str(fields.get("status") or "")
    if status:
        text = f"**Status:** {status}\n\n{text.lstrip()}"
    day = _day(str(fields.get("date") or _labelled(text, "date|data|дата")))
    draft = make_draft("decision", NUMBERING.sub("", title) or title, text)
    return Adr(name, draft, day, status or _labelled(text, "status|статус|estado|situação"))


def _labelled(text: str, labels: str) -> str:
    """The value after a label, written as `Label: value`, a table row, or a section."""
    if section := re.search(rf"(?ims)^#+[ \t]*(?:{labels}):?[ \t]*\n(.*?)(?=^#|\Z)", text):
        return section[1].strip()
    line = re.search(rf"(?im)^[ \t|*_-]*(?:{labels})[ \t*_]*[:|][ \t*_]*(.+)$", without_code(text))
    return line[1].strip(" |") if line else ""


def _day(text: str) -> date | None:
    with suppress(ValueError):
        if iso := re.search(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text):
            return date(int(iso[1]), int(iso[2]), int(iso[3]))
        if dotted := re.search(r"(\d\d?)\.(\d\d?)\.(\d{4})", text):
            return date(int(dotted[3]), int(dotted[2]), int(dotted[1]))
    return None  # 01/02/2024 could be either of two days, and stays in the body as written


def _link_replacements(adrs: dict[str, Adr]) -> None:
    numbered = {
        (posixpath.dirname(name), int(number[0])): adr
        for name, adr in adrs.items()
        if (number := re.search(r"\d+", posixpath.basename(name)))
    }
    for adr in adrs.values():
        for clause in re.split(r"[;\n]", adr.status):
            marker = REPLACED_BY.search(clause) or REPLACES.search(clause)
            if not marker:
                continue
            rest = clause[marker.end() :]
            numbers = re.findall(r"(?i)(?:adr[-_ ]?|\[|^[\s:]*)(\d+)", rest)
            named = [adrs.get(_resolve(adr, target)) for target in LINK_TARGET.findall(rest)]
            named += [numbered.get((posixpath.dirname(adr.source), int(number))) for number in numbers]
            for other in filter(None, named):
                old, new = (adr, other) if marker.re is REPLACED_BY else (other, adr)
                if old is not new and not any(old is listed for listed in new.replaces):
                    new.replaces.append(old)


def _resolve(adr: Adr, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(adr.source), unquote(target)))


def _with_links(adr: Adr, adrs: dict[str, Adr]) -> Draft:
    """Points links between ADRs at the new files, and names what this one supersedes."""

    def relink(match: re.Match[str]) -> str:
        other = adrs.get(_resolve(adr, match[1]))
        return f"{other.id}.md" if other else match[1]

    body = LINK_TARGET.sub(relink, adr.draft.body)
    if adr.replaces:
        body += "\n\nSupersedes: " + ", ".join(old.id for old in adr.replaces)
    return Draft(adr.draft.type, adr.draft.title, body)
