"""A calendar: a pure map between the clock's days and dates. The clock's Day 1 is day 0 here."""

import bisect
import math
import re
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple, Self

from bot.campaign.calendar.years import Month, Years, years_of

NEW_MOON, FULL_MOON = 0.0, 0.5


class Date(NamedTuple):
    year: int
    month: int  # its place in the year, from 0
    day: int  # from 1


@dataclass(frozen=True)
class MoonReset:
    """Simple Calendar's way to start a moon anew every few years. Between resets, it gains a day in all."""

    rule: Literal["years", "leap years", "gregorian leap years"]
    every: int  # years
    month: int
    new_after: float  # days from the start of that month, in the year of the reset

    def latest(self, year: int) -> int:
        """Return the year of the reset that is in force."""
        reset = year - year % self.every
        if self.rule == "gregorian leap years" and reset % 100 == 0 and reset % 400:
            return reset - self.every
        return reset


@dataclass(frozen=True)
class Moon:
    name: str
    cycle: float  # days
    new_on: float  # one day on which it is new, counted from the start of year 0
    reset: MoonReset | None = None


@dataclass(frozen=True)
class Season:
    name: str
    month: int  # where it starts
    day: int
    dawn: int | None = None  # minutes; None leaves both to the campaign's settings
    dusk: int | None = None


@dataclass(frozen=True)
class Holiday:
    name: str
    month: int
    day: int
    is_public: bool = True


@dataclass(frozen=True)
class Calendar:
    """Stored and exported as JSON: give a new field a default, and never rename one."""

    months: tuple[Month, ...]
    weekdays: tuple[str, ...] = ()
    moons: tuple[Moon, ...] = ()
    seasons: tuple[Season, ...] = ()  # in their order within the year
    holidays: tuple[Holiday, ...] = ()
    week_shift: int = 0  # the weekday that starts year 0
    day_one: int = 0  # the days from the start of year 0 to the clock's Day 1

    @property
    def name(self) -> str:
        return "calendar"

    @cached_property
    def years(self) -> Years:
        return years_of(self.months)

    @cached_property
    def ordinary_months(self) -> list[int]:
        """Those that "a month later" counts: no festivals, and none that only leap years have."""
        return [place for place, month in enumerate(self.months) if month.days and not month.is_festival]

    @property
    def mean_year(self) -> Fraction:
        return Fraction(self.years.days.before(self.years.cycle), self.years.cycle)

    def date_of(self, day: int) -> Date:
        year = self.years.days.year_holding(day + self.day_one)
        into, starts = (
            day + self.day_one - self.years.days.before(year),
            self.years.starts[self.years.kind(year)],
        )
        month = bisect.bisect_right(starts, into) - 1
        return Date(year, month, into - starts[month] + 1)

    def day_of(self, date: Date) -> int:
        """The clock's day for a date. One past the end of its month is taken as the last."""
        start = self.years.days.before(date.year) + self.years.starts[self.years.kind(date.year)][date.month]
        return start + max(min(date.day, self.length(date.year, date.month)), 1) - 1 - self.day_one

    def length(self, year: int, month: int) -> int:
        return self.years.lengths[self.years.kind(year)][month]

    def weekday(self, date: Date) -> int | None:
        """Its place in the week, or None for a day outside the week."""
        month = self.months[date.month]
        if month.is_festival or not self.weekdays:
            return None
        if (first := month.first_weekday) is None:
            before = self.years.week_starts[self.years.kind(date.year)][date.month]
            first = self.week_shift + self.years.week_days.before(date.year) + before
        return (first + date.day - 1) % len(self.weekdays)

    def weekday_name(self, date: Date) -> str | None:
        return None if (weekday := self.weekday(date)) is None else self.weekdays[weekday]

    def months_passed(self, date: Date) -> int:
        """The months since year 0. A festival counts with the month before it."""
        return (
            date.year * len(self.ordinary_months) + bisect.bisect_right(self.ordinary_months, date.month) - 1
        )

    def months_later(self, date: Date, count: int) -> Date:
        year, place = divmod(self.months_passed(date) + count, len(self.ordinary_months))
        day = (
            date.day if date.month in self.ordinary_months else self.length(year, self.ordinary_months[place])
        )
        return Date(year, self.ordinary_months[place], day)

    def new_on(self, moon: Moon, day: int) -> float:
        """Return the new moon from which that day's phase is counted, in days from the start of year 0."""
        if not (reset := moon.reset):
            return moon.new_on
        year = self.date_of(day).year
        since = reset.latest(year)
        if reset.rule == "years" and since == year:  # the tool goes by the first new moon in these
            return moon.new_on
        gained = (year - since) / reset.every
        if reset.rule != "years" and since == 0:  # nor does it add anything before its first leap year
            gained = 0
        return self.day_of(Date(since, reset.month, 1)) + self.day_one + reset.new_after - gained

    def phase(self, moon: Moon, day: int) -> float:
        """How far the moon is through its cycle: 0 is new, and 0.5 full."""
        return (day + self.day_one - self.new_on(moon, day)) / moon.cycle % 1

    def first_day_at(self, moon: Moon, phase: float, earliest: int) -> int:
        """The day that is nearest to that phase, in each cycle."""
        origin = self.new_on(moon, earliest) + phase * moon.cycle - self.day_one
        cycles = math.ceil((earliest - 0.5 - origin) / moon.cycle)
        day = max(earliest, math.floor(origin + cycles * moon.cycle + 0.5))
        if moon.reset:
            next_year = self.day_of(Date(self.date_of(earliest).year + 1, 0, 1))
            if day >= next_year:  # this ends, since every year is longer than such a moon's cycle
                return self.first_day_at(moon, phase, next_year)
        return day

    def season_at(self, day: int) -> tuple[Season, int] | None:
        """The season of that day, with the day on which it began."""
        year = self.date_of(day).year
        for each in (year, year - 1):
            for season in reversed(self.seasons):
                if (first := self.day_of(Date(each, season.month, season.day))) <= day:
                    return season, first
        return None

    def naming(self, day: int, date: Date) -> Self:
        """The same calendar, shifted so that this day of the clock has that date."""
        return replace(self, day_one=self.day_one + self.day_of(date) - day)

    def with_weekday(self, date: Date, weekday: int) -> Self:
        return replace(
            self, week_shift=(self.week_shift + weekday - (self.weekday(date) or 0)) % len(self.weekdays)
        )

    def month_name(self, month: int) -> str:
        """Its name, without a second one in brackets."""
        return re.sub(r"(?<=\S) \(.*\)$", "", self.months[month].name)

    def written(self, date: Date) -> str:
        is_one_day = self.months[date.month].is_festival and self.length(date.year, date.month) == 1
        return f"{'' if is_one_day else f'{date.day} '}{self.month_name(date.month)} {date.year}"
