"""Evidence that a die is biased: an e-value, which stays honest however often people look.

It is a weighted sum of bets against a fair die. The bet on one chance also gives that chance's interval,
so an interval cannot exclude the fair value unless the whole is decisive.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln

from bot.budget import spend
from bot.probability.distribution import Chances, Values

ERROR_RATE = 0.05
DECISIVE_EVIDENCE = 20  # 1 / ERROR_RATE: a fair die ever gets there at most that often
SOME_EVIDENCE = 3
LOG_DECISIVE = math.log(DECISIVE_EVIDENCE)

_FAMILY_WEIGHT = 1 / 3  # of any shape, of the faces, and of the chances to hit
_CONCENTRATIONS = 4 ** np.arange(8)  # Dirichlet α of each face: from wild dice to the subtlest
_PEOPLES_CONCENTRATIONS = _CONCENTRATIONS[:5]
_FACE_SPREAD, _TO_HIT_SPREAD = 1 / 2, 1 / 4  # about how far a bias moves the log-odds
_SUBTLE_WEIGHT = 0.1  # of each bet, on a bias a tenth the size, for large logs
_DEAD_WEIGHT = 0.02  # of a face's bet, on its hardly ever coming up
_DEAD_SHARE, _DEAD_ALPHA = 1 / 20, 1 / 2  # such a face's mean, as a part of its due, and its beta's α
_RAREST_PRIOR = 1e-6  # beyond it, a prior's terms would swamp the counts in floating point


@dataclass(frozen=True)
class Bets:
    """One bet on each of some chances: that it is not what is `due`. Counts have them as their last axis."""

    due: Chances
    weights: Chances  # in the whole evidence
    spread: float
    dead_weight: float = 0

    def log_winnings(self, seen: Values, total: Any) -> Any:
        if seen.ndim == 2 and np.ptp(total) == 0 and (width := np.ptp(seen, axis=0).max()) < len(seen) // 2:
            # Many simulated dice have few different counts between them, so work out each just once.
            least, total = seen.min(axis=0), np.max(total)
            table = self._log_ratio(np.minimum(least + np.arange(width + 1)[:, None], total), total)
            return np.take_along_axis(table, seen - least, axis=0)
        return self._log_ratio(seen, total)

    def bounds(self, seen: Values, total: int) -> tuple[Chances, Chances]:
        """The chances against which a bet would not have been decisive. All hold together, at every look."""
        least_likelihood = self._log_mixture(seen, total) - LOG_DECISIVE
        inside = np.tile(np.clip(seen / total, 1e-15, 1 - 1e-15), (2, 1))
        outside = np.array([np.zeros(len(seen)), np.ones(len(seen))])
        for _ in range(32):
            middle = np.minimum((inside + outside) / 2, 1 - 1e-15)
            plausible = _log_likelihood(seen, total, middle) > least_likelihood
            inside, outside = np.where(plausible, middle, inside), np.where(plausible, outside, middle)
        return outside[0], outside[1]

    def band(self, total: int) -> tuple[Values, Values]:
        """The least and the most counts whose bounds still hold what is due."""
        inside = np.tile(np.rint(total * self.due).astype(np.int64), (2, 1))
        outside = np.full_like(inside, -1)
        outside[1] = total + 1
        for _ in range(total.bit_length() + 1):
            middle = ((inside + outside) // 2).clip(0, total)
            is_quiet = self._log_ratio(middle, total) < LOG_DECISIVE
            inside, outside = np.where(is_quiet, middle, inside), np.where(is_quiet, outside, middle)
        return inside[0], inside[1]

    def _log_ratio(self, seen: Values, total: Any) -> Any:
        return self._log_mixture(seen, total) - _log_likelihood(seen, total, self.due)

    def _log_mixture(self, seen: Values, total: Any) -> Any:
        """The weight times the chance of these rolls, where the chance itself is drawn from a beta."""
        parts = []
        for weight, alpha, beta in self._betas():
            ways = _log_rising(alpha, seen) + _log_rising(beta, total - seen)
            parts.append(ways - _log_rising(alpha + beta, total) + np.log(weight * self.weights))
        return functools.reduce(np.logaddexp, parts)

    def _betas(self) -> Iterator[tuple[float, Any, Any]]:
        """The weight, α and β of each."""
        centre = self.due.clip(_RAREST_PRIOR, 1 - _RAREST_PRIOR)
        usual_weight = 1 - _SUBTLE_WEIGHT - self.dead_weight
        for weight, spread in ((usual_weight, self.spread), (_SUBTLE_WEIGHT, self.spread / 10)):
            yield weight, 1 / (spread**2 * (1 - centre)), 1 / (spread**2 * centre)
        if self.dead_weight:
            yield self.dead_weight, _DEAD_ALPHA, _DEAD_ALPHA * (1 / (_DEAD_SHARE * centre) - 1)


def face_bets(fair: Chances) -> Bets:
    return Bets(fair, np.full(len(fair), _FAMILY_WEIGHT / len(fair)), _FACE_SPREAD, _DEAD_WEIGHT)


def to_hit_bets(fair: Chances) -> Bets:
    """Half of their weight is on the one nearest to evens: whether the die runs high or low."""
    due = at_least(fair)
    distances = np.abs(due - 0.5).round(9)
    middle = distances == distances.min()
    return Bets(due, _FAMILY_WEIGHT * (1 / len(due) + middle / middle.sum()) / 2, _TO_HIT_SPREAD)


def at_least(by_face: NDArray[Any]) -> NDArray[Any]:
    """Of the second face or higher, of the third or higher, and so on."""
    return by_face[..., :0:-1].cumsum(axis=-1)[..., ::-1]


def fair_chances(sides: int, chances: Sequence[float] | None) -> Chances:
    return np.full(sides, 1 / sides) if chances is None else np.array(chances)


def log_evidence(tallies: ArrayLike, chances: Sequence[float] | None = None) -> Any:
    """How much better a mixture of biased dice explains each tally (the last axis) than a fair die does.

    A fair die has these `chances`, or else even ones.
    """
    counts = np.asarray(tallies)
    spend(counts.size * 7e-7)
    fair, totals = fair_chances(counts.shape[-1], chances), counts.sum(axis=-1, keepdims=True)
    winnings = [
        _log_any_shape(counts, fair)[..., None] + math.log(_FAMILY_WEIGHT),
        face_bets(fair).log_winnings(counts, totals),
        to_hit_bets(fair).log_winnings(at_least(counts), totals),
    ]
    return _log_sum(np.concatenate(winnings, axis=-1))


def log_disagreement(part: ArrayLike, whole: ArrayLike) -> float:
    """Evidence that some rolls are unlike the others, whatever the die's true chances.

    Were they alike, the smaller share would be a hypergeometric draw from the whole.
    """
    spend()
    pooled = np.asarray(whole)
    counts = min(np.asarray(part), pooled - part, key=np.sum)[pooled > 0]
    pooled, size, total = pooled[pooled > 0], counts.sum(), pooled.sum()
    wholes = _PEOPLES_CONCENTRATIONS * len(pooled)
    unlike = _log_rising(wholes[:, None] * pooled / total, counts).sum(axis=1) - _log_rising(wholes, size)
    alike = _log_rising(pooled - counts + 1, counts).sum() - _log_rising(total - size + 1, size)
    return float(_log_sum(unlike) - math.log(len(wholes)) - alike)


def _log_any_shape(counts: Values, fair: Chances) -> Any:
    wholes = _CONCENTRATIONS * len(fair)
    ratios = -_log_rising(wholes, counts.sum(axis=-1, keepdims=True)) - (counts @ np.log(fair))[..., None]
    for chance in np.unique(fair):
        alike = counts[..., fair == chance]
        values, places = np.unique(alike, return_inverse=True)
        ratios += _log_rising(wholes * chance, values[:, None])[places.reshape(alike.shape)].sum(axis=-2)
    return _log_sum(ratios) - math.log(len(wholes))


def _log_likelihood(seen: Values, total: Any, chances: Chances) -> Any:
    return seen * np.log(chances) + (total - seen) * np.log1p(-chances)


def _log_rising(alphas: Any, counts: Any) -> Any:
    """log α(α + 1)…, to that count of terms."""
    return gammaln(alphas + counts) - gammaln(alphas)


def _log_sum(logs: NDArray[Any]) -> Any:
    """Along the last axis. scipy's logsumexp takes several times as long on arrays of this size."""
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))
