"""Where logs go and what they look like: text for a terminal, or one JSON object a line."""

import json
import logging
import os
import re
from datetime import UTC, datetime
from typing import Any

from forjbot_core.errors import SetupError
from forjbot_core.log_context import current_turn

# A last guard, for what libraries put in their errors: Telegram tokens, bearer keys and passwords in URLs.
_SECRET = re.compile(r"\d{5,}(?::|%3A)[\w-]{30,}|(?<=Bearer )\S+|\bfb_[\w-]{40,}|(?<=://)[^/\s:@]*:[^/\s@]+(?=@)")


def _without_secrets(text: str) -> str:
    return _SECRET.sub("[secret]", text)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        turn = f" turn={current_turn.get()}" if current_turn.get() else ""
        head = f"{self.formatTime(record, '%H:%M:%S')} {record.levelname} {record.name}{turn}"
        return f"{head}: {_without_secrets(super().format(record))}"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "pid": record.process,
            "turn_id": current_turn.get(),
            "message": _without_secrets(super().format(record)),
        }
        return json.dumps(entry, ensure_ascii=False)


def logging_config() -> dict[str, Any]:
    formatters = {"text": TextFormatter, "json": JsonFormatter}
    style = os.environ.get("FORJBOT_LOG_FORMAT") or "text"
    level = os.environ.get("FORJBOT_LOG_LEVEL", "").upper()
    if style not in formatters:
        raise SetupError("FORJBOT_LOG_FORMAT must be text or json.")
    if level and level not in logging.getLevelNamesMapping():
        raise SetupError("FORJBOT_LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR.")
    # These log each request's address or headers, which hold tokens and keys.
    talkative = {name: {"level": "WARNING"} for name in ("httpx", "httpcore", "botocore", "urllib3", "neo4j")}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"chosen": {"()": formatters[style]}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "chosen"}},
        "root": {"handlers": ["stderr"], "level": level or "WARNING"},
        "loggers": {
            "forjbot_chat.turn": {"level": level or "INFO"},
            "django": {"handlers": [], "level": "WARNING"},
            "django.request": {"level": "ERROR"},
            "django-q": {"handlers": ["stderr"]},
            **talkative,
        },
    }
