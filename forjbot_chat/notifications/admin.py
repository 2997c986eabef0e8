from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display
from unfold.widgets import UnfoldAdminTextInputWidget

from forjbot_chat.models import Turn
from forjbot_chat.notifications.models import TROUBLED, Notification, Recipient
from forjbot_chat.notifications.sending import retry, send_test
from forjbot_core.console import BotScopedAdmin, within_visible_bots, worded
from forjbot_core.models import Channel

_MESSAGES_LOOKED_AT = 50
_STATE_COLOURS = {"pending": "warning", "sent": "success", "failed": "danger"}


class ChatPicker(UnfoldAdminTextInputWidget):
    """Offers the chats that wrote last, since Telegram shows no one their chat's id."""

    def __init__(self, user: Any) -> None:
        super().__init__(attrs={"list": "recent-chats", "autocomplete": "off"})
        self.user = user

    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        turns = within_visible_bots(Turn.objects.filter(channel=Channel.TELEGRAM), self.user).order_by("-pk")
        recent = turns.values_list("user__external_id", "user__display_name", "bot__name")[:_MESSAGES_LOOKED_AT]
        chats = dict.fromkeys(recent)
        options = format_html_join("", '<option value="{}">{} · {}</option>', chats)
        return format_html('{}<datalist id="recent-chats">{}</datalist>', super().render(*args, **kwargs), options)


@admin.register(Recipient)
class RecipientAdmin(BotScopedAdmin):
    list_display = ["__str__", "kind", "bot", "leads", "handoffs", "failures"]
    list_select_related = ["bot"]
    list_before_template = "notifications/log_link.html"
    actions = ["test"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        troubled = Q(notifications__in=Notification.objects.filter(TROUBLED))
        return super().get_queryset(request).annotate(troubled=Count("notifications", filter=troubled))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        is_webhook = obj and obj.kind == Recipient.Kind.WEBHOOK
        return ["signing_secret"] if is_webhook and self.has_change_permission(request) else []

    def get_exclude(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["address"] if obj and not self.has_change_permission(request) else []

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> forms.Field | None:
        if db_field.name == "address":
            kwargs["widget"] = ChatPicker(request.user)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    @admin.action(description=_("Send a test notification"), permissions=["change"])
    def test(self, request: HttpRequest, queryset: QuerySet[Recipient]) -> None:
        send_test(queryset)
        self.message_user(request, _("The test is on its way. Its result will be in the log of notifications."))

    @display(description=_("signing secret"))
    def signing_secret(self, recipient: Recipient) -> str:
        return format_html("<details><summary>{}</summary><code>{}</code></details>", _("Show"), recipient.secret)

    @display(description=_("not delivered"))
    def failures(self, recipient: Any) -> str:
        url = reverse("admin:notifications_notification_changelist", query={"trouble": "yes"})
        link = format_html('<a href="{}" class="font-semibold text-red-600">{}</a>', url, recipient.troubled)
        return link if recipient.troubled else "0"


class TroubleFilter(admin.SimpleListFilter):
    title = _("delivery")
    parameter_name = "trouble"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("yes", _("The last attempt failed"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(TROUBLED) if self.value() else queryset


@admin.register(Notification)
class NotificationAdmin(BotScopedAdmin):
    bot_lookup = "recipient__bot"
    list_display = ["created_at", "subject", "user", "recipient", "state_label", "last_error"]
    list_display_links = None
    list_filter = [TroubleFilter]
    list_select_related = ["recipient", "user", "outgoing"]
    ordering = ["-id"]
    actions = ["send_again"]
    fields = readonly_fields = ["created_at", "subject", "user", "sent_to", "last_error"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @admin.action(description=_("Try again now"), permissions=["change"])
    def send_again(self, request: HttpRequest, queryset: QuerySet[Notification]) -> None:
        self.message_user(request, _("Queued again: %(count)d.") % {"count": retry(queryset)})

    @display(description=_("recipient"))
    def sent_to(self, notification: Notification) -> str:
        return str(notification.recipient)  # not a link: an operator may not open it

    @display(description=_("about"))
    def subject(self, notification: Notification) -> Any:
        return _("Lead") if notification.lead_id else _("Handoff") if notification.handoff_id else _("Test")

    @display(description=_("state"), label=_STATE_COLOURS)
    def state_label(self, notification: Notification) -> tuple[str, Any]:
        return notification.delivery.state, Notification.State(notification.delivery.state).label

    @display(description=_("error"))
    def last_error(self, notification: Notification) -> str:
        return worded(notification.delivery.error)
