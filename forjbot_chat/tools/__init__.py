from forjbot_chat.tools.attach_document_image import ATTACH_DOCUMENT_IMAGE
from forjbot_chat.tools.base import Tool
from forjbot_chat.tools.memory_hint import MEMORY_HINT
from forjbot_core.models import BotConfig

TOOLS = [MEMORY_HINT, ATTACH_DOCUMENT_IMAGE]


def tools_of(bot: BotConfig) -> list[Tool]:
    return [tool for tool in TOOLS if getattr(bot, f"tool_{tool.name}")]
