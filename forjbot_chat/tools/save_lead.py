from typing import Any

from crm.given import given_email, given_name, given_phone
from crm.leads import LeadDetails
from forjbot_chat.exchange import Exchange
from forjbot_chat.follow_through import keep_lead
from forjbot_chat.tools.base import Tool, ToolContext
from memory.models import Role

_MESSAGES_SEARCHED = 200
_FIELDS = ("name", "phone", "email", "interest")


def _save(context: ToolContext, arguments: dict[str, Any]) -> str:
    person, bot = context.exchange.person, context.exchange.bot
    if not person.is_profiled:
        return "Not saved: no leads are kept in this chat."
    claimed = {name: _text(arguments.get(name)) for name in _FIELDS}
    own_texts = _own_texts(context.exchange)
    details = LeadDetails(
        name=given_name(claimed["name"], [person.display_name, *own_texts]) if claimed["name"] else "",
        phone=given_phone(bot, claimed["phone"], own_texts),
        email=given_email(claimed["email"], own_texts),
        interest=claimed["interest"],
    )
    refused = " and ".join(name for name in ("phone", "email") if claimed[name] and not getattr(details, name))
    if not details or (refused and not (details.phone or details.email or details.interest)):
        return f"Not saved: the person has not given this {refused or 'information'}. Ask them."
    context.outcome.effects.append(lambda _: keep_lead(person, details))
    return f"Saved without the {refused}, which the person has not given." if refused else "Saved."


def _text(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int) and not isinstance(value, bool) else ""


def _own_texts(exchange: Exchange) -> list[str]:
    earlier = exchange.person.messages.filter(role=Role.USER, forwarded=False, withheld=False).order_by("-at", "-id")
    now = [turn.text for turn in exchange.turns if not turn.forwarded]
    return [*now, *earlier.values_list("text", flat=True)[:_MESSAGES_SEARCHED]]


SAVE_LEAD = Tool(
    name="save_lead",
    description="Save a would-be customer. Pass only what the person gave.",
    properties={name: {"type": "string"} for name in _FIELDS},
    required=[],
    call=_save,
)
