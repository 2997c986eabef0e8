from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from forjbot_core.console import BotScopedAdmin, worded
from forjbot_core.errors import InputError
from forjbot_core.models import Synonym
from forjbot_core.synonyms import checked_synonym, save_synonym


class SynonymForm(forms.ModelForm):
    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors:
            try:
                # Even a new row counts as edited, so that a listed word is refused rather than overwritten unseen.
                self.instance.bot = bot = data.get("bot") or self.instance.bot
                checked_synonym(bot, data["word"], data["means"], editing=self.instance)
            except InputError as error:
                self.add_error("word", worded(error))
        return data


@admin.register(Synonym)
class SynonymAdmin(BotScopedAdmin):
    form = SynonymForm
    fields = ["bot", "word", "means"]
    list_display = ["word", "means", "bot"]
    list_select_related = ["bot"]
    list_before_template = "core/synonyms_intro.html"
    search_fields = ["word", "means"]
    search_help_text = _("A word or its meaning")
    ordering = ["word"]

    def get_readonly_fields(self, request: HttpRequest, obj: Synonym | None = None) -> list[str]:
        return ["bot"] if obj else []

    def save_model(self, request: HttpRequest, obj: Synonym, form: Any, change: bool) -> None:
        save_synonym(obj.bot, obj.word, obj.means, editing=obj)
