import csv
import io
import itertools
import random
import re

import numpy as np
import pytest
from scipy import stats

from tests.helpers import workbook

TWO_DICE = np.array([1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]) / 36
COLUMNS = [[0, 0, 0, 1], [0, 1, 1, 2], [1, 2, 3, 3]]
NUMBER_FORMS = (".1f", ".3f", ".2E", ".18e")
SHEET = "d4,A,B,C\n1,0,0,1\n2,0,1,2\n3,0,1,3\n4,1,2,3\n"


def sse(column, figures, shoot):
    chances = np.bincount(column, minlength=30) / len(column)
    return ((chances - stats.binom.pmf(range(30), figures, (shoot - 1) / 20)) ** 2).sum()


@pytest.mark.parametrize(
    "content",
    [
        SHEET,
        ("My chart\n\n" + SHEET.replace(",", ";").replace(";0", ";-") + "Total;1;4;9\n").encode("utf-16"),
        SHEET.replace(",", "  "),
        *(
            re.sub(r"\b\d", lambda digit, form=form: format(int(digit[0]), form), SHEET)
            for form in NUMBER_FORMS
        ),
        re.sub(r"\b\d", r"\g<0>,00", SHEET.replace(",", ";")),
        "1,2,3,d4\n0,0,1,1\n0,1,2,2\n0,1,3,3\n1,2,3,4",
        SHEET.partition("\n")[2],
        "A,B,C\n0,0,1\n0,1,2\n0,1,3\n1,2,3",
        "Roll,C,A,B,Notes\n4,3,1,2,best\n3,3,0,1\n2,2,0,1\n1,1,0,0",
        "A,B,C,d4\n0,0,1,1\n0,1,2,2\n0,1,3,3\n1,2,3E+00,4",
        "Column,1,2,3,4\nA,0,0,0,1\nB,0,1,1,2\nC,1,2,3,3",
        "Column,1,2,3,4,Mean\n1,0,0,0,1,0.25\n2,0,1,1,2,1\n3,1,2,3,3,2.25",
        "d4,A,B,C,Total,d4\n1 or less,0,0,1,1,1\n2,0,1,2,3,2\n3,0,1,3,4,3\n4+,1,2,3,6,4",
        "From,To,A,B,C\n1,1,0,0,1\n2,2,0,1,2\n3,3,0,1,3\n4,4,1,2,3",
        "d4,1,2,3\n1,0,0,1\n2,0,1,2\n3,0,1,3\n4,1,2,3",
        workbook(
            [
                [],
                [None, "d4", "A", "B", "C"],
                *([None, face + 1, *hits] for face, hits in enumerate(zip(*COLUMNS, strict=True))),
            ]
        ),
    ],
    ids=lambda content: repr(content[:10]),  # further on, a workbook holds the time
)
async def test_fit_gives_each_cell_its_closest_column(table, saved, content):
    data = await table.data(f"/crt fit name:a file:{saved('a.csv', content)} figures:4")
    assert data["card"]["columns"] == COLUMNS
    for figures, shoot in itertools.product(range(1, 5), range(2, 19)):
        best = min(sse(np.minimum(column, figures), figures, shoot) for column in COLUMNS)
        assert sse(
            np.minimum(COLUMNS[data["card"]["grid"][str(figures)][str(shoot)]], figures), figures, shoot
        ) == pytest.approx(best)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SHEET.replace("3,0,1,3\n", ""), "no row for a roll of 3"),
        (SHEET.replace("d4", "d6"), "no row for a roll of 5"),
        (SHEET + "4,1,1,1", "second time"),
        (SHEET.replace("2,0,1,2", "2,0,,2"), "Row 3 is empty under `B`"),
        (SHEET.replace("2,0,1,2", "2,0,1.5,2"), "`1.5`"),
        (SHEET.replace("1,0,0,1", "1,x,y,1"), "`x`"),
        (SHEET.replace("2,0,1,2", "2,0,-1,2"), "`-1`"),
        (SHEET.replace("2,0,1,2", "2,0,1,2,2"), "more cells"),
        (SHEET.replace("d4", "3d6"), "one die, 2d6 or d66"),
        ("d4,A\n2-Jan,0\n4-Mar,1", "date"),
        ("Roll,A\n1-10,0\n11-19,1", "stop at 19"),
        ("d4,A,B", "no columns"),
        ("d4,1,2", "no columns"),
        ("Dear diary", "no columns"),
    ],
)
async def test_a_malformed_sheet_is_refused_and_nothing_stored(table, saved, content, cause):
    assert cause in await table.refusal(f"/crt fit name:a file:{saved('a.csv', content)}")
    assert (await table.data("/crt list"))["charts"] == []


async def test_fit_takes_a_column_that_runs_past_the_figures(table, saved):
    sheet = "2d6,A,B,C\n2-6,0,0,1\n7-9,0,1,3\n10-11,1,2,4\n12,1,3,6"
    data = await table.data(f"/crt fit name:a file:{saved('a.csv', sheet)}")
    assert (data["card"]["grid"]["2"]["10"], data["card"]["labels"][1]) == (1, "B")
    assert "has no column" in await table.refusal(
        f"/crt fit name:a file:{saved('a.csv', sheet)} keep_grid:true"
    )


@pytest.fixture
async def muskets(table, saved):
    line = f"/crt fit name:Muskets file:{saved('a.csv', SHEET)} figures:4"
    await table(line)
    return line


@pytest.mark.parametrize(
    ("options", "hits"),
    [
        ("figures:4 roll:3", 3),
        ("figures:4 roll:3 shift:-1", 1),
        ("figures:4 roll:4 shift:-9", 1),
        ("figures:1 roll:4 shift:2", 1),
    ],
)
async def test_fire_with_shifts_never_exceeds_the_figures(table, muskets, options, hits):
    assert (await table.data(f"/crt roll name:muskets shoot:14 {options}", user="player"))["hits"] == hits


async def test_two_dice_are_rolled_as_two(table, saved):
    await table(f"/crt fit name:a file:{saved('a.csv', 'Roll,A' + chr(10) + '2-6,0' + chr(10) + '7-12,1')}")
    rolls = [await table.data("/crt roll name:a figures:1 shoot:9") for _ in range(400)]
    assert all(each["hits"] == (each["roll"] >= 7) for each in rolls)
    assert stats.chisquare(np.bincount([each["roll"] for each in rolls])[2:], 400 * TWO_DICE).pvalue > 0.01
    assert "2 to 12" in await table.refusal("/crt roll name:a figures:1 shoot:9 roll:1")


async def test_compare_scores_the_rejected_mechanic(table, muskets):
    data = await table.data("/crt compare figures:10 shoot:12 mechanic:max(0, 12-d10)")
    assert data["sse"] == pytest.approx(sse(range(2, 12), 10, 12))
    assert data["pmf"]["4"] == pytest.approx(0.159568, abs=5e-7)
    data = await table.data("/crt compare figures:4 shoot:14 name:muskets")
    assert data["column_sse"] == pytest.approx(sse(COLUMNS[2], 4, 14))


async def test_only_the_maker_or_a_manager_replaces_or_deletes(table, muskets):
    for line in (muskets, "/crt design name:MUSKETS", "/crt delete name:muskets"):
        assert "Only its maker (gm)" in await table.refusal(line, user="player")
    assert "no chart" in await table.refusal("/crt show name:muskets", server="other")
    assert "replaced.csv" in [file.name for file in (await table(f"{muskets} shoot:5-6")).files]
    await table("/crt delete name:muskets", user="manager")
    await table(muskets)
    await table(muskets, user="manager")
    await table("/crt delete name:muskets", user="manager")
    await table(muskets)
    await table("/crt delete name:muskets")
    assert (await table.data("/crt list"))["charts"] == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("design name:a shoot:18-2", "upward"),
        ("design name:a shoot:2-40", "2 to 20"),
        ("design name:a die:3d6", "`2d6`"),
        ("roll name:muskets figures:5 shoot:9", "up to 4 figures"),
        ("roll name:muskets figures:4 shoot:19", "2–18"),
        ("roll name:muskets figures:4 shoot:9 roll:5", "d4"),
        ("roll name:musket figures:4 shoot:9", "Did you mean `Muskets`?"),
    ],
)
async def test_refusals_name_the_cause(table, muskets, line, cause):
    assert cause in await table.refusal(f"/crt {line}")


async def test_a_d66_chart_has_36_rolls_and_an_even_die_66_and_each_reads_back(table, saved):
    for typed, die, faces in (("d66", "d66", 36), ("d{1..66}", "d{1..66}", 66)):
        made = await table(f"/crt design name:a figures:2 shoot:9-10 columns:3 die:{typed}")
        assert (made.data["die"], len(made.data["card"]["columns"][0])) == (die, faces)
        sheet = saved("a.csv", next(each.content for each in made.files if each.name == "crt.csv"))
        again = await table.data(f"/crt fit name:b file:{sheet} keep_grid:true")
        assert (again["die"], again["card"]) == (die, made.data["card"])
    older = saved("old.csv", sheet.read_text("utf-8-sig").replace("d{1..66}", "d66"))
    assert (await table.data(f"/crt fit name:b file:{older}"))["die"] == "d{1..66}"


async def test_a_sheet_of_d66_ranges_is_rolled_by_its_digits(table, saved):
    sheet = saved("a.csv", "d66,A\n11-36,0\n41-66,1")
    assert (await table.data(f"/crt fit name:a file:{sheet}"))["card"]["columns"] == [[0] * 18 + [1] * 18]
    line = "/crt roll name:a figures:1 shoot:9"
    assert [(await table.data(f"{line} roll:{roll}"))["hits"] for roll in ("36", "4 1")] == [0, 1]
    assert "each digit from 1 to 6" in await table.refusal(f"{line} roll:37")
    rolls = {(await table.data(line))["roll"] for _ in range(300)}
    assert rolls == {10 * tens + units for tens in range(1, 7) for units in range(1, 7)}


async def test_a_games_damage_is_no_mechanic_for_hits(table):
    assert "gives damage" in await table.refusal("/crt compare figures:4 shoot:10 mechanic:@attack(5,15,1,8)")


def exported_rows(reply):
    return list(csv.reader(io.StringIO(reply.files[-1].content.decode("utf-8-sig"))))


def by_label(rows):
    end = rows.index([])
    return sorted(zip(*rows[:end], strict=True)), rows[end:]


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("die", ["d6", "2d6", "d66", "66"])
async def test_an_export_reads_back_with_its_columns_in_any_order(table, saved, die):
    made = await table(f"/crt design name:a figures:3 columns:4 die:{die} shot:d20<=shoot label:Aim")
    rows = exported_rows(made)
    width = max(map(len, rows))
    for seed in range(8):
        order = random.Random(seed).sample(range(width), width)
        moved = [[(row + [""] * width)[place] for place in order] for row in rows]
        fitted = await table(f"/crt fit name:b{seed} file:{saved('a.csv', as_csv(moved))} keep_grid:true")
        assert by_label(exported_rows(fitted)) == by_label(rows)


@pytest.mark.parametrize("heading", ["d4,a,b,c", "d4,Col a,Col b,Col c"])
async def test_a_grid_names_its_columns_in_any_case(table, saved, heading):
    rows = exported_rows(await table(f"/crt fit name:a file:{saved('a.csv', SHEET)} figures:4"))
    file = saved("b.csv", as_csv([heading.split(","), *rows[1:]]))
    assert "changed" not in (await table(f"/crt fit name:b file:{file}")).text
    await table(f"/crt fit name:c file:{file} keep_grid:true")


@pytest.mark.parametrize("labels", ["A,B,C", "1,2,3", "3,2,1", "+1,0,-1", "Heavy fire,Some fire,Light fire"])
async def test_the_export_of_columns_that_were_put_in_order_reads_back(table, saved, labels):
    strong_first = f"d4,{labels}\n1,1,0,0\n2,2,1,0\n3,3,1,0\n4,3,2,1\n"
    rows = exported_rows(await table(f"/crt fit name:a file:{saved('a.csv', strong_first)} figures:4"))
    for keeps in ("true", "false"):
        again = await table(f"/crt fit name:{keeps} file:{saved('b.csv', as_csv(rows))} keep_grid:{keeps}")
        assert exported_rows(again) == rows
        assert "changed" not in again.text
