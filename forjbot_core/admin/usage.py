from django.contrib import admin

from forjbot_core.console import ReadOnlyAdmin
from forjbot_core.models import DailyUsage


@admin.register(DailyUsage)
class UsageAdmin(ReadOnlyAdmin):
    list_display = ["day", "bot", "purpose", "calls", "prompt_tokens", "completion_tokens"]
    list_display_links = None
    list_select_related = ["bot"]
    ordering = ["-day", "bot", "purpose"]
