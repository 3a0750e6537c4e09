"""/calendar show: one month, with nothing that a player may not see."""

import itertools
import re
from collections import defaultdict

from bot.budget import spend
from bot.campaign.calendar import dates
from bot.campaign.calendar.model import FULL_MOON, NEW_MOON, Calendar, Date
from bot.campaign.clock.journey import Journey
from bot.campaign.clock.units import DAY
from bot.campaign.clock.wording import day_name
from bot.campaign.store import Campaign
from bot.campaign.supplies.kind import SUPPLIES
from bot.campaign.weather.outdoors import present, time_data
from bot.markdown import escaped, quoted, shortened
from bot.reading.numbers import with_digits
from bot.render.charts import DaySquare, MonthPage
from bot.render.text import as_many_as_fit, lines, listed, room_beside
from bot.reply import Refusal, Reply

_MOONS_DRAWN = 3
_COLUMNS_WITHOUT_A_WEEK = 7


def calendar_of(journey: Journey) -> Calendar:
    if not journey.calendar:
        raise Refusal("This campaign has no calendar yet.", "/calendar set preset:gregorian")
    return journey.calendar


def show(campaign: Campaign, month: str | None) -> Reply:
    journey, calendar = campaign.journey, calendar_of(campaign.journey)
    first = _first_date(month, calendar, journey.now // DAY)
    days = range(start := calendar.day_of(first), start + calendar.length(first.year, first.month))
    title, events = f"{calendar.month_name(first.month)} {first.year}", _public_events(campaign, days)
    phases = _phases(calendar, days)
    head = lines(f"**{escaped(title)}**", f"Today is {present(journey)}.")
    rows = [
        f"- {escaped(day_name(day, journey.sky))}: {escaped(shortened('; '.join(events[day] + phases[day]), 200))}"
        for day in days
        if events[day] or phases[day]
    ]
    text = lines(head, as_many_as_fit(rows, room_beside(head)))
    weekday, moons = calendar.weekday(first), calendar.moons[:_MOONS_DRAWN]
    page = MonthPage(
        title=title,
        description="A grid of its days"
        + (f", with the phases of {listed(each.name for each in moons)}." if moons else "."),
        headings=() if weekday is None else calendar.weekdays,
        columns=min(len(days), _COLUMNS_WITHOUT_A_WEEK) if weekday is None else len(calendar.weekdays),
        first_column=weekday or 0,
        days=[
            DaySquare([calendar.phase(each, day) for each in moons], events[day], day == journey.now // DAY)
            for day in days
        ],
        moons=[each.name for each in moons],
    )
    return Reply(text, time_data(journey), charts=[page])


def _first_date(typed: str | None, calendar: Calendar, today: int) -> Date:
    """A month with no year is the nearest."""
    now, text = calendar.date_of(today), with_digits(typed or "this").removesuffix(" month")
    if typed is None and calendar.length(now.year, now.month) == 1:  # a festival alone would show little
        return calendar.date_of(today + 1)
    if text in ("this", "now"):
        return now._replace(day=1)
    if text in ("next", "last", "previous"):
        into = calendar.length(now.year, now.month) + 1 if text == "next" else 0
        return calendar.date_of(today - now.day + into)._replace(day=1)
    if text.isdecimal() and len(text) < 3:
        text = f"{now.year}-{text}"
    written = dates.find_date(re.sub(r"^(-?\d+-\d\d?)$", r"\1-1", text), calendar)
    if not written or written.rest:
        example = quoted(f"{calendar.month_name(now.month)} {now.year}", 100)
        raise Refusal(
            f"I can't read {quoted(typed or '')} as a month, such as {example} or `next`.", "/calendar show"
        )
    if written.year is None and (written.day or 0) > calendar.length(now.year, written.month) + 1:
        written = written._replace(year=written.day)  # `Thaw 88`
    half_a_year_ago = today - int(calendar.mean_year / 2)
    day = next(dates.days_of(written._replace(day=1), calendar, min(half_a_year_ago, today - now.day + 1)))
    return calendar.date_of(day)


def _public_events(campaign: Campaign, days: range) -> dict[int, list[str]]:
    """The names of each day's public events, each at most once."""
    journey, found = campaign.journey, defaultdict(list)
    for source in campaign.schedule.timers:
        day = days.start
        while (event := source.after(day * DAY - 1, journey.sky)) and event.minute < days.stop * DAY:
            spend()
            if event.is_minor or not event.is_public or event.kind == SUPPLIES.noun:
                break
            found[day := event.minute // DAY].append(event.name)
            day += 1
    return found


def _phases(calendar: Calendar, days: range) -> dict[int, list[str]]:
    found = defaultdict(list)
    for moon, (name, phase) in itertools.product(calendar.moons, (("full", FULL_MOON), ("new", NEW_MOON))):
        day = days.start - 1
        while (day := calendar.first_day_at(moon, phase, day + 1)) in days:
            found[day].append(f"{moon.name} is {name}")
    return found
