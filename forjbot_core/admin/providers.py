from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.decorators import action
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from forjbot_core.console import SecretField, SecretKeepingForm, visible_bots
from forjbot_core.inference.chat import ChatError
from forjbot_core.inference.chat_probe import Ability, probe_model
from forjbot_core.models import BotConfig, ModelProvider
from forjbot_core.providers import client_for

_REPORTS = {
    Ability.CALLS_TOOLS: (messages.SUCCESS, _("The connection works, and so do tools. The model said: %(said)s")),
    Ability.IGNORES_TOOLS: (
        messages.WARNING,
        _("The connection works, but the model answered without calling the test tool. It said: %(said)s"),
    ),
    Ability.REFUSES_TOOLS: (
        messages.WARNING,
        _("The connection works, but the server refuses tools, so bots will answer without them. It said: %(said)s"),
    ),
    Ability.SAYS_NOTHING: (
        messages.ERROR,
        _("The test failed: the model returned nothing. Check its name, or raise its output limit."),
    ),
}


def visible_providers(user: Any) -> QuerySet[ModelProvider]:
    """A provider spends its owner's money, so others cannot pick it."""
    return ModelProvider.objects.all() if user.is_superuser else ModelProvider.objects.filter(added_by=user)


class ProviderForm(SecretKeepingForm):
    bots: QuerySet[BotConfig]  # set by the admin

    api_key = SecretField(label=_("API key"))
    used_by = forms.ModelMultipleChoiceField(
        BotConfig.objects.none(),
        label=_("Chat model of"),
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        used_by: Any = self.fields["used_by"]
        used_by.queryset = self.bots
        # A first model is nearly always meant for the bots that have none.
        used_by.initial = self.bots.filter(provider=self.instance.pk)

    def clean(self) -> dict[str, Any]:
        saved: Any = self.instance
        if saved.api_key and "base_url" in self.changed_data and "api_key" not in self.changed_data:
            # Or pointing the provider at a server of one's own would reveal the key.
            self.add_error("api_key", _("The address has changed, so enter the key again."))
        return super().clean()


@admin.register(ModelProvider)
class ProviderAdmin(ModelAdmin):
    form = ProviderForm
    list_display = ["name", "model", "base_url"]
    fields = [
        "name",
        "base_url",
        "model",
        "api_key",
        "used_by",
        "context_tokens",
        "max_output_tokens",
        "timeout_seconds",
    ]
    actions_submit_line = ["test_connection"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return visible_providers(request.user)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)  # a new class for each request
        form.bots = visible_bots(request.user)
        return form

    def save_model(self, request: HttpRequest, obj: ModelProvider, form: Any, change: bool) -> None:
        if not change:
            obj.added_by_id = request.user.pk
        super().save_model(request, obj, form, change)
        if chosen := form.cleaned_data["used_by"]:
            chosen.update(provider=obj)
        visible_bots(request.user).filter(provider=obj).exclude(pk__in=chosen).update(provider=None)

    def response_change(self, request: HttpRequest, obj: ModelProvider) -> Any:
        response = super().response_change(request, obj)
        return redirect(request.path) if any(name.endswith("test_connection") for name in request.POST) else response

    def response_add(self, request: HttpRequest, obj: ModelProvider, post_url_continue: str | None = None) -> Any:
        response = super().response_add(request, obj, post_url_continue)
        return response if "_popup" in request.POST else redirect("admin:forjbot_core_modelprovider_change", obj.pk)

    @action(description=_("Save and test connection"), permissions=["change"])
    def test_connection(self, request: HttpRequest, obj: ModelProvider) -> None:
        try:
            probe = probe_model(client_for(obj))
        except ChatError as error:
            messages.error(request, gettext("The connection failed. %(cause)s") % {"cause": error})
        else:
            level, report = _REPORTS[probe.ability]
            messages.add_message(request, level, str(report) % {"said": probe.said[:100]})
