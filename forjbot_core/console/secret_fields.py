"""Form fields for secrets. A stored one is never shown; one that was just typed survives an error on its form."""

from typing import Any

from django import forms
from django.db.models import Model
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminPasswordWidget

_STORED = _("One is stored. Leave this empty to keep it.")


class SecretField(forms.CharField):
    def __init__(self, **kwargs: Any) -> None:
        kwargs.setdefault("help_text", _("Stored encrypted and never shown again."))
        widget = UnfoldAdminPasswordWidget(attrs={"autocomplete": "new-password"}, render_value=True)
        super().__init__(required=False, widget=widget, **kwargs)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(data)

    def show_as_stored(self) -> None:
        self.help_text = _STORED
        self.widget.attrs["placeholder"] = "••••••••"


class SecretKeepingForm(forms.ModelForm):
    """An empty secret field keeps the stored value, unless a box named `clear_<field>` is ticked."""

    instance: Model

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if isinstance(field, SecretField) and self.initial.pop(name, None):
                field.show_as_stored()

    def clean(self) -> dict[str, Any]:
        super().clean()
        for name, field in self.fields.items():
            if isinstance(field, SecretField) and not self.cleaned_data.get(name):
                self.cleaned_data[name] = "" if self.cleaned_data.get(f"clear_{name}") else getattr(self.instance, name)
        return self.cleaned_data
