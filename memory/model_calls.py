"""Background calls to a bot's chat model: within its context, and counted in its usage."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from forjbot_core.database import release_connection
from forjbot_core.inference.chat import ChatClient, ChatError
from forjbot_core.inference.tokens import clip_to_tokens, estimate_tokens
from forjbot_core.models import BotConfig
from forjbot_core.usage import record_usage

# Small models read short inputs better, and some servers silently drop whatever exceeds this.
LARGEST_REQUEST = 4096
MOST_PIECES = 24
_TOKENS_PER_MESSAGE = 8

Prompt = Sequence[dict[str, str]]


@dataclass(frozen=True)
class BackgroundModel:
    bot: BotConfig
    client: ChatClient
    is_test: bool = False

    @property
    def context_tokens(self) -> int:
        return min(self.client.endpoint.context_tokens, LARGEST_REQUEST)

    @property
    def reply_tokens(self) -> int:
        return self.context_tokens // 4

    def room_beside(self, prompt: Prompt) -> int:
        """Tokens left for input, once this prompt and the reply are counted."""
        used = sum(estimate_tokens(message["content"]) + _TOKENS_PER_MESSAGE for message in prompt)
        return self.context_tokens - self.reply_tokens - used

    def ask_json(self, purpose: str, prompt: Prompt, schema: dict[str, Any]) -> Any:
        release_connection()
        try:
            reply, usage = self.client.complete_json(prompt, schema, max_tokens=self.reply_tokens)
        except ChatError as error:
            self._count_failed(purpose, error)
            raise
        record_usage(self.bot, purpose, usage, is_test=self.is_test)
        return reply

    def ask_text(self, purpose: str, prompt: Prompt) -> str:
        release_connection()
        try:
            completion = self.client.complete(prompt, max_tokens=self.reply_tokens, temperature=0)
        except ChatError as error:
            self._count_failed(purpose, error)
            raise
        record_usage(self.bot, purpose, completion.usage, is_test=self.is_test)
        if completion.truncated:
            raise ChatError("The chat model's reply was cut off at the token limit")
        return completion.text

    def _count_failed(self, purpose: str, error: ChatError) -> None:
        if error.usage.prompt_tokens or error.usage.completion_tokens:
            record_usage(self.bot, purpose, error.usage, is_test=self.is_test)


def split_to_fit(text: str, tokens: int) -> list[str]:
    """Pieces of at most `tokens` each. Of a text too long for MOST_PIECES, the beginning is kept."""
    if tokens < 50:
        raise ChatError("The chat model's context is too small for memory's prompts: it needs 2,048 tokens")
    pieces: list[str] = []
    while (text := text.lstrip()) and len(pieces) < MOST_PIECES:
        piece = clip_to_tokens(text, tokens)
        sentence_end = max(piece.rfind(mark) for mark in (". ", "! ", "? "))
        if len(piece) < len(text) and sentence_end > len(piece) // 2:
            piece = piece[: sentence_end + 1]
        pieces.append(piece)
        text = text[len(piece) :]
    return pieces


def fitting_count(lines: Sequence[str], tokens: int) -> int:
    """How many lines from the start fit together. The first always counts: alone, it can be split."""
    for count, line in enumerate(lines):
        tokens -= estimate_tokens(line) + 3
        if tokens < 0:
            return max(count, 1)
    return len(lines)
