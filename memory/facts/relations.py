"""Linking a person's current facts into a graph. No model is asked: each link has a reason that can be shown."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from forjbot_core.models import EndUser
from memory.language.relatives import relatives_in
from memory.language.words import names, stems
from memory.models import FactRelation, UserFact

Link = tuple[UserFact, UserFact, str]
_COMPANIONS = {"employer": "job", "tool": "job", "address": "city", "country": "city"}
_MOST_LINKS_PER_WORD = 12


def relink(person: EndUser) -> None:
    """Call with the person locked."""
    facts = list(UserFact.objects.filter(user=person, status=UserFact.Status.CURRENT).order_by("id"))
    wanted: dict[frozenset[int], tuple[int, int, str]] = {}
    for source, target, kind in (*_about(facts), *_companions(facts), *_shared_names(facts)):
        if source != target:
            wanted.setdefault(frozenset((source.pk, target.pk)), (source.pk, target.pk, kind))
    stored = {
        (link.source_id, link.target_id, link.kind): link.pk
        for link in FactRelation.objects.filter(source__user=person)
    }
    links = set(wanted.values())
    FactRelation.objects.filter(pk__in=[pk for link, pk in stored.items() if link not in links]).delete()
    FactRelation.objects.bulk_create(
        FactRelation(source_id=source, target_id=target, kind=kind) for source, target, kind in links - stored.keys()
    )


def _about(facts: list[UserFact]) -> Iterator[Link]:
    """A brother's city leads to "brother Ivan"; where no fact introduces him, his facts lead to each other."""
    by_subject = defaultdict(list)
    for fact in facts:
        if fact.subject:
            by_subject[fact.subject].append(fact)
    introductions = [fact for fact in facts if not fact.subject and fact.key in ("family", "pet")]
    for subject, details in by_subject.items():
        anchors = [
            fact for fact in introductions if subject in relatives_in(fact.value) or stems(subject) <= stems(fact.value)
        ]
        yield from ((detail, anchor, FactRelation.Kind.ABOUT) for detail in details for anchor in anchors)
        if not anchors:
            yield from ((one, other, FactRelation.Kind.GOES_WITH) for one, other in pairwise(details))


def _companions(facts: list[UserFact]) -> Iterator[Link]:
    by_key = {(fact.subject, fact.key): fact for fact in facts}
    for fact in facts:
        if companion := by_key.get((fact.subject, _COMPANIONS.get(fact.key, ""))):
            yield fact, companion, FactRelation.Kind.GOES_WITH


def _shared_names(facts: list[UserFact]) -> Iterator[Link]:
    known_names = {name for fact in facts for name in names(fact.value) | names(fact.quote)}
    holders = defaultdict(list)
    for fact in facts:
        for name in sorted(stems(fact.value) & known_names):
            holders[name].append(fact)
    for first, *others in holders.values():
        yield from ((other, first, FactRelation.Kind.SAME_NAME) for other in others[-_MOST_LINKS_PER_WORD:])
