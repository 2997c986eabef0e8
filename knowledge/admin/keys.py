from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from forjbot_core.console import shown_once
from knowledge.admin.scoped import ProjectFilter, ProjectScopedAdmin
from knowledge.models import ProjectKey


@admin.register(ProjectKey)
class ProjectKeyAdmin(ProjectScopedAdmin):
    list_display = ["__str__", "project", "created_at"]
    list_filter = [ProjectFilter]
    fields = ["project", "name"]

    def get_readonly_fields(self, request: HttpRequest, obj: ProjectKey | None = None) -> list[str]:
        return ["project"] if obj else []

    def save_model(self, request: Any, obj: ProjectKey, form: Any, change: bool) -> None:
        if change:
            obj.save()
        else:
            request.issued_secret = obj.issue()

    def response_add(self, request: Any, obj: ProjectKey, post_url_continue: str | None = None) -> TemplateResponse:
        page = self.page(
            request,
            "new_key.html",
            _("New project key"),
            secret=request.issued_secret,
            mcp_url=request.build_absolute_uri("/mcp"),
            search_url=request.build_absolute_uri(f"/api/v1/projects/{obj.project.slug}/search"),
        )
        return shown_once(page, reverse("admin:knowledge_projectkey_changelist"))
