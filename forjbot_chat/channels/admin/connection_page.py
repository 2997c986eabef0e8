"""One page to set up a bot's channel and see how it is doing, in place of the usual add and change forms."""

from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget

from forjbot_chat.channels.outbox import troubled
from forjbot_core.console import BotScopedAdmin, visible_bots
from forjbot_core.models import BotConfig


class ConnectionForm(forms.Form):
    bot = forms.ModelChoiceField(BotConfig.objects.none(), label=_("Bot"), widget=UnfoldAdminSelectWidget)

    def __init__(self, request: HttpRequest, connection: Any, **initial: Any) -> None:
        bots = visible_bots(request.user)
        chosen = connection.bot_id if connection else request.GET.get("bot") or bots.first()
        super().__init__(request.POST if "save" in request.POST else None, initial={"bot": chosen, **initial})
        field: Any = self.fields["bot"]
        field.queryset = bots
        if connection:
            field.disabled, field.widget = True, forms.HiddenInput()


class ConnectionAdmin(BotScopedAdmin):
    channel: str
    page_template: str
    list_select_related = ["bot"]
    ordering = ["bot__name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        # Setting up a bot that already has this channel changes it.
        return self.has_change_permission(request)

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        only_looks = object_id and request.method != "POST"
        if not (self.has_view_or_change_permission(request) if only_looks else self.has_change_permission(request)):
            raise PermissionDenied
        connection = self.get_object(request, object_id) if object_id else None
        if object_id and not connection:
            raise Http404
        return self.page(request, connection)

    def page(self, request: HttpRequest, connection: Any) -> HttpResponse:
        raise NotImplementedError

    def show(self, request: HttpRequest, connection: Any, **context: Any) -> HttpResponse:
        context |= {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "title": self.opts.verbose_name,
            "connection": connection,
            "can_change": self.has_change_permission(request),
            "undelivered": troubled().filter(bot=connection.bot, channel=self.channel).count() if connection else 0,
        }
        return TemplateResponse(request, self.page_template, context)

    def back_to(self, connection: Any) -> HttpResponse:
        return redirect(f"admin:channels_{self.opts.model_name}_change", connection.pk)
