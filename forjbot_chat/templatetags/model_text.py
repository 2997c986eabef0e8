from django.template import Library
from django.utils.safestring import SafeString, mark_safe

from forjbot_chat.channels.telegram.markup import from_markdown, to_html

register = Library()


@register.filter
def as_in_telegram(markdown: str) -> SafeString:
    """That markup escapes all text, and links only to web addresses."""
    return mark_safe(to_html(from_markdown(markdown)))
