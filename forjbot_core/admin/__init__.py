from forjbot_core.admin import bots, keys, providers, synonyms, usage

__all__ = ["bots", "keys", "providers", "synonyms", "usage"]
