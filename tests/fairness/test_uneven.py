"""Logs of what is not meant to be even."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from bot.fairness.evidence import log_evidence

TWO_D6 = [ways / 36 for ways in (1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1)]


@pytest.mark.parametrize("weights", [(1, 4, 4, 1), (7, 2, 1), (1, 1)])
def test_the_evidence_of_a_fair_die_averages_one(weights):
    chances = [Fraction(weight, sum(weights)) for weight in weights]
    tallies = [each for each in itertools.product(range(8), repeat=len(weights)) if sum(each) == 7]
    exact = [
        math.factorial(7)
        * math.prod(
            chance**count / math.factorial(count) for chance, count in zip(chances, each, strict=True)
        )
        for each in tallies
    ]
    evidence = np.exp(log_evidence(tallies, list(map(float, chances))))
    assert float(np.dot(exact, evidence)) == pytest.approx(1, rel=1e-9)


def test_fair_totals_are_seldom_accused_and_flat_ones_are():
    random = np.random.default_rng(1)
    fair, flat = (random.multinomial(10, each, (300, 50)).cumsum(axis=1) for each in (TWO_D6, [1 / 11] * 11))
    assert (log_evidence(fair, TWO_D6) >= math.log(20)).any(axis=1).mean() <= 0.05
    assert (log_evidence(flat, TWO_D6)[:, -1] >= math.log(20)).all()


async def test_totals_are_logged_judged_and_exported(table, saved):
    log = saved("a.csv", "Date,Green\n2020-05-01,-3\n2020-05-01,0\n2020-05-02,+2\n2020-05-02,1")
    assert "4dF rolls: -3 0 2 1" in (await table(f"/fairness log die:green expected:4dF file:{log}")).text
    assert "a 4dF can't show" in await table.refusal("/fairness log die:green rolls:5")
    assert "can't change" in await table.refusal("/fairness log die:green expected:2d6 rolls:2")
    await table("/fairness log die:green counts:10 39 100 160 189 159 99 40 10")
    report = await table.data("/fairness report die:green")
    assert (report["verdict"], report["chi_square"], report["mean"]) == (
        "no_evidence",
        pytest.approx(0),
        pytest.approx(0),
    )
    (export,) = (await table("/fairness export die:green")).files
    await table(f"/fairness log die:copy expected:4dF file:{saved(export.name, export.content)}")
    assert (await table.data("/fairness report die:copy"))["counts"] == report["counts"]


@pytest.mark.parametrize("expected", ["1 0 4 4 0 1", "1:10 3:40 4:40 6:10", "6=10%, 1=10%, 3=40%, 4=40%"])
async def test_a_face_with_no_weight_is_not_on_the_die(table, expected):
    logged = await table(f"/fairness log die:bone expected:{expected} counts:1:40 3:10 4:10 6:40")
    assert "expects 1: 10%, 3: 40%, 4: 40%, 6: 10%." in logged.text
    assert "can't show" in await table.refusal("/fairness log die:bone rolls:2")
    report = await table.data("/fairness report die:bone")
    assert (report["verdict"], report["mean"], sorted(report["off_faces"])) == (
        "biased",
        pytest.approx(3.5),
        [1, 3, 4, 6],
    )
    assert "2 to 120 possible results" in await table.refusal("/fairness log die:big expected:3d100 rolls:5")


async def test_a_pads_goal_is_for_the_dies_own_chances(table):
    await table("/fairness log die:pair expected:2d6 rolls:7")
    pad = await table("/fairness pad die:pair")
    assert "a result of 7 that is 50% too common" in pad.text
    loaded = np.array([0.9 * ways / 36 for ways in (1, 2, 3, 4, 5, 10, 5, 4, 3, 2, 1)])
    dice = np.random.default_rng(3).multinomial(10, loaded, (500, pad.data["goal"] // 10)).cumsum(axis=1)
    assert (log_evidence(dice, TWO_D6) >= math.log(20)).any(axis=1).mean() == pytest.approx(0.8, abs=0.06)
