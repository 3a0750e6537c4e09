"""An export of Fantasy-Calendar."""

import itertools
import re
from collections.abc import Sized
from dataclasses import replace
from typing import Any

from msgspec import Struct, field

from bot.budget import spend
from bot.campaign.calendar.carrying import JUST_UNDER, Carried, check_counts, leap_terms
from bot.campaign.calendar.model import Calendar, Date
from bot.campaign.calendar.soundness import MOST_MONTHS, check_count
from bot.campaign.calendar.years import Leap, LeapTerm, Month
from bot.campaign.clock.units import HOUR
from bot.reading.sizes import paced

_EQUALS = "0"  # the first of a condition's comparisons


class _Timespan(Struct):
    name: str
    length: int
    type: str = "month"
    interval: int | str = 1
    offset: int = 0
    week: list[str] | None = None


class _LeapDay(Struct):
    timespan: int
    interval: int | str
    name: str = ""
    intercalary: bool = False
    day: int = 0
    offset: int = 0
    adds_week_day: bool = False
    cyclic_interval: bool = (
        False  # then `interval` lists the leap years of a cycle, and `offset` is its length
    )

    @property
    def terms(self) -> tuple[LeapTerm, ...]:
        terms = leap_terms(str(self.interval), self.offset)
        if not self.cyclic_interval:
            return terms
        years = [term.every for term in terms]
        return tuple(LeapTerm(max(self.offset, min(years), 1), offset=year) for year in years)

    @property
    def is_apart(self) -> bool:
        return self.intercalary and not self.adds_week_day


class _Year(Struct):
    timespans: list[_Timespan]
    global_week: list[str] = []
    first_day: int = 1
    overflow: bool = True
    leap_days: list[_LeapDay] = []


class _Moon(Struct):
    name: str = ""
    cycle: float | None = None
    shift: float | None = None
    custom_phase: bool = False
    hidden: bool = False
    granularity: int | None = None  # how many phases it shows
    cycle_rounding: str | None = None

    @property
    def new_on(self) -> float:
        """The middle of the phase that the site shows as new, in days from its epoch."""
        cycle, shift = self.cycle or 0, self.shift or 0
        half_a_phase = cycle / self.granularity / 2 if self.granularity else 0.5
        if self.cycle_rounding == "floor":
            return shift + half_a_phase - JUST_UNDER
        return shift - half_a_phase if self.cycle_rounding == "ceil" else shift


class _Time(Struct):
    hour: int = 0
    minute: int = 0


class _Season(Struct):
    name: str = ""
    time: dict[str, _Time] = {}
    timespan: int | None = None
    day: int | None = None
    transition_length: float | None = None
    duration: float | None = None


class _SeasonSettings(Struct):
    periodic_seasons: bool = False
    season_offset: float = 0
    enable_weather: bool = False


class _Seasons(Struct):
    data: list[_Season] = []
    global_settings: _SeasonSettings = field(default_factory=_SeasonSettings)


class _Clock(Struct):
    hours: int | None = None
    minutes: int | None = None


class _Day(Struct):
    year: int
    timespan: int
    day: int  # from 1, counting the month's leap days that are outside the week


class _Era(Struct):
    name: str = ""
    date: dict[str, Any] = {}
    settings: dict[str, Any] = {}


class _Static(Struct):
    year_data: _Year
    moons: list[_Moon] = []
    seasons: _Seasons = field(default_factory=_Seasons)
    clock: _Clock = field(default_factory=_Clock)
    eras: list[_Era] = []
    cycles: dict[str, Any] = {}
    settings: dict[str, Any] = {}


class _EventData(Struct):
    conditions: list[list[Any]] = []
    has_duration: bool = False


class _Event(Struct):
    name: str = ""
    data: _EventData = field(default_factory=_EventData)
    settings: dict[str, Any] = {}


class FantasyCalendarFile(Struct):
    static_data: _Static
    dynamic_data: _Day
    events: list[_Event] = []

    def carried(self) -> Carried:
        static, now, year = self.static_data, self.dynamic_data, self.static_data.year_data
        others: dict[str, Sized] = {"moons": static.moons, "events": self.events, "eras": static.eras}
        check_counts(year.timespans, year.global_week, static.seasons.data, **others)
        check_count(len(year.leap_days), MOST_MONTHS, "leap days")
        has_year_zero = static.settings.get("year_zero_exists")
        # With no year zero, the site's rules take the year -1 for it.
        is_before_the_gap = now.year < 0 and not has_year_zero
        layout = _Layout(year, years_early=int(is_before_the_gap))
        result = Carried("Fantasy-Calendar", layout.months, year.global_week, Date(now.year, 0, 1))
        result.today = layout.date(now, result.calendar)
        result.check_today()
        if is_before_the_gap:
            result.ask_to_leave("its step from the year -1 to 1: here, the year 0 comes between them")
        first_year = 0 if has_year_zero or is_before_the_gap else 1
        days_cut, weekdays_cut = _cut_by_eras(static.eras, layout, result)
        result.start_week(first_year, year.first_day - 1 - weekdays_cut)
        # The site works its epoch out from the date, so the one in the file may be stale.
        epoch_starts = result.calendar.years.days.before(first_year) + days_cut
        for moon in static.moons:
            if moon.hidden or moon.custom_phase or static.settings.get("hide_moons"):
                result.ask_to_leave("moons that are hidden or have their own list of phases", moon.name)
            else:
                result.add_moon(moon.name, moon.cycle or 0, epoch_starts + moon.new_on)
        _carry_seasons(static, layout, epoch_starts, result)
        for event in self.events:
            _carry_event(event, layout, static.settings, result)
        _ask_about_months(static, result)
        _list_the_rest(static, result)
        return result


class _Layout:
    """The site's timespans as months. A leap day outside the week is a festival, before or after its month."""

    def __init__(self, year: _Year, years_early: int) -> None:
        self.months = list[Month]()
        self._years_early = years_early
        self._places = dict[int, int]()  # of each timespan's own month
        self._apart = dict[
            int, list[tuple[int, int]]
        ]()  # its festivals: how many days precede each, and its place
        for number, span in enumerate(year.timespans):
            own = [leap for leap in year.leap_days if leap.timespan == number]
            days, first = span.length, None if year.overflow else 0
            leaps = [self._leap(1, leap.terms) for leap in own if not leap.is_apart]
            if str(span.interval) != "1":
                days, own = 0, []
                leaps = [self._leap(span.length, leap_terms(str(span.interval), span.offset))]
            apart = sorted((leap for leap in own if leap.is_apart), key=lambda leap: leap.day)
            self._apart[number] = [self._festival(leap, span) for leap in apart if leap.day <= 0]
            self._places[number] = len(self.months)
            self.months.append(Month(span.name, days, tuple(leaps), span.type == "intercalary", first))
            self._apart[number] += [self._festival(leap, span) for leap in apart if leap.day > 0]

    def date(self, day: _Day, calendar: Calendar) -> Date:
        """Return our date for one of the site's."""
        spend()
        number = day.day
        for days_before, festival in self._apart.get(day.timespan, ()):
            if number > days_before and calendar.length(day.year, festival):
                number -= 1
                if number == days_before:
                    return Date(day.year, festival, 1)
        return Date(day.year, self._places.get(day.timespan, -1), number)

    def yearly(self, timespan: int, day: int, calendar: Calendar) -> tuple[int, int]:
        """Return the month and day that the site's mean in a common year, or else the leap day that they mean."""
        spend()
        month = self._places.get(timespan, -1)
        for days_before, festival in self._apart.get(timespan, ()):
            is_last = days_before >= calendar.months[month].days
            if day > days_before and (is_last or all(each[festival] for each in calendar.years.lengths)):
                day -= 1
                if day == days_before:
                    return festival, 1
        return month, day

    def _festival(self, leap: _LeapDay, span: _Timespan) -> tuple[int, int]:
        self.months.append(Month(leap.name, 0, (self._leap(1, leap.terms),), is_festival=True))
        return min(max(leap.day, 0), span.length), len(self.months) - 1

    def _leap(self, days: int, terms: tuple[LeapTerm, ...]) -> Leap:
        return Leap(days, tuple(replace(term, offset=term.offset - self._years_early) for term in terms))


def _cut_by_eras(eras: list[_Era], layout: _Layout, result: Carried) -> tuple[int, int]:
    """Return the days, and the weekdays, that were lost where past eras ended a year early."""
    calendar, days, weekdays = result.calendar, 0, 0
    for era in eras:
        if era.settings.get("starting_era"):
            continue
        if era.settings.get("restart"):
            result.ask_to_leave("eras that number the years anew", era.name)
        if not era.settings.get("ends_year"):
            continue
        match era.date:
            case {"year": int(year), "timespan": int(timespan), "day": int(day)}:
                last = layout.date(_Day(year, timespan, day), calendar)
            case _:
                continue
        if not (0 < last.year < result.today.year and result.has(last)):
            result.ask_to_leave("eras that end a year early", era.name)
            continue
        for month in range(last.month, len(calendar.months)):
            lost = calendar.length(last.year, month) - (last.day if month == last.month else 0)
            days += lost
            weekdays += 0 if calendar.months[month].is_festival else lost
    return days, weekdays


def _carry_seasons(static: _Static, layout: _Layout, epoch_starts: int, result: Carried) -> None:
    calendar, settings = result.calendar, static.seasons.global_settings
    lengths = [(each.transition_length or 0) + (each.duration or 0) for each in static.seasons.data]
    round_of_seasons, has_our_clock = sum(lengths), _has_our_clock(static)
    is_periodic = settings.periodic_seasons and bool(lengths)
    if is_periodic and not abs(round_of_seasons - calendar.years.days.before(1000) / 1000) <= 1:
        result.leave("seasons that drift through the year")
        return
    for place, season in enumerate(static.seasons.data):
        timespan = -1 if season.timespan is None else season.timespan
        month, day = layout.yearly(timespan, season.day or 0, calendar)
        if is_periodic:  # its latest start
            today = calendar.day_of(result.today)
            first = epoch_starts + settings.season_offset + sum(lengths[:place])
            _, month, day = calendar.date_of(round(today - (today - first) % round_of_seasons))
        rise, set_ = (season.time.get(key, _Time()) for key in ("sunrise", "sunset"))
        sun = (rise.hour * HOUR + rise.minute, set_.hour * HOUR + set_.minute)
        result.add_season(season.name, month, day, sun if has_our_clock else None)


def _carry_event(event: _Event, layout: _Layout, settings: dict[str, Any], result: Carried) -> None:
    fixed = _fixed_parts(event.data.conditions)
    is_hidden = settings.get("hide_events") or event.settings.get("hide") or event.settings.get("hide_full")
    if not {"Month", "Day"} <= fixed.keys():
        result.leave("events with no fixed date", event.name)
        return
    if event.data.has_duration:
        result.leave("all but the first day of", event.name)
    if "Year" not in fixed:
        month, day = layout.yearly(fixed["Month"], fixed["Day"], result.calendar)
        result.add_holiday(event.name, month, day, is_public=not is_hidden)
        return
    date = layout.date(_Day(fixed["Year"], fixed["Month"], fixed["Day"]), result.calendar)
    if settings.get("only_reveal_today") or (settings.get("only_backwards") and date >= result.today):
        is_hidden = True
    result.add_note(event.name, date, is_public=not is_hidden)


def _fixed_parts(conditions: list[list[Any]]) -> dict[str, int]:
    """Return the year, month and day that the conditions fix, or nothing if they say anything else."""
    fixed: dict[str, int] = {}
    for condition in paced(conditions):
        match condition:
            case ["&&"]:
                continue
            case ["Date" | "Year" | "Month" | "Day" as part, test, list(values)] if str(test) == _EQUALS:
                parts = ("Year", "Month", "Day") if part == "Date" else (part,)
                are_numbers = all(re.fullmatch(r"-?\d{1,9}", str(value)) for value in paced(values))
                if len(values) < len(parts) or not are_numbers:
                    return {}
                fixed |= zip(parts, map(int, values), strict=False)
            case _:
                return {}
    return fixed


def _has_our_clock(static: _Static) -> bool:
    return (static.clock.hours or 24, static.clock.minutes or HOUR) == (24, HOUR)


def _overlap_in_year_zero(terms: tuple[LeapTerm, ...]) -> bool:
    """Whether terms such as `7,3` meet in the year 0. The site then shows a day that it does not count."""
    intervals = sorted(term.every for term in terms if term.every and term.offset % term.every == 0)
    return any(longer % shorter for shorter, longer in itertools.pairwise(intervals))


def _ask_about_months(static: _Static, result: Carried) -> None:
    year = static.year_data
    for number, span in enumerate(year.timespans):
        own = [leap for leap in year.leap_days if leap.timespan == number]
        longest = span.length + sum(not leap.is_apart for leap in own)
        for leap in own:
            if str(span.interval) != "1":
                result.ask_to_leave("the leap days of a leap month", leap.name)
            elif static.settings.get("year_zero_exists") and _overlap_in_year_zero(leap.terms):
                result.ask_to_leave("how its weekdays and moons count the year 0's leap day", leap.name)
            elif leap.adds_week_day:
                result.ask_to_leave("the extra weekday of", leap.name)
            elif leap.is_apart and 0 < leap.day < longest:
                result.ask_to_leave(
                    "the place within its month of a leap day, which would follow it", leap.name
                )
        if span.week and span.week != year.global_week and span.type != "intercalary":
            result.ask_to_leave("a month's own week", span.name)


def _list_the_rest(static: _Static, result: Carried) -> None:
    for era in static.eras:
        result.leave("eras", era.name)
    for why, applies in (
        ("its cycles", static.cycles.get("data")),
        ("its weather: give zones a `climate`", static.seasons.global_settings.enable_weather),
        ("its own length of day: a day here has 24 hours", not _has_our_clock(static)),
    ):
        if applies:
            result.leave(why)
