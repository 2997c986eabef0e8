"""Finding the messages and notes that would give a deleted fact away."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _

from forjbot_core.language.frequency import commonness
from memory.facts.settle import undated_stems
from memory.language.keys import NOTE
from memory.language.words import content_words, names, sentences, stem, stems
from memory.models import Evidence, Role, UserFact

MOST_LISTED = 300
_LONGEST_SHOWN = 400
_EVERYDAY = 4.0  # a Zipf frequency: "peanuts" lies below it, "garden" above
_SHORTEST_TELLING_WORD = 4
_MOST_USES_OF_A_RARE_WORD = 5


class Sign(TextChoices):
    STATES = "states", _("states it")
    ECHOES = "echoes", _("repeats it in reply")
    VALUE = "value", _("holds the whole value")
    TELLING_WORD = "telling_word", _("holds a name or a rare word of it")
    COMMON_WORD = "common_word", _("only shares a word with it")


@dataclass(frozen=True)
class Mentions:
    """By id. All but those that only share a word go with the fact, unless the operator chooses otherwise."""

    facts: list[UserFact]  # it, and the values that it replaced
    values: set[str]
    messages: dict[int, Sign]
    notes: dict[int, Sign]


@dataclass(frozen=True)
class Mention:
    id: int
    text: str
    sign: Sign

    @property
    def goes(self) -> bool:
        return self.sign != Sign.COMMON_WORD


def listed_mentions(fact: UserFact) -> tuple[list[Mention], list[Mention]]:
    """Its messages and its notes for the operator to choose from, those that would go first, then the newest."""
    mentions = find_mentions(fact)

    def listed(signs: dict[int, Sign], rows: QuerySet[Any], field: str) -> list[Mention]:
        shown = sorted(signs, key=lambda pk: (signs[pk] == Sign.COMMON_WORD, -pk))[:MOST_LISTED]
        texts = dict(rows.filter(pk__in=shown).values_list("pk", field))
        return [Mention(pk, _around(texts[pk], mentions.values), signs[pk]) for pk in shown if pk in texts]

    return listed(mentions.messages, fact.user.messages.all(), "text"), listed(
        mentions.notes, fact.user.facts.all(), "value"
    )


def chosen(signs: dict[int, Sign], keep: Collection[int] = (), also: Collection[int] = ()) -> list[int]:
    return [pk for pk, sign in signs.items() if pk not in keep and (sign != Sign.COMMON_WORD or pk in also)]


def find_mentions(fact: UserFact) -> Mentions:
    person, doomed = fact.user, _with_predecessors(fact)
    evidence = list(Evidence.objects.filter(fact__in=doomed))
    values, sources = {item.value for item in evidence}, {item.message_id for item in evidence if item.message_id}
    wholes = [whole for value in values if (whole := undated_stems(value))]
    in_values = frozenset().union(*wholes)
    value_names = set().union(*map(names, values))
    history = []
    messages = person.messages.filter(withheld=False).order_by("at", "id")
    for pk, role, text in messages.values_list("pk", "role", "text").iterator():
        shared = stems(text) & in_values
        history.append((pk, role, shared))
        if shared:  # a name may open the value, or be in lower case there
            value_names |= names(text) & shared
    uses = Counter(word for pk, role, shared in history if role == Role.USER and pk not in sources for word in shared)
    others = person.facts.exclude(pk__in=[row.pk for row in doomed])
    in_other_facts = set().union(*map(stems, others.exclude(key=NOTE).values_list("value", flat=True)))
    telling = value_names | (_rare_words(values, uses) - in_other_facts)

    def sign_of(shared: frozenset[str]) -> Sign | None:
        if any(whole <= shared for whole in wholes):
            return Sign.VALUE
        if telling & shared:
            return Sign.TELLING_WORD
        return Sign.COMMON_WORD if any(len(word) >= _SHORTEST_TELLING_WORD for word in shared) else None

    found, after_source = {}, False
    for pk, role, shared in history:
        echoes = after_source and role != Role.USER and shared
        if sign := Sign.STATES if pk in sources else Sign.ECHOES if echoes else sign_of(shared):
            found[pk] = sign
        after_source = pk in sources or (after_source and role != Role.USER)
    notes = {}
    for pk, value, source in others.filter(key=NOTE).values_list("pk", "value", "source"):
        # A note made of the same message may say it in other words.
        if sign := Sign.ECHOES if source in sources else sign_of(stems(value) & in_values):
            notes[pk] = sign
    return Mentions(doomed, values, found, notes)


def _around(text: str, values: set[str]) -> str:
    """Of a long text, the sentence that shares the most with the values."""
    if len(text) <= _LONGEST_SHOWN:
        return text
    wanted = frozenset().union(*map(undated_stems, values))
    return f"…{max(sentences(text), key=lambda sentence: len(stems(sentence) & wanted), default='')[:_LONGEST_SHOWN]}…"


def _with_predecessors(fact: UserFact) -> list[UserFact]:
    chain = [fact]
    if fact.is_current or fact.status == UserFact.Status.RETRACTED:
        for link in chain:
            chain += [older for older in link.replaces.all() if older not in chain]
    return chain


def _rare_words(values: set[str], uses: Counter[str]) -> set[str]:
    """Rare in the language and in this history: "peanuts" gives away "is allergic to peanuts"."""
    written = {word for value in values for word in content_words(value) if len(word) > _SHORTEST_TELLING_WORD}
    rare = {stem(word) for word in written if word.isalpha() and max(map(commonness, (word, stem(word)))) < _EVERYDAY}
    return {word for word in rare if uses[word] <= _MOST_USES_OF_A_RARE_WORD}
