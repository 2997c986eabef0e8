from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from forjbot_core.console import BotScopedAdmin, shown_once
from forjbot_core.models import ApiKey


@admin.register(ApiKey)
class ApiKeyAdmin(BotScopedAdmin):
    list_display = ["__str__", "bot", "created_at"]
    list_select_related = ["bot"]
    fields = ["bot", "name"]

    def get_readonly_fields(self, request: HttpRequest, obj: ApiKey | None = None) -> list[str]:
        return ["bot"] if obj else []

    def save_model(self, request: Any, obj: ApiKey, form: Any, change: bool) -> None:
        if change:
            obj.save()
        else:
            request.issued_secret = obj.issue()

    def response_add(self, request: Any, obj: ApiKey, post_url_continue: str | None = None) -> TemplateResponse:
        context = {
            **self.admin_site.each_context(request),
            "title": _("New API key"),
            "secret": request.issued_secret,
            "chat_url": request.build_absolute_uri(f"/api/v1/bots/{obj.bot.slug}/chat"),
        }
        page = TemplateResponse(request, "core/new_key.html", context)
        return shown_once(page, reverse("admin:forjbot_core_apikey_changelist"))
