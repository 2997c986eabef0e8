from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from forjbot_chat.checks.cases import MAX_CASES, read_cases
from forjbot_chat.checks.forms import CheckForm, ImportForm, conversation_of
from forjbot_chat.checks.models import Answer, Check, Run, State
from forjbot_chat.checks.records import MAX_FILE_BYTES
from forjbot_chat.checks.saving import import_cases, save_check
from forjbot_chat.models import Turn
from forjbot_core.console import BotScopedAdmin, chosen_bot, visible_bots, within_visible_bots, worded
from forjbot_core.errors import InputError
from forjbot_core.models import Channel

_STATE_COLOURS = {State.PASSED: "success", State.FAILED: "danger", State.UNJUDGED: "warning"}


@admin.register(Check)
class CheckAdmin(BotScopedAdmin):
    form = CheckForm
    list_display = ["asked", "must_hold", "must_not_hold", "last_result", "bot"]
    list_select_related = ["bot"]
    search_fields = ["question", "name", "kind"]
    ordering = ["-pk"]
    list_before_template = "checks/toolbar.html"
    change_form_before_template = "checks/origin.html"

    def get_urls(self) -> list[URLPattern]:
        import_page = path("import/", self.admin_site.admin_view(self.import_view), name="checks_check_import")
        return [import_page, *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        answers = Answer.objects.filter(saved_check=OuterRef("pk")).exclude(state=State.WAITING).order_by("-run")
        return super().get_queryset(request).annotate(last_state=Subquery(answers.values("state")[:1]))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["bot"] if obj else []

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        bots = visible_bots(request.user).filter(pk__in=Check.objects.values("bot"))
        if chosen := chosen_bot(request):
            bots = bots.filter(pk=chosen.pk)
        newest = Run.objects.filter(bot__in=bots).order_by("bot_id", "-pk").distinct("bot_id")
        last_runs = {run.bot_id: run for run in Run.objects.filter(pk__in=newest.values("pk")).counted()}
        context = {"last_runs": [(bot, last_runs.get(bot.pk)) for bot in bots]}
        return super().changelist_view(request, context)

    def _origin(self, request: HttpRequest) -> Turn | None:
        """The reply that a new check is being made from."""
        if "turn" not in request.GET:
            return None
        if not request.user.has_perm("forjbot_chat.view_turn"):
            raise PermissionDenied
        turns, pk = within_visible_bots(Turn.objects.all(), request.user), request.GET["turn"]
        return get_object_or_404(turns, pk=pk if pk.isdecimal() else 0)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return super().add_view(request, form_url, {"origin": self._origin(request)})

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        turn = self._origin(request)
        return conversation_of(turn) if turn else super().get_changeform_initial_data(request)

    def save_model(self, request: HttpRequest, obj: Check, form: Any, change: bool) -> None:
        turn = None if change else self._origin(request)
        # The test chat's person is the operator, and is erased by every "Start over".
        if turn and turn.user.channel != Channel.CONSOLE:
            obj.user, obj.author = turn.user, turn.author
        save_check(obj, form.case)

    def import_view(self, request: HttpRequest) -> HttpResponse:
        if not (self.has_add_permission(request) and self.has_change_permission(request)):
            raise PermissionDenied
        form: Any = ImportForm(request.POST or None, request.FILES or None, initial={"bot": chosen_bot(request)})
        form.fields["bot"].queryset = visible_bots(request.user)
        if form.is_valid():
            bot, file = form.cleaned_data["bot"], form.cleaned_data["file"]
            try:
                counts = import_cases(bot, read_cases(file.read(MAX_FILE_BYTES + 1), file.name))
            except InputError as error:
                form.add_error("file", _("Nothing was imported. %(cause)s") % {"cause": worded(error)})
            else:
                self.message_user(
                    request, _("Added: %(added)d. Changed: %(changed)d. Saved already: %(unchanged)d.") % counts
                )
                return redirect("admin:checks_check_changelist")
        context = {
            **self.admin_site.each_context(request),
            "title": _("Import checks"),
            "form": form,
            "most": MAX_CASES,
            "megabytes": MAX_FILE_BYTES // 2**20,
        }
        return TemplateResponse(request, "checks/import.html", context)

    @display(description=_("question"), ordering="question")
    def asked(self, check: Check) -> str:
        return str(check)

    @display(description=_("Must hold"))
    def must_hold(self, check: Check) -> str:
        listed = Truncator(" · ".join(check.must)).chars(60)
        return listed or ("–" if check.answerable else str(_("(cites nothing)")))

    @display(description=_("Must not hold"))
    def must_not_hold(self, check: Check) -> str:
        return Truncator(" · ".join(check.must_not)).chars(60) or "–"

    @display(description=_("last result"), ordering="last_state", label=_STATE_COLOURS)
    def last_result(self, check: Any) -> tuple[str, Any]:
        state = State(check.last_state or State.WAITING)
        return state, state.label
