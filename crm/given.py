"""What a person really gave, out of their own words. A contact from anywhere else is not kept."""

import re
from collections.abc import Callable, Sequence

from crm.contacts.emails import find_emails, normalise_email
from crm.contacts.labels import Label, label_asked_for
from crm.contacts.phones import find_phones, normalise_phone, region_of
from crm.contacts.regions import regions_for
from crm.leads import LeadDetails
from forjbot_core.models import BotConfig
from forjbot_core.search.text import fold, words

# Names are declined and shortened: Ивана, Alex.
_LETTERS_THAT_MATCH_A_NAME = 3
_INTERNATIONAL = re.compile(r"\+?[1-9][0-9]{6,14}")


def typed_contacts(bot: BotConfig, text: str, question_before: Callable[[], str]) -> LeadDetails:
    """`question_before` gives what the person was last told; it is called only for a number that has no label."""
    found = find_phones(text, regions_for(bot.language, bot.time_zone, text))
    asked_for = None if all(phone.labelled for phone in found) else label_asked_for(question_before())
    phones = [
        phone.number
        for phone in found
        if phone.labelled or asked_for is Label.CONTACT or (asked_for is None and phone.looks_like_one)
    ]
    emails = find_emails(text)
    return LeadDetails(phone=next(iter(phones), ""), email=next(iter(emails), ""), others=[*phones[1:], *emails[1:]])


def shared_contact(bot: BotConfig, phone: str, name: str, *, own: bool) -> LeadDetails:
    """A messenger's contact card. One's own number comes with its country code, though not always with the plus."""
    regions = regions_for(bot.language, bot.time_zone, name)
    number = (normalise_phone(phone, []) if own else "") or normalise_phone(phone, regions)
    # The messenger has verified it, so it may be newer than the library's numbering plans, or outside them.
    if own and not number and _INTERNATIONAL.fullmatch(phone):
        number = f"+{phone.removeprefix('+')}"
    if not number:
        return LeadDetails()
    return LeadDetails(name=name, phone=number) if own else LeadDetails(others=[f"{number} {name}".strip()])


def given_phone(bot: BotConfig, claimed: str, own_texts: Sequence[str]) -> str:
    """The claimed number if the person wrote it, in whatever format, and not as an order number or the like."""
    for text in own_texts:
        regions = regions_for(bot.language, bot.time_zone, text)
        if number := normalise_phone(claimed, regions):
            # The claim may name a country that the bot's settings do not suggest; the digits must still be there.
            written = find_phones(text, [*regions, region_of(number)])
            if any(phone.number == number for phone in written):
                return number
    return ""


def given_email(claimed: str, own_texts: Sequence[str]) -> str:
    address = normalise_email(claimed)
    return address if any(address in find_emails(text) for text in own_texts) else ""


def given_name(claimed: str, own_texts: Sequence[str]) -> str:
    """The words of the claimed name that the person used."""
    used = {start for text in own_texts for start in _starts(text)}
    return " ".join(word for word in claimed.split() if _starts(word) and _starts(word) <= used)


def _starts(text: str) -> set[str]:
    return {word[:_LETTERS_THAT_MATCH_A_NAME] for word in words(fold(text))}
