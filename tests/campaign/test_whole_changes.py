"""A change is whole or is not made, and takes nothing else with it."""

import json
from dataclasses import replace
from unittest.mock import patch

import pytest

from bot.campaign.worlds import copies
from bot.reply import Refusal
from tests.campaign.helpers import DEPUTY, HOUR, NORTH, SOUTH, future
from tests.helpers import query

BIG = "; ".join(f"{'森' * 400}{row}" for row in range(250))  # 300 kB


async def party_count(table):
    return len((await table.data("/world show name:the marches", **NORTH))["parties"])


@pytest.mark.usefixtures("world")
@pytest.mark.parametrize(("more", "is_deleted"), [(0, True), (6, False)])
async def test_near_the_quota_a_world_is_deleted_whole_or_not_at_all(table, more, is_deleted):
    await table(f"/table import name:big rows:{BIG}", **NORTH)
    await table("/world share table:big", **NORTH)
    for number in range(more):
        await table("/world join name:the marches", channel=f"party {number}")
    table.services = replace(table.services, server_mb=1)
    assert (await table.answer("/world delete confirm:true", **NORTH)).ok == is_deleted
    if not is_deleted:
        assert await party_count(table) == 2 + more
    assert (await table.data("/table show name:big", **SOUTH))["rows"] == 250


@pytest.mark.usefixtures("world")
async def test_a_fault_while_a_world_is_deleted_leaves_every_party_in_it(table):
    release, released = copies.release, []

    def once(*arguments):
        if released:
            raise Refusal("Cut off")
        released.append(release(*arguments))

    with patch.object(copies, "release", once):
        await table.refusal("/world delete confirm:true", **NORTH)
    assert (len(released), await party_count(table)) == (1, 2)


@pytest.mark.usefixtures("world")
async def test_a_full_party_even_a_deleted_one_neither_blocks_a_deletion_nor_loses_by_it(table, saved):
    for number in range(200):
        await table(f"/zone set name:Z{number} rate:1", **SOUTH)
    gone = await table("/campaign delete confirm:true", **SOUTH)
    await table("/world delete confirm:true", **NORTH)
    await table.press(gone, "Undelete", **SOUTH)
    (file,) = (await table("/campaign export", **SOUTH)).files
    assert "201 zones" in (await table(f"/campaign import file:{saved(file.name, file.content)}")).text
    await table("/zone set name:old fen rate:3")
    assert "200 zones" in await table.refusal("/zone set name:one more rate:1")


@pytest.mark.usefixtures("deputy")
async def test_a_worlds_gm_removes_a_party_which_plays_on_without_the_secrets(table):
    await table("/campaign gm remove:gm", **SOUTH)
    before = await future(table, **DEPUTY)
    assert "Only the GM of" in await table.refusal("/world remove party:north", **DEPUTY)
    await table("/world remove party:red company name:the marches", channel="anywhere")
    assert (await party_count(table), await future(table, **DEPUTY)) == (1, before)
    assert "coup" not in (await table("/event list", **DEPUTY)).text


@pytest.mark.usefixtures("deputy")
async def test_a_world_does_not_pass_to_a_deleted_partys_gm(table, tmp_path):
    await table("/campaign delete confirm:true", **DEPUTY)
    await table("/privacy forget confirm:true")
    assert query(tmp_path / "sojourn.db", "SELECT channel FROM campaigns") == [("south",)]


@pytest.mark.usefixtures("world")
async def test_a_party_is_restored_with_its_own_calendar_and_its_pace(table, saved):
    await table("/calendar set preset:gregorian", **SOUTH)
    await table("/clock run game:3d real:2h through:true", **SOUTH)
    (file,) = (await table("/campaign export", **SOUTH)).files
    assert json.loads(file.content)["pace"] == {
        "game": 4320,
        "real": 120,
        "through": True,
        "tells_dawn": False,
    }
    restored = await table(f"/campaign import file:{saved(file.name, file.content)} replace:true", **SOUTH)
    assert restored.data["date"]["month"] == "January"
    assert not (await table.data("/clock show", **SOUTH))["running"]
    await table.press(await table("/campaign delete confirm:true", **SOUTH), "Undelete", **SOUTH)
    assert "3d passes in each 2h" in (await table("/clock run", **SOUTH)).text


async def eclipses(table, **who):
    return [
        event["minute"]
        for event in (await table.data("/event list", **who))["events"]
        if event["name"] == "Eclipse"
    ]


@pytest.mark.usefixtures("world")
async def test_sharing_is_one_more_step_and_keeps_what_it_replaces(table):
    old = await eclipses(table, **NORTH)
    await table("/supply set name:oil amount:3", **SOUTH)
    new = (await table.data("/event add name:Eclipse when:day 20", **SOUTH))["due_minute"]
    shared = await table("/world share event:eclipse", **SOUTH)
    assert await eclipses(table, **NORTH) == [new]
    await table.press(shared, "Undo", **SOUTH)
    assert (await eclipses(table, **NORTH), await eclipses(table, **SOUTH)) == (old, [new])
    await table.press(await table("/world share event:eclipse", **SOUTH), "Undelete", **SOUTH)
    assert await eclipses(table, **NORTH) == [*old, new]


@pytest.mark.usefixtures("deputy")
async def test_undo_goes_back_past_a_share_but_only_a_worlds_gm_undoes_the_share(table):
    await table("/supply set name:oil amount:3", **SOUTH)
    await table("/event add name:SECRET siege when:day 20", **SOUTH)
    await table("/world share event:secret siege", **SOUTH)
    assert "Undid a change of oil" in (await table("/clock undo", **DEPUTY)).text
    assert "siege" in (await table("/event list", **NORTH)).text
    for action in (
        "sharing the event SECRET siege in the world, for every party",
        "adding SECRET siege",
        "entering Old Fen",
    ):
        assert f"Undid {action}." in (await table("/clock undo", **SOUTH)).text


@pytest.mark.usefixtures("world")
async def test_undo_leaves_what_another_party_has_shared_since(table):
    for who, rows in ((NORTH, "Pike"), (SOUTH, "Perch")):
        await table(f"/table import name:lake rows:1-2 {rows}", **who)
        await table("/world share table:lake", **who)
    assert "changed again since" in (await table("/clock undo", **NORTH)).text
    assert [(await table.data("/table roll name:lake", **who))["result"] for who in (NORTH, SOUTH)] == [
        "Pike",
        "Perch",
    ]


async def test_an_undone_import_is_not_lost_and_an_erased_table_is_in_no_step(table):
    await table("/table import name:t rows:1-2 Typed at length")
    assert "`/undelete` has" in (await table("/clock undo")).text
    await table("/undelete item:1")
    await table("/table delete name:t")
    await table("/undelete erase:true confirm:true")
    assert b"Typed" not in (await table("/campaign export")).files[0].content


async def test_an_old_button_removes_nothing_newer(table):
    old = await table("/journal add text:First")
    await table.press(old, "Remove")
    await table("/journal add text:Second")
    assert not (await table.press(old, "Remove")).ok
    for day in (2, 3, 4):
        await table(f"/event add name:Tax when:day {day}")
    question = await table.answer("/event remove name:tax")
    assert [(await table.press(question, "1.")).ok for _ in range(2)] == [True, False]


async def test_the_players_are_told_all_the_time_that_has_passed_since_they_were_last_shown(table):
    await table("/event add name:Bell when:in 2h public:true")
    for line in ("/clock advance by:8h through:true", "/screen action:turn", "/supply set name:oil amount:1"):
        await table(line)
    shown = (await table("/campaign share")).text
    assert ("8h 10m passed" in shown, "Bell" in shown) == (True, True)
    await table("/clock advance by:1h")
    assert (await table("/campaign share")).text == "**Day 1, 17:10**\n1h passed. Daylight. Dusk is at 18:00."


async def test_a_clock_that_the_hosts_own_holds_still_says_so(table, host):
    await table("/clock run game:1d real:1d")
    host.now += 5 * HOUR
    assert (await table.data("/screen"))["running"]
    host.now -= 3 * HOUR
    screen = await table("/screen")
    assert ("standing still" in screen.text, screen.data["running"]) == (True, False)
    assert (await table.press(screen, "Run on")).data["running"]


async def test_at_the_quota_a_supply_can_be_used_up_but_no_new_one_added(table):
    await table("/supply set name:arrows amount:20")
    for number in range(4):
        await table(f"/table import name:t{number} rows:{BIG}")
    table.services = replace(table.services, server_mb=1)
    assert (await table.data("/supply set name:arrows amount:-3"))["supplies"][0]["amount"] == 17
    assert "1 MB" in await table.refusal("/supply set name:oil amount:1")
    assert "Try: `/supply set name:arrows amount:…`" in await table.refusal(
        "/supply set name:arrows amount:-30"
    )


@pytest.mark.usefixtures("world")
async def test_a_partys_event_that_is_over_does_not_hide_a_new_one_of_the_world(table):
    await table("/event add name:Ambush when:in 1h", **SOUTH)
    await table("/clock advance by:1d through:true", **SOUTH)
    await table("/event add name:Ambush when:day 5", **NORTH)
    await table("/world share event:ambush", **NORTH)
    assert "Ambush" in (await table("/event list", **SOUTH)).text


@pytest.mark.usefixtures("world")
async def test_undo_takes_no_table_from_a_party_that_uses_it(table):
    await table("/table import name:new rows:1-2 Geese", **NORTH)
    await table("/world share table:new", **NORTH)
    await table("/zone set name:Z rate:5 table:new", **SOUTH)
    assert "another party uses" in (await table("/clock undo", **NORTH)).text
    assert (await table.data("/table roll name:new", **SOUTH))["result"] == "Geese"
