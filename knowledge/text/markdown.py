"""Markdown reduced to its prose, and a long record reduced to what was decided."""

import re

GIST_CHARS = 2000
FENCED_CODE = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.S | re.M)
SECTION_START = re.compile(r"^(?:#{1,6}[ \t]+(.+)$|\*\*([^*\n]{2,40}?)(?::\*\*|\*\*:))", re.M)
OUTCOME_HEADING = re.compile(r"(?i)^\W*(?:decision(?: outcome)?|outcome|decis[ãa]o|(?:принятое )?решение)\W*$")
CONTEXT_HEADING = re.compile(r"(?i)^\W*(?:context|problem|background|контекст|проблем)")
METADATA_LINE = re.compile(
    r"(?im)^[ \t|*_-]*(?:status|date|deciders|data|decisores|статус|дата|supersedes|technical story)[ \t*_]*[:|].*$"
)


def without_code(text: str) -> str:
    """Blanks fenced code. Offsets stay valid in the original."""
    return FENCED_CODE.sub(lambda block: re.sub(r"[^\n]", " ", block[0]), text)


def prose(text: str) -> str:
    """The words a reader sees: no comments, link targets or emphasis marks."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", " ", text)
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()\s]*\)", r"\1", text)
    return re.sub(r"<?https?://\S+|[*`\\]", "", text)


def sections(body: str) -> list[tuple[str, str]]:
    """(heading, text) pairs; `**Label:**` counts as a heading, and the text before the first has none."""
    found, heading, start = [], "", 0
    for match in SECTION_START.finditer(without_code(body)):
        found.append((heading, body[start : match.start()]))
        heading, start = match[1] or match[2], match.end()
    found.append((heading, body[start:]))
    return [(heading, text.strip()) for heading, text in found if text.strip()]


def clip(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    return (cut.rsplit(None, 1)[0] if " " in cut[limit // 2 :] else cut) + "…"


def context_and_outcome(body: str) -> tuple[str, str]:
    """An ADR's problem and its decision, each as one line. Text with no such headings is all outcome."""
    parts = sections(body)
    context = " ".join(text for heading, text in parts if CONTEXT_HEADING.match(heading))
    outcome = " ".join(text for heading, text in parts if OUTCOME_HEADING.match(heading))
    if not outcome:
        context, outcome = "", re.sub(r"(?m)^#+ ", "", body)
    return _one_line(context), _one_line(outcome)


def digest(body: str, limit: int) -> str:
    """The body itself if it fits; else its decision, after as much of its context as there is room for."""
    if len(body) <= limit:
        return body
    context, outcome = context_and_outcome(body)
    if not context:
        return clip(outcome or body, limit)
    context = clip(context, max(limit // 3, limit - len(outcome) - 1))
    return f"{context}\n{clip(outcome, limit - len(context) - 1)}"


def gist(body: str) -> str:
    """What a record's vector is made from: its opening prose, without the headings that all ADRs share."""
    return clip(_one_line("\n".join(text for _, text in sections(body))) or body, GIST_CHARS)


def _one_line(text: str) -> str:
    return " ".join(prose(METADATA_LINE.sub("", without_code(text))).split())
