"""What a report says, and that its words, intervals and pictures tell one story."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from bot.fairness import die_store
from bot.fairness.evidence import log_evidence
from bot.fairness.plan_reply import plan_reply
from bot.fairness.reading.batches import Faces
from bot.fairness.report import report_on
from bot.fairness.trail import milestones
from bot.frontends.console.shell import console_context
from bot.storage.database import open_database
from tests.helpers import FROZEN, query

LABBY = [53222, 52118, 52465, 52338, 52244, 53285]  # Z. Labby, "Weldon's Dice, Automated" (Chance, 2009)


def report(counts):
    return report_on("it", Faces(len(counts)), counts, [], [])


@pytest.mark.parametrize(
    ("counts", "verdict", "strength", "headline"),
    [
        ([0] * 6, "too_few", "none", "Too few rolls to judge"),
        ([0, 0, 0, 1, 0, 7], "too_few", "some", "Some evidence of bias"),
        ([50] * 6, "no_evidence", "none", "No evidence of bias"),
        ([50, 48, 50, 45, 52, 80], "no_evidence", "some", "Some evidence of bias"),
        ([43] * 10 + [57] * 10, "biased", "decisive", "Biased"),
        (LABBY, "biased", "decisive", "Biased"),
    ],
)
def test_the_headline_has_degrees(counts, verdict, strength, headline):
    reply = report(counts)
    assert (reply.data["verdict"], reply.data["strength"]) == (verdict, strength)
    assert reply.text.startswith(f"**{headline}**")


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ([43] * 10 + [57] * 10, "It rolls 11+ too often"),
        (
            [57] * 10 + [43] * 10,
            "11+: 43.0%, not 50.0%. That changes 1 such roll in 14, like −1.4 on the die",
        ),
        (LABBY, "16.88%, not 16.67%. That changes 1 such roll in 469: too little to notice"),
    ],
)
def test_the_report_says_how_much_a_bias_matters(counts, words):
    assert words in report(counts).text


@pytest.mark.parametrize("counts", [[50] * 6, [10**7] * 5 + [10**7 + 30_000], [0, 90], [9, 9, 9, 9, 9, 10]])
def test_no_figure_is_contrasted_with_itself(counts):
    assert not re.search(r"([\d.]+%), not \1", report(counts).text)


def test_some_evidence_is_not_given_as_the_rarity_of_the_rolls():
    text = report([0] * 19 + [6]).text
    assert text.startswith("**Some evidence")
    assert not re.search(r"\b1 (sound die )?in \d", text.partition("If it is real")[0])


@pytest.mark.parametrize(
    ("each", "excesses"),
    [(10**7, range(14_000, 24_000, 900)), (70, range(42, 60)), (50_000, range(950, 1400, 30))],
)
def test_an_interval_that_proves_a_face_off_never_rounds_to_hold_its_share(each, excesses):
    replies = [report([each] * 5 + [each + way * excess]) for excess in excesses for way in (1, -1)]
    proven = [reply.text for reply in replies if reply.data["off_faces"] == [6]]
    assert len(proven) > 5
    for text in proven:
        seen, bounds = re.search(r"([\d.]+)× its share \(95% sure: (.*)\)", text).groups()
        least, most = sorted(map(float, re.findall(r"[\d.]+", bounds.replace("its share", "1"))))
        assert least <= float(seen) <= most
        assert float(seen) != 1
        if "its share" in bounds:
            assert bounds.startswith("more" if float(seen) > 1 else "less")
        else:
            assert least > 1.01 or most < 0.99
        row = re.search(r"(?m)^6 .*% +([\d.]+)% +([\d.]+)–([\d.]+)%", text)
        even, least, most = map(float, row.groups())
        assert not least <= even <= most
        assert len(row[0]) <= 40


def test_the_first_face_and_rolling_higher_than_it_have_one_interval():
    rows = report([0, 20, 20, 20, 20, 20]).text
    (most,), (least,) = re.findall(r"(?m)^1 .*–([\d.]+)%", rows), re.findall(r"(?m)^2\+ .* ([\d.]+)–", rows)
    assert float(most) + float(least) == pytest.approx(100)


def test_a_large_logs_band_fills_its_picture():
    chart = report(LABBY).charts[0]
    assert chart.heights == pytest.approx(np.subtract(LABBY, sum(LABBY) / 6))
    assert np.abs(chart.heights).max() / 2 < chart.band[1].max() < 2 * np.abs(chart.heights).max()


def test_a_die_that_runs_high_gets_a_picture_that_shows_it():
    to_hit, _, _ = report([43] * 10 + [57] * 10).charts
    assert (to_hit.title, to_hit.labels[to_hit.marked[0]]) == ("It rolls 11 or more too often", "11")


def test_a_plans_chart_marks_the_figures_of_its_table_on_its_curves():
    reply = plan_reply(6, 50, 80)
    (chart,), watched_or_tested = reply.charts, (0, 1, 1)
    for (rolls, share, label), place in zip(chart.points, watched_or_tested, strict=True):
        assert re.search(rf" {rolls:,} +{label}\n", reply.text)
        assert chart.series[place].heights[chart.positions == rolls] == pytest.approx([share])


@pytest.mark.parametrize(
    "first", ["report die:red d20", "log die:red d20 rolls:20 20 20", "undo die:red d20"]
)
async def test_a_released_log_is_judged_anew_with_its_trail(table, tmp_path, first):
    path = shutil.copy(FROZEN / "database-2.sqlite", tmp_path / "old.db")
    async with open_database(path) as database:
        table.services = replace(table.services, database=database)
        await table(f"/fairness {first}", user="player")
        await table("/fairness report die:red d20")
        ctx = console_context(table.services, "gm", "table")
        trail = await ctx.read(die_store.trail_of, die := await ctx.read(die_store.existing, "red d20"))
    sql = f"SELECT rolls FROM fairness_batches WHERE die_id = {die.id} ORDER BY number"
    rolls = list(query(path, sql)[0][0])
    expected = {n: log_evidence(np.bincount(rolls[:n], minlength=21)[1:]) for n in milestones(0, len(rolls))}
    assert {n: dict(trail)[n] for n in expected} == pytest.approx(expected, abs=1e-3)
