"""Lengths of game time: 8h, 1d 6h, 90 min, 1.5 days, 3 turns, 10 rounds, long rest, 2 months."""

import math
import re
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from bot.campaign.calendar.sky import Sky
from bot.campaign.clock.units import DAY, HOUR, Period
from bot.markdown import quoted
from bot.reading.blame import blames_its_text
from bot.reading.names import near_miss
from bot.reading.numbers import AMOUNT, read_amount, with_digits
from bot.render.text import listed
from bot.reply import Mend, Refusal

LONGEST_DAYS = 36_500

_WEEKS = ("w", "wk", "wks", "week", "weeks")
_MONTHS = ("mo", "month", "months")
_YEARS = ("y", "yr", "yrs", "year", "years")
# Each word as a multiple of one of the periods that a rate can have.
_SPELLINGS: tuple[tuple[str, Fraction, Period], ...] = (
    ("round rounds", Fraction(1, 10 * HOUR), "hour"),
    ("m min mins minute minutes", Fraction(1, HOUR), "hour"),
    ("t turn turns", Fraction(1), "turn"),
    ("h hr hrs hour hours shortrest", Fraction(1), "hour"),
    ("longrest", Fraction(8), "hour"),
    ("watch watches", Fraction(1), "watch"),
    ("d day days", Fraction(1), "day"),
    ("tenday tendays", Fraction(10), "day"),
    ("fortnight fortnights", Fraction(14), "day"),
)
_UNITS = {word: (multiple, period) for words, multiple, period in _SPELLINGS for word in words.split()}

_PART = re.compile(rf"({AMOUNT}) ?([a-z]+)\.?(?:,? and |, | ?\+ ?| |,)?")
_USUAL_UNITS = ("rounds", "minutes", "turns", "hours", "watches", "days", "weeks")
_UNIT_LIST = listed(_USUAL_UNITS, "or")


class Length(NamedTuple):
    """A length of time. Whole months and years are kept apart, since their length depends on their start."""

    minutes: int
    months: int
    years: int


def read_unit(word: str, sky: Sky) -> tuple[Fraction, Period]:
    """Read a unit as a multiple of a period. A month or a year is the calendar's mean."""
    calendar = sky.calendar
    if word in _WEEKS:
        return Fraction(len(calendar.weekdays) if calendar and calendar.weekdays else 7), "day"
    if word in (*_MONTHS, *_YEARS):
        if not calendar:
            raise Refusal("Months and years need a calendar. Give days or weeks, or use `/calendar set`.")
        return calendar.mean_year / (len(calendar.ordinary_months) if word in _MONTHS else 1), "day"
    if word not in _UNITS:
        mend = near_miss(word, _USUAL_UNITS)
        raise Refusal(f"{quoted(word)} is not a unit of time that I know. Use {_UNIT_LIST}.", mend=mend)
    return _UNITS[word]


@blames_its_text
def read_duration(typed: str, sky: Sky) -> int:
    """Read a length that has no start, as whole minutes."""
    minutes, months, years = read_parts(typed, sky)
    return minutes + sum(
        round(count * _minutes_in(unit, sky)) for count, unit in ((months, "mo"), (years, "y")) if count
    )


@blames_its_text
def read_length(typed: str, now: int, sky: Sky) -> int:
    """Read whole minutes from now. A month later is the same day of the next month, or else its last."""
    minutes, months, years = read_parts(typed, sky)
    if not (calendar := sky.calendar) or not (months or years):
        return minutes
    date = calendar.date_of(now // DAY)
    date = date._replace(year=date.year + years)
    if months:
        date = calendar.months_later(date, months)
    return minutes + DAY * (calendar.day_of(date) - now // DAY)


def read_parts(typed: str, sky: Sky) -> Length:
    amounts = _amounts(typed)
    total = sum(amount * _minutes_in(unit, sky) for unit, amount in amounts.items())
    if total > LONGEST_DAYS * DAY:
        raise Refusal(f"{quoted(typed)} is too long: the limit is {LONGEST_DAYS:,} days.")
    if total < 1:
        raise Refusal(f"{quoted(typed)} is under a minute, the clock's smallest step.")
    whole = {unit: int(amount) for unit, amount in amounts.items() if unit in (*_MONTHS, *_YEARS)}
    rest = total - sum(count * _minutes_in(unit, sky) for unit, count in whole.items())
    months, years = (sum(whole.get(unit, 0) for unit in units) for units in (_MONTHS, _YEARS))
    return Length(math.floor(rest + Fraction(1, 2)), months, years)


def _minutes_in(unit: str, sky: Sky) -> Fraction:
    multiple, period = read_unit(unit, sky)
    return multiple * sky.hours.minutes_in(period)


def _amounts(typed: str) -> dict[str, Fraction]:
    text = re.sub(r"a(?<!\wa)n? ", "1 ", with_digits(typed)).removeprefix("+")
    text = re.sub(r"^(?=longrest|shortrest)", "1 ", re.sub(r"(long|short)[ -]?rests?\b", r"\1rest", text))
    text = re.sub(r"^(\d+) ?([a-z]+) 1/2$", r"\1 1/2 \2", text)  # an hour and a half
    text = re.sub(r"[:h](?<=\d.)([0-5]\d)$", r"h \1m", text)
    if text.startswith("-"):
        raise Refusal(f"{quoted(typed)} is negative, and time only runs forward.")
    if re.search(r"d(?<![a-z]d)\d++(?!(?:h|hrs?|m|min)(?![a-z]))", text):  # 1d6h is a time, 1d6 hours is not
        raise Refusal(f"{quoted(typed)} looks like dice. Roll them, and give the result.")
    if re.fullmatch(AMOUNT, text):
        readings = {f"{text} {unit}": Mend(typed, f"{text} {unit}") for unit in ("hours", "minutes", "days")}
        raise Refusal(f"{quoted(typed)} needs a unit: {_UNIT_LIST}.", readings=readings)
    parts, position = Counter[tuple[str, str]](), 0  # by amount and unit, so that each amount is read once
    while part := _PART.match(text, position):
        parts[part[1], part[2]] += 1
        position = part.end()
    if position < len(text) or not parts:
        raise Refusal(f"I can't read {quoted(typed)} as a length of time, such as `8h` or `1d 6h`.")
    amounts: dict[str, Fraction] = {}
    for (amount, unit), times in parts.items():
        amounts[unit] = amounts.get(unit, 0) + read_amount(amount) * times
    return amounts
