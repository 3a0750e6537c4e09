"""Draw the charts that charts.py describes, with one artist per series: a patch per bar is far slower."""

import math
from functools import singledispatch

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from bot.render.canvas import BLUE, INK, ORANGE, PALETTE, PAPER, new_axes, scale_heights, to_png
from bot.render.charts import Band, BarChart, CurveChart, HeatMap, Numbers, SeriesChart, Timeline
from bot.render.printing import print_page
from bot.reply import Chart

_MOST_BARS_WITH_GAPS = 120
_MOST_BARS_SIDE_BY_SIDE = 64
_MOST_DIGITS_ALL_NUMBERED = 40
_DASHES = ("-", "--", "-.", ":", "-", "--")


@singledispatch
def draw(chart: Chart) -> bytes:
    raise NotImplementedError(type(chart))


draw.register(print_page)


def warm_up() -> None:
    """The first chart pays for fonts and caches; no user should wait for that."""
    bars = np.arange(1, 4)
    labels = {"name": "warm", "title": "Warm", "x_label": "x", "y_label": "y", "description": ""}
    draw(BarChart(**labels, positions=bars, heights=bars / 6))  # type: ignore[arg-type]


@draw.register
def _draw_bars(chart: BarChart) -> bytes:
    axes = new_axes(chart)
    slots = _frame_bars(axes, chart.positions, chart.bar_width)
    width = chart.bar_width * (0.84 if slots <= _MOST_BARS_WITH_GAPS else 1.0)
    marked = np.isin(chart.positions, chart.marked)
    for colour, chosen, label in ((BLUE, ~marked, ""), (ORANGE, marked, chart.marked_label)):
        if chosen.any():
            _add_bars(axes, chart.positions[chosen], chart.heights[chosen], width, colour, label)
    tallest = max(float(chart.heights.max()), chart.band.high if chart.band else 0)
    scale_heights(axes, tallest * 1.18, in_percent=chart.in_percent)
    if chart.band:
        _add_band(axes, chart.band)
    if chart.band or (chart.marked_label and marked.any()):
        axes.legend(loc="upper right", borderaxespad=0, ncols=3)
    if chart.pointer:
        _add_pointer(axes, *chart.pointer)
    return to_png(axes)


@draw.register
def _draw_series(chart: SeriesChart) -> bytes:
    axes = new_axes(chart)
    count = len(chart.series)
    side_by_side = _frame_bars(axes, chart.positions, chart.bar_width) * count <= _MOST_BARS_SIDE_BY_SIDE
    width = chart.bar_width * 0.84 / count
    for place, (series, colour, dashes) in enumerate(zip(chart.series, PALETTE, _DASHES, strict=False)):
        label = _shown(series.label)
        if side_by_side:
            _add_bars(
                axes,
                chart.positions + (place - (count - 1) / 2) * width,
                series.heights,
                width,
                colour,
                label,
            )
        else:
            axes.plot(
                chart.positions, series.heights, color=colour, linestyle=dashes, linewidth=2.4, label=label
            )
    columns = 3 if max(len(series.label) for series in chart.series) <= 14 else 2
    headroom = 1.08 + 0.11 * math.ceil(count / columns)
    scale_heights(
        axes, max(float(series.heights.max()) for series in chart.series) * headroom, in_percent=True
    )
    axes.legend(loc="upper center", borderaxespad=0, ncols=columns)
    return to_png(axes)


@draw.register
def _draw_curves(chart: CurveChart) -> bytes:
    axes = new_axes(chart)
    bottom, top = min(chart.ticks), max(chart.ticks)
    for series, colour, dashes in zip(chart.series, PALETTE, _DASHES, strict=False):
        heights = series.heights.clip(bottom, top)
        axes.plot(
            chart.positions,
            heights,
            color=colour,
            linestyle=dashes,
            linewidth=2.4,
            marker="o" if len(heights) < 20 else "",  # the line between a few points is only a guide
            label=series.label,
            clip_on=False,
        )
    axes.axhline(chart.level[0], color=INK, linestyle=":", linewidth=1.5, label=chart.level[1])
    for x, y, label in chart.points:
        axes.scatter([x], [y], 50, INK, zorder=3, clip_on=False, label=label)
    axes.set_xlim(0, chart.positions[-1] * 1.02)
    axes.set_ylim(bottom, top + 0.14 * (top - bottom))
    axes.set_yticks(list(chart.ticks), list(chart.ticks.values()))
    axes.spines["left"].set_bounds(bottom, top)
    axes.grid(axis="y")
    axes.legend(loc="upper center", borderaxespad=-0.2, ncols=4, columnspacing=0.7, handletextpad=0.3)
    return to_png(axes)


@draw.register
def _draw_timeline(chart: Timeline) -> bytes:
    axes = new_axes(chart)
    for night in ((0, chart.dawn), (chart.dusk, chart.day)):
        axes.axhspan(*night, color=INK, alpha=0.13, linewidth=0)
    size = 110 if sum(map(len, chart.events.values())) < 100 else 25
    for (label, minutes), colour, marker in zip(chart.events.items(), PALETTE, "os^DvP", strict=False):
        days, times = np.divmod(minutes, chart.day)
        axes.scatter(
            days + 1, times, size, colour, marker=marker, label=_shown(label), clip_on=False, zorder=3
        )
    moments = [chart.now, *(minute for minutes in chart.events.values() for minute in minutes)]
    axes.set_xlim(min(moments) // chart.day + 0.5, max(moments) // chart.day + 1.5)
    legend_rows = math.ceil(len(chart.events) / 3) if any(chart.events) else 0
    axes.set_ylim(chart.day, -170 * legend_rows)
    axes.set_yticks(list(chart.ticks), list(chart.ticks.values()))
    axes.spines["left"].set_bounds(0, chart.day)
    if legend_rows:
        axes.legend(loc="upper center", borderaxespad=-0.3, ncols=3, handletextpad=0.1)
    return to_png(axes)


@draw.register
def _draw_heat_map(chart: HeatMap) -> bytes:
    axes = new_axes(chart)
    rows, columns = chart.values.shape
    top = float(chart.values.max()) or 1.0
    axes.pcolormesh(chart.values, cmap="Blues", vmin=0, vmax=top * 1.1, edgecolors=PAPER, linewidth=0.5)
    longest = max(len(text) for row in chart.texts for text in row)
    size = min(13, 190 / rows, 660 / (columns * longest))
    for (row, column), value in np.ndenumerate(chart.values):
        colour = "white" if value > 0.62 * top else INK
        axes.text(
            column + 0.5,
            row + 0.53,
            chart.texts[row][column],
            ha="center",
            va="center",
            size=size,
            color=colour,
        )
    if chart.outlined is not None:
        inset = np.array([(0.04, 0.06), (0.96, 0.06), (0.96, 0.94), (0.04, 0.94)])
        boxes = [inset + corner[::-1] for corner in np.argwhere(chart.outlined)]
        axes.add_collection(PolyCollection(boxes, facecolors="none", edgecolors=ORANGE, linewidths=2))
    axes.set_xticks(np.arange(columns) + 0.5, chart.column_labels, size=min(13, 260 / columns))
    axes.set_yticks(np.arange(rows) + 0.5, chart.row_labels, size=min(13, 210 / rows))
    axes.set_ylim(rows, 0)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return to_png(axes)


def _shown(label: str) -> str:
    """A zero-width space stops matplotlib from hiding a label that starts with an underscore."""
    return f"\u200b{label}"


def _frame_bars(axes: Axes, positions: Numbers, bar_width: float) -> int:
    """Set the horizontal axis, and return how many bars it has room for."""
    slots = round((positions[-1] - positions[0]) / bar_width) + 1
    axes.set_xlim(positions[0] - 0.7 * bar_width, positions[-1] + 0.7 * bar_width)
    if slots * len(str(int(np.abs(positions).max()))) <= _MOST_DIGITS_ALL_NUMBERED:
        axes.set_xticks(positions[0] + bar_width * np.arange(slots))
        axes.tick_params(axis="x", labelsize=13)
    return int(slots)


def _add_bars(
    axes: Axes, positions: Numbers, heights: Numbers, width: float, colour: str, label: str
) -> None:
    # One outline that runs along the axis and over each bar.
    xs = positions[:, None] + np.array([-0.5, -0.5, 0.5, 0.5]) * width
    ys = heights[:, None] * np.array([0, 1, 1, 0])
    outline = np.column_stack([xs.ravel(), ys.ravel()])
    axes.add_collection(
        PolyCollection([outline], facecolors=colour, linewidths=0, label=label), autolim=False
    )


def _add_band(axes: Axes, band: Band) -> None:
    axes.axhspan(band.low, band.high, color=INK, alpha=0.13, linewidth=0, zorder=0.8, label=band.label)
    axes.axhline(band.centre, color=INK, linestyle="--", linewidth=1.2, label=band.centre_label)


def _add_pointer(axes: Axes, position: float, label: str) -> None:
    """A line as well as a colour, so that the mark shows where its bar is too low to see."""
    left, right = axes.get_xlim()
    across = (position - left) / (right - left)
    axes.axvline(position, ymax=0.9, color=ORANGE, linewidth=1.5, linestyle=":")
    side = "left" if across < 0.12 else "right" if across > 0.88 else "center"
    axes.text(across, 0.92, label, transform=axes.transAxes, ha=side, color=ORANGE, weight="bold")
