from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from forjbot_core.admin.providers import visible_providers
from forjbot_core.console import BotScopedAdmin, visible_bots
from forjbot_core.console.pages import DeletedObjects
from forjbot_core.models import BotConfig, ModelProvider


def _tab(title: Any, *fields: str) -> tuple[Any, dict[str, Any]]:
    return title, {"classes": ["tab"], "fields": fields}


@admin.register(BotConfig)
class BotAdmin(BotScopedAdmin):
    bot_lookup = "pk"
    list_display = ["name", "slug", "language", "provider", "rag_enabled", "try_it"]
    list_select_related = ["provider"]
    search_fields = ["name", "slug"]
    fieldsets = [
        _tab(_("General"), "name", "slug", "language", "time_zone", "provider", "system_prompt", "greeting"),
        _tab(_("Documents"), "rag_enabled", "do_not_know", "show_sources", "fusion", "vision_provider"),
        _tab(
            _("Memory"),
            "short_term_context_n",
            "compress_after",
            "extract_every_n",
            "also_remember",
            "never_remember",
            "trace_days",
        ),
        _tab(
            _("Tools"),
            "tool_memory_hint",
            "tool_attach_document_image",
            "tool_adjust_metric",
            "tool_save_lead",
            "tool_request_operator",
            "tool_search_documents",
            "tool_query_rows",
            "tool_search_history",
            "transcription_provider",
        ),
        _tab(_("Loyalty"), "decay_grace_days", "decay_rate", "decay_floor"),
        _tab(_("Limits"), "max_message_chars", "daily_messages_per_person", "daily_tokens"),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return visible_bots(request.user)

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return []

    def get_readonly_fields(self, request: HttpRequest, obj: BotConfig | None = None) -> list[str]:
        return ["slug"] if obj else []  # programs and webhooks address the bot by it

    def get_fieldsets(self, request: HttpRequest, obj: BotConfig | None = None) -> Any:
        """Django would link to the providers, whether or not the user may open them."""
        if request.user.has_perm("forjbot_core.view_modelprovider") or self.has_change_permission(request):
            return self.fieldsets
        return [_tab(title, *(f for f in tab["fields"] if not f.endswith("provider"))) for title, tab in self.fieldsets]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is ModelProvider:
            already_chosen = visible_bots(request.user).values(db_field.name)
            allowed = Q(pk__in=visible_providers(request.user)) | Q(pk__in=already_chosen)
            kwargs["queryset"] = ModelProvider.objects.filter(allowed)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if not change and not request.user.is_superuser:
            form.instance.members.add(request.user)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> DeletedObjects:
        described = _("%(bot)s, with all its documents, people, conversations and leads")
        return self.deleting(described % {"bot": bot} for bot in objs)

    @admin.display(description=_("test chat"))
    def try_it(self, bot: BotConfig) -> str:
        link = '<a class="text-primary-600" href="{}?bot={}">{}</a>'
        return format_html(link, reverse("test-chat"), bot.pk, _("Open"))
