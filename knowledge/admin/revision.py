"""The form that edits, replaces or retires a record. Each of these is a suggestion, and needs the usual approval."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from forjbot_core.console import SeenForm, worded
from forjbot_core.errors import for_people
from knowledge.errors import KnowledgeError
from knowledge.files.record import MAX_TITLE, SUPERSEDES_LINE, Record
from knowledge.models import Project, Suggestion
from knowledge.operations import checked_draft
from knowledge.suggestions import file_suggestion, suggest_edit, suggest_retirement

WAYS = {"edit": _("Edit a record"), "replace": _("Replace a record"), "retire": _("Retire a record")}


class RevisionForm(SeenForm, forms.Form):
    title = forms.CharField(label=_("Title"), max_length=MAX_TITLE)
    body = forms.CharField(label=_("Body"), widget=forms.Textarea)

    def __init__(self, data: Any, project: Project, record: Record, way: str) -> None:
        body = SUPERSEDES_LINE.sub("", record.body).strip() if way == "replace" else record.body
        super().__init__(data, initial={"title": record.title, "body": body})
        self.project, self.record, self.way = project, record, way
        self.typed_fingerprint = ""
        if way == "retire":
            for name, field in self.fields.items():  # they stay, so that a change to the record is noticed
                self.fields[name] = forms.CharField(label=field.label, required=False, widget=forms.HiddenInput)

    def file(self, *, by: str) -> Suggestion | None:
        """None if it was refused; the form then has the reason."""
        try:
            return self._file(for_people(f"the console, by {by}"))
        except KnowledgeError as error:
            self.add_error(None, worded(error))
            return None

    def _file(self, origin: str) -> Suggestion:
        record, title, body = self.record, self.cleaned_data["title"], self.cleaned_data["body"]
        if self.way == "retire":
            return suggest_retirement(self.project, record, origin=origin)
        if self.way == "replace":
            body = f"{body}\n\nSupersedes: {record.id}"
        self.typed_fingerprint = checked_draft(record.type, title, body).fingerprint
        if self.way == "replace":
            return file_suggestion(self.project, record.type, title, body, origin=origin)
        return suggest_edit(self.project, record, title, body, origin=origin)
