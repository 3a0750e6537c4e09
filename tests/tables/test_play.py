"""Rolling on tables, editing them, and who may."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from bot.probability.source import DiceSource
from bot.tables.lookup import look_up
from bot.tables.table import RandomTable, TableRow
from tests.helpers import ScriptedDice


async def rolled(table, text, *faces):
    await table(f"/table import name:t rows:1 Elk\\n2 Hag\\n3 {text}")
    table.services = replace(table.services, dice=ScriptedDice(*faces))
    return (await table.data("/table roll name:t roll:3"))["result"]


@pytest.mark.parametrize(
    "text",
    [
        "The vane spins: roll a d8 for the wind",
        "Roll 1d6: on a 1 it rains",
        "Troll, Att 2 × claw (1d10)",
        "Bandit: 4 HP, 12 STR, whip (d6)",
        "Orc. +5 to hit, 9 (1d12+3) slashing",
        "A longsword +1 (1d8)",
        "Make a d20 save, or lose a lucky d6",
        "Roll twice for damage",
        "Roll twice, keeping the worse",
        "Cursed: roll twice and take the worse",
        "Roll twice and take the higher",
    ],
)
async def test_dice_for_later_stay_as_written(table, text):
    assert await rolled(table, text) == text


@pytest.mark.parametrize(
    ("text", "faces", "result"),
    [
        ("Wolves (2d4)", (1, 2), "Wolves (3)"),
        ("1d4 orcs (AC 6, Att 1d8) with 1d6 gp", (2, 5), "2 orcs (AC 6, Att 1d8) with 5 gp"),
        ("Roll twice more on this table", (1, 2), "Elk; Hag"),
        ("Roll twice, ignoring further 3s.", (2, 2), "Hag; Hag"),
        ("Ambush! Roll three times on this table.", (1, 1, 2), "Ambush! Elk; Elk; Hag."),
        ("Roll again", (2,), "Hag"),
        ("Two at once: roll twice", (1, 2), "Two at once: Elk; Hag"),
        ("Roll twice, both at war", (1, 2), "Elk; Hag, both at war"),
        ("A pack of d6 wolves", (4,), "A pack of 4 wolves"),
        ("Roll twice on the [road] table, then rest", (6, 6, 6, 6), "{0}; {0}, then rest"),
    ],
)
async def test_a_row_rolls_what_it_says(table, text, faces, result):
    top_of_the_road = (await table.data("/table roll name:road roll:12"))["result"]
    assert await rolled(table, text, *faces) == result.format(top_of_the_road)


def test_rolling_twice_gives_two_results_at_their_own_odds():
    table = RandomTable(
        "t", "d100", (TableRow(1, 1, "Elk"), TableRow(2, 4, "Hag"), TableRow(5, 100, "Roll twice"))
    )
    dice = DiceSource.seeded(b"twice")
    seen = Counter(each for _ in range(500) for each in look_up(table, 50, {}.get, dice).text.split("; "))
    assert seen.total() == 1000
    assert seen["Elk"] + seen["Hag"] == 1000
    assert seen["Elk"] == pytest.approx(250, abs=50)
    endless = RandomTable("t", "d1", (TableRow(1, 1, "Roll twice"),))
    assert look_up(endless, 1, {}.get, dice).text == "Roll twice"


@pytest.mark.parametrize(
    ("change", "by_face"),
    [
        ("rows:2 Imp", "Rat Imp Rat Bat"),
        ("rows:3-4: Imp; or two; 1 Elk", "Elk Rat Imp; or two Imp; or two"),
        ("rows:4: Imp; 5 rats wait", "Rat Rat Rat Imp; 5 rats wait"),
        ("rows:d4; 1-4 Elk; 5 Imp", "Elk Elk Elk Elk Imp"),
        ("rows:5-6 Imp", "Rat Rat Rat Bat Imp Imp"),
        ("rows:d2; 1 Elk; 2 *Imp*", "Elk *Imp*"),
    ],
)
async def test_an_edit_changes_only_its_rolls_and_can_be_undone(table, change, by_face):
    await table("/table import name:t rows:1-3 Rat; 4 Bat")
    edited = await table(f"/table edit name:T {change}")
    top = int(edited.text.partition(": d")[2][0])
    results = [(await table.data(f"/table roll name:t roll:{face}"))["result"] for face in range(1, top + 1)]
    assert " ".join(results) == by_face
    await table(edited.buttons[-1].line)
    assert (await table.data("/table show name:t"))["chances"] == [0.75, 0.25]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("rows:Imp", "start with its roll"),
        ("rows:7 Imp", "roll of 5"),
        ("die:d6", "roll of 5"),
        ("rows:1 [t]", "loop"),
    ],
)
async def test_a_bad_edit_changes_nothing(table, change, cause):
    before = await table("/table import name:t rows:1-3 Rat; 4 Bat")
    assert cause in await table.refusal(f"/table edit name:t {change}")
    assert (await table("/table show name:t")).text in before.text


async def test_players_roll_the_starters_and_what_the_gm_opens(table, saved):
    for name in ("forest", "Lair", "Hoard"):
        await table(
            f"/table import name:{name} rows:Secret {'[hoard]' if name == 'Lair' else 'gold'}; Secret too"
        )
    assert "has its own `forest`" in await table.refusal("/table roll name:forest", user="player")
    refusal = await table.refusal("/table roll name:lair", user="player")
    assert refusal == await table.refusal("/table roll name:no such", user="player")
    assert "Only this campaign's GM" in await table.refusal(
        "/table edit name:lair players:true", user="player"
    )
    assert "will see results of `Hoard`" in (await table("/table edit name:lair players:true")).text
    await table("/table edit name:lair rows:2 Bones")
    (export,) = (await table("/campaign export")).files
    assert [each["is_open"] for each in json.loads(export.content)["tables"]] == [False, False, True]
    await table(f"/campaign import file:{saved(export.name, export.content)}", channel="copy")
    for channel in ("table", "copy"):
        reply = await table("/table roll name:lair roll:1 public:true", user="player", channel=channel)
        assert reply.data["result"].startswith("Secret Secret")
        assert not reply.private
    assert not (await table.press(reply, "Again", user="player")).private
    assert (await table("/table roll name:lair", user="player")).private
    await table.refusal("/table show name:lair", user="player")
    await table.refusal("/table roll name:hoard", user="player")
    assert "not this until you open it" in (await table("/table import name:lair rows:a; b")).text
    await table.refusal("/table roll name:lair", user="player")
