from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from unfold.decorators import display

from crm.export import leads_csv
from crm.leads import checked_phone, edit_lead, possible_owners, search_leads
from crm.models import Lead
from forjbot_core.console import BotScopedAdmin, visible_bots
from forjbot_core.errors import InputError
from forjbot_core.naming import name_of

_STAGE_COLOURS = {"new": "info", "contacted": "warning", "qualified": "primary", "won": "success", "lost": "danger"}


class OwnerFilter(admin.SimpleListFilter):
    title = _("owner")
    parameter_name = "owned_by"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, Any]]:
        colleagues = User.objects.filter(bots__in=visible_bots(request.user))
        colleagues = colleagues.exclude(username=request.user.get_username())
        named = colleagues.distinct().order_by("username").values_list("pk", "username")
        return [(request.user.pk, _("Me")), ("nobody", _("Nobody")), *named]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (chosen := self.value()):
            return queryset
        return queryset.filter(owner=int(chosen)) if chosen.isdecimal() else queryset.filter(owner=None)


class LeadForm(forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if isinstance(owner := self.fields.get("owner"), forms.ModelChoiceField):
            owner.queryset = possible_owners(self.instance.bot) | User.objects.filter(pk=self.instance.owner_id)

    def clean_phone(self) -> str:
        if self.cleaned_data["phone"] == self.instance.phone:  # a messenger may vouch for one that no plan knows
            return self.instance.phone
        try:
            return checked_phone(self.instance.bot, self.cleaned_data["phone"])
        except InputError:
            raise forms.ValidationError(_("This is not a valid number. Try it with its country code.")) from None

    def clean_email(self) -> str:
        return self.cleaned_data["email"].lower()


@admin.register(Lead)
class LeadAdmin(BotScopedAdmin):
    form = LeadForm
    list_display = ["title", "phone", "email", "interest", "stage_label", "owner", "bot", "day", "conversation"]
    list_filter = ["stage", OwnerFilter, "created_at"]
    list_select_related = ["bot", "user", "owner"]
    list_before_template = "crm/export_link.html"
    search_fields = ["name"]
    search_help_text = _("Name, phone, e-mail, user name, id, interest or notes")
    ordering = ["-id"]
    actions = ["take", "mark_contacted", "mark_won", "mark_lost", "export_selected"]
    readonly_fields = ["conversation", "more_contacts", "loyalty", "bot", "created_at", "updated_at"]
    fieldsets = [
        (None, {"fields": ["conversation", "stage", "owner", "notes"]}),
        (_("Contact"), {"fields": ["name", "phone", "email", "more_contacts", "interest"]}),
        (_("Details"), {"fields": ["loyalty", "bot", "created_at", "updated_at"]}),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        export = path("export/", self.admin_site.admin_view(self.export_view), name="crm_lead_export")
        return [export, *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).annotate(person_name=name_of("user"))

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        return search_leads(queryset, search_term), False

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "owner":  # a plain list, without links to the operators' accounts
            return self.formfield_for_foreignkey(db_field, request, **kwargs)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Lead, form: forms.ModelForm, change: bool) -> None:
        edit_lead(obj, {name: form.cleaned_data[name] for name in form.changed_data})

    def export_view(self, request: HttpRequest) -> HttpResponse:
        """Every page of the list, under its current filters."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        try:
            return leads_csv(self.get_changelist_instance(request).queryset)
        except IncorrectLookupParameters:
            return redirect("admin:crm_lead_changelist")

    @admin.action(description=_("Export selected leads as CSV"), permissions=["view"])
    def export_selected(self, request: HttpRequest, queryset: QuerySet[Lead]) -> HttpResponse:
        return leads_csv(queryset)

    @admin.action(description=_("Assign to me"), permissions=["change"])
    def take(self, request: HttpRequest, queryset: QuerySet[Lead]) -> None:
        self._change_all(request, queryset, owner=request.user)

    @admin.action(description=_("Mark as contacted"), permissions=["change"])
    def mark_contacted(self, request: HttpRequest, queryset: QuerySet[Lead]) -> None:
        self._change_all(request, queryset, stage=Lead.Stage.CONTACTED)

    @admin.action(description=_("Mark as won"), permissions=["change"])
    def mark_won(self, request: HttpRequest, queryset: QuerySet[Lead]) -> None:
        self._change_all(request, queryset, stage=Lead.Stage.WON)

    @admin.action(description=_("Mark as lost"), permissions=["change"])
    def mark_lost(self, request: HttpRequest, queryset: QuerySet[Lead]) -> None:
        self._change_all(request, queryset, stage=Lead.Stage.LOST)

    def _change_all(self, request: HttpRequest, queryset: QuerySet[Lead], **changes: Any) -> None:
        changed = queryset.update(**changes, updated_at=timezone.now())
        self.message_user(request, _("Leads changed: %(count)d.") % {"count": changed})

    @display(description=pgettext_lazy("of a person", "name"), ordering="name")
    def title(self, lead: Any) -> str:
        return lead.name or lead.person_name or lead.user.public_id

    @display(description=_("stage"), ordering="stage", label=_STAGE_COLOURS)
    def stage_label(self, lead: Lead) -> tuple[str, str]:
        return lead.stage, lead.get_stage_display()

    @display(description=_("created"), ordering="id")
    def day(self, lead: Lead) -> str:
        return date_format(timezone.localtime(lead.created_at), "SHORT_DATE_FORMAT")

    @display(description=_("conversation"))
    def conversation(self, lead: Lead) -> str:
        return _link(reverse("admin:handoff_conversation", args=[lead.user_id]), _("Open"))

    @display(description=_("other contacts"))
    def more_contacts(self, lead: Lead) -> str:
        return ", ".join(lead.other_contacts) or "-"

    @display(description=_("loyalty"))
    def loyalty(self, lead: Lead) -> str:
        return _link(reverse("admin:crm_scorechange_set", args=[lead.user_id]), lead.user.metric_score)


def _link(url: str, text: object) -> str:
    return format_html('<a href="{}" class="text-primary-600 dark:text-primary-500">{}</a>', url, text)
