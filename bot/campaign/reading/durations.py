"""Lengths of game time: 8h, 1d 6h, 90 min, 1.5 days, 3 turns."""

import math
import re
from collections import Counter
from fractions import Fraction

from bot.campaign.units import DAY, HOUR, Calendar, Period
from bot.markdown import quoted
from bot.reading.numbers import AMOUNT, read_amount, with_digits
from bot.reply import Refusal

LONGEST_DAYS = 36_500

# Each word as a multiple of one of the periods that a rate can have.
_SPELLINGS: tuple[tuple[str, Fraction, Period], ...] = (
    ("m min mins minute minutes", Fraction(1, HOUR), "hour"),
    ("t turn turns", Fraction(1), "turn"),
    ("h hr hrs hour hours", Fraction(1), "hour"),
    ("watch watches", Fraction(1), "watch"),
    ("d day days", Fraction(1), "day"),
    ("w wk wks week weeks", Fraction(7), "day"),
    ("fortnight fortnights", Fraction(14), "day"),
)
_UNITS = {word: (multiple, period) for words, multiple, period in _SPELLINGS for word in words.split()}

_PART = re.compile(rf"({AMOUNT}) ?([a-z]+)\.?(?:,? and |, | ?\+ ?| |,)?")
_UNIT_LIST = "minutes, turns, hours, watches, days or weeks"


def read_unit(word: str) -> tuple[Fraction, Period]:
    if word not in _UNITS:
        raise Refusal(f"{quoted(word)} is not a unit of time that I know. Use {_UNIT_LIST}.")
    return _UNITS[word]


def _minutes(amount: str, unit: str, times: int, calendar: Calendar) -> Fraction:
    multiple, period = read_unit(unit)
    return read_amount(amount) * Fraction(
        times * calendar.minutes_in(period) * multiple.numerator, multiple.denominator
    )


def read_duration(typed: str, calendar: Calendar) -> int:
    """Whole minutes, at least one."""
    text = re.sub(r"a(?<!\wa)n? ", "1 ", with_digits(typed)).removeprefix("+")
    text = re.sub(r"^(\d+) ?([a-z]+) 1/2$", r"\1 1/2 \2", text)  # an hour and a half
    text = re.sub(r"[:h](?<=\d.)([0-5]\d)$", r"h \1m", text)
    if text.startswith("-"):
        raise Refusal(f"{quoted(typed)} is negative, and time only runs forward.")
    if re.search(r"d(?<![a-z]d)\d++(?!(?:h|hrs?|m|min)(?![a-z]))", text):  # 1d6h is a time, 1d6 hours is not
        raise Refusal(f"{quoted(typed)} looks like dice. Roll them, and give the result.")
    if re.fullmatch(AMOUNT, text):
        raise Refusal(f"{quoted(typed)} needs a unit: {_UNIT_LIST}.")
    parts: Counter[tuple[str, str]] = Counter()
    position = 0
    while part := _PART.match(text, position):
        parts[part[1], part[2]] += 1
        position = part.end()
    total = sum(_minutes(amount, unit, times, calendar) for (amount, unit), times in parts.items())
    if position < len(text) or not parts:
        raise Refusal(f"I can't read {quoted(typed)} as a length of time, such as `8h` or `1d 6h`.")
    if total > LONGEST_DAYS * DAY:
        raise Refusal(f"{quoted(typed)} is too long: the limit is {LONGEST_DAYS:,} days.")
    if total < 1:
        raise Refusal(f"{quoted(typed)} is under a minute, the clock's smallest step.")
    return math.floor(total + Fraction(1, 2))
