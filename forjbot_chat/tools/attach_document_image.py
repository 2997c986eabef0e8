from typing import Any

from forjbot_chat.tools.base import Tool, ToolContext


def _attach(context: ToolContext, arguments: dict[str, Any]) -> str:
    wanted = str(arguments.get("image_id")).strip()
    image_id = next((offered for offered in context.offered_image_ids if str(offered) == wanted), None)
    if image_id is None:
        return "Refused: image_id must be one shown with the passages."
    if image_id not in context.outcome.image_ids:
        context.outcome.image_ids.append(image_id)
    return "Attached."


ATTACH_DOCUMENT_IMAGE = Tool(
    name="attach_document_image",
    description="Send a figure with your reply. Only for an image_id shown with the passages.",
    properties={"image_id": {"type": "integer"}},
    required=["image_id"],
    call=_attach,
)
