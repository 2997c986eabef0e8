"""What the knowledge pages share. Permissions say what a user may do; membership says to which projects."""

import re
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext_lazy as _
from markdown_it import MarkdownIt

from forjbot_core.console import ConsoleAdmin
from knowledge.models import Project
from knowledge.projects import visible_projects

# Raw HTML stays text, and an image would make the reviewer's browser call its author's server.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable(["image", "reference"])
_FILE_LINK = re.compile(r'<a href="(?:[^":]*/)?([\w%.-]+)\.md(?:#[^"]*)?"')


def rendered(markdown: str) -> SafeString:
    """A link to a neighbouring file leads to the record of that name."""
    records = reverse("admin:knowledge_knowledgerecord_changelist")
    return mark_safe(_FILE_LINK.sub(rf'<a href="{records}?q=\1"', _MARKDOWN.render(markdown)))


class ProjectFilter(admin.SimpleListFilter):
    title = _("project")
    parameter_name = "project"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
        return list(visible_projects(request.user).values_list("pk", "name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return in_project(queryset, self.value())


def in_project(queryset: QuerySet, chosen: str | None) -> QuerySet:
    if not chosen:
        return queryset
    return queryset.filter(project=chosen) if chosen.isdecimal() else queryset.none()


class ProjectScopedAdmin(ConsoleAdmin):
    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(project__in=visible_projects(request.user))

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.related_model is Project:
            kwargs["queryset"] = visible_projects(request.user)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def page(self, request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
        shared = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, f"knowledge/{template}", shared | context)
