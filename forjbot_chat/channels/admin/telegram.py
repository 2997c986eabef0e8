from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldBooleanSwitchWidget

from forjbot_chat.channels.admin.connection_page import ConnectionAdmin, ConnectionForm
from forjbot_chat.channels.models import TelegramConnection
from forjbot_chat.channels.telegram.connect import check, connect, disconnect
from forjbot_core.console import SecretField
from forjbot_core.errors import InputError
from forjbot_core.jobs import REPLIES, worker_seen
from forjbot_core.models import Channel


class TelegramForm(ConnectionForm):
    token = SecretField(label=_("Token"))
    always_poll = forms.BooleanField(
        label=_("Always use long polling"),
        required=False,
        help_text=_("Otherwise a webhook is used if FORJBOT_PUBLIC_URL is an HTTPS address."),
        widget=UnfoldBooleanSwitchWidget,
    )


@admin.register(TelegramConnection)
class TelegramConnectionAdmin(ConnectionAdmin):
    channel = Channel.TELEGRAM
    page_template = "channels/telegram.html"
    list_display = ["bot", "username", "mode", "last_error", "last_error_at"]

    def page(self, request: HttpRequest, connection: Any) -> HttpResponse:
        if connection and "disconnect" in request.POST:
            self._disconnect(request, connection)
            self.log_change(request, connection, "Disconnected.")
            return self.back_to(connection)
        if connection and "check" in request.POST:
            check(connection)
            return self.back_to(connection)
        form = TelegramForm(request, connection, always_poll=bool(connection and connection.always_poll))
        if form.is_valid():
            try:
                connection = connect(**form.cleaned_data)
            except InputError as error:
                form.add_error("token", str(error))
            else:
                self.log_change(request, connection, "Connected.")
                messages.success(request, _("Connected. Write to @%s in Telegram.") % connection.username)
                return self.back_to(connection)
        return self.show(request, connection, form=form, worker_seen=worker_seen(REPLIES))

    def delete_model(self, request: HttpRequest, obj: TelegramConnection) -> None:
        self._disconnect(request, obj)
        obj.delete()

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[TelegramConnection]) -> None:
        for connection in queryset:
            self.delete_model(request, connection)

    def _disconnect(self, request: HttpRequest, connection: TelegramConnection) -> None:
        if problem := disconnect(connection):
            messages.warning(request, _("Disconnected here, but the webhook could not be removed. %s") % problem)
