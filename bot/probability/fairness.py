"""Is a die biased? Evidence that stays honest however often people look."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bot.probability.binomial import binomial_pmf
from bot.probability.distribution import Chances

Verdict = Literal["too_few", "no_evidence", "biased"]

ERROR_RATE = 0.05
DECISIVE_EVIDENCE = 20  # 1 / ERROR_RATE: a fair die ever gets there at most that often
LEAST_ROLLS_PER_FACE = 5
_CONCENTRATIONS = (1, 4, 16, 64, 256)  # Dirichlet α of each face: from wild dice to subtle ones
_ONE_FACE_FACTORS = (0.5, 0.75, 1.5, 2)
_INTERVAL_CONCENTRATION = 4


@dataclass(frozen=True)
class Assessment:
    counts: Sequence[int]
    chi_square: float
    p_value: float
    log_evidence: float
    lowest: Chances  # bounds on each face's true chance
    highest: Chances

    @property
    def total(self) -> int:
        return sum(self.counts)

    @property
    def verdict(self) -> Verdict:
        if self.log_evidence >= math.log(DECISIVE_EVIDENCE):
            return "biased"
        return "too_few" if self.total < LEAST_ROLLS_PER_FACE * len(self.counts) else "no_evidence"


def assess(counts: Sequence[int]) -> Assessment:
    expected = sum(counts) / len(counts)
    statistic = sum((count - expected) ** 2 for count in counts) / expected
    p_value = chi_square_tail(statistic, len(counts) - 1)
    return Assessment(counts, statistic, p_value, log_evidence(counts), *face_intervals(counts))


def chi_square_tail(statistic: float, freedom: int) -> float:
    """The finite series for whole degrees of freedom, which keeps scipy out of the gateway process."""
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    powers = (freedom / 2 - step for step in range(1, freedom // 2 + 1))
    series = math.fsum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, series + (math.erfc(math.sqrt(half)) if freedom % 2 else 0.0))


def log_evidence(counts: Sequence[int]) -> float:
    """Log of the e-value: how much better a mixture of biased dice explains the counts than a fair die."""
    sides, total = len(counts), sum(counts)
    any_shape = [
        _log_dirichlet(counts, [alpha] * sides) + total * math.log(sides) for alpha in _CONCENTRATIONS
    ]
    one_face = [
        _log_one_face_ratio(count, total, sides, factor) for factor in _ONE_FACE_FACTORS for count in counts
    ]
    return _log_mean([_log_mean(any_shape), _log_mean(one_face)])


def face_intervals(counts: Sequence[int]) -> tuple[Chances, Chances]:
    """95% bounds that hold for all faces together and at every look.

    A chance is ruled out for a face once a beta mixture beats it by sides / ERROR_RATE.
    """
    sides, total = len(counts), sum(counts)
    prior = (_INTERVAL_CONCENTRATION, _INTERVAL_CONCENTRATION * (sides - 1))
    mixture = np.array([_log_dirichlet((count, total - count), prior) for count in counts])
    least_likelihood = mixture - math.log(sides / ERROR_RATE)
    seen = np.array(counts, dtype=float)
    inside = np.tile(np.clip(seen / total, 1e-15, 1 - 1e-15), (2, 1))
    outside = np.array([np.zeros(sides), np.ones(sides)])
    for _ in range(40):
        middle = np.minimum((inside + outside) / 2, 1 - 1e-15)
        plausible = seen * np.log(middle) + (total - seen) * np.log1p(-middle) > least_likelihood
        inside, outside = np.where(plausible, middle, inside), np.where(plausible, outside, middle)
    return outside[0], outside[1]


def fair_band(total: int, sides: int) -> tuple[int, int]:
    """The counts between which all faces of a fair die stay, at least 95% of the time."""
    cdf = np.cumsum(binomial_pmf(total, 1 / sides))
    tail = ERROR_RATE / (2 * sides)
    low, high = np.searchsorted(cdf, [tail, 1 - tail])
    return int(low), int(high)


def _log_dirichlet(counts: Sequence[int], alphas: Sequence[float]) -> float:
    """Log chance of one sequence of rolls with these counts, under a Dirichlet prior."""
    faces = sum(math.lgamma(a + count) - math.lgamma(a) for a, count in zip(alphas, counts, strict=True))
    return faces + math.lgamma(sum(alphas)) - math.lgamma(sum(alphas) + sum(counts))


def _log_one_face_ratio(count: int, total: int, sides: int, factor: float) -> float:
    others = (sides - factor) / (sides - 1)
    if others == 0:  # a doubled face of a coin leaves nothing for the other
        return total * math.log(factor) if count == total else -math.inf
    return count * math.log(factor) + (total - count) * math.log(others)


def _log_mean(logs: Sequence[float]) -> float:
    return float(np.logaddexp.reduce(logs)) - math.log(len(logs))
