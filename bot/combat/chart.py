"""Single-roll combat charts: figures × Shoot picks a column, and the column's die gives the hits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bot.combat.cells import Cells
from bot.combat.chart_dice import die_faces
from bot.combat.firepower import SHOOT, Firepower, usual_firepower
from bot.markdown import shortened
from bot.probability.distribution import Chances, Distribution, merged
from bot.render.text import counted

USUAL_LABEL = "Shoot"

_LEAN = 0.015  # with favor_fewer, a mean that is one hit lower is worth this much SSE


class Accuracy(NamedTuple):
    """Each is a row for each number of figures."""

    squared_errors: Chances
    mean_errors: Chances
    true_means: Chances
    rarest: Chances  # the true chance of the least likely result that a cell offers


@dataclass(frozen=True)
class CombatChart:
    """Stored as JSON: give a new field a default, and never rename one."""

    die: str
    columns: list[list[int]]  # hits by face, before the cap
    labels: list[str]
    least_shoot: int
    grid: list[list[int]]  # indices into columns; a row for each number of figures, from 1
    own_firepower: Firepower | None = None
    shoot_label: str = USUAL_LABEL

    @property
    def figures(self) -> range:
        return range(1, len(self.grid) + 1)

    @property
    def shoots(self) -> range:
        return range(self.least_shoot, self.least_shoot + len(self.grid[0]))

    @property
    def firepower(self) -> Firepower:
        return self.own_firepower or usual_firepower(self.shoots)

    @property
    def has_shoots(self) -> bool:
        """False where its own shot gives the same at any number."""
        return len(self.shoots) > 1 or not self.own_firepower or SHOOT in (self.own_firepower.shot or "")

    def cap(self, figures: int) -> int:
        return figures * (self.own_firepower.most_hits if self.own_firepower else 1)

    def column_for(self, figures: int, shoot: int) -> int:
        return self.grid[figures - 1][shoot - self.least_shoot]

    def hits(self, column: int, figures: int) -> Distribution:
        return merged(np.minimum(self.columns[column], self.cap(figures)), die_faces(self.die).chances)

    def named(self, shoot: object) -> str:
        return f"{shortened(self.shoot_label, 20)} {shoot}"

    def firers(self, figures: int, shoot: int) -> str:
        return counted(figures, "figure") + (f" at {self.named(shoot)}" if self.has_shoots else "")

    @cached_property
    def accuracy(self) -> Accuracy:
        cells = Cells(len(self.grid), self.firepower, self.die)
        columns = cells.cumulative(self.columns)
        is_listed = (np.diff(columns, prepend=0) > 0)[np.ravel(self.grid)]
        as_read = np.take_along_axis(cells.true, np.minimum(cells.hits, cells.caps[:, None]), axis=1)
        return Accuracy(
            cells.chosen(cells.squared_errors(columns), self.grid),
            cells.chosen(cells.mean_errors(columns), self.grid),
            cells.means.reshape(cells.shape),
            np.where(is_listed, as_read, 1).min(axis=1).reshape(cells.shape),
        )


@dataclass(frozen=True)
class ChartBrief:
    """What a chart is to cover."""

    figures: int
    shoots: range
    firepower: Firepower
    shoot_label: str = USUAL_LABEL
    favor_fewer: bool = False

    def chart(self, die: str, columns: Mapping[str, list[int]], grid: list[list[int]]) -> CombatChart:
        own = None if self.firepower.shot is None else self.firepower
        return CombatChart(
            die, list(columns.values()), list(columns), self.shoots[0], grid, own, self.shoot_label
        )


def fitted_chart(brief: ChartBrief, die: str, columns: Mapping[str, list[int]]) -> CombatChart:
    """Each cell takes the column of least SSE, once capped."""
    cells = Cells(brief.figures, brief.firepower, die)
    ordered = dict(sorted(columns.items(), key=lambda each: round(float(cells.faces @ each[1]), 9)))
    cumulative = cells.cumulative(list(ordered.values()))
    costs = cells.squared_errors(cumulative) + _LEAN * brief.favor_fewer * cells.mean_errors(cumulative)
    return brief.chart(die, ordered, costs.round(12).argmin(axis=0).reshape(cells.shape).tolist())
