"""Points in game time: 14:00, 2pm, dawn, day 3 14:00."""

import re

from bot.campaign.reading.durations import read_duration
from bot.campaign.units import DAY, HOUR, LAST_DAY, Calendar
from bot.markdown import quoted
from bot.reading.numbers import with_digits
from bot.reply import Refusal

_CLOCK = re.compile(r"(\d{1,2}?)(?:[:.h]?(\d\d))? ?(?:([ap])\.?m\.?|h|o'clock)?")
_DAY = r"(?:(?:day|d) ?(?P<day>\d{1,9})|(?P<tomorrow>tomorrow)|today)"
_DAY_FIRST = re.compile(rf"{_DAY}(?:,? (?:at )?(?P<time>.+))?")
_DAY_LAST = re.compile(rf"(?P<time>.+?),? (?:on )?{_DAY}")


def read_time_of_day(typed: str, calendar: Calendar) -> int:
    text = with_digits(typed)
    named = {
        **dict.fromkeys(("dawn", "sunrise", "daybreak", "morning"), calendar.dawn),
        **dict.fromkeys(("dusk", "sunset", "nightfall", "night", "evening", "dark"), calendar.dusk),
        "noon": 12 * HOUR,
        "midday": 12 * HOUR,
        "midnight": 0,
    }
    if text in named:
        return named[text]
    if match := _CLOCK.fullmatch(text.zfill(2) if text.isdigit() else text):
        hour, minute = int(match[1]), int(match[2] or 0)
        if match[3] and 1 <= hour <= 12 and minute < HOUR:
            return (hour % 12 + 12 * (match[3] == "p")) * HOUR + minute
        if not match[3] and hour < 24 and minute < HOUR:
            return hour * HOUR + minute
    raise Refusal(f"I can't read {quoted(typed)} as a time of day, such as `14:00`, `2pm` or `dawn`.")


def read_moment(typed: str, now: int, calendar: Calendar, *, soonest: int = 0) -> int:
    """What is left out stays as it is now. A bare time of day is its next coming, `soonest` minutes or more away."""
    text = with_digits(typed)
    if not (match := _DAY_FIRST.fullmatch(text) or _DAY_LAST.fullmatch(text)):
        moment = now - now % DAY + read_time_of_day(text, calendar)
        return moment + DAY if moment < now + soonest else moment
    day = int(match["day"] or now // DAY + 1 + bool(match["tomorrow"]))
    if not 1 <= day <= LAST_DAY:
        raise Refusal(f"Days run from 1 to {LAST_DAY:,}.")
    return (day - 1) * DAY + (read_time_of_day(match["time"], calendar) if match["time"] else now % DAY)


def read_span(typed: str, now: int, calendar: Calendar) -> int:
    """Minutes, from a duration or from `until` a moment."""
    text = with_digits(typed)
    if not (until := re.fullmatch(r"(?:until|till?|to) (?:the )?(?:next )?(.+)", text)):
        return read_duration(typed, calendar)
    if (minutes := read_moment(until[1], now, calendar, soonest=1) - now) <= 0:
        raise Refusal(f"{quoted(until[1])} is not in the future. To turn the clock back, use `/clock set`.")
    return minutes
