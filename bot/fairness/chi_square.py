"""Pearson's test of counts against their chances, and its power."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bot.probability.distribution import Chances

LEAST_EXPECTED = 5
SIMULATIONS = 20_000
_AT_ONCE = 1000
_SECONDS_PER_DRAW = 6e-8


class Fit(NamedTuple):
    statistic: float
    freedom: int
    p_value: float
    is_simulated: bool


def fit(counts: Sequence[int], chances: Chances) -> Fit:
    total = sum(counts)
    expected = total * chances
    statistic = float(((counts - expected) ** 2 / expected).sum())
    if expected.min() >= LEAST_EXPECTED - 1e-9:
        return Fit(statistic, len(counts) - 1, chi_square_tail(statistic, len(counts) - 1), False)
    random, as_far = np.random.default_rng(0), 0  # a fixed seed: the same counts get the same answer
    for _ in range(SIMULATIONS // _AT_ONCE):
        drawn = random.multinomial(total, chances, _AT_ONCE)
        as_far += int(((drawn - expected) ** 2 @ (1 / expected) >= statistic * (1 - 1e-9) - 1e-9).sum())
    return Fit(statistic, len(counts) - 1, (as_far + 1) / (SIMULATIONS + 1), True)


def seconds_to_fit(total: int, bins: int) -> float:
    """For equal chances."""
    return SIMULATIONS * bins * _SECONDS_PER_DRAW if total < LEAST_EXPECTED * bins else 0


def pooled_ends(expected: Chances) -> list[range]:
    """The bins of each group, once each tail is pooled until it expects enough. Equal chances have no tails."""
    bins, first, last = len(expected), 0, len(expected) - 1
    if np.ptp(expected) > 1e-9 * expected.max():
        while first + 1 < last:
            low, high = expected[: first + 1].sum(), expected[last:].sum()
            # A tail that expects enough still takes in a sparse neighbour on its way up.
            pools_low = low < LEAST_EXPECTED or (first > 0 and expected[first + 1] < LEAST_EXPECTED)
            pools_high = high < LEAST_EXPECTED or (last < bins - 1 and expected[last - 1] < LEAST_EXPECTED)
            if not (pools_low or pools_high):
                break
            if pools_low and (low <= high or not pools_high):
                first += 1
            else:
                last -= 1
    return [range(first + 1), *(range(each, each + 1) for each in range(first + 1, last)), range(last, bins)]


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The finite series for whole degrees of freedom, which keeps scipy out of the gateway process."""
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    powers = (freedom / 2 - step for step in range(1, freedom // 2 + 1))
    series = math.fsum(_poisson_term(power, half) for power in powers)
    return min(1.0, series + (math.erfc(math.sqrt(half)) if freedom % 2 else 0.0))


def noncentral_tail(statistic: float, freedom: int, noncentrality: float) -> float:
    """A Poisson mixture of central tails, each two degrees of freedom past the last."""
    tail, below, half = chi_square_tail(statistic, freedom), 0.0, noncentrality / 2
    for step in range(int(statistic) + 100):  # by then the central tail is 1
        below += (1 - tail) * (_poisson_term(step, half) if half else step == 0)
        tail += _poisson_term(freedom / 2 + step, statistic / 2)
    return 1 - below


def critical_value(level: float, freedom: int) -> float:
    low, high = 0.0, 10.0 * freedom + 100
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if chi_square_tail(middle, freedom) > level else (low, middle)
    return high


def _poisson_term(power: float, mean: float) -> float:
    return math.exp(power * math.log(mean) - mean - math.lgamma(power + 1))
