"""Exact distributions of whole numbers.

Every chance is a sum of positive terms, so tails keep their relative precision: no FFT, and no
difference of cumulative sums. What is possible is tracked apart from the floats, which can underflow.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.int64]
Chances = NDArray[np.float64]

PAIR_COST = 60  # merging one pair of outcomes takes about as long as this many steps of a convolution
_ROUNDING = 1e-12
_MOST_TERMS_IN_A_ROW = 20_000  # bincount adds one by one, and drifts; reduceat adds pairwise
_LIFT = 2.0**480


@dataclass(frozen=True, eq=False)
class Distribution:
    values: Values  # every possible outcome, ascending
    chances: Chances

    @property
    def low(self) -> int:
        return int(self.values[0])

    @property
    def high(self) -> int:
        return int(self.values[-1])

    @property
    def size(self) -> int:
        return len(self.values)

    @property
    def has_gaps(self) -> bool:
        return self.size <= self.high - self.low

    @property
    def step(self) -> int:
        """The spacing of the grid that the outcomes lie on."""
        return int(np.gcd.reduce(self.values - self.low)) if self.has_gaps else 1

    @cached_property
    def mean(self) -> float:
        return self.low + float((self.values - self.low) @ self.chances)

    @property
    def deviation(self) -> float:
        return math.sqrt((self.values - self.mean) ** 2 @ self.chances)

    @cached_property
    def at_most(self) -> Chances:
        return running_total(self.chances)

    @cached_property
    def at_least(self) -> Chances:
        return running_total(self.chances[::-1])[::-1]

    def percentile(self, level: float) -> int:
        """The least outcome whose at-most chance reaches `level`."""
        return int(self.values[min(self.size - 1, int(self.at_most.searchsorted(level - _ROUNDING)))])

    def chance_of(self, value: int) -> float:
        return float(self.chances[self.values == value].sum())

    def pmf(self) -> Mapping[str, float]:
        return _Pmf(self)

    def map(self, function: Callable[[Values], Values]) -> "Distribution":
        return merged(function(self.values), self.chances)

    def on_grid(self, step: int = 1) -> Chances:
        """Chances from `low` to `high`, with zeros in the gaps."""
        return sum_by_slot((self.values - self.low) // step, self.chances) if self.has_gaps else self.chances

    def __neg__(self) -> "Distribution":
        return Distribution(-self.values[::-1], self.chances[::-1])

    def __add__(self, other: "Distribution") -> "Distribution":
        if other.size == 1:
            return Distribution(self.values + other.low, self.chances * other.chances[0])
        if self.size == 1:
            return other + self
        step = math.gcd(self.step, other.step)
        slots = ((self.high - self.low) // step + 1) * ((other.high - other.low) // step + 1)
        if slots > PAIR_COST * self.size * other.size:
            return combined(self, other, np.add)
        chances = convolve(self.on_grid(step), other.on_grid(step))
        values = np.arange(self.low + other.low, self.high + other.high + 1, step)
        if slots == self.size * other.size:
            return Distribution(values, chances)
        possible = np.convolve(self._possible(step), other._possible(step)) > 0
        return Distribution(values[possible], chances[possible])

    def repeated(self, count: int) -> "Distribution":
        """The sum of `count` independent copies, by squaring."""
        if count <= 1:
            return self if count else constant(0)
        total = self
        for bit in bin(count)[3:]:
            total = total + total + self if bit == "1" else total + total
        # A sixth is not a float, and its rounding would otherwise grow with the count.
        return Distribution(total.values, total.chances / total.chances.sum())

    def _possible(self, step: int) -> Chances:
        return np.bincount((self.values - self.low) // step).astype(float)


class _Pmf(Mapping[str, float]):
    """Outcome → chance, for JSON. Built on first use, because Discord never asks for it."""

    def __init__(self, distribution: Distribution) -> None:
        self._distribution = distribution

    @cached_property
    def as_json(self) -> dict[str, float]:
        outcomes = map(str, self._distribution.values.tolist())
        return dict(zip(outcomes, self._distribution.chances.tolist(), strict=True))

    def __getitem__(self, outcome: str) -> float:
        return self.as_json[outcome]

    def __iter__(self) -> Iterator[str]:
        return iter(self.as_json)

    def __len__(self) -> int:
        return self._distribution.size


def running_total(chances: Chances) -> Chances:
    """In extended precision where the platform has it: a million equal terms drift by 1e-11."""
    return np.minimum(chances.cumsum(dtype=np.longdouble).astype(np.float64), 1.0)


def sum_by_slot(slots: Values, chances: Chances) -> Chances:
    return np.bincount(slots, chances).astype(np.float64, copy=False)


def constant(value: int) -> Distribution:
    return Distribution(np.array([value]), np.ones(1))


def uniform(low: int, high: int) -> Distribution:
    return Distribution(np.arange(low, high + 1), np.full(high - low + 1, 1 / (high - low + 1)))


def merged(values: Values, chances: Chances) -> Distribution:
    """Add up the chances of equal values."""
    low = int(values.min())
    if len(values) <= _MOST_TERMS_IN_A_ROW and int(values.max()) - low < 8 * len(values):
        slots = values - low
        (possible,) = np.bincount(slots).nonzero()
        return Distribution(possible + low, sum_by_slot(slots, chances)[possible])
    order = values.argsort()
    values = values[order]
    starts = np.flatnonzero(np.diff(values, prepend=low - 1))
    return Distribution(values[starts], np.add.reduceat(chances[order], starts))


def mixture(parts: Iterable[tuple[float, Distribution]]) -> Distribution:
    values, chances = zip(*((part.values, weight * part.chances) for weight, part in parts), strict=True)
    return merged(np.concatenate(values), np.concatenate(chances))


def combined(a: Distribution, b: Distribution, operation: Callable[[Values, Values], Values]) -> Distribution:
    """Any operation on two independent outcomes, pair by pair."""
    return merged(operation(a.values[:, None], b.values).ravel(), (a.chances[:, None] * b.chances).ravel())


def highest(a: Distribution, b: Distribution) -> Distribution:
    values = np.concatenate([a.values, b.values])
    chances = np.concatenate([a.chances * _below(b, a.values + 1), b.chances * _below(a, b.values)])
    possible = values >= max(a.low, b.low)
    return merged(values[possible], chances[possible])


def ordering(a: Distribution, b: Distribution) -> Distribution:
    """The sign of a − b."""
    _, in_a, in_b = np.intersect1d(a.values, b.values, assume_unique=True, return_indices=True)
    chances = [
        b.chances @ _below(a, b.values),
        a.chances[in_a] @ b.chances[in_b],
        a.chances @ _below(b, a.values),
    ]
    possible = [a.low < b.high, len(in_a) > 0, a.high > b.low]
    return Distribution(np.array([-1, 0, 1])[possible], np.minimum(chances, 1.0)[possible])


def convolve(a: Chances, b: Chances) -> Chances:
    if len(a) + len(b) < 400:
        return np.convolve(a, b)
    # Long tails underflow. Skip their zeros, and lift the rest clear of the slow subnormal range.
    (in_a,), (in_b,) = a.nonzero(), b.nonzero()
    total = np.zeros(len(a) + len(b) - 1)
    if len(in_a) and len(in_b):
        lifted = np.convolve(a[in_a[0] : in_a[-1] + 1] * _LIFT, b[in_b[0] : in_b[-1] + 1] * _LIFT)
        total[in_a[0] + in_b[0] : in_a[-1] + in_b[-1] + 1] = lifted / _LIFT**2
    return total


def _below(distribution: Distribution, limits: Values) -> Chances:
    cumulative: Chances = np.concatenate([[0.0], distribution.at_most])
    return cumulative[distribution.values.searchsorted(limits)]
