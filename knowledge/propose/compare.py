"""Whether a draft repeats or contradicts an existing record."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from knowledge.files.record import Draft, Record
from knowledge.text.markdown import context_and_outcome
from knowledge.text.names import names_in
from knowledge.text.replacement import replaced_terms, seems_to_replace
from knowledge.text.words import terms

_NEGATION = re.compile(
    r"(?i)\b(?:not|never|no\s+longer|don't|avoid|forbid\w*|stop|against|не|нельзя|запре[тщ]\w*|n[ãa]o|nunca|evit\w+|proib\w+)\b"
)
# A choice that is not spelt like a name: "use unittest for tests", "indent with spaces".
_CHOSEN_WORD = re.compile(r"(?i)(?:\b(?:use|usar|использовать)\s+(?=\w+\s+(?:for|para|для)\b)|\bwith\s+(?=\w+$))(\w+)")
# How a statement is introduced, and the commonest verbs of choosing, are no part of its subject.
_FRAMING = terms(
    "decided decision agreed chose choose chosen convention rule always never now instead keep store stay remain team "
    "prefer don avoid решили решение договорились выбрали всегда никогда правило вместо хранить храним decidimos "
    "decisão escolhemos sempre nunca regra vez guardar manter armazenar storage хранение armazenamento"
)
SAME_SUBJECT = 0.6
SHARE_OF_THE_WIDER = 0.33
NOTHING_NEW = 0.75


@dataclass(frozen=True)
class Comparison:
    duplicate_of: str | None = None
    conflicts_with: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()  # those conflicts which the draft itself says it replaces


def compare(draft: Draft, records: Iterable[Record]) -> Comparison:
    conflicts, replaces = [], []
    for record in records:
        if record.id in draft.supersedes or seems_to_replace(draft, record):
            conflicts.append(record.id)
            if record.id in draft.supersedes or seems_to_replace(draft, record, surely=True):
                replaces.append(record.id)
        elif record.fingerprint != draft.fingerprint and any(_contradicts(draft, form) for form in _forms(record)):
            conflicts.append(record.id)
        elif any(repeats(draft, form) for form in _forms(record)):
            return Comparison(duplicate_of=record.id)
    return Comparison(None, tuple(conflicts), tuple(replaces))


def repeats(draft: Draft, other: Draft) -> bool:
    if draft.fingerprint == other.fingerprint:
        return True
    if _contradicts(draft, other):
        return False
    known = terms(" ".join([other.title, *context_and_outcome(other.body)]))
    title, other_title = _subject(draft.title), _subject(other.title)
    if not _choices(draft) <= known:
        return False
    # Naming the alternative that lost adds nothing to the choice.
    title -= replaced_terms(draft) - known
    said = title | (_subject(context_and_outcome(draft.body)[1]) - (replaced_terms(draft) - known))
    same_title = bool(title) and title <= known and _share(other_title, said) >= NOTHING_NEW
    return same_title or (_share(said, known) >= NOTHING_NEW and _share(other_title, said) >= SAME_SUBJECT)


def _forms(record: Draft) -> list[Draft]:
    """A title such as "Session storage" names only the topic; the choice is then in the body's first sentence."""
    opening = _opening(record)
    if names_in(record.title) or not names_in(opening):
        return [record]
    return [record, Draft(record.type, opening, record.body)]


def _opening(draft: Draft) -> str:
    return re.split(r"(?<=[.!?])\s", context_and_outcome(draft.body)[1])[0]


def _contradicts(draft: Draft, other: Draft) -> bool:
    """The same subject, with another technology or number chosen, or with one of the two saying "not"."""
    if "summary" in (draft.type, other.type):
        return False
    subjects = _subject(draft.title), _subject(other.title)
    choices = _choices(draft), _choices(other)
    if choices[0] - choices[1] and choices[1] - choices[0]:
        areas = sorted((subject - (choices[0] ^ choices[1]) for subject in subjects), key=len)
        return _share(areas[0], areas[1]) >= SAME_SUBJECT and _share(areas[1], areas[0]) >= SHARE_OF_THE_WIDER
    opposed = _is_negative(draft.title) != _is_negative(other.title)
    return opposed and _share(*sorted(subjects, key=len)) >= NOTHING_NEW


def _choices(draft: Draft) -> set[str]:
    """The names and numbers in the title or, where it has none, in the first sentence of the decision."""
    for text in (draft.title, _opening(draft)):
        named = names_in(text) + re.findall(r"\b\d+\b", text) or _CHOSEN_WORD.findall(text)
        if found := terms(" ".join(named)) - replaced_terms(draft):
            return found
    return set()


def _is_negative(title: str) -> bool:
    # In "UTC, not local time" the negation belongs to the alternative.
    return bool(_NEGATION.search(re.split(r",|\s(?:and|а|e)\s", title)[0]))


def _subject(text: str) -> set[str]:
    return terms(text) - _FRAMING


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0
