from forjbot_core.admin import bots, keys, providers, usage

__all__ = ["bots", "keys", "providers", "usage"]
