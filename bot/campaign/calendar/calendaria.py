"""A calendar of Calendaria, for Foundry: alone, or in an export of its settings."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct, field

from bot.budget import spend
from bot.campaign.calendar.carrying import Carried, centred, check_counts, leap_terms
from bot.campaign.calendar.model import Date
from bot.campaign.calendar.years import GREGORIAN, Leap, LeapTerm, Month
from bot.campaign.clock.units import HOUR
from bot.reading.sizes import paced

T = TypeVar("T")

_USUAL_PHASES = 8


class _Camel(Struct, rename="camel"):
    pass


class _Day(_Camel):
    """A date whose month and day count from 0."""

    year: int = 0
    month: int | None = None
    day_of_month: int | None = None
    day: int | None = None  # from 1, in older files

    @property
    def date(self) -> Date:
        day = (self.day or 1) if self.day_of_month is None else self.day_of_month + 1
        return Date(self.year, self.month or 0, day)


class _Named(_Camel):
    name: str = ""

    @property
    def title(self) -> str:
        """Its name. The module's own calendars have keys of its translations, which end in the English one."""
        if not self.name.startswith("CALENDARIA."):
            return self.name
        return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.name.rpartition(".")[2])


class _Month(_Named):
    days: int = 0
    leap_days: int | None = None  # its whole length, in a leap year
    type: str | None = None
    starting_weekday: int | None = None
    weekdays: dict[str, _Named] | list[_Named] | None = None


class _Months(_Camel):
    values: dict[str, _Month] | list[_Month] = []


class _Days(_Camel):
    values: dict[str, _Named] | list[_Named] = []
    days_per_year: int | None = None
    hours_per_day: int = 24
    minutes_per_hour: int = HOUR


class _LeapYear(_Camel):
    leap_start: int = 0
    leap_interval: int = 0


class _Years(_Camel):
    year_zero: int = 0
    first_weekday: int | None = None
    leap_year: _LeapYear | None = None
    names: list[Any] = []


class _LeapRule(_Camel):
    rule: str = "none"
    interval: int | None = None
    start: int | None = None
    pattern: str | None = None


class _Phase(_Camel):
    icon: str | None = None
    start: float = 0


class _Moon(_Named):
    cycle_length: float = 0
    cycle_day_adjust: float = 0
    reference_date: _Day = field(default_factory=lambda: _Day(year=1))
    reference_phase: int = 0
    phases: dict[str, _Phase] | list[_Phase] = []
    phase_mode: str = "fixed"
    anchor_phases: dict[str, Any] | list[Any] = []


class _Season(_Named):
    month_start: int | None = None
    day_start: int | None = None  # of the month, or with none, of the year
    duration: int | None = None


class _Seasons(_Camel):
    values: dict[str, _Season] | list[_Season] = []
    type: str = "dated"
    offset: int = 0


class _Festival(_Named):
    month: int | None = None
    day_of_month: int | None = None
    day: int | None = None  # in older files, where it and the month count from 1
    day_of_year: int | None = None
    duration: int = 1
    counts_for_weekday: bool = True
    leap_year_only: bool = False
    condition_tree: dict[str, Any] | None = None
    visibility: str = "visible"


class _NoteData(_Camel):
    start_date: _Day | None = None
    repeat: str = "never"
    repeat_interval: int = 1
    condition_tree: dict[str, Any] | None = None
    visibility: str | None = None
    gm_only: bool | None = None  # in older files


class _Note(_NoteData):
    name: str = ""
    system: _NoteData | None = None  # older files have these fields in the note itself


class CalendariaCalendar(_Camel):
    days: _Days
    months: _Months | None = None
    years: _Years = field(default_factory=_Years)
    leap_year_config: _LeapRule | None = None
    moons: dict[str, _Moon] | list[_Moon] = []
    seasons: _Seasons | None = None
    festivals: dict[str, _Festival] | list[_Festival] = []
    eras: dict[str, _Named] | list[_Named] = []
    cycles: dict[str, Any] | list[Any] = []
    daylight: dict[str, Any] = {}
    weather: dict[str, Any] = {}
    current_date: _Day | None = None
    notes: list[_Note] = []

    def carried(self, more_notes: Sequence[_Note] = ()) -> Carried:
        notes = more_notes or self.notes
        months, seasons = _listed((self.months or _Months()).values), self.seasons or _Seasons()
        weekdays = [day.title for day in paced(_listed(self.days.values))]
        check_counts(
            months,
            weekdays,
            seasons.values,
            moons=self.moons,
            festivals=self.festivals,
            notes=notes,
            eras=self.eras,
        )
        length, terms = self.days.days_per_year or 365, self._leap_terms()
        months = months or [_Month("Day", length, length + 1)]
        year, month, day = (self.current_date or _Day()).date
        today = Date(self.years.year_zero + year, month, day)  # no other year in the file counts from there
        result = Carried("Calendaria", [_month(each, terms) for each in months], weekdays, today)
        result.check_today()
        result.start_week(self.years.year_zero, self.years.first_weekday or 0)
        _carry_weeks(months, result)
        if any(month.leaps for month in result.calendar.months):
            _compare_votes(terms, result)
        for moon in paced(_listed(self.moons)):
            _carry_moon(moon, result)
        _carry_seasons(seasons, self.years.year_zero, result)
        for festival in paced(_listed(self.festivals)):
            _carry_festival(festival, months, result)
        for note in paced(notes):
            _carry_note(note.name, note.system or note, result)
        self._list_the_rest(result)
        return result

    def _leap_terms(self) -> tuple[LeapTerm, ...]:
        config, plain = self.leap_year_config or _LeapRule(), self.years.leap_year
        start = config.start or 0
        if config.rule == "gregorian":
            return tuple(replace(term, offset=start) for term in GREGORIAN)
        if config.rule == "simple" and config.interval:
            return (LeapTerm(config.interval, offset=start),)
        if config.rule == "custom" and config.pattern:
            return tuple(sorted(leap_terms(config.pattern, start), key=lambda term: -term.every))
        if config.rule == "none" and plain and plain.leap_interval:
            return (LeapTerm(plain.leap_interval, offset=plain.leap_start),)
        return ()

    def _list_the_rest(self, result: Carried) -> None:
        for era in _listed(self.eras):
            result.leave("eras", era.title)
        has_our_clock = (self.days.hours_per_day, self.days.minutes_per_hour) == (24, HOUR)
        for why, applies in (
            ("its cycles", self.cycles),
            ("the names of years", self.years.names),
            ("its hours of daylight: give `seasons` a dawn and dusk", self.daylight.get("enabled")),
            ("its weather: give zones a `climate`", self.weather.get("zones")),
            ("its own length of day: a day here has 24 hours", not has_our_clock),
        ):
            if applies:
                result.leave(why)


class CalendariaFile(_Camel):
    calendar_data: CalendariaCalendar
    notes: list[_Note] = []

    def carried(self) -> Carried:
        return self.calendar_data.carried(self.notes)


def _listed(entries: dict[str, T] | list[T] | None) -> list[T]:
    """Return a collection's entries. Newer files key them by id."""
    return list(entries.values()) if isinstance(entries, dict) else entries or []


def _month(month: _Month, terms: tuple[LeapTerm, ...]) -> Month:
    more = 0 if month.leap_days is None else month.leap_days - month.days
    leaps = (Leap(more, terms),) if terms and more else ()
    return Month(month.title, month.days, leaps, month.type == "intercalary")


def _compare_votes(terms: tuple[LeapTerm, ...], result: Carried) -> None:
    """Ask if the years differ: the module lets every term that fits vote, where our first decides."""
    years = np.arange(result.calendar.years.cycle)
    votes = sum(((years - term.offset) % term.every == 0) * (1 if term.is_leap else -1) for term in terms)
    if not np.array_equal(votes > 0, Leap(1, terms).holds(years)):
        result.ask_to_leave("the years in which the terms of its leap rule cancel out")


def _carry_weeks(months: Sequence[_Month], result: Carried) -> None:
    calendar, carried = result.calendar, []
    for place, (month, ours) in enumerate(zip(months, calendar.months, strict=True)):
        own_week = tuple(day.title for day in paced(_listed(month.weekdays)))
        if own_week not in ((), calendar.weekdays) and not ours.is_festival:
            result.ask_to_leave("a month's own week", ours.name)
        first = None
        if month.starting_weekday is not None and calendar.weekdays:
            # The module takes the year's festival days so far off even a fixed first weekday.
            festivals = [each for each in calendar.months[:place] if each.is_festival]
            first = (month.starting_weekday - sum(each.days for each in festivals)) % len(calendar.weekdays)
            if any(each.leaps for each in festivals):
                result.ask_to_leave("the first weekday, in leap years, of", ours.name)
        carried.append(replace(ours, first_weekday=first))
    result.calendar = replace(calendar, months=tuple(carried))


def _carry_moon(moon: _Moon, result: Carried) -> None:
    reference, cycle = moon.reference_date.date, moon.cycle_length
    if moon.phase_mode == "randomized" or not result.has(reference._replace(day=1)):
        result.ask_to_leave("moons whose phases are random, or start on no date", moon.title)
        return
    if moon.anchor_phases:
        result.ask_to_leave("the phases that are fixed to dates, of", moon.title)
    phases = _listed(moon.phases) or [_Phase(start=n / _USUAL_PHASES) for n in range(_USUAL_PHASES)]
    new = next((phase.start for phase in phases if "newmoon" in (phase.icon or "")), 0)
    at_reference = phases[moon.reference_phase].start if 0 <= moon.reference_phase < len(phases) else 0
    start = result.calendar.day_of(reference._replace(day=1)) + reference.day - 1
    age = (at_reference - new) * cycle + moon.cycle_day_adjust
    # The module names phases by whole days of age, which can put off the full moon by part of a day.
    delay = max(0, (0.5 - cycle / 2) % 1 - 0.5)
    result.add_moon(moon.title, cycle, centred(start - age + delay, cycle))


def _carry_seasons(seasons: _Seasons, year_zero: int, result: Carried) -> None:
    calendar, entries = result.calendar, _listed(seasons.values)
    today = calendar.day_of(result.today)
    lengths = [season.duration or int(calendar.mean_year) // len(entries) for season in entries]
    if seasons.type == "periodic" and entries and abs(sum(lengths) - calendar.mean_year) >= 1:
        result.leave("seasons that drift through the year")
        return
    for place, season in enumerate(entries):
        if seasons.type == "periodic":  # its latest start
            first = calendar.years.days.before(year_zero) + seasons.offset + sum(lengths[:place])
            _, month, day = calendar.date_of(today - (today - first) % sum(lengths))
        elif season.month_start is None:
            month, day = _in_common_year(season.day_start or 0, calendar.months)
        else:
            month, day = season.month_start, (season.day_start or 0) + 1
        result.add_season(season.title, month, day, None)


def _in_common_year(days_into_it: int, months: Sequence[Month]) -> tuple[int, int]:
    for place, month in enumerate(months):
        if days_into_it < month.days:
            return place, days_into_it + 1
        days_into_it -= month.days
    return -1, 0


def _carry_festival(festival: _Festival, months: Sequence[_Month], result: Carried) -> None:
    if festival.day_of_year is not None:
        month, day = _in_common_year(festival.day_of_year, result.calendar.months)
    elif festival.day_of_month is None:
        month, day = (festival.month or 0) - 1, festival.day or 0
    else:
        month, day = festival.month or 0, festival.day_of_month + 1
    is_known = 0 <= month < len(months)
    if is_known and not festival.counts_for_weekday and months[month].type != "intercalary":
        result.ask_to_leave("the pause in the week, within a month, for", festival.title)
    comes_every_year = is_known and day <= months[month].days
    tested = _fixed_fields(festival.condition_tree).keys() - {"isLeapYear"}
    is_by_date = tested in (set(), {"month", "day"}, {"dayOfYear"})
    if not is_by_date or (festival.leap_year_only and comes_every_year):
        result.leave("events with no fixed date", festival.title)
        return
    if festival.duration > 1:
        result.leave("all but the first day of", festival.title)
    result.add_holiday(festival.title, month, day, is_public=festival.visibility == "visible")


def _carry_note(name: str, note: _NoteData, result: Carried) -> None:
    is_public = note.visibility == "visible" or (note.visibility is None and note.gm_only is False)
    start = note.start_date.date if note.start_date else None
    match _fixed_fields(note.condition_tree):
        case {"year": int(year), "month": int(month), "day": int(day), **others} if not others:
            result.add_note(name, Date(year, month - 1, day), is_public=is_public)
        case {"month": int(month), "day": int(day), **others} if not others:
            result.add_holiday(name, month - 1, day, is_public=is_public)
        case fixed if start and fixed.keys() <= {"date"} and note.repeat == "never":
            result.add_note(name, start, is_public=is_public)
        case fixed if start and not fixed and (note.repeat, note.repeat_interval) == ("yearly", 1):
            result.add_holiday(name, start.month, start.day, is_public=is_public)
        case _:
            result.leave("events with no fixed date", name)


def _fixed_fields(tree: dict[str, Any] | None) -> dict[str, object]:
    """Return the fields that a tree of conditions fixes, with their values. Any other condition is "other"."""
    fixed, waiting = dict[str, object](), [tree] if tree else []
    for node in waiting:
        spend()
        match node:
            case {"mode": "and", "children": list(children)}:
                waiting += children
            case {"op": "==", "field": str(name), "value": value}:
                fixed[name] = value
            case _:
                fixed["other"] = None
    return fixed
