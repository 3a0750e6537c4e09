"""Exact fractions inside floor(), ceil() and round(): one entry for each combination of the parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bot.budget import check_size, spend
from bot.dice.tree import COMPARISONS
from bot.probability.distribution import MOST_CELLS_HELD, PAIR_SECONDS, Chances, Distribution, Values, merged
from bot.reply import Refusal

DIVIDES_BY_ZERO = "That can divide by zero, so it has no odds. Guard the divisor, as in `d20/max(1, d4-1)`."
_LARGEST_PRODUCT = 2**60  # two of them still add up within 64 bits


@dataclass(frozen=True, eq=False)
class Quotients:
    tops: Values
    bottoms: Values  # always positive
    chances: Chances

    @classmethod
    def of(cls, whole: Distribution) -> Self:
        return cls(whole.values, np.ones_like(whole.values), whole.chances)

    def rounded(self, function: str) -> Distribution:
        if function == "floor":
            return merged(self.tops // self.bottoms, self.chances)
        if function == "ceil":
            return merged(-(-self.tops // self.bottoms), self.chances)
        return merged((2 * self.tops + self.bottoms) // (2 * self.bottoms), self.chances)


def apply(name: str, operands: Sequence[Quotients]) -> Quotients:
    if len(operands) > 1:
        return _pairwise(name, *operands)
    (only,) = operands
    tops = -only.tops if name == "neg" else np.abs(only.tops) if name == "abs" else only.tops
    return Quotients(tops, only.bottoms, only.chances)


def _pairwise(name: str, a: Quotients, b: Quotients) -> Quotients:
    check_size(len(a.tops) * len(b.tops), MOST_CELLS_HELD, "combinations")
    spend(5 * len(a.tops) * len(b.tops) * PAIR_SECONDS)
    chances = np.outer(a.chances, b.chances).ravel()
    if name == "/":
        if not b.tops.all():
            raise Refusal(DIVIDES_BY_ZERO)
        name, b = "*", Quotients(b.bottoms * np.sign(b.tops), np.abs(b.tops), b.chances)
    bottoms = _products(a.bottoms, b.bottoms)
    if name == "*":
        tops = _products(a.tops, b.tops)
    else:
        left, right = _products(a.tops, b.bottoms), _products(a.bottoms, b.tops)
        if name in COMPARISONS:
            tops = np.isin(np.sign(left - right), COMPARISONS[name]) * bottoms
        else:
            tops = {"+": np.add, "-": np.subtract, "min": np.minimum, "max": np.maximum}[name](left, right)
    common = np.gcd(tops, bottoms)
    tops //= common
    bottoms //= common
    return Quotients(tops, bottoms, chances)


def _products(a: Values, b: Values) -> Values:
    if int(np.abs(a).max()) * int(np.abs(b).max()) > _LARGEST_PRODUCT:
        raise Refusal("The fractions in that grow too large for exact odds.")
    return np.outer(a, b).ravel()
