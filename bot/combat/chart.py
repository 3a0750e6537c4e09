"""Single-roll combat charts: figures × Shoot picks a column, and the column's die gives the hits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bot.budget import spend
from bot.probability.binomial import binomial_pmf
from bot.probability.distribution import Chances, Distribution, merged, uniform

Indices = NDArray[np.intp]

SHOT_DIE = 20
TWO_DICE = "2d6"
LEAN = 0.015  # with favor_fewer, a mean that is one hit lower is worth this much SSE


def shot_chance(shoot: int) -> Fraction:
    """A figure hits by rolling under its Shoot."""
    return Fraction(shoot - 1, SHOT_DIE)


def die_faces(die: str) -> Distribution:
    """`die` is `2d6`, or a single die such as `d20`."""
    return uniform(1, 6).repeated(2) if die == TWO_DICE else uniform(1, int(die.removeprefix("d")))


def squared_error(proposed: Distribution, figures: int, shoot: int) -> float:
    """The SSE between any distribution of hits and the true one."""
    true = binomial_pmf(figures, shot_chance(shoot))
    gaps = merged(
        np.concatenate([proposed.values, np.arange(figures + 1)]), np.concatenate([proposed.chances, -true])
    )
    return float(gaps.chances @ gaps.chances)


@dataclass(frozen=True)
class CombatChart:
    """Stored as JSON: give a new field a default, and never rename one."""

    die: str
    columns: list[list[int]]  # hits by face
    labels: list[str]
    least_shoot: int
    grid: list[list[int]]  # indices into columns; a row for each number of figures, from 1

    @property
    def figures(self) -> range:
        return range(1, len(self.grid) + 1)

    @property
    def shoots(self) -> range:
        return range(self.least_shoot, self.least_shoot + len(self.grid[0]))

    def column_for(self, figures: int, shoot: int) -> int:
        return self.grid[figures - 1][shoot - self.least_shoot]

    def hits(self, column: int, figures: int) -> Distribution:
        return merged(np.minimum(self.columns[column], figures), die_faces(self.die).chances)

    @cached_property
    def errors(self) -> Chances:
        """Each cell's SSE."""
        cells = Cells(len(self.grid), self.shoots, self.die)
        table = cells.errors(cells.chances_of(self.columns))
        return np.reshape(table[np.ravel(self.grid), np.arange(cells.count)], cells.shape)


class Cells:
    """The true chances in every cell, and what each column would cost there."""

    def __init__(self, figures: int, shoots: range, die: str, *, favor_fewer: bool = False) -> None:
        spend(figures * len(shoots) * 5e-5)
        self.shape = (figures, len(shoots))
        self.count = figures * len(shoots)
        self.faces = die_faces(die).chances
        self.hits = np.arange(figures + 1)
        self.figures = np.repeat(self.hits[1:], len(shoots))
        self.lean = LEAN if favor_fewer else 0.0
        self.true = np.array(
            [
                np.pad(binomial_pmf(n, shot_chance(shoot)), (0, figures - n))
                for n in range(1, figures + 1)
                for shoot in shoots
            ]
        )

    def chances_of(self, columns: Sequence[Sequence[int]]) -> Chances:
        return np.array(
            [np.bincount(np.minimum(each, self.hits[-1]), self.faces, len(self.hits)) for each in columns]
        )

    def errors(self, chances: Chances) -> Chances:
        """Column × cell, with hits beyond a cell's figures cut down to them."""
        tails = chances[:, ::-1].cumsum(axis=1)[:, ::-1]
        below, at = self.hits < self.figures[:, None], self.hits == self.figures[:, None]
        errors: Chances = ((chances[:, None] * below + tails[:, None] * at - self.true) ** 2).sum(axis=2)
        return errors

    def costs(self, chances: Chances) -> Chances:
        """Column × cell: the SSE and any lean, or infinity where a column has too many hits."""
        own = (chances**2).sum(axis=1) + self.lean * (chances @ self.hits)
        costs = own[:, None] - 2 * chances @ self.true.T + (self.true**2).sum(axis=1)
        most = ((chances > 0) * self.hits).max(axis=1)
        # Rounding makes ties fall the same way on every machine.
        return np.where(most[:, None] > self.figures, np.inf, costs.round(12))


def fitted_chart(
    die: str, columns: Mapping[str, list[int]], figures: int, shoots: range, favor_fewer: bool
) -> CombatChart:
    """Each cell takes the column of least SSE, among those that its figures can score if there are any."""
    cells = Cells(figures, shoots, die, favor_fewer=favor_fewer)
    labels = sorted(columns, key=lambda label: round(float(cells.faces @ columns[label]), 9))
    ordered = [columns[label] for label in labels]
    chances, fits = cells.chances_of(ordered), np.max(ordered, axis=1)[:, None] <= cells.figures
    costs = (cells.errors(chances) + cells.lean * (chances @ cells.hits)[:, None]).round(12)
    grid = np.where(fits | ~fits.any(axis=0), costs, np.inf).argmin(axis=0)
    return CombatChart(die, ordered, labels, shoots[0], grid.reshape(cells.shape).tolist())
