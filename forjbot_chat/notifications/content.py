"""What a notification says: plain text for a chat, and an event for a webhook."""

from typing import Any

from django.conf import settings
from django.urls import reverse

from crm.export import describe_lead
from forjbot_chat.notifications.models import Notification
from forjbot_core.text import Phrase

_NEW_LEAD = Phrase(en="{bot}: a new lead, {who}", ru="{bot}: новый лид, {who}", pt="{bot}: novo lead, {who}")
_NEW_CONTACT = Phrase(
    en="{bot}: a new contact from {who}", ru="{bot}: новый контакт, {who}", pt="{bot}: novo contato de {who}"
)
_HANDOFF = Phrase(
    en="{bot}: the chat with {who} is now with the operators",
    ru="{bot}: чат с {who} передан операторам",
    pt="{bot}: a conversa com {who} passou para os atendentes",
)
_TEST = Phrase(
    en="{bot}: notifications will arrive here.",
    ru="{bot}: уведомления будут приходить сюда.",
    pt="{bot}: as notificações vão chegar aqui.",
)


def as_text(notification: Notification) -> str:
    bot = notification.recipient.bot
    if lead := notification.lead:
        phrase = _NEW_CONTACT if notification.is_update else _NEW_LEAD
        heading = phrase.say(bot.language, bot=bot.name, who=lead.name or lead.user)
        lines = [heading, lead.phone, lead.email, *lead.other_contacts, lead.interest]
    elif handoff := notification.handoff:
        lines = [_HANDOFF.say(bot.language, bot=bot.name, who=handoff.user), handoff.reason]
    else:
        lines = [_TEST.say(bot.language, bot=bot.name)]
    return "\n".join(filter(None, [*lines, _console_url(notification)]))


def as_event(notification: Notification) -> dict[str, Any]:
    if lead := notification.lead:
        kind, data = "lead.updated" if notification.is_update else "lead.created", describe_lead(lead)
    elif handoff := notification.handoff:
        kind = "handoff.opened"
        data = {"user": handoff.user.public_id, "name": handoff.user.display_name}
        data |= {"source": handoff.source, "reason": handoff.reason}
    else:
        kind, data = "test", {}
    return {
        "type": kind,
        "timestamp": notification.created_at,
        "bot": notification.recipient.bot.slug,
        "url": _console_url(notification),
        "data": data,
    }


def _console_url(notification: Notification) -> str | None:
    if not settings.PUBLIC_URL or not notification.user_id:
        return None
    if notification.lead_id:
        return settings.PUBLIC_URL + reverse("admin:crm_lead_change", args=[notification.lead_id])
    return settings.PUBLIC_URL + reverse("admin:handoff_conversation", args=[notification.user_id])
