from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from forjbot_chat.channels import outbox
from forjbot_chat.channels.models import Outgoing
from forjbot_core.console import BotScopedAdmin


@admin.register(Outgoing)
class OutgoingAdmin(BotScopedAdmin):
    list_display = ["created_at", "bot", "recipient", "beginning", "state", "error"]
    list_filter = ["state", "channel"]
    list_select_related = ["bot", "user"]
    ordering = ["-pk"]
    fields = ["bot", "channel", "recipient", "kind", "text", "state", "error", "attempts", "parts_sent", "created_at"]
    actions = ["retry"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Outgoing]:
        return super().get_queryset(request) & outbox.troubled()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Outgoing | None = None) -> bool:
        return False

    def has_retry_permission(self, request: HttpRequest) -> bool:
        return super().has_change_permission(request)

    def delete_model(self, request: HttpRequest, obj: Outgoing) -> None:
        outbox.discard(Outgoing.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Outgoing]) -> None:
        outbox.discard(queryset)

    @admin.display(description=_("recipient"))
    def recipient(self, message: Outgoing) -> str:
        return str(message.user) if message.user and message.kind != Outgoing.Kind.NOTICE else message.address

    @admin.display(description=_("text"))
    def beginning(self, message: Outgoing) -> str:
        return Truncator(message.text).chars(80)

    @admin.action(description=_("Send again"), permissions=["retry"])
    def retry(self, request: HttpRequest, queryset: QuerySet[Outgoing]) -> None:
        messages.success(request, _("Messages queued again: %d.") % outbox.retry(queryset))
