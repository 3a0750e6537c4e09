"""Draw a month as a grid of days. Lengths are in pixels."""

import math
import textwrap

import numpy as np

from bot.markdown import shortened
from bot.render.canvas import BLUE, GRID, INK, ORANGE, PAPER
from bot.render.charts import DaySquare, MonthPage
from bot.render.lettering import Font, fitted, text_width
from bot.render.surfaces import Box, Pen, PngSurface

_WIDTH, _DPI, _MARGIN = 800, 100, 14
_TITLE_HEIGHT, _HEADING_HEIGHT, _KEY_HEIGHT = 56, 30, 36
_SQUARE_HEIGHT, _STRIP_HEIGHT = 104, 36  # a strip has no room for the names of events
_MOST_DAYS_WITH_NAMES = 100
_NARROWEST_SQUARE = 48
_EVENT_FONT, _EVENT_LINE, _EVENT_TINT = Font(12), 19, "#dcebf5"
_MOONLIGHT = "#fff6d5"


def draw_month(page: MonthPage) -> bytes:
    rows, across = math.ceil((page.first_column + len(page.days)) / page.columns), max(page.columns, 4)
    width = max(_WIDTH, across * _NARROWEST_SQUARE)
    is_roomy = len(page.days) <= _MOST_DAYS_WITH_NAMES and rows * _SQUARE_HEIGHT <= 2 * _WIDTH
    wide, high = (width - 2 * _MARGIN) / across, _SQUARE_HEIGHT if is_roomy else _STRIP_HEIGHT
    left, top = (width - wide * page.columns) / 2, _TITLE_HEIGHT + (_HEADING_HEIGHT if page.headings else 0)
    surface = PngSurface(width, top + rows * high + _KEY_HEIGHT, units_per_inch=_DPI, dpi=_DPI, paper=PAPER)
    room = (width - 2 * _MARGIN) / surface.point
    surface.write(width / 2, _TITLE_HEIGHT / 2, *fitted(page.title, Font(20, is_bold=True), room, 12), INK)
    headings = [fitted(each, Font(14), (wide - 6) / surface.point, 11) for each in page.headings]
    for column, (heading, _) in enumerate(headings):
        font = min(font for _, font in headings)
        surface.write(left + (column + 0.5) * wide, top - _HEADING_HEIGHT / 2, heading, font, INK)
    boxes: list[Box] = []
    for number, day in enumerate(page.days, start=1):
        row, column = divmod(page.first_column + number - 1, page.columns)
        x, y = left + column * wide, top + row * high
        boxes.append((x, y, x + wide, y + high))
        _draw_day(surface, number, day, boxes[-1])
    surface.outline(boxes, Pen(GRID, 1.2))
    surface.outline([box for box, day in zip(boxes, page.days, strict=True) if day.is_today], Pen(ORANGE, 3))
    key = ["Today is outlined."] if any(day.is_today for day in page.days) else []
    if page.moons and list(page.moons) != ["Moon"]:
        key.append(f"{'Moons, from the left' if len(page.moons) > 1 else 'Moon'}: {', '.join(page.moons)}.")
    surface.write(
        width / 2, top + rows * high + _KEY_HEIGHT / 2, *fitted(" ".join(key), Font(13), room, 10), INK
    )
    return surface.finish()


def _draw_day(surface: PngSurface, number: int, day: DaySquare, box: Box) -> None:
    left, top, right, bottom = box
    surface.fill(box, _EVENT_TINT if day.events else "white")
    font = Font(min(17, (right - left) / 5), is_bold=True)
    radius = min(
        10, (right - left - 14 - text_width("00", font) * surface.point) / (2.3 * len(day.phases) or 1)
    )
    # The moons leave room for two digits, so a third may need smaller type.
    beside_moons = (right - left - 13 - 2.3 * radius * len(day.phases)) / surface.point
    label = fitted(str(number), font, beside_moons, smallest=1)
    surface.write(left + 6, top + 18, *label, ORANGE if day.is_today else INK, "left")
    for place, phase in enumerate(reversed(day.phases)):
        _draw_moon(surface, right - 5 - radius * (1 + 2.3 * place), top + 18, radius, phase)
    room, most = (right - left - 8) / surface.point, int((bottom - top - 36) // _EVENT_LINE)
    if most and day.events:
        letters = max(4, int(room / (0.56 * _EVENT_FONT.size)))
        for place, line in enumerate(_event_lines(day, letters, most)):
            surface.write(
                left + 5,
                top + 44 + place * _EVENT_LINE,
                *fitted(shortened(line, letters + 4), _EVENT_FONT, room, 10),
                BLUE,
                "left",
            )


def _event_lines(day: DaySquare, letters: int, most: int) -> list[str]:
    if len(day.events) > most:
        return [*day.events[: most - 1], f"+{len(day.events) - most + 1} more"]
    each = most // len(day.events)
    wrapped = (textwrap.wrap(name, letters, break_long_words=False) for name in day.events)
    return [line for parts in wrapped for line in (*parts[: each - 1], " ".join(parts[each - 1 :])) if line]


def _draw_moon(surface: PngSurface, x: float, y: float, radius: float, phase: float) -> None:
    """It waxes from the right."""
    turn = np.linspace(0, np.pi, 20)
    out, down = radius * np.sin(turn), radius * np.cos(turn)
    ys, side = y + np.concatenate([down, -down]), 1 if phase < 0.5 else -1
    rim = x + np.concatenate([out, -out])
    surface.fill_polygon(rim, ys, INK)
    surface.fill_polygon(
        x + side * np.concatenate([out, out * math.cos(2 * math.pi * phase)]), ys, _MOONLIGHT
    )
    surface.trace(rim, ys, Pen(INK, 0.9))
