"""Each format and layout, with the table that it holds. Doubt must end in a question."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.reply import File, Question, Refusal
from bot.tables.importing import tables_from
from bot.tables.reading.formats import LinesLost
from bot.tables.reading.model import Wishes
from tests.helpers import workbook

TOLLS = "d4: 1 to 3 A tale | 4 A tooth"
WINDS = "d4: 1 North | 2 East | 3 South | 4 West"
TWO_TABLES = "## Sights\n|d4|Sight|\n|-|-|\n|1-2|Tar|\n|3-4|Fog|\n\n"
TWO_TABLES += "## Tolls\n|d4|Toll|\n|-|-|\n|1-3|A tale|\n|4|A tooth|"
FOUNDRY = {
    "name": "Tolls",
    "formula": "1d4",
    "results": [
        {"text": "A tale", "range": [1, 3]},
        {"description": "<p>A <b>tooth</b></p>", "range": [4, 4]},
    ],
}


def read(name, content, **wishes):
    source = (
        content if name == "rows" else File(name, content.encode() if isinstance(content, str) else content)
    )
    return tables_from(source, "t", Wishes(**{key: str(value) for key, value in wishes.items()}))


def summary(imported):
    return f"{imported.table.die}: " + " | ".join(f"{row.rolls} {row.text}" for row in imported.table.rows)


def brief(value):
    return ascii(value[:24]) if isinstance(value, str) else ""


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.json", json.dumps(FOUNDRY), TOLLS),
        ("rows", json.dumps(FOUNDRY), TOLLS),
        (
            "a.yml",
            "formula: 1d4\nresults:\n- {range: [1, 3], text: A tale}\n- {range: [4, 4], name: A tooth}",
            TOLLS,
        ),
        (
            "a.txt",
            "dice: 1d4\nrows:\n  - min: 1\n    max: 3\n    text: A tale\n  - {min: 4, max: 4, text: A tooth}",
            TOLLS,
        ),
        (
            "a.yaml",
            "rows:\n- &r {roll: {min: 1, max: 30}, text: No}\n- {<<: *r, roll: {min: 31, max: 100}}",
            "d100: 1 to 30 No | 31 to 100 No",
        ),
        (
            "a.txt",
            "!import-table --T --show\n!import-table-item --T --A tale --3 --\n!import-table-item --T --A tooth --1 --",
            TOLLS,
        ),
        (
            "rows",
            "!import-table-item --T --A tale --3 -- !import-table-item --T --A<%%32%%>tooth --1 --http://a.b/c.png",
            TOLLS,
        ),
        (
            "a.html",
            "<p>Pay up.<table><tr><th>d4<th>Toll<tr><td>1-3<td>A<br>tale<tr><td>4<td><i>A tooth</table>",
            TOLLS,
        ),
        (
            "a.htm",
            "<table><tr><td>1<td rowspan=3>A tale<tr><td>2<tr><td>3<tr><td>4<td>A tooth</table>",
            "d4: 1 A tale | 2 A tale | 3 A tale | 4 A tooth",
        ),
        (
            "a.html",
            "<nav><ul><li>Home</ul></nav><h2>Winds</h2><ol><li>North<li><p>East</p><li>South<li>West</ol>",
            WINDS,
        ),
        (
            "a.md",
            "# Tolls\n<table>\n<tr><td>1-3<td>A tale\n\n<tr><td>4<td>A tooth\n</table>\nThe end.",
            TOLLS,
        ),
        (
            "a.md",
            "|dice: 1d4|Haul|\n|-|-|\n|1-3|`dice: 2d6` eels|\n|4|`dice: [[Quay^hulks]]`|\n\n^haul",
            "d4: 1 to 3 2d6 eels | 4 [hulks]",
        ),
        (
            "a.md",
            "---\ntitle: d20 tolls\n---\nPay.\nOr swim.\n\n"
            "d4 | Toll\n--|--\n1-3 | A tale\n4 | A tooth\n\n## Pace\n- Slow, -1.\n- Fast, 0.",
            TOLLS,
        ),
        (
            "a.md",
            "### Vane\n\n**Cost:** 2 gp\n\nRoll a d4 for the wind.\n\n- North\n- East\n- South\n- West",
            WINDS,
        ),
        ("a.md", "A hit does 1d6 damage.\n\n1. North\n2. East\n3. South\n4. West\n\nThat is all.", WINDS),
        (
            "a.md",
            "# Winds (d4)\n1. North\n2. East\n3. South\n4. West\n# Foes\nMind them.\n# Imp\n5 HP, sly.",
            WINDS,
        ),
        ("a.md", "## Common\n1-3 A tale\n## Rare\n4 A tooth", TOLLS),
        ("a.md", "> |d4|Toll|\n> |-|-|\n> |1-3|A tale|\n> |4|A tooth|", TOLLS),
        ("message", "```\n1-3 A tale\n4 A tooth\n```", TOLLS),
        ("a.txt", "d4 The wind blows from...\n\n  North\n\n  East\n\n  South\n\n  West", WINDS),
        ("a.txt", "2d2\n- Calm\n- Gusts\n- Gale", "2d2: 2 Calm | 3 Gusts | 4 Gale"),
        ("a.txt", "4 Winds\n1. North\n2. East\n3. South\n4. West", WINDS),
        (
            "a.txt",
            "d2 Loot\n1 A rope of\n30 feet\n2 A jar of\nplums.",
            "d2: 1 A rope of 30 feet | 2 A jar of plums.",
        ),
        ("a.txt", "01–03\n\nA tale\n\n04\n\nA tooth\n\nPage 9 of the book", TOLLS),
        ("a.txt", "1 - North\n2 - 3 geese\n3 - South\n4 - West", WINDS.replace("East", "3 geese")),
        ("a.md", "1. Beast\n   1. Wolf\n   2. Elk\n2. Rain", "d2: 1 Beast 1. Wolf 2. Elk | 2 Rain"),
        ("a.md", "|1-3|4|\n|-|-|\n|A tale|A tooth|", TOLLS),
        ("a.csv", "d4,1,2,3,4\nWind,North,East,South,West", WINDS),
        ("a.csv", "Toll,Weight\nA tale,3\nA tooth,1", TOLLS),
        ("a.md", "|||\n|-|-|\n|01 96|Low|\n|97-0|High|", "d100: 1 to 96 Low | 97 to 100 High"),
        ("a.md", "# Use\n```\n!import-table-item --T --Elk --2 --\n```\nEnjoy.", "d2: 1 to 2 Elk"),
        ("a.txt", "1-3 A tale\n4 A tooth\n\n* Not at night.", TOLLS),
        ("rows", "3 elk; a hag; 50 gp", "d3: 1 3 elk | 2 a hag | 3 50 gp"),
        ("a.txt", "A tale (1-3)\nA tooth: 4", TOLLS),
        ("a.txt", "[1-3] A tale\nRoll 4: A tooth", TOLLS),
        ("a.txt", "Wolf 75%\nElk 25%", "d100: 1 to 75 Wolf | 76 to 100 Elk"),
        ("a.csv", "Who,Chance\nWolf,0.75\nElk,0.25", "d100: 1 to 75 Wolf | 76 to 100 Elk"),
        ("a.txt", "Orcs (2-8)\nRoom 1\nRoom 2", "d3: 1 Orcs (2-8) | 2 Room 1 | 3 Room 2"),
        ("rows", "Orcs (1d6); Elk (2d4); Hag", "d3: 1 Orcs (1d6) | 2 Elk (2d4) | 3 Hag"),
        ("a.md", "1. **Red:**\n  Fire.\n2. **Blue:**\n  Ice.", "d2: 1 Red: Fire. | 2 Blue: Ice."),
        ("a.txt", "Wait...\nRun...\nHide...", "d3: 1 Wait... | 2 Run... | 3 Hide..."),
        ("a.txt", "d4 Toll\n1-3 A tale\nd4 Toll\n4 A tooth", TOLLS),
        ("a.txt", "1\nElk\n2\n3 bears", "d2: 1 Elk | 2 3 bears"),
        ("message", ">>> 1-3 A tale\n4 A tooth", TOLLS),
        ("message", "```1-3 A tale\n4 A tooth```", TOLLS),
        ("a.html", "<ol><li>2d6<sup>1</sup> orcs<li>1<sup>st</sup></ol>", "d2: 1 2d6 ^1 orcs | 2 1st"),
        ("a.md", "# Sight\n(1 hex = 6 miles)\n# Tolls\n1-3 A tale\n4 A tooth", TOLLS),
        ("a.txt", "12.5% Wolf\n87.5% Elk", "d200: 1 to 25 Wolf | 26 to 200 Elk"),
        (
            "a.md",
            "|dice: 1d2;1d3|Sky|\n|-|-|\n|1-2;1|Sun|\n|1-2;2-3|Fog|",
            "d2 × 10 + d3: 11 Sun | 12 to 13 Fog | 21 Sun | 22 to 23 Fog",
        ),
        (
            "a.csv",
            "d2,d2,Sky\n1,1,Sun\n,2,Fog\n2,1,Hail\n,2,Rain",
            "d2 × 10 + d2: 11 Sun | 12 Fog | 21 Hail | 22 Rain",
        ),
        ("a.txt", "111-366 Low\n411-666 High", "d6 × 100 + d6 × 10 + d6: 111 to 366 Low | 411 to 666 High"),
        ("a.txt", "d48\n11-28 Low\n31-48 High", "d4 × 10 + d8: 11 to 28 Low | 31 to 48 High"),
        (
            "a.txt",
            "1 2d6*10 gp and 1d4*5 sp\n2 A <goblin> & co",
            "d2: 1 2d6*10 gp and 1d4*5 sp | 2 A <goblin> & co",
        ),
        ("a.txt", "1-3 Волки\n4-6 Медведь".encode("cp1251"), "d6: 1 to 3 Волки | 4 to 6 Медведь"),
        ("rows", "| d4 | Toll | | --- | --- | | 1-3 | A tale | | 4 | A tooth |", TOLLS),
        ("rows", "Winds 1. North 2. East 3. South 4. West", WINDS),
        ("rows", "• North • East • South • West", WINDS),
        ("rows", "1. Wolves; 2 cubs 2. Elk", "d2: 1 Wolves; 2 cubs | 2 Elk"),
        ("rows", "[who], [mood], 4d6x10 yards", "d1: 1 [who], [mood], 4d6x10 yards"),
        (
            "a.csv",
            '"Oars, Old and New",\n"Tar, and its uses",\nA map,',
            "d3: 1 Oars, Old and New | 2 Tar, and its uses | 3 A map",
        ),
        ("a.txt", '"Oars, Old and New",\n"A map"', "d2: 1 Oars, Old and New | 2 A map"),
        ("a.txt", '"Eels, Pike & Perch: A Guide",', "d1: 1 Eels, Pike & Perch: A Guide"),
        ("rows", "Rope (50 ft, hemp), Lamp", "d2: 1 Rope (50 ft, hemp) | 2 Lamp"),
        ("rows", "A pedlar, lost; Fog; Rain", "d3: 1 A pedlar, lost | 2 Fog | 3 Rain"),
        (
            "a.md",
            "|2d6|Vent|\n|-|-|\n|4 ou -|Nul|\n|5–9|Doux|\n|10 ou +|Fort|",
            "2d6: 4 or less Nul | 5 to 9 Doux | 10 or more Fort",
        ),
        (
            "a.txt",
            "d6\n2 oder weniger Eis\n3 bis 4 Tau\n5 o más Sol",
            "d6: 2 or less Eis | 3 to 4 Tau | 5 or more Sol",
        ),
        (
            "a.md",
            "1.  Imp: AC 6\n    \\[13\\] and\n    2. That is all.\n2.  Elk",
            "d2: 1 Imp: AC 6 [13] and 2. That is all. | 2 Elk",
        ),
        ("a.txt", "1. Imp, AC 6\n[13] in mail\n2. Elk", "d2: 1 Imp, AC 6 [13] in mail | 2 Elk"),
        (
            "a.md",
            "|d4|Toll|\n|-|-|\n|1-3|A tale|\n\n10 carts pass daily.\n\n|d4|Toll|\n|-|-|\n|4|A tooth|",
            TOLLS,
        ),
        ("a.md", "Here:\n```markdown\n|d4|Toll|\n|-|-|\n|1-3|A tale|\n|4|A tooth|\n```\nEnjoy.", TOLLS),
        ("message", "```|d4|Toll|\n|-|-|\n|1-3|A tale|\n|4|A tooth|```", TOLLS),
        ("rows", "```md | d4 | Toll | |-|-| | 1-3 | A tale | | 4 | A tooth | ```", TOLLS),
        ("a.md", "```` text\nNorth\nEast\nSouth\nWest\n````", WINDS),
        ("message", "```North\nEast\nSouth\nWest```", WINDS),
        ("rows", f"1 {'long ' * 399}row; 2 Elk", f"d2: 1 {'long ' * 399}row | 2 Elk"),
    ],
    ids=brief,
)
def test_a_table_is_read(name, content, expected):
    assert list(map(summary, read(name, content))) == [expected]


@pytest.mark.parametrize(
    ("name", "content", "answers"),
    [
        ("a.md", TWO_TABLES, {"Sights": "d4: 1 to 2 Tar | 3 to 4 Fog", "Tolls": TOLLS}),
        ("a.txt", "d2 Sights\n1. Tar\n2. Fog\nd4 Tolls\n1-3 A tale\n4 A tooth", {"Tolls": TOLLS}),
        ("a.csv", "d2,Sights\n1,Tar\n2,Fog\n\nd4,Tolls\n1-3,A tale\n4,A tooth", {"Tolls": TOLLS}),
        ("a.csv", "d2,Sights,,d4,Tolls\n1,Tar,,1-3,A tale\n2,Fog,,4,A tooth", {"Tolls": TOLLS}),
        ("a.json", json.dumps([{**FOUNDRY, "name": "Other"}, FOUNDRY]), {"Tolls": TOLLS}),
        (
            "a.md",
            "|||\n|-|-|\n|1|Ash|Hot|\n|2|Ice|Cold|",
            {"Column 2": "d2: 1 Ash | 2 Ice", "All, joined in each row": "d2: 1 Ash — Hot | 2 Ice — Cold"},
        ),
        (
            "a.md",
            "|Cart|Tips|Rolls on|\n|-|-|-|\n|Wain|-|01-100|\n|Gig|01-10|11-100|",
            {"Gig": "d100: 1 to 10 Tips | 11 to 100 Rolls on"},
        ),
        (
            "a.csv",
            "d2,1,2\n1,A,B\n2,C,D",
            {"Roll for the column too": "d2 × 10 + d2: 11 A | 12 B | 21 C | 22 D"},
        ),
        (
            "rows",
            "3 elk; 2 boars; 1 hag",
            {
                "They count things": "d3: 1 3 elk | 2 2 boars | 3 1 hag",
                "They are rolls": "d3: 1 hag | 2 boars | 3 elk",
            },
        ),
        (
            "a.txt",
            "1d2 rats\nElk\nHag",
            {"The heading": "d2: 1 Elk | 2 Hag", "The first row": "d3: 1 1d2 rats | 2 Elk | 3 Hag"},
        ),
        (
            "a.txt",
            "1 Elk\n2 King of\nWessex",
            {
                "Part of the row above": "d2: 1 Elk | 2 King of Wessex",
                "Not part of the table": "d2: 1 Elk | 2 King of",
            },
        ),
        (
            "a.txt",
            "An old\nbadger.\n\nA deed.",
            {"One row": "d2: 1 An old badger. | 2 A deed."},
        ),
        (
            "a.md",
            "- Beast\n  - Elk\n- Rain",
            {
                "Part of the row above": "d2: 1 Beast Elk | 2 Rain",
                "Every line is a row": "d3: 1 Beast | 2 Elk | 3 Rain",
            },
        ),
        ("rows", "d2 imps; elk; hag", {"The first row": "d3: 1 d2 imps | 2 elk | 3 hag"}),
        ("rows", "Event; Omen; Rain; Calm", {"The first row": "d4: 1 Event | 2 Omen | 3 Rain | 4 Calm"}),
        (
            "rows",
            "Elk; Hag; 2 Ogres; 3 Imps",
            {"They count things": "d4: 1 Elk | 2 Hag | 3 2 Ogres | 4 3 Imps"},
        ),
        ("a.txt", "1-3 A tale\nRare\n4 A tooth", {"Not part of the table": TOLLS}),
        ("a.txt", "An oar of\nash.\nA jar.", {"Part of the row above": "d2: 1 An oar of ash. | 2 A jar."}),
        ("a.txt", "1 A 1 X\n2 B 2 Y\n3 C 3 Z", {"Keep each line whole": "d3: 1 A 1 X | 2 B 2 Y | 3 C 3 Z"}),
        ("a.md", "|d2|A|\n|-|-|\n|1-2|B|\n\n|Gem|\n|-|\n|Jet|\n|Opal|", {"Gem": "d2: 1 Jet | 2 Opal"}),
        ("a.txt", "Loot\n10 gp\n50 gp", {"The heading": "d2: 1 10 gp | 2 50 gp"}),
        ("a.txt", "Ash\nElm\nOak\nYew\n1-3: A tale\n4: A tooth", {"Not part of the table": TOLLS}),
        ("a.txt", "Inn Names\nThe Elk\nThe Hag", {"The heading": "d2: 1 The Elk | 2 The Hag"}),
        (
            "a.txt",
            "It sings.\n1 shoe melts.\nIt snows ash.\n\n\nYou sneeze\nYou glow",
            {
                "Just more rows": "d5: 1 It sings. | 2 1 shoe melts. | 3 It snows ash. | 4 You sneeze | 5 You glow"
            },
        ),
        (
            "a.md",
            "# Omens\nIt rains.\nIt snows.\n# Winds\nNorth\nEast\nSouth\nWest",
            {"Not part of the table": WINDS},
        ),
        ("a.txt", "1-3 A tale\n4 A tooth\n\nAt night:\n\n6 A song", {"Not part of the table": TOLLS}),
        ("a.csv", "1-3,A tale\n4,A tooth\nA song", {"Not part of the table": TOLLS}),
        (
            "a.csv",
            "A tale,3\nA tooth,1",
            {"They are weights": TOLLS, "Every row is as likely": "d2: 1 A tale, 3 | 2 A tooth, 1"},
        ),
        ("a.txt", "A tale^3\nA tooth", {"They are weights": TOLLS}),
        (
            "a.txt",
            "Tolls\n\n d100  d4  Toll\n----- --- ----\n 1-75  1-3  A tale\n 76-00  4  A tooth",
            {"d4": TOLLS, "d100": "d100: 1 to 75 A tale | 76 to 100 A tooth"},
        ),
        ("rows", "Troll, Att 2 × claw (1d10)", {"It is one row": "d1: 1 Troll, Att 2 × claw (1d10)"}),
        ("rows", "Rain, Troll (AC 5, HD 4)", {"At each comma": "d2: 1 Rain | 2 Troll (AC 5, HD 4)"}),
        (
            "rows",
            "Elk, Hag; old, Imp",
            {"At each comma": "d3: 1 Elk | 2 Hag; old | 3 Imp", "At each ;": "d2: 1 Elk, Hag | 2 old, Imp"},
        ),
        (
            "rows",
            "Wolves; they are hungry; Elk",
            {"Before each capital": "d2: 1 Wolves; they are hungry | 2 Elk"},
        ),
        ("rows", "A sword, rusty, A map", {"Before each capital": "d2: 1 A sword, rusty | 2 A map"}),
        ("a.txt", "Roll 1d2 each hour.\n1-3 A tale\n4 A tooth", {"d4": TOLLS}),
    ],
    ids=brief,
)
def test_doubt_ends_in_a_question_whose_buttons_answer_it(name, content, answers):
    with pytest.raises(Question) as question:
        read(name, content)
    for label, expected in answers.items():
        assert list(map(summary, read(name, content, **question.value.choices[label]))) == [expected]


def readings(name, content, **wishes):
    """Every import that the buttons of its questions lead to."""
    try:
        return [read(name, content, **wishes)]
    except Question as question:
        answers = [
            wishes | choice for choice in question.choices.values() if not choice.items() <= wishes.items()
        ]
        answers = [answer for answer in answers if "pick" not in wishes or answer["pick"] == wishes["pick"]]
        return [found for answer in answers for found in readings(name, content, **answer)]
    except Refusal:
        return []


@pytest.mark.parametrize(
    ("name", "content", "tables"),
    [
        (
            "a.txt",
            "tolls\nA tale,3\nA tooth,1\n\nsights\nTar,2\nFog,2",
            [TOLLS, "d4: 1 to 2 Tar | 3 to 4 Fog"],
        ),
        ("a.csv", "tolls\nA tale,3\nA tooth,1\nsights\nTar,2\nFog,2", [TOLLS, "d4: 1 to 2 Tar | 3 to 4 Fog"]),
        ("a.txt", "Day:\nElk\nHag\nNight:\nBat\nOwl", ["d2: 1 Elk | 2 Hag", "d2: 1 Bat | 2 Owl"]),
        ("a.txt", "Day\n- Elk\n- Hag\nNight\n- Bat\n- Owl", ["d2: 1 Elk | 2 Hag", "d2: 1 Bat | 2 Owl"]),
        ("a.csv", "Elk,Old\nHag,Young", ["d2: 1 Elk — Old | 2 Hag — Young"]),
        ("a.txt", "Elk\n\nHag\nImp", ["d3: 1 Elk | 2 Hag | 3 Imp"]),
    ],
    ids=brief,
)
def test_several_questions_lead_to_the_right_tables(name, content, tables):
    with pytest.raises(Question):
        read(name, content)
    assert tables in [list(map(summary, imported)) for imported in readings(name, content)]


NAMES = [
    "Elk",
    "A lame hag",
    "Two imps.",
    "It rains all day, and then it snows.",
    "2d4 Rats",
    "1 boot",
    "Fog",
]
LAYOUTS = {
    "plain.txt": "{text}",
    "plain.csv": '"{text}",',
    "bullets.md": "- {text}",
    "numbered.txt": "{roll}. {text}",
    "spaced.txt": "{roll} {text}",
    "numbered.csv": '{roll},"{text}"',
}


@pytest.mark.parametrize("name", LAYOUTS)
@settings(max_examples=60)
@given(st.permutations(NAMES), st.data())
def test_blank_lines_headings_and_weights_never_change_a_table_in_silence(name, texts, data):
    """What is stored with no question has every row, and nothing else. What is asked about can be put right."""
    change = data.draw(st.sampled_from(["", "\n", "Night:", "\nBy night", "NIGHT", "weights"]))
    if change == "weights":
        style = data.draw(st.sampled_from(["{}, {}", "{} x{}", "{}^{}", "{} ({})"]))
        texts = [style.format(text, data.draw(st.integers(2, 9))) for text in texts]
    lines = [LAYOUTS[name].format(roll=roll, text=text) for roll, text in enumerate(texts, start=1)]
    if change != "weights":
        lines.insert(data.draw(st.integers(1, len(lines) - 1)), change)
    content = "\n".join(lines)
    try:
        (imported,) = read(name, content)
    except Question:
        found = [
            [row.text for each in tables for row in each.table.rows] for tables in readings(name, content)
        ]
        assert texts in found or change == "\nBy night"
    except Refusal as refusal:
        assert "where a roll" in refusal.cause
    else:
        assert [row.text for row in imported.table.rows] == texts
        assert change != "weights" or "{roll}" in LAYOUTS[name]


@pytest.mark.parametrize(
    "line",
    [
        "North East South West",
        "rats bats cats",
        "A rusty sword a bag of teeth a map",
        "- North - East - South",
        "A tame badger. A forged deed.",
        "2d4 wolves 1d6 thieves",
        "1 Wolf 2 Bear 3 elves",
        "1. Wolf 2. Bear 4. Elk",
        "d4,Toll 1,Tale 2,Tooth 3,Coin 4,Boot",
        "| d4 | Toll | | --- | --- | | 1-3 | A tale | 4 | A tooth |",
    ],
)
def test_a_list_that_may_have_lost_its_lines_is_not_taken_for_one_row(line):
    with pytest.raises(LinesLost):
        read("rows", line)


def nested(opening, closing, times=300):
    return opening * times + closing * times


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("package.json", '{\n"name": "dice",\n"version": "1"\n}', "is JSON, with no Foundry RollTable"),
        ("a.txt", '[\n"Elk",\n"Hag"\n]', "is JSON"),
        ("a.yaml", "Elk: 1\nHag: 2", "is YAML"),
        ("a.txt", '<?xml version="1.0"?>\n<a>\n</a>', "is XML"),
        ("a.toml", "a = 1\nb = 2", "is TOML"),
        ("a.js", "const a = 1\nconst b = 2", "is source code"),
        ("a.json", json.dumps(FOUNDRY)[:-9], "not whole JSON"),
        ("a.json", json.dumps(FOUNDRY).replace("[4, 4]", '"four"'), "Row 2 is damaged"),
        ("a.txt", "!import-table-item --T --A --1 --\nB --1 --", "not part of a Roll20"),
        ("a.txt", "50% Wolf\n45% Elk", "add up to 95%"),
        ("a.csv", "d6,Result", "no rows"),
        ("a.csv", "d20,Door\n1,Barred\nunder DC,Locked\nDC,Stuck\nover DC,Open", "Row 3 has `under DC`"),
        ("a.md", "|Roll|R|\n|-|-|\n|Nat 1|A|\n|2-10|B|\n|11-20|C|", "Row 3 has `Nat 1`"),
        ("a.txt", "[table]\n[tr][td]1[/td][/tr]\n[/table]", "is BBCode"),
        ("a.txt", "Loot\n{|\n|-\n| 1 || Elk\n|}", "is MediaWiki"),
        ("a.html", "<p></p>", "no table"),
        ("a.xlsx", workbook([["d2", "Result"], [1], [2]]), "no results"),
        ("a.csv", "d2,Result\n1,\n2,", "no results"),
        ("a.txt", f"1 {'a' * 2001}\n2 b", "2,000 characters"),
        ("a.json", nested("[", "]"), "200 deep"),
        ("a.json", nested("[", "]", 100_000), "200 deep"),
        ("a.yaml", "- " * 100_000 + "a", "200 deep"),
        ("a.html", nested("<div>", "</div>"), "200 deep"),
        ("a.html", "<br>" * 200_001, "200,000 parts"),
        ("a.html", "<table>" + "<tr><td colspan=999 rowspan=999>a<td>b" * 900, "200,000 cells"),
        (
            "a.yaml",
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "200,000 parts",
        ),
        ("a.yaml", "a: &a [*a]", "200 deep"),
    ],
    ids=brief,
)
def test_a_refusal_names_its_cause(name, content, cause):
    with pytest.raises(Refusal) as refusal:
        read(name, content)
    assert cause in refusal.value.cause


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("Roll a [[/r d8]] for the way", "Roll a d8 for the way"),
        ("[[/r 1d4]]{1d4 imps} &amp; &amp;Reference[prone]", "1d4 imps & prone"),
        ("[[/damage 2d6 fire]] damage", "2d6 fire damage"),
        ("@UUID[Compendium.a.b.Actor.c]{Imp} with @UUID[RollTable.x]{Loot}", "Imp with [Loot]"),
    ],
)
def test_foundrys_buttons_become_words(written, text):
    (imported,) = read("a.json", json.dumps({"results": [{"description": written, "range": [1, 2]}]}))
    assert imported.table.rows[0].text == text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "# Hoard\n|d1|R|\n|-|-|\n|1|`dice: [[Vault^g]]`|\n\n# Gems\n|d1|R|\n|-|-|\n|1|Opal|\n\n^g"),
        ("a.md", "# Hoard\n1-2 [these](#gems)\n# Gems\n1-2 Opal"),
        ("a.html", "<h1>Hoard</h1>1-2 <a href='#g'>these</a><h1 id=g>Gems</h1>1-2 Opal"),
        (
            "a.txt",
            "!import-table-item --Hoard --[[1t[Gems]]] --1 --\n!import-table-item --Gems --Opal --1 --",
        ),
        (
            "a.yaml",
            "- {name: Hoard, results: [{range: [1, 1], name: Old, documentUuid: RollTable.g}]}\n"
            "- {name: Gems, _id: g, results: [{range: [1, 1], text: Opal}]}",
        ),
        (
            "a.yaml",
            "a: {name: Hoard, rows: [{min: 1, max: 100, text: '[These](id:x/oracles/g)'}]}\n"
            "b: {name: Gems, _id: x/oracles/g, rows: [{min: 1, max: 100, text: Opal}]}",
        ),
    ],
    ids=brief,
)
async def test_references_between_a_files_tables_are_kept(table, saved, name, content):
    assert (await table.data(f"/table import name:t file:{saved(name, content)} pick:all"))["tables"] == [
        "Hoard",
        "Gems",
    ]
    assert (await table.data("/table roll name:hoard"))["result"] == "Opal"


async def test_a_question_stores_nothing_and_its_buttons_go_on(table, saved):
    line = f"/table import name:t file:{saved('two.md', TWO_TABLES)}"
    question = await table.answer(line)
    assert "Try: `/table import name:t file:two.md pick:Sights`" in question.text
    assert "no campaign" in await table.refusal("/campaign gm")
    assert (
        (await table.press(question, "Tolls")).data
        == await table.data(f"{line} pick:2")
        == {"rows": 2, "tables": ["t"]}
    )
    assert (await table.press(question, "All")).data == {"rows": 4, "tables": ["Sights", "Tolls"]}


async def test_one_bad_table_keeps_all_out_until_it_is_left_out(table, saved):
    page = saved("a.md", TWO_TABLES + "\n\n## Gaps\n1-2 A\n4 B")
    question = await table.answer(f"/table import name:t file:{page} pick:all")
    assert "In `Gaps`: There is nothing for a roll of 3" in question.text
    assert "Tolls" not in (await table.data("/table list"))["tables"]
    assert (await table.press(question, "Import the others")).data["tables"] == ["Sights", "Tolls"]


def test_pick_and_column_both_find_a_column():
    page = TWO_TABLES + "\n\n## Road\n|d2|Up|Down|\n|-|-|-|\n|1|A|B|\n|2|C|D|"
    for wishes in ({"pick": "down"}, {"column": "down"}, {"pick": "road", "column": "3"}):
        assert list(map(summary, read("a.md", page, **wishes))) == ["d2: 1 B | 2 D"]
    names = [each.table.name for each in read("a.md", page, pick="all", column="each")]
    assert names == ["Sights", "Tolls", "Road Up", "Road Down"]


def test_a_list_that_was_left_out_is_named_and_can_be_picked():
    page = "## Tolls\n1-3 A tale\n4 A tooth\n## Winds\n- North\n- East\n- South\n- West"
    assert "Not part of it: `North`, `East`, `South` and `West`." in read("a.md", page)[0].notes
    assert summary(*read("a.md", page, pick="winds")) == WINDS


@pytest.mark.parametrize("rows", ["1. Eels\n2. Fog", "- Eels\n- Fog"])
async def test_a_line_with_only_a_picture_is_passed_over(table, saved, rows):
    page = saved("fen.md", f'<img src="a.png">\n\n{rows}\n\n<img src="b.png">\n\n# More\n\n<img src="c.png">')
    assert (await table.data(f"/table import name:Fen file:{page}"))["rows"] == 2
