from forjbot_core.models import BotConfig
from forjbot_core.search import missing_vectors
from rag.describe import undescribed
from rag.models import Chunk, Document, TableRow


def pending(bot: BotConfig) -> int:
    """Documents to read, figures to describe and passages and rows to embed."""
    # In the order that work flows, so that an item moving on between two counts is not missed by both.
    unread = Document.objects.filter(bot=bot, status__in=Document.UNFINISHED).count()
    figures = undescribed().filter(document__bot=bot).count() if bot.vision_provider_id else 0
    rowless = Document.objects.filter(bot=bot, rows_due_at__isnull=False).count()
    return unread + figures + rowless + sum(missing_vectors(kind.objects.filter(bot=bot)) for kind in (Chunk, TableRow))
