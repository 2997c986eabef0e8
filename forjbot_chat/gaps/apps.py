from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class GapsConfig(AppConfig):
    name = "forjbot_chat.gaps"
    verbose_name = _("Unanswered questions")
