"""A group's log: who may do what, and that its running sums always match its batches."""

import asyncio
import csv
import io
import random
import re

import numpy as np
import pytest
from scipy import stats

from bot.fairness import die_store as dice
from bot.fairness import export
from bot.fairness.evidence import log_evidence
from bot.fairness.trail import milestones
from bot.frontends.console.shell import console_context


def rolls_of(counts):
    return " ".join(str(face) for face, count in enumerate(counts, start=1) for _ in range(count))


async def counts(table, die="d6"):
    return (await table.data(f"/fairness report die:{die} chart:false"))["counts"]


async def test_undo_takes_back_ones_own_and_the_owner_or_a_manager_anyones(table):
    for user, rolls in (("owner", "1"), ("ann", "2 2"), ("ann", "3"), ("bo", "4"), ("bo", "5")):
        await table(f"/fairness log die:d6 rolls:{rolls}", user=user)
    assert await table.data("/fairness undo die:d6", user="ann") == {"removed": 1, "total": 5}
    for option in ("user:bo", "batch:4"):
        assert "owner or a manager" in await table.refusal(f"/fairness undo die:d6 {option}", user="ann")
    await table("/fairness undo die:d6 user:bo", user="owner")
    await table("/fairness undo die:d6 batch:2", user="manager")
    assert await counts(table) == [1, 0, 0, 1, 0, 0]
    assert "no batch from you" in await table.refusal("/fairness undo die:d6", user="ann")
    assert [each["by"] for each in (await table.data("/fairness history die:d6"))["batches"]] == [
        "bo",
        "owner",
    ]


async def test_an_undo_button_works_once(table):
    await table("/fairness log die:d6 rolls:1")
    logged = await table("/fairness log die:d6 rolls:2")
    await table.press(logged, "Undo")
    await table("/fairness log die:d6 rolls:3")
    assert "taken back already" in (await table.press(logged, "Undo")).text
    assert await counts(table) == [1, 0, 1, 0, 0, 0]


async def test_delete_asks_first_and_old_buttons_spare_a_new_die(table):
    pad = await table("/fairness pad die:d6", user="owner")
    assert "owner" in await table.refusal("/fairness delete die:d6 confirm:true", user="ann")
    question = await table("/fairness delete die:d6", user="owner")
    assert await counts(table) == [0] * 6
    assert (await table.press(question, "Delete", user="owner")).data == {"deleted": True}
    await table("/fairness log die:d6 rolls:1", user="owner")
    for stale, label in ((question, "Delete"), (pad, "6"), (pad, "Undo")):
        assert "has been deleted" in (await table.press(stale, label, user="owner")).text
    assert await counts(table) == [1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("most_rows", [1000, 12, 2])
@pytest.mark.parametrize(
    ("kind", "rolls", "tally"), [("d10", "0 1 1 " * 9, "3:40 0:2"), ("dF", "+-0" * 9, "+:7 -:1")]
)
async def test_an_export_imports_back(table, saved, monkeypatch, most_rows, kind, rolls, tally):
    monkeypatch.setattr(export, "MOST_EXPORTED_ROWS", most_rows)
    for user in ("=1+1", "Total", "12"):
        await table(
            f"/fairness log die:{kind} {f'counts:{tally}' if user == '12' else f'rolls:{rolls}'} again:true",
            user=user,
        )
    (file,) = (await table(f"/fairness export die:{kind}", user="onlooker")).files
    names = {row["By"] for row in csv.DictReader(io.StringIO(file.content.decode()))}
    assert names == ({"everyone"} if most_rows == 2 else {"'=1+1", "Total", "12"})
    await table(f"/fairness log die:copy {kind} file:{saved(file.name, file.content)}")
    assert await counts(table, f"copy {kind}") == await counts(table, kind)
    assert (await table.data(f"/fairness log die:{kind} file:{saved(file.name, file.content)}"))["added"] == 0


@pytest.mark.usefixtures("wherever_jobs_run")
async def test_the_sums_and_the_trail_follow_the_batches_through_any_removals(table):
    chooser, kept = random.Random(1), {}
    for _ in range(40):
        if kept and chooser.random() < 0.3:
            kept.pop(number := chooser.choice(list(kept)))
            await table(f"/fairness undo die:d6 batch:{number}", user="manager")
        else:
            user, rolls = chooser.choice("abc"), chooser.choices(range(1, 7), k=chooser.randint(1, 40))
            kept[(await table.data(f"/fairness log die:d6 rolls:{rolls}", user=user))["batch"]] = user, rolls
    every = [roll for _, rolls in kept.values() for roll in rolls]
    ctx = console_context(table.services, "gm", "table")
    die = await ctx.read(dice.existing, "d6")
    trail, people = await ctx.read(dice.trail_of, die), await ctx.read(dice.contributors, die)

    def tally(rolls):
        return np.bincount(rolls, minlength=7)[1:].tolist()

    assert die.counts == tally(every)
    assert dict(trail) == pytest.approx(
        {n: log_evidence(tally(every[:n])) for n in milestones(0, len(every))}, abs=1e-3
    )
    assert {each.name: each.counts for each in people} == {
        name: tally([roll for user, rolls in kept.values() if user == name for roll in rolls])
        for name in "abc"
    }


async def test_the_report_notes_the_contributor_who_disagrees(table):
    for user in ("ann", "bo"):
        await table("/fairness log die:d6 counts:50 48 52 49 51 50 again:true", user=user)
    assert (await table.data("/fairness report die:d6"))["odd_contributor"] is None
    await table("/fairness log die:d6 counts:5 5 5 5 5 45", user="cy")
    text = (await table("/fairness report die:d6")).text
    assert "Logged by ann (300), bo (300) and cy (70)" in text
    assert "The rolls from cy disagree" in text


async def test_150_dice_come_in_pages(table):
    for number in range(150):
        await table(f"/fairness log die:number {number} sides:6 rolls:1")
    pages = [await table("/fairness list")]
    for _ in range(5):
        pages.append(await table.press(pages[-1], "Next"))
    seen = [int(number) for page in pages for number in re.findall(r"- number (\d+)", page.text)]
    assert sorted(seen) == list(range(150))
    assert (pages[-1].data["page"], pages[-1].data["pages"]) == (6, 6)


async def test_a_bad_or_oversized_file_stores_nothing(table, saved):
    for content, cause in (
        ("3 17 20 1 112 8 19", "`112`"),
        ("1 " * 5_000_000, "8 MB"),
        ("1 " * 300_000, "250,000"),
    ):
        assert cause in await table.refusal(f"/fairness log die:d20 file:{saved('rolls.txt', content)}")
    assert (await table.data("/fairness list"))["dice"] == []


async def test_a_big_die_gets_a_pad_with_only_the_paste_box(table):
    assert [each.label for each in (await table("/fairness pad die:d%")).buttons] == [
        "Paste many",
        "Undo mine",
        "Report",
    ]


async def test_the_whole_server_feeds_one_tally(table):
    assert await table.data("/fairness log die:red d20 rolls:3 17 20") == {
        "added": 3,
        "total": 3,
        "batch": 1,
        "skipped": 0,
        "repeat": False,
    }
    await table("/fairness log die:Red  D20 rolls:1, 12, 12", user="player", channel="other")
    report = await table("/fairness report die:RED d20", user="onlooker")
    counts = [[3, 17, 20, 1, 12, 12].count(face) for face in range(1, 21)]
    assert (report.data["counts"], report.data["verdict"]) == (counts, "too_few")
    assert report.data["chi_square"] == pytest.approx(stats.chisquare(counts).statistic)
    assert "No rolls are logged" in await table.refusal("/fairness report die:red d20", server="elsewhere")


async def test_fifty_people_logging_at_once_lose_nothing(table):
    await asyncio.gather(*(table("/fairness log die:d6 rolls:1 2 6", user=f"p{n}") for n in range(50)))
    assert (await table.data("/fairness report die:d6"))["counts"] == [50, 50, 0, 0, 0, 50]


async def test_one_impossible_face_refuses_the_whole_batch(table):
    text = await table.refusal("/fairness log die:red d20 rolls:3 17 20 1 112 8 19")
    assert "Roll 5 of 7 is `112`" in text
    await table.refusal("/fairness report die:red d20")


async def test_the_report_says_how_large_a_bias_is_and_never_says_fair(table):
    await table(f"/fairness log die:loaded d6 rolls:{rolls_of([90, 100, 95, 105, 100, 210])}")
    await table(f"/fairness log die:plain d6 rolls:{rolls_of([100] * 6)}")
    loaded, plain = [(await table(f"/fairness report die:{name} d6")).text for name in ("loaded", "plain")]
    assert loaded.startswith("**Biased**")
    assert "Face 6 came up 30% of the time, 1.8× its share" in loaded
    assert plain.startswith("**No evidence of bias**")
    assert "Ruled out" in plain
    assert "fair" not in plain.lower()


async def test_the_report_explains_when_chi_square_disagrees(table):
    await table(f"/fairness log die:d6 rolls:{rolls_of([125, 80, 110, 90, 100, 95])}")
    report = await table("/fairness report die:d6")
    assert (report.data["p_value"] < 0.05, report.data["verdict"]) == (True, "no_evidence")
    assert "Chi-square alone would call this biased" in report.text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("die:red rolls:1", "how many sides"),
        ("die:2d6 rolls:1", "sum of dice"),
        ("die:d1000 rolls:1", "d2 to d120"),
        ("die:blue d20 sides:6 rolls:1", "says d20"),
        ("die:known sides:8 rolls:1", "logged with 6 sides"),
        ("die:known rolls:2.5", "`2.5`"),
        ("die:known rolls:-3", "`-3`"),
        ("die:known rolls:1. 5 2. 6", "numbered list"),
        ("die:knwon rolls:1", "Did you mean `known`?"),
        ("die:known rolls:,", "no rolls"),
        ("die:known", "Give the `rolls`"),
        ("die:known rolls:1 counts:1:1", "only one of"),
        ("die:known rolls:1:12 2:9", "as `counts`"),
        ("die:known counts:1 2 3", "needs 6 counts"),
        ("die:known counts:1:2 1:3", "twice"),
        ("die:known counts:7:2", "`7`"),
        ("die:known counts:1:999999999", "the limit"),
        (f"die:{'x' * 70} d6 rolls:1", "too long"),
    ],
)
async def test_refusals_name_the_cause(table, options, cause):
    await table("/fairness log die:known sides:6 rolls:1")
    assert cause in await table.refusal(f"/fairness log {options}")


async def test_a_name_stays_text_in_the_reply_the_sql_and_the_chart(drawing_table):
    name = r"@everyone **$\x$** 🎲 骰'); DROP TABLE x-- d6"
    logged = await drawing_table(f"/fairness log die:{name} rolls:1")
    assert r"\@everyone \*\*$\\x$\*\* 🎲 骰'); DROP" in logged.text
    report = await drawing_table.press(logged, "Report")
    assert [file.name for file in report.files] == ["fairness.png", "evidence.png"]
