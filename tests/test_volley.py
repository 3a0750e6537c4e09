import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bot.probability.binomial import Binomial
from bot.probability.percentile import PercentRoll, hits_for, ranges_around, roll_percent
from tests.helpers import ScriptedDice, every_outcome


def exact_pmf(shots, chance):
    return [math.comb(shots, k) * chance**k * (1 - chance) ** (shots - k) for k in range(shots + 1)]


@pytest.mark.parametrize(
    ("archers", "roll", "hits"),
    [(10, "39", 4), (45, "1", 12), (45, "39", 19), (45, "100", 29), (45, "00", 29), (45, "39,27%", 19)],
)
async def test_published_volleys(table, archers, roll, hits):
    data = await table.data(f"/volley archers:{archers} need:12 roll:{roll}")
    assert (data["hits"], data["hit_chance"]) == (hits, 0.45)


async def test_the_reply_leads_with_the_answer_and_fits_a_phone(table):
    reply = await table("/volley archers:45 need:12 roll:39")
    head, reading, *rows = reply.text.split("\n")
    assert head == "**19 hits** from 45 archers"
    assert reading == "Need 12+ on a d20 (45% each). Rolled d% 39."
    assert "31–41    19  11.16%  <" in rows
    assert max(map(len, rows)) <= 40
    assert reply.data["pmf"]["45"] == pytest.approx(0.45**45, rel=1e-12, abs=0)
    assert not reply.private


def test_ten_figures_under_twelve_score_four_hits_as_published():
    assert Binomial(10, Fraction(11, 20)).pmf[4] == pytest.approx(0.159568, abs=5e-7)


@pytest.mark.parametrize("chance", [0.05, 0.45, 0.95])
def test_the_largest_volley_keeps_its_tails(chance):
    ours = Binomial(10_000, Fraction(str(chance))).pmf
    np.testing.assert_allclose(ours, stats.binom.pmf(range(10_001), 10_000, chance), rtol=1e-10, atol=1e-290)


@pytest.mark.parametrize(("archers", "need"), [(1, 12), (2, 11), (3, 11), (3, 20), (4, 2), (5, 12), (2, 1)])
def test_the_bots_own_roll_is_exactly_binomial(archers, need):
    volley = Binomial(archers, Fraction(21 - need, 20))
    chances, unfinished = every_outcome(lambda dice: hits_for(volley, roll_percent(volley, dice)))
    assert unfinished == 0
    assert chances == {k: p for k, p in enumerate(exact_pmf(archers, volley.chance)) if p}


def test_digits_are_added_only_on_a_straddle():
    volley = Binomial(45, Fraction(9, 20))  # P(≤ 19) is 41.3%
    assert str(roll_percent(volley, ScriptedDice(39))) == "39"
    assert str(roll_percent(volley, ScriptedDice(42, 7))) == "41.7"


@given(st.integers(1, 40), st.integers(1, 20), st.integers(0, 2), st.data())
def test_a_typed_roll_is_read_at_the_middle_of_its_step(archers, ways, decimals, data):
    steps = 100 * 10**decimals
    roll = PercentRoll(data.draw(st.integers(1, steps)), decimals)
    volley = Binomial(archers, Fraction(ways, 20))
    cumulative = np.cumsum(exact_pmf(archers, volley.chance))

    def expected(step):
        return next(k for k, total in enumerate(cumulative) if total >= (step - Fraction(1, 2)) / steps)

    assert hits_for(volley, roll) == expected(roll.step)
    for each in ranges_around(volley, roll, 2):
        assert expected(each.first.step) == expected(each.last.step) == each.hits
        assert each.first.step == 1 or expected(each.first.step - 1) < each.hits
        assert each.last.step == steps or expected(each.last.step + 1) > each.hits


def test_an_exact_tie_goes_to_the_lower_result():
    assert hits_for(Binomial(3, Fraction(1, 2)), PercentRoll(13)) == 0  # P(0 hits) is 12.5%
    assert Binomial(9_999, Fraction(1, 2)).quantile(Fraction(1, 2)) == 4_999


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("archers:0 need:12", "from 1 to 10,000"),
        ("archers:10001 need:12", "from 1 to 10,000"),
        ("archers:45", "`need:`"),
        ("archers:45 need:21", "20"),
        ("archers:45 need:12 roll:0", "`00` is 100"),
        ("archers:45 need:12 roll:100.01", "not a d% roll"),
        ("archers:45 need:12 roll:-4", "not a d% roll"),
    ],
)
async def test_refusals_name_the_cause(table, options, cause):
    assert cause in await table.refusal(f"/volley {options}")
