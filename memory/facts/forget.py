"""Deleting a fact so that it stays out of prompts, and is not learnt again from old messages."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from forjbot_core.models import EndUser
from memory.facts.edit import lock_fact
from memory.facts.relations import relink
from memory.facts.settle import settle, undated_stems
from memory.language.words import WORD, names, stem, stems, words
from memory.models import Conversation, Evidence, MemoryTask, Role, SummaryState, UserFact
from memory.work.plan import make_due

_SHORTEST_RARE_WORD = 5
_MOST_USES_OF_A_RARE_WORD = 5


def delete_fact(fact: UserFact) -> None:
    """Deletes it with the values it replaced. Messages that mention it are kept, but no model sees them again."""
    with transaction.atomic():
        fact = lock_fact(fact)
        person = fact.user
        doomed = _with_predecessors(fact)
        evidence = list(Evidence.objects.filter(fact__in=doomed))
        values = {item.value for item in evidence}
        UserFact.objects.filter(pk__in=[row.pk for row in doomed]).delete()
        mentioning = _mentioning_messages(person, values, {item.message_id for item in evidence if item.message_id})
        _blank_out_of_quotes(person, values, mentioning)
        for subject, key in {(row.subject, row.key) for row in doomed}:
            settle(person, subject, key)
        relink(person)

        withheld = person.messages.filter(pk__in=mentioning)
        was_summarised = withheld.filter(summary_state=SummaryState.FOLDED).exists()
        withheld.update(withheld=True, awaits_extraction=False, summary_state=SummaryState.LEFT_OUT)
        summary = Conversation.objects.filter(user=person).values_list("summary", flat=True).first() or ""
        if was_summarised or any(undated_stems(value) & stems(summary) for value in values):
            rebuild_summary(person)


def rebuild_summary(person: EndUser) -> None:
    """Empties the summary now, and has it written again from the messages that remain. Call with the person locked."""
    Conversation.objects.filter(user=person).update(summary="", summarised_at=None)
    person.messages.filter(summary_state=SummaryState.FOLDED).update(summary_state=SummaryState.WAITING)
    # A job that is folding messages into the old summary loses its task, and with it the right to store the result.
    MemoryTask.objects.filter(user=person, kind=MemoryTask.Kind.SUMMARY).delete()
    make_due(person, MemoryTask.Kind.SUMMARY, timezone.now())


def _with_predecessors(fact: UserFact) -> list[UserFact]:
    chain = [fact]
    if fact.is_current or fact.status == UserFact.Status.RETRACTED:
        for link in chain:
            chain += [older for older in link.replaces.all() if older not in chain]
    return chain


def _mentioning_messages(person: EndUser, values: set[str], sources: set[int]) -> list[int]:
    """Its sources, the replies that echo them, and whatever holds a whole value or a telling word from one."""
    wholes = [whole for value in values if (whole := undated_stems(value))]
    in_values = frozenset().union(*wholes)
    value_names = set().union(*map(names, values))
    history = []
    for pk, role, text in person.messages.order_by("at", "id").values_list("pk", "role", "text").iterator():
        shared = stems(text) & in_values
        history.append((pk, role, shared))
        if shared:  # a name may open the value, or be in lower case there
            value_names |= names(text) & shared
    uses = Counter(word for pk, role, shared in history if role == Role.USER and pk not in sources for word in shared)
    telling = value_names | _rare_words(person, in_values, uses)
    found, after_source = [], False
    for pk, role, shared in history:
        echoes = after_source and role != Role.USER and shared
        if pk in sources or echoes or telling & shared or any(whole <= shared for whole in wholes):
            found.append(pk)
        after_source = pk in sources or (after_source and role != Role.USER)
    return found


def _rare_words(person: EndUser, candidates: frozenset[str], uses: Counter[str]) -> set[str]:
    """A note is a sentence, and "peanuts" gives away "is allergic to peanuts". An everyday word would hide too much."""
    in_other_facts = set().union(*map(stems, person.facts.values_list("value", flat=True)))
    rare = {word for word in candidates if len(word) >= _SHORTEST_RARE_WORD and uses[word] <= _MOST_USES_OF_A_RARE_WORD}
    return rare - in_other_facts


def _blank_out_of_quotes(person: EndUser, values: set[str], message_ids: Sequence[int]) -> None:
    """Another fact may quote the same sentence."""
    deleted = frozenset().union(*map(undated_stems, values))
    for evidence in Evidence.objects.filter(message_id__in=message_ids).select_related("fact"):
        hidden = deleted - stems(evidence.value)
        quote = _blank(evidence.quote, hidden)
        if quote != evidence.quote:
            evidence.quote = quote
            evidence.save(update_fields=["quote"])
            settle(person, evidence.fact.subject, evidence.fact.key)


def _blank(text: str, hidden: frozenset[str]) -> str:
    return WORD.sub(lambda match: "…" if hidden.intersection(map(stem, words(match[0]))) else match[0], text)
