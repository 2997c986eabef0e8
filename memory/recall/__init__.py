"""Finding the past messages that bear on a question. docs/recall.md describes it."""

from memory.recall.find import Recalled, RecalledMessage, recall_messages

__all__ = ["Recalled", "RecalledMessage", "recall_messages"]
