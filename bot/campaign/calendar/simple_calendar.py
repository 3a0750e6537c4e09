"""An export of Simple Calendar, for Foundry."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from msgspec import Struct, field

from bot.campaign.calendar.carrying import JUST_UNDER, Carried, centred, check_counts, tidy_name
from bot.campaign.calendar.model import Date, MoonReset
from bot.campaign.calendar.soundness import LARGEST_YEAR
from bot.campaign.calendar.years import GREGORIAN, Leap, LeapTerm, Month
from bot.campaign.clock.units import HOUR
from bot.reading.names import name_key
from bot.reading.sizes import paced
from bot.reply import Question, Refusal

MOST_CALENDARS = 100  # in one file

_MODULE = "foundryvtt-simple-calendar"
_ONCE, _YEARLY = 0, 3  # how a note repeats
_CAN_READ = 2  # a level of Foundry's ownership
_YEARS_COMPARED = 100


class _Camel(Struct, rename="camel"):
    pass


class _Day(_Camel):
    """A date whose month and day count from 0."""

    year: int = 0
    month: int = 0
    day: int = 0
    year_reset: str = "none"
    year_x: int | None = None

    @property
    def date(self) -> Date:
        return Date(self.year, self.month, self.day + 1)


class _Month(_Camel):
    name: str
    number_of_days: int
    number_of_leap_year_days: int | None = None
    intercalary: bool = False
    intercalary_include: bool = False
    starting_weekday: int | None = None  # from 1
    numeric_representation_offset: int | None = None


class _Named(_Camel):
    name: str = ""


class _Phase(_Camel):
    icon: str = ""
    length: float = 0


class _Moon(_Named):
    phases: list[_Phase] = []
    cycle_length: float = 0
    first_new_moon: _Day = field(default_factory=_Day)
    cycle_day_adjust: float = 0.5


class _Season(_Named):
    starting_month: int = 0
    starting_day: int = 0
    sunrise_time: int = 0  # seconds
    sunset_time: int = 0


class _LeapYear(_Camel):
    rule: str = "none"
    custom_mod: int = 0
    starting_year: int = 0

    @property
    def terms(self) -> tuple[LeapTerm, ...]:
        if self.rule == "gregorian":
            return tuple(replace(term, offset=self.starting_year) for term in GREGORIAN)
        if self.rule == "custom" and self.custom_mod:
            return (LeapTerm(self.custom_mod, offset=self.starting_year),)
        return ()

    def holds(self, year: int) -> bool:
        return next((term.is_leap for term in self.terms if (year - term.offset) % term.every == 0), False)

    def count_before(self, year: int) -> int:
        """Count leap years as the tool does: up to the starting year, one is counted as soon as it begins."""
        count = sum((year - term.offset) // term.every * (1 if term.is_leap else -1) for term in self.terms)
        return count - 1 if count > 0 and self.holds(year) else count


class _Year(_Camel):
    numeric_representation: int = 1
    first_weekday: int = 0
    year_zero: int = 0
    year_names: list[str] = []


class _Clock(_Camel):
    hours_in_day: int = 24
    minutes_in_hour: int = HOUR
    seconds_in_minute: int = 60


class _Calendar(_Camel):
    months: list[_Month]
    id: str = ""
    name: str = ""
    current_date: _Day | None = None
    leap_year: _LeapYear = field(default_factory=_LeapYear)
    weekdays: list[_Named] = []
    year: _Year = field(default_factory=_Year)
    moons: list[_Moon] = []
    seasons: list[_Season] = []
    time: _Clock = field(default_factory=_Clock)

    def days_before(self, year: int, months: Sequence[Month]) -> int:
        """Count the days of these months from its year zero, with the leap days that the tool gains or loses."""
        zero, rule = self.year.year_zero, self.leap_year
        leaps = rule.count_before(year) - rule.count_before(zero)
        if year >= zero:
            leaps = abs(leaps)
        if zero == 0 and (year > 0 or (year < 0 and not rule.holds(year))):
            leaps += 1
        elif zero != 0 and year < zero and year <= 0 and rule.holds(year):
            leaps -= 1
        leap_days = sum(leap.days for month in months for leap in month.leaps)
        return (year - zero) * sum(month.days for month in months) + leaps * leap_days


class _NoteData(_Camel):
    start_date: _Day
    repeats: int = _ONCE


class _OwnFlags(_Camel):
    note_data: _NoteData | None = None


class _Flags(Struct):
    own: _OwnFlags = field(default_factory=_OwnFlags, name=_MODULE)


class _Note(_Named):
    title: str = ""
    flags: _Flags = field(default_factory=_Flags)
    ownership: dict[str, Any] = {}


class SimpleCalendarFile(Struct):
    calendar: _Calendar | None = None
    calendars: list[_Calendar] = []
    notes: list[_Note] | dict[str, list[_Note]] = []  # by calendar, in a full export

    def carried(self, pick: str | None) -> Carried:
        calendar = self._picked(pick)
        notes = self.notes.get(calendar.id, []) if isinstance(self.notes, dict) else self.notes
        check_counts(calendar.months, calendar.weekdays, calendar.seasons, moons=calendar.moons, notes=notes)
        today = calendar.current_date or _Day(calendar.year.numeric_representation)
        months = [_month(month, calendar.leap_year) for month in calendar.months]
        result = Carried("Simple Calendar", months, [day.name for day in calendar.weekdays], today.date)
        result.check_today()
        in_week = [month for month in months if not month.is_festival]
        result.start_week(today.year, calendar.year.first_weekday + calendar.days_before(today.year, in_week))
        for moon in paced(calendar.moons):
            _carry_moon(moon, calendar, result)
        _compare_counts(calendar, result)
        if not (has_our_clock := calendar.time == _Clock()):
            result.leave("its own length of day: a day here has 24 hours")
        for season in calendar.seasons:
            sun = (season.sunrise_time // 60, season.sunset_time // 60) if has_our_clock else None
            result.add_season(season.name, season.starting_month, season.starting_day + 1, sun)
        for note in notes:
            _carry_note(note, result)
        for month in calendar.months:
            if month.numeric_representation_offset:
                result.ask_to_leave("days that are not numbered from 1", month.name)
        if calendar.year.year_names:
            result.leave("the names of years")
        return result

    def _picked(self, pick: str | None) -> _Calendar:
        every = [self.calendar] if self.calendar else self.calendars
        if len(every) > MOST_CALENDARS:
            raise Refusal(f"A file has up to {MOST_CALENDARS} calendars, and that has {len(every):,}.")
        names = {str(number): tidy_name(calendar.name, "") for number, calendar in enumerate(every, start=1)}
        key = name_key(pick or "")
        chosen = [number for number, name in names.items() if not pick or key in (number, name_key(name))]
        if len(chosen) == 1:
            return every[int(chosen[0]) - 1]
        choices = {f"{number}. {name}": {"pick": number} for number, name in names.items()}
        raise Question(f"That file has {len(every)} calendars. Which one?", choices)


def _month(month: _Month, leap_year: _LeapYear) -> Month:
    terms = leap_year.terms
    in_leap_years = month.number_of_leap_year_days
    more = 0 if in_leap_years is None else in_leap_years - month.number_of_days
    return Month(
        month.name,
        month.number_of_days,
        (Leap(more, terms),) if terms and more else (),
        month.intercalary and not month.intercalary_include,
        None if month.starting_weekday is None else month.starting_weekday - 1,
    )


def _miscount(year: int, calendar: _Calendar, result: Carried) -> int:
    """Return how far the tool's count of days is ahead of ours, in that year."""
    return calendar.days_before(year, result.calendar.months) - result.calendar.years.days.before(year)


def _compare_counts(calendar: _Calendar, result: Carried) -> None:
    this_year = result.today.year
    for year in range(this_year + 1, this_year + _YEARS_COMPARED + 1):
        if _miscount(year, calendar, result) != _miscount(this_year, calendar, result):
            result.ask_to_leave(f"the jump that its weekdays and moons make at the start of year {year}")
            return


def _carry_moon(moon: _Moon, calendar: _Calendar, result: Carried) -> None:
    first = moon.first_new_moon
    if max(abs(first.year), abs(first.day)) > LARGEST_YEAR:
        result.ask_to_leave("moons whose first new moon is on no date", moon.name)
        return
    # The tool takes the nearest month that there is, and lets the day run past that month's end.
    month = min(max(first.month, 0), len(calendar.months) - 1)
    icons = [phase.icon for phase in moon.phases]
    before_new = moon.phases[: icons.index("new")] if "new" in icons else []
    into_month = max(first.day, 0) - moon.cycle_day_adjust + sum(phase.length for phase in before_new)
    start = result.calendar.day_of(Date(first.year, month, 1))
    start += _miscount(first.year, calendar, result) - _miscount(result.today.year, calendar, result)
    new_on = start + centred(into_month, moon.cycle_length)

    leap_year, new_after, reset = calendar.leap_year, into_month + 0.5 - JUST_UNDER, None
    if first.year_reset == "x-years" and first.year_x:
        reset = MoonReset("years", abs(first.year_x), month, new_after)
    elif first.year_reset == "leap-year" and leap_year.rule == "gregorian":
        reset = MoonReset("gregorian leap years", 4, month, new_after)
    elif first.year_reset == "leap-year" and leap_year.terms:
        reset = MoonReset("leap years", abs(leap_year.custom_mod), month, new_after)
    if reset and (leap_year.starting_year or result.today.year < 0):
        result.ask_to_leave("a moon's exact reset, before year 0 or where leap years have a start", moon.name)
    result.add_moon(moon.name, moon.cycle_length, new_on, reset)


def _carry_note(note: _Note, result: Carried) -> None:
    data, name = note.flags.own.note_data, note.name or note.title
    level = note.ownership.get("default")
    is_public = isinstance(level, int) and level >= _CAN_READ
    if data and data.repeats == _YEARLY:
        result.add_holiday(name, data.start_date.month, data.start_date.day + 1, is_public=is_public)
    elif data and data.repeats == _ONCE:
        result.add_note(name, data.start_date.date, is_public=is_public)
    else:
        result.leave("notes that repeat weekly or monthly, or are in an old form", name)
