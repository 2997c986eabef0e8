from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display
from unfold.paginator import InfinitePaginator
from unfold.widgets import UnfoldAdminIntegerFieldWidget, UnfoldAdminTextInputWidget

from crm.loyalty import HIGHEST_SCORE, set_score
from crm.models import ScoreChange
from forjbot_core.console import BotScopedAdmin, SeenForm, within_visible_bots, worded
from forjbot_core.models import EndUser

_RECENT_CHANGES = 50


class ScoreForm(SeenForm, forms.Form):
    score = forms.IntegerField(
        label=_("New score"), min_value=0, max_value=HIGHEST_SCORE, widget=UnfoldAdminIntegerFieldWidget
    )
    reason = forms.CharField(label=_("Reason"), max_length=500, widget=UnfoldAdminTextInputWidget)


@admin.register(ScoreChange)
class ScoreChangeAdmin(BotScopedAdmin):
    bot_lookup = "user__bot"
    list_display = ["at", "person", "signed_delta", "score", "source", "why", "limited"]
    list_filter = ["source"]
    list_select_related = ["user"]
    ordering = ["-id"]
    sortable_by = ()
    paginator = InfinitePaginator
    actions = None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.person_view)
        return [path("person/<int:person_id>/", view, name="crm_scorechange_set"), *super().get_urls()]

    def person_view(self, request: HttpRequest, person_id: int) -> HttpResponse:
        """One person's log, and a form that sets their score."""
        may_set = request.user.has_perm("crm.add_scorechange")
        if not self.has_view_permission(request) or (request.method == "POST" and not may_set):
            raise PermissionDenied
        person = get_object_or_404(within_visible_bots(EndUser.objects.all(), request.user), pk=person_id)
        if not person.is_profiled:
            raise Http404("Groups and test chats have no loyalty score.")
        form = ScoreForm(request.POST or None, initial={"score": person.metric_score})
        if form.is_valid():
            score, reason = form.cleaned_data["score"], form.cleaned_data["reason"]
            set_score(person, score, ScoreChange.Source.OPERATOR, reason, note=request.user.get_username())
            return redirect(request.path)
        context = {
            **self.admin_site.each_context(request),
            "opts": self.opts,
            "title": _("Loyalty"),
            "person": person,
            "form": form if may_set else None,
            "changes": person.score_changes.order_by("-id")[:_RECENT_CHANGES],
        }
        return TemplateResponse(request, "crm/loyalty.html", context)

    @display(description=_("person"))
    def person(self, change: ScoreChange) -> str:
        url = reverse("admin:crm_scorechange_set", args=[change.user_id])
        return format_html('<a href="{}" class="text-primary-600 dark:text-primary-500">{}</a>', url, change.user)

    @display(description=_("reason"))
    def why(self, change: ScoreChange) -> str:
        return worded(change.reason)

    @display(description=_("note"))
    def limited(self, change: ScoreChange) -> str:
        return worded(change.note)

    @display(description=_("change"))
    def signed_delta(self, change: ScoreChange) -> str:
        return f"{change.delta:+d}" if change.delta else "0"
