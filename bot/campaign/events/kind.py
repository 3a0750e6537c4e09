"""What happens at a set time: events, holidays, and supplies that run out.

Each is a pure function of the clock, so time can pass, or be undone, without changing any of them.
A new kind is one class with `after`, and a place in `Fixtures.sources`. These are stored and exported as
JSON: give a new field a default, and never rename one.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple, Protocol

from bot.campaign.calendar.model import FULL_MOON, NEW_MOON, Calendar, Date, Holiday
from bot.campaign.calendar.sky import Sky
from bot.campaign.clock.units import DAY, Period

RepeatUnit = Literal["minute", "month", "year", "weekday", "full moon", "new moon"]
SunTime = Literal["dawn", "dusk"]

LARGEST_SUPPLY = 10**9

_YEARS_SEARCHED, _DAYS_SEARCHED = 50, 100  # for a leap day, and for a weekday beyond a festival


class Happening(NamedTuple):
    minute: int
    name: str
    is_public: bool
    is_minor: bool = False  # too small for the journal or the calendar


class HappeningSource(Protocol):
    def after(self, minute: int, sky: Sky) -> Happening | None:
        """The first that comes later than this minute."""


@dataclass(frozen=True)
class Repeat:
    amount: int
    unit: RepeatUnit = "minute"
    moon: str = ""


@dataclass(frozen=True)
class GameEvent:
    name: str
    due: int  # the first time
    every: Repeat | None = None
    is_public: bool = False
    is_minor: bool = False
    sun: SunTime | None = None  # which it follows through the seasons

    def after(self, minute: int, sky: Sky) -> Happening | None:
        due = self.due if self.due > minute else self._again(minute, sky)
        return None if due is None else Happening(due, self.name, self.is_public, self.is_minor)

    def is_stranded(self, sky: Sky) -> bool:
        """It should repeat, but its calendar or its moon is gone."""
        return bool(self.every) and self._again(self.due, sky) is None

    def _again(self, minute: int, sky: Sky) -> int | None:
        if not (every := self.every):
            return None
        if every.unit == "minute" and every.amount % DAY:
            return minute + every.amount - (minute - self.due) % every.amount
        day = self._first_day(every, max(minute // DAY, self.due // DAY + 1), sky.calendar)
        if day is not None and self._on(day, sky) <= minute:
            day = self._first_day(every, day + 1, sky.calendar)
        return None if day is None else self._on(day, sky)

    def _on(self, day: int, sky: Sky) -> int:
        return day * DAY + (sky.sun(day)[self.sun == "dusk"] if self.sun else self.due % DAY)

    def _first_day(self, every: Repeat, earliest: int, calendar: Calendar | None) -> int | None:
        """None where the calendar that it went by is gone."""
        if every.unit == "minute":
            return earliest + (self.due // DAY - earliest) % (every.amount // DAY)
        if calendar is None:
            return None
        first = calendar.date_of(self.due // DAY)
        if every.unit == "weekday":
            days, weekday = range(earliest, earliest + _DAYS_SEARCHED), calendar.weekday(first)
            return next((day for day in days if calendar.weekday(calendar.date_of(day)) == weekday), None)
        if every.unit in ("month", "year"):
            return _first_anniversary(calendar, first, every, earliest)
        moon = next((each for each in calendar.moons if each.name == every.moon), None)
        phase = FULL_MOON if every.unit == "full moon" else NEW_MOON
        return calendar.first_day_at(moon, phase, earliest) if moon else None


def _first_anniversary(calendar: Calendar, first: Date, every: Repeat, earliest: int) -> int:
    now, is_yearly = calendar.date_of(earliest), every.unit == "year"
    passed = (
        now.year - first.year if is_yearly else calendar.months_passed(now) - calendar.months_passed(first)
    )
    count = max(1, passed // every.amount) * every.amount
    while True:
        date = first._replace(year=first.year + count) if is_yearly else calendar.months_later(first, count)
        if (day := calendar.day_of(date)) >= earliest:
            return day
        count += every.amount


class Observance(NamedTuple):
    """A calendar's holiday, which comes at dawn."""

    holiday: Holiday
    calendar: Calendar

    def after(self, minute: int, sky: Sky) -> Happening | None:
        holiday, calendar = self
        this_year = calendar.date_of(minute // DAY).year
        for year in range(this_year, this_year + _YEARS_SEARCHED):
            day = calendar.day_of(Date(year, holiday.month, holiday.day))
            if day < minute // DAY or holiday.day > calendar.length(year, holiday.month):
                continue
            if (due := day * DAY + sky.sun(day)[0]) > minute:
                return Happening(due, holiday.name, holiday.is_public)
        return None


@dataclass(frozen=True)
class Supply:
    name: str
    amount: Fraction  # at the minute `since`
    since: int
    per_minute: Fraction = Fraction(0)
    period: Period = "day"  # in which its use is shown

    def left(self, minute: int) -> Fraction:
        return max(Fraction(0), self.amount - self.per_minute * max(0, minute - self.since))

    def lasts(self, minute: int) -> int | None:
        """Minutes; None if time does not use it up."""
        if not self.per_minute:
            return None
        return max(0, self.since + math.ceil(self.amount / self.per_minute) - minute) if self.amount else 0

    def is_low(self, minute: int, sky: Sky) -> bool:
        """Down to its last one, or to two periods' use."""
        two_periods = 2 * sky.hours.minutes_in(self.period) * self.per_minute
        return bool(self.per_minute) and self.left(minute) <= max(Fraction(1), two_periods)

    def after(self, minute: int, sky: Sky) -> Happening | None:
        lasts = self.lasts(minute)
        return Happening(minute + lasts, f"Out of {self.name}", is_public=True) if lasts else None
