"""A calendar as a map between days and dates, against `datetime` and against counting day by day."""

import datetime
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.campaign.calendar.model import Calendar, Date, Season
from bot.campaign.calendar.sky import Sky
from bot.campaign.calendar.typed import preset_calendar
from bot.campaign.calendar.years import Leap, LeapTerm, Month
from bot.campaign.clock.units import DAY

_TERMS = st.builds(LeapTerm, st.sampled_from([2, 3, 4, 10, 100]), st.booleans(), st.integers(-5, 5))
_LEAPS = st.lists(
    st.builds(Leap, st.integers(1, 3), st.lists(_TERMS, min_size=1, max_size=3).map(tuple)), max_size=1
)
_MONTHS = st.builds(Month, st.just("M"), st.integers(0, 12), _LEAPS.map(tuple), st.booleans())
ALMANACS = st.builds(
    Calendar,
    months=st.lists(_MONTHS, max_size=4).map(lambda months: (*months, Month("Last", 7))),
    weekdays=st.integers(1, 9).map(lambda count: tuple(map(str, range(count)))),
    week_shift=st.integers(0, 9),
    day_one=st.integers(-(10**7), 10**7),
)


def days_in(month, year):
    fitting = (
        [term.is_leap for term in leap.terms if (year - term.offset) % term.every == 0]
        for leap in month.leaps
    )
    return month.days + sum(
        leap.days for leap, fits in zip(month.leaps, fitting, strict=True) if fits[:1] == [True]
    )


@pytest.mark.slow
def test_the_gregorian_preset_agrees_with_datetime_over_800_years():
    calendar, origin = preset_calendar("gregorian"), datetime.date(2000, 1, 1)
    for day in range((datetime.date(1600, 1, 1) - origin).days, (datetime.date(2401, 1, 1) - origin).days):
        real, date = origin + datetime.timedelta(day), calendar.date_of(day)
        assert (*date, calendar.weekday(date)) == (real.year, real.month - 1, real.day, real.weekday())
        assert calendar.day_of(date) == day


def test_the_gregorian_moon_is_new_and_full_at_eclipses():
    calendar = preset_calendar("gregorian")
    for date, phase in ((Date(2017, 7, 21), 0), (Date(2024, 3, 8), 0), (Date(2019, 0, 21), 0.5)):
        gap = calendar.phase(calendar.moons[0], calendar.day_of(date)) - phase
        assert abs((gap + 0.5) % 1 - 0.5) < 1 / 29


@given(ALMANACS, st.integers(-(10**8), 10**8))
def test_a_day_is_its_dates_day(calendar, day):
    date = calendar.date_of(day)
    assert calendar.day_of(date) == day
    assert 1 <= date.day <= days_in(calendar.months[date.month], date.year)


@given(ALMANACS, st.integers(-3000, 3000))
def test_dates_and_weekdays_follow_one_another(calendar, first_year):
    dates = [
        Date(year, place, day)
        for year in range(first_year, first_year + 6)
        for place, month in enumerate(calendar.months)
        for day in range(1, days_in(month, year) + 1)
    ]
    start = calendar.day_of(dates[0])
    assert [calendar.date_of(start + passed) for passed in range(len(dates))] == dates
    weekdays = [calendar.weekday(date) for date in dates]
    assert [each is None for each in weekdays] == [calendar.months[date.month].is_festival for date in dates]
    in_week = [each for each in weekdays if each is not None]
    assert all((a + 1) % len(calendar.weekdays) == b for a, b in itertools.pairwise(in_week))


@given(ALMANACS, st.integers(0, 10**6), st.integers(1, 300))
def test_daylight_is_the_sum_of_each_days(calendar, first, count):
    last = len(calendar.months) - 1
    seasons = (Season("Bright", last, 2, 200, 1300), Season("Dim", last, 6, 600, 700))
    sky = Sky(calendar=Calendar(calendar.months, seasons=seasons, day_one=calendar.day_one))
    dates = map(calendar.date_of, range(first, first + count))
    expected = sum(1100 if date.month == last and 2 <= date.day < 6 else 100 for date in dates)
    assert sky.daylight_before((first + count) * DAY) - sky.daylight_before(first * DAY) == expected
