"""The limits of a calendar, wherever it comes from."""

from collections.abc import Sequence
from dataclasses import replace

from bot.campaign.calendar.model import Calendar, Moon
from bot.campaign.calendar.years import cycle_of, kinds_of_year
from bot.campaign.clock.units import DAY
from bot.markdown import one_line, quoted
from bot.reading.names import LONGEST_NAME, name_key
from bot.reply import Refusal

MOST_MONTHS, LONGEST_MONTH, MOST_WEEKDAYS = 60, 400, 30
MOST_MOONS, MOST_SEASONS, MOST_HOLIDAYS = 12, 12, 100
MOST_KINDS_OF_YEAR, LONGEST_LEAP_CYCLE = 64, 10_000
LARGEST_YEAR, LONGEST_MOON = 1_000_000, 100_000
MOST_LEAP_TERMS = 64  # in all the different rules


def checked_calendar(calendar: Calendar) -> Calendar:
    """Refuses an unsound calendar, and puts a sound one's seasons in order."""
    check_limits(calendar)
    _check_names(calendar)
    for moon in calendar.moons:
        if not (2 <= moon.cycle <= LONGEST_MOON and abs(moon.new_on) < 1e12):
            raise Refusal(
                f"A moon's cycle is 2 to {LONGEST_MOON:,} days, and that of {quoted(moon.name)} is not."
            )
        if not can_reset(calendar, moon):
            raise Refusal(f"{quoted(moon.name)} has a reset that does not fit the calendar's years.")
    dated = [
        (each.name, each.month, each.day) for kind in (calendar.seasons, calendar.holidays) for each in kind
    ]
    for name, month, day in dated:
        if not has_date(calendar, month, day):
            raise Refusal(f"{quoted(name)} falls on a date that the calendar does not have.")
    for season in calendar.seasons:
        if (season.dawn, season.dusk) != (None, None) and not has_daylight(season.dawn, season.dusk):
            raise Refusal(f"In {quoted(season.name)}, dawn must come before dusk.")
    if max(abs(calendar.day_one), abs(calendar.week_shift)) > 10**12:
        raise Refusal(f"Years run up to {LARGEST_YEAR:,}, either side of 0.")
    return replace(calendar, seasons=tuple(sorted(calendar.seasons, key=lambda each: (each.month, each.day))))


def check_limits(calendar: Calendar) -> None:
    """The checks that only count and measure, and so are quick whatever the calendar holds."""
    for noun, names, most in _named(calendar):
        check_count(len(names), most, noun)
        if len(longest := max(names, key=len, default="")) > LONGEST_NAME:
            raise _bad_name(noun, longest)
    _check_months(calendar)


def check_count(count: int, most: int, noun: str) -> None:
    if count > most:
        raise Refusal(f"A calendar has up to {most:,} {noun}, and that has {count:,}.")


def has_date(calendar: Calendar, month: int, day: int) -> bool:
    """Whether any year has that date."""
    return 0 <= month < len(calendar.months) and 1 <= day <= max(
        each[month] for each in calendar.years.lengths
    )


def can_reset(calendar: Calendar, moon: Moon) -> bool:
    """Whether any reset that it has is in range, and leaves it time for every phase in every year."""
    if not (reset := moon.reset):
        return True
    return (
        1 <= reset.every <= LARGEST_YEAR
        and 0 <= reset.month < len(calendar.months)
        and abs(reset.new_after) < 1e12
        and all(moon.cycle + 1 <= starts[-1] for starts in calendar.years.starts)
    )


def has_daylight(dawn: int | None, dusk: int | None) -> bool:
    return dawn is not None and dusk is not None and 0 <= dawn < dusk < DAY


def _named(calendar: Calendar) -> list[tuple[str, Sequence[str], int]]:
    """Each kind of thing that has names, those names, and how many there may be."""
    return [
        ("months", [each.name for each in calendar.months], MOST_MONTHS),
        ("weekdays", calendar.weekdays, MOST_WEEKDAYS),
        ("moons", [each.name for each in calendar.moons], MOST_MOONS),
        ("seasons", [each.name for each in calendar.seasons], MOST_SEASONS),
        ("holidays", [each.name for each in calendar.holidays], MOST_HOLIDAYS),
    ]


def _check_names(calendar: Calendar) -> None:
    for noun, names, _ in _named(calendar):
        keys = list(map(name_key, names))
        for name, key in zip(names, keys, strict=True):
            if not key or name != one_line(name):
                raise _bad_name(noun, name)
            if noun in ("months", "moons") and keys.count(key) > 1:
                raise Refusal(f"Two {noun} are called {quoted(name)}.")


def _bad_name(noun: str, name: str) -> Refusal:
    start = name[: 2 * LONGEST_NAME]  # quoting reads all that it is given
    return Refusal(f"The {noun} need names of 1 to {LONGEST_NAME} characters, unlike {quoted(start)}.")


def _check_months(calendar: Calendar) -> None:
    if not calendar.ordinary_months:
        raise Refusal("A calendar needs a month that every year has, and that is not a festival.")
    _check_leaps(calendar)
    for month in calendar.months:
        fewest, most = (month.days + sum(pick(leap.days, 0) for leap in month.leaps) for pick in (min, max))
        if fewest < 0 or not 1 <= most <= LONGEST_MONTH:
            raise Refusal(f"A month has 1 to {LONGEST_MONTH} days, and {quoted(month.name)} does not.")
    if not any(month.days + sum(min(leap.days, 0) for leap in month.leaps) for month in calendar.months):
        raise Refusal("Some years of that calendar would have no days.")


def _check_leaps(calendar: Calendar) -> None:
    leaps = [leap for month in calendar.months for leap in month.leaps]
    check_count(len(leaps), MOST_MONTHS, "leap days")
    rules = {leap.terms for leap in leaps}
    terms = [term for rule in rules for term in rule]
    check_count(len(terms), MOST_LEAP_TERMS, "terms in its leap rules")
    are_in_range = all(
        1 <= term.every <= LONGEST_LEAP_CYCLE and abs(term.offset) <= LARGEST_YEAR for term in terms
    )
    if not (all(rules) and are_in_range) or cycle_of(calendar.months) > LONGEST_LEAP_CYCLE:
        raise Refusal(f"A calendar's leap rules must repeat within {LONGEST_LEAP_CYCLE:,} years.")
    check_count(len(kinds_of_year(calendar.months).examples), MOST_KINDS_OF_YEAR, "kinds of year")
