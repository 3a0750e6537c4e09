"""Invented calendars in other tools' formats, against each tool's rule, walked a day at a time."""

import itertools
import json
import math
from fractions import Fraction

import pytest

from bot.campaign.calendar.files import calendar_file, read_calendar
from bot.campaign.calendar.model import FULL_MOON, NEW_MOON, Date
from bot.reply import File, Question

WEEK = ["Ash", "Birch", "Cedar", "Dogwood", "Elm"]
YEARS = 100


@pytest.fixture
def imported(table, saved):
    return lambda content: table.answer(f"/calendar import file:{saved('c.json', json.dumps(content))}")


def read(content):
    return read_calendar(File("c.json", json.dumps(content).encode()), None)


def days_at(calendar, phase, days):
    return [day for day in days if calendar.first_day_at(calendar.moons[0], phase, day) == day]


def fantasy(leap_days=(), today=(1, 0, 1), events=(), year=None, **static):
    timespans = [{"name": "Sow", "length": 12}, {"name": "Reap", "length": 11}]
    year_data = {"timespans": timespans, "global_week": WEEK, "first_day": 2, "leap_days": leap_days}
    return {
        "static_data": {"year_data": year_data | (year or {}), **static},
        "dynamic_data": dict(zip(("year", "timespan", "day"), today, strict=True)) | {"epoch": 0},
        "events": events,
    }


def leap_day(interval, **more):
    return {"name": "Gate", "timespan": 0, "interval": interval, **more}


def event(name, date, **settings):
    return {"name": name, "data": {"conditions": [["Date", "0", date]]}, "settings": settings}


def simple(year=10, leap=None, first=None, cycle=9, **month):
    months = [
        {"name": "Sow", "numberOfDays": 12, "numberOfLeapYearDays": 13, **month},
        {"name": "Feast", "numberOfDays": 1, "intercalary": True},
        {"name": "Reap", "numberOfDays": 11},
    ]
    moon = {"name": "Pale", "cycleLength": cycle, "cycleDayAdjust": 0, "firstNewMoon": first or {}}
    return {
        "calendar": {
            "currentDate": {"year": year},
            "leapYear": {"rule": "custom", "customMod": 4} | (leap or {}),
            "months": months,
            "weekdays": [{"name": name} for name in WEEK],
            "year": {"firstWeekday": 2},
            "moons": [moon],
        }
    }


def calendaria(moon=None, **parts):
    months = [
        {"name": "CALENDARIA.Calendar.Month.EarlySow", "days": 12, "leapDays": 13},
        {"name": "Feast", "days": 1, "type": "intercalary"},
        {"name": "Reap", "days": 11, "leapDays": None},
    ]
    pale = {"name": "Pale", "cycleLength": 16, "referenceDate": {"year": 700, "month": 2, "dayOfMonth": 3}}
    return {
        "years": {"yearZero": 700, "firstWeekday": 3, "leapYear": {"leapStart": 1, "leapInterval": 3}},
        "months": {"values": dict(zip("abc", months, strict=True))},
        "days": {"values": {name: {"name": name} for name in WEEK}},
        "moons": {"a": pale | (moon or {})},
        **parts,
    }


METONIC = (3, 6, 8, 11, 14, 17, 19)


@pytest.mark.parametrize("has_year_zero", [False, True])
@pytest.mark.parametrize(
    ("leap_days", "is_leap"),
    [
        ([leap_day("40,!20,4", offset=1)], lambda year: year % 4 == 1 and year % 40 != 21),
        ([leap_day("19", offset=each) for each in METONIC], lambda year: (year % 19 or 19) in METONIC),
        (
            [leap_day("3,6,8,11,14,17,19", offset=19, cyclic_interval=True)],
            lambda year: (year % 19 or 19) in METONIC,
        ),
    ],
)
def test_fantasy_calendars_dates_weekdays_and_moons_ignore_a_stale_epoch(leap_days, is_leap, has_year_zero):
    moons, settings = [{"name": "Pale", "cycle": 20, "shift": 3}], {"year_zero_exists": has_year_zero}
    calendar = read(fantasy(leap_days, today=(5, 0, 11), moons=moons, settings=settings)).calendar
    dates = (
        Date(year, month, day + 1)
        for year in range(0 if has_year_zero else 1, YEARS)
        for month, length in enumerate((12 + is_leap(year), 11))
        for day in range(length)
    )
    for epoch, date in enumerate(dates):
        assert calendar.date_of(day := calendar.day_of(date)) == date
        assert calendar.weekday(date) == (epoch + 1) % 5
        assert calendar.phase(calendar.moons[0], day) == pytest.approx((epoch - 3) / 20 % 1)


@pytest.mark.parametrize("rounding", ["floor", "round", "ceil"])
@pytest.mark.parametrize("cycle", [8, 29.5, 90])
def test_a_moon_is_new_and_full_on_days_that_fantasy_calendar_rounds_to_that(rounding, cycle):
    moon = {"name": "Pale", "cycle": cycle, "shift": 2, "granularity": 8, "cycle_rounding": rounding}
    calendar = read(fantasy(moons=[moon])).calendar
    rounded = {"floor": math.floor, "round": round, "ceil": math.ceil}[rounding]
    for phase, shown in ((NEW_MOON, 0), (FULL_MOON, 4)):
        days = days_at(calendar, phase, range(23, 2300))
        assert {rounded((day - 23 - 2) / Fraction(cycle) % 1 * 8) % 8 for day in days} == {shown}


@pytest.mark.parametrize(
    ("after", "today", "written"),
    [
        (0, (4, 0, 1), "Gate 4"),
        (0, (4, 0, 12), "11 Sow 4"),
        (0, (4, 0, 13), "12 Sow 4"),
        (0, (5, 0, 12), "12 Sow 5"),
        (12, (4, 0, 12), "12 Sow 4"),
        (12, (4, 0, 13), "Gate 4"),
    ],
)
def test_fantasy_calendars_day_counts_a_leap_day_outside_the_week(after, today, written):
    carried = read(fantasy([leap_day(4, intercalary=True, day=after)], today))
    assert carried.calendar.written(carried.today) == written


def test_events_and_holidays_count_that_leap_day_too():
    yearly = {"name": "Fair", "data": {"conditions": [["Month", "0", [0]], ["Day", "0", [5]]]}}
    carried = read(fantasy([leap_day(1, intercalary=True)], events=[event("Raid", [2, 0, 5]), yearly]))
    assert (carried.notes[0].date, carried.calendar.holidays[0].day) == (Date(2, 1, 4), 4)


def test_a_year_that_an_era_cut_short_moves_later_weekdays_and_moons():
    era = {"name": "Iron", "settings": {"ends_year": True}, "date": {"year": 2, "timespan": 0, "day": 4}}
    carried = read(fantasy(today=(3, 0, 1), eras=[era], moons=[{"name": "Pale", "cycle": 100}]))
    calendar, epoch = carried.calendar, 23 + 4
    assert calendar.weekday(carried.today) == (epoch + 1) % 5
    assert calendar.phase(calendar.moons[0], calendar.day_of(carried.today)) == pytest.approx(epoch / 100)


async def test_years_before_a_missing_year_zero_are_asked_about_and_then_keep_their_leap_days(
    table, imported
):
    question = await imported(fantasy([leap_day(4)], today=(-1, 0, 13)))
    date = (await table.press(question, "Import the rest")).data["date"]
    assert date == {"year": -1, "month": "Sow", "day": 13, "weekday": WEEK[(-12 + 1) % 5]}


def simple_days(start=0):
    """Number every date, with its count of weekdays before it."""
    numbers, in_week = {}, 0
    for year in range(YEARS + 20):
        for month, length in enumerate((12 + ((year - start) % 4 == 0), 1, 11)):
            for day in range(length):
                numbers[Date(year, month, day + 1)] = len(numbers), in_week
                in_week += month != 1
    return numbers


@pytest.mark.parametrize(("start", "miscounted"), [(0, 0), (1, 1), (3, 1), (4, 0)])
def test_simple_calendars_leap_years_go_by_their_starting_year(start, miscounted):
    """The tool counts a leap day for year 0, whether or not that has one."""
    calendar = read(simple(leap={"startingYear": start})).calendar
    for date, (number, in_week) in simple_days(start).items():
        assert calendar.date_of(number) == date
        assert calendar.weekday(date) == (None if date.month == 1 else (in_week + miscounted + 2) % 5)


@pytest.mark.parametrize("cycle", [8, 9, 10.25])
@pytest.mark.parametrize("reset", ["none", "x-years", "leap-year"])
@pytest.mark.parametrize(("month", "day"), [(0, 5), (1, 12), (-1, 1), (7, 30)])
def test_simple_calendars_moons_overflow_their_month_and_reset(cycle, reset, month, day):
    first = {"yearReset": reset, "yearX": 3, "year": 2, "month": month, "day": day}
    calendar, numbers = read(simple(first=first, cycle=cycle)).calendar, simple_days()
    ages, every = {}, 3 if reset == "x-years" else 4
    for date, (number, _) in numbers.items():
        year, gained = date.year - date.year % every, Fraction(date.year % every, every)
        if reset == "none" or (reset == "x-years" and not gained):
            year, gained = 2, 0
        new_moon = numbers[Date(year, min(max(month, 0), 2), 1)][0] + day
        if date.year >= 10:
            ages[number] = (number - new_moon + gained) % Fraction(cycle)
    for phase in (NEW_MOON, FULL_MOON):
        expected = [number for number, age in ages.items() if 0 <= age - phase * cycle < 1]
        assert days_at(calendar, phase, ages) == expected


async def test_a_moon_that_resets_is_exported_and_keeps_its_phase_under_new_months(table, imported):
    content = simple(first={"yearReset": "x-years", "yearX": 4, "day": 5})
    calendar = read(content).calendar
    assert read_calendar(calendar_file(calendar, 0), None).calendar == calendar
    (before,) = (await imported(content)).data["moons"]
    reply = await table("/calendar set months:Sow 20, Reap 20")
    assert reply.data["moons"][0]["phase"] == pytest.approx(before["phase"])
    assert "no longer starts anew" in reply.text


@pytest.mark.parametrize(
    ("config", "is_leap"),
    [
        (None, lambda year: year % 3 == 1),
        ({"rule": "simple", "interval": 5, "start": 2}, lambda year: year % 5 == 2),
        ({"rule": "gregorian"}, lambda year: year % 4 == 0 and year != 700),
        ({"rule": "custom", "pattern": "4,!20"}, lambda year: year % 4 == 0 and year % 20 != 0),
    ],
)
def test_calendarias_dates_weekdays_and_moons(config, is_leap):
    moon = {"referencePhase": 4, "cycleDayAdjust": 1}
    calendar = read(calendaria(moon, leapYearConfig=config)).calendar
    dates = [
        Date(year, month, day + 1)
        for year in range(700, 700 + YEARS)
        for month, length in enumerate((12 + is_leap(year), 1, 11))
        for day in range(length)
    ]
    first, reference, weekdays = calendar.day_of(dates[0]), dates.index(Date(700, 2, 4)), itertools.count(3)
    for number, date in enumerate(dates):
        assert calendar.date_of(first + number) == date
        assert calendar.weekday(date) == (None if date.month == 1 else next(weekdays) % 5)
        assert calendar.phase(calendar.moons[0], first + number) == (number - reference + 8 + 1) % 16 / 16


async def test_calendarias_export_brings_its_date_seasons_festivals_and_notes(table, imported):
    def note(name, year, visibility, **more):
        start = {"year": year, "month": 2, "dayOfMonth": 0}
        return {"name": name, "system": {"startDate": start, "visibility": visibility, **more}}

    tests = [{"field": "month", "op": "==", "value": 3}, {"field": "day", "op": "==", "value": 9}]
    calendar = calendaria(
        currentDate={"year": 2, "month": 0, "dayOfMonth": 4},
        festivals={"a": {"name": "Lamps", "month": 1, "dayOfMonth": 0, "countsForWeekday": False}},
        seasons={"values": {"a": {"name": "Wet", "dayStart": 2}, "b": {"name": "Dry", "dayStart": 14}}},
    )
    notes = [
        note("Flood", 701, "visible"),
        note("Plot", 702, "hidden"),
        note("Rent", 700, "visible", conditionTree={"mode": "and", "children": tests}),
        note("Market", 702, "visible", repeat="weekly"),
    ]
    reply = await imported({"settings": {}, "calendarData": calendar, "notes": notes})
    assert "5 Early Sow 702" in reply.text
    assert "Wet." in reply.text
    assert "no fixed date: `Market`" in reply.text
    for user, names in (("gm", ["Lamps", "Plot", "Rent"]), ("player", ["Lamps", "Rent"])):
        assert [each["name"] for each in (await table.data("/event list", user=user))["events"]] == names
    assert await journal(table, "player") == ["1 Reap 701: Flood"]


@pytest.mark.parametrize(("count", "names"), [(0, []), (1, ["Eye"]), (3, ["Eye", "Moon 2", "Moon 3"])])
def test_donjon_has_as_many_moons_as_it_says(count, names):
    moons = {"n_moons": count, "moons": ["Eye", None], "lunar_cyc": {"Eye": 9, "1": 7, "Moon 3": 5}}
    calendar = read({"months": ["A"], "month_len": [30], **moons}).calendar
    assert [moon.name for moon in calendar.moons] == names


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (fantasy([leap_day(4, intercalary=True, day=5)]), "place within its month"),
        (fantasy([leap_day(4, adds_week_day=True)]), "extra weekday"),
        (fantasy([leap_day("7,3")], settings={"year_zero_exists": True}), "year 0's leap day"),
        (fantasy(year={"timespans": [{"name": "A", "length": 9, "week": ["X"]}]}), "own week"),
        (fantasy(eras=[{"name": "Iron", "settings": {"restart": True}}]), "years anew"),
        (fantasy(moons=[{"name": "Pale", "custom_phase": True}]), "own list of phases"),
        (simple(numericRepresentationOffset=3), "not numbered from 1"),
        (simple(leap={"startingYear": 40}), "at the start of year 12"),
        (simple(first={"yearReset": "leap-year"}, leap={"startingYear": 1}), "exact reset"),
        (simple(first={"yearReset": "leap-year"}, cycle=50), "reset of a moon"),
        (calendaria({"phaseMode": "randomized"}), "random"),
        (calendaria({"cycleLength": "nan"}), "a cycle outside"),
        (calendaria({"anchorPhases": {"a": {}}}), "fixed to dates"),
        (calendaria(leapYearConfig={"rule": "custom", "pattern": "6,!3"}), "cancel out"),
        (calendaria(festivals=[{"name": "Rest", "dayOfYear": 3, "countsForWeekday": False}]), "pause"),
        ({"months": ["A"], "month_len": [30], "year_len": 31}, "year of 31 days"),
    ],
)
async def test_what_would_move_a_date_or_a_moon_is_asked_about_first(table, imported, content, cause):
    with pytest.raises(Question, match=cause):
        read(content)
    question = await imported(content)
    assert not (await table.answer("/calendar show")).ok
    assert cause in (await table.press(question, "Import the rest")).text


async def test_too_many_kinds_of_year_are_refused(imported):
    leap_days = [leap_day(each) for each in (2, 3, 5, 7, 11)] + [leap_day(3, offset=1), leap_day(5, offset=1)]
    assert "64 kinds of year, and that has 72" in (await imported(fantasy(leap_days))).text


async def test_seasons_and_stars_is_named_in_its_refusal(imported):
    reply = await imported({"id": "a", "translations": {}, "months": [], "weekdays": []})
    assert "from Seasons & Stars" in reply.text


async def journal(table, user="gm"):
    return [entry["text"] for entry in (await table.data("/journal show", user=user))["entries"]][::-1]


HISTORY = [event("Murder", [3, 1, 2], hide=True), event("Flood", [2, 0, 1])]


async def test_past_events_go_into_the_journal_once_with_their_dates(table, imported):
    content = fantasy(today=(5, 0, 1), events=HISTORY, settings={"only_backwards": True})
    assert "2 past events went into the journal (1 public)" in (await imported(content)).text
    await table("/clock advance by:3d")
    assert "past event" not in (await imported(content)).text
    assert await journal(table) == ["1 Sow 2: Flood", "2 Reap 3: Murder"]
    assert await journal(table, "player") == ["1 Sow 2: Flood"]


async def test_an_event_that_passed_in_play_is_not_written_again(table, imported):
    await imported(fantasy(events=[event("Raid", [1, 0, 3])]))
    await table("/clock advance by:4d through:true")
    await imported(fantasy(today=(1, 0, 5), events=[event("Raid", [1, 0, 3])]))
    assert await journal(table) == ["Raid"]


async def test_the_latest_of_too_many_past_events_are_kept(table, imported):
    content = fantasy(today=(2000, 0, 1), events=[event(f"E{n}", [n, 0, 1]) for n in range(1, 1003)])
    reply = await imported(content)
    assert "1,000 past events" in reply.text
    assert "`E1`" in reply.text
    await imported(content)
    assert (await table.data("/journal export"))["count"] == 1000
    assert (await table("/campaign export")).files


async def test_undoing_an_import_takes_back_its_past_events(table, imported):
    await imported(fantasy(today=(5, 0, 1), events=HISTORY[:1]))
    await imported(fantasy(today=(5, 0, 1), events=HISTORY))
    await table("/clock undo")
    assert await journal(table) == ["2 Reap 3: Murder"]
    await table("/clock undo")
    assert await journal(table) == []
