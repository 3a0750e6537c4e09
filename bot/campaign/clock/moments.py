"""Points in game time: 14:00, 2pm, dawn, day 3 14:00, 3 Thaw 1204 dusk, full moon."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bot.campaign.calendar import dates
from bot.campaign.calendar.model import Calendar
from bot.campaign.calendar.sky import Sky
from bot.campaign.calendar.soundness import LONGEST_MONTH
from bot.campaign.clock.durations import read_length
from bot.campaign.clock.units import DAY, HOUR, LAST_DAY, LAST_MINUTE
from bot.campaign.events.kind import SunTime
from bot.markdown import escaped, quoted
from bot.reading.blame import blames_its_text
from bot.reading.names import near_miss
from bot.reading.numbers import with_digits
from bot.reply import Mend, Refusal

_CLOCK = re.compile(r"(\d{1,2}?)(?:[:.h]?(\d\d))? ?(?:([ap])\.?m\.?|h|o'clock)?")
_DAY = r"(?:(?:day|d) ?(?P<day>\d{1,9})|(?P<tomorrow>tomorrow)|today)"
_DAY_FIRST = re.compile(rf"{_DAY}(?:,? (?:at )?(?P<time>.+))?")
_DAY_LAST = re.compile(rf"(?P<time>.+?),? (?:on )?{_DAY}")
_SUN_TIMES: dict[str, SunTime] = {
    **dict.fromkeys(("dawn", "sunrise", "daybreak", "morning"), "dawn"),
    **dict.fromkeys(("dusk", "sunset", "nightfall", "night", "evening", "dark", "tonight"), "dusk"),
}
_FIXED_TIMES = {"noon": 12 * HOUR, "midday": 12 * HOUR, "midnight": 0}
_UNTIL = re.compile(r"(?:until|till?|to) (?:the )?(?:next )?(.+)")
_NTH = re.compile(r"(?:the )?(?P<day>\d{1,3})(?:st|nd|rd|th)(?:,? (?:at )?(?P<time>.+))?")
_LONGEST_MOMENT = 200


class Moment(NamedTuple):
    minute: int
    sun: SunTime | None = None  # if that is how its time was given


@blames_its_text
def read_time_of_day(typed: str, sun: tuple[int, int]) -> int:
    """Read minutes after midnight. `sun` is that day's dawn and dusk."""
    if (time := _time_in(with_digits(typed), sun)) is None:
        cause = f"I can't read {quoted(typed)} as a time of day, such as `14:00`, `2pm` or `dawn`."
        raise Refusal(cause, mend=_respelt(typed))
    return time


@blames_its_text
def read_moment(typed: str, now: int, sky: Sky, *, soonest: int = 0) -> Moment:
    """Read a day and a time. No time means the present one, and no day the first `soonest` or more minutes off."""
    days, time = _days_and_time(with_digits(typed), now // DAY, sky)
    found = None
    for day in days:
        found = day * DAY + (read_time_of_day(time, sky.sun(day)) if time else now % DAY)
        if found >= now + soonest:
            break
    if found is None or not 0 <= found <= LAST_MINUTE:
        hint = " To give today another date, use `/calendar set today:`." if sky.calendar else ""
        raise Refusal(
            f"The clock runs from Day 1 to Day {LAST_DAY:,}, and {quoted(typed)} is outside it.{hint}"
        )
    return Moment(found, _SUN_TIMES.get(time))


def lately_passed(typed: str, coming: int, now: int, sky: Sky) -> int | None:
    """Find when a date with no year last came, if that is far nearer than its next coming."""
    calendar = sky.calendar
    if not calendar or coming - now < calendar.mean_year * DAY * 3 / 4:
        return None
    if not (written := dates.find_date(with_digits(typed), calendar)) or written.year is not None:
        return None
    date = calendar.date_of(coming // DAY)
    minute = calendar.day_of(date._replace(year=date.year - 1)) * DAY + coming % DAY
    return minute if 0 <= minute < now else None


@blames_its_text
def read_span(typed: str, now: int, sky: Sky) -> int:
    """Read minutes from a duration or from `until` a moment."""
    text = with_digits(typed)
    if not (until := _UNTIL.fullmatch(text)):
        if text in (*_SUN_TIMES, *_FIXED_TIMES, "tomorrow", "overnight"):
            meant = f"until {'dawn' if text == 'overnight' else text}"
            raise Refusal(f"{quoted(typed)} is not a length of time. Use `until`.", mend=Mend(typed, meant))
        return read_length(typed, now, sky)
    if (minutes := read_moment(until[1], now, sky, soonest=1).minute - now) <= 0:
        raise Refusal(f"{quoted(until[1])} is not in the future. To turn the clock back, use `/clock set`.")
    return minutes


def names_its_end(typed: str) -> bool:
    return bool(_UNTIL.fullmatch(with_digits(typed)))


def _time_in(text: str, sun: tuple[int, int]) -> int | None:
    if text in _SUN_TIMES:
        dawn, dusk = sun
        return dusk if _SUN_TIMES[text] == "dusk" else dawn
    if match := _CLOCK.fullmatch(text.zfill(2) if text.isdigit() else text):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if half and 1 <= hour <= 12 and minute < HOUR:
            return (hour % 12 + (12 if half == "p" else 0)) * HOUR + minute
        if not half and hour < 24 and minute < HOUR:
            return hour * HOUR + minute
    return _FIXED_TIMES.get(text)


def _days_and_time(text: str, today: int, sky: Sky) -> tuple[Iterable[int], str]:
    """Return the days that the text may mean, the soonest first, and its words for the time of day."""
    if match := _DAY_FIRST.fullmatch(text) or _DAY_LAST.fullmatch(text):
        day = int(match["day"] or today + (2 if match["tomorrow"] else 1))
        if not 1 <= day <= LAST_DAY:
            raise Refusal(f"Days run from 1 to {LAST_DAY:,}.")
        return [day - 1], match["time"] or ""
    if _time_in(text, (0, 0)) is not None or len(text) > _LONGEST_MOMENT:
        return [today, today + 1], text
    calendar = sky.calendar
    if (lunar := dates.find_moon(text, calendar)) and calendar:
        first = calendar.first_day_at(lunar.moon, lunar.phase, today)
        nights = (first, calendar.first_day_at(lunar.moon, lunar.phase, first + 1))
        time = lunar.rest.removeprefix("at ") or "dusk"
        return [day + 1 if time == "midnight" else day for day in nights], time
    if not calendar:
        raise Refusal(
            f"I can't read {quoted(text)} as a time, such as `14:00`, `dawn` or `day 3 2pm`. Dates need a calendar.",
            mend=_respelt(text),
        )
    if written := dates.find_holiday(text, calendar) or dates.find_date(text, calendar):
        return _checked_days(written, calendar, today), written.rest
    if named := dates.find_weekday(text, calendar):
        return dates.days_called(named.weekday, calendar, today if named.rest else today + 1), named.rest
    if nth := _NTH.fullmatch(text):
        days = range(today, today + LONGEST_MONTH * 2)
        return (day for day in days if calendar.date_of(day).day == int(nth["day"])), nth["time"] or ""
    example = quoted(calendar.written(calendar.date_of(today)) + " 14:00", 100)
    names = [month.name for month in calendar.months] + [moon.name for moon in calendar.moons]
    raise Refusal(
        f"I can't read {quoted(text)} as a time or a date, such as `dawn`, `day 3` or {example}.",
        mend=_respelt(text, *names, *calendar.weekdays),
    )


def _respelt(text: str, *names: str) -> Mend | None:
    """Mend the first long word that is no word for a time, if it is a slip for one."""
    known = [*names, *_SUN_TIMES, *_FIXED_TIMES, "today", "tomorrow", "full", "moon"]
    spelt = {"next", *" ".join(known).lower().split()}
    words = re.findall(r"[^\W\d]{4,}", text[:_LONGEST_MOMENT].lower())
    return next((near_miss(word, known) for word in words if word not in spelt), None)


def _checked_days(written: dates.WrittenDate, calendar: Calendar, today: int) -> Iterable[int]:
    for day in dates.days_of(written, calendar, today):
        date, weekday = calendar.date_of(day), written.weekday
        if weekday is not None and weekday != calendar.weekday(date):
            raise Refusal(
                f"{escaped(calendar.written(date))} is not a {escaped(calendar.weekdays[weekday])}."
            )
        yield day
