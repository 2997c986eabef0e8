from forjbot_chat.checks.admin import checks, runs

__all__ = ["checks", "runs"]
