"""Logs that hold more than one die's rolls, or rows that only look like something else."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.reply import Question, Refusal
from tests.fairness.test_reading import D6, D20, read
from tests.helpers import workbook

SETS = "set,die,result\nash,d6,1\nash,d6,2\nash,d4,4\nash,d6,3\njet,d6,6\njet,d6,5\njet,d4,1"
NAMES = ["Ann", "Chiara", "Chi", "Suma", "Max", "Count", "Mean", "Low", "N", "Sum"]


@pytest.mark.parametrize(
    ("content", "rolls"),
    [
        ("Date,Player,Roll\n2026-03-01,Ann,nat 20\n2026-03-02,Bo,17\n2026-03-02,Bo,Natural 1!", [20, 17, 1]),
        ("nat 20\n3\nnat1", [20, 3, 1]),
        ("d20: 7\nd20: 7\nd20: 12", [7, 7, 12]),
        ("1d20+5 (12) = 17\n1d20+5 (3) = 8", [12, 3]),
        ("Die,Roll\nd20,3\nD20,4\n1d20,4", [3, 4, 4]),
        ("Old d20, 3 rolls\n3 17 20", [3, 17, 20]),
        ("Player,Roll,Modifier,Total\nAnn,3,5,8\nBo,14,2,16\nAnn,17,5,22", [3, 14, 17]),
        ("20 (crit)\n3\n5", [20, 3, 5]),
        (
            "7, ann, 1d20 (7)\n8, bo, 2d6 (3, 5)\n9, ann, 1d20 (18) + 2 = 20\n10, bo, 2d20kh1 (2, 9)",
            [7, 18, 2, 9],
        ),
    ],
)
def test_every_row_with_a_roll_is_read(content, rolls):
    assert list(read(content).rolls) == rolls


def test_rows_of_another_die_are_named_as_left_out():
    assert "Left out 1 of other dice, such as `2d6 (3 5)`." in read("1d20 (7)\n2d6 (3, 5)").notes


async def test_each_die_is_offered_and_no_choice_pools_them(table, saved):
    line = f"/fairness log die:d6 file:{saved('sets.csv', SETS)}"
    question = await table.answer(line)
    assert [button.label for button in question.buttons] == ["ash d6", "jet d6"]
    assert "all" not in question.text.split()
    for pooling in ("column:d6", "column:result", "where:die=d6"):
        assert "`ash`, `jet`" in (await table.refusal(f"{line} {pooling}")).replace(" d6", "").replace(
            "`ash d4`, ", ""
        )
    assert "marked `d4`" in await table.refusal(f"{line} where:set=ash, die=d4")
    assert "No row has" in await table.refusal(f"{line} where:set=oak")
    assert (await table.data("/fairness list"))["dice"] == []
    assert "rolls: 1 2 3\n" in (await table.press(question, "ash")).text
    assert "rolls: 6 5\n" in (await table(f"{line} where:SET = Jet, 2=d6")).text


@pytest.mark.parametrize(
    ("content", "offers"),
    [
        ("die,roll\n" + "".join(f"{die},3\n{die},5\n" for die in range(1, 17)), list(map(str, range(1, 17)))),
        ("Roll,Blue\n3,4\n5,5\n5,1", ["Roll", "Blue"]),
        ("Name,Roll\nash,3\njet,4", ["ash", "jet", "They are all one die"]),
        ("# Red d6\n3\n4\n# Blue d6\n5", ["They are all one die"]),
        ("d4: 4 3 1 1", ["They are this d6's"]),
        ("Sides,Roll\n4,3\n4,3", ["They are this d6's"]),
        ("Red,Blue\n3,4\n5,5\n5,1", ["Red", "Blue"]),
        ("Surface,Roll\nfelt,3\nfelt,4\noak,4\noak,1", ["felt", "oak", "They are all one die"]),
    ],
    ids=range(8),
)
def test_what_may_be_several_dice_is_asked_about(content, offers):
    with pytest.raises(Question) as question:
        read(content, D6)
    assert list(question.value.choices) == offers
    assert all(read(content, D6, **added).size for added in question.value.choices.values())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("X,p(X),5%,95%\n1,0.24,0.21,0.27\n2,0.26,0.23,0.29\n3,0.5,0.4,0.6", "Those are shares"),
        ("Face,Percent\n1,20\n2,5\n3,15", "Those are shares"),
        ("1 12%\n2 88%", "Those are shares"),
        ('{"rolls": [\n3,\n4\n]}', "is JSON"),
        ("Face,Count\n1,\n2,\n3,\n4,\n5,\n6,", "no rolls"),
    ],
)
def test_what_is_not_rolls_is_named(content, cause):
    with pytest.raises(Refusal) as refusal:
        read(content)
    assert cause in refusal.value.cause


def as_csv(rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(rows)
    return file.getvalue()


FORMATS = {
    **{mark: lambda rows, mark=mark: as_csv(rows, mark) for mark in ",;\t"},
    "spaces": lambda rows: "\n".join(" ".join(map(str, row)) for row in rows),
    "markdown": lambda rows: "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows),
    "xlsx": workbook,
}
LOGS = st.lists(
    st.tuples(st.sampled_from(NAMES), st.integers(1, 20), st.sampled_from(["{}", "nat {}", "1d20 ({})"])),
    min_size=6,
    max_size=20,
)


def rows_of(log):
    return [
        ("No.", "Player", "Roll"),
        *((n, name, form.format(roll)) for n, (name, roll, form) in enumerate(log, 1)),
    ]


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
@settings(max_examples=25)
@given(LOGS)
def test_a_log_and_its_tally_read_back(write, log):
    rolls = [roll for _, roll, _ in log]
    assert list(read(write(rows_of(log))).rolls) == rolls
    counts = [rolls.count(face) for face in range(1, 21)]
    assert read(write([("Face", "Count"), *enumerate(counts, 1), ("Total", len(rolls))])).counts == counts


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
@settings(max_examples=25)
@given(LOGS, st.data())
def test_a_lost_or_garbled_row_is_never_silent(write, log, data):
    """Nothing could show that the last row is gone."""
    rows, place = rows_of(log), data.draw(st.integers(1, len(log) - 1))
    cell = data.draw(st.sampled_from([None, "", "l2", "2O", "112", "0", "7?", "cocked"]))
    rows[place : place + 1] = [] if cell is None else [(*rows[place][:2], cell)]
    try:
        notes = " ".join(read(write(rows), D20).notes)
    except Refusal as refusal:
        assert f"ine {place + 1}" in refusal.cause
    else:
        assert (f"rows skip {place}." if cell is None else "Rows with no roll: 1.") in notes


@pytest.mark.parametrize(
    ("foot", "button", "rolls"),
    [
        ("Suma,4\nCount,9\nMax,17", "No summary", [3, 5, 4, 9, 17]),
        ("Max,7\nTotal,15", "No summary", [3, 5, 7]),
        ("Sum,8\nCount,2\nMax,5\nChi-square,4", "Summary from line 4", [3, 5]),
        ("Max,7\nMean,5", "Summary from line 5", [3, 5, 7]),
    ],
)
def test_a_last_name_that_may_be_a_summary_is_asked_about(foot, button, rolls):
    content = f"Player,Roll\nAnn,3\nBo,5\n{foot}"
    with pytest.raises(Question) as question:
        read(content)
    assert list(read(content, **question.value.choices[button]).rolls) == rolls
