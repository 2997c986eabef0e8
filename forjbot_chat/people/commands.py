"""What a person can do about their own data in chat: /memory, /export and /forget."""

from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from crm.models import Lead
from forjbot_chat.exchange import Command, Exchange, Outcome
from forjbot_chat.people import phrases
from forjbot_core.models import EndUser
from memory.facts.find import current_facts
from memory.language.words import one_line, words
from memory.models import UserFact
from memory.summary.edit import shown_summary

MOST_FACTS_SHOWN = 60
LONGEST_QUOTE = 120
TIME_TO_CONFIRM = timedelta(minutes=10)
_YES = {"confirm", "yes", "да", "подтверждаю", "подтвердить", "sim", "confirmar", "confirmo"}

Run = Callable[[Exchange, str], Outcome]


def confirms_erasure(person: EndUser, text: str) -> bool:
    """A plain "yes" right after /forget is a command: a model that got it would only claim to have erased."""
    if person.is_group or not is_yes(text):
        return False
    recent = person.turns.filter(created_at__gte=timezone.now() - TIME_TO_CONFIRM)
    return recent.order_by("pk").values_list("reply", flat=True).last() == phrases.CONFIRM.say(person.bot.language)


def answer_to_confirmation(exchange: Exchange) -> Outcome | None:
    """For a command without a slash, which only `confirms_erasure` lets in."""
    return _forget(exchange, exchange.text) if is_yes(exchange.text) and not exchange.person.is_group else None


def _memory(exchange: Exchange, argument: str) -> Outcome:
    person, language = exchange.person, exchange.bot.language
    facts = list(current_facts(person)[: MOST_FACTS_SHOWN + 1])
    summary = shown_summary(person)
    count = person.messages.count() + person.group_messages.count()
    lines = [f"• {_describe(fact)}" for fact in facts[:MOST_FACTS_SHOWN]] + ["…"] * (len(facts) > MOST_FACTS_SHOWN)
    contacts = _contacts(person)
    parts = [
        "\n".join([phrases.FACTS.say(language), *lines]) if facts else phrases.NO_FACTS.say(language),
        phrases.SUMMARY.say(language, summary=summary) if summary else "",
        phrases.CONTACTS.say(language, contacts=contacts) if contacts else "",
        phrases.STORED.say(language, count=count),
    ]
    return Outcome("\n\n".join(filter(None, parts)), joins_history=False)


def _describe(fact: UserFact) -> str:
    """Keys are English, so the person's own words explain a value wherever there are some."""
    quote = one_line(fact.quote)
    if not quote:
        return str(fact)
    if quote == fact.value:
        return quote
    return f"{fact.value} — “{quote[:LONGEST_QUOTE]}{'…' * (len(quote) > LONGEST_QUOTE)}”"


def _contacts(person: EndUser) -> str:
    lead = Lead.objects.filter(user=person).first()
    return ", ".join(filter(None, [lead.name, lead.phone, lead.email, *lead.other_contacts])) if lead else ""


def _export(exchange: Exchange, argument: str) -> Outcome:
    return Outcome(phrases.EXPORT.say(exchange.bot.language), joins_history=False, attaches_export=True)


def _forget(exchange: Exchange, argument: str) -> Outcome:
    confirmed = is_yes(argument)
    phrase = phrases.ERASED if confirmed else phrases.CONFIRM
    return Outcome(phrase.say(exchange.bot.language), joins_history=False, erases_person=confirmed)


def is_yes(text: str) -> bool:
    said = words(text)
    return bool(said) and _YES.issuperset(said) and "?" not in text


def _in_private(run: Run) -> Run:
    def run_unless_in_a_group(exchange: Exchange, argument: str) -> Outcome:
        if exchange.person.is_group:
            return Outcome(phrases.ONLY_IN_PRIVATE.say(exchange.bot.language), joins_history=False)
        return run(exchange, argument)

    return run_unless_in_a_group


COMMANDS = [
    Command("memory", _in_private(_memory), phrases.ABOUT_MEMORY),
    Command("export", _in_private(_export), phrases.ABOUT_EXPORT),
    Command("forget", _in_private(_forget), phrases.ABOUT_FORGET),
]
