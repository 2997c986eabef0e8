from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldBooleanSwitchWidget

from forjbot_core.console import ConsoleAdmin, SecretField, SecretKeepingForm, visible_bots, worded
from forjbot_core.console.pages import DeletedObjects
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
}
_SAID_NOTHING = "The model returned nothing. Check its name, or raise its output limit."
_TEST_ONLY = {"action_name": "_test", "description": _("Test without saving")}
_CONNECTION = {
    "base_url",
    "model",
    "api_key",
    "clear_api_key",
    "context_tokens",
    "max_output_tokens",
    "timeout_seconds",
}


def visible_providers(user: Any) -> QuerySet[ModelProvider]:
    """A provider spends its owner's money, so others cannot pick it."""
    return ModelProvider.objects.all() if user.is_superuser else ModelProvider.objects.filter(added_by=user)


class ProviderForm(SecretKeepingForm):
    bots: QuerySet[BotConfig]  # set by the admin

    api_key = SecretField(label=_("API key"))
    clear_api_key = forms.BooleanField(
        label=_("Remove the stored key"), required=False, widget=UnfoldBooleanSwitchWidget
    )
    used_by = forms.ModelMultipleChoiceField(
        BotConfig.objects.none(),
        label=_("Chat model of"),
        required=False,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        used_by: Any = self.fields["used_by"]
        used_by.queryset = self.bots.select_related("provider")
        used_by.label_from_instance = self._bot_label
        # A first model is nearly always meant for the bots that have none.
        used_by.initial = self.bots.filter(provider=self.instance.pk)

    def clean(self) -> dict[str, Any]:
        saved: Any = self.instance
        keeps_key = saved.api_key and not {"api_key", "clear_api_key"} & set(self.changed_data)
        if keeps_key and "base_url" in self.changed_data:
            # Or pointing the provider at a server of one's own would reveal the key.
            self.add_error("api_key", _("The address has changed, so enter the key again."))
        return super().clean()

    def is_valid(self) -> bool:
        """A form that is only tested comes back as it was typed, and is not saved."""
        return super().is_valid() and "_test" not in self.data

    def _bot_label(self, bot: BotConfig) -> str:
        if bot.provider_id in (None, self.instance.pk):
            return bot.name
        return gettext("%(bot)s, in place of %(provider)s") % {"bot": bot, "provider": bot.provider}


@admin.register(ModelProvider)
class ProviderAdmin(ConsoleAdmin):
    form = ProviderForm
    list_display = ["name", "model", "base_url", "last_test"]
    actions_submit_line = ["test_connection"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return visible_providers(request.user)

    def get_fields(self, request: HttpRequest, obj: ModelProvider | None = None) -> list[Any]:
        key = ["api_key", "clear_api_key"] if obj and obj.api_key else ["api_key"]
        return ["name", "base_url", "model", *key, "used_by", "context_tokens", "max_output_tokens", "timeout_seconds"]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        form.bots = visible_bots(request.user)
        return form

    def save_model(self, request: HttpRequest, obj: ModelProvider, form: Any, change: bool) -> None:
        if not change:
            obj.added_by_id = request.user.pk
        super().save_model(request, obj, form, change)
        if chosen := form.cleaned_data["used_by"]:
            chosen.update(provider=obj)
        visible_bots(request.user).filter(provider=obj).exclude(pk__in=chosen).update(provider=None)
        if not change or _CONNECTION & set(form.changed_data):
            _note_check(obj, "")

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        form = context["adminform"].form
        if "_test" in request.POST and not form.errors:
            error = _test(request, form.instance)
            if form.instance.pk and not _CONNECTION & set(form.changed_data):
                _note_check(form.instance, error)
        if self.has_change_permission(request):
            context["actions_submit_line"] = [_TEST_ONLY, *self.get_actions_submit_line(request, form.instance.pk)]
        return super().render_change_form(request, context, *args, **kwargs)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> DeletedObjects:
        return self.deleting(_with_its_users(provider, visible_bots(request.user)) for provider in objs)

    def response_change(self, request: HttpRequest, obj: ModelProvider) -> Any:
        response = super().response_change(request, obj)
        return redirect(request.path) if any(name.endswith("test_connection") for name in request.POST) else response

    def response_add(self, request: HttpRequest, obj: ModelProvider, post_url_continue: str | None = None) -> Any:
        response = super().response_add(request, obj, post_url_continue)
        return response if "_popup" in request.POST else redirect("admin:forjbot_core_modelprovider_change", obj.pk)

    @action(description=_("Save and test connection"), permissions=["change"])
    def test_connection(self, request: HttpRequest, obj: ModelProvider) -> None:
        _note_check(obj, _test(request, obj))

    @admin.display(description=_("last test"))
    def last_test(self, provider: ModelProvider) -> str:
        return worded(provider.test_error) or "–"


def _test(request: HttpRequest, provider: ModelProvider) -> str:
    """Tells the user how it went, and returns the error, if there was one."""
    try:
        probe = probe_model(client_for(provider))
        if probe.ability is Ability.SAYS_NOTHING:
            raise ChatError(_SAID_NOTHING)
    except ChatError as error:
        messages.error(request, gettext("The connection failed. %(cause)s") % {"cause": worded(error)})
        return str(error)
    level, report = _REPORTS[probe.ability]
    messages.add_message(request, level, str(report) % {"said": probe.said[:100]})
    return ""


def _note_check(provider: ModelProvider, error: str) -> None:
    provider.checked_at, provider.test_error = timezone.now(), error
    provider.save(update_fields=["checked_at", "test_error"])


def _with_its_users(provider: ModelProvider, bots: QuerySet[BotConfig]) -> str:
    uses = Q(provider=provider) | Q(vision_provider=provider) | Q(transcription_provider=provider)
    if not (count := BotConfig.objects.filter(uses).count()):
        return provider.name
    warning = gettext(
        "%(provider)s. Warning: it is in use (bots: %(count)d; yours: %(bots)s). "
        "They will be left with the server's default chat model, or with none."
    )
    return warning % {"provider": provider, "count": count, "bots": ", ".join(map(str, bots.filter(uses))) or "–"}
