from typing import Any

from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django_q.models import Failure, OrmQ, Schedule, Success
from unfold.admin import ModelAdmin

from forjbot_site.console.roles import Role
from forjbot_site.console.team import MemberForm, managed_by, save_member

# Roles are fixed, and Django-Q's pages would let a user schedule any function at all.
admin.site.unregister([User, Group, Schedule, Success, Failure])
if admin.site.is_registered(OrmQ):
    admin.site.unregister(OrmQ)


@admin.register(User)
class MemberAdmin(ModelAdmin):
    form = MemberForm
    list_display = ["username", "role_names", "is_superuser", "is_active", "last_login"]
    search_fields = ["username"]
    ordering = ["username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return managed_by(request.user).prefetch_related("groups")

    def get_fields(self, request: Any, obj: User | None = None) -> list[str]:
        fields = ["username", "new_password", "roles", "own_bots", "own_projects", "is_active"]
        return [*fields, "is_superuser"] if request.user.is_superuser else fields

    def get_form(self, request: HttpRequest, obj: User | None = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)  # a new class for each request
        form.manager = request.user
        return form

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        save_member(obj, form.cleaned_data)

    @admin.display(description=_("roles"))
    def role_names(self, member: User) -> str:
        roles = [Role(group.name) for group in member.groups.all() if group.name in Role.values]
        return ", ".join(str(role.label).partition(":")[0] for role in roles)
