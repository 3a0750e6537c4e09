"""A d66 is two digits, unless a table's rows were made for 66 even faces."""

import pytest

from bot.storage.records import decoded
from bot.tables.table import Entry, RandomTable, build_table


@pytest.mark.parametrize(
    ("die", "shown", "middle"),
    [
        ("d66", "d{1..66}", 33),
        ("d666", "d{1..666}", 333),
        ("d88 + 10", "d{1..88} + 10", 54),
        ("d660", "d660", 330),
    ],
)
def test_a_stored_table_keeps_its_even_faces(die, shown, middle):
    rows = f'[{{"low":null,"high":{middle},"text":"a"}},{{"low":{middle + 1},"high":null,"text":"b"}}]'
    stored = decoded(f'{{"name":"t","die":"{die}","rows":{rows}}}', RandomTable)
    assert (stored.die, stored.chances()) == (shown, pytest.approx([0.5, 0.5]))
    entries = [Entry(line, row.rolls, row.text) for line, row in enumerate(stored.rows)]
    assert build_table("t", entries, stored.die) == stored  # as a campaign's export is imported


@pytest.mark.parametrize(
    ("rows", "die"),
    [
        ("d66; 11-36 Low; 41-66 High", "d6 × 10 + d6"),
        ("d66+1; 12-37 Low; 42-67 High", "(d6 × 10 + d6) + 1"),
        ("d66; 1-33 Low; 34-66 High", "d{1..66}"),
        ("1-33 Low; 34-66 High", "d{1..66}"),
    ],
)
async def test_the_rows_tell_which_d66_it_is(table, rows, die):
    reply = await table(f"/table import name:Omens rows:{rows}")
    assert f": {die}, 2 rows" in reply.text
    assert reply.text.count("50%") == 2


@pytest.mark.parametrize("kind", ["csv", "markdown", "foundry"])
async def test_an_even_d66_is_exported_and_comes_back(table, saved, kind):
    await table("/table import name:Omens rows:1-33 Low; 34-66 High")
    (file,) = (await table(f"/table export name:Omens format:{kind}")).files
    assert "d{1..66}" in (await table(f"/table import name:Again file:{saved(file.name, file.content)}")).text


async def test_a_row_rolls_digit_dice(table):
    await table("/table import name:Loot rows:d2; 1 d66 coins; 2 d{1..66} gems")
    coins = [(await table("/table roll name:Loot roll:1")).text for _ in range(20)]
    assert all(set(text.strip("*").split()[0]) <= set("123456") for text in coins)
    assert "d{" not in (await table("/table roll name:Loot roll:2")).text
