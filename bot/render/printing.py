"""Lay out a Printout. Lengths are in inches, from the top left."""

import io
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from bot.render.canvas import INK, fit_text
from bot.render.printouts import Grid, Printout

_WIDTH, _HEIGHT, _MARGIN = 8.27, 11.0, 0.55  # fits both A4 and US Letter
_TOP, _FOOT, _HEADING, _ACROSS, _GAP = 1.35, 0.4, 0.34, 0.2, 0.2
_TALLEST_ROW, _WIDEST_COLUMN, _LABEL_WIDTH = 0.32, 1.1, 0.72
_POINTS = 72
_GREY, _RULE, _HEAD, _STRIPE = "#5d636a", "#b4b9bf", "#dde1e5", "#f0f2f4"
# Pale enough to print. The letters carry the meaning; the colours only lead the eye.
_TINTS = ("#d6e8f5", "#fbe3c9", "#d5eee3", "#f5dcea", "#fbf4c4", "#e3def3")


def print_page(page: Printout) -> bytes:
    furniture = _TOP + _FOOT + _MARGIN + sum(_above(grid) + _GAP for grid in page.grids)
    rows = sum(len(grid.row_labels) + 1 for grid in page.grids)
    row_height = min(_TALLEST_ROW, (_HEIGHT - furniture) / rows)
    height = _HEIGHT if page.kind == "pdf" else furniture + rows * row_height
    figure = Figure(figsize=(_WIDTH, height), dpi=170, facecolor="white")
    FigureCanvasAgg(figure)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(height, 0))
    axes.set_axis_off()
    _line(axes, _MARGIN + 0.2, page.title, size=22, weight="bold")
    _line(axes, _MARGIN + 0.56, page.subtitle, size=10.5, color=_GREY)
    top = _TOP
    for grid in page.grids:
        top = _draw_grid(axes, grid, top, row_height) + _GAP
    for place, line in enumerate(page.footnote.split("\n")):
        _line(axes, top + 0.05 + 0.18 * place, line, size=8.5, color=_GREY)
    file = io.BytesIO()
    undated = {"CreationDate": None} if page.kind == "pdf" else None
    figure.savefig(file, format=page.kind, facecolor="white", metadata=undated)
    return file.getvalue()


def _above(grid: Grid) -> float:
    return (_HEADING if grid.heading else 0) + (_ACROSS if grid.across else 0)


def _line(axes: Axes, y: float, words: str, **style: Any) -> None:
    text = axes.text(_MARGIN, y, words, va="center", **style)
    fit_text(text, axes.bbox.width * (1 - 2 * _MARGIN / _WIDTH), smallest=int(style["size"] * 0.7))


def _draw_grid(axes: Axes, grid: Grid, top: float, height: float) -> float:
    """Returns where it ends."""
    count = len(grid.column_labels)
    width = min(_WIDEST_COLUMN, (_WIDTH - 2 * _MARGIN - _LABEL_WIDTH) / count)
    edges = [_MARGIN, *(_MARGIN + _LABEL_WIDTH + width * place for place in range(count + 1))]
    if grid.heading:
        _line(axes, top + _HEADING / 2, grid.heading, size=12.5, weight="bold")
    top += _above(grid)
    axes.text(
        (edges[1] + edges[-1]) / 2, top - 0.04, grid.across, ha="center", va="bottom", size=9.5, weight="bold"
    )
    rows = [[grid.corner, *grid.column_labels]]
    rows += [[label, *cells] for label, cells in zip(grid.row_labels, grid.cells, strict=True)]
    share = 0.53 if grid.small_print else 1.0
    body_size = _size([cell for row in grid.cells for cell in row], width * share, height)
    head_size, side_size = (
        _size(grid.column_labels, width, height),
        _size([row[0] for row in rows], _LABEL_WIDTH, height),
    )
    boxes, fills = [], []
    for down, row in enumerate(rows):
        y = top + down * height
        for across, words in enumerate(row):
            left, right = edges[across : across + 2]
            boxes.append([(left, y), (right, y), (right, y + height), (left, y + height)])
            fills.append(_fill(grid, down - 1, across - 1))
            if not (down and across):
                _write(
                    axes,
                    (left + right) / 2,
                    y + height / 2,
                    words,
                    size=head_size if across else side_size,
                    weight="bold",
                )
                continue
            _write(axes, left + width * share / 2, y + height / 2, words, size=body_size)
            if grid.small_print:
                small = grid.small_print[down - 1][across - 1]
                _write(
                    axes,
                    left + width * (0.95 + share) / 2,
                    y + height / 2,
                    small,
                    size=body_size * 0.82,
                    color=_GREY,
                )
    axes.add_collection(
        PolyCollection(boxes, facecolors=fills, edgecolors=_RULE, linewidths=0.4), autolim=False
    )
    bottom = top + len(rows) * height
    axes.hlines([top, top + height, bottom], edges[0], edges[-1], color=INK, linewidth=1)
    return bottom


def _write(axes: Axes, x: float, y: float, words: str, **style: Any) -> None:
    if words:
        axes.text(x, y + style["size"] * 0.36 / _POINTS, words, ha="center", va="baseline", **style)


def _size(texts: Sequence[str], width: float, height: float) -> float:
    """The largest type in which the longest of them fits a cell."""
    return min(11.5, height * _POINTS * 0.68, width * _POINTS / (0.66 * max(map(len, texts)) + 0.35))


def _fill(grid: Grid, row: int, column: int) -> str:
    """The labels are in row and column −1."""
    if row < 0 <= column and grid.column_tints:
        return _TINTS[grid.column_tints[column] % len(_TINTS)]
    if row < 0 or column < 0:
        return _HEAD
    if grid.tints:
        return _TINTS[grid.tints[row][column] % len(_TINTS)]
    return _STRIPE if row % 2 else "white"
