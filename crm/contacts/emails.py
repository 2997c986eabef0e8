"""E-mail addresses, in lower case."""

import re

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from crm.contacts.labels import is_quoted_from_the_business

_LONGEST = 254
_LINK = re.compile(r"\w{2,10}://\S+")
# Not followed by a path, as in git@example.com:shop/site.git.
_ADDRESS = re.compile(r"(?<![\w.+%'-])\w[\w.+%'-]{0,63}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}(?![\w@]|[:/.-]\w)")
_FILE_NAME = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|pdf|docx?|xlsx?|txt|js|css)$")


def normalise_email(written: str) -> str:
    """Empty if it is no valid address."""
    address = written.strip().lower().removeprefix("mailto:")
    try:
        validate_email(address)
    except ValidationError:
        return ""
    return address if len(address) <= _LONGEST and not _FILE_NAME.search(address) else ""


def find_emails(text: str) -> list[str]:
    if "@" not in text:
        return []
    text = _LINK.sub(" ", text)
    written = [match[0] for match in _ADDRESS.finditer(text) if not is_quoted_from_the_business(text, match.start())]
    return [address for address in map(normalise_email, written) if address]
