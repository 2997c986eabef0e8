from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget, UnfoldBooleanSwitchWidget

from forjbot_chat.channels.admin.connection_page import ConnectionAdmin, ConnectionForm
from forjbot_chat.channels.models import WebhookConnection
from forjbot_chat.channels.webhook.connect import set_up
from forjbot_core.console import shown_once, worded
from forjbot_core.errors import InputError
from forjbot_core.models import Channel


class WebhookForm(ConnectionForm):
    in_use = Q(webhook__isnull=False)

    callback_url = forms.CharField(
        label=_("Callback URL"), help_text=_("Replies are posted here."), widget=UnfoldAdminTextInputWidget
    )
    renew_secret = forms.BooleanField(
        label=_("Make a new secret"),
        required=False,
        help_text=_("The old one stops working at once."),
        widget=UnfoldBooleanSwitchWidget,
    )


@admin.register(WebhookConnection)
class WebhookConnectionAdmin(ConnectionAdmin):
    channel = Channel.WEBHOOK
    page_template = "channels/webhook.html"
    list_display = ["bot", "callback_url"]

    def page(self, request: HttpRequest, connection: Any) -> HttpResponse:
        form, secret = WebhookForm(request, connection, callback_url=getattr(connection, "callback_url", "")), None
        if not connection:
            del form.fields["renew_secret"]
        if form.is_valid():
            try:
                connection, secret = set_up(**form.cleaned_data)
            except InputError as error:
                form.add_error("callback_url", worded(error))
            else:
                self.log_change(request, connection, "Saved, with a new secret." if secret else "Saved.")
                if not secret:
                    messages.success(request, _("Saved."))
                    return self.back_to(connection)
        path = reverse("signed_webhook", kwargs={"slug": connection.bot.slug}) if connection else ""
        inbound_url = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
        page = self.show(request, connection, form=form, secret=secret, inbound_url=inbound_url)
        return shown_once(page, self.back_to(connection)["Location"]) if secret else page
