import itertools

import numpy as np
import pytest
from scipy import stats

from tests.helpers import workbook

TWO_DICE = np.array([1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]) / 36
COLUMNS = [[0, 0, 0, 1], [0, 1, 1, 2], [1, 2, 3, 3]]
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
