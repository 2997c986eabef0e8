class KnowledgeError(Exception):
    """A refusal whose text names the cause, fit to show to an agent or a person."""


class Unavailable(KnowledgeError):
    """A service is down or not ready. The same call may work later."""
