from typing import Any

from forjbot_chat.handoff.commands import hand_over
from forjbot_chat.handoff.models import Handoff
from forjbot_chat.tools.base import Tool, ToolContext


def _request(context: ToolContext, arguments: dict[str, Any]) -> str:
    reason = arguments.get("reason")
    notice = hand_over(
        context.exchange, context.outcome, Handoff.Source.MODEL, reason if isinstance(reason, str) else ""
    )
    return f"Tell the person: {notice}"


REQUEST_OPERATOR = Tool(
    name="request_operator",
    description="Hand the chat to a human, and stop replying. Only if the person asks for one or has a complaint.",
    properties={"reason": {"type": "string"}},
    required=["reason"],
    call=_request,
)
