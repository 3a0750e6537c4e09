"""Calendars as a GM types and imports them, and dates wherever a time goes."""

import datetime
import json

import pytest

from bot.campaign.clock.units import DAY

THAW = "/calendar set months:Thaw 30, Feast 1, Harvest 30 weekdays:Sun, Moon moons:Pale 28 today:3 Thaw 1204"
MONTHS = {
    datetime.date(2001, n, 1).strftime("%B"): (
        datetime.date(2001 + n // 12, n % 12 + 1, 1) - datetime.timedelta(1)
    ).day
    for n in range(1, 13)
}
WEEK = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


def as_data(date):
    return {
        "year": date.year,
        "month": list(MONTHS)[date.month - 1],
        "day": date.day,
        "weekday": WEEK[date.weekday()],
    }


def dated(name, *conditions, **settings):
    return {
        "name": name,
        "data": {"conditions": [[part, "0", values] for part, values in conditions]},
        "settings": settings,
    }


def fantasy_calendar(today):
    year = {
        "first_day": 1,
        "overflow": True,
        "global_week": WEEK,
        "timespans": [{"name": name, "type": "month", "length": days} for name, days in MONTHS.items()],
        "leap_days": [{"timespan": 1, "interval": "400,!100,4"}],
    }
    return {
        "static_data": {
            "year_data": year,
            "moons": [{"name": "Pale", "cycle": 20, "shift": 3}],
            "eras": [{"name": "Iron"}],
        },
        "dynamic_data": {
            "year": today.year,
            "timespan": today.month - 1,
            "day": today.day,
            "epoch": today.toordinal() - 1,
        },
        "events": [
            dated("Lamp night", ("Month", ["2"]), ("Day", ["5"])),
            dated("Cult rite", ("Month", ["2"]), ("Day", ["6"]), hide=True),
            dated("Coronation", ("Date", [today.year, 2, 7])),
            dated("Market", ("Weekday", ["Monday"])),
        ],
    }


def simple_calendar(name="Earth"):
    months = [
        {"name": each, "numberOfDays": days, "numberOfLeapYearDays": days + (days == 28)}
        for each, days in MONTHS.items()
    ]
    return {
        "name": name,
        "currentDate": {"year": 2022, "month": 2, "day": 28},
        "leapYear": {"rule": "gregorian"},
        "months": months,
        "weekdays": [{"name": each} for each in WEEK],
        "year": {"firstWeekday": 3, "yearZero": 1970},
        "seasons": [
            {"name": "Long days", "startingMonth": 2, "sunriseTime": 4 * 3600, "sunsetTime": 21 * 3600}
        ],
    }


@pytest.fixture
def imported(table, saved):
    return lambda content, more="": table.answer(
        f"/calendar import file:{saved('c.json', json.dumps(content))} {more}"
    )


async def test_a_typed_calendar_names_the_present_day_and_moves_nothing(table):
    await table("/zone enter name:marsh")
    await table("/clock advance by:3d through:true")
    before = await table.data("/campaign status")
    date = (await table.data(THAW + " seasons:Wet 1 Thaw 10:00-14:00"))["date"]
    assert date == {"year": 1204, "month": "Thaw", "day": 3, "weekday": "Sun"}
    after = await table.data("/campaign status")
    assert (after["now_minute"], after["due_minute"]) == (before["now_minute"], before["due_minute"])
    feast = await table.data("/clock set to:Feast")
    assert (feast["date"]["weekday"], feast["moons"]) == (None, [{"name": "Pale", "phase": 0}])
    assert (await table.data("/clock set to:1 Harvest"))["date"]["weekday"] == "Sun"
    await table("/calendar set preset:none")
    assert (await table.data("/clock show")).keys() == {"now_minute", "running", "waiting"}
    assert (await table.data("/clock undo"))["date"]["month"] == "Harvest"


@pytest.mark.parametrize(
    ("line", "reached"),
    [
        ("advance by:1 month", "2024-02-29 08:00"),
        ("advance by:13 months", "2025-02-28 08:00"),
        ("advance by:1 year 2d", "2025-02-02 08:00"),
        ("advance by:10 rounds", "2024-01-31 08:01"),
        ("advance by:long rest", "2024-01-31 16:00"),
        ("advance by:a short rest", "2024-01-31 09:00"),
        ("advance by:until dawn", "2024-02-01 07:30"),
        ("advance by:until 1 June dawn", "2024-06-01 04:30"),
        ("advance by:until Friday noon", "2024-02-02 12:00"),
        ("advance by:until full moon", "2024-02-24 16:30"),
        ("set to:March 3rd, 2031 at 6pm", "2031-03-03 18:00"),
        ("set to:2024-12-25 09:00", "2024-12-25 09:00"),
        ("set to:5 jan", "2025-01-05 08:00"),
        ("set to:day 3 14:00", "2024-02-02 14:00"),
    ],
)
async def test_dates_and_months_work_wherever_times_do(table, line, reached):
    await table("/calendar set preset:gregorian today:31 January 2024")
    data, real = await table.data(f"/clock {line}"), datetime.datetime.fromisoformat(reached)
    assert (data["date"], data["now_minute"] % DAY) == (as_data(real), real.hour * 60 + real.minute)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("/clock set to:31 Thaw 1204", "Thaw has 30 days"),
        ("/clock set to:Moon 3 Thaw 1205", "is not a Moon"),
        ("/clock set to:1 Thaw 1100", "/calendar set today:"),
        ("/calendar set months:Thaw 30 Frost 30", "commas between them"),
        ("/calendar set months:Thaw 30, thaw 2", "Two months"),
        ("/calendar set months:Thaw 401", "1 to 400 days"),
        ("/calendar set weekdays:Sun Moon Star", "commas between them"),
        ("/calendar set seasons:Wet 1 Thaw 18:00-06:00", "dawn must come before dusk"),
        ("/calendar show month:Smarch", "as a month"),
    ],
)
async def test_what_cannot_be_meant_is_refused_with_its_cause(table, line, cause):
    await table(THAW)
    assert cause in await table.refusal(line)


async def test_months_need_a_calendar_and_then_serve_for_rates(table):
    assert "need a calendar" in await table.refusal("/clock advance by:1 month")
    await table(THAW)
    assert (await table.data("/encounter next rate:61 a year"))["rate_per_day"] == 1
    assert (await table.data("/encounter forecast span:1 month"))["mean"] == 31


@pytest.mark.parametrize("today", [datetime.date(2022, 2, 1), datetime.date(1900, 3, 1)])
async def test_fantasy_calendar_keeps_its_date_its_moon_and_its_fixed_holidays(table, imported, today):
    reply = await imported(fantasy_calendar(today))
    assert reply.data["date"] == as_data(today)
    assert reply.data["moons"][0]["phase"] == pytest.approx((today.toordinal() - 1 - 3) / 20 % 1)
    assert "no fixed date: `Market`" in reply.text
    assert "Eras: `Iron`" in reply.text
    names = [
        [each["name"] for each in (await table.data("/event list", user=who))["events"]]
        for who in ("gm", "player")
    ]
    assert names == [["Lamp night", "Cult rite", "Coronation"], ["Lamp night", "Coronation"]]
    assert (await table.data("/clock set to:day 100000"))["date"] == as_data(
        today + datetime.timedelta(99_999)
    )


async def test_simple_calendar_keeps_its_date_and_its_sunsets_and_asks_which_of_several(table, imported):
    assert (await imported({"calendar": simple_calendar()})).data["date"] == as_data(
        datetime.date(2022, 3, 29)
    )
    assert (await table.data("/clock advance by:until dusk"))["now_minute"] == 21 * 60
    other = simple_calendar("Other") | {"currentDate": {"year": 5, "month": 0, "day": 0}}
    question = await imported({"calendars": [simple_calendar(), other]})
    assert not question.ok
    assert (await table.press(question, "2. Other")).data["date"]["year"] == 5


async def test_donjon_starts_on_the_first_day_of_its_year(table, imported):
    months = {"year_len": 50, "months": ["Ash", "Elm"], "month_len": {"Ash": 20, "Elm": 30}, "year": 731}
    rest = {
        "weekdays": ["A", "B", "C"],
        "first_day": 2,
        "moons": ["Eye"],
        "lunar_cyc": {"Eye": 10},
        "lunar_shf": {"Eye": 0},
    }
    reply = await imported(months | rest | {"notes": {"731-2-3": "Eclipse"}})
    assert reply.data["date"] == {"year": 731, "month": "Ash", "day": 1, "weekday": "C"}
    assert (await table.data("/event list"))["events"] == [{"minute": 22 * DAY + 360, "name": "Eclipse"}]


async def test_an_export_reads_back_and_a_damaged_file_changes_nothing(table, imported, saved):
    await imported(fantasy_calendar(datetime.date(2022, 2, 1)))
    (file,) = (await table("/calendar export")).files
    await table(f"/calendar import file:{saved(file.name, file.content)}", channel="copy")
    assert (await table("/calendar export", channel="copy")).files == [file]
    for damaged in (
        [],
        {"static_data": {}},
        {"calendar": simple_calendar() | {"months": [{"name": "A", "numberOfDays": 9999}]}},
    ):
        assert not (await imported(damaged)).ok
    assert (await table("/calendar export")).files == [file]


DONJON = {"months": ["A"], "month_len": [30]}


def with_year(**parts):
    export = fantasy_calendar(datetime.date(2022, 2, 1))
    export["static_data"]["year_data"].update(parts)
    return export


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (DONJON | {"months": ["A"] * 90_000}, "60 months, and that has 90,000"),
        (DONJON | {"weekdays": [""] * 31}, "30 weekdays, and that has 31"),
        (DONJON | {"moons": [""] * 10_001}, "10,000 moons, and that has 10,001"),
        (DONJON | {"notes": dict.fromkeys(range(10_001), "")}, "10,000 notes"),
        ({"calendar": simple_calendar() | {"seasons": [{}] * 13}}, "12 seasons, and that has 13"),
        ({"calendars": [{"months": []}] * 101}, "100 calendars, and that has 101"),
        (with_year(leap_days=[{"timespan": 0, "interval": 4}] * 61), "60 leap days"),
        (with_year(leap_days=[{"timespan": 0, "interval": "4," * 64 + "4"}]), "64 terms in its leap rules"),
        (with_year() | {"events": [{}] * 10_001}, "10,000 events"),
        (
            {
                "format": "sojourn-calendar",
                "version": 1,
                "today": [1, 0, 1],
                "calendar": {"months": [{"name": "A", "days": 1}] * 90_000},
            },
            "60 months, and that has 90,000",
        ),
    ],
)
async def test_a_file_past_a_limit_is_refused_with_its_count(imported, content, cause):
    reply = await imported(content)
    assert not reply.ok
    assert cause in reply.text


async def test_the_soonest_of_too_many_notes_become_events(imported):
    reply = await imported(DONJON | {"notes": {f"{year}-1-2": f"N{year}" for year in range(500, 0, -1)}})
    assert "100 dated events" in reply.text
    assert "`N101`, `N102`, `N103`, `N104` and 396 more" in reply.text


async def test_the_month_lists_moons_and_public_events_even_for_its_gm(table):
    await table(THAW)
    await table("/event add name:Fair when:10 Thaw noon every:10d public:true")
    await table("/event add name:Plot when:11 Thaw noon")
    assert (await table("/calendar show")).text.splitlines()[2:] == [
        "- 3 Thaw 1204: Pale is new",
        "- 10 Thaw 1204: Fair",
        "- 17 Thaw 1204: Pale is full",
        "- 20 Thaw 1204: Fair",
        "- 30 Thaw 1204: Fair",
    ]
    assert (await table("/calendar show month:next")).text.startswith("**Feast 1204**")


@pytest.mark.parametrize(
    "change", ["months:Melt 30, Feast 1, Harvest 31", "weekdays:Sun, Luna", "moons:Red 9"]
)
async def test_changing_one_part_keeps_today(table, change):
    await table(THAW.replace("today:3", "today:Moon 3") + " DR")
    date = (await table.data(f"/calendar set {change}"))["date"]
    assert (date["year"], date["day"], date["weekday"] in ("Moon", "Luna")) == (1204, 3, True)


async def test_an_event_that_has_lost_its_moon_is_named(table):
    await table(THAW)
    await table("/event add name:Wolves when:full moon every:full moon")
    assert "is gone: `Wolves`" in (await table("/calendar set moons:Red 9")).text


async def test_a_date_that_has_just_passed_is_asked_about(table):
    await table(THAW)
    await table("/clock advance by:5d")
    question = await table.answer("/clock set to:5 Thaw")
    assert (await table.press(question, "Back")).data["now_minute"] == 2 * DAY + 480


async def test_notes_that_the_file_hides_until_their_day_are_secret(table, imported):
    export = fantasy_calendar(datetime.date(2022, 2, 1))
    export["static_data"]["settings"] = {"only_backwards": True}
    await imported(export)
    assert [each["name"] for each in (await table.data("/event list", user="player"))["events"]] == [
        "Lamp night"
    ]
