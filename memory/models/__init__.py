from memory.models.facts import Evidence, FactRelation, UnsureFact, UserFact
from memory.models.messages import Conversation, Message, MessagePart, Role, SummaryState
from memory.models.work import MemoryTask

__all__ = [
    "Conversation",
    "Evidence",
    "FactRelation",
    "MemoryTask",
    "Message",
    "MessagePart",
    "Role",
    "SummaryState",
    "UnsureFact",
    "UserFact",
]
