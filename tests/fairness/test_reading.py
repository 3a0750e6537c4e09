"""Roll logs as people save them. A silent misread is the worst fault, so doubt must end in a question."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.fairness.reading.batches import Batch, Faces, read_tally
from bot.fairness.reading.columns import MOST_ROLLS_IN_A_FILE
from bot.fairness.reading.logs import read_roll_file, read_typed_rolls
from bot.reply import File, Question, Refusal
from tests.helpers import workbook

D6, D20, FUDGE = Faces(6), Faces(20), Faces(3, is_fudge=True)
ROLLS = [3, 17, 20, 1, 12, 12, 8, 19]
COUNTS = Batch.of_rolls(ROLLS, 20).counts


def each(form, rolls=ROLLS):
    return "".join(form.format(n=n, roll=roll, other=21 - roll) + "\n" for n, roll in enumerate(rolls, 1))


def tally(form, counts=COUNTS, zeros=False):
    return "".join(form.format(face, count) + "\n" for face, count in enumerate(counts, 1) if count or zeros)


def read(content, faces=D20, column="", where=""):
    file = File("log", content.encode() if isinstance(content, str) else content)
    return read_roll_file(file, faces, str(column), where)


LISTS = [
    "roll\n" + each("{roll}"),
    each("{roll}"),
    each('"{roll}"'),
    each("{roll},"),
    each("{roll:.18e}"),
    "# \t Result\n-\t-\n" + each("{n}\t{roll}"),
    each("{roll}").replace("\n", "\r"),
    ("Red d20, game night 4\r\n\r\nDate;Player;Roll\r\n" + each("0{n}.03.2026;Zoë;{roll}") + ";;").encode(
        "cp1252"
    ),
    ("#\tResult\r\n" + each("{n}\t{roll}.0")).encode("utf-16"),
    "# Result\n" + each("{n} {roll}"),
    "# bought 2019, 16 mm\n3 17 20, 1\n\n12,12\n# second try, 2 more\n8; 19\n",
    "3, 17, 20, 1, 12, 12, 8, 19.",
    "[3,17,20,1,12,12,8,19]",
    "3/17/20/1/12/12/8/19",
    "Session 4\n3\n17\n20\n1\nSession 5\n12\n12\n8\n19\nTotal: 92\nAverage 11.5",
    "8 rolls of my d20\n" + each("{roll}") + "rolled on the felt",
    "Rolls: 3 17 20 1 12 12 8 19",
    each("{n}. {roll}"),
    each("{n}) {roll}"),
    each("#{n} {roll}"),
    each("Roll {n}: {roll}"),
    each("2026-03-0{n} 19:0{n} Mary Ann {roll}"),
    each("3/{n}/26,{roll}"),
    "Roll,Result\n" + each("{n},{roll}"),
    "Count,Roll\n" + each("{n},{roll}"),
    ",roll\n" + each("{n},{roll}"),
    "Nr;Wurf\n" + each("{n};{roll},0"),
    "Session,Roll,Modifier,Total\n" + each("2,{roll},0,{roll}"),
    "Player,Roll,Note\n" + each('Max,{roll},"cocked, 2nd try"'),
    "Die,Roll\n" + each("red,{roll}"),
    "Player Skill Roll Session\n" + each("Ann hide {roll} 1"),
    each("#{n} Ann 1d20 ({roll})"),
    "# Method: rolling d20 in a tray\n" + each("{roll}"),
    "# note\n" + each("{roll}"),
    "Test 2\n" + each("Day {n}: {roll}"),
    "Date,Roll\n" + each("1 May,{roll}", ROLLS[:4]) + "Date,Roll\n2 May,\n" + each("3 May,{roll}", ROLLS[4:]),
    "| # | Roll |\n|---|---|\n" + each("| {n} | {roll} |"),
    "sep=;\nNo.;d20\n" + each("{n};{roll}"),
    "Date,Roll,Count\n" + each("2026-03-01,{roll},{n}"),
    "Roll,,,\n3,,Average,11.5\n17,,Count,8\n" + each("{roll}", ROLLS[2:]),
    workbook(
        [["My die"], [], [None, "When", "Roll"], *([None, datetime.date(2026, 3, 1), r] for r in ROLLS)],
        [["Notes"]],
    ),
]
BESIDE_A_TALLY = "Roll,,Face,Count\n3,,1,1\n17,,3,1\n20,,8,1\n1,,12,2\n12,,17,1\n12,,19,1\n8,,20,1\n19,,,"
TALLIES = [
    "\ufeffFace,Count\n" + tally("{},{}") + "Total,8",
    "Count;Face\n" + tally("{1};{0}") + "8;Total",
    "Face,Count\n" + tally("{},{:E}"),
    "Roll\tFrequency\tPercent\n" + tally("{}\t{}\t5%", zeros=True),
    "Face,Rolls\n" + tally("{},{}"),
    "rownames,value,Freq\n" + tally("{0},{0},{1}", zeros=True),
    "Face Count\n" + tally("{} {}"),
    "count\n" + tally("{1}", zeros=True),
    "Face,#\n" + tally("{},{}"),
    "Face,Result\n" + tally("{},{}", zeros=True),
    "Result,Count of Result\n" + tally("{},{}"),
    tally("Face {}: {}"),
    "Face,Count\n" + "".join(reversed(tally("{}s,{}", zeros=True).splitlines(keepends=True))),
    "Ones,1\nThrees,1\nSixes,0\nEights,1\nTwelves,2\nSeventeens,1\nNineteens,1\nTwenty,1",
    "1:1 3:1 8:1 12:2 17:1 19:1 20:1",
    "Face," + ",".join(map(str, range(1, 21))) + "\nCount," + ",".join(map(str, COUNTS)),
]


@pytest.mark.parametrize("content", LISTS, ids=range(len(LISTS)))
def test_every_saved_form_gives_the_same_rolls(content):
    assert list(read(content).rolls) == ROLLS


@pytest.mark.parametrize("content", TALLIES, ids=range(len(TALLIES)))
def test_every_saved_tally_gives_the_same_counts(content):
    assert read(content).counts == COUNTS


@pytest.mark.parametrize(
    ("content", "buttons"),
    [
        ("3 17 20 1 # 2 were cocked\n12 12 8 19 // night 2", ["They are all rolls"]),
        ("Monday: 3 17 20 1\nTuesday: 12 12 8 19", ["They are all rolls"]),
        ("2026-03-01,3,17,20,1\n2026-03-02,12,12,8,19", ["They are all rolls"]),
        ("Oct 3: 3 17 20 1\n10 Oct: 12 12 8 19", ["They are all rolls"]),
        (
            "Sides,20\nOwner,Zoë\nDate,Roll\n" + each("2026-03-01,{roll}") + "Total,92\nMean,11.5\nMax,20",
            ["Summary from line 13"],
        ),
        (
            "Player,Roll\n" + each("Ann,{roll}") + "Min,1\nMax,20\nHighest,20\nNat 20s,1",
            ["Summary from line 10"],
        ),
        (",1,2,3,4,5,6,7,8\n,3,17,20,1,12,12,8,19", ["They number the columns"]),
        ("Throw,1,2,3,4,5,6,7,8\nResult,3,17,20,1,12,12,8,19", ["They number the columns"]),
        (",0\n" + "".join(f"{n},{roll}\n" for n, roll in enumerate(ROLLS)), ["They number the columns"]),
        (tally("{},{}", zeros=True), ["Counts in 2"]),
        ("Number,Rolled\n" + tally("{},{}", zeros=True), ["Counts in Rolled"]),
        ("Player,Roll\n" + each("Ann,{roll}", ROLLS[:7]) + "Max,19", ["No summary"]),
        ("Die,Roll\n" + each("red,{roll}\nblue,{other}") + "Max,20", ["Summary from line 18", "red"]),
        (
            "Table,Roll\n" + each("oak,{roll}", ROLLS[:4]) + each("elm,{roll}", ROLLS[4:]) + "Max,20",
            ["Summary from line 10", "They are all one die"],
        ),
    ],
    ids=range(14),
)
def test_an_odd_log_is_asked_about_and_its_buttons_read_it(content, buttons):
    options = {}
    for label in buttons:
        with pytest.raises(Question) as question:
            read(content, **options)
        options |= question.value.choices[label]
    assert read(content, **options).counts == COUNTS


def test_lines_that_hold_no_rolls_are_refused():
    with pytest.raises(Refusal, match="no rolls on those lines"):
        read("3\n17", where="lines 5-9")


@pytest.mark.parametrize(
    ("content", "question", "column"),
    [
        ("Red,Blue\n" + each("{roll},{other}"), "`Red` (1), `Blue` (2)", "red"),
        ("Red Blue\n" + each("{roll} {other}"), "`Red` (1), `Blue` (2)", "RED"),
        ("#,Roll 1,Roll 2\n" + each("{n},{roll},{other}"), "`Roll 1` (2), `Roll 2` (3)", "roll 1"),
        (each("{other},{roll}"), "Which column", "2"),
        (each("{n},{roll}"), "a tally, or rolls", "2"),
        (each("{n}: {roll}"), "a tally, or rolls", "2"),
        (tally("{},{}"), "column", "tally"),
        (tally("{1}", zeros=True), "count for each face", "tally"),
        ("Face,Red,Blue\n" + tally("{},{},5"), "`Red` (2), `Blue` (3)", "red"),
        ("Die,Roll\n" + each("red,{roll}\nblue,{other}"), "`red`, `blue`", "Red"),
        ("Red,3,17,20,1,12,12,8,19\nBlue,1,2,3,4,4,4,4,4", "`Red`, `Blue`", "red"),
        ("3,17\n20,1\n12,12\n8,19", "Which column", "all"),
        ("d6\n" + each("{roll}"), "this die is a plain d20", "1"),
        (workbook([[roll] for roll in ROLLS], [[5], [6]]), "several sheets", "sheet"),
        (BESIDE_A_TALLY, "a tally, or rolls", "roll"),
        (BESIDE_A_TALLY, "a tally, or rolls", "count"),
        ("Which die?,Roll\n" + each("old,{roll}\nnew,{other}"), "`old`, `new`", "old"),
        ("Sides,Roll\n" + each("20,{roll}\n6,4"), "`20`, `6`", "20"),
        ("Type,Roll\n" + each("1d20,{roll}\n1d6,4"), "`1d20`, `1d6`", "1d20"),
        (each("red,{roll}\nblue,{other}"), "`red`, `blue`", "red"),
        ("Die,Roll\nred" + each(",{roll}") + "blue" + each(",{other}"), "`red`, `blue`", "red"),
        ("Die,Roll\n" + each("d6,{roll}"), "a plain d20", "2"),
        ("Nat,Mod,Result\n" + each("{roll},1,{other}"), "`Nat` (1), `Result` (3)", "nat"),
        ("A,B,Total\n3,17,20\n20,1,21\n12,12,24\n8,19,27", "Which column", "all"),
    ],
    ids=range(24),
)
def test_doubt_ends_in_a_question_that_column_answers(content, question, column):
    with pytest.raises(Refusal) as refusal:
        read(content)
    assert question in refusal.value.cause
    assert read(content, column=column).counts == COUNTS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("3 17 20 1 112 8 19", "Line 1, number 5, is `112`"),
        ("3 17 20 1 1l2 8 19", "`1l2`"),
        ("roll\n3\n1O\n5", "line 3"),
        ("l2\n3\n5", "line 1"),
        ("roll\nNaN\n5", "line 2"),
        ("roll\ncocked\n5", "line 2"),
        ("Player,Roll\nAnn,n/a\nBo,5\nCy,7", "Line 2 is `n/a`"),
        ("Note Roll Mod\nlucky 3 5\n4 2\nodd 6 1", "ine 3"),
        ("3\n5\n4\nlucky 2", "line 4"),
        ("Red,Blue\nx,4\n3,5\n6,6", "`Red` (1), `Blue` (2)"),
        ("Face,Count\n1,some\n2,many", "not a count"),
        ("3\n5\n20 crit", "Line 3"),
        ("3\n#N/A\n5", "line 2"),
        ("Date,Roll\n1 May,3\n1 May,twelve\n1 May,4", "Line 3 is `twelve`"),
        ("Date;Roll\n1 May;3\n1 May;12,5", "Line 3 is `12,5`"),
        ("Date,Roll\n1 May,3\n1 May,12,5\n1 May,4", "line 3"),
        ("Red die\n3\n4\nBlue die\n5\n6", "another die"),
        ("Face,Count\n1,4\n2,5\nTotal,10", "add up to 9"),
        ("Face,Count\n1,4\n1,5", "a second time"),
        ("Face,Count\n1,4\n2,-5", "not a count"),
        ("Face,Count\n1,0", "no rolls"),
        (each("{n},{roll}", [3, 17, 112, 5, 6]), "a tally, or rolls"),
        ("3\nrolled a 20\n5", "line 2"),
        ("Red\n3\nNow the blue one\n5", "another die"),
        ("Session,1,2,3\nAnn,5,9,14\nBo,3,17,20", "numbers of the columns"),
        ("Face,Marks\n" + tally("{},III"), "a tally, or rolls"),
        ("Formula,Result\n1d20+5,8\n1d20+5,17", "a plain d20"),
        ("I rolled it 3 times", "`times`"),
        ("1\n" * (MOST_ROLLS_IN_A_FILE + 2000), "250,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_named_with_its_place(content, cause):
    with pytest.raises(Refusal) as refusal:
        read(content)
    assert cause in refusal.value.cause


@pytest.mark.parametrize(
    "text", ["+ - 0 + + -", "+-0++-", "+1, −1, 0, 1, plus, minus", "+,-,0\n+,+,-", "+\n-\n0\n+\n+\n-"]
)
def test_fudge_faces(text):
    assert list(read_typed_rolls(text, FUDGE, "").rolls) == [3, 1, 2, 3, 3, 1]


@pytest.mark.parametrize(
    ("text", "sides", "rolls"),
    [
        ("3-17-20", 20, [3, 17, 20]),
        ("3. 17. 20.", 20, [3, 17, 20]),
        ("3 17\n20 1", 20, [3, 17, 20, 1]),
        ("0 10 1", 10, [10, 10, 1]),
        ("00\n0\n07", 100, [100, 100, 7]),
    ],
)
def test_typed_and_pasted_lists(text, sides, rolls):
    assert list(read_typed_rolls(text, Faces(sides), "").rolls) == rolls


@pytest.mark.parametrize(
    "text", ["1:12 2:9 6:1,200", "1=12, 2 = 9; 6: 1200", "12,9,0,0,0,1200", "12 9 0 0 0 1,200"]
)
def test_typed_tallies(text):
    assert read_tally(text, D6).counts == [12, 9, 0, 0, 0, 1200]


@given(
    sides=st.sampled_from([2, 4, 6, 10, 20, 100]),
    seed=st.randoms(use_true_random=False),
    length=st.integers(1, 30),
    layout=st.sampled_from(
        [("Roll",), ("#", "Roll"), ("Date", "Player", "Roll"), ("Roll", "Date"), ("#", "Date", "Roll")]
    ),
    mark=st.sampled_from(",;\t| "),
    has_header=st.booleans(),
    title=st.sampled_from(["", "Game night 4\n", "# 16 mm\n\n"]),
)
def test_a_log_is_read_rightly_or_not_at_all(sides, seed, length, layout, mark, has_header, title):
    rolls = [seed.randint(1, sides) for _ in range(length)]
    cells = [{"#": n, "Roll": roll, "Date": "2026-03-01", "Player": "Zoë"} for n, roll in enumerate(rolls, 1)]
    rows = [layout] * has_header + [[row[name] for name in layout] for row in cells]
    try:
        batch = read(title + "\n".join(mark.join(map(str, row)) for row in rows), Faces(sides))
    except Refusal:
        assert not has_header
    else:
        assert list(batch.rolls) == rolls or (length == 1 and not has_header)  # one line is a list


def test_counts_before_their_faces_are_not_taken_for_rolls():
    counted_by_uniq = "11 1\n9 2\n14 3\n8 4\n10 5\n12 6"
    with pytest.raises(Question, match="a tally, or rolls"):
        read(counted_by_uniq, D6)
    assert read(counted_by_uniq, D6, "tally").counts == [11, 9, 14, 8, 10, 12]


def test_tally_marks_never_turn_the_faces_into_counts():
    with pytest.raises(Refusal, match="not their counts"):
        read("1 |||\n2 ||||\n3 ||\n4 |\n5 |||\n6 ||", D6, "tally")


@pytest.mark.parametrize("mark", [", ", ";", "\t", " "])
@pytest.mark.parametrize(
    "mixed",
    [
        "1d20 (6)|1d8 (3)",
        "1d8 (3) 1d20 (6)",
        "1d20 (6) + 2 + 2d4 (1, 3) = `12`",
        "1d20 [6] + 1 = 7 | 1d8 [3] = 3",
    ],
)
def test_a_cell_of_several_dice_gives_only_this_dies_rolls(mixed, mark):
    rows = [("71", "ash", "1d20 (11)"), ("72", "elm", "3d6 (1, 2, 6)"), ("73", "ash", mixed)]
    batch = read("\n".join(map(mark.join, [*rows, ("74", "elm", "1d20 (2)|1d20 (18)")])))
    assert list(batch.rolls) == [11, 6, 2, 18]
    assert "Left out 2 of other dice" in " ".join(batch.notes)


@pytest.mark.parametrize(
    "chat",
    [
        "Ash:\n12\nARCANA (3)\nElm:\n8\nINSIGHT (-1)\n",
        "Ash (GM):\r\n\r\n12\r\n15\r\nSleight of Hand (+3)\r\n",
        "7:05PM Ash:\nrolling 1d20+3\n(\n9\n)+3\n=12\n",
        "Ash:rolling d20 + 3\n(9)+3\n= 12\n",
    ],
)
def test_a_roll20_chat_is_refused_as_totals(chat):
    for reading in (read, lambda text: read_typed_rolls(text, D20)):
        with pytest.raises(Refusal, match="totals from a Roll20 chat"):
            reading(chat)
