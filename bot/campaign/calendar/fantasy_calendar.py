"""An export of Fantasy-Calendar."""

import re
from collections.abc import Iterator, Sized
from typing import Any

from msgspec import Struct, field

from bot.campaign.calendar.carrying import Carried, check_counts, tidy_name
from bot.campaign.calendar.model import Date
from bot.campaign.calendar.soundness import MOST_LEAP_TERMS, MOST_MONTHS, check_count
from bot.campaign.calendar.years import Leap, LeapTerm, Month
from bot.campaign.clock.units import HOUR
from bot.markdown import quoted
from bot.reading.sizes import paced
from bot.reply import Refusal

_EQUALS = "0"  # the first of a condition's comparisons
_LONGEST_RULE = 20 * MOST_LEAP_TERMS  # in characters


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


class _Static(Struct):
    year_data: _Year
    moons: list[_Moon] = []
    seasons: _Seasons = field(default_factory=_Seasons)
    clock: _Clock = field(default_factory=_Clock)
    eras: list[dict[str, Any]] = []
    cycles: dict[str, Any] = {}
    settings: dict[str, Any] = {}


class _Now(Struct):
    year: int
    timespan: int
    day: int
    epoch: int | None = None


class _EventData(Struct):
    conditions: list[list[Any]] = []
    has_duration: bool = False


class _Event(Struct):
    name: str = ""
    data: _EventData = field(default_factory=_EventData)
    settings: dict[str, Any] = {}


class FantasyCalendarFile(Struct):
    static_data: _Static
    dynamic_data: _Now
    events: list[_Event] = []

    def carried(self) -> Carried:
        static, now, year = self.static_data, self.dynamic_data, self.static_data.year_data
        others: dict[str, Sized] = {"moons": static.moons, "events": self.events, "eras": static.eras}
        check_counts(year.timespans, year.global_week, static.seasons.data, **others)
        check_count(len(year.leap_days), MOST_MONTHS, "leap days")
        months, places = list[Month](), dict[int, int]()
        for place, month in _months(year):
            if place is not None:
                places[place] = len(months)
            months.append(month)
        today = Date(now.year, places.get(now.timespan, -1), now.day)
        result = Carried("Fantasy-Calendar", months, year.global_week, today)
        first_year = 0 if static.settings.get("year_zero_exists") else 1
        result.start_week(first_year, year.first_day - 1)
        epoch_starts = result.calendar.years.days.before(first_year)
        if now.epoch is not None and (counted := result.calendar.day_of(today) - now.epoch) != epoch_starts:
            result.leave("its count of days, which its months do not add up to, so check today's weekday")
            epoch_starts = counted
        for moon in static.moons:
            if moon.hidden or moon.custom_phase or static.settings.get("hide_moons"):
                result.leave("moons that are hidden or have their own list of phases", moon.name)
            else:
                result.add_moon(moon.name, moon.cycle or 0, epoch_starts + (moon.shift or 0))
        _carry_seasons(static, places, epoch_starts, result)
        for event in self.events:
            _carry_event(event, places, static.settings, result)
        _list_the_rest(static, result)
        return result


def _months(year: _Year) -> Iterator[tuple[int | None, Month]]:
    """Yield each month with its place among the timespans. A leap day outside the week is a festival, with none."""
    for place, span in enumerate(year.timespans):
        own = [leap for leap in year.leap_days if leap.timespan == place]
        leaps = [Leap(1, _terms(leap.interval, leap.offset)) for leap in own if not leap.intercalary]
        is_yearly = str(span.interval) == "1"
        if not is_yearly:
            if own:
                name = quoted(tidy_name(span.name, "a month"))
                raise Refusal(f"I can't carry {name}: it is a leap month with leap days of its own.")
            leaps = [Leap(span.length, _terms(span.interval, span.offset))]
        apart = [
            (leap.day, Month(leap.name, 0, (Leap(1, _terms(leap.interval, leap.offset)),), is_festival=True))
            for leap in own
            if leap.intercalary
        ]
        yield from ((None, month) for day, month in apart if not day)
        is_festival, first = span.type == "intercalary", None if year.overflow else 0
        yield place, Month(span.name, span.length if is_yearly else 0, tuple(leaps), is_festival, first)
        yield from ((None, month) for day, month in apart if day)


def _terms(interval: int | str, offset: int) -> tuple[LeapTerm, ...]:
    """Read a leap rule. In `400,!100,+4`, a `!` excludes, and a `+` ignores the offset."""
    terms, rule = [], str(interval).replace(" ", "")
    check_count(rule.count(",") + 1, MOST_LEAP_TERMS, "terms in a leap rule")
    for part in rule.split(","):
        if not (match := re.fullmatch(r"([!+]{0,2})(\d{1,9})", part)):
            raise Refusal(f"I can't read the leap rule {quoted(rule[:_LONGEST_RULE])}.")
        terms.append(LeapTerm(int(match[2]), "!" not in match[1], 0 if "+" in match[1] else offset))
    return tuple(sorted(terms, key=lambda term: -term.every))


def _carry_seasons(static: _Static, places: dict[int, int], epoch_starts: int, result: Carried) -> None:
    calendar, settings = result.calendar, static.seasons.global_settings
    lengths = [(each.transition_length or 0) + (each.duration or 0) for each in static.seasons.data]
    round_of_seasons, has_our_clock = sum(lengths), _has_our_clock(static)
    is_periodic = settings.periodic_seasons and bool(lengths)
    if is_periodic and not abs(round_of_seasons - calendar.years.days.before(1000) / 1000) <= 1:
        result.leave("seasons that drift through the year")
        return
    for place, season in enumerate(static.seasons.data):
        month, day = places.get(-1 if season.timespan is None else season.timespan, -1), season.day or 0
        if is_periodic:  # its latest start
            today = calendar.day_of(result.today)
            first = epoch_starts + settings.season_offset + sum(lengths[:place])
            _, month, day = calendar.date_of(round(today - (today - first) % round_of_seasons))
        rise, set_ = (season.time.get(key, _Time()) for key in ("sunrise", "sunset"))
        sun = (rise.hour * HOUR + rise.minute, set_.hour * HOUR + set_.minute)
        result.add_season(season.name, month, day, sun if has_our_clock else None)


def _carry_event(event: _Event, places: dict[int, int], settings: dict[str, Any], result: Carried) -> None:
    fixed = _fixed_parts(event.data.conditions)
    is_hidden = settings.get("hide_events") or event.settings.get("hide") or event.settings.get("hide_full")
    if not {"Month", "Day"} <= fixed.keys():
        result.leave("events with no fixed date", event.name)
        return
    if event.data.has_duration:
        result.leave("all but the first day of", event.name)
    month = places.get(fixed["Month"], -1)
    if "Year" in fixed:
        is_hidden = is_hidden or settings.get("only_backwards") or settings.get("only_reveal_today")
        result.add_note(event.name, Date(fixed["Year"], month, fixed["Day"]), is_public=not is_hidden)
    else:
        result.add_holiday(event.name, month, fixed["Day"], is_public=not is_hidden)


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


def _list_the_rest(static: _Static, result: Carried) -> None:
    year = static.year_data
    for leap in year.leap_days:
        if leap.intercalary and 0 <= leap.timespan < len(year.timespans):
            if 0 < leap.day < year.timespans[leap.timespan].length:
                result.leave("the place within its month of a leap day, which now follows it", leap.name)
        elif leap.adds_week_day:
            result.leave("the extra weekday of", leap.name)
    for span in year.timespans:
        if span.week:
            result.leave("a month's own week", span.name)
    for era in static.eras:
        result.leave("eras", str(era.get("name", "")))
    for why, applies in (
        ("its cycles", static.cycles.get("data")),
        ("its weather: give zones a `climate`", static.seasons.global_settings.enable_weather),
        ("its own length of day: a day here has 24 hours", not _has_our_clock(static)),
    ):
        if applies:
            result.leave(why)
