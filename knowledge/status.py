from forjbot_core.models import BotConfig
from forjbot_core.search import missing_vectors
from knowledge.models import KnowledgeRecord


def pending(bot: BotConfig) -> int:
    return missing_vectors(KnowledgeRecord.objects.filter(project__bots=bot))
