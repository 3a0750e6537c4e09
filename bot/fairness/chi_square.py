"""Pearson's test of counts against their chances, and its power."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from bot.budget import foresee, spend
from bot.probability.distribution import Chances

LEAST_EXPECTED = 5
SIMULATIONS = 20_000
_AT_ONCE = 1000
_SECONDS_PER_DRAW = 3e-8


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
        return Fit(statistic, len(counts) - 1, float(special.chdtrc(len(counts) - 1, statistic)), False)
    foresee(SIMULATIONS * len(counts) * _SECONDS_PER_DRAW)
    random, as_far = np.random.default_rng(0), 0  # a fixed seed: the same counts get the same answer
    for _ in range(SIMULATIONS // _AT_ONCE):
        spend()
        drawn = random.multinomial(total, chances, _AT_ONCE)
        as_far += int(((drawn - expected) ** 2 @ (1 / expected) >= statistic * (1 - 1e-9) - 1e-9).sum())
    return Fit(statistic, len(counts) - 1, (as_far + 1) / (SIMULATIONS + 1), True)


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


def critical_value(level: float, freedom: int) -> float:
    return float(special.chdtri(freedom, level))


def noncentral_tail(statistic: float, freedom: int, noncentrality: float) -> float:
    return 1 - float(special.chndtr(statistic, freedom, noncentrality))
