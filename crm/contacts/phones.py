"""Phone numbers, as E.164. `phonenumbers` says what could be one; the wording says whether it is."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import phonenumbers
from phonenumbers import Leniency, PhoneNumber, PhoneNumberFormat, PhoneNumberMatch, PhoneNumberType

from crm.contacts.labels import Label, is_quoted_from_the_business, label_of

_PERSONAL_TYPES = {
    PhoneNumberType.MOBILE,
    PhoneNumberType.FIXED_LINE,
    PhoneNumberType.FIXED_LINE_OR_MOBILE,
    PhoneNumberType.VOIP,
    PhoneNumberType.PERSONAL_NUMBER,
}
_ENOUGH_DIGITS = re.compile(r"(?:\d\D{0,3}){7}")
_NEVER_A_PHONE = re.compile(
    r"https?://\S+|www\.\S+|[\w.+-]{1,64}@\S+"
    r"|(?<![\d.-])(?:[0-3]?\d([./-])[01]?\d\1(?:19|20)\d\d|(?:19|20)\d\d([./-])[01]\d\2[0-3]\d)(?![.-]?\d)"  # a date
    r"|\b\d{3}\.\d{3}\.\d{3}-\d\d\b|\b\d{3}-\d{3}-\d{3} \d\d\b"  # CPF, СНИЛС
    r"|(?<![\d+])(?:\d{4}[ -]){3}\d{4}\b"  # a bank card
    r"|(?<![\d.+])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)"  # an IP address
    r"|(?<![\d+-])\b\d{1,3}(?:[ .]\d{3})*0{3} ?[-–] ?\d{1,3}(?:[ .]\d{3})*0{3}\b"  # a range of prices
)
# "тел89001234567Иван", as typed in a hurry.
_MISSING_SPACE = re.compile(r"(?<=[Тт]ел|[Tt]el|фон|мер|one)(?=\d{10})|(?<=\d{7})(?=[A-ZА-Я][a-zа-я]{2})")
# In "8 900 123 45 67 2 pumps" the quantity reads as one more group of digits.
_QUANTITY = re.compile(r"(?<=\d) (?=\d{1,2} [^\W\d])")
_PART_OF_A_CODE = re.compile(r"[A-ZА-Я\d][-_/]$")
_PHONE_PUNCTUATION = re.compile(r"\+|\(\d{2,5}\)")
_THOUSANDS = re.compile(r"\d{1,3}(?:[ .,]\d{3})+")
_MOST_WORDS_AROUND_A_BARE_NUMBER = 2
_MOST_TRIES = 200


@dataclass(frozen=True)
class FoundPhone:
    number: str
    labelled: bool  # as a phone, by a word or by its punctuation
    looks_like_one: bool  # enough to go by when nothing says what it is


def normalise_phone(written: str, regions: Sequence[str]) -> str:
    """Of a value that is meant as a phone number. Empty if it is no valid one."""
    for candidate, region in [*((written, region) for region in regions), (f"+{written.lstrip('+')}", None)]:
        try:
            number = phonenumbers.parse(candidate, region)
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(number):
            return _e164(number)
    return ""


def region_of(number: str) -> str:
    return phonenumbers.region_code_for_number(phonenumbers.parse(number)) or ""


def find_phones(text: str, regions: Sequence[str]) -> list[FoundPhone]:
    """The valid numbers, in order, without those that the wording shows to be something else."""
    if not _ENOUGH_DIGITS.search(text):
        return []
    text = _NEVER_A_PHONE.sub(" … ", unicodedata.normalize("NFKC", text.replace("№", "#")))
    text = _MISSING_SPACE.sub(" ", text)
    if (found := _read(text, regions)) or not _QUANTITY.search(text):
        return found
    return [phone for phone in _read(_QUANTITY.sub("; ", text), regions) if phone.labelled]


def _read(text: str, regions: Sequence[str]) -> list[FoundPhone]:
    found = []
    for match in _matches(text, regions):
        # No order number has a plus sign, or an area code in brackets.
        unmistakable = bool(_PHONE_PUNCTUATION.search(match.raw_string))
        label = label_of(text, match.start, match.end)
        in_a_code = _PART_OF_A_CODE.search(text[max(0, match.start - 2) : match.start])
        something_else = not unmistakable and (label is Label.SOMETHING_ELSE or in_a_code)
        if something_else or is_quoted_from_the_business(text, match.start):
            continue
        looks_like_one = _is_dialled_mobile(match) if label is Label.IN_DOUBT else _looks_like_a_phone(match, text)
        found.append(FoundPhone(_e164(match.number), unmistakable or label is Label.CONTACT, looks_like_one))
    return found


def _matches(text: str, regions: Sequence[str]) -> list[PhoneNumberMatch]:
    """Where two countries could claim the same digits, the likelier one has them."""
    taken: list[PhoneNumberMatch] = []
    for position, region in enumerate(regions or [None]):
        # A less likely country's number must be grouped as that country does it.
        leniency = Leniency.EXACT_GROUPING if position else Leniency.POSSIBLE
        for match in phonenumbers.PhoneNumberMatcher(text, region, leniency, _MOST_TRIES):
            free = all(match.end <= other.start or other.end <= match.start for other in taken)
            if free and _stands_alone(match, text) and phonenumbers.number_type(match.number) in _PERSONAL_TYPES:
                taken.append(match)
    return sorted(taken, key=lambda match: match.start)


def _stands_alone(match: PhoneNumberMatch, text: str) -> bool:
    joined_before = text[match.start - 1 : match.start].isalnum() and match.raw_string[0].isdigit()
    return not joined_before and not text[match.end : match.end + 1].isalnum()


def _looks_like_a_phone(match: PhoneNumberMatch, text: str) -> bool:
    written = match.raw_string
    if _THOUSANDS.fullmatch(written) and written.endswith("000"):
        return False
    if not written.isdigit():
        return True
    kind = phonenumbers.number_type(match.number)
    has_a_prefix = _has_a_prefix(match)
    alone = len(text.split()) <= 1 + _MOST_WORDS_AROUND_A_BARE_NUMBER and "?" not in text
    if kind == PhoneNumberType.MOBILE:
        return has_a_prefix or alone or len(written) > 10
    return alone and (has_a_prefix or kind == PhoneNumberType.FIXED_LINE_OR_MOBILE)


def _has_a_prefix(match: PhoneNumberMatch) -> bool:
    return len(match.raw_string) > len(phonenumbers.national_significant_number(match.number))


def _is_dialled_mobile(match: PhoneNumberMatch) -> bool:
    """Few order numbers begin with a trunk or country prefix and go on as a valid mobile number."""
    return _has_a_prefix(match) and phonenumbers.number_type(match.number) == PhoneNumberType.MOBILE


def _e164(number: PhoneNumber) -> str:
    return phonenumbers.format_number(number, PhoneNumberFormat.E164)
