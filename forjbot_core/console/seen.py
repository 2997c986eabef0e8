"""Forms that notice when someone else has changed their row since the page was drawn."""

import hashlib
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext as _

_LONGEST_QUOTED = 600


class SeenForm(forms.BaseForm):
    """Its page must hold `seen_input`. Typing is never lost, and a field that was left alone takes the newer value.

    The form then comes back to be sent again. With `merges`, it does so only if both changed the same field.
    """

    merges = False
    merge_notice = ""

    @property
    def seen_input(self) -> SafeString:
        digests = " ".join(f"{field.name}:{_digest(_stored(field))}" for field in self._watched())
        return format_html('<input type="hidden" name="seen" value="{}">', digests)

    def full_clean(self) -> None:
        seen = dict(item.partition(":")[::2] for item in self.data.get("seen", "").split())
        changed = [field for field in self._watched() if seen.get(field.name) not in (None, _digest(_stored(field)))]
        clashing = [
            field for field in changed if _digest(field.data) not in (seen[field.name], _digest(_stored(field)))
        ]
        if changed:
            self.data = _with_stored_values(self.data, [field for field in changed if field not in clashing])
        super().full_clean()
        names = {"fields": ", ".join(str(capfirst(field.label)) for field in changed)}
        for field in clashing:
            self.add_error(field.name, _("Someone else has changed this to: %(value)s") % {"value": _readable(field)})
        if clashing or (changed and not self.merges):
            refusal = _(
                "Not saved: someone else changed this while you had it open (%(fields)s). "
                "What you typed is kept below. Check it, and save again."
            )
            self.add_error(None, refusal % names)
        elif changed:
            notice = _("Someone else changed this while you had it open (%(fields)s). Their change is kept too.")
            self.merge_notice = notice % names

    def _watched(self) -> list[forms.BoundField]:
        return [bound for bound in self if not (bound.field.disabled or bound.widget_type.endswith("passwordwidget"))]


def _stored(field: forms.BoundField) -> Any:
    value = field.field.prepare_value(field.initial)
    return bool(value) if isinstance(field.field, forms.BooleanField) else value


def _as_posted(value: Any) -> list[str]:
    """The same for a stored value and for what a browser sends back for it."""
    values = value if isinstance(value, list | tuple) else [value]
    texts = (str(one).replace("\r\n", "\n").strip() for one in values if one is not None and one is not False)
    return sorted(filter(None, texts))


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(_as_posted(value)).encode()).hexdigest()[:16]


def _with_stored_values(posted: Any, fields: list[forms.BoundField]) -> QueryDict:
    data = posted.copy()
    for field in fields:
        data.setlist(field.html_name, _as_posted(_stored(field)) or ([] if _is_ticked(field) else [""]))
        if not data.getlist(field.html_name):
            del data[field.html_name]
    return data


def _is_ticked(field: forms.BoundField) -> bool:
    """A browser sends nothing for such a field while it is empty."""
    return isinstance(field.field, forms.BooleanField) or getattr(field.field.widget, "allow_multiple_selected", False)


def _readable(field: forms.BoundField) -> str:
    labels = {str(value): str(label) for value, label in getattr(field.field, "choices", [])}
    listed = ", ".join(labels.get(value, value) for value in _as_posted(_stored(field)))
    return Truncator(listed).chars(_LONGEST_QUOTED) or _("(empty)")
