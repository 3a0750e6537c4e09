"""The true hits in every cell of a combat chart, and how far any column is from them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bot.budget import spend
from bot.combat.chart_dice import die_faces
from bot.combat.firepower import Firepower
from bot.probability.distribution import Chances, Values
from bot.reply import Refusal

Indices = NDArray[np.intp]

MOST_HITS = 300  # in a column
RAREST_RESULT = 1e-5  # that a designed chart may offer
FAR_OFF = 0.15  # of a cell's true mean

_NEGLIGIBLE = 1e-9


class Cells:
    """They run along each row of figures in turn.

    Columns are given by their chances of at most 0, 1, 2… hits. Each measure is column × cell, with a
    column's hits capped at the most that the cell's figures can score.
    """

    def __init__(self, figures: int, firepower: Firepower, die: str) -> None:
        self.shape = (figures, len(firepower.chances))
        self.faces = die_faces(die).chances
        self.edges = np.concatenate([[0], self.faces.cumsum()[:-1], [1]])  # the chances that rolls can make
        self.hits = np.arange(min(figures * firepower.most_hits, MOST_HITS) + 1)
        self.true = _true_chances(figures, firepower, len(self.hits))
        self.at_most, self.means = self.true.cumsum(axis=1), self.true @ self.hits
        caps = np.repeat(np.arange(1, figures + 1) * firepower.most_hits, self.shape[1]).clip(
            0, self.hits[-1]
        )
        self.caps, self.below = caps, (self.hits < caps[:, None]).astype(float)
        self._true_below, self._true_at_cap = self.true * self.below, self.true[np.arange(len(caps)), caps]
        self._at_most_below = self.at_most * self.below
        self._squares = (self._true_below**2).sum(axis=1), (self._at_most_below**2).sum(axis=1)
        # Whether a column that lists so many hits gives the cell too rare a result.
        self.is_rare = np.take_along_axis(self.true, np.minimum(self.hits, caps[:, None]), 1) < RAREST_RESULT
        self._rare = self.is_rare.astype(float)

    def cumulative(self, columns: Sequence[Sequence[int]]) -> Chances:
        """Of columns that are given as hits by face."""
        listed = np.minimum(columns, self.hits[-1])
        return np.array([np.bincount(each, self.faces, len(self.hits)) for each in listed]).cumsum(axis=1)

    def squared_errors(self, columns: Chances) -> Chances:
        """The SSE."""
        chances = np.diff(columns, prepend=0)
        below = chances**2 @ self.below.T - 2 * chances @ self._true_below.T + self._squares[0]
        errors: Chances = below + (1 - columns[:, self.caps - 1] - self._true_at_cap) ** 2
        return errors.clip(0)

    def distances(self, columns: Chances) -> Chances:
        """Squared gaps in the cumulative chances. Unlike the SSE, they grow with how far a result is from the truth."""
        gaps: Chances = columns**2 @ self.below.T - 2 * columns @ self._at_most_below.T + self._squares[1]
        return gaps

    def mean_errors(self, columns: Chances) -> Chances:
        """Hits too many, on average."""
        errors: Chances = (1 - columns).cumsum(axis=1)[:, self.caps - 1] - self.means
        return errors

    def offers_rare(self, columns: Chances) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = (np.diff(columns, prepend=0) > 0) @ self._rare.T > 0
        return found

    def sure_results(self) -> Values:
        """The fewest results among which every cell has one that is not rare: so, the fewest columns that will do."""
        highest = self.hits[-1] - self.is_rare[:, ::-1].argmin(axis=1)
        results, unmet = [], np.ones(len(highest), bool)
        while unmet.any():
            results.append(highest[unmet].min())
            unmet &= self.is_rare[:, results[-1]]
        return np.array(results)

    def chosen(self, measure: Chances, grid: Sequence[Sequence[int]]) -> Chances:
        """Each cell's own column's, as rows of figures."""
        return np.reshape(measure[np.ravel(grid), np.arange(len(self.caps))], self.shape)


def _true_chances(figures: int, firepower: Firepower, width: int) -> Chances:
    true = np.zeros((figures, len(firepower.chances), width))
    for place, one in enumerate(firepower.chances):
        spend(figures * 2e-5)
        so_far = np.ones(1)
        for row in true[:, place]:
            so_far = np.convolve(so_far, one)[:width]
            row[: len(so_far)] = so_far
    if true.sum(axis=2).min() < 1 - _NEGLIGIBLE:
        raise Refusal(f"A chart goes up to {MOST_HITS} hits, and those figures can score more. Take fewer.")
    return true.reshape(-1, width)
