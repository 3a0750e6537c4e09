"""Game time and rates, in words."""

from fractions import Fraction

from bot.campaign.calendar.sky import Sky
from bot.campaign.clock.units import DAY, HOUR, DayParts, Period, Rate
from bot.campaign.events.kind import Repeat
from bot.markdown import escaped
from bot.render.text import counted, figure

_EACH: dict[Period, str] = {"day": "a day", "watch": "a watch", "hour": "an hour", "turn": "a turn"}


def duration(minutes: int) -> str:
    days, rest = divmod(minutes, DAY)
    parts = zip((days, *divmod(rest, HOUR)), "dhm", strict=True)
    return " ".join(f"{amount}{unit}" for amount, unit in parts if amount) or "0m"


def time_of_day(minute: int) -> str:
    hours, minutes = divmod(minute % DAY, HOUR)
    return f"{hours:02}:{minutes:02}"


def day_name(day: int, sky: Sky) -> str:
    """Plain text, which may hold a user's name for a month."""
    return sky.calendar.written(sky.calendar.date_of(day)) if sky.calendar else f"Day {day + 1}"


def plain_moment(minute: int, sky: Sky) -> str:
    return f"{day_name(minute // DAY, sky)}, {time_of_day(minute)}"


def moment(minute: int, sky: Sky) -> str:
    return escaped(plain_moment(minute, sky))


def mixed_number(number: Fraction) -> str:
    whole, part = divmod(number, 1)
    if not part:
        return str(whole)
    if part.denominator <= 12 or number.numerator == 1:
        return f"{whole} {part}" if whole else str(part)
    return figure(float(number), 4)


def short_rate(rate: Rate) -> str:
    return f"{mixed_number(rate.mean)} {_EACH[rate.period]}" if rate.mean else "safe"


def rate_in_words(rate: Rate, hours: DayParts) -> str:
    if not rate.mean:
        return "0, a safe place"
    minutes = round(1 / rate.per_minute(hours))
    gap = duration(minutes) if minutes % DAY else counted(minutes // DAY, "day").removeprefix("1 ")
    noun = "encounter" if rate.mean <= 1 else "encounters"
    length = {"watch": f" ({duration(hours.watch)})", "turn": " (10m)"}.get(rate.period, "")
    spacing = f", or about one every {gap}" if rate.mean != 1 else ""
    return f"a mean of {mixed_number(rate.mean)} {noun} {_EACH[rate.period]}{length}{spacing}"


def how_often(repeat: Repeat) -> str:
    match repeat.unit:
        case "minute":
            return f"every {duration(repeat.amount)}"
        case "weekday":
            return "every week"
        case "month" | "year":
            return f"every {counted(repeat.amount, repeat.unit).removeprefix('1 ')}"
    return f"whenever {escaped(repeat.moon)} is {repeat.unit.removesuffix(' moon')}"
