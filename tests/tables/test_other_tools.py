"""What Datasworn, Roll20, Obsidian, Foundry and 5etools write, and what they can read of our exports."""

import json
import re

import pytest

from bot.reading.documents import kind_of, loaded
from bot.reading.roll_ranges import RollRange
from bot.reply import File, Question, Refusal
from bot.tables.exporting import as_foundry, as_markdown
from bot.tables.importing import tables_from
from bot.tables.reading.model import Wishes
from bot.tables.table import Entry, RandomTable, build_table


def read(name, content, **wishes):
    content = content if isinstance(content, str) else json.dumps(content)
    return [each.table for each in tables_from(File(name, content.encode()), "t", Wishes(**wishes))]


def summary(table):
    return f"{table.die}: " + " | ".join(f"{row.rolls} {row.text}" for row in table.rows)


def split_in_two(die):
    middle = RandomTable("", die, ()).outcomes().low
    entries = [Entry(1, RollRange(None, middle), "Calm"), Entry(2, RollRange(middle + 1, None), "Gale")]
    return build_table("t", entries, die)


def test_an_anchor_may_hold_dots():
    text = """
rows:
  - {min: 1, max: 50, text: Curlew, <<: &i18n.noun {_i18n: {text: noun}}}
  - min: 51
    max: 100
    text: No
    <<: *i18n.noun
"""
    assert summary(*read("a.yaml", text)) == "d100: 1 to 50 Curlew | 51 to 100 No"


def test_a_datasworn_source_links_by_its_keys():
    text = """
_id: fen
oracles:
  names:
    contents:
      ford: {name: Fords, rows: [{min: 1, max: 100, text: "[Who's](id:fen/oracles/names/who) Ford"}]}
      who:
        name:\tMillers
        rows: [{min: 1, max: 100, text: Old\tEdda}]
"""
    tables = read("a.yaml", text, pick="all")
    assert [table.rows[0].text for table in tables] == ["[Millers]'s Ford", "Old Edda"]


def test_yaml_merges_in_order_and_leaves_values_as_written():
    text = "- &a {x: 01, y: ~}\n- &b {x: 2, z: 'null'}\n- {y: 2024-01-01, <<: [*a, *b]}"
    assert loaded(text, "YAML")[2] == {"x": "01", "y": "2024-01-01", "z": "null"}


@pytest.mark.parametrize(
    "text",
    [
        "a: *b",
        "[a]: b",
        "<<: text",
        "<<: [[ab]]",
        r'a: "\ud800"',
        r'a: "\UFFFFFFFF"',
        "%YAML 1.9\n---\na: b",
        "a: \0",
    ],
)
def test_damaged_yaml_is_refused(text):
    with pytest.raises(Refusal, match="not whole YAML"):
        loaded(text, "YAML")


def test_an_alias_of_a_long_text_counts_for_its_length():
    with pytest.raises(Refusal, match="200,000 parts"):
        loaded(f"- &a {'x' * 20_000}\n" + "- *a\n" * 1000, "YAML")


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("[Miller's]({}) Ford", "[Miller]'s Ford"),
        ("[Someone’s]({}) Ford", "[Miller]’s Ford"),
        ("[Old Miller and son]({})", "Old [Miller] and son"),
        ("[Millers]({})", "[Miller]"),
        ("[A debtor]({}) waits", "A debtor ([Miller]) waits"),
        ("[this table]({})", "[Miller]"),
        ("Roll on the [folk of the mill]({})", "Roll on the [Miller]"),
    ],
)
def test_a_links_label_keeps_its_words(written, stored):
    oracles = [
        {"name": "Place", "rows": [{"min": 1, "max": 100, "text": written.format("id:x/oracles/m")}]},
        {"name": "Miller", "_id": "x/oracles/m", "rows": [{"min": 1, "max": 100, "text": "Edda"}]},
    ]
    page = f"# Place\n1-2 {written.format('#miller')}\n# Miller\n1-2 Edda"
    assert read("a.json", oracles, pick="all")[0].rows[0].text == stored
    assert read("a.md", page, pick="all")[0].rows[0].text == stored


def test_roll20s_escapes_are_undone():
    text = "!import-table-item --T --Ebb[TABLEEXPORT:ESCAPE] or flood<%%-%%>soon <%%91%%>x<%%93%%> --1 --"
    assert summary(*read("a.txt", text)) == "d1: 1 Ebb -- or flood--soon [x]"


def obsidian_page(cell):
    return (
        f"# Net\n|dice: 1d2|Haul|\n|-|-|\n|1|{cell}|\n|2|Weed|\n^net\n\n"
        "# Eels\n|dice: 1d2|Kind|\n|-|-|\n|1-2|Elver|\n^eel-kinds"
    )


@pytest.mark.parametrize(
    ("cell", "results"),
    [
        ("`dice: [](Weir.md#^eel-kinds)`", {"Elver"}),
        ("`dice: [Eels](Old%20Weir^eel-kinds)`", {"Elver"}),
        ("[](Weir.md#^eel-kinds)", {"Elver"}),
        (r"[[Weir#^eel-kinds\|A live one]]", {"A live one (Elver)"}),
        ("`dice: 2[](Weir^eel-kinds)`", {"Elver; Elver"}),
        ("`dice: 12d[[Weir^eel-kinds]]`", {"; ".join(["Elver"] * 12)}),
        ("`dice: 1d2[[Weir^eel-kinds]]`", {"Elver", "Elver; Elver"}),
        ("Mud and `dice: 1d2-1[[Weir^eel-kinds]]`", {"Mud and nothing", "Mud and Elver"}),
        ("`dice: 50[[Weir^eel-kinds]]`", {"roll 50 times on [Eels]"}),
    ],
)
async def test_obsidians_links_are_rolled(table, saved, cell, results):
    await table(f"/table import name:t pick:all file:{saved('a.md', obsidian_page(cell))}")
    assert {(await table.data("/table roll name:net roll:1"))["result"] for _ in range(30)} == results


@pytest.mark.parametrize("name", ["a.json", "a.yaml"])
def test_a_foundry_table_without_replacement_asks(name):
    deck = {"formula": "1d2", "replacement": False, "results": [{"range": [1, 2], "text": "Ace"}]}
    with pytest.raises(Question, match="only once") as question:
        read(name, deck)
    (answer,) = question.value.choices.values()
    assert summary(*read(name, deck, **answer)) == "d2: 1 to 2 Ace"


@pytest.mark.parametrize(
    ("die", "formula"),
    [
        ("d%", "1d100"),
        ("3d6t5", "3d6cs>=5"),
        ("3d6t5f1", "3d6cs>=5df<=1"),
        ("d{1..66}", "1d66"),
        ("d6 × 10 + d6", "1d6 * 10 + 1d6"),
        ("(d4 + 1) × 2", "(1d4 + 1) * 2"),
        ("9 − (d4 − d2)", "9 - (1d4 - 1d2)"),
        ("(d2)d4", "(1d2)d4"),
        ("d6 / 2", "floor(1d6 / 2)"),
        ("d20r1", "1d20rr=1"),
        ("d20ro<3", "1d20r<=2"),
        ("4d6mi2d1", "4d6min2dl1"),
        ("{d6, d8}k1", "{1d6, 1d8}kh1"),
        ("max(d6, d8) − 4dF", "max(1d6, 1d8) - 4dF"),
    ],
)
def test_a_foundry_export_is_in_its_notation_and_imports_back(die, formula):
    table = split_in_two(die)
    document = json.loads(as_foundry(table).content)
    assert document["formula"] == formula
    assert read("a.json", document) == [table]
    assert read("a.md", as_markdown(table).content.decode()) == [table]
    assert read("a.json", {**document, "formula": "1d12"})[0].die == "d12"


@pytest.mark.parametrize("die", ["d{1,1,2}", "3d6km1"])
def test_a_die_that_foundry_lacks_is_refused(die):
    with pytest.raises(Refusal, match="Foundry's notation"):
        as_foundry(split_in_two(die))


def test_foundrys_own_r_rolls_again_once():
    results = [{"range": [1, 1], "text": "Calm"}, {"range": [2, 2], "text": "Gale"}]
    (table,) = read("a.json", {"formula": "1d2r1", "flags": {}, "results": results})
    assert table.chances() == [0.25, 0.75]


def test_obsidian_can_roll_on_a_markdown_export():
    ranges = [(None, 4), (5, 9), (10, None)]
    table = build_table("Où? Sea 2", [Entry(1, RollRange(*ends), "Fog") for ends in ranges], "2d6")
    *_, first, second, third, blank, block_id = as_markdown(table).content.decode().splitlines()
    ends = [re.findall(r"\d+", row)[:2] for row in (first, second, third)]
    assert ends == [["0", "4"], ["5", "9"], ["10", "999999999"]]
    assert (blank, block_id) == ("", "^o-sea-2")


@pytest.mark.parametrize("die", ["d4 − 2", "3d6t5"])
def test_obsidian_is_not_offered_what_it_would_misread(die):
    assert not re.search(r"dice:|\^", as_markdown(split_in_two(die)).content.decode())


@pytest.mark.parametrize(("formula", "die"), [("1d%", "d%"), ("3d6t5", "3d6t5")])
def test_exports_of_earlier_releases_import(formula, die):
    results = [{"range": [-999999999, 1], "text": "Calm"}, {"range": [2, 999999999], "text": "Gale"}]
    page = f"# t\n\n| dice: {formula} | Result |\n| --- | --- |\n| 1 or less | Calm |\n| 2 or more | Gale |\n"
    for tables in (read("a.json", {"formula": formula, "results": results}), read("a.md", page)):
        assert summary(*tables) == f"{die}: 1 or less Calm | 2 or more Gale"


def cell(**roll):
    return {"type": "cell", "roll": roll}


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            {"colLabels": ["d4", "Sign"], "rows": [["1-2", "Rooks"], [3, "Haze"], ["4", "Hush"]]},
            "d4: 1 to 2 Rooks | 3 Haze | 4 Hush",
        ),
        (
            {
                "colLabelRows": [
                    [{"type": "cellHeader", "entry": "Signs", "width": 2}],
                    ["{@dice d100}", "Sign"],
                ],
                "rows": [
                    [cell(min=1, max=99, pad=True), {"type": "entries", "entries": ["Rooks.", "Many."]}],
                    {"type": "row", "row": [cell(exact=0, pad=True), "Hush"]},
                ],
            },
            "d100: 1 to 99 Rooks. Many. | 100 Hush",
        ),
        (
            {"diceExpression": "1d4", "table": [{"min": 1, "max": 4, "result": "Rooks"}]},
            "d4: 1 to 4 Rooks",
        ),
    ],
)
def test_5etools_tables_are_read(table, expected):
    assert summary(*read("a.json", {"table": [{"name": "Signs", **table}]})) == expected


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("{@dice 2d4} {@creature wolf|MM|wolves}", "2d4 wolves"),
        ("{@b A {@item rope|PHB}}, {@dc 12}, {@hit 3}", "A rope, DC 12, +3"),
        ("{@filter a beast|bestiary|type=beast}, {@chance 25}", "a beast, 25 percent"),
        ("Roll on the {@table Gems|Home|stones} table", "Roll on the [Gems] table"),
    ],
)
def test_5etools_tags_become_words(written, text):
    tables = [
        {"name": name, "colLabels": ["d2", "Find"], "rows": [["1-2", row]]}
        for name, row in (("Hoard", written), ("Gems", "Jet"))
    ]
    assert read("a.json", {"table": tables}, pick="all")[0].rows[0].text == text


def test_a_table_below_a_5etools_table_is_offered_too():
    below = {"type": "table", "caption": "Hue", "colLabels": ["d2", "Hue"], "rows": [["1-2", "Red"]]}
    sails = {"name": "Sails", "colLabels": ["d2", "Rig"], "rows": [["1-2", "Lug"]], "outro": [below]}
    assert [table.name for table in read("a.json", {"table": [sails]}, pick="all")] == ["Sails", "Hue"]


def test_a_5etools_cell_has_a_limit_on_nesting():
    with pytest.raises(Refusal, match="200 deep"):
        read("a.json", f'{{"type": "table", "rows": [{"[" * 300}{"]" * 300}]}}')


def test_a_5etools_table_with_a_lost_row_is_refused():
    with pytest.raises(Refusal, match="gap"):
        read("a.json", {"colLabels": ["d4", "Sign"], "rows": [["1-2", "Rooks"], ["4", "Hush"]]})


@pytest.mark.parametrize(
    ("name", "text", "tool"),
    [
        ("a.txt", "output\n  A [hue] sail\n\nhue\n  red\n  tan", "Perchance"),
        ("a.txt", "hue\r\n\tred^2\r\n\ttan\r\n", "Perchance"),
        ("a.txt", "ship\n  A [hue.titleCase] sail\nhue\n  red\n  tan", "Perchance"),
        ("a.txt", "Table: Ship\nA [@Hue] sail\n\nTable: Hue\nred\ntan", "Inspiration Pad"),
        ("a.txt", "; sails\nTable: Hue\n2:red\n1:tan", "Inspiration Pad"),
        ("a.ipt", "Table: Hue\nred\ntan", "Inspiration Pad"),
    ],
)
def test_a_generators_source_is_refused_by_name(name, text, tool):
    with pytest.raises(Refusal, match=tool):
        read(name, text)


@pytest.mark.parametrize("text", ["Table: Hues\n1: red\n2: tan", "Hues\n  1 [red]\n  2 tan"])
def test_a_plain_table_is_no_generator(text):
    assert kind_of("a.txt", text) is None
