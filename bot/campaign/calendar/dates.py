"""Days as a calendar names them: 3 Thaw 1204, Thaw 3rd, 1204-01-03, Friday, full moon."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.campaign.calendar.model import FULL_MOON, NEW_MOON, Calendar, Date, Moon
from bot.campaign.calendar.soundness import LARGEST_YEAR, has_date
from bot.markdown import escaped, quoted
from bot.reading.numbers import with_digits
from bot.render.text import counted, listed
from bot.reply import Refusal

_SHORTEST_ABBREVIATION = 3
_YEARS_SEARCHED, _DAYS_SEARCHED = 400, 1000
_DAY = r"(?:the )?(?P<day>\d{1,4})(?:st|nd|rd|th|\.)?"
# A year is not followed by what would make it a time of day.
_YEAR = r"(?:,? (?:of |in )?(?:year )?(?P<year>-?\d{1,9})(?![\d:.]| ?(?:[ap]\.?m|h|o'clock)\b))?"
_END = r"(?![\w:.])"
_MONTH = "\0"  # stands for the month's name
_FORMS = [
    re.compile(rf"{form}{_END}")
    for form in (rf"{_DAY} (?:of )?{_MONTH}{_YEAR}", rf"{_MONTH} {_DAY}{_YEAR}", rf"{_MONTH}{_YEAR}")
]
_BY_NUMBERS = re.compile(r"(?P<year>-?\d{1,9})-(?P<month>\d\d?)-(?P<day>\d{1,3})(?!\d)")
_PHASE = re.compile(
    r"(?:the )?(?:next )?(?:(?P<phase>full|new) (?P<moon>.+)|(?P<named>.+?) (?:is )?(?P<later>full|new))"
)


class WrittenDate(NamedTuple):
    year: int | None
    month: int
    day: int | None
    weekday: int | None
    rest: str  # the words around it, such as a time of day


class WrittenWeekday(NamedTuple):
    weekday: int
    rest: str


class WrittenMoon(NamedTuple):
    moon: Moon
    phase: float
    rest: str


def find_date(text: str, calendar: Calendar) -> WrittenDate | None:
    """Find a date in text from `with_digits`."""
    if match := _BY_NUMBERS.search(text):
        months, number = calendar.ordinary_months, int(match["month"])
        if not 1 <= number <= len(months):
            raise Refusal(f"The calendar has {counted(len(months), 'month')}, not {match['month']}.")
        return _written(match, months[number - 1], calendar)
    names = [
        (month.name, name := calendar.month_name(place), name.removeprefix("The "))
        for place, month in enumerate(calendar.months)
    ]
    # A weekday or a time may be called what a month is, so a form with a day in it comes first.
    marked = [(month, text[: at.start()] + _MONTH + text[at.end() :]) for month, at in _mentions(text, names)]
    for form in _FORMS:
        for month, marked_text in marked:
            if match := form.search(marked_text):
                return _written(match, month, calendar)
    return None


def find_holiday(text: str, calendar: Calendar) -> WrittenDate | None:
    """Find a public holiday by its whole name. Anyone may type a time, and so would learn a secret one's date."""
    for holiday in calendar.holidays:
        if holiday.is_public and f"{text} ".startswith(f"{(name := with_digits(holiday.name))} "):
            rest = text.removeprefix(name).strip().removeprefix("at ")
            if len(rest.split()) < 2 and not rest.isdecimal():
                return WrittenDate(None, holiday.month, holiday.day, None, rest)
    return None


def settled(written: WrittenDate, calendar: Calendar, year: int) -> Date:
    """Put a date in `year`, unless it names its own. With no day, it is the month's first."""
    date = Date(year if written.year is None else written.year, written.month, written.day or 1)
    if date.day > (length := calendar.length(date.year, date.month)):
        month = escaped(calendar.month_name(date.month))
        raise Refusal(f"In {date.year}, {month} has {counted(length, 'day')}.")
    return date


def days_of(written: WrittenDate, calendar: Calendar, today: int) -> Iterator[int]:
    """Yield the day that a date names, or if it has no year, each such day from today on."""
    if written.year is not None or not has_date(calendar, written.month, written.day or 1):
        yield calendar.day_of(settled(written, calendar, calendar.date_of(today).year))
        return
    first = calendar.date_of(today).year
    for year in range(first, first + _YEARS_SEARCHED):
        date = Date(year, written.month, written.day or 1)
        if date.day <= calendar.length(year, date.month) and calendar.day_of(date) >= today:
            yield calendar.day_of(date)


def find_weekday(text: str, calendar: Calendar) -> WrittenWeekday | None:
    for weekday, at in _mentions(text, [(name,) for name in calendar.weekdays]):
        return WrittenWeekday(weekday, _around(at))
    return None


def days_called(weekday: int, calendar: Calendar, today: int) -> Iterator[int]:
    days = range(today, today + _DAYS_SEARCHED)
    return (day for day in days if calendar.weekday(calendar.date_of(day)) == weekday)


def find_moon(text: str, calendar: Calendar | None) -> WrittenMoon | None:
    """Find a phase of a moon, such as `full moon`, `new Pale` or `Pale full`."""
    if not (match := _PHASE.fullmatch(text)):
        return None
    moons, words = calendar.moons if calendar else (), match["moon"] or match["named"]
    phase = FULL_MOON if (match["phase"] or match["later"]) == "full" else NEW_MOON
    for place, at in _mentions(words, [(moon.name,) for moon in moons]):
        return WrittenMoon(moons[place], phase, re.sub(r"\b(?:moon|of|the)\b", "", _around(at)).strip())
    if not (any_moon := re.match(r"moon\b", words)):
        return None
    if not moons:
        raise Refusal("This campaign has no moon yet.", "/calendar set preset:gregorian")
    if len(moons) > 1:
        raise Refusal(f"Which moon? Write {listed((quoted(f'full {moon.name}') for moon in moons), 'or')}.")
    return WrittenMoon(moons[0], phase, _around(any_moon))


def _written(match: re.Match[str], month: int, calendar: Calendar) -> WrittenDate:
    numbers = {name: int(digits) for name, digits in match.groupdict().items() if digits}
    day, year = numbers.get("day"), numbers.get("year")
    if (
        day is not None
        and year is None
        and match[0].startswith(_MONTH)
        and not has_date(calendar, month, day)
    ):
        is_one_day = not has_date(calendar, month, 2)
        if is_one_day or day > 3 * max(days[month] for days in calendar.years.lengths):  # `Feast 1204`
            day, year = None, day
    if day == 0 or abs(year or 0) > LARGEST_YEAR:
        raise Refusal(f"Days start at 1, and years run up to {LARGEST_YEAR:,}.")
    weekday, rest = find_weekday(_around(match), calendar) or (None, _around(match))
    return WrittenDate(year, month, day, weekday, rest)


def _mentions(text: str, names: Sequence[Sequence[str]]) -> list[tuple[int, re.Match[str]]]:
    """Find the names in the text, the longest first, or else one that a word is the start of."""
    keys = [(place, with_digits(name)) for place, spellings in enumerate(names) for name in spellings]
    found = [
        (place, match)
        for place, key in sorted(keys, key=lambda each: -len(each[1]))
        if key in text
        for match in re.finditer(rf"(?<!\w){re.escape(key)}(?!\w)", text)
    ]
    if found:
        return found
    for word in re.finditer(rf"[^\W\d]{{{_SHORTEST_ABBREVIATION},}}\.?", text):
        places = {place for place, key in keys if key.startswith(word[0].rstrip("."))}
        if len(places) == 1 and word[0] != "the":
            found.append((places.pop(), word))
    return found


def _around(match: re.Match[str]) -> str:
    rest = f"{match.string[: match.start()]} {match.string[match.end() :]}".replace(",", " ")
    return " ".join(word for word in rest.split() if word not in ("at", "on", "next"))
