"""Search for the columns of a combat chart: clustering, shaken by swaps. The same request gives the same chart."""

import random
import string
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bot.budget import spend
from bot.combat.chart import TWO_DICE, Cells, CombatChart, Indices
from bot.probability.distribution import Chances

MOST_DESIGNED_COLUMNS = len(string.ascii_uppercase)

_COUNTS_COMPARED = (4, 8, 12, 16, 20, MOST_DESIGNED_COLUMNS)
_MOST_SWAPS = 2000
_WORK = 120_000_000  # a count of steps, not a clock, so that a busy host finds the same chart
_QUICK_SHARE = 12  # the other column counts get this many times fewer swaps
_LEEWAY = 0.015  # at first, a swap may be this much worse and still be kept
_DISORDER = 1.01  # the price of overruling least SSE for order; two columns of one mean pay it five times

Curve = Mapping[int, float]  # mean SSE, by the number of columns allowed


class Design(NamedTuple):
    chart: CombatChart
    errors_by_count: Curve


class _Layout(NamedTuple):
    chances: Chances  # column × hits, weakest first
    grid: Indices
    cost: float


def design(figures: int, shoots: range, count: int, die: str, favor_fewer: bool) -> Design:
    cells = Cells(figures, shoots, die, favor_fewer=favor_fewer)
    search, charts = _Search(cells, is_even=die != TWO_DICE), {}
    layout = search.first_layout()
    for allowed in sorted({*_COUNTS_COMPARED, count}):
        steps = allowed * len(cells.hits) * (cells.count + 12 * len(cells.faces))
        swaps = min(_MOST_SWAPS, _WORK // steps) // (3 if die == TWO_DICE else 1)
        swaps //= 1 if allowed == count else _QUICK_SHARE
        layout = search.improved(search.grown(layout, allowed), swaps)
        charts[allowed] = _chart(layout, cells, die, shoots)
    return Design(charts[count], {allowed: float(chart.errors.mean()) for allowed, chart in charts.items()})


def _chart(layout: _Layout, cells: Cells, die: str, shoots: range) -> CombatChart:
    used, grid = np.unique(layout.grid, return_inverse=True)
    middles = cells.faces.cumsum() - cells.faces / 2
    columns = [each.cumsum().searchsorted(middles).tolist() for each in layout.chances[used]]
    return CombatChart(
        die, columns, list(string.ascii_uppercase[: len(used)]), shoots[0], grid.reshape(cells.shape).tolist()
    )


class _Search:
    def __init__(self, cells: Cells, *, is_even: bool) -> None:
        self._cells = cells
        self._closest = _closest_on_one_die if is_even else _closest_on_any_dice
        self._ideals = self._closest(cells, cells.true, cells.figures)  # each cell's own best column
        self._ideal_costs = cells.costs(self._ideals)
        self._random = random.Random(0)

    def first_layout(self) -> _Layout:
        return self._laid_out(self._settled(self._ideals[:1])[0])

    def grown(self, layout: _Layout, count: int) -> _Layout:
        chances = layout.chances
        while len(chances) < count:
            with_each = np.minimum(self._ideal_costs, self._cells.costs(chances).min(axis=0)).sum(axis=1)
            chances, _ = self._settled(np.vstack([chances, self._ideals[with_each.round(9).argmin()]]))
        return self._laid_out(chances)

    def improved(self, best: _Layout, swaps: int) -> _Layout:
        current, current_cost = best.chances, np.inf
        for swap in range(swaps):
            trial = current.copy()
            trial[self._pick(len(trial))] = self._ideals[self._pick(len(self._ideals))]
            trial, cost = self._settled(trial)
            if cost < best.cost and (layout := self._laid_out(trial)).cost < best.cost:
                best = layout
            if cost < np.inf and cost - current_cost <= abs(cost) * self._leeway(swap / swaps):
                current, current_cost = trial, cost
        return best

    def _leeway(self, progress: float) -> float:
        return _LEEWAY * (1 - progress) * self._random.random()

    def _pick(self, count: int) -> int:
        return int(self._random.random() * count)  # only random() is promised to stay the same

    def _settled(self, chances: Chances) -> tuple[Chances, float]:
        """Give each cell its best column and refit each column to its cells, until nothing improves."""
        cells, previous = self._cells, np.inf
        while True:
            spend()
            costs = cells.costs(chances)
            if (cost := self._mean(costs.min(axis=0))) >= previous:
                return chances, cost
            previous, members = cost, costs.argmin(axis=0) == np.arange(len(chances))[:, None]
            sizes = members.sum(axis=1, keepdims=True)
            targets = np.where(sizes, members @ cells.true / np.maximum(sizes, 1), chances)
            chances = self._closest(
                cells, targets, np.where(members, cells.figures, cells.hits[-1]).min(axis=1)
            )

    def _laid_out(self, chances: Chances) -> _Layout:
        chances = chances[(chances @ self._cells.hits).round(9).argsort(kind="stable")]
        costs = self._cells.costs(chances).T.reshape(*self._cells.shape, -1)
        grid = costs.argmin(axis=2)
        in_order = (np.diff(grid, axis=0) >= 0).all() and (np.diff(grid, axis=1) >= 0).all()
        grid = grid if in_order else _rising_grid(costs)
        cost = self._mean(np.take_along_axis(costs, grid[..., None], axis=2))
        has_twins = (np.diff(chances[np.unique(grid)] @ self._cells.hits) < 1e-9).any()
        return _Layout(chances, grid, cost * _DISORDER ** (5 * has_twins + (not in_order)))

    def _mean(self, costs: Chances) -> float:
        """Less what the lean would cost the true chances, so that it is on the scale of the SSE."""
        return round(
            float(costs.mean() - self._cells.lean * (self._cells.true @ self._cells.hits).mean()), 12
        )


def _closest_on_one_die(cells: Cells, targets: Chances, most_hits: Indices) -> Chances:
    """Hand out the faces where each adds least error. That is the optimum, because the error is convex."""
    sides = len(cells.faces)
    prices = (2 * np.arange(sides) + 1) / sides + (cells.lean * cells.hits - 2 * targets)[:, :, None]
    prices[cells.hits > most_hits[:, None]] = np.inf
    chosen = prices.round(12).reshape(len(targets), -1).argsort(axis=1, kind="stable")[:, :sides] // sides
    chances: Chances = (chosen[:, :, None] == cells.hits).sum(axis=1) / sides
    return chances


def _closest_on_any_dice(cells: Cells, targets: Chances, most_hits: Indices) -> Chances:
    """The best places to cut the rolls into rising runs, by dynamic programming."""
    edges = np.concatenate([[0], cells.faces.cumsum()])
    shares = edges - edges[:, None]  # of the run from one edge to another
    so_far = np.tile(np.where(edges, np.inf, 0), (len(targets), 1))
    starts = []
    for hits in cells.hits:
        costs = (shares - targets[:, hits, None, None]) ** 2 + cells.lean * hits * shares + so_far[:, :, None]
        costs[(shares < 0) | ((shares > 0) & (hits > most_hits)[:, None, None])] = np.inf
        starts.append(costs.round(12).argmin(axis=1))
        so_far = costs.min(axis=1)
    chances, end = np.zeros_like(targets), np.full(len(targets), len(edges) - 1)
    for hits in cells.hits[::-1]:
        start = starts[hits][np.arange(len(targets)), end]
        chances[:, hits], end = shares[start, end], start
    return chances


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
