"""Text that PostgreSQL, JSON encoders and tokenizers all accept."""

from typing import Any


def clean_text(text: str) -> str:
    """Drops NUL, joins surrogate pairs and replaces lone surrogates."""
    return text.replace("\x00", "").encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def clean_json(value: Any) -> Any:
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, dict):
        return {clean_json(key): clean_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [clean_json(item) for item in value]
    return value
