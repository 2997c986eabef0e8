"""Finding and creating the people that a bot talks with."""

from datetime import datetime

from django.db.models import Q
from django.http import Http404

from forjbot_core.discovery import modules_offering
from forjbot_core.errors import InputError
from forjbot_core.models import BotConfig, Channel, EndUser

_LONGEST_ID = 200


def split_public_id(public_id: str) -> tuple[str, str]:
    """The channel and the id within it, of a `user` as the API names people."""
    if not public_id.strip():
        raise InputError("user is empty: send your own id for the person.")
    if len(public_id) > _LONGEST_ID or "/" in public_id or not public_id.isprintable():
        raise InputError(f"user must be at most {_LONGEST_ID} printable characters, without '/'.")
    channel, _, external_id = public_id.partition(":")
    if external_id and channel != Channel.API and channel in Channel.values:
        return channel, external_id
    return Channel.API, public_id


def find_person(bot: BotConfig, public_id: str) -> EndUser | None:
    channel, external_id = split_public_id(public_id)
    return bot.people.filter(channel=channel, external_id=external_id).first()


def person_or_404(bot: BotConfig, public_id: str) -> EndUser:
    if person := find_person(bot, public_id):
        return person
    raise Http404(f"This bot knows no user {public_id!r}.")


def ensure_person(
    bot: BotConfig, public_id: str, *, display_name: str = "", is_group: bool = False, username: str = ""
) -> EndUser:
    channel, external_id = split_public_id(public_id)
    names = {"display_name": display_name[:200], "username": username[:100]}
    person, _ = bot.people.get_or_create(
        channel=channel, external_id=external_id, defaults={**names, "is_group": is_group}
    )
    if changed := [field for field, name in names.items() if name and name != getattr(person, field)]:
        for field in changed:
            setattr(person, field, names[field])
        person.save(update_fields=changed)
    return person


def note_activity(person: EndUser, at: datetime) -> None:
    """Record that the person wrote at this time. Imported history does not move the time back."""
    for module in modules_offering("activity", "before_activity"):
        module.before_activity(person, at)
    EndUser.objects.filter(Q(last_message_at__lt=at) | Q(last_message_at=None), pk=person.pk).update(
        last_message_at=at, decayed_days=0
    )
