from typing import Any

from django.contrib import admin, messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_q.models import Failure, OrmQ, Schedule, Success

from forjbot_core.console import ConsoleAdmin
from forjbot_core.console.pages import DeletedObjects
from forjbot_site.console.roles import Role
from forjbot_site.console.team import MemberForm, is_managed, remove_member, save_member
from knowledge.projects import colleagues_of

# Roles are fixed, and Django-Q's pages would let a user schedule any function at all.
admin.site.unregister([User, Group, Schedule, Success, Failure])
if admin.site.is_registered(OrmQ):
    admin.site.unregister(OrmQ)

_NOT_ONESELF = _("You cannot remove your own account. Another owner or a superuser can.")


@admin.register(User)
class MemberAdmin(ConsoleAdmin):
    form = MemberForm
    list_display = ["username", "role_names", "is_superuser", "is_active", "last_login"]
    search_fields = ["username"]
    ordering = ["username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return colleagues_of(request.user).prefetch_related("groups")

    def get_fields(self, request: Any, obj: User | None = None) -> list[str]:
        if obj and not is_managed(obj, request.user):
            return ["shared_account", "own_bots", "own_projects"]
        fields = ["username", "new_password", "roles", "own_bots", "own_projects", "is_active"]
        return [*fields, "is_superuser"] if request.user.is_superuser else fields

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        return ["shared_account"]

    def get_form(self, request: HttpRequest, obj: User | None = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        form.manager = request.user
        return form

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        save_member(obj, form.cleaned_data, request.user)
        if obj == request.user:
            update_session_auth_hash(request, obj)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        if object_id == str(request.user.pk):
            messages.error(request, _NOT_ONESELF)
            return redirect("admin:auth_user_changelist")
        return super().delete_view(request, object_id, extra_context)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> DeletedObjects:
        members = list(objs)
        if request.user in members:
            return [], {}, set(), [str(_NOT_ONESELF)]
        shared = gettext("%(name)s, from your bots and projects only: they work elsewhere too")
        return self.deleting(str(one) if is_managed(one, request.user) else shared % {"name": one} for one in members)

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        remove_member(obj, request.user)

    @admin.display(description=_("account"))
    def shared_account(self, member: User) -> str:
        return gettext("%(name)s works elsewhere too, so only a superuser can change their password or roles.") % {
            "name": member
        }

    @admin.display(description=_("roles"))
    def role_names(self, member: User) -> str:
        roles = [Role(group.name) for group in member.groups.all() if group.name in Role.values]
        return ", ".join(str(role.label).partition(":")[0] for role in roles)
