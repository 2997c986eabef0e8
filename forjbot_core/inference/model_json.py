"""Reads the JSON that a model wrote."""

import json
import math
import re
from typing import Any

from forjbot_core.text import storable_json


def _finite(literal: str) -> float | None:
    number = float(literal)
    return number if math.isfinite(number) else None  # jsonb refuses NaN and Infinity


# Not strict: models put real line breaks inside strings.
_DECODER = json.JSONDecoder(strict=False, parse_constant=_finite, parse_float=_finite)
_START = re.compile(r"^[ \t]*(?:```\w*\s*)?(?=[\[{])|(?=\{|\[\s*[{\]\"])", re.MULTILINE)


def json_at(text: str, start: int) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends. Raises ValueError."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        return storable_json(value), end
    except RecursionError:
        raise ValueError("nested too deeply") from None


def find_json(text: str) -> Any:
    """The first object or array, with or without a fence or words around it. Raises ValueError.

    Only the first opening is tried: a later one would be a fragment of a broken whole.
    """
    start = _START.search(text)
    if start is None:
        raise ValueError("no object or array in it")
    return json_at(text, start.end())[0]


def is_json_object(text: str) -> bool:
    try:
        return text.startswith("{") and json_at(text, 0)[1] == len(text)
    except ValueError:
        return False
