"""The limits that a message sets on a number: "до 5000", "under 100", "acima de 2 mil"."""

import re
from dataclasses import dataclass

_AT_MOST = "до|дешевле|не дороже|не больше|в пределах|under|below|up to|less than|cheaper than|ate|menos de|abaixo de"
_AT_LEAST = "от|дороже|свыше|over|above|more than|at least|acima de|mais de|a partir de"
_BOUND = re.compile(
    rf"\b(?:(?P<at_most>{_AT_MOST})|{_AT_LEAST}) ?(?:r?\$|€|£)? ?(?P<digits>\d{{1,3}}(?:[ .,]\d{{3}})+|\d+(?:[.,]\d+)?)"
    r"(?P<thousands> ?(?:тыс\w*|mil|[kк])\b)?(?= ?(?P<unit>[^\W\d]*))"
)


@dataclass(frozen=True)
class Bound:
    at_most: bool
    value: float
    digits: str  # as typed
    unit: str  # the word after it, if any

    def admits(self, number: float) -> bool:
        return number <= self.value if self.at_most else number >= self.value


def bounds_in(folded: str) -> list[Bound]:
    return [
        Bound(
            at_most=bool(match["at_most"]),
            value=float(re.sub(r"[ .,](?=\d{3}\b)", "", match["digits"]).replace(",", "."))
            * (1000 if match["thousands"] else 1),
            digits=match["digits"],
            unit=match["unit"],
        )
        for match in _BOUND.finditer(folded.lower())
    ]
