"""The key at the top of a chart. Lengths are in ems, so that a crowded one shrinks as a whole."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from bot.markdown import one_line
from bot.render.canvas import INK, LEFT, RIGHT, TOP, Plot
from bot.render.lettering import Font, text_width
from bot.render.surfaces import Marker, Pen

_LARGEST_SIZE = 13
_SAMPLE_WIDTH, _SAMPLE_HEIGHT, _SAMPLE_GAP = 2.0, 0.7, 0.5
_COLUMN_GAP, _ROW_HEIGHT, _EDGE = 1.2, 1.5, 0.4


class LegendEntry(NamedTuple):
    label: str
    fill: str | None = None
    pen: Pen | None = None
    marker: Marker | None = None


def add_legend(
    plot: Plot,
    entries: Sequence[LegendEntry],
    most_columns: int,
    align: Literal["centre", "right"] = "centre",
) -> None:
    """Entries run down each column in turn."""
    if not entries:
        return
    columns = np.array_split(range(len(entries)), min(most_columns, len(entries)))
    widths = [_SAMPLE_WIDTH + _SAMPLE_GAP + text_width(one_line(entry.label), Font(1)) for entry in entries]
    column_widths = [max(widths[place] for place in column) for column in columns]
    width = sum(column_widths) + _COLUMN_GAP * (len(columns) - 1) + 2 * _EDGE
    font = Font(min(_LARGEST_SIZE, int(2 * (RIGHT - LEFT) / plot.point / width) / 2))
    em = font.size * plot.point
    spare = RIGHT - LEFT - width * em
    left = LEFT + _EDGE * em + (spare if align == "right" else spare / 2)
    for column, column_width in zip(columns, column_widths, strict=True):
        for row, place in enumerate(column):
            _add_entry(plot, entries[place], left, TOP + (0.7 + row * _ROW_HEIGHT) * em, font)
        left += (column_width + _COLUMN_GAP) * em


def _add_entry(plot: Plot, entry: LegendEntry, left: float, y: float, font: Font) -> None:
    em = font.size * plot.point
    right = left + _SAMPLE_WIDTH * em
    if entry.fill:
        plot.fill((left, y - _SAMPLE_HEIGHT * em / 2, right, y + _SAMPLE_HEIGHT * em / 2), entry.fill)
    if entry.pen:
        plot.rule((left, y, right, y), entry.pen)
    if entry.marker:
        plot.mark([(left + right) / 2], [y], entry.marker)
    plot.write(right + _SAMPLE_GAP * em, y, entry.label, font, INK, "left")
