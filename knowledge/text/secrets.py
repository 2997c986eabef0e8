"""Finds credentials in prose. `.knowledge/` is committed, so whatever reaches it is published to the whole team."""

import re
from collections.abc import Iterator

REMOVED = "[secret removed]"

_LABEL = (
    r"(?:pass(?:word|wd|phrase)|pwd|secret|token|credentials?|(?:api|access|private|secret|signing)[ _-]?key"
    r"|парол[ьяеюи]\w*|токен\w*|секрет\w*|ключ\w*|senha|segredo|chave)"
)
_LINK = r"(?:[\"'`*]*\s*(?:=>|[:=—–]|\bis\b|\bé\b|\bэто\b)\s*|\s+)"
# The value is in group `value`.
_SHAPES = {
    "a private key": r"(?s:-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\Z))",
    "an AWS key": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "an access token": (
        r"\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|npm_|pypi-|hf_|fb_|whsec_|AIza|ya29\.|SG\."
        r"|[sr]k_(?:live|test)_|sk-)(?=[\w.-]{0,80}[A-Z\d])[\w-][\w.-]{14,}[\w-]"
    ),
    "a Telegram bot token": r"(?<!\d)\d{6,12}:[\w-]{30,}",
    "a JSON web token": r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    "a webhook address": r"https://(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/[\w/-]{20,}",
}
_KNOWN_SHAPES = [(kind, re.compile(shape)) for kind, shape in _SHAPES.items()]
_IN_ADDRESS = re.compile(r"://[^\s/:@]*:([^\s/]+)@")
_IN_HEADER = re.compile(r"(?i)\b(?:bearer|basic)\s+([\w.~+/=-]{16,})")
_AFTER_LABEL = re.compile(
    rf"(?i)(?P<label>{_LABEL})(?![^\W_])"
    rf"(?=(?P<gap>(?:_\w{1, 40})?|(?:\s+[^\W\d]+){{1,4}}?(?=\s*[:=—–]|\s+(?:is|é)\s))(?P<link>{_LINK})"
    r"(?P<quote>[\"'`«]?)(?P<value>[^\s\"'`»]{4,500}))"
)
_PASSWORD = re.compile(r"(?i)pass|pwd|парол|senha")
_RANDOM_LOOKING = re.compile(r"(?<![\w/.+-])(?=[\w+/]*\d)(?=[\w+/]*[a-z])(?=[\w+/]*[A-Z])[A-Za-z\d+/]{32,}={0,2}")
_NOT_A_VALUE = re.compile(
    r".*\]\(|.*\.(?:md|txt|json|ya?ml|toml|env|pem|py)$|[$<{%\[(*…]|\.\.\.|(?:~|\.{0,2})/|\w+://|[A-Z]+(?:_[A-Z\d]+)+$|[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:[./][A-Za-z_]+)+$"
    r"|(?i:x+|pass|password|pwd|secret|senha|пароль|none|null|true|false|required|optional|string)$"
    r"|(?i:(?:argon|sha|hs|rs|es|ps|aes|rsa|ed|pbkdf|oauth|uuid|cuid|base|utf|hmac|x|md|rfc|pkcs|chacha)[-_a-z]{0,5}\d)"
    r"|\d+[-\s]?[^\W\d_]+$"
)


def secret_kinds(text: str) -> list[str]:
    return list(dict.fromkeys(kind for kind, _, _ in _find(text)))


def redact(text: str) -> str:
    """Also removes long random-looking strings: too uncertain to refuse a record for, but not worth suggesting."""
    spans = [(start, end) for _, start, end in _find(text)]
    spans += [match.span() for match in _RANDOM_LOOKING.finditer(text) if len(re.findall(r"\d", match[0])) > 1]
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], REMOVED]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _find(text: str) -> Iterator[tuple[str, int, int]]:
    for kind, shape in _KNOWN_SHAPES:
        for match in shape.finditer(text):
            yield kind, *match.span()
    for match in _IN_ADDRESS.finditer(text):
        if not _NOT_A_VALUE.match(match[1]):
            yield "a password in an address", *match.span(1)
    for match in _IN_HEADER.finditer(text):
        if re.search(r"[\d=]", match[1]):
            yield "an authorization header", *match.span(1)
    for match in _AFTER_LABEL.finditer(text):
        value = match["value"].rstrip(".,;:)")
        if _is_labelled_secret(match, value):
            yield "a password or key", match.start("value"), match.start("value") + len(value)


def _is_labelled_secret(match: re.Match[str], value: str) -> bool:
    """`token: short-lived` is prose and `token: 9f8a7b6c5d4e` is not."""
    if len(value) < 4 or _NOT_A_VALUE.match(value):
        return False
    password = bool(_PASSWORD.match(match["label"]))
    has_digit, has_letter = re.search(r"\d", value), re.search(r"[^\W\d_]", value)
    if has_letter and (has_digit or re.search(r"\w[!@#$%^&]", value)):
        return len(value) >= (6 if password else 10)
    if not password or match["gap"] or not match["link"].strip():
        return False
    # A password of plain letters or digits is told by how it is written: quoted, or assigned.
    return bool(match["quote"] or "=" in match["link"] or (value.isdecimal() and len(value) >= 6))
