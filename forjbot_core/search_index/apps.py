from django.apps import AppConfig
from django.db.models.signals import post_migrate

from forjbot_core.search_index.triggers import install_triggers


class SearchIndexConfig(AppConfig):
    name = "forjbot_core.search_index"
    label = "search"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        post_migrate.connect(install_triggers, sender=self)
