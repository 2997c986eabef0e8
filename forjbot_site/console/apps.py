from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ConsoleConfig(AppConfig):
    name = "forjbot_site.console"
    verbose_name = _("Console")
