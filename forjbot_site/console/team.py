"""Who works in the console, in which roles, on which bots and projects."""

from typing import Any

from django import forms
from django.contrib.auth.models import Group, User
from django.contrib.auth.password_validation import validate_password
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget as Checkboxes
from unfold.widgets import UnfoldAdminPasswordWidget

from forjbot_core.console import visible_bots
from forjbot_core.models import BotConfig
from forjbot_site.console.roles import Role
from knowledge.models import Project
from knowledge.projects import visible_projects


def managed_by(manager: Any) -> QuerySet[User]:
    """An owner manages those who work only on the owner's bots and projects: a new password must open nothing more."""
    if manager.is_superuser:
        return User.objects.all()
    bots, projects = visible_bots(manager), visible_projects(manager)
    colleagues = User.objects.filter(Q(pk__in=bots.values("members")) | Q(pk__in=projects.values("members")))
    out_of_reach: list[QuerySet] = [BotConfig.objects.exclude(pk__in=bots), Project.objects.exclude(pk__in=projects)]
    for others in out_of_reach:
        colleagues = colleagues.exclude(pk__in=others.filter(members__isnull=False).values("members"))
    return colleagues.filter(is_superuser=False)


class MemberForm(forms.ModelForm):
    manager: Any  # set by the admin

    new_password = forms.CharField(
        label=_("Password"),
        strip=False,
        widget=UnfoldAdminPasswordWidget(attrs={"autocomplete": "new-password"}),
        help_text=_("For someone who already has one, leave it empty to keep it."),
    )
    roles = forms.MultipleChoiceField(label=_("Roles"), choices=Role.choices, required=False, widget=Checkboxes)
    own_bots = forms.ModelMultipleChoiceField(
        BotConfig.objects.none(), label=_("Bots"), required=False, widget=Checkboxes
    )
    own_projects = forms.ModelMultipleChoiceField(
        Project.objects.none(), label=_("Projects"), required=False, widget=Checkboxes
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["own_bots"].queryset = visible_bots(self.manager)
        fields["own_projects"].queryset = visible_projects(self.manager)
        if self.instance.pk:
            fields["new_password"].required = False
            fields["roles"].initial = [group.name for group in self.instance.groups.all()]
            fields["own_bots"].initial = BotConfig.objects.filter(members=self.instance)
            fields["own_projects"].initial = Project.objects.filter(members=self.instance)

    def clean_new_password(self) -> str:
        if password := self.cleaned_data["new_password"]:
            validate_password(password)
        return password

    def clean(self) -> dict[str, Any]:
        super().clean()
        chosen = self.cleaned_data
        if not self.manager.is_superuser and not (chosen.get("own_bots") or chosen.get("own_projects")):
            raise forms.ValidationError(_("Choose at least one bot or project."))
        gives_up_rights = self.manager.is_superuser and not chosen.get("is_superuser")
        if self.instance == self.manager and (gives_up_rights or not chosen.get("is_active")):
            raise forms.ValidationError(_("You cannot lock yourself out."))
        return chosen


def save_member(member: Any, chosen: dict[str, Any]) -> None:
    member.is_staff = True
    if chosen["new_password"]:
        member.set_password(chosen["new_password"])
    member.save()
    member.groups.set([Group.objects.get_or_create(name=role)[0] for role in chosen["roles"]])
    member.bots.set(chosen["own_bots"])
    member.knowledge_projects.set(chosen["own_projects"])
