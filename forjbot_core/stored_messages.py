"""Errors and warnings are raised, stored and served in English. The console shows them in the viewer's language.

The catalogue holds each one's template under CONTEXT, with `{0}`, `{1}` and so on for its variable parts.
`forjbot makemessages` finds those in the source.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.template import Library
from django.utils.translation import get_language, trans_real

CONTEXT = "stored message"
_HOLE = re.compile(r"\{\d\}")
_BETWEEN_SENTENCES = re.compile(r"[.:] ")
_LONGEST_TRANSLATED = 1500

register = Library()


@dataclass(frozen=True)
class _Template:
    literals: list[str]
    translation: str

    def parts_of(self, text: str) -> tuple[str, ...] | None:
        if not all(literal in text for literal in self.literals):
            return None
        match = re.fullmatch("(.*?)".join(map(re.escape, self.literals)), text, re.DOTALL)
        return match.groups() if match else None


@register.filter
def worded(message: object) -> str:
    """Whatever matches no template, such as a server's own words, stays as it is."""
    text, templates = str(message), _templates(get_language())
    return _translated(text, templates) if templates and len(text) <= _LONGEST_TRANSLATED else text


@cache
def _templates(language: str) -> list[_Template]:
    """Those with more words of their own come first."""
    catalogue: Any = trans_real.translation(language)
    prefix = CONTEXT + trans_real.CONTEXT_SEPARATOR
    templates = [
        _Template(_HOLE.split(key.removeprefix(prefix)), translation)
        for key, translation in catalogue._catalog.items()
        if isinstance(key, str) and key.startswith(prefix)
    ]
    return sorted(templates, key=lambda template: -len("".join(template.literals)))


def _translated(text: str, templates: list[_Template]) -> str:
    """A message may hold another as a part, or be several in a row."""
    for template in templates:
        if (parts := template.parts_of(text)) is not None:
            return template.translation.format(*(_translated(part, templates) for part in parts))
    gaps = [gap.start() for gap in _BETWEEN_SENTENCES.finditer(text)]
    ends = [end for gap in gaps for end in (gap + 1, gap) if any(t.parts_of(text[:end]) is not None for t in templates)]
    if not (end := next(iter(ends or gaps), 0)):
        return text
    rest = text.index(" ", end) + 1
    return _translated(text[:end], templates) + text[end:rest] + _translated(text[rest:], templates)
