from memory.models.facts import Evidence, FactRelation, UserFact
from memory.models.messages import Conversation, Message, Role, SummaryState
from memory.models.work import MemoryTask

__all__ = ["Conversation", "Evidence", "FactRelation", "MemoryTask", "Message", "Role", "SummaryState", "UserFact"]
