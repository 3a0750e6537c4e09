"""What the importers share: a calendar as it is being carried over, and a list of what is left behind."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import NamedTuple

from bot.budget import spend
from bot.campaign.calendar.model import Calendar, Date, Holiday, Moon, MoonReset, Season
from bot.campaign.calendar.soundness import (
    LARGEST_YEAR,
    LONGEST_MOON,
    MOST_HOLIDAYS,
    MOST_LEAP_TERMS,
    MOST_MONTHS,
    MOST_MOONS,
    MOST_SEASONS,
    MOST_WEEKDAYS,
    can_reset,
    check_count,
    checked_calendar,
    has_date,
    has_daylight,
)
from bot.campaign.calendar.years import LeapTerm, Month
from bot.markdown import one_line, quoted, shortened
from bot.reading.names import LONGEST_NAME, name_key
from bot.render.text import as_many_as_fit, lines, room_beside, some_of
from bot.reply import Question, Refusal

MOST_FILE_ENTRIES = 10_000  # of each kind whose excess is left behind, rather than refused

# Where two days are equally near a phase, the later one is ours. This much less makes it the earlier.
JUST_UNDER = 1e-6

_NAMED = 4
_LONGEST_READ = 4 * LONGEST_NAME  # of a name or a note, before it is tidied


class DatedNote(NamedTuple):
    name: str
    date: Date
    is_public: bool


def check_counts(months: Sized, weekdays: Sized, seasons: Sized = (), **others: Sized) -> None:
    """Refuse a file whose lists are too long. `others` are the file's remaining lists, by what they hold."""
    check_count(len(months), MOST_MONTHS, "months")
    check_count(len(weekdays), MOST_WEEKDAYS, "weekdays")
    check_count(len(seasons), MOST_SEASONS, "seasons")
    for noun, entries in others.items():
        if len(entries) > MOST_FILE_ENTRIES:
            limit = f"{MOST_FILE_ENTRIES:,} {noun}"
            raise Refusal(f"A calendar's file has up to {limit}, and that has {len(entries):,}.")


class Carried:
    """A calendar that is being imported. It counts days from the start of year 0, until it is given a clock."""

    def __init__(
        self, source: str, months: Sequence[Month], weekdays: Sequence[str | None], today: Date
    ) -> None:
        names = _distinct([tidy_name(month.name, f"Month {n}") for n, month in enumerate(months, start=1)])
        self.source, self.today = source, today
        self.notes, self.past_notes = list[DatedNote](), list[DatedNote]()
        self.calendar = checked_calendar(
            Calendar(
                tuple(replace(month, name=name) for month, name in zip(months, names, strict=True)),
                tuple(tidy_name(name, f"Day {n}") for n, name in enumerate(weekdays, start=1)),
            )
        )
        self._left: dict[str, list[str]] = defaultdict(list)
        self._needs_consent: set[str] = set()

    def check_today(self) -> None:
        if not self.has(self.today):
            raise Refusal("The file's current date is not in its own calendar.")

    def leave(self, why: str, name: str | None = None) -> None:
        spend()
        self._left[why] += [name[:_LONGEST_READ]] if name else []

    def ask_to_leave(self, why: str, name: str | None = None) -> None:
        """Leave behind something that moves a date, a weekday or a moon."""
        self._needs_consent.add(why)
        self.leave(why, name)

    def left_behind(self) -> list[str]:
        return [self._row(why) for why in self._left]

    def check_is_faithful(self) -> None:
        """Ask, if dates, weekdays or moons would differ from the source's."""
        if rows := [self._row(why) for why in self._left if why in self._needs_consent]:
            head = f"Some dates, weekdays or moons would differ from {self.source}'s. I can't carry:"
            foot = "Nothing is stored yet. Import the rest?"
            text = lines(head, as_many_as_fit(rows, room_beside(head, foot)), foot)
            raise Question(text, {"Import the rest": {"anyway": True}})

    def _row(self, why: str) -> str:
        row = f"- {why[0].upper()}{why[1:]}"
        return f"{row}: {_some_quoted(self._left[why])}" if self._left[why] else row

    def start_week(self, year: int, weekday: int) -> None:
        """Make this weekday the first of that year."""
        if self.calendar.weekdays:
            shift = weekday - self.calendar.years.week_days.before(year)
            self.calendar = replace(self.calendar, week_shift=shift % len(self.calendar.weekdays))

    def add_moon(self, name: str | None, cycle: float, new_on: float, reset: MoonReset | None = None) -> None:
        moons = self.calendar.moons
        name = tidy_name(name, f"Moon {len(moons) + 1}")
        if len(moons) >= MOST_MOONS or not 2 <= cycle <= LONGEST_MOON:
            self.ask_to_leave(
                f"moons past {MOST_MOONS}, or with a cycle outside 2 to {LONGEST_MOON:,} days", name
            )
            return
        moon = Moon(_distinct([*(moon.name for moon in moons), name])[-1], cycle, new_on, reset)
        if not can_reset(self.calendar, moon):
            self.ask_to_leave("the reset of a moon", name)
            moon = Moon(moon.name, cycle, self.calendar.new_on(moon, self.calendar.day_of(self.today)))
        self.calendar = replace(self.calendar, moons=(*moons, moon))

    def add_season(self, name: str | None, month: int, day: int, sun: tuple[int, int] | None) -> None:
        name = tidy_name(name, f"Season {len(self.calendar.seasons) + 1}")
        if not has_date(self.calendar, month, day):
            self.leave("seasons that start on no date", name)
            return
        if sun and not has_daylight(*sun):
            if any(sun):
                self.leave("the sunrise and sunset of seasons with no day or no night", name)
            sun = None
        season = Season(name, month, day, *(sun or (None, None)))
        self.calendar = replace(self.calendar, seasons=(*self.calendar.seasons, season))

    def add_holiday(self, name: str, month: int, day: int, *, is_public: bool) -> None:
        holidays, name = self.calendar.holidays, tidy_name(name, "Holiday")
        if not has_date(self.calendar, month, day):
            self.leave("events on no date of the calendar", name)
        elif len(holidays) >= MOST_HOLIDAYS:
            self.leave(f"holidays past the limit of {MOST_HOLIDAYS}", name)
        else:
            self.calendar = replace(self.calendar, holidays=(*holidays, Holiday(name, month, day, is_public)))

    def add_note(self, name: str, date: Date, *, is_public: bool) -> None:
        spend()
        whole, name = one_line(name.strip()[:_LONGEST_READ]), tidy_name(name, "Note")
        if not self.has(date):
            self.leave("events on no date of the calendar", name)
            return
        notes = self.past_notes if date < self.today else self.notes
        notes.append(DatedNote(name, date, is_public))
        if len(whole) > len(name):
            self.leave("the ends of long notes", name)

    def has(self, date: Date) -> bool:
        is_known = abs(date.year) <= LARGEST_YEAR and has_date(self.calendar, date.month, date.day)
        return is_known and date.day <= self.calendar.length(date.year, date.month)


def leap_terms(rule: str, offset: int) -> tuple[LeapTerm, ...]:
    """Read a leap rule. In `400,!100,+4`, a `!` excludes, and a `+` ignores the offset."""
    check_count(rule.count(",") + 1, MOST_LEAP_TERMS, "terms in its leap rules")
    terms = []
    for part in rule.replace(" ", "").split(","):
        if not (match := re.fullmatch(r"([!+]{0,2})(\d{1,9})", part)):
            raise Refusal(f"I can't read the leap rule {quoted(rule[:_LONGEST_READ])}.")
        terms.append(LeapTerm(int(match[2]), "!" not in match[1], 0 if "+" in match[1] else offset))
    return tuple(terms)


def centred(start: float, cycle: float) -> float:
    """Return our new moon for a tool whose phases begin at their moment, and so fall on the first day from it."""
    if cycle % 1 == 0 and start % 0.5 == 0:  # then the nearest day is that one already
        return start
    return start + 0.5 - JUST_UNDER


def tidy_name(name: str | None, otherwise: str) -> str:
    start = (name or "").strip()[:_LONGEST_READ]
    return shortened(one_line(start), LONGEST_NAME - 3) if name_key(start) else otherwise


def _some_quoted(names: Sequence[str]) -> str:
    shown = [quoted(name, 24) for name in names[:_NAMED]]
    return some_of([*shown, *names[_NAMED:]], _NAMED)  # the rest are only counted


def _distinct(names: Sequence[str]) -> list[str]:
    uses, distinct = Counter[str](), []
    for name in names:
        key = name_key(name)
        uses[key] += 1
        distinct.append(f"{name} {uses[key]}" if uses[key] > 1 else name)
    return distinct
