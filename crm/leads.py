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
from forjbot_core.naming import people_matching
from forjbot_core.text import storable

_LONGEST_NAME = 200
_LONGEST_INTEREST = 500
_MOST_OTHER_CONTACTS = 20
_ALSO_SET_BY_THE_BOT = ("name", "phone", "email", "interest")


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
    """Make or update the person's one lead, and say whether it is new.

    A replaced contact stays among the others. What an operator has set stays, and a new contact then joins the others.
    """
    lead, created = Lead.objects.select_for_update(no_key=True).get_or_create(user=person, bot_id=person.bot_id)
    held = [*lead.other_contacts, lead.phone, lead.email]
    given = [*(_line(other, _LONGEST_NAME) for other in details.others), details.phone, details.email]
    told = {
        "name": _line(details.name, _LONGEST_NAME) or lead.name or person.display_name,
        "phone": details.phone,
        "email": details.email,
        "interest": _line(details.interest, _LONGEST_INTEREST),
    }
    for name, value in told.items():
        if value and name not in lead.edited:
            setattr(lead, name, value)
    if lead.stage == Lead.Stage.LOST and set(given) - {"", *held}:
        lead.stage = Lead.Stage.NEW
    others = [contact for contact in dict.fromkeys([*held, *given]) if contact not in ("", lead.phone, lead.email)]
    lead.other_contacts = others[-_MOST_OTHER_CONTACTS:]
    lead.save()
    return lead, created


def known_contacts(person: EndUser) -> set[str]:
    lead = Lead.objects.filter(user=person).first()
    return {lead.phone, lead.email, *lead.other_contacts} if lead else set()


@transaction.atomic
def edit_lead(lead: Lead, changes: Mapping[str, Any]) -> None:
    """Writes only these fields, so a contact that arrived meanwhile is kept. An emptied one is the bot's again."""
    stored = Lead.objects.select_for_update(no_key=True).get(pk=lead.pk)
    changed = {
        name for name in _ALSO_SET_BY_THE_BOT if changes.get(name, getattr(stored, name)) != getattr(stored, name)
    }
    for name, value in changes.items():
        setattr(lead, name, value)
    lead.edited = sorted(name for name in {*stored.edited, *changed} if getattr(lead, name))
    # Or the model would bring the corrected contact back from the history, as a new one.
    corrected = [getattr(stored, name) for name in sorted(changed & {"phone", "email"})]
    others = dict.fromkeys([*stored.other_contacts, *corrected])
    lead.other_contacts = [contact for contact in others if contact not in ("", lead.phone, lead.email)]
    lead.save(update_fields=[*changes, "edited", "other_contacts", "updated_at"])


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
    """By whatever finds its person, and by any part of an interest or a note."""
    if not (text := text.strip()):
        return leads
    people = EndUser.objects.filter(people_matching(text), pk__in=leads.values("user"))
    return leads.filter(Q(user__in=people) | Q(interest__icontains=text) | Q(notes__icontains=text))


def _line(text: str, longest: int) -> str:
    return " ".join(storable(text).split())[:longest]
