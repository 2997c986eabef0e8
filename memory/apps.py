from django.apps import AppConfig
from django.db.models.signals import post_save
from django.utils.translation import gettext_lazy as _


class MemoryConfig(AppConfig):
    name = "memory"
    verbose_name = _("Memory")

    def ready(self) -> None:
        from memory.work.plan import retry_after_new_settings  # it imports models

        for settings in ("forjbot_core.BotConfig", "forjbot_core.ModelProvider"):
            post_save.connect(retry_after_new_settings, settings)
