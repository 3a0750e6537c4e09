"""An export of Simple Calendar, for Foundry."""

from typing import Any

from msgspec import Struct, field

from bot.campaign.calendar.carrying import Carried, check_counts, tidy_name
from bot.campaign.calendar.model import Date
from bot.campaign.calendar.soundness import LARGEST_YEAR, has_date
from bot.campaign.calendar.years import Leap, LeapTerm, Month
from bot.campaign.clock.units import HOUR
from bot.reading.names import name_key
from bot.reply import Question, Refusal

MOST_CALENDARS = 100  # in one file

_MODULE = "foundryvtt-simple-calendar"
_ONCE, _YEARLY = 0, 3  # how a note repeats
_CAN_READ = 2  # a level of Foundry's ownership
_GREGORIAN = (LeapTerm(400), LeapTerm(100, is_leap=False), LeapTerm(4))


class _Camel(Struct, rename="camel"):
    pass


class _Day(_Camel):
    """A date whose month and day count from 0."""

    year: int = 0
    month: int = 0
    day: int = 0
    year_reset: str = "none"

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


class _Moon(_Named):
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
        result.start_week(calendar.year.year_zero, calendar.year.first_weekday)
        for moon in calendar.moons:
            _carry_moon(moon, result)
        if not (has_our_clock := calendar.time == _Clock()):
            result.leave("its own length of day: a day here has 24 hours")
        for season in calendar.seasons:
            sun = (season.sunrise_time // 60, season.sunset_time // 60) if has_our_clock else None
            result.add_season(season.name, season.starting_month, season.starting_day + 1, sun)
        for note in notes:
            _carry_note(note, result)
        for month in calendar.months:
            if month.numeric_representation_offset:
                result.leave("days that are not numbered from 1", month.name)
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
    custom = (LeapTerm(leap_year.custom_mod),) if leap_year.custom_mod else ()
    terms = {"gregorian": _GREGORIAN, "custom": custom}.get(leap_year.rule)
    in_leap_years = month.number_of_leap_year_days
    more = 0 if in_leap_years is None else in_leap_years - month.number_of_days
    return Month(
        month.name,
        month.number_of_days,
        (Leap(more, terms),) if terms and more else (),
        month.intercalary and not month.intercalary_include,
        None if month.starting_weekday is None else month.starting_weekday - 1,
    )


def _carry_moon(moon: _Moon, result: Carried) -> None:
    first = moon.first_new_moon
    if abs(first.year) > LARGEST_YEAR or not has_date(result.calendar, first.month, first.day + 1):
        result.leave("moons whose first new moon is on no date", moon.name)
        return
    if first.year_reset != "none":
        result.leave("the yearly reset of the moon", moon.name)
    # Its phases start at the moment that they name, where ours are centred on it.
    new_on = result.calendar.day_of(first.date) + 0.5 - moon.cycle_day_adjust
    result.add_moon(moon.name, moon.cycle_length, new_on)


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
