"""The binomial distribution, with comparisons that are exact even on a tie."""

import bisect
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Chances = NDArray[np.float64]

_FLOAT_DOUBT = 1e-11  # well above the rounding error of a sum of 10,000 chances


def binomial_pmf(trials: int, chance: float) -> Chances:
    """Built from ratios outward from the mode, which keeps the tails' relative precision."""
    pmf = np.zeros(trials + 1)
    mode = min(trials, int((trials + 1) * chance))
    pmf[mode] = 1.0
    if 0 < chance < 1:
        successes = np.arange(trials)
        step_up = (trials - successes) / (successes + 1) * (chance / (1 - chance))
        pmf[mode + 1 :] = np.cumprod(step_up[mode:])
        pmf[:mode] = np.cumprod(1 / step_up[:mode][::-1])[::-1]
    pmf /= pmf.sum()
    return pmf


class Binomial:
    def __init__(self, trials: int, chance: Fraction) -> None:
        self.trials = trials
        self.chance = chance
        self.pmf = binomial_pmf(trials, float(chance))
        self.least = trials if chance == 1 else 0
        self.most = 0 if chance == 0 else trials

    @cached_property
    def cdf(self) -> Chances:
        return np.minimum(np.cumsum(self.pmf), 1.0)

    @property
    def mean(self) -> float:
        return float(self.trials * self.chance)

    def quantile(self, level: Fraction, *, beyond: bool = False) -> int:
        """The least k whose P(≤ k) reaches `level`, or with `beyond`, exceeds it."""
        if level <= 0 or self.least == self.most:
            return self.least
        if level >= 1:
            return self.most
        rough_level = float(level)

        def reached(successes: int) -> bool:
            if abs(gap := float(self.cdf[successes]) - rough_level) > _FLOAT_DOUBT:
                return gap > 0
            exact = self._exact_cdf(successes)
            return exact > level if beyond else exact >= level

        return bisect.bisect_left(range(self.trials), True, key=reached)

    def _exact_cdf(self, successes: int) -> Fraction:
        hit, whole = self.chance.as_integer_ratio()
        miss = whole - hit
        total = ways = miss**self.trials
        for k in range(successes):
            ways = ways * ((self.trials - k) * hit) // ((k + 1) * miss)
            total += ways
        return Fraction(total, whole**self.trials)
