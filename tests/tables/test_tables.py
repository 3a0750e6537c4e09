import csv
import datetime
import io
import re
from dataclasses import replace

import openpyxl
import pytest

from bot.campaign.zones.kind import ZONES
from bot.tables.store import starter_tables
from tests.helpers import ScriptedDice, workbook

BOOK = "Moor (d100)\n01–06 Fog\n07–11 2d4 boars\n12-60. Reeds\n61—95: A light\n96–00 The Crow Queen\n"
MARKDOWN = (
    "### Lane\n\n| | |\n|--|--|\n| **2d6** | **Encounter** |\n| **2** | Drake |\n| **3-6** | 2d6 thieves |\n"
    "| **7** | Tinker |\n| **8-11** | 1d4+1 dogs |\n| **12** | Hearse |\n"
)
OPEN_ENDS = "d4-2;Day;Night\n<=0;Scree;Troll\n1;Goats;Bats\n2+;Calm;Calm\n"
LIST = "Rats\nMonks\n@everyone `runs`\n=1+1 goblins\n"


async def result(table, roll, more=""):
    return (await table.data(f"/table roll name:T roll:{roll} {more}"))["result"]


@pytest.mark.parametrize(
    "content",
    [BOOK, BOOK.replace("\n", "\r\n").encode("utf-16"), BOOK.encode("cp1252"), BOOK.replace("\n", "\r")],
    ids=["plain", "utf-16", "cp1252", "old mac"],
)
async def test_a_table_from_a_book(table, saved, content):
    assert await table.data(f"/table import name:t file:{saved('book.txt', content)}") == {
        "rows": 5,
        "tables": ["t"],
    }
    assert await result(table, "100") == await result(table, "00") == "The Crow Queen"
    table.services = replace(table.services, dice=ScriptedDice(3, 4))
    assert await result(table, 9) == "7 boars"


async def test_two_dice_are_not_a_flat_range(table, saved):
    await table(f"/table import name:t file:{saved('lane.md', MARKDOWN)}")
    chances = (await table.data("/table show name:t"))["chances"]
    assert chances == pytest.approx([ways / 36 for ways in (1, 14, 6, 14, 1)])


async def test_open_ends_and_a_choice_of_columns(table, saved):
    line = f"/table import name:t file:{saved('pass.csv', OPEN_ENDS)}"
    assert re.search("Day.*Night", await table.refusal(line))
    await table(f"{line} column:night")
    assert await result(table, "−1") == "Troll"
    assert await result(table, 1, "modifier:9") == "Calm"


async def test_a_plain_list_stays_text_everywhere(table, saved):
    imported = await table(f"/table import name:t file:{saved('list.txt', LIST)}")
    assert "d4, 4 rows" in imported.text
    for reply in (imported, await table("/table show name:t"), await table("/table roll name:t roll:3")):
        assert r"\@everyone \`runs\`" in reply.text
    (sheet,) = (await table("/table export name:t")).files
    assert list(csv.reader(io.StringIO(sheet.content.decode("utf-8-sig"))))[-1] == ["4", "'=1+1 goblins"]


@pytest.mark.parametrize(
    ("name", "content", "more"),
    [("a.txt", BOOK, ""), ("a.md", MARKDOWN, ""), ("a.csv", OPEN_ENDS, "column:day"), ("a.txt", LIST, "")],
    ids=["book", "markdown", "open ends", "list"],
)
async def test_an_export_imports_back(table, saved, name, content, more):
    await table(f"/table import name:t file:{saved(name, content)} {more}")
    shown, (sheet,) = await table("/table show name:t"), (await table("/table export name:t")).files
    await table("/table delete name:t")
    await table(f"/table import name:t file:{saved(sheet.name, sheet.content)}")
    assert (await table("/table show name:t")).text == shown.text


SIX = ["Wolf", "Orc", "Rat", "Bear", "Elf", "Bat"]
PAIRS = ["Wolf", "Wolf", "Bear", "Bear", "Bear", "Orc"]


@pytest.mark.parametrize(
    ("content", "by_face"),
    [
        ("1 Wolf    4 Bear\n2 Orc     5 Elf\n3 Rat     6 Bat\n", SIX),
        ("1\tWolf\t4\tBear\n2\tOrc\t5\tElf\n3\tRat\t6\tBat\n", SIX),
        (
            "d6 Beast d6 Beast\n1. Wolf 4–5. 2 bears\n2. Orc 6. Elf\n3. Rat\n",
            [*SIX[:3], "2 bears", "2 bears", "Elf"],
        ),
        ("1 A 4 D 7 G\n2 B 5 E 8 H\n3 C 6 F\n", list("ABCDEFGH")),
        ("1 Lose 4 HP\n2 Lose 5 HP\n3 Lose 6 HP\n", ["Lose 4 HP", "Lose 5 HP", "Lose 6 HP"]),
        ("1 Elf, 4 dogs\n2 Orc, 5 rats\n3 Imp, 6 bats\n", ["Elf, 4 dogs", "Orc, 5 rats", "Imp, 6 bats"]),
        ("d3\n1 Elf 4 HD\n2 Orc 5 HP\n3 Imp 6 HD\n", ["Elf 4 HD", "Orc 5 HP", "Imp 6 HD"]),
        ("1, 2 Wolf\n3, 4, 5 Bear\n6 Orc\n", PAIRS),
        ("1 or 2: Wolf\r\n3-5: Bear\r\n6: Orc\r\n", PAIRS),
        ("| d6 | What |\n|--|--|\n| 1,2 | Wolf |\n| 3, 4 or 5 | Bear |\n| 6 | Orc |\n", PAIRS),
        (workbook([["d6", "What"], ["1, 2", "Wolf"], ["3, 4, 5", "Bear"], [6, "Orc"]]), PAIRS),
        ("1, 2 wolves\n2, 3 orcs\n3, 4 rats\n", ["2 wolves", "3 orcs", "4 rats"]),
        ("1 or 2 goblins\nRats\nBats\n", ["1 or 2 goblins", "Rats", "Bats"]),
        ("- 1 or 2 goblins\n- 3 rats\n", ["1 or 2 goblins", "3 rats"]),
        ("1-2, Fog\n3, 4 rats\n", ["Fog", "Fog", "4 rats"]),
        ("1 Rope 4 50 gp\n2 Lamp 5 a ring\n3 Oil 6 gem\n", ["Rope", "Lamp", "Oil", "50 gp", "a ring", "gem"]),
        ("1-2 A 7-8 E\n3-4 B 9-0 F\n5 C\n6 D\n", list("AABBCDEEFF")),
        ("1 A 5 E 9 I\n2 B 6 F 10 J\n3 C 7 G\n4 D 8 H\n", list("ABCDEFGHIJ")),
        ("1 A 3 C 5 E\n2 B 4 D 6 F\n", list("ABCDEF")),
        ("1, 2 A 5, 6 C\n3, 4 B 7, 8 D\n", list("AABBCCDD")),
        ("1 A 3 Nothing\n2 B 4 Nothing\n", ["A", "B", "Nothing", "Nothing"]),
        ("1 A\t3 C\n2 Ogre and 4 Imps 4 D\n", ["A", "Ogre and 4 Imps", "C", "D"]),
        ("d4\n1 Elf 3 dogs\n2 Orc 4 rats\n", ["Elf", "Orc", "dogs", "rats"]),
        ("1 Pit, DC 3 Dex\n2 Gas, DC 4 Con\n", ["Pit, DC 3 Dex", "Gas, DC 4 Con"]),
        ("1 ogre with 3 imps\n2 Pouch 4 GP\n", ["ogre with 3 imps", "Pouch 4 GP"]),
        ("1/2 Wolf\n3/4/5 Bear\n6 Orc\n", PAIRS),
        ("1 or 4 Wolf\n2-3 Bear", ["Wolf", "Bear", "Bear", "Wolf"]),
        ("1-8 A\n9 or 0 B\n", list("AAAAAAAABB")),
        ("1 or 2 goblins\n3 wolves\nA bear\nAn elk\n", ["1 or 2 goblins", "3 wolves", "A bear", "An elk"]),
        ("1 ogre\n2 wolves\nA bear\nAn elk\n", ["1 ogre", "2 wolves", "A bear", "An elk"]),
        ("1,000 gp\n2,000 sp\n", ["1,000 gp", "2,000 sp"]),
        ("1,500 gp\nA ring\nA sword\nA map\n", ["1,500 gp", "A ring", "A sword", "A map"]),
        ("1,100 gp\n2,250 gp\n", ["100 gp", "250 gp"]),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
async def test_columns_side_by_side_and_listed_faces_but_not_their_lookalikes(table, saved, content, by_face):
    imported = await table.answer(f"/table import name:t file:{saved('table.txt', content)}")
    if "side by side" in imported.text:
        is_whole = len(by_face) == len(content.splitlines())
        imported = await table.press(imported, "Keep each line whole" if is_whole else "They are rows")
    elif "counts of things" in imported.text:
        imported = await table.press(imported, "They count things")
    assert f"d{len(by_face)}," in imported.text
    assert [await result(table, face) for face in range(1, len(by_face) + 1)] == by_face


async def test_a_die_settles_whether_rows_stand_side_by_side(table):
    line = "/table import name:t rows:1 Elf 3 Dogs; 2 Orc 4 Rats"
    assert "`3 Dogs` and `4 Rats`" in await table.refusal(line)
    assert (await table.data(f"{line} die:d2"))["rows"] == 2
    assert (await table.data(f"{line} die:d4"))["rows"] == 4


async def test_the_ends_of_a_d66_side_by_side_and_of_a_d100_with_listed_faces(table, saved):
    rolls = [tens * 10 + ones for tens in (1, 2, 3) for ones in range(1, 7)]
    page = "\n".join(f"{roll} L{roll} {roll + 30} R{roll + 30}" for roll in rolls)
    assert (await table.data(f"/table import name:t file:{saved('a.txt', page)} die:d66"))["rows"] == 36
    assert [await result(table, roll) for roll in (36, 41, 66)] == ["L36", "R41", "R66"]
    for faces in ("99 or 00", "99, 00"):
        await table(f"/table import name:t rows:01-98 Wolf; {faces} Elk")
        assert [await result(table, roll) for roll in (98, 99, 100)] == ["Wolf", "Elk", "Elk"]


@pytest.mark.parametrize("mark", [";", ","])
async def test_amounts_on_one_line_keep_their_thousands(table, mark):
    amounts = ["1,000 gp", "2,000 sp", "500 cp", "A ring"]
    await table(f"/table import name:t rows:{f'{mark} '.join(amounts)}")
    assert [await result(table, roll) for roll in (1, 2, 3, 4)] == amounts


async def test_a_workbook_with_a_title_and_a_margin(table, saved):
    book = workbook([["Cellar"], [], [None, "d6", "Result"], [None, "1-5", "Rats"], [None, 6, "Bats"]])
    await table(f"/table import name:t file:{saved('cellar.xlsx', book)}")
    assert [await result(table, roll) for roll in (5, 6)] == ["Rats", "Bats"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "d6\n1-2 Rats\n4-6 Bats", "nothing for a roll of 3"),
        ("a.txt", "d8\n1 A 5 E\n2 B 6 F\n3 C 7 G\n4 D 9 H", "nothing for a roll of 8"),
        ("a.txt", "d6\n1 A 4 D\n2 B 9 E\n3 C 6 F", "nothing for a roll of 5"),
        ("a.txt", "d6\n1 A 4 D\nwrapped\n2 B 5 E\n3 C 6 F", "which one line 3 continues"),
        ("a.txt", "1-2 Wolf\n3-4 Bear\n5 or more Elk", "from 1 to 5 or more"),
        ("a.txt", "1-3 Rats\n3-6 Bats", "Row 1 (1 to 3) and row 2 (3 to 6) overlap"),
        ("a.txt", "1-3 Rats\n4-6 [T]", "Row 2 makes a loop"),
        ("a.txt", "1-3 Rats\n6-4 Bats", "Row 2 runs backwards"),
        ("a.txt", "1-3 9999d6 rats\n4-6 Bats", "Row 1"),
        ("a.csv", "d6,Result\n2-Jan,Rats\n4-Mar,Bats\n6-May,Cats", "format that column as text"),
        ("a.xlsx", workbook([["d4", "Result"], [datetime.date(2026, 1, 2), "Rats"], [3, "Bats"]]), "dates"),
        ("a.xlsx", b"PK\x03\x04 cut short", "can't open"),
        ("a.png", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)), "not a text"),
        ("a.md", "## Day\n- Wolf\n- Elf\n## Night\n- Bat", "`Day` (1), `Night` (2)"),
        ("a.csv", "Day,Night,Who\n1-3,1,Wolf\n4,2-4,Bat", "several columns of rolls"),
        ("a.txt", " \n", "empty"),
        ("a.txt", "Rats\n" * 1001, "1,000 rows"),
        ("a.txt", "x" * 3_000_000, "2 MB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
async def test_a_bad_table_is_refused_and_nothing_stored(table, saved, name, content, cause):
    assert cause in await table.refusal(f"/table import name:t file:{saved(name, content)}")
    assert "t" not in (await table.data("/table list"))["tables"]


@pytest.mark.parametrize(
    "rows",
    [
        "1-2 Rats; 3 Bats; 4 Cats",
        "1-2 Rats 3 Bats 4 Cats",
        "1, 2 Rats; 3 Bats; 4 Cats",
        "1, 2 Rats 3 Bats 4 Cats",
        "1 or 2 Rats, 3 Bats, 4 Cats",
        "1-2: Rats | 3: Bats | 4: Cats",
        "Rats, Rats, Bats, Cats",
    ],
)
async def test_rows_on_one_line(table, rows):
    await table(f"/table import name:t rows:{rows}")
    assert [await result(table, roll) for roll in (1, 2, 3, 4)] == ["Rats", "Rats", "Bats", "Cats"]


async def test_references_are_followed_and_kept_sound(table):
    await table("/table import name:Loot rows:a ring; 2d6 coins")
    await table("/table import name:t rows:An orc with [loot]; Roll on the Loot table")
    table.services = replace(table.services, dice=ScriptedDice(2, 5, 6, 1))
    assert [await result(table, roll) for roll in (1, 2)] == ["An orc with 11 coins", "a ring"]
    assert "`loot` → `t` → `loot`" in await table.refusal("/table import name:loot rows:a ring; [t]")
    assert "still used by the table `t`" in await table.refusal("/table delete name:loot")
    assert "2d6 coins" in (await table("/table show name:LOOT")).text


async def test_a_table_is_held_by_its_zone_and_then_by_the_party_that_is_still_there(table):
    for line in (
        "/table import name:t rows:a; b",
        "/zone set name:Fen rate:1 table:t",
        "/zone enter name:fen",
    ):
        await table(line)
    assert "used by the zone `Fen`." in await table.refusal("/table delete name:t")
    await table("/zone remove name:fen")
    assert "used by the party" in await table.refusal("/table delete name:t")


async def test_every_starter_zone_works_with_no_set_up(table):
    assert (
        set(ZONES.starters())
        == set(starter_tables()) - {"reaction", "distance", "surprise"}
        == {"road", "forest", "marsh", "mountains", "city", "dungeon"}
    )
    for name in ZONES.starters():
        await table(f"/zone enter name:{name.upper()}")
        (met,) = (await table.data("/clock advance by:next"))["encounters"]
        assert met["text"] != "An encounter"
        for roll in range(2, 13):
            assert not re.search(
                r"\dd\d", (await table.data(f"/table roll name:{name} roll:{roll}"))["result"]
            )


@pytest.mark.parametrize(
    ("content", "column", "results"),
    [
        ("Day,Night,Who\n1-3,1,Wolf\n4,-,Elf\n-,2-4,Ghost", "night", "Wolf Ghost Ghost Ghost"),
        ("d4,Who,d4,Who\n1,Wolf,3,Elf\n2,Bear,4,Orc", None, "Wolf Bear Elf Orc"),
        ("Min,Max,Who\n1,3,Wolf\n4,4,Elf", None, "Wolf Wolf Wolf Elf"),
        ("#,d4,Who\n1,1-3,Wolf\n2,4,Elf", None, "Wolf Wolf Wolf Elf"),
        ("Roll,Who,Number\n1-3,Wolves,two\n4,Elf,", "number+who", "two Wolves two Wolves two Wolves Elf"),
        ("1. Wolf\n1. Bear\n1. Elf\n1. Orc", None, "Wolf Bear Elf Orc"),
        ("Forest encounters:\nWolf\nBear\nElf\nOrc", None, "Wolf Bear Elf Orc"),
        ("3% Wolf\n97% Elf", None, "Wolf Wolf Wolf Elf"),
        ("|d4|Who|\n|-|-|\n|1-3|a\\|b|\n|4|[Elf](elf.md)<br>&times;2|", None, "a|b a|b a|b Elf ×2"),
        ("1-3 a; b; 4 c, d", None, "a; b a; b a; b c, d"),
        ("1-4 (dmg 1d10) room D12", None, " ".join(["(dmg 1d10) room D12"] * 4)),
    ],
)
async def test_other_layouts(table, saved, content, column, results):
    source = f"file:{saved('a.txt', content)}" if "\n" in content else f"rows:{content}"
    await table(f"/table import name:t {source}" + f" column:{column}" * bool(column))
    assert " ".join([await result(table, roll) for roll in (1, 2, 3, 4)]) == results


async def test_the_name_picks_a_sheet_and_a_merged_cell_covers_its_rows(table, saved, tmp_path):
    book = openpyxl.load_workbook(
        saved("a.xlsx", workbook([[1, "Elf"], [2, "Orc"]], [[1, "Eel"], [2], [3, "Hag"]]))
    )
    book.worksheets[1].title = "T"
    book["T"].merge_cells("B1:B2")
    book.save(tmp_path / "a.xlsx")
    assert "2 tables" in await table.refusal(f"/table import name:other file:{tmp_path / 'a.xlsx'}")
    await table(f"/table import name:t file:{tmp_path / 'a.xlsx'}")
    assert [await result(table, roll) for roll in (1, 2, 3)] == ["Eel", "Eel", "Hag"]


@pytest.mark.parametrize(
    ("lines", "columns", "cause"), [(2, 50_000, "1 to 2,000 characters"), (400, 20, "1 to 1,000 rows")]
)
async def test_more_columns_than_a_page_holds_are_refused(table, saved, lines, columns, cause):
    content = "\n".join(
        " ".join(f"{lines * column + line} Elk" for column in range(columns)) for line in range(1, lines + 1)
    )
    assert cause in await table.refusal(
        f"/table import name:t file:{saved('wide.txt', content)} reading:split"
    )
