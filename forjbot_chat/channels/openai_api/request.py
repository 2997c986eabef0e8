"""The body of a chat completion request. Fields that are not named here are ignored: the bot's settings decide."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from forjbot_core.errors import InputError


class ContentPart(BaseModel):
    text: str | None = None


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text).strip()
        return (self.content or "").strip()


class StreamOptions(BaseModel):
    include_usage: bool | None = False


class CompletionRequest(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    model: str
    messages: list[ChatMessage] = Field(min_length=1)
    user: str | None = None
    safety_identifier: str | None = None
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = 1

    @property
    def instructions(self) -> str:
        return "\n\n".join(message.text for message in self.messages if message.role in ("system", "developer"))

    def conversation(self) -> tuple[list[ChatMessage], str]:
        """What was said before, and the message to answer."""
        spoken = [message for message in self.messages if message.role not in ("system", "developer")]
        if not spoken or spoken[-1].role != "user":
            raise InputError("messages must end with a message whose role is 'user'.")
        if not spoken[-1].text:
            raise InputError("The last message has no text. This endpoint reads no images, audio or files.")
        earlier = [message for message in spoken[:-1] if message.role in ("user", "assistant") and message.text]
        return earlier, spoken[-1].text
