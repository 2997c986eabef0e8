from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminFileFieldWidget, UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from forjbot_chat.checks.cases import Case
from forjbot_chat.checks.models import Check
from forjbot_chat.checks.saving import admit, edited_case
from forjbot_chat.models import Turn
from forjbot_core.console import worded
from forjbot_core.errors import InputError
from memory.history import visible_messages
from memory.models import Role

# Each is answered again in every run.
_EARLIER_MESSAGES_OFFERED = 3


class LinesField(forms.Field):
    """A list of texts, one a line."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(required=False, widget=UnfoldAdminTextareaWidget(attrs={"rows": 3}), **kwargs)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(" ".join(text.split()) for text in value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]


class CheckForm(forms.ModelForm):
    earlier = LinesField(
        label=_("Messages before the question"),
        help_text=_("What the person wrote first, one message a line. The bot answers each in turn."),
    )
    must = LinesField(label=_("Must hold"), help_text=_("One a line: a price, a code or a few words."))
    must_not = LinesField(label=_("Must not hold"), help_text=_("One a line, such as last year's price."))

    case: Case

    class Meta:
        model = Check
        fields = ["bot", "earlier", "question", "must", "must_not", "answerable"]
        widgets = {"question": UnfoldAdminTextareaWidget(attrs={"rows": 2})}

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        bot = self.cleaned_data.get("bot") or self.instance.bot
        try:
            self.case = edited_case(self.instance, self.cleaned_data)
            admit(bot, self.case, self.instance.pk)
        except InputError as error:
            raise forms.ValidationError(worded(error)) from None
        return self.cleaned_data


class ImportForm(forms.Form):
    bot: forms.Field = forms.ModelChoiceField(None, label=_("Bot"), empty_label=None, widget=UnfoldAdminSelectWidget)
    file = forms.FileField(label=_("File"), widget=UnfoldAdminFileFieldWidget)


def conversation_of(turn: Turn) -> dict[str, Any]:
    """The form's first values. In a group only the author's own messages are taken, so erasing them takes all."""
    written = visible_messages(turn.user).filter(role=Role.USER, author=turn.author, at__lt=turn.created_at)
    earlier = written.order_by("-at", "-pk").values_list("text", flat=True)[:_EARLIER_MESSAGES_OFFERED]
    question = (turn.trace or {}).get("message") or turn.text  # a burst of messages got one reply
    return {"bot": turn.bot_id, "earlier": list(earlier)[::-1], "question": question}
