"""Charts as plain data. Only `render()` loads matplotlib, and only workers call it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64] | NDArray[np.int64]

_VISIBLE_SHARE = 1e-3  # of the tallest bar: anything lower is under a pixel


@dataclass(frozen=True, kw_only=True)
class Picture:
    name: str
    title: str  # states the finding
    x_label: str
    y_label: str
    description: str  # what the picture shows, for those who cannot see it

    @property
    def filename(self) -> str:
        return f"{self.name}.png"

    @property
    def alt_text(self) -> str:
        return f"{self.title}. {self.description}"

    def render(self) -> bytes:
        from bot.render.drawing import draw

        return draw(self)


@dataclass(frozen=True)
class Band:
    """A horizontal stripe with a dashed centre line."""

    low: float
    centre: float
    high: float
    label: str
    centre_label: str


@dataclass(frozen=True, kw_only=True)
class BarChart(Picture):
    positions: Numbers
    heights: Numbers
    bar_width: float = 1.0
    marked: Sequence[int] = ()  # positions drawn in the accent colour
    marked_label: str = ""
    pointer: tuple[float, str] | None = None  # a labelled vertical line
    band: Band | None = None
    in_percent: bool = True


def visible_part(chances: NDArray[np.float64], including: int | None = None) -> slice:
    """The stretch of a distribution that is tall enough to see."""
    tall = np.flatnonzero(chances >= chances.max() * _VISIBLE_SHARE)
    ends = [int(tall[0]), int(tall[-1]), *([] if including is None else [including])]
    return slice(min(ends), max(ends) + 1)
