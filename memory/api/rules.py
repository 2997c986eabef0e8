from ninja import Field, Router, Schema

from forjbot_core.auth import BotRequest
from forjbot_core.models import BotConfig
from forjbot_core.models.bots import LONGEST_MEMORY_RULE
from forjbot_core.text import storable

router = Router(tags=["memory"])


class MemoryRules(Schema):
    also_remember: str = Field("", max_length=LONGEST_MEMORY_RULE, description="One thing a line.")
    never_remember: str = Field("", max_length=LONGEST_MEMORY_RULE, description="One thing a line.")


@router.get("/memory-rules", response=MemoryRules)
def get_memory_rules(request: BotRequest) -> BotConfig:
    """What else this bot remembers about people, and what it never does."""
    return request.auth


@router.patch("/memory-rules", response=MemoryRules)
def patch_memory_rules(request: BotRequest, rules: MemoryRules) -> BotConfig:
    """Changes the fields that are sent. They apply to messages that are read from now on."""
    changed = {name: storable(text).strip() for name, text in rules.model_dump(exclude_unset=True).items()}
    BotConfig.objects.filter(pk=request.auth.pk).update(**changed)
    return BotConfig.objects.get(pk=request.auth.pk)
