"""A calendar from the options of /calendar set, laid over a preset or the one that is there."""

import functools
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from bot.bundled import DATA
from bot.campaign.calendar import dates
from bot.campaign.calendar.model import Calendar, Date, Holiday, Moon, Season
from bot.campaign.calendar.soundness import LONGEST_MONTH, MOST_MONTHS, checked_calendar, has_date
from bot.campaign.calendar.years import Leap, LeapTerm, Month
from bot.campaign.clock.moments import read_time_of_day
from bot.markdown import one_line, quoted
from bot.reading.names import name_key, read_name
from bot.reading.numbers import with_digits, with_plain_signs
from bot.render.text import some_of
from bot.reply import Refusal

Preset = Literal["gregorian", "tillers", "tidereckoning", "none"]

_MONTH = re.compile(
    r"(?P<name>.+?)[ :=(]+(?P<days>\d{1,9})(?: ?d| days?)?\)?(?P<kind> festival| in week)?"
    r"(?: ?\+(?P<more>\d{1,3}) every (?P<every>\d{1,9})(?: years)?"
    r"(?: not (?P<not>\d{1,9})(?: but (?P<but>\d{1,9}))?)?)?"
    r"(?P<kind_last> festival| in week)?",
    re.IGNORECASE,
)
_ERA = re.compile(r"(?<=\d) ?(?!B)[A-Z]{2,3}$")
_TIME = r"\d\d?(?::\d\d|(?::\d\d)? ?[ap]m)"
_DECIMAL = r"\d{1,9}(?:\.\d{1,12})?"
_MOON = re.compile(
    rf"(?P<name>.+?)[ :=(]+(?P<cycle>{_DECIMAL})(?: ?d| days?)?\)?(?: (?P<phase>full|new)| age (?P<age>{_DECIMAL}))?",
    re.IGNORECASE,
)
_SEASON = re.compile(
    rf"(?P<name>[^\d:]+?):? (?:from )?(?P<start>\d.*?)(?: (?P<dawn>{_TIME}) ?(?:-|to) ?(?P<dusk>{_TIME}))?"
)


@dataclass(frozen=True)
class CalendarWords:
    months: str | None = None
    weekdays: str | None = None
    moons: str | None = None
    seasons: str | None = None
    today: str | None = None


@functools.cache
def preset_calendar(name: str) -> Calendar:
    """Load a preset, with its own first date as Day 1."""
    options = tomllib.loads((DATA / "calendars.toml").read_text("utf-8"))[name]
    return typed_calendar(None, CalendarWords(**options), 0)[0]


def typed_calendar(base: Calendar | None, words: CalendarWords, today: int) -> tuple[Calendar, list[str]]:
    """Lay what was typed over `base`. Return also notes on what could not be kept."""
    calendar, notes = base, list[str]()
    if words.months:
        calendar, notes = _with_months(base, tuple(map(_month, _items(words.months))), today)
    if calendar is None:
        raise Refusal(
            "There is no calendar yet. Give a `preset`, or the calendar's `months`.", option="preset"
        )
    if words.weekdays:
        calendar = replace(calendar, weekdays=tuple(map(read_name, _weekday_names(words.weekdays))))
    if (words.weekdays or words.months) and calendar.weekdays:
        calendar = _with_week_started(calendar, base, today)
    if words.today:
        calendar = _with_today(calendar, words.today, today)
    if words.moons:
        moons = tuple(_moon(text, today + calendar.day_one) for text in _items(words.moons))
        calendar = replace(calendar, moons=moons)
    if words.seasons:
        calendar = replace(calendar, seasons=tuple(_season(text, calendar) for text in _items(words.seasons)))
    return checked_calendar(calendar), notes


def _with_week_started(calendar: Calendar, old: Calendar | None, today: int) -> Calendar:
    """Keep today's weekday, if the week is as long as it was. Otherwise start year 1 on the first weekday."""
    if old and len(old.weekdays) == len(calendar.weekdays):
        for day in range(today, today + LONGEST_MONTH):
            date, name = calendar.date_of(day), old.weekday_name(old.date_of(day))
            if name is not None and calendar.weekday(date) is not None:
                weekdays = calendar.weekdays if name in calendar.weekdays else old.weekdays
                return calendar.with_weekday(date, weekdays.index(name))
    return calendar.with_weekday(Date(1, calendar.ordinary_months[0], 1), 0)


def _items(typed: str) -> Iterator[str]:
    parts = [] if name_key(typed) == "none" else re.split(r"[,;\n]", typed)
    if len(parts) > 2 * MOST_MONTHS:
        raise Refusal(f"That list is too long: a calendar has at most {MOST_MONTHS} of anything.")
    return filter(None, (with_plain_signs(one_line(part)).removeprefix("and ").rstrip(".") for part in parts))


def _weekday_names(typed: str) -> list[str]:
    names = list(_items(typed))
    if len(names) == 1 and (" " in names[0] or names[0].isdecimal()):
        raise Refusal(
            "Name the `weekdays`, with commas between them, as in `Sun, Moon, Star`.", option="weekdays"
        )
    return names


def _month(text: str) -> Month:
    if not (match := _MONTH.fullmatch(text)) or re.search(r"\d [^\W\d]|\+\d", match["name"]):
        raise Refusal(
            f"I can't read {quoted(text)} as a month. Give each a name and its days, with commas between them:"
            " `Thaw 30, Feast 1, Frost 28 +1 every 4`.",
            option="months",
        )
    days, kind = int(match["days"]), (match["kind"] or match["kind_last"] or "").strip().lower()
    terms = tuple(LeapTerm(int(match[key]), key != "not") for key in ("but", "not", "every") if match[key])
    leaps = (Leap(int(match["more"]), terms),) if terms else ()
    is_one_day = days + int(match["more"] or 0) == 1 or days == 1
    return Month(read_name(match["name"]), days, leaps, kind == "festival" or (is_one_day and not kind))


def _with_months(old: Calendar | None, months: tuple[Month, ...], today: int) -> tuple[Calendar, list[str]]:
    """Change the months. The date, the moons' phases, the seasons and the holidays stay, as far as they can."""
    bare = checked_calendar(Calendar(months))
    if old is None:
        return bare.naming(today, Date(1, 0, 1)), []
    by_name = {name_key(month.name): place for place, month in enumerate(months)}
    places = [by_name.get(name_key(month.name), -1) for month in old.months]
    if len(places) == len(months):  # one that is not there by name has been renamed
        places = [own if found < 0 and own not in places else found for own, found in enumerate(places)]
    was = old.date_of(today)
    date = was._replace(month=places[was.month]) if places[was.month] >= 0 else Date(was.year, 0, 1)
    new = bare.naming(today, date)
    seasons = [replace(season, month=places[season.month]) for season in old.seasons]
    holidays = [replace(holiday, month=places[holiday.month]) for holiday in old.holidays]
    dated: list[Season | Holiday] = [*seasons, *holidays]
    lost = [quoted(each.name) for each in dated if not has_date(new, each.month, each.day)]
    notes = [f"The new months have no date for {some_of(lost, 5)}."] if lost else []
    moons = []
    for moon in old.moons:
        if moon.reset and (new.day_one, new.years.lengths) != (old.day_one, old.years.lengths):
            notes.append(
                f"{quoted(moon.name)} keeps today's phase, and no longer starts anew every few years."
            )
            moons.append(Moon(moon.name, moon.cycle, old.new_on(moon, today) + new.day_one - old.day_one))
        else:
            moons.append(replace(moon, new_on=moon.new_on + new.day_one - old.day_one))
    new = replace(
        new,
        weekdays=old.weekdays,
        moons=tuple(moons),
        seasons=tuple(season for season in seasons if has_date(new, season.month, season.day)),
        holidays=tuple(holiday for holiday in holidays if has_date(new, holiday.month, holiday.day)),
    )
    return new, notes


def _with_today(calendar: Calendar, typed: str, today: int) -> Calendar:
    now = calendar.date_of(today)
    if not (written := dates.find_date(with_digits(_ERA.sub("", typed)), calendar)) or written.rest:
        example = quoted(calendar.written(now), 100)
        raise Refusal(f"I can't read {quoted(typed)} as a date, such as {example}.", option="today")
    calendar = calendar.naming(today, date := dates.settled(written, calendar, now.year))
    if written.weekday is not None:
        calendar = calendar.with_weekday(date, written.weekday)
        if calendar.weekday(date) != written.weekday:
            raise Refusal(f"In this calendar, {quoted(calendar.written(date), 100)} can't have that weekday.")
    return calendar


def _moon(text: str, today: int) -> Moon:
    if not (match := _MOON.fullmatch(text)) or re.search(r"\d [^\W\d]", match["name"]):
        raise Refusal(
            f"I can't read {quoted(text)} as a moon. Give a name and its days, then `full` or `age 3` unless it is"
            " new today: `Pale 28, Red 45.5 full`.",
            option="moons",
        )
    cycle = float(match["cycle"])
    age = cycle / 2 if (match["phase"] or "").lower() == "full" else float(match["age"] or 0)
    return Moon(read_name(match["name"]), cycle, today - age)


def _season(text: str, calendar: Calendar) -> Season:
    match = _SEASON.fullmatch(text)
    start = match and dates.find_date(with_digits(match["start"]), calendar)
    if not (match and start and start.day) or start.rest or start.year is not None:
        raise Refusal(
            f"I can't read {quoted(text)} as a season. Give a name and its first day, then dawn and dusk if it"
            f" moves them: {quoted(f'Winter 1 {calendar.month_name(0)} 08:00-16:00', 100)}.",
            option="seasons",
        )
    dawn, dusk = (read_time_of_day(match[key], (0, 0)) if match[key] else None for key in ("dawn", "dusk"))
    return Season(read_name(match["name"]), start.month, start.day, dawn, dusk)
