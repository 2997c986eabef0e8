"""The fields of a reply that its server wants back in the next tool round."""

from typing import Any

_STREAMED_IN_PIECES = ("text", "summary")


def gather_echo(echo: dict[str, Any], message: dict[str, Any], streamed: bool) -> None:
    """Adds to `echo` what a message, or a streamed piece of one, holds."""
    if isinstance(reasoning := message.get("reasoning_content"), str):  # DeepSeek
        echo["reasoning_content"] = echo.get("reasoning_content", "") + reasoning
    if extra := message.get("extra_content"):  # Gemini
        echo["extra_content"] = extra
    for detail in message.get("reasoning_details") or []:  # OpenRouter
        details = echo.setdefault("reasoning_details", [])
        if streamed and details and _continues(details[-1], detail):
            details[-1] = _merged(details[-1], detail)
        else:
            details.append(detail)


def _continues(block: dict[str, Any], piece: dict[str, Any]) -> bool:
    """A signature covers a whole block, so its fragments are refused. Encrypted blocks arrive whole."""
    return "data" not in piece and all(block.get(key) == piece.get(key) for key in ("type", "index"))


def _merged(block: dict[str, Any], piece: dict[str, Any]) -> dict[str, Any]:
    texts = {key: (block.get(key) or "") + piece[key] for key in _STREAMED_IN_PIECES if piece.get(key)}
    return block | {key: value for key, value in piece.items() if value} | texts
