"""The writes to a lead: what the conversation brings, and what an operator decides."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from crm.contacts.emails import normalise_email
from crm.contacts.phones import normalise_phone
from crm.contacts.regions import regions_for
from crm.models import Lead
from forjbot_core.errors import InputError
from forjbot_core.models import BotConfig, EndUser
from forjbot_core.text import storable

_LONGEST_NAME = 200
_LONGEST_INTEREST = 500
_MOST_OTHER_CONTACTS = 20


@dataclass(frozen=True)
class LeadDetails:
    """Contacts here are normalised, and known to come from the person."""

    name: str = ""
    phone: str = ""
    email: str = ""
    interest: str = ""
    others: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any((self.name, self.phone, self.email, self.interest, self.others))


@transaction.atomic
def record_lead(person: EndUser, details: LeadDetails) -> tuple[Lead, bool]:
    """Make or update the person's one lead, and say whether it is new. A replaced contact stays among the others."""
    lead, created = Lead.objects.select_for_update(no_key=True).get_or_create(user=person, bot_id=person.bot_id)
    contacts = [
        *lead.other_contacts,
        lead.phone,
        lead.email,
        *(_line(other, _LONGEST_NAME) for other in details.others),
    ]
    lead.name = _line(details.name, _LONGEST_NAME) or lead.name or person.display_name
    lead.phone, lead.email = details.phone or lead.phone, details.email or lead.email
    lead.interest = _line(details.interest, _LONGEST_INTEREST) or lead.interest
    others = [contact for contact in dict.fromkeys(contacts) if contact not in ("", lead.phone, lead.email)]
    lead.other_contacts = others[-_MOST_OTHER_CONTACTS:]
    lead.save()
    return lead, created


def known_contacts(person: EndUser) -> set[str]:
    lead = Lead.objects.filter(user=person).first()
    return {lead.phone, lead.email, *lead.other_contacts} if lead else set()


def edit_lead(lead: Lead, changes: Mapping[str, Any]) -> None:
    """Writes only these fields, so a contact that arrived while the page was open is kept."""
    for name, value in changes.items():
        setattr(lead, name, value)
    lead.save(update_fields=[*changes, "updated_at"])


def checked_phone(bot: BotConfig, written: str) -> str:
    number = normalise_phone(written, regions_for(bot.language, bot.time_zone))
    if written.strip() and not number:
        raise InputError("phone is not a valid number. Write it with its country code, such as +55 11 91234-5678.")
    return number


def checked_email(written: str) -> str:
    address = normalise_email(written)
    if written.strip() and not address:
        raise InputError("email is not a valid address.")
    return address


def possible_owners(bot: BotConfig) -> QuerySet[User]:
    return User.objects.filter(Q(is_superuser=True) | Q(pk__in=bot.members.values("pk")), is_active=True)


def search_leads(leads: QuerySet[Lead], text: str) -> QuerySet[Lead]:
    """By any part of a name, contact, interest or note. A phone is found however it is spaced."""
    if not (text := text.strip()):
        return leads
    condition = Q()
    for column in ("name", "phone", "email", "other_contacts", "interest", "notes"):
        condition |= Q(**{f"{column}__icontains": text})
    digits = "".join(filter(str.isdecimal, text))
    if digits and not any(map(str.isalpha, text)):
        national = digits[-10:]  # the same whether it follows a trunk prefix or a country code
        condition |= Q(phone__contains=national) | Q(other_contacts__icontains=national)
    return leads.filter(condition)


def _line(text: str, longest: int) -> str:
    return " ".join(storable(text).split())[:longest]
