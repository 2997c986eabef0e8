from pathlib import Path
from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminSelectWidget

from forjbot_core.console import visible_bots, worded
from forjbot_core.console.pages import DeletedObjects
from forjbot_core.jobs import enqueue
from knowledge.admin.scoped import ProjectScopedAdmin
from knowledge.errors import KnowledgeError
from knowledge.files.manifest import CLIENT, FOLDER, OPERATOR, usable_manifest
from knowledge.files.root import existing_root
from knowledge.files.store import store_for
from knowledge.index.indexer import has_files
from knowledge.index.queue import forget_projection, request_indexing
from knowledge.models import Project
from knowledge.projects import colleagues_of, fresh_folder, prepare_folder, visible_projects

APPROVALS = {
    OPERATOR: _("An operator, in the review queue"),
    CLIENT: _("The person talking to the agent"),
}
MAX_PROBLEMS = 20


class ProjectForm(forms.ModelForm):
    approval = forms.ChoiceField(
        label=_("Who approves new records"),
        choices=[("", _("An operator, unless the folder's manifest says otherwise")), *APPROVALS.items()],
        required=False,
        widget=UnfoldAdminSelectWidget,
        help_text=_("Kept in .knowledge/manifest.yaml."),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if root := self.fields.get("root"):
            root.required = False
            root.help_text = _(
                "The repository's full path on this server. Leave it empty to keep the records in ForjBot's own folder."
            )
        if self.instance.pk:
            self.initial["approval"] = _approval(self.instance)
            for name in {"bots", "members"} & self.fields.keys():
                offered: Any = self.fields[name]
                self.initial[name] = [row for row in self.initial[name] if row in offered.queryset]

    def clean_root(self) -> str:
        typed = self.cleaned_data["root"]
        if not typed:
            return self.instance.root
        try:
            if not Path(typed).expanduser().is_absolute():
                raise forms.ValidationError(_("Give the folder's full path."))
            return str(existing_root(typed))
        except (KnowledgeError, OSError, RuntimeError) as error:
            raise forms.ValidationError(worded(error)) from error

    def clean(self) -> dict[str, Any]:
        """Prepares the folder here, so that one which cannot be written is an error on the form."""
        super().clean()
        fields, project = self.cleaned_data, self.instance
        others = Project.objects.exclude(pk=project.pk)
        if self.errors or others.filter(slug=fields.get("slug", project.slug)).exists():
            return fields
        try:
            root = fields.get("root") or project.root or str(fresh_folder(fields["slug"]))
            if others.filter(root=root).exists():
                raise KnowledgeError(_("Another project has this folder."))
            if root != project.root or "approval" in self.changed_data:
                prepare_folder(Path(root), fields["name"], fields["approval"] or None, OPERATOR)
        except KnowledgeError as error:
            raise forms.ValidationError(worded(error)) from error
        project.root = fields["root"] = root
        return fields


@admin.register(Project)
class ProjectAdmin(ProjectScopedAdmin):
    form = ProjectForm
    list_display = ["name", "root", "approver", "contents"]
    search_fields = ["name", "slug"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return visible_projects(request.user).annotate(record_count=Count("records")).order_by("name", "pk")

    def get_fields(self, request: Any, obj: Project | None = None) -> list[Any]:
        folder = ["root"] if obj or request.user.is_superuser else []
        return ["name", "slug", *folder, "approval", *(["contents", "problems"] if obj else []), "bots", "members"]

    def get_readonly_fields(self, request: Any, obj: Project | None = None) -> list[str]:
        # Naming a folder is reading and writing the server's disk.
        fixed = [] if request.user.is_superuser else ["root"]
        return [*fixed, "slug", "contents", "problems"] if obj else fixed

    def get_prepopulated_fields(self, request: HttpRequest, obj: Project | None = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["name"]}

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        kwargs["widget"] = UnfoldAdminCheckboxSelectMultipleWidget
        if db_field.name == "bots":
            kwargs["queryset"] = visible_bots(request.user)
        else:
            kwargs["queryset"] = colleagues_of(request.user).order_by("username")
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        # The indexer may have raised the version since the form was loaded.
        obj.save(update_fields=["name", "root"] if change else None)

    def save_related(self, request: Any, form: Any, formsets: Any, change: bool) -> None:
        project = form.instance
        unseen = list(project.bots.exclude(pk__in=visible_bots(request.user)))
        unseen_members = list(project.members.exclude(pk__in=colleagues_of(request.user)))
        super().save_related(request, form, formsets, change)
        project.bots.add(*unseen)
        project.members.add(*unseen_members)
        if not request.user.is_superuser:
            project.members.add(request.user)
        request_indexing(project)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> DeletedObjects:
        described = _("%(project)s, with its keys and suggestions. The files in %(folder)s stay.")
        return self.deleting(described % {"project": project, "folder": project.path / FOLDER} for project in objs)

    def delete_model(self, request: HttpRequest, obj: Project) -> None:
        with transaction.atomic():
            enqueue(forget_projection, str(obj.graph_scope))
            obj.delete()

    @admin.display(description=_("who approves"))
    def approver(self, project: Project) -> str:
        return str(APPROVALS.get(_approval(project), _("The manifest is missing or broken")))

    approval = approver  # what a user who may only view the project sees in the field's place

    @admin.display(description=_("records"))
    def contents(self, project: Any) -> str:
        return format_html(
            '<a class="text-primary-600" href="{1}?project={0}">{2}</a> · '
            '<a class="text-primary-600" href="{3}?project={0}">{4}</a>',
            project.pk,
            reverse("admin:knowledge_knowledgerecord_changelist"),
            project.record_count,
            reverse("admin:knowledge_graph"),
            _("Graph"),
        )

    @admin.display(description=_("problems in the files"))
    def problems(self, project: Project) -> str:
        if not has_files(project):
            return str(_("There is no .knowledge/ in this folder."))
        found = store_for(project.path).snapshot().problems[:MAX_PROBLEMS]
        return format_html_join("", "<p>{}</p>", ((worded(problem),) for problem in found)) or str(_("None"))


def _approval(project: Project) -> str:
    manifest = usable_manifest(project.path)
    return manifest.approval if manifest else ""
