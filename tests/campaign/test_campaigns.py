import json
import re

import pytest

from bot.frontends import dispatch
from bot.frontends.console.shell import console_context

SECRETS = ("Ambush", "Hidden Vale", "Lurkers", "a day", "Next encounter")


@pytest.fixture
async def under_way(table):
    await table("/table import name:Lurkers rows:Ambush by 2d4 orcs; Ambush by a $bear$ 🐻")
    await table("/zone set name:Hidden Vale rate:3 night_rate:5 table:lurkers")
    await table("/zone enter name:hidden vale")
    await table("/campaign settings watch:6h")
    await table("/clock advance by:4d through:true")
    return await table("/clock advance by:9d")


async def suggestions(table, user, command, typed=""):
    ctx = console_context(table.services, user, "table")
    return [each.value for each in await dispatch.suggest(ctx, table.commands[command], "name", typed)]


async def test_a_player_learns_no_secret(table, under_way):
    lines = [
        *("/campaign status", "/campaign export", "/campaign settings", "/campaign share reveal:true"),
        *("/campaign gm add:player", "/campaign gm take_over:true", "/campaign delete confirm:true"),
        *("/encounter log", "/encounter next", "/encounter forecast span:1d", "/encounter shift rows:1"),
        *("/zone list", "/zone enter name:hidden", "/zone remove name:hidden", "/clock undo", "/clock show"),
        *("/table list", *(f"/table {verb} name:lurkers" for verb in ("show", "roll", "export", "delete"))),
    ]
    before = await table.data("/campaign status")
    replies = [await table.answer(line, user="player") for line in lines]
    replies += [await table.press(under_way, button.label, user="player") for button in under_way.buttons]
    for reply in replies:
        everything = repr((reply.text, reply.data, reply.files, reply.buttons))
        assert not [word for word in (*SECRETS, "due_minute", "rate_per_day") if word in everything]
    assert await table.data("/campaign status") == before
    assert (await table.data("/encounter log", user="player"))["encounters"] == []
    assert (
        await suggestions(table, "player", "zone enter")
        == await suggestions(table, "player", "table show")
        == []
    )
    assert await suggestions(table, "gm", "zone enter", "VALE") == ["Hidden Vale"]


async def test_the_gm_shows_the_table_only_what_is_safe(table, under_way):
    assert under_way.private
    shown, revealed = [await table.press(under_way, label) for label in ("Show players", "Reveal")]
    assert (shown.private, revealed.private) == (False, False)
    assert not [word for word in SECRETS if word in shown.text]
    clock = await table("/clock show", user="player")
    assert re.sub(r"(?m)^[\ddhm ]+ passed\. ", "", shown.text) == clock.text
    (met,) = under_way.data["encounters"]
    assert revealed.text == f"{shown.text}\n{met['text']}"


async def test_another_server_reaches_nothing(table, under_way):
    assert "no table" in await table.refusal("/table show name:lurkers", server="other")
    assert not (await table.press(under_way, "Go on", server="other")).ok
    assert await table.data("/encounter log", server="other") == {"encounters": []}


async def test_an_export_carries_the_past_and_the_future(table, under_way, saved):
    (export,) = (await table("/campaign export")).files
    there = {"server": "other", "user": "another"}
    await table(f"/campaign import file:{saved(export.name, export.content)}", **there)
    assert (await table("/campaign export", **there)).files == [export]
    for line in ("/clock advance by:9d through:true", "/clock undo", "/clock undo", "/encounter log"):
        assert await table.data(line, **there) == await table.data(line)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda archive: archive.update(version=99), "newer Sojourn"),
        (lambda archive: archive.update(format="other"), "not a whole file"),
        (lambda archive: archive["journey"].update(now="soon"), "damaged"),
        (lambda archive: archive["journey"]["hours"].update(watch=0), "its clock"),
        (lambda archive: archive["zones"][0]["rate"].update(mean="-1"), "A zone's rate"),
        (lambda archive: archive["tables"][0]["rows"].pop(), "nothing for a roll of 2"),
        (lambda archive: archive["encounters"].reverse(), "its log"),
    ],
)
async def test_a_damaged_export_changes_nothing(table, under_way, saved, edit, cause):
    (export,) = (await table("/campaign export")).files
    edit(archive := json.loads(export.content))
    assert cause in await table.refusal(
        f"/campaign import file:{saved('a.json', json.dumps(archive))} replace:true"
    )
    assert (await table("/campaign export")).files == [export]


async def test_replacing_a_campaign_needs_consent_and_returns_the_old_one(table, under_way, saved):
    (earlier,) = (await table("/campaign export")).files
    await table("/clock advance by:1h")
    (old,) = (await table("/campaign export")).files
    line = f"/campaign import file:{saved('a.json', earlier.content)}"
    assert "`replace:true`" in await table.refusal(line)
    assert (await table(f"{line} replace:true")).files == [old]
    assert (await table("/campaign export")).files == [earlier] != [old]


async def test_deleting_asks_first(table, under_way):
    asked = await table("/campaign delete")
    assert "Hidden Vale" in (await table("/campaign status")).text
    assert (await table.press(asked, "Delete")).ok
    assert "No campaign" in (await table("/campaign status")).text
    await table("/campaign start")
    assert "out of date" in (await table.press(asked, "Delete")).text
    assert "Lurkers" not in (await table.data("/table list"))["tables"]


async def test_gms_come_and_go_and_a_manager_can_take_over(table, under_way):
    await table("/campaign gm add:Second")
    assert await table.data("/campaign gm remove:gm", user="second") == {"gms": ["Second"]}
    await table.refusal("/encounter next")
    assert "add the new GM first" in await table.refusal("/campaign gm remove:second", user="second")
    assert "take_over:true" in await table.refusal("/encounter next", user="manager")
    await table("/campaign gm take_over:true", user="manager")
    await table("/encounter next", user="manager")


async def test_a_thread_can_have_its_own_campaign(table, under_way):
    thread = {"channel": "side quest", "parent": "table"}
    assert await table.data("/clock show", **thread) == await table.data("/clock show")
    await table("/campaign start", user="player", **thread)
    assert (await table.data("/clock show", **thread))["now_minute"] == 480
    assert "Lurkers" not in (await table.data("/table list", user="player", **thread))["tables"]
    assert "already" in await table.refusal("/campaign start", user="player")


async def test_a_zone_rescales_the_wait_across_dusk(table):
    await table("/encounter next rate:1/2 roll:5")  # 30h, so 5/8 of an encounter
    await table("/zone set name:fen rate:1/2 night_rate:2")
    # Ten hours of daylight spend 5/24; the other 10/24 take five hours of night.
    assert (await table.data("/zone enter name:fen"))["wait_minutes"] == 15 * 60


async def test_a_long_list_comes_in_pages(table):
    for number in range(60):
        await table(f"/zone set name:hex {number:02} rate:1")
    first = await table("/zone list")
    second = await table.press(first, "Next")
    assert ("hex 24" in first.text, "hex 25" in first.text, "hex 25" in second.text) == (True, False, True)


async def test_the_timeline_draws_odd_names(drawing_table):
    await drawing_table("/zone set name:_$\\frac$ 🐻 森 rate:5")
    await drawing_table("/zone enter name:_$\\frac$ 🐻 森")
    await drawing_table("/clock advance by:3d through:true")
    assert (await drawing_table("/encounter log")).files[0].name == "encounters.png"


async def test_a_whole_trip_can_be_revealed_and_turning_back_warns_of_the_log(table, under_way):
    trip = await table("/clock advance by:3d through:true")
    assert (await table.press(trip, "Reveal")).text.count("Ambush") == len(trip.data["encounters"]) > 1
    assert "stay in the log" in (await table("/clock set to:day 1")).text
