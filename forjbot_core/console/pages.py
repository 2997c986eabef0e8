"""What every model's console pages share."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from unfold.admin import ModelAdmin

from forjbot_core.console.seen import SeenForm

Response = TypeVar("Response", bound=HttpResponse)
DeletedObjects = tuple[list[str], dict[str, int], set[str], list[str]]


class ConsoleAdmin(ModelAdmin):
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        """A new class for each request, so a subclass may set attributes on it."""
        form = super().get_form(request, obj, change, **kwargs)
        return type(form.__name__, (SeenForm, form), {"merges": True}) if obj else form

    def save_form(self, request: HttpRequest, form: Any, change: bool) -> Any:
        if change and form.merge_notice:
            messages.warning(request, form.merge_notice)
        return super().save_form(request, form, change)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet) -> None:
        """One at a time, so that `delete_model` is the only place for what a deletion must also do."""
        for row in queryset:
            self.delete_model(request, row)

    def deleting(self, lines: Iterable[str]) -> DeletedObjects:
        """For `get_deleted_objects`: Django would list every dependent row, and ask for the right to delete each."""
        listed = list(lines)
        return listed, {str(self.opts.verbose_name_plural): len(listed)}, set(), []


class ReadOnly:
    """For an admin whose rows only the product writes."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def shown_once(response: Response, back_to: str) -> Response:
    """For a form's reply that holds a new secret, which a redirect would have to store. A reload leads `back_to`."""
    response["Content-Location"] = back_to
    return response
