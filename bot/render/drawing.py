"""Draw the charts that charts.py describes, with one artist per series: a patch per bar is far slower."""

from functools import singledispatch

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from bot.render.canvas import BLUE, INK, ORANGE, new_axes, scale_heights, to_png
from bot.render.charts import Band, BarChart, Numbers, Picture

_MOST_BARS_WITH_GAPS = 120
_MOST_BARS_ALL_NUMBERED = 20


@singledispatch
def draw(picture: Picture) -> bytes:
    raise NotImplementedError(type(picture))


def warm_up() -> None:
    """The first chart pays for fonts and caches; no user should wait for that."""
    bars = np.arange(1, 4)
    labels = {"name": "warm", "title": "Warm", "x_label": "x", "y_label": "y", "description": ""}
    draw(BarChart(**labels, positions=bars, heights=bars / 6))  # type: ignore[arg-type]


@draw.register
def _draw_bars(chart: BarChart) -> bytes:
    axes = new_axes(chart)
    left, right = chart.positions[0] - chart.bar_width, chart.positions[-1] + chart.bar_width
    slots = (right - left) / chart.bar_width - 1
    width = chart.bar_width * (0.84 if slots <= _MOST_BARS_WITH_GAPS else 1.0)
    marked = np.isin(chart.positions, chart.marked)
    for colour, chosen, label in ((BLUE, ~marked, ""), (ORANGE, marked, chart.marked_label)):
        if chosen.any():
            _add_bars(axes, chart.positions[chosen], chart.heights[chosen], width, colour, label)
    margin = 0.3 * chart.bar_width
    axes.set_xlim(left + margin, right - margin)
    if slots <= _MOST_BARS_ALL_NUMBERED and np.abs(chart.positions).max() < 100:
        axes.set_xticks(np.arange(chart.positions[0], chart.positions[-1] + 1))
        axes.tick_params(axis="x", labelsize=13)
    tallest = max(float(chart.heights.max()), chart.band.high if chart.band else 0)
    scale_heights(axes, tallest * 1.18, in_percent=chart.in_percent)
    if chart.band:
        _add_band(axes, chart.band)
    if chart.pointer:
        _add_pointer(axes, *chart.pointer)
    return to_png(axes)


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
    axes.legend(loc="upper right", borderaxespad=0, ncols=3)


def _add_pointer(axes: Axes, position: float, label: str) -> None:
    """A line as well as a colour, so that the mark shows where its bar is too low to see."""
    left, right = axes.get_xlim()
    across = (position - left) / (right - left)
    axes.axvline(position, ymax=0.9, color=ORANGE, linewidth=1.5, linestyle=":")
    side = "left" if across < 0.12 else "right" if across > 0.88 else "center"
    axes.text(across, 0.92, label, transform=axes.transAxes, ha=side, color=ORANGE, weight="bold")
