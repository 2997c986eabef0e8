"""Bytes to text. General detectors misread short files, so our users' code pages are weighed first."""

import codecs
import re
from collections.abc import Callable

from rag.readers.blocks import ReadError

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_CODE_PAGES = ["cp1251", "cp1252", "koi8-r", "cp866", "mac-cyrillic", "cp850", "mac-roman"]  # likeliest first
_SAMPLE_BYTES = 200_000
_RUSSIAN_BY_FREQUENCY = "оеаинтсрвлкмдпуяыьгзбчйхжшюцщэфъёіїє"
_RUSSIAN_WEIGHT = {letter: 1 - rank / 60 for rank, letter in enumerate(_RUSSIAN_BY_FREQUENCY)}
_ACCENT_WEIGHT = dict.fromkeys("àèìòùäöüñßëïîûåøæœ", 0.7) | dict.fromkeys("ãçéáíóêõúâôºª", 0.95)
_USUAL_SIGNS = set("\xa0«»“”„‘’–—…№°±×€£§•·©®™²³½¼µ")
_PLAUSIBLE = 0.55
_WORD_OR_SIGN = re.compile(r"[^\W\d_²³½¼]+|[^\x00-\x7f]")
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")


def decode(data: bytes, warn: Callable[[str], None], declared: str | None = None) -> str:
    """The file's text with `\\n` line ends. `declared` is an encoding that the file names for itself."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(data)
    if encoding is None:
        sample = data[:_SAMPLE_BYTES]
        if len(_CONTROL.findall(sample)) > max(2, len(sample) * 0.02):
            raise ReadError("The file holds binary data, not text: it is corrupt or has the wrong extension.")
        encoding = "utf-8" if _is_utf8(data) else _legacy_encoding(data, declared, warn)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode(encoding, "replace")
        warn(f"Some bytes are not valid {encoding.removesuffix('-sig')} and are shown as \ufffd.")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def _unmarked_utf16(data: bytes) -> str | None:
    """In UTF-16, every other byte of Latin and Cyrillic text is 0 or 4."""
    for name, high, low in (
        ("utf-16-le", data[1:4000:2], data[0:4000:2]),
        ("utf-16-be", data[0:4000:2], data[1:4000:2]),
    ):
        if high.count(0) + high.count(4) > 0.8 * len(high) and low.count(0) < 0.2 * len(low):
            return name
    return None


def _is_utf8(data: bytes) -> bool:
    """True also for UTF-8 with a few broken bytes, as a cut or pasted-together file has."""
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    return broken * 5 <= len(text) - len(text.encode("ascii", "ignore")) - broken


def _legacy_encoding(data: bytes, declared: str | None, warn: Callable[[str], None]) -> str:
    sample = b" ".join(word for word in data[: _SAMPLE_BYTES * 50].split() if not word.isascii())[:20_000] or data
    scores = {
        name: _plausibility(sample.decode(name, "replace")) - 0.01 * rank for rank, name in enumerate(_CODE_PAGES)
    }
    best = max(scores, key=lambda name: scores[name])
    if scores[best] >= _PLAUSIBLE + 0.15:
        return best
    if declared and _decodes(data, declared):
        return declared
    if scores[best] < _PLAUSIBLE:
        best = _detect(data) or best
    warn(f"The encoding is not stated, and was guessed as {best}. If the preview looks wrong, save the file as UTF-8.")
    return best


def _decodes(data: bytes, encoding: str) -> bool:
    try:
        data.decode(encoding)
    except (UnicodeError, LookupError):
        return False
    return True


def _detect(data: bytes) -> str | None:
    from charset_normalizer import from_bytes  # slow to import, and rarely needed

    match = from_bytes(data[:_SAMPLE_BYTES]).best()
    return match.encoding if match else None


def _plausibility(text: str) -> float:
    """From 0 to 1: how much the non-ASCII characters look like Russian or Western European writing."""
    total = count = 0.0
    for token in _WORD_OR_SIGN.findall(text):
        foreign = [character for character in token.lower() if not character.isascii()]
        count += len(foreign)
        if token in _USUAL_SIGNS:
            total += 0.85
        elif token.islower() or token.isupper() or token.istitle():
            if len(foreign) == len(token):
                total += sum(_RUSSIAN_WEIGHT.get(letter, 0) for letter in foreign)
            if len(foreign) <= len(token) * 0.6 or len(token) == 1:
                total += sum(_ACCENT_WEIGHT.get(letter, 0) for letter in foreign)
    return total / count if count else 0
