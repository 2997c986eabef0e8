"""Text helpers shared by every app. Does not import Django."""

from dataclasses import dataclass
from typing import Any


def storable(text: str) -> str:
    """PostgreSQL rejects NUL and lone surrogates, and JSON can carry both. A pair of surrogates is joined."""
    return text.replace("\0", "").encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def storable_json(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, list | tuple):
        return [storable_json(item) for item in value]
    if isinstance(value, dict):
        return {storable_json(key): storable_json(item) for key, item in value.items()}
    return value


@dataclass(frozen=True)
class Phrase:
    """Something a bot says without a model, in each language a bot can have."""

    en: str
    ru: str
    pt: str

    def say(self, language: str, **values: object) -> str:
        return {"ru": self.ru, "pt": self.pt}.get(language, self.en).format(**values)
