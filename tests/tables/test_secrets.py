"""Text between || marks is for the GM alone, in whatever form a table comes."""

import pytest

from bot.markdown import without_secrets

MONKS = "Monks ||really ghouls||"


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("21 pilgrims ||really doppelgangers||", "21 pilgrims"),
        ("21 pilgrims (||really doppelgangers||).", "21 pilgrims."),
        ("A pedlar, ||a spy||", "A pedlar"),
        ("A ||false|| priest and ||his|| mule", "A priest and mule"),
        ("A priest ||who is never closed", "A priest"),
        ("Rain ||and\nworse||\nthen sun", "Rain\nthen sun"),
        ("||All of it||", ""),
        ("Either | or", "Either | or"),
    ],
)
def test_no_trace_of_a_secret_is_left(text, told):
    assert without_secrets(text) == told


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.txt", f"{MONKS}\nFog"),
        ("line.txt", f"{MONKS}; Fog"),
        ("bars.txt", f"{MONKS} | Fog"),
        ("rolls.txt", f"1 {MONKS}\n2 Fog"),
        ("spaced.md", f"| d2 | Result |\n| --- | --- |\n| 1 | {MONKS} |\n| 2 | Fog |"),
        ("tight.md", f"|d2|Result|\n|-|-|\n|1|{MONKS}|\n|2|Fog|"),
        ("sheet.csv", f"d2,Result\n1,{MONKS}\n2,Fog"),
        ("bars.csv", f"d2|Result|Note\n1|{MONKS}|\n2|Fog|"),
        ("page.html", f"<table><tr><td>1</td><td>{MONKS}</td></tr><tr><td>2</td><td>Fog</td></tr></table>"),
    ],
)
async def test_the_marks_survive_an_import(table, saved, name, content):
    await table(f"/table import name:t file:{saved(name, content)}")
    assert (await table.data("/table roll name:t roll:1"))["result"] == MONKS
    assert (await table.data("/table roll name:t roll:1 public:true"))["result"] == "Monks"


@pytest.mark.parametrize("row", ["A monk || ghoul ||", "A monk||ghoul||", "||ghoul|| A monk"])
async def test_marks_in_a_tight_markdown_table_are_told_from_empty_cells(table, saved, row):
    text = f"|d2|Who|Note|\n|-|-|-|\n|1|{row}|Old|\n|2|Fog||"
    await table(f"/table import name:t column:who file:{saved('t.md', text)}")
    results = [(await table.data(f"/table roll name:t roll:{roll} public:true"))["result"] for roll in (1, 2)]
    assert results == ["A monk", "Fog"]


@pytest.mark.parametrize("kind", ["csv", "markdown", "foundry"])
async def test_the_marks_survive_an_export(table, saved, kind):
    await table(f"/table import name:t rows:1-2 {MONKS}")
    (file,) = (await table(f"/table export name:t format:{kind}")).files
    await table(f"/table import name:copy file:{saved(file.name, file.content)}")
    assert (await table.data("/table roll name:copy"))["result"] == MONKS


async def test_a_secret_that_is_never_closed_is_refused(table):
    assert "no other to close it" in await table.refusal("/table import name:t rows:Monks ||ghouls; Fog")


@pytest.mark.parametrize("mark", [";", ","])
async def test_a_mark_within_a_secret_ends_no_row(table, mark):
    await table(f"/table import name:t rows:Monks ||ghouls{mark} hungry ones||{mark} Fog")
    assert (await table.data("/table roll name:t roll:1"))["result"] == f"Monks ||ghouls{mark} hungry ones||"


async def test_a_secret_within_a_secret_stays_one(table):
    await table("/table import name:inner rows:1-2 a ghoul ||with the key|| at heart")
    await table("/table import name:outer rows:1-2 A monk ||really [inner]|| sings")
    rolled = await table.data("/table roll name:outer")
    assert rolled["result"] == "A monk ||really a ghoul with the key at heart|| sings"
    assert (await table("/table roll name:outer public:true")).text == "**A monk sings**"
