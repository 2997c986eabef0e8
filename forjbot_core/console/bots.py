"""The bots that a user works on, and the one that they have chosen to look at."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from forjbot_core.console.pages import ConsoleAdmin
from forjbot_core.models import BotConfig, EndUser

EVERY_BOT = "all"


def visible_bots(user: Any) -> QuerySet[BotConfig]:
    return BotConfig.objects.all() if user.is_superuser else BotConfig.objects.filter(members=user)


def within_visible_bots(queryset: QuerySet, user: Any, bot_lookup: str = "bot") -> QuerySet:
    return queryset if user.is_superuser else queryset.filter(**{f"{bot_lookup}__in": visible_bots(user)})


def chosen_bot(request: HttpRequest) -> BotConfig | None:
    """The one in the address, which the session then keeps for later pages. `?bot=all` ends the choice."""
    kept = request.session.get("bot", "")
    asked = request.GET.get("bot", kept)
    bot = visible_bots(request.user).filter(pk=asked).first() if asked.isdecimal() else None
    if (chosen := str(bot.pk) if bot else "") != kept:
        request.session["bot"] = chosen
    return bot


class BotFilter(admin.SimpleListFilter):
    title = _("bot")
    parameter_name = "bot"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
        self.bot_lookup = model_admin.bot_lookup
        return list(visible_bots(request.user).values_list("pk", "name"))

    def value(self) -> str | None:
        return None if super().value() == EVERY_BOT else super().value()

    def choices(self, changelist: Any) -> Iterator[Any]:
        every, *others = super().choices(changelist)
        return iter([{**every, "query_string": changelist.get_query_string({"bot": EVERY_BOT})}, *others])

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        chosen = self.value()
        if not chosen:
            return queryset
        return queryset.filter(**{self.bot_lookup: chosen}) if chosen.isdecimal() else queryset.none()


class BotScopedAdmin(ConsoleAdmin):
    """Rows, pickers and the bot filter hold only the signed-in user's bots."""

    bot_lookup = "bot"

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return within_visible_bots(super().get_queryset(request), request.user, self.bot_lookup)

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        others = [item for item in super().get_list_filter(request) if item != self.bot_lookup]
        return [BotFilter, *others]

    def changelist_view(self, request: Any, extra_context: Any = None) -> HttpResponse:
        bot = chosen_bot(request) if BotFilter in self.get_list_filter(request) else None
        if bot:
            request.GET = request.GET.copy()
            request.GET["bot"] = str(bot.pk)
        return super().changelist_view(request, {"narrowed_to": bot, **(extra_context or {})})

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        bots = [bot] if (bot := chosen_bot(request)) else visible_bots(request.user)[:2]
        return ({"bot": bots[0].pk} if len(bots) == 1 else {}) | super().get_changeform_initial_data(request)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is BotConfig:
            kwargs["queryset"] = visible_bots(request.user)
        elif db_field.related_model is EndUser:
            kwargs["queryset"] = within_visible_bots(EndUser.objects.all(), request.user)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)
