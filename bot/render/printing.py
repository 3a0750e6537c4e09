"""Lay out a Printout. Lengths are in inches, from the top left."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from bot.render.canvas import INK
from bot.render.lettering import POINTS_PER_INCH, Font, fitted
from bot.render.printouts import Grid, Printout
from bot.render.surfaces import Box, PdfSurface, Pen, PngSurface, Surface

_WIDTH, _HEIGHT, _MARGIN = 8.27, 11.0, 0.55  # fits both A4 and US Letter
_TOP, _FOOT, _HEADING, _ACROSS, _GAP = 1.35, 0.4, 0.34, 0.2, 0.2
_TALLEST_ROW, _WIDEST_COLUMN, _LABEL_WIDTH = 0.32, 1.1, 0.72
_DPI = 170
_GREY, _RULE, _HEAD, _STRIPE = "#5d636a", "#b4b9bf", "#dde1e5", "#f0f2f4"
# Pale enough to print. The letters carry the meaning; the colours only lead the eye.
_TINTS = ("#d6e8f5", "#fbe3c9", "#d5eee3", "#f5dcea", "#fbf4c4", "#e3def3")


def print_page(page: Printout) -> bytes:
    furniture = _TOP + _FOOT + _MARGIN + sum(_above(grid) + _GAP for grid in page.grids)
    rows = sum(len(grid.row_labels) + 1 for grid in page.grids)
    row_height = min(_TALLEST_ROW, (_HEIGHT - furniture) / rows)
    sheet: Surface
    if page.kind == "pdf":
        sheet = PdfSurface(_WIDTH, _HEIGHT, units_per_inch=1)
    else:
        sheet = PngSurface(_WIDTH, furniture + rows * row_height, units_per_inch=1, dpi=_DPI, paper="white")
    _line(sheet, _MARGIN + 0.18, page.title, Font(22, is_bold=True), INK)
    _line(sheet, _MARGIN + 0.55, page.subtitle, Font(10.5), _GREY)
    top = _TOP
    for grid in page.grids:
        top = _draw_grid(sheet, grid, top, row_height) + _GAP
    for place, line in enumerate(page.footnote.split("\n")):
        _line(sheet, top + 0.04 + 0.18 * place, line, Font(8.5), _GREY)
    return sheet.finish()


def _above(grid: Grid) -> float:
    return (_HEADING if grid.heading else 0) + (_ACROSS if grid.across else 0)


def _line(sheet: Surface, y: float, words: str, font: Font, colour: str) -> None:
    room = (_WIDTH - 2 * _MARGIN) * POINTS_PER_INCH
    sheet.write(_MARGIN, y, *fitted(words, font, room, smallest=int(font.size * 0.7)), colour, "left")


def _draw_grid(sheet: Surface, grid: Grid, top: float, height: float) -> float:
    """Returns where it ends."""
    count = len(grid.column_labels)
    width = min(_WIDEST_COLUMN, (_WIDTH - 2 * _MARGIN - _LABEL_WIDTH) / count)
    if grid.heading:
        _line(sheet, top + _HEADING / 2 - 0.015, grid.heading, Font(12.5, is_bold=True), INK)
    top += _above(grid)
    xs = [_MARGIN, *(_MARGIN + _LABEL_WIDTH + width * place for place in range(count + 1))]
    ys = [top + height * place for place in range(len(grid.row_labels) + 2)]
    _draw_boxes(sheet, grid, xs, ys)
    sheet.write((xs[1] + xs[-1]) / 2, top - 0.12, grid.across, Font(9.5, is_bold=True), INK)
    head_font = Font(_size(grid.column_labels, width, height), is_bold=True)
    for left, label in zip(xs[1:], grid.column_labels, strict=False):
        sheet.write(left + width / 2, top + height / 2, label, head_font, INK)
    side_labels = [grid.corner, *grid.row_labels]
    side_font = Font(_size(side_labels, _LABEL_WIDTH, height), is_bold=True)
    for y, label in zip(ys, side_labels, strict=False):
        sheet.write(_MARGIN + _LABEL_WIDTH / 2, y + height / 2, label, side_font, INK)
    share = 0.53 if grid.small_print else 1.0
    size = _size([cell for row in grid.cells for cell in row], width * share, height)
    for cells, across, font, colour in (
        (grid.cells, share / 2, Font(size), INK),
        (grid.small_print, (0.95 + share) / 2, Font(size * 0.82), _GREY),
    ):
        for y, row in zip(ys[1:], cells, strict=False):
            for left, words in zip(xs[1:], row, strict=False):
                sheet.write(left + width * across, y + height / 2, words, font, colour)
    return ys[-1]


def _draw_boxes(sheet: Surface, grid: Grid, xs: Sequence[float], ys: Sequence[float]) -> None:
    for row, (top, bottom) in enumerate(pairwise(ys), -1):
        boxes: dict[str, list[Box]] = defaultdict(list)
        for column, (left, right) in enumerate(pairwise(xs), -1):
            boxes[_fill(grid, row, column)].append((left, top, right, bottom))
        for colour, alike in boxes.items():
            sheet.fill(alike, colour)
    sheet.rule([(x, ys[0], x, ys[-1]) for x in xs] + [(xs[0], y, xs[-1], y) for y in ys], Pen(_RULE, 0.4))
    sheet.rule([(xs[0], y, xs[-1], y) for y in (ys[0], ys[1], ys[-1])], Pen(INK, 1))


def _size(texts: Sequence[str], width: float, height: float) -> float:
    """The largest type in which the longest of them fits a cell."""
    return min(
        11.5, height * POINTS_PER_INCH * 0.68, width * POINTS_PER_INCH / (0.66 * max(map(len, texts)) + 0.35)
    )


def _fill(grid: Grid, row: int, column: int) -> str:
    """The labels are in row and column −1."""
    if row < 0 <= column and grid.column_tints:
        return _TINTS[grid.column_tints[column] % len(_TINTS)]
    if row < 0 or column < 0:
        return _HEAD
    if grid.tints:
        return _TINTS[grid.tints[row][column] % len(_TINTS)]
    return _STRIPE if row % 2 else "white"
