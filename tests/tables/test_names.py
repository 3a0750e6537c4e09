"""What imported tables are called, what they may replace, and renaming."""

import pytest

from bot.reply import File
from bot.tables.reading.choosing import chosen, titled
from bot.tables.reading.formats import tables_in
from bot.tables.reading.model import Wishes

COLUMNS = "d2,Desert,Coast\n1,Dust,Gulls\n2,Bones,Kelp"


def section(heading, sides, column="Description"):
    return f"## {heading}\n\n|d{sides}|{column}|\n|-|-|\n|1-{sides}|Mud|\n\n"


async def names(table, **who):
    return (await table.data("/table list", **who))["tables"]


async def result(table, name):
    return (await table.data(f"/table roll name:{name} roll:1"))["result"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            section("Port (d4)", 4) + section("Port (d6)", 6) + section("Fen (d4)", 4),
            ["Port (d4)", "Port (d6)", "Fen"],
        ),
        (section("Port", 4) + section("Port", 6, "Result"), ["Port", "Port 2"]),
        (section("Port", 4, "Smell") + section("Port", 6, "Smell"), ["Port Smell", "Port Smell 2"]),
    ],
)
async def test_tables_with_one_heading_keep_it(table, saved, page, expected):
    assert (await table.data(f"/table import name:t pick:all file:{saved('a.md', page)}"))[
        "tables"
    ] == expected


async def test_each_column_is_named_after_the_import(table, saved):
    line = f"/table import column:each file:{saved('a.csv', COLUMNS)}"
    assert (await table.data(f"{line} name:Day"))["tables"] == ["Day Desert", "Day Coast"]
    assert (await table.data(f"{line} name:Desert"))["tables"] == ["Desert", "Desert Coast"]


def test_the_name_wins_over_a_heading():
    wishes = Wishes(column="each")
    tables = titled(tables_in(File("a.csv", f"# Sights\n{COLUMNS}".encode()), wishes), "Day")
    assert [choice.title for choice in chosen(tables, {}, wishes, "Day")] == ["Day Desert", "Day Coast"]


async def test_an_import_asks_before_it_replaces_several_tables(table, saved):
    await table(f"/table import name:Day column:each file:{saved('a.csv', COLUMNS)}")
    other = saved("b.csv", COLUMNS.replace("Dust", "Salt"))
    question = await table.answer(f"/table import name:Day column:each file:{other}")
    assert "would replace 2 of your tables: `Day Desert` and `Day Coast`" in question.text
    assert await result(table, "Day Desert") == "Dust"
    await table.press(question, "Replace 2 tables")
    assert await result(table, "Day Desert") == "Salt"


async def test_all_that_names_a_table_follows_its_new_name_in_one_step(table):
    await table("/table import name:crypt rows:1-2 Bats")
    await table("/table import name:hill rows:1-2 [crypt], [[Crypt]], ||roll twice on the crypt table||")
    await table("/zone set name:Downs rate:2 per day table:crypt night_table:crypt extras:crypt")
    await table("/zone enter name:Downs")
    looks = ("/table list", "/table show name:hill", "/zone list", "/campaign status")
    before = [(await table(line)).text for line in looks]

    await table("/table edit name:crypt rename:Barrow, east")
    after = [(await table(line)).text for line in looks]
    assert all("Barrow, east" in text and "crypt" not in text.lower() for text in after)
    assert await result(table, "hill") == "Bats, Bats, ||Bats; Bats||"

    await table("/clock undo")
    assert [(await table(line)).text for line in looks] == before


async def test_a_starter_zone_follows_the_table_that_it_used(table):
    await table("/table import name:forest rows:1-2 Owls")
    await table("/table edit name:forest rename:Weald")
    assert "Table: Weald" in (await table("/zone enter name:forest")).text


async def test_a_renamed_table_stays_open_and_may_change_only_its_case(table):
    await table("/table import name:crypt rows:1-2 Bats")
    await table("/table edit name:crypt players:true")
    await table("/table edit name:crypt rename:Crypt")
    assert "Crypt" in await names(table)
    assert (await table.data("/table roll name:crypt", user="player"))["result"] == "Bats"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("name:crypt rename:Hill", "already a table"),
        ("name:crypt rename:forest", "already a table"),
        ("name:forest rename:Weald", "only the party's own"),
        ("name:crypt rename:a [b]", "could not name"),
        ("name:crypt rename:a ||b||", "can't hold"),
        ("name:crypt rename:well", "makes a loop"),
        ("name:crypt rename:Barrow die:d2", "by itself"),
    ],
)
async def test_a_name_that_cannot_be_taken_is_refused(table, options, cause):
    await table("/table import name:crypt rows:1-2 Bats by a [well]")
    await table("/table import name:hill rows:1-2 A [crypt]")
    before = await names(table)
    assert cause in await table.refusal(f"/table edit {options}")
    assert await names(table) == before


async def test_what_is_the_worlds_is_neither_renamed_nor_copied(table):
    await table("/table import name:crypt rows:1-2 Bats ||and a lich||")
    await table("/table import name:hill rows:1-2 A [well]")
    await table("/world create name:Eld")
    assert "only the party's own" in await table.refusal("/table edit name:crypt rename:Barrow")
    await table("/table import name:well rows:1-2 Frogs")
    assert "named by a world table" in await table.refusal("/table edit name:well rename:Spring")
