from typing import Any

from crm.loyalty import MOST_A_TURN, adjust_score, read_adjustment
from forjbot_chat.tools.base import Tool, ToolContext


def _adjust(context: ToolContext, arguments: dict[str, Any]) -> str:
    person, reason = context.exchange.person, arguments.get("reason")
    if not person.is_profiled:
        return "Not changed: no score is kept in this chat."
    so_far = context.scratch.get("metric_delta", 0)
    adjustment = read_adjustment(arguments.get("metric_delta"), so_far)
    context.scratch["metric_delta"] = so_far + adjustment.delta
    context.outcome.effects.append(
        lambda _: adjust_score(person, adjustment, reason if isinstance(reason, str) else "")
    )
    return adjustment.note or "Done."


ADJUST_METRIC = Tool(
    name="adjust_metric",
    description="Move the person's loyalty score when they are clearly pleased or displeased.",
    properties={
        "metric_delta": {"type": "integer", "minimum": -MOST_A_TURN, "maximum": MOST_A_TURN},
        "reason": {"type": "string"},
    },
    required=["metric_delta", "reason"],
    call=_adjust,
)
