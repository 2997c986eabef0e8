from forjbot_core.errors import InputError


class KnowledgeError(InputError):
    """A refusal whose text names the cause, fit to show to an agent or a person."""


class Unavailable(KnowledgeError):
    """A service is down or not ready. The same call may work later."""
