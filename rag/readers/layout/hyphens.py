"""Rejoins words split at line ends, and keeps the hyphens that belong to them."""

import re

from rag.readers.layout.geometry import LINE_END_HYPHEN

_BREAK = re.compile(rf"(?<!\w)(\w*){LINE_END_HYPHEN}(?=(\w*))")
_WORD = re.compile(rf"[\w{LINE_END_HYPHEN}-]+")
_ALWAYS_AFTER = {"то", "либо", "нибудь", "таки", "lhe", "lhes", "feira", "based"}
_ALWAYS_BEFORE = {"кое", "self", "well", "pós", "recém", "vice", "guarda"}
_COMPOUNDS = re.compile(
    r"из-(?:за|под)|по-\w+(?:ски|цки)|во?-\w+ых|\w+[áêô]-l[oa]s?|\w+(?:[ae]m|[aei]r|ou|ndo|pode|deve)-se|e-mails?|\w{6,}[нк]о-\w{6,}"
)
_PRONOUNS = {"кто", "что", "где", "как", "какой", "какая", "какие", "когда", "куда", "почему", "чей", "кого", "чего"}


class Hyphens:
    """The document's own spelling decides first."""

    def __init__(self, texts: list[str]) -> None:
        self.words = set(_WORD.findall(" ".join(texts).lower())) if any(LINE_END_HYPHEN in t for t in texts) else set()

    def resolve(self, text: str) -> str:
        if LINE_END_HYPHEN not in text:
            return text
        return type(text)(_BREAK.sub(lambda m: m[1] + ("-" if self._keeps_hyphen(m[1], m[2]) else ""), text))

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        if not (head[-1:].isalpha() and tail[:1].isalpha()) or head[-1].isupper() != tail[0].isupper():
            return (
                len(head) != 1 or not head.isupper() or not tail.islower() or f"{head}{tail}".lower() not in self.words
            )
        head, tail = head.lower(), tail.lower()
        if head + tail in self.words:
            return False
        if f"{head}-{tail}" in self.words or _COMPOUNDS.fullmatch(f"{head}-{tail}") or head in _ALWAYS_BEFORE:
            return True
        if tail in _ALWAYS_AFTER:
            return tail != "то" or head in _PRONOUNS
        return min(len(head), len(tail)) >= 4 and head in self.words and tail in self.words
