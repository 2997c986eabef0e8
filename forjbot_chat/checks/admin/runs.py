from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display

from forjbot_chat.checks.changes import Change, Compared, compare
from forjbot_chat.checks.models import Run, State
from forjbot_chat.checks.running import start_run
from forjbot_core.console import BotScopedAdmin, visible_bots, worded
from forjbot_core.errors import InputError
from forjbot_core.jobs import worker_seen

_SECTIONS: dict[str, Any] = {
    **dict(Change.choices),
    State.FAILED: _("Failing"),
    State.UNJUDGED: State.UNJUDGED.label,
    "by_source": _("Passing, with something only in the source"),
    State.PASSED: _("Passing"),
}


@admin.register(Run)
class RunAdmin(BotScopedAdmin):
    list_display = ["started_at", "outcome", "bot"]
    list_select_related = ["bot"]
    ordering = ["-pk"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        start = path("start/", self.admin_site.admin_view(self.start_view), name="checks_run_start")
        return [start, *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        runs: Any = super().get_queryset(request)
        return runs.counted()

    def start_view(self, request: HttpRequest) -> HttpResponse:
        if not request.user.has_perm("checks.add_run"):
            raise PermissionDenied
        if request.method == "POST":
            pk = request.POST.get("bot", "")
            bot = get_object_or_404(visible_bots(request.user), pk=pk if pk.isdecimal() else 0)
            try:
                run = start_run(bot)
                return redirect("admin:checks_run_change", run.pk)
            except InputError as error:
                self.message_user(request, worded(error), messages.ERROR)
        return redirect("admin:checks_check_changelist")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        run = self.get_object(request, object_id)
        if run is None:
            raise Http404
        if request.method == "POST":
            return self._stop(request, run)
        compared = compare(run) if run.finished_at else []
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "title": _("Run of checks"),
            "run": run,
            "done": run.total - run.waiting,
            "has_worker": worker_seen(),
            "sections": _sections(compared),
            "has_baseline": any(each.before for each in compared),
            "has_changes": any(each.change for each in compared),
            "errors_met": list(dict.fromkeys(each.now.error for each in compared if each.now.error)),
            "degraded": list(dict.fromkeys(reason for each in compared for reason in each.now.degraded)),
        }
        return TemplateResponse(request, "checks/run.html", context)

    def _stop(self, request: HttpRequest, run: Run) -> HttpResponse:
        if not self.has_delete_permission(request):
            raise PermissionDenied
        if run.finished_at:  # just before the click
            return redirect(request.path)
        run.delete()
        self.message_user(request, _("The run was stopped."))
        return redirect("admin:checks_check_changelist")

    @display(description=_("result"))
    def outcome(self, run: Run) -> str:
        return render_to_string("checks/counts.html", {"run": run})


def _sections(compared: list[Compared]) -> list[tuple[str, Any, list[Compared]]]:
    """What changed comes first. Each answer is in one section."""
    sections = [
        (name, title, [each for each in compared if _section_of(each) == name]) for name, title in _SECTIONS.items()
    ]
    return [section for section in sections if section[2]]


def _section_of(answer: Compared) -> str:
    is_by_source = answer.now.state == State.PASSED and answer.now.only_in_sources
    return answer.change or ("by_source" if is_by_source else answer.now.state)
