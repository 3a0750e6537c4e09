"""The binomial distribution, with comparisons that are exact even on a tie."""

import bisect
import itertools
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from bot.budget import check_size, spend
from bot.probability.distribution import MOST_CELLS_HELD, PAIR_SECONDS, Chances, Distribution

FLOAT_DOUBT = 1e-11  # well above the rounding error of a sum of 10,000 chances


def from_ratios(ratios: Chances) -> Chances:
    """A pmf for each row of falling ratios between neighbours.

    Multiplying outward from the mode cannot overflow, and keeps the tails' relative precision.
    """
    pmfs = np.ones((len(ratios), ratios.shape[1] + 1))
    pmfs[:, 1:] = np.minimum(ratios, 1).cumprod(axis=1)
    pmfs[:, :-1] *= (1 / np.maximum(ratios, 1))[:, ::-1].cumprod(axis=1)[:, ::-1]
    pmfs /= pmfs.sum(axis=1, keepdims=True)
    return pmfs


def binomial_rows(trials: int, success: Chances, failure: Chances) -> Chances:
    """A binomial pmf for each pair of weights. Passing both spares the caller a lossy 1 − p."""
    check_size(len(success) * trials, MOST_CELLS_HELD, "combinations")
    spend(len(success) * trials * PAIR_SECONDS)
    odds = np.divide(success, failure, out=np.full(len(success), np.inf), where=failure > 0)
    return from_ratios(odds[:, None] * (np.arange(trials, 0, -1) / np.arange(1, trials + 1)))


def binomial_pmf(trials: int, chance: float | Fraction) -> Chances:
    pmf: Chances = binomial_rows(trials, np.array([float(chance)]), np.array([float(1 - chance)]))[0]
    return pmf


def negative_binomial_pmf(stops: int, chance: float, most: int) -> Chances:
    """How many throws go on, each with `chance`, before `stops` have not: from 0 to `most`."""
    so_far = np.arange(most)
    pmf: Chances = from_ratios((chance * (stops + so_far) / (so_far + 1))[None])[0]
    return pmf


class Binomial:
    def __init__(self, trials: int, chance: Fraction) -> None:
        self.trials = trials
        self.chance = chance
        self.pmf = binomial_pmf(trials, chance)
        self.least = trials if chance == 1 else 0
        self.most = 0 if chance == 0 else trials

    @cached_property
    def cdf(self) -> Chances:
        return np.minimum(np.cumsum(self.pmf), 1.0)

    @property
    def distribution(self) -> Distribution:
        return Distribution(np.arange(self.least, self.most + 1), self.pmf[self.least : self.most + 1])

    @property
    def mean(self) -> float:
        return float(self.trials * self.chance)

    def quantile(self, level: Fraction, *, beyond: bool = False) -> int:
        """The least k whose P(≤ k) reaches `level`, or with `beyond`, exceeds it."""
        if level <= 0 or self.least == self.most:
            return self.least
        if level >= 1:
            return self.most
        rough = float(level)
        first, last = (
            min(self.trials, int(self.cdf.searchsorted(rough + each))) for each in (-FLOAT_DOUBT, FLOAT_DOUBT)
        )
        settle = bisect.bisect_right if beyond else bisect.bisect_left
        return settle(range(self.trials), level, first, last, key=self._exact_at_most)

    def exact_cdf(self) -> list[Fraction]:
        """For small volleys: reducing huge fractions is slow."""
        whole = self.chance.denominator**self.trials
        return [Fraction(ways, whole) for ways in itertools.accumulate(self._ways())]

    def _exact_at_most(self, successes: int) -> Fraction:
        return Fraction(
            sum(itertools.islice(self._ways(), successes + 1)), self.chance.denominator**self.trials
        )

    def _ways(self) -> Iterator[int]:
        hit, whole = self.chance.as_integer_ratio()
        miss = whole - hit
        yield (ways := miss**self.trials)
        for k in range(self.trials):
            spend()
            yield (
                ways := ways * ((self.trials - k) * hit) // ((k + 1) * miss) if miss else k + 1 == self.trials
            )
