"""Turning the model's claims into statements. A claim that the person's own words do not bear out is dropped."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from zoneinfo import ZoneInfo

from memory.extraction.reading import Mention, means_the_person
from memory.extraction.reply import Claim
from memory.facts.record import Statement
from memory.language.dates import find_days, make_absolute
from memory.language.keys import EVENT, OTHER
from memory.language.quotes import locate_quote
from memory.language.relatives import PEOPLE, relative_named, relatives_in
from memory.language.words import (
    ISO_DATE,
    NEGATIONS,
    WORD,
    akin,
    content_words,
    is_small_talk,
    names,
    one_line,
    plain,
    sentence_around,
    stem,
    words,
)
from memory.models import Message, UserFact

LONGEST_VALUE_WORDS = 14
LONGEST_VALUE = 200
LONGEST_QUOTE = 400
_LONGEST_READ = 200_000  # more than the model is shown of one message
_SHAPES = {
    "name": re.compile(r"^[^\d\s]+(?: [^\d\s]+){0,3}$"),
    "age": re.compile(r"^\D*\d{1,3}\D*$"),
    "birthday": re.compile(r"\d"),
    "phone": re.compile(r"(?:\d\D{0,2}){7}"),
    "email": re.compile(r"\S@\S"),
}
# Where small models file moods, complaints and whatever else they cannot place.
_LOOSE_KEYS = {OTHER, "health", "likes", "dislikes", "hobby", "job"}
_INTRODUCTIONS = {"family", "pet"}


@dataclass(frozen=True)
class _Passage:
    """The sentence that holds a quote, with the quote's place in it."""

    sentence: str
    start: int
    end: int
    preceding: str  # what the person wrote before the sentence


def verify_claims(claims: Sequence[Claim], messages: Sequence[Message], zone: ZoneInfo) -> list[Statement]:
    """`messages` are in time order. A quote that several of them hold is evidence in each."""
    statements = []
    preceding = ""
    for message in messages:
        if not message.is_own_words:
            continue
        text = unicodedata.normalize("NFC", message.text[:_LONGEST_READ])
        for claim in dict.fromkeys(claims):
            passage = _passage(claim.quote, text, preceding)
            if passage and (statement := _verify(claim, passage, message, zone)):
                statements.append(statement)
        preceding = text
    return statements


def _passage(quote: str, text: str, previous_message: str) -> _Passage | None:
    span = locate_quote(re.sub(r"^\(asked: .*?\)", "", quote), text)
    if span is None:
        return None
    start, end = sentence_around(text, *span)
    return _Passage(text[start:end], span[0] - start, span[1] - start, f"{previous_message} {text[:start]}"[-300:])


def _verify(claim: Claim, passage: _Passage, message: Message, zone: ZoneInfo) -> Statement | None:
    # Dates are worked out here, from the message. The model's own are not trusted.
    value = claim.value if claim.value in passage.sentence else one_line(ISO_DATE.sub(" ", claim.value))
    value = value.strip(" .,;:!?\"'«»“”")
    position = _position_of(value, passage)
    if position is None or not _has_shape(claim.key, value):
        return None
    mention = Mention.at(passage.sentence, position)
    ended = claim.ended and claim.key != "birthday"  # small models mark a past date as ended
    retracts = ended or (mention.is_over and NEGATIONS.isdisjoint(words(value)) and claim.key != EVENT)
    subject = _subject(claim, passage, mention, position)
    if subject is None or not _is_asserted(claim.key, value, mention, retracts):
        return None
    key = _corrected_key(claim.key, value, mention)
    if key in _LOOSE_KEYS and not retracts and not subject and not _is_a_lasting_trait(key, mention):
        return None
    if key == "job" and not retracts and _is_a_stray_job(claim, subject, mention, passage, position):
        return None
    statement = Statement(
        key=key,
        value=value,
        at=message.at,
        origin=UserFact.Origin.EXTRACTED,
        subject=subject,
        quote=_quote(passage, position),
        message=message,
        retracts=retracts,
    )
    return _dated(_as_introduction(statement, passage), mention, message.at.astimezone(zone).date())


def _corrected_key(key: str, value: str, mention: Mention) -> str:
    if key == "job" and mention.is_workplace and not value.islower():
        return "employer"
    if key == "family" and (kinds := relatives_in(value)) and PEOPLE.isdisjoint(kinds):
        return "pet"
    return key


def _position_of(value: str, passage: _Passage) -> int | None:
    """Where the sentence says the value. Each name, number and negation must be there, and most other words."""
    said = [(plain(match[0]), match.start()) for match in WORD.finditer(passage.sentence)]
    said.sort(key=lambda item: not passage.start <= item[1] < passage.end)
    wanted = content_words(value)
    places = {word: next((place for other, place in said if akin(word, other)), None) for word in wanted}
    exact = names(f"of {value}")
    missing = [word for word, place in places.items() if place is None]
    if any(stem(word) in exact or word in NEGATIONS or not word.isalpha() for word in missing):
        return None
    found = [place for word, place in places.items() if place is not None and word not in NEGATIONS]
    return min(found) if len(found) > len(missing) else None


def _has_shape(key: str, value: str) -> bool:
    if len(value) > LONGEST_VALUE or len(value.split()) > LONGEST_VALUE_WORDS or is_small_talk(value):
        return False
    return key not in _SHAPES or bool(_SHAPES[key].search(value))


def _is_asserted(key: str, value: str, mention: Mention, retracts: bool) -> bool:
    if mention.is_unreal or mention.is_asked:
        return False
    if retracts:
        return True
    if mention.is_wished and key != EVENT:
        return False
    keeps_negation = not NEGATIONS.isdisjoint(words(value))
    return not mention.is_negated or keeps_negation or key == "dislikes"


def _is_a_lasting_trait(key: str, mention: Mention) -> bool:
    if key == "job":
        return mention.can_be_a_job and not mention.is_about_a_thing
    return not mention.is_passing and not mention.is_about_a_thing and (key != OTHER or mention.is_personal)


def _is_a_stray_job(claim: Claim, subject: str, mention: Mention, passage: _Passage, position: int) -> bool:
    """A quote of other words, or a bare word that the model itself gives to someone or something else."""
    is_quoted = passage.start <= position < passage.end
    is_bare = not words(mention.before)
    return not is_quoted or (is_bare and not subject and not means_the_person(claim.about))


def _subject(claim: Claim, passage: _Passage, mention: Mention, position: int) -> str | None:
    """Whom the fact is about: empty for the person, None if that cannot be told."""
    named = next(iter(relatives_in(claim.about)), "")
    known = relatives_in(f"{passage.preceding} {passage.sentence[:position]}")
    if claim.key in _INTRODUCTIONS:
        owner = mention.owner(known[-1] if known else "")
        return owner if claim.key == "pet" and owner in PEOPLE else ""
    if named and named in known + relatives_in(passage.sentence) and not mention.is_about_self:
        return named
    owner = mention.owner(known[-1] if known else "")
    if owner == "" and not mention.is_about_self and (name := _named_person(claim, passage.sentence)):
        return name
    return owner


def _named_person(claim: Claim, sentence: str) -> str:
    """Someone the model names and the sentence does too, as in "Oleg lives in Tula"."""
    name = " ".join(content_words(claim.about))
    is_written = any(plain(word) == name and word[0].isupper() for word in WORD.findall(sentence))
    return name[:60] if is_written and name not in words(claim.value) else ""


def _as_introduction(statement: Statement, passage: _Passage) -> Statement:
    """A cat's name is a pet, "cat Tom": as `cat.name` it would supersede the other cat's."""
    kinds = [word for word in WORD.findall(passage.sentence) if relative_named(plain(word)) == statement.subject]
    if statement.key != "name" or not kinds:
        return statement
    key = "family" if statement.subject in PEOPLE else "pet"
    return replace(statement, subject="", key=key, value=f"{kinds[0]} {statement.value}")


def _dated(statement: Statement, mention: Mention, today: date) -> Statement | None:
    if statement.key != EVENT:
        value, _ = make_absolute(statement.value, today, relative_only=True)
        return replace(statement, value=value)
    value, day = make_absolute(statement.value, today)
    if statement.retracts:
        return replace(statement, value=value)
    if day is None and len(nearby := find_days(mention.clause, today)) == 1:
        value, day = f"{value} {nearby[0].label}", nearby[0].day
    says_what = any(word.isalpha() for word in content_words(value))
    return replace(statement, value=value, day=day) if day and says_what else None


def _quote(passage: _Passage, position: int) -> str:
    """The whole sentence where that is short, since it shows the context; else the part around the value."""
    if len(passage.sentence) <= LONGEST_QUOTE:
        return passage.sentence.strip()
    start = passage.sentence.rfind(" ", 0, max(0, position - LONGEST_QUOTE // 4)) + 1
    return passage.sentence[start : start + LONGEST_QUOTE].rsplit(" ", 1)[0]
