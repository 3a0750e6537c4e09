import time

import pytest

from bot.privacy import retention
from tests.helpers import FROZEN, query

CHART = f"/crt fit name:Bows file:{FROZEN / 'chart.csv'}"
CAMPAIGN = f"/campaign import file:{FROZEN / 'campaign-1.json'} replace:true"
LONG = "1 2 3 4 5 5 " * 5


@pytest.fixture
async def stocked(table):
    for line in (
        "/table import name:Loot rows:a ring; a key",
        "/zone set name:Fen rate:2",
        "/zone enter name:fen",
        "/clock advance by:3d through:true",
        CHART,
        f"/fairness log die:d6 rolls:{LONG}",
    ):
        await table(line)
    return table


async def everything(table):
    replies = [
        await table.answer(line)
        for line in ("/campaign export", "/crt show name:bows", "/fairness report die:d6")
    ]
    return [(each.text, each.files) for each in replies]


@pytest.mark.usefixtures("wherever_jobs_run")
@pytest.mark.parametrize(
    "line",
    [
        "/campaign delete confirm:true",
        CAMPAIGN,
        "/table delete name:loot",
        "/table import name:loot rows:a boot; a sock",
        "/zone remove name:fen",
        "/crt delete name:bows",
        f"{CHART} figures:2",
        "/fairness delete die:d6 confirm:true",
        "/fairness undo die:d6",
    ],
    ids=lambda line: line[:16],
)
async def test_whatever_is_deleted_or_replaced_comes_back_whole(stocked, line):
    before = await everything(stocked)
    done = await stocked(line)
    assert await everything(stocked) != before
    assert (await stocked.data("/undelete", user="player"))["items"] == []
    assert not (await stocked.press(done, "Undelete", user="player")).ok
    assert not (await stocked.press(done, "Undelete", server="another")).ok
    (item,) = (await stocked.data("/undelete"))["items"]
    assert (await stocked.press(done, "Undelete")).ok
    assert await everything(stocked) == before
    assert "back already" in await stocked.refusal(f"/undelete item:{item['item']}")


async def test_what_has_taken_its_place_is_kept_in_turn_unless_it_is_anothers(stocked):
    deleted = await stocked("/campaign delete confirm:true")
    await stocked("/campaign start", user="player")
    refusal = (await stocked.press(deleted, "Undelete")).text
    assert "run by player, has that channel now" in refusal
    assert refusal.endswith("Try: `/undelete`")
    await stocked("/campaign gm add:gm", user="player")
    back = await stocked.press(deleted, "Undelete")
    assert "Fen" in (await stocked("/campaign status")).text
    await stocked.press(back, "Undelete")
    assert (await stocked.data("/campaign gm"))["gms"] == ["player", "gm"]


async def test_a_manager_is_not_told_the_names_of_a_gms_tables(stocked):
    for line in ("/table delete name:loot", "/crt delete name:bows"):
        await stocked(line)
    assert [each["name"] for each in (await stocked.data("/undelete", user="manager"))["items"]] == ["Bows"]


async def test_a_manager_erases_anothers_thing_only_by_its_number(stocked):
    await stocked("/campaign delete confirm:true")
    await stocked(CHART.replace("Bows", "Guns"), user="manager")
    await stocked("/crt delete name:guns", user="manager")
    assert await stocked.data("/undelete erase:true confirm:true", user="manager") == {"erased": 1}
    (item,) = (await stocked.data("/undelete"))["items"]
    question = await stocked(f"/undelete item:{item['item']} erase:true", user="manager")
    assert "(someone else's)" in question.text
    assert (await stocked.press(question, "Erase", user="manager")).data == {"erased": 1}


async def test_the_list_tells_like_things_apart_by_channel_and_age(table, monkeypatch):
    start = time.time()
    for hours, channel in ((0, "123"), (69, "den"), (72, "den")):
        monkeypatch.setattr(time, "time", lambda hours=hours: start + hours * 3600)
        await table("/table import name:Fen rows:a; b", channel=channel)
        await table("/table delete name:fen", channel=channel)
    assert (await table("/undelete", channel="den")).text.splitlines()[2:] == [
        "`3` the table Fen, deleted 1 minute ago",
        "`2` the table Fen, deleted 3 hours ago",
        "`1` the table Fen in <#123>, deleted 3 days ago",
    ]


async def test_a_table_that_would_now_make_a_loop_stays_deleted(table):
    await table("/table import name:a rows:x; [b]")
    deleted = await table("/table delete name:a")
    await table("/table import name:b rows:y; [a]")
    assert "makes a loop" in (await table.press(deleted, "Undelete")).text


@pytest.mark.parametrize(("days", "is_kept"), [(6.9, True), (7.1, False)])
async def test_it_is_kept_for_seven_days(stocked, tmp_path, monkeypatch, days, is_kept):
    for line in (
        "/table delete name:loot",
        "/campaign delete confirm:true",
        "/fairness delete die:d6 confirm:true",
    ):
        await stocked(line)
    later = time.time() + days * 24 * 60 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    await stocked.services.database.write_in_slices(retention.dropping_expired)
    tables = ("deleted_things", "campaigns", "campaign_encounters", "fairness_batches")
    assert {bool(query(tmp_path / "sojourn.db", f"SELECT 1 FROM {each}")) for each in tables} == {is_kept}


async def test_erasing_asks_first_and_again_when_there_is_more(stocked):
    await stocked("/table delete name:loot")
    question = await stocked("/undelete erase:true")
    await stocked("/crt delete name:bows")
    again = await stocked.press(question, "Erase")
    assert again.data == {"erased": 0}
    assert "The list has changed" in again.text
    assert "the chart Bows" in again.text
    assert (await stocked.press(again, "Erase")).data == {"erased": 2}
    assert (await stocked.data("/undelete"))["items"] == []


@pytest.mark.parametrize("change", ["/table import name:new rows:a; b", "/zone set name:new rate:1"])
async def test_a_delete_button_goes_stale_when_a_table_or_zone_is_added(stocked, change):
    question, offer = await stocked("/campaign delete"), await stocked("/encounter next")
    await stocked(change)
    assert "out of date" in (await stocked.press(question, "Delete")).text
    assert (await stocked.press(offer, "Advance")).ok


async def test_a_dies_delete_button_asks_again_after_more_rolls(stocked):
    question = await stocked("/fairness delete die:d6")
    await stocked("/fairness log die:d6 rolls:1")
    assert (await stocked.press(question, "Delete")).data == {"deleted": False}
