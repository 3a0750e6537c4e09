"""Search for the columns of a combat chart: clustering, shaken by swaps. The same request gives the same chart.

Columns are always kept in a chain, so that no roll gives fewer hits in a column further right.
"""

import random
import string
from typing import NamedTuple

import numpy as np

from bot.budget import spend
from bot.combat.cells import FAR_OFF, Cells, Indices
from bot.combat.chart import ChartBrief, CombatChart
from bot.probability.distribution import Chances

MOST_DESIGNED_COLUMNS = len(string.ascii_uppercase)

_MOST_SWAPS = 500
_WORK = 25_000_000  # a count of steps, not a clock, so that a busy host finds the same chart

# What a cell pays, on the scale of its SSE.
_FAR_OFF_PRICE = 0.03
_RELATIVE_ERROR_PRICE = 1  # for its square, so that a large chart does not give up its smallest cells
_FREE_HITS, _FREE_SHARE = 0.45, 0.03  # a mean may be off by the larger of these
_MEAN_ERROR_PRICE = 180  # for the square of the rest, once that is divided by 1 + the variance
_RARE_RESULT_PRICE = 1e9
_LEAN_PRICE = 0.06  # with favor_fewer, for each hit of its mean


class Design(NamedTuple):
    chart: CombatChart
    columns_needed: int  # to offer no rare result


class _Layout(NamedTuple):
    columns: Chances
    costs: Chances  # column × cell

    @property
    def cost(self) -> float:
        return round(float(self.costs.min(axis=0).mean()), 10)


def design(brief: ChartBrief, count: int, die: str) -> Design:
    cells = Cells(brief.figures, brief.firepower, die)
    needed = len(cells.sure_results())
    layout = _Search(cells, _LEAN_PRICE * brief.favor_fewer, shuns_rare=count >= needed).best(count)
    grid = _grid(layout.costs.T.reshape(*cells.shape, -1), brief.firepower.weakest_first)
    return Design(_chart(brief, die, cells, layout.columns, grid), needed)


def _chart(brief: ChartBrief, die: str, cells: Cells, columns: Chances, grid: Indices) -> CombatChart:
    used, grid = np.unique(grid, return_inverse=True)
    middles = (cells.edges[:-1] + cells.edges[1:]) / 2
    by_face = [each.searchsorted(middles).tolist() for each in columns[used]]
    lettered = dict(zip(string.ascii_uppercase, by_face, strict=False))
    return brief.chart(die, lettered, grid.reshape(cells.shape).tolist())


class _Search:
    def __init__(self, cells: Cells, lean: float, *, shuns_rare: bool) -> None:
        self._cells, self._lean, self._shuns_rare = cells, lean, shuns_rare
        self._weights = (cells.means + 0.3) ** -0.7  # a gap matters more where hits are few
        self._free_errors = np.maximum(_FREE_HITS, _FREE_SHARE * cells.means)
        self._variances = cells.true @ cells.hits**2 - cells.means**2
        # Leaning raises the chances of at most so many hits, but leaves the far tails alone.
        raised = 2 * lean / self._weights[:, None] * cells.at_most * (1 - cells.at_most)
        self._targets = np.minimum(cells.at_most + raised, 1)
        self._targets_below, self._rare = self._targets * cells.below, cells.is_rare.astype(float)
        self._random = random.Random(0)  # only its random() is promised to stay the same
        self._steps = 0.0

    def best(self, count: int) -> _Layout:
        cells = self._cells
        spread = ((np.arange(count) + 0.5) / count * len(cells.means)).astype(int)
        start = self._targets[cells.means.round(9).argsort(kind="stable")[spread]]
        best = self._improved(self._settled(self._rounded(start)))
        if best.costs.min(axis=0).max() > _RARE_RESULT_PRICE / 2:
            # Columns that give one sure result each offer nothing rare, and no step makes a chart worse.
            sure = cells.hits >= np.resize(cells.sure_results(), count)[:, None]
            best = self._improved(self._settled(sure.astype(float)))
        return best

    def _improved(self, best: _Layout) -> _Layout:
        """Give a column over to a cell, the likelier the worse that cell is served, and keep what helps."""
        last_step = self._steps + _WORK
        for _ in range(_MOST_SWAPS):
            if self._steps > last_step:
                break
            worse = best.costs.min(axis=0)
            worse = (worse - worse.min() + 1e-6).cumsum()
            cell = int(worse.searchsorted(self._random.random() * worse[-1]))
            trial = best.columns.copy()
            trial[int(self._random.random() * len(trial))] = self._rounded(self._targets[cell])
            best = min(best, self._settled(trial), key=lambda layout: layout.cost)
        return best

    def _settled(self, columns: Chances) -> _Layout:
        """Give each cell its best column and refit each column to its cells, until nothing improves."""
        best = self._priced(columns)
        while (trial := self._priced(self._refitted(best))).cost < best.cost:
            best = trial
        return best

    def _priced(self, unchained: Chances) -> _Layout:
        spend()
        cells, columns = self._cells, -np.sort(-unchained, axis=0)
        self._steps += (len(columns) + 6) * len(cells.caps) * (1 + len(cells.hits) / 50)
        errors = cells.mean_errors(columns)
        costs = cells.squared_errors(columns) + self._weights * cells.distances(columns) + self._lean * errors
        costs += _FAR_OFF_PRICE * (np.abs(errors) > FAR_OFF * cells.means)
        costs += _RELATIVE_ERROR_PRICE * (errors / (cells.means + 0.2)) ** 2
        excess = (np.abs(errors) - self._free_errors).clip(0) / (1 + self._variances)
        costs += _MEAN_ERROR_PRICE * excess**2
        if self._shuns_rare:
            costs += _RARE_RESULT_PRICE * cells.offers_rare(columns)
        return _Layout(columns, costs.round(10))  # so that ties fall the same way on every machine

    def _refitted(self, layout: _Layout) -> Chances:
        """Each column's cells are averaged below their caps. Above them all, it stays as it is."""
        members = (layout.costs.argmin(axis=0) == np.arange(len(layout.columns))[:, None]) * self._weights
        weights = members @ self._cells.below
        wanted = np.divide(
            members @ self._targets_below, weights, out=layout.columns.copy(), where=weights > 0
        )
        columns = self._rounded(np.maximum.accumulate(wanted, axis=1))
        return _without(columns, members @ self._rare > 0) if self._shuns_rare else columns

    def _rounded(self, at_most: Chances) -> Chances:
        """To what the die can roll."""
        edges = self._cells.edges
        columns: Chances = edges[((edges[:-1] + edges[1:]) / 2).searchsorted(at_most.round(10))]
        columns[..., -1] = 1
        return columns


def _without(columns: Chances, barred: np.typing.NDArray[np.bool_]) -> Chances:
    """The rolls of a barred result go to the next allowed one up, or past the last of those, down to it."""
    hits = np.arange(columns.shape[1])
    allowed_below = np.maximum.accumulate(np.where(barred, -1, hits), axis=1)
    moved = np.where(allowed_below < 0, 0, np.take_along_axis(columns, allowed_below, axis=1))
    moved[hits >= allowed_below[:, -1:]] = 1
    return np.where(barred.all(axis=1, keepdims=True), columns, moved)


def _grid(costs: Chances, weakest_first: list[int]) -> Indices:
    """Each cell's best column, unless more figures or a better Shoot would then take a weaker one."""
    by_strength = costs[:, weakest_first]
    grid = by_strength.argmin(axis=2)
    if any((np.diff(grid, axis=axis) < 0).any() for axis in (0, 1)):
        rising = _rising_grid(by_strength)
        if np.take_along_axis(by_strength, rising[..., None], axis=2).max() < _RARE_RESULT_PRICE / 2:
            grid = rising
    in_order: Indices = grid[:, np.argsort(weakest_first)]
    return in_order


def _rising_grid(costs: Chances) -> Indices:
    """Columns that never weaken along a row or down the grid: each row in turn, between its neighbours."""
    rows, width, count = costs.shape
    grid = np.full((rows + 2, width), count - 1)
    grid[0] = 0
    for row in [*range(rows), *reversed(range(rows))]:
        allowed = (grid[row, :, None] <= np.arange(count)) & (np.arange(count) <= grid[row + 2, :, None])
        totals = np.where(allowed, costs[row], np.inf)
        for place in range(1, width):
            totals[place] += np.minimum.accumulate(totals[place - 1])
        limit = count - 1
        for place in reversed(range(width)):
            grid[row + 1, place] = limit = int(totals[place, : limit + 1].argmin())
    return grid[1:-1]
