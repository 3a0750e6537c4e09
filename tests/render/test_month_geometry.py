"""Each day is in its own square, under its weekday, with its own moons and events."""

import math

import numpy as np
import pytest

from bot.render.canvas import ORANGE
from bot.render.charts import DaySquare, MonthPage
from tests.render.measuring import blobs, bounds, brightness, drawn, measures, near

WEEK = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]
PLAIN = DaySquare([], [], False)


def month(days, *, headings=WEEK, columns=7, first_column=0):
    moons = ["A", "B", "C"][: len(days[0].phases)]
    layout = {"headings": headings, "columns": columns, "first_column": first_column}
    return drawn(MonthPage(title="Thaw", description="", days=days, moons=moons, **layout))


def square(picture, day):
    number = picture.find(str(day))
    return picture.patch_round(number._replace(right=number.left))


def moons_in(picture, area):
    """From the left: the share of each that is lit, and how far right of its middle the light is."""
    pixels = picture.pixels[area.slices]
    is_lit, found = (brightness(pixels) > 140) & (pixels[..., 0] > pixels[..., 2] + 10), []
    for disc in blobs(brightness(pixels) < 200):
        assert disc.width == near(disc.height)
        columns = np.nonzero(is_lit[disc.slices])[1] + 0.5 - disc.width / 2
        inside_rim = math.pi * (disc.width / 2 - 1.4) ** 2
        found.append((len(columns) / inside_rim, columns.sum() / inside_rim))
    return found


@measures(MonthPage)
@pytest.mark.parametrize(
    ("count", "headings", "columns", "first"),
    [(28, WEEK, 7, 0), (31, WEEK, 7, 5), (8, WEEK[:3], 3, 2), (5, (), 5, 0), (101, WEEK, 7, 3)],
)
def test_days_run_in_rows_from_the_first_weekday(count, headings, columns, first):
    picture = month([PLAIN] * count, headings=headings, columns=columns, first_column=first)
    squares = {first + day: square(picture, day + 1) for day in range(count)}
    xs = [picture.find(each).x for each in headings] or [each.x for each in squares.values()]
    one = squares[first]
    assert np.diff(xs) == near([one.width + 2] * (columns - 1), 3)
    assert all(picture.find(each).bottom < one.top for each in headings)
    for place, each in squares.items():
        assert picture.texts_in(each) == [str(place - first + 1)]
        assert each.x == near(xs[place % columns], 3)
        assert (each.width, each.height) == near((one.width, one.height))
        if above := squares.get(place - columns):
            assert each.top == near(above.bottom + 2)
        if place % columns and (before := squares.get(place - 1)):
            assert each.top == near(before.top, 1)


@measures(MonthPage)
@pytest.mark.parametrize("today", [1, 12, 17])
def test_today_alone_is_outlined(today):
    picture = month([PLAIN._replace(is_today=day == today) for day in range(1, 18)], first_column=2)
    assert bounds(picture.where(ORANGE)) == near(square(picture, today), 6)
    assert [word.text for word in picture.words if word.colour == ORANGE] == [str(today)]


@measures(MonthPage)
def test_another_month_has_no_outline():
    assert not month([PLAIN] * 9).where(ORANGE).any()


@measures(MonthPage)
def test_events_are_named_in_their_own_tinted_squares():
    events = {3: ["Fair"], 9: ["Hunt", "Tithe"], 10: ["A", "B", "C", "D", "E"]}
    shown = events | {10: ["A", "B", "+3 more"]}
    picture = month([PLAIN._replace(events=events.get(day, [])) for day in range(1, 13)], first_column=1)
    for day in range(1, 13):
        area = square(picture, day)
        assert picture.texts_in(area) == [str(day), *shown.get(day, [])]
        assert (picture.colour_at(area.x, area.y) != (255, 255, 255)) == (day in events)


@measures(MonthPage)
@pytest.mark.parametrize("count", [1, 3])
def test_moons_wax_from_the_right_and_wane_to_the_left_in_the_order_of_the_key(count):
    phases = [[(day + 3 * moon) % 8 / 8 for moon in range(count)] for day in range(8)]
    picture = month([DaySquare(each, [], False) for each in phases], headings=(), columns=4)
    for day, each in enumerate(phases, start=1):
        area = square(picture, day)
        whole = picture.patch_round(area._replace(top=area.bottom - 4))  # the moons would cut it short
        for phase, (share, lean) in zip(each, moons_in(picture, whole._replace(top=area.top)), strict=True):
            assert share == pytest.approx((1 - math.cos(2 * math.pi * phase)) / 2, abs=0.12)
            if phase % 0.5:
                assert lean * (1 if phase < 0.5 else -1) > 0.2


@measures(MonthPage)
@pytest.mark.parametrize(("columns", "moons"), [(7, 3), (10, 2), (16, 1)])
def test_moons_keep_clear_of_a_number_with_three_digits(columns, moons):
    picture = month([DaySquare([0] * moons, [], False)] * 101, headings=(), columns=columns)
    for day in (9, 99, 100):
        number = picture.find(str(day))
        assert (picture.pixels[number.slices] == 255).all()
        assert number.height >= 6
