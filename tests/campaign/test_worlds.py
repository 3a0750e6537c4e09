import json

import pytest

from bot.campaign.clock.units import DAY
from tests.campaign.helpers import DEPUTY, NORTH, SOUTH, future
from tests.helpers import query


async def test_parties_share_weather_and_events_but_not_dice_clocks_or_supplies(table, world):
    (weather, north), (same_weather, south) = await future(table, **NORTH), await future(table, **SOUTH)
    assert weather == same_weather
    assert north["events"] == south["events"] != []
    assert north["date"] == south["date"]
    assert {each["text"] for each in south["encounters"]} == {"Eels", "A SECRET hag"}
    assert north["encounters"] != south["encounters"]
    await table("/clock set to:day 30", **SOUTH)
    assert (await table.data("/world show", **NORTH))["parties"] == [
        {"channel": "north", "now_minute": 480},
        {"channel": "south", "now_minute": 29 * DAY + 480},
    ]
    assert (await table.data("/supply list", **SOUTH))["supplies"] == []


async def test_making_a_world_and_leaving_it_change_nothing_that_is_coming(table):
    for line in (
        "/calendar set preset:gregorian",
        "/table import name:T rows:a; b",
        "/zone set name:Z rate:1 night_rate:4 table:t",
        "/zone enter name:z",
        "/event add name:E when:in 3d",
    ):
        await table(line)
    before = await future(table)
    for line in ("/world create name:W", "/world leave", "/world delete name:W confirm:true"):
        await table(line)
        assert await future(table) == before


async def test_a_partys_own_comes_first_until_it_is_shared(table, world):
    await table("/table import name:fen rows:1-2 Frogs", **SOUTH)
    await table("/table import name:Deep rows:1-2 Pike", **SOUTH)
    zone = await table("/zone set name:old fen night_table:deep", **SOUTH)
    event = await table("/event add name:Eclipse when:day 7 noon", **SOUTH)
    calendar = await table("/calendar set moons:Red 9", **SOUTH)
    assert "Frogs" not in repr(await future(table, **NORTH))
    assert [each["minute"] // DAY + 1 for each in (await future(table, **SOUTH))[1]["events"]] == [7, 9]
    for reply in (zone, event, calendar):
        assert (await table.press(reply, "Share", **SOUTH)).ok
    await table("/zone enter name:old fen", **NORTH)
    _, trip = await future(table, **NORTH)
    assert {each["text"] for each in trip["encounters"]} == {"Frogs", "Pike"}
    assert (trip["events"][0]["minute"] // DAY + 1, trip["moons"][0]["name"]) == (7, "Red")


async def test_what_a_party_uses_cannot_be_removed_from_the_world(table, world):
    assert "the zone `Old Fen`" in await table.refusal("/world remove table:fen", **NORTH)
    removed = await table("/world remove zone:old fen", **NORTH)
    assert "A party still uses" in await table.refusal("/world remove table:fen", **NORTH)
    await table.press(removed, "Undelete", **NORTH)
    assert "Old Fen" in (await table.data("/zone list", **SOUTH))["zones"]
    await table("/world remove event:eclipse", **NORTH)
    assert ["Eclipse" in (await table("/event list", **who)).text for who in (NORTH, SOUTH)] == [True, False]


async def test_only_a_worlds_gms_bring_a_campaign_in_or_read_its_secrets(table, deputy):
    assert "Only the GM of The Marches" in await table.refusal(
        "/world join name:the marches", user="other", channel="east"
    )
    assert "No campaign" in (await table("/campaign status", channel="east")).text
    await table("/zone enter name:dungeon", **NORTH)
    lines = (
        *(
            "/world show",
            "/event list",
            "/screen",
            "/campaign status",
            "/campaign export",
            "/calendar export",
            "/table list",
        ),
        *(
            "/table show name:fen",
            "/table export name:fen",
            "/table edit name:fen players:true",
            "/table delete name:fen",
        ),
        *(
            "/world gm add:deputy",
            "/world remove event:eclipse",
            "/world delete confirm:true",
            "/clock set to:day 7",
        ),
        *("/world leave", "/world leave confirm:true", "/campaign export", "/event list"),
    )
    replies = [await table.answer(line, **DEPUTY) for line in lines]
    replies.append(await table("/world show", user="player", **NORTH))
    assert "SECRET" not in repr(replies)
    assert "dungeon" not in replies[0].text + replies[-1].text
    assert "dungeon" in (await table("/world show", **NORTH)).text


async def test_a_deputys_party_meets_the_same_weather_and_encounters(table, deputy):
    (weather, trip), (same_weather, whole) = await future(table, **DEPUTY), await future(table, **SOUTH)
    assert (weather, trip["encounters"]) == (same_weather, whole["encounters"])
    assert [[event["name"] for event in each["events"]] for each in (trip, whole)] == [
        ["Eclipse"],
        ["Eclipse", "SECRET coup"],
    ]


async def test_an_export_stands_alone_and_offers_fresh_dice_while_its_campaign_exists(table, world, saved):
    (file,) = (await table("/campaign export", **SOUTH)).files
    line, original = f"/campaign import file:{saved(file.name, file.content)}", await future(table, **SOUTH)
    copy = await table(line, channel="copy")
    assert await future(table, channel="copy") == original
    await table.press(await table(f"{line} replace:true", channel="copy"), "Fresh dice", channel="copy")
    await table(f"{line} fresh:true", channel="fresh")
    for channel in ("copy", "fresh"):
        weather, trip = await future(table, channel=channel)
        assert (weather, trip["encounters"] == original[1]["encounters"]) == (original[0], False)
    restored = await table(f"{line} replace:true", **SOUTH)
    assert ["Fresh dice" in repr(each.buttons) for each in (copy, restored)] == [True, False]
    assert await future(table, **SOUTH) == original


async def test_deleting_a_world_leaves_every_party_whole_even_a_deleted_one(table, world):
    before = [await future(table, **who) for who in (NORTH, SOUTH)]
    gone = await table("/campaign delete confirm:true", **SOUTH)
    deleted = await table.press(await table("/world delete", **NORTH), "Delete", **NORTH)
    await table.press(gone, "Undelete", **SOUTH)
    assert [await future(table, **who) for who in (NORTH, SOUTH)] == before
    await table.press(deleted, "Undelete", **NORTH)
    await table("/world join name:the marches", channel="east")
    await table("/zone enter name:old fen", channel="east")


async def test_a_forgotten_gms_world_passes_to_a_party_that_uses_it_or_else_goes(table, deputy, tmp_path):
    await table("/world create name:Lonely", channel="east")
    assert (await table.data("/privacy show"))["worlds"] == 2
    before = await future(table, **SOUTH)
    await table("/privacy forget confirm:true")
    assert await future(table, **DEPUTY) == before
    assert (await table.data("/world gm", **DEPUTY))["gms"] == ["deputy"]
    await table("/privacy forget confirm:true", user="deputy")
    assert [
        query(tmp_path / "sojourn.db", f"SELECT * FROM {name}") for name in ("campaigns", "server_usage")
    ] == [[], []]


async def test_a_thread_becomes_a_party_of_its_own_and_an_own_calendar_is_handed_back(table, world):
    await table("/world join name:the marches", channel="side quest", parent="north")
    await table("/calendar set preset:gregorian", channel="east")
    joined = await table("/world join name:the marches", channel="east")
    assert (joined.data["date"]["month"], joined.files[0].name) == ("Thawing", "calendar.json")
    assert [each["channel"] for each in joined.data["parties"]] == ["north", "south", "side quest", "east"]


async def test_joining_in_a_thread_leaves_its_channel_alone(table, world):
    await table("/clock advance by:1h", channel="hub")
    await table("/world join name:the marches", channel="thread", parent="hub")
    assert (await table.data("/clock show", channel="hub"))["now_minute"] == 540


@pytest.mark.parametrize("is_restored", [True, False])
async def test_a_party_that_is_restored_or_comes_back_has_no_copies_to_hide_the_world(
    table, deputy, saved, is_restored
):
    (file,) = (await table("/campaign export", **SOUTH)).files
    if is_restored:
        await table(f"/campaign import file:{saved(file.name, file.content)} replace:true", **SOUTH)
    else:
        warning = await table("/world leave", **SOUTH)
        assert "deputy can read" in warning.text
        await table.press(warning, "Leave anyway", **SOUTH)
        await table("/world join name:the marches", **SOUTH)
    assert "SECRET" not in repr(
        [await table.answer(line, **DEPUTY) for line in ("/event list", "/table show name:fen")]
    )
    await table.press(await table("/zone set name:old fen climate:desert", **NORTH), "Share", **NORTH)
    assert await table.data("/weather days:30", **SOUTH) == await table.data("/weather days:30", **NORTH)


async def test_a_deputy_who_leaves_is_told_which_zones_lose_their_table(table, deputy):
    assert "leaves `Old Fen` without a table" in (await table("/world leave", **DEPUTY)).text


async def test_a_worlds_holidays_are_not_a_partys_to_remove_or_to_guess(table, saved):
    await table("/calendar set preset:tillers", channel="source")
    calendar = json.loads((await table("/calendar export", channel="source")).files[0].content)
    calendar["calendar"]["holidays"] = [
        {"name": "Fair", "month": 0, "day": 5},
        {"name": "Doom", "month": 0, "day": 9, "is_public": False},
    ]
    await table(f"/calendar import file:{saved('c.json', json.dumps(calendar))}")
    await table("/world create name:W")
    assert "is the world's" in await table.refusal("/event remove name:fair")
    assert "can't read" in await table.refusal("/encounter forecast rate:1 span:until doom", user="player")
