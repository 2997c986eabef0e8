"""Building blocks for console pages. Permissions say what a user may do; membership says to which bots."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminPasswordWidget

from forjbot_core.models import BotConfig, EndUser


def visible_bots(user: Any) -> QuerySet[BotConfig]:
    return BotConfig.objects.all() if user.is_superuser else BotConfig.objects.filter(members=user)


def within_visible_bots(queryset: QuerySet, user: Any, bot_lookup: str = "bot") -> QuerySet:
    return queryset if user.is_superuser else queryset.filter(**{f"{bot_lookup}__in": visible_bots(user)})


class BotFilter(admin.SimpleListFilter):
    title = _("bot")
    parameter_name = "bot"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
        self.bot_lookup = model_admin.bot_lookup
        return list(visible_bots(request.user).values_list("pk", "name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        chosen = self.value()
        if not chosen:
            return queryset
        return queryset.filter(**{self.bot_lookup: chosen}) if chosen.isdecimal() else queryset.none()


class BotScopedAdmin(ModelAdmin):
    """Rows, pickers and the bot filter hold only the signed-in user's bots."""

    bot_lookup = "bot"
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return within_visible_bots(super().get_queryset(request), request.user, self.bot_lookup)

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        others = [item for item in super().get_list_filter(request) if item != self.bot_lookup]
        return [BotFilter, *others]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is BotConfig:
            kwargs["queryset"] = visible_bots(request.user)
        elif db_field.related_model is EndUser:
            kwargs["queryset"] = within_visible_bots(EndUser.objects.all(), request.user)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)


class ReadOnly:
    """For an admin whose rows only the product writes."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class SecretField(forms.CharField):
    """Takes a secret and never shows it. Left empty, it keeps the stored one: see `SecretKeepingForm`."""

    def __init__(self, **kwargs: Any) -> None:
        kwargs.setdefault("help_text", _("Stored encrypted and never shown again. Leave empty to keep the saved one."))
        widget = UnfoldAdminPasswordWidget(attrs={"autocomplete": "new-password"})
        super().__init__(required=False, widget=widget, **kwargs)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(data)


class SecretKeepingForm(forms.ModelForm):
    instance: Model

    def clean(self) -> dict[str, Any]:
        super().clean()
        for name, field in self.fields.items():
            if isinstance(field, SecretField) and not self.cleaned_data.get(name):
                self.cleaned_data[name] = getattr(self.instance, name)
        return self.cleaned_data
