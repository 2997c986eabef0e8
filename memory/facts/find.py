"""Reading facts: all that are current, the standing profile, and those that bear on a message."""

from dataclasses import dataclass
from datetime import date

from django.db.models import Q, QuerySet

from forjbot_core.models import EndUser
from forjbot_core.search import SearchQuery, hybrid_search
from memory.language.keys import NOTE, STANDING_IMPORTANCE
from memory.models import FactRelation, UserFact

MOST_STANDING = 20
MOST_RELEVANT = 6
MOST_LINKED = 4
_CLOSE_ENOUGH = 0.4
_KEYS_THAT_AGE = ("age", "health")


@dataclass(frozen=True)
class RelevantFacts:
    facts: list[UserFact]
    degraded: list[str]


def current_facts(person: EndUser) -> QuerySet[UserFact]:
    """The most important first, then the newest."""
    facts = UserFact.objects.filter(user=person, status=UserFact.Status.CURRENT)
    return facts.order_by("-importance", "-stated_at", "-id")


def standing_facts(person: EndUser) -> list[UserFact]:
    """What every prompt holds. An event leaves it once its day has passed."""
    not_over = Q(date=None) | Q(date__gte=person.bot.today()) | Q(key=NOTE)
    return list(current_facts(person).filter(not_over, importance__gte=STANDING_IMPORTANCE)[:MOST_STANDING])


def relevant_facts(person: EndUser, query: SearchQuery) -> RelevantFacts:
    """The facts that match, best first, then those one link away from them."""
    if not query.has_subject:
        return RelevantFacts([], [])
    result = hybrid_search(current_facts(person), person.pk, query, limit=MOST_RELEVANT, fusion=person.bot.fusion)
    # A fact is a few words long: one shared word is a match, and it is never as close as a passage that answers.
    matched = [hit.row for hit in result.hits if hit.word_rank or (hit.closeness or 0) >= _CLOSE_ENOUGH]
    return RelevantFacts([*matched, *_linked_to(matched)], result.degraded)


def describe_fact(fact: UserFact, today: date) -> str:
    """One line for a prompt."""
    if fact.is_past(today):
        return f"{fact} (past)"
    if fact.key in _KEYS_THAT_AGE:
        return f"{fact} (as of {fact.stated_at:%Y-%m})"
    return str(fact)


def _linked_to(facts: list[UserFact]) -> list[UserFact]:
    if not facts:
        return []
    rank = {fact.pk: position for position, fact in enumerate(facts)}
    links = FactRelation.objects.filter(Q(source__in=rank) | Q(target__in=rank)).select_related("source", "target")
    reached = [
        (rank[near.pk], far)
        for link in links
        for near, far in ((link.source, link.target), (link.target, link.source))
        if near.pk in rank and far.pk not in rank
    ]
    reached.sort(key=lambda item: (item[0], -item[1].importance, -item[1].pk))
    return list(dict.fromkeys(fact for _, fact in reached))[:MOST_LINKED]
