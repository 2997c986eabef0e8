"""Who works in the console, in which roles, on which bots and projects."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib.auth.models import Group, User
from django.contrib.auth.password_validation import validate_password
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget as Checkboxes

from forjbot_core.console import SecretField, visible_bots
from forjbot_core.models import BotConfig
from forjbot_site.console.roles import Role
from knowledge.models import Project
from knowledge.projects import colleagues_of, visible_projects


def managed_by(manager: Any) -> QuerySet[User]:
    """An owner manages those who work only on the owner's bots and projects: a new password must open nothing more."""
    if manager.is_superuser:
        return User.objects.all()
    other_bots = BotConfig.objects.exclude(pk__in=visible_bots(manager))
    other_projects = Project.objects.exclude(pk__in=visible_projects(manager))
    return colleagues_of(manager).exclude(bots__in=other_bots).exclude(knowledge_projects__in=other_projects)


def is_managed(member: User, manager: Any) -> bool:
    return managed_by(manager).filter(pk=member.pk).exists()


class MemberForm(forms.ModelForm):
    manager: Any  # set by the admin

    new_password = SecretField(label=_("Password"), strip=False, help_text="")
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
        if not self.instance.pk:
            fields["new_password"].required = True
            return
        fields["own_bots"].initial = visible_bots(self.manager).filter(pk__in=self.instance.bots.all())
        projects = self.instance.knowledge_projects.all()
        fields["own_projects"].initial = visible_projects(self.manager).filter(pk__in=projects)
        if is_managed(self.instance, self.manager):
            fields["new_password"].show_as_stored()
            fields["roles"].initial = [group.name for group in self.instance.groups.all()]
        else:
            del fields["new_password"], fields["roles"]

    def clean_new_password(self) -> str:
        if password := self.cleaned_data["new_password"]:
            validate_password(password)
        return password

    def clean(self) -> dict[str, Any]:
        super().clean()
        chosen = self.cleaned_data
        has_no_place = not (chosen.get("own_bots") or chosen.get("own_projects"))
        if has_no_place and not self.manager.is_superuser and "roles" in self.fields:
            raise forms.ValidationError(_("Choose at least one bot or project."))
        if self.instance == self.manager and not self._keeps_own_access(chosen):
            raise forms.ValidationError(_("You cannot lock yourself out. Another owner can change your access."))
        return chosen

    def _keeps_own_access(self, chosen: dict[str, Any]) -> bool:
        if self.manager.is_superuser:
            return bool(chosen.get("is_active") and chosen.get("is_superuser"))
        gives_up_role = Role.OWNER in self.fields["roles"].initial and Role.OWNER not in chosen.get("roles", [])
        gives_up_place = {"own_bots", "own_projects"} & set(self.changed_data)
        return bool(chosen.get("is_active")) and not (gives_up_role or gives_up_place)


def save_member(member: Any, chosen: dict[str, Any], manager: Any) -> None:
    """Bots and projects that the manager does not see stay as they are."""
    if "roles" in chosen:
        member.is_staff = True
        if chosen["new_password"]:
            member.set_password(chosen["new_password"])
        member.save()
        member.groups.set([Group.objects.get_or_create(name=role)[0] for role in chosen["roles"]])
    _set_places(member, manager, chosen["own_bots"], chosen["own_projects"])


def remove_member(member: User, manager: Any) -> None:
    """Someone who also works for another owner keeps their account."""
    if is_managed(member, manager):
        member.delete()
    else:
        _set_places(member, manager, [], [])


def _set_places(member: Any, manager: Any, bots: Iterable[BotConfig], projects: Iterable[Project]) -> None:
    other_bots = member.bots.exclude(pk__in=visible_bots(manager))
    other_projects = member.knowledge_projects.exclude(pk__in=visible_projects(manager))
    member.bots.set([*bots, *other_bots])
    member.knowledge_projects.set([*projects, *other_projects])
