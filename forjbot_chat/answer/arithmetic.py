"""Whether an amount follows from a few others by a shop assistant's arithmetic."""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, combinations

_CENT = Decimal("0.01")
_ROUGHLY = Decimal("0.05")


def follows(
    amount: Decimal,
    operands: Collection[Decimal],
    quantities: Collection[Decimal],
    percentages: Collection[Decimal],
    *,
    mixed_signs: bool,
) -> bool:
    """Takes time in the square of operands times quantities, and chance hits grow as fast: pass few."""
    terms = {operand * quantity: operand for quantity in [*quantities, Decimal(1)] for operand in operands}
    pairs = [(first, second) for first, second in combinations(terms, 2) if terms[first] != terms[second]]
    if amount in terms or any(amount == first + second for first, second in combinations(terms, 2)):
        return True
    if any(amount == abs(first - second) for first, second in pairs):
        return True
    for first, second in pairs:
        third = amount - first - second
        if third in terms and terms[third] not in (terms[first], terms[second]):
            return True
    if mixed_signs and any(amount == abs(sum(three) - 2 * one) for three in combinations(operands, 3) for one in three):
        return True
    # A share of an amount is rounded, to cents or to whole units.
    step = 1 if amount == amount.to_integral_value() else _CENT
    return any(abs(amount - share) < step for share in _shares(terms, operands, quantities, percentages))


def is_total(amount: Decimal, above: Sequence[Decimal]) -> bool:
    """Of the last amounts of a list, however many."""
    return amount in list(accumulate(reversed(above)))[1:]


def is_near(amount: Decimal, operands: Collection[Decimal]) -> bool:
    return any(abs(amount - operand) <= operand * _ROUGHLY for operand in operands)


def _shares(
    terms: Collection[Decimal],
    operands: Collection[Decimal],
    quantities: Collection[Decimal],
    percentages: Collection[Decimal],
) -> Iterator[Decimal]:
    yield from (operand / quantity for operand in operands for quantity in quantities)
    sums = [first + second for first, second in combinations(operands, 2)]
    for percentage in percentages:
        rate = percentage / 100
        for base in [*terms, *sums]:
            yield from (base * rate, base * (1 - rate), base * (1 + rate))
        # Delivery is added after the discount.
        yield from (price * (1 - rate) + extra for price in operands for extra in operands if extra < price)
