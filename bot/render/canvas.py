"""The look that all charts share: size, colours, titles and axes, in a fixed layout. Lengths are in pixels."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from matplotlib.ticker import MaxNLocator

from bot.render.charts import Numbers, Picture
from bot.render.lettering import Font, fitted
from bot.render.surfaces import Pen, PngSurface

# Okabe and Ito's palette, which all common kinds of colour blindness can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00")
BLUE, ORANGE = PALETTE[:2]
INK, GRID, SHADE = "#23272a", "#d9dce0", "#23272a21"
PAPER = "#f7f7f5"  # opaque, so that a chart reads the same on Discord's dark and light themes

LEFT, TOP, RIGHT, BOTTOM = 108, 62, 776, 408  # of the area inside the axes
BODY_FONT = Font(15)  # a phone shows the picture at half size

_WIDTH, _HEIGHT, _DPI = 800, 480, 100
_TITLE_FONT, _SMALLEST_TITLE, _SMALLEST_LABEL = Font(18, is_bold=True), 12, 10
_TICK_LENGTH, _TICK_GAP = 5, 5
_AXIS_PEN, _GRID_PEN = Pen(INK, 0.8), Pen(GRID, 0.8)

Ticks = Mapping[float, str]
_Values = TypeVar("_Values", float, Numbers)


class Scale(NamedTuple):
    """Turns values into pixels along one axis."""

    first: float
    last: float
    first_pixel: float
    last_pixel: float

    def __call__(self, values: _Values) -> _Values:
        share = (values - self.first) / ((self.last - self.first) or 1)
        return self.first_pixel + share * (self.last_pixel - self.first_pixel)

    def places(self, ticks: Ticks) -> list[float]:
        return [self(value) for value in ticks]


class Plot(PngSurface):
    """A titled picture, given the values at its left and right, and at its bottom and top."""

    def __init__(self, picture: Picture, across: tuple[float, float], up: tuple[float, float]) -> None:
        super().__init__(_WIDTH, _HEIGHT, units_per_inch=_DPI, dpi=_DPI, paper=PAPER)
        self.x, self.y = Scale(*across, LEFT, RIGHT), Scale(*up, BOTTOM, TOP)
        room = _WIDTH / self.point
        self.write(_WIDTH / 2, 26, *fitted(picture.title, _TITLE_FONT, room * 0.96, _SMALLEST_TITLE), INK)
        self.write(440, 456, *fitted(picture.x_label, BODY_FONT, room * 0.88, _SMALLEST_LABEL), INK)
        self.write_upward(18, (TOP + BOTTOM) / 2, picture.y_label, BODY_FONT, INK)

    def grid(self, ticks: Ticks) -> None:
        self.rule([(LEFT, y, RIGHT, y) for y in self.y.places(ticks)], _GRID_PEN)

    def level(self, value: float, pen: Pen) -> None:
        self.rule((LEFT, self.y(value), RIGHT, self.y(value)), pen)

    def shade(self, low: float, high: float) -> None:
        self.fill((LEFT, self.y(high), RIGHT, self.y(low)), SHADE)

    def x_axis(self, ticks: Ticks, font: Font = BODY_FONT) -> None:
        marks = [(x, BOTTOM, x, BOTTOM + _TICK_LENGTH) for x in self.x.places(ticks)]
        self.rule([(LEFT, BOTTOM, RIGHT, BOTTOM), *marks], _AXIS_PEN)
        self.x_labels(ticks, font, _TICK_LENGTH + _TICK_GAP)

    def y_axis(self, ticks: Ticks, top: float = TOP) -> None:
        marks = [(LEFT - _TICK_LENGTH, y, LEFT, y) for y in self.y.places(ticks)]
        self.rule([(LEFT, BOTTOM, LEFT, top), *marks], _AXIS_PEN)
        self.y_labels(ticks, BODY_FONT, _TICK_LENGTH + _TICK_GAP)

    def x_labels(self, ticks: Ticks, font: Font, gap: float = _TICK_GAP) -> None:
        for value, label in ticks.items():
            self.write(self.x(value), BOTTOM + gap + 0.4 * font.size * self.point, label, font, INK)

    def y_labels(self, ticks: Ticks, font: Font, gap: float = _TICK_GAP) -> None:
        for value, label in ticks.items():
            self.write(LEFT - gap, self.y(value), label, font, INK, "right")


def number_ticks(scale: Scale) -> Ticks:
    locator = MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    return {value: compact(value) for value in _round_values(locator, scale)}


def height_ticks(scale: Scale, *, in_percent: bool) -> Ticks:
    values = _round_values(MaxNLocator(5, integer=not in_percent, steps=[1, 2, 5, 10]), scale)
    return {value: f"{value * 100:.3g}%" if in_percent else compact(value) for value in values}


def compact(value: float) -> str:
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(size, 1e4) and value % (size / 100) == 0:
            return f"{value / size:g}{letter}"
    return f"{value:z,.0f}"


def _round_values(locator: MaxNLocator, scale: Scale) -> list[float]:
    slack = (scale.last - scale.first) * 1e-9
    values = map(float, locator.tick_values(scale.first, scale.last))
    return [value for value in values if scale.first - slack <= value <= scale.last + slack]
