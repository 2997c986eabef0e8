from forjbot_core.admin import bots, keys, providers

__all__ = ["bots", "keys", "providers"]
