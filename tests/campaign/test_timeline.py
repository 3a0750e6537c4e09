"""Events, supplies and encounters on the one clock."""

import datetime

import pytest

from bot.campaign.clock.units import DAY


def passed(data):
    return [(each["minute"], each["name"]) for each in data["events"]]


@pytest.fixture
async def busy(table):
    await table("/zone enter name:marsh")
    await table("/event add name:Ritual when:day 3 dusk")
    await table("/event add name:Bell when:noon every:2d public:true")
    await table("/supply set name:rations amount:14 use:4/day")


async def test_travel_stops_at_each_thing_and_going_on_meets_what_one_trip_would(table, busy):
    whole = await table.data("/clock advance by:5d through:true")
    assert passed(whole) == [
        (720, "Bell"),
        (3600, "Bell"),
        (3960, "Ritual"),
        (5520, "Out of rations"),
        (6480, "Bell"),
    ]
    await table("/clock undo")
    legs = [await table("/clock advance by:5d")]
    while legs[-1].data["remaining_minutes"]:
        assert {each["minute"] for key in ("events", "encounters") for each in legs[-1].data[key]} == {
            legs[-1].data["now_minute"]
        }
        legs.append(await table.press(legs[-1], "Go on"))
    for key in ("events", "encounters"):
        assert [each for leg in legs for each in leg.data[key]] == whole[key]


async def test_events_do_not_change_the_encounters(table, busy):
    met = (await table.data("/clock advance by:20d through:true"))["encounters"]
    for _ in range(4):
        await table("/clock undo")
    bare = await table.data("/clock advance by:20d through:true")
    assert (bare["encounters"], bare["events"]) == (met, [])


async def test_setting_the_clock_says_what_it_passed(table, busy):
    reply = await table("/clock set to:day 4 noon")
    assert [name for _, name in passed(reply.data)] == ["Bell", "Bell", "Ritual"]
    assert "**Ritual** (secret)" in reply.text
    assert [name for _, name in passed(await table.data("/clock set to:day 900000"))] == [
        "Out of rations",
        "Bell",
    ]


async def test_a_trip_and_its_reveal_outlast_a_fight_and_a_rest(table):
    await table("/zone enter name:road")
    stop = await table("/clock advance by:30d")
    left, (met,) = stop.data["remaining_minutes"], stop.data["encounters"]
    await table("/zone set name:camp rate:0")
    await table("/zone enter name:camp")
    await table("/clock advance by:1 turn")
    await table("/event add name:Wolves when:in 3h")
    rest = await table("/clock advance by:long rest")
    assert (await table.press(rest, "Go on (5h)")).data["now_minute"] == met["minute"] + 490
    assert met["text"] in (await table.press(stop, "Reveal")).text
    assert (await table.press(stop, "Go on")).data["now_minute"] == met["minute"] + 490 + left
    assert "out of date" in (await table.press(stop, "Go on")).text
    assert "No trip" in await table.refusal("/clock advance by:onward")


async def test_a_halt_comes_off_a_trip_that_ends_at_a_set_time(table):
    await table("/event add name:Howl when:in 1h")
    await table("/clock advance by:until dawn")
    await table("/clock advance by:2h")
    assert (await table.data("/clock advance by:onward"))["now_minute"] == DAY + 360


@pytest.mark.parametrize(
    ("options", "times"),
    [
        ("when:in 1h every:90 min", ["2024-01-31 09:00", "2024-01-31 10:30", "2024-01-31 12:00"]),
        ("when:noon every:month", ["2024-01-31 12:00", "2024-02-29 12:00", "2024-03-31 12:00"]),
        ("when:29 Feb 18:00 every:year", ["2024-02-29 18:00", "2025-02-28 18:00", "2026-02-28 18:00"]),
        ("when:tonight every:night", ["2024-01-31 16:30", "2024-02-01 16:30"]),
        ("when:in 3 days at dusk", ["2024-02-03 16:30"]),
        ("when:next month", ["2024-02-29 08:00"]),
        ("when:the 30th noon", ["2024-03-30 12:00"]),
        ("when:in 3d1x10 minutes", ["2024-01-31 08:30"]),
        ("when:full moon midnight", ["2024-02-25 00:00"]),
        ("when:Sunday 10:00 every:week", ["2024-02-04 10:00", "2024-02-11 10:00", "2024-02-18 10:00"]),
        ("when:28 Feb dawn every:day", ["2024-02-28 07:30", "2024-02-29 07:30", "2024-03-01 06:00"]),
        ("when:full moon every:full moon", ["2024-02-24 16:30", "2024-03-25 18:00", "2024-04-23 18:00"]),
    ],
)
async def test_an_event_comes_again(table, options, times):
    await table("/calendar set preset:gregorian today:31 January 2024")
    await table(f"/event add name:It {options}")
    minutes = [(await table.data("/clock advance by:next"))["now_minute"] for _ in times]
    start = datetime.datetime(2024, 1, 31)
    assert [f"{start + datetime.timedelta(minutes=each):%Y-%m-%d %H:%M}" for each in minutes] == times


async def test_a_rolled_span_takes_every_value_of_its_dice(table):
    dues = {(await table.data("/event add name:Fever when:in 2d2 days"))["due_minute"] for _ in range(30)}
    assert dues == {480 + days * DAY for days in (2, 3, 4)}


async def test_what_could_be_dice_or_a_span_is_asked_about(table):
    question = await table.answer("/event add name:Fuse when:in 1d6min")
    assert (await table.press(question, "in 1d 6min")).data["due_minute"] == 480 + DAY + 6
    assert 480 < (await table.press(question, "in 1d6 min")).data["due_minute"] <= 486


async def test_removing_one_of_two_alike_asks_which_and_can_be_undone(table):
    for when in ("in 2h", "in 1h"):
        await table(f"/event add name:Fuse when:{when}")
    removed = await table.press(await table.answer("/event remove name:fuse"), "2.")
    assert passed(removed.data) == [(540, "Fuse")]
    await table.press(removed, "Undo")
    assert len(passed(await table.data("/event list"))) == 2


async def test_supplies_run_down_warn_and_are_topped_up(table):
    await table("/supply set name:Rations amount:20 use:4/day")
    assert "low" not in (await table("/clock advance by:2d")).text
    assert "Running low: Rations (1d 12h left)" in (await table("/clock advance by:36h")).text
    assert (await table.data("/supply list", user="player"))["supplies"] == [{"name": "Rations", "amount": 6}]
    assert (await table.data("/supply set name:rations amount:+2"))["supplies"][0]["amount"] == 8
    assert (await table.data("/clock advance by:9d"))["remaining_minutes"] == 7 * DAY
    assert (await table.data("/clock advance by:onward"))["events"] == []
    assert "Did you mean `Rations`?" in await table.refusal("/supply set name:ration amount:+1")
    assert "more than the 0" in await table.refusal("/supply set name:rations amount:-1")


async def test_limits_are_refused_at_once_and_events_that_are_over_make_room(table):
    await table("/event add name:Drip when:in 1m every:1m")
    assert "limit of 300" in await table.refusal("/clock advance by:36500d through:true")
    for number in range(99):
        await table(f"/event add name:E{number} when:in {number + 1}m")
    assert "100 events" in await table.refusal("/event add name:More when:in 1h")
    await table("/clock advance by:1m")
    await table("/event add name:More when:in 1h")


async def test_a_zone_rolls_its_night_table_and_its_extras(table):
    await table("/table import name:Day rows:1-2 Larks")
    await table("/table import name:Night rows:1-2 Owls")
    await table("/zone set name:Wood rate:4 table:day")
    await table("/zone enter name:wood")
    plain = (await table.data("/clock advance by:9d through:true"))["encounters"]
    await table("/clock undo")
    await table("/zone set name:Wood night_table:night extras:reaction distance and surprise")
    met = (await table.data("/clock advance by:9d through:true"))["encounters"]
    assert [each["minute"] for each in met] == [each["minute"] for each in plain]
    assert {(each["text"], 360 <= each["minute"] % DAY < 1080) for each in met} == {
        ("Larks", True),
        ("Owls", False),
    }
    assert {tuple(each["extras"]) for each in met} == {("reaction", "distance", "surprise")}
    assert "still used by" in await table.refusal("/table delete name:night")
    assert "needs a `rate`" in await table.refusal("/zone set name:New table:day")
