import itertools
import math
from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction
from statistics import NormalDist

import numpy as np
import pytest
from scipy import stats

from bot.fairness.assessment import assess, fair_band, odd_one_out
from bot.fairness.chi_square import critical_value, fit, noncentral_tail
from bot.fairness.evidence import log_disagreement, log_evidence
from bot.fairness.planning import loaded_die
from tests.helpers import ScriptedDice
from tests.published import CHI_SQUARE_AT_5_PERCENT


def exact_evidence(counts):
    """The same mixture in fractions, from Pólya's urn."""
    sides, total = len(counts), sum(counts)

    def urn(alpha):
        ways = math.prod(alpha + drawn for count in counts for drawn in range(count))
        return Fraction(ways * sides**total, math.prod(alpha * sides + drawn for drawn in range(total)))

    factors = [Fraction(1, 2), Fraction(3, 4), Fraction(3, 2), Fraction(2)]
    one_face = [
        f**count * ((sides - f) / (sides - 1)) ** (total - count) for f in factors for count in counts
    ]
    return (sum(map(urn, (1, 4, 16, 64, 256))) / 5 + sum(one_face) / len(one_face)) / 2


@pytest.mark.parametrize("counts", [[7, 0], [5, 9], [3, 1, 4, 1, 5, 9], [10] * 19 + [25]])
def test_the_evidence_matches_exact_fractions(counts):
    assert math.exp(log_evidence(counts)) == pytest.approx(float(exact_evidence(counts)), rel=1e-9)


@pytest.mark.parametrize(("sides", "rolls"), [(2, 12), (3, 9), (4, 6)])
def test_a_fair_dies_evidence_averages_exactly_one(sides, rolls):
    tallies = [each for each in itertools.product(range(rolls + 1), repeat=sides) if sum(each) == rolls]
    chances = stats.multinomial.pmf(tallies, rolls, [1 / sides] * sides)
    assert np.dot(chances, np.exp([log_evidence(each) for each in tallies])) == pytest.approx(1, rel=1e-9)


@pytest.mark.parametrize("sides", [3, 7, 21, 121])
@pytest.mark.parametrize("excess", [0, 3, 40, 300])
def test_the_p_value_matches_the_finite_series_for_even_degrees_of_freedom(sides, excess):
    half = Fraction(excess**2, 400)
    series = sum(half**term / math.factorial(term) for term in range(sides // 2))
    found = fit([400 + excess, 400 - excess, *[400] * (sides - 2)], np.full(sides, 1 / sides))
    assert found.p_value == pytest.approx(float(series) * math.exp(-half), rel=1e-10, abs=0)


def test_looking_again_and_again_fools_chi_square_but_not_the_verdict():
    """Published: chi-square accuses 37% of fair d20s at some point, and the evidence 2%."""
    dice = np.random.default_rng(1).multinomial(10, [0.05] * 20, size=(200, 200)).cumsum(axis=1)[:, 9:]
    p_values = stats.chisquare(dice, axis=2).pvalue
    by_chi_square = (p_values < 0.05).any(axis=1).mean()
    by_evidence = (log_evidence(dice) >= math.log(20)).any(axis=1).mean()
    assert by_chi_square == pytest.approx(0.37, abs=0.09)
    assert by_evidence <= 0.05
    worst_looks = dice[np.arange(40), p_values[:40].argmin(axis=1)]
    assert [assess(look).verdict for look in worst_looks.tolist()].count("biased") <= 2


@pytest.mark.parametrize(("factor", "rolls", "published"), [(2, 1000, 0.99), (1.5, 3000, 0.97)])
def test_a_heavy_face_is_caught_as_often_as_published(factor, rolls, published):
    chances = [factor / 20] + [(1 - factor / 20) / 19] * 19
    dice = np.random.default_rng(2).multinomial(10, chances, size=(300, rolls // 10)).cumsum(axis=1)
    caught = (log_evidence(dice) >= math.log(20)).any(axis=1)
    assert np.mean(caught) == pytest.approx(published, abs=0.025)
    first_caught = [die[(log_evidence(die) >= math.log(20)).argmax()] for die in dice[caught][:10]]
    assert {assess(look.tolist()).verdict for look in first_caught} == {"biased"}


def test_the_intervals_hold_the_true_chances_and_narrow_with_rolls():
    chances = np.array([0.25, 0.15, 0.15, 0.15, 0.2, 0.1])
    covered = []
    for counts in np.random.default_rng(3).multinomial(600, chances, size=200):
        found = assess(counts.tolist())
        truths = ((found.faces, chances), (found.to_hit, 1 - chances.cumsum()[:-1]))
        covered.append(all(((each.lowest <= true) & (true <= each.highest)).all() for each, true in truths))
    assert np.mean(covered) >= 0.95
    _, _, lowest, highest = assess([100_000] * 6).faces
    assert 0.163 < lowest[0] < 1 / 6 < highest[0] < 0.17


@pytest.mark.parametrize(("total", "sides"), [(1, 2), (6, 20), (1000, 20), (500, 120), (2000, 6)])
def test_the_band_is_a_binomial_interval_shared_among_the_faces(total, sides):
    ways = list(
        itertools.accumulate(math.comb(total, k) * (sides - 1) ** (total - k) for k in range(total + 1))
    )
    tail = Fraction(1, 40 * sides)
    assert fair_band(total, sides) == tuple(bisect_left(ways, ways[-1] * level) for level in (tail, 1 - tail))


def test_the_band_of_the_largest_log_is_the_normal_one():
    reach = NormalDist(sigma=5000).inv_cdf(1 - 0.05 / 4)
    assert fair_band(10**8, 2) == pytest.approx((5e7 - reach, 5e7 + reach), abs=1)


@pytest.mark.parametrize(("freedom", "published"), CHI_SQUARE_AT_5_PERCENT.items())
def test_critical_values_match_the_published_table(freedom, published):
    assert critical_value(0.05, freedom) == pytest.approx(published, abs=5e-4)


@pytest.mark.parametrize("shift", [0, 0.1, 8, 60, 900])
def test_the_power_with_one_degree_of_freedom_is_that_of_a_shifted_normal(shift):
    moved = NormalDist(math.sqrt(shift))
    assert noncentral_tail(1.96**2, 1, shift) == pytest.approx(moved.cdf(-1.96) + 1 - moved.cdf(1.96))


@pytest.mark.parametrize(("counts", "weights"), [([5, 1, 0, 1], [1, 1, 1, 1]), ([2, 3, 3], [6, 3, 1])])
def test_small_counts_get_the_p_value_that_enumeration_gives(counts, weights):
    total, chances = sum(counts), np.divide(weights, sum(weights))
    tallies = np.array(
        [each for each in itertools.product(range(total + 1), repeat=len(counts)) if sum(each) == total]
    )
    found = fit(counts, chances)
    as_far = stats.chisquare(tallies, total * chances, axis=1).statistic >= found.statistic - 1e-9
    assert found.p_value == pytest.approx(
        stats.multinomial.pmf(tallies[as_far], total, chances).sum(), abs=0.005
    )


def test_disagreement_averages_at_most_one_over_every_split():
    whole = [6, 3, 0, 4]
    parts = [each for each in itertools.product(*(range(count + 1) for count in whole)) if sum(each) == 3]
    chances = stats.multivariate_hypergeom.pmf(parts, whole, 3)
    assert np.dot(chances, np.exp([log_disagreement(part, whole) for part in parts])) == pytest.approx(1)


def test_people_who_share_one_biased_die_are_seldom_told_that_they_disagree():
    groups = np.random.default_rng(4).multinomial(20, loaded_die(6, 2), size=(100, 20, 3)).cumsum(axis=1)
    assert sum(any(odd_one_out(look) is not None for look in group) for group in groups) <= 2


@pytest.mark.slow
@pytest.mark.parametrize(("sides", "bias", "fixed"), [(20, 50, 1563), (20, 100, 391), (6, 50, 257)])
async def test_the_plan_has_the_published_figures_and_holds_in_a_fresh_simulation(table, sides, bias, fixed):
    data = await table.data(f"/fairness plan sides:{sides} bias:{bias}")
    assert data["rolls_fixed"] == fixed
    looks = (1000, data["rolls_sequential"] // 10)
    dice = (
        np.random.default_rng(5).multinomial(10, loaded_die(sides, 1 + bias / 100), size=looks).cumsum(axis=1)
    )
    assert (log_evidence(dice) >= math.log(20)).any(axis=1).mean() == pytest.approx(0.8, abs=0.04)
    assert (sides, bias) != (20, 50) or round(data["old_rule_power"], 2) == 0.12


async def test_weldons_dice(table):
    """26,306 throws of 12 dice, from Pearson (1900)."""
    reply = await table(
        "/fairness test counts:185 1149 3265 5475 6114 5194 3067 1331 403 105 18 expected:12d6t5"
    )
    assert (round(reply.data["chi_square"], 2), reply.data["df"]) == (35.49, 10)
    assert "takes the whole tail: 10 or more" in reply.text


@pytest.mark.parametrize(
    ("options", "seen", "weights"),
    [
        ("counts:8 12 9 11 6 14", [8, 12, 9, 11, 6, 14], [1] * 6),
        ("counts:1:12 3:9", [12, 0, 9], [1] * 3),
        ("counts:heads:60 tails:40", [60, 40], [1, 1]),
        ("counts:90,28,33,9 expected:9:3:3:1", [90, 28, 33, 9], [9, 3, 3, 1]),
        ("counts:30 0 70 expected:0,25; 0; 0,75", [30, 70], [1, 3]),
        (
            "counts:2 6 9 12 13 18 15 10 8 5 2 expected:2d6",
            [8, 9, 12, 13, 18, 15, 10, 8, 7],
            [3, 3, 4, 5, 6, 5, 4, 3, 3],
        ),
        ("counts:4:30 2:20 expected:2d2", [20, 0, 30], [1, 2, 1]),
    ],
)
async def test_a_one_off_test_pools_and_weighs_its_counts(table, options, seen, weights):
    reply = await table(f"/fairness test {options}")
    statistic, p_value = stats.chisquare(seen, np.multiply(weights, sum(seen) / sum(weights)))
    assert reply.data == pytest.approx({"chi_square": statistic, "df": len(seen) - 1, "p_value": p_value})
    assert ("Pooled `2–3` and `11–12`" in reply.text) == ("2d6" in options)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("test counts:5", "2 to 1,000"),
        ("test counts:0 0", "no rolls"),
        ("test counts:5 -2", "not a count"),
        ("test counts:5 2 expected:1 2 3", "3 weights"),
        ("test counts:5 2 expected:1 0", "weight of 0"),
        ("test counts:5 2 1 expected:d2", "3 counts"),
        ("test counts:1:5 2:3 expected:2d6", "never gives 1"),
        ("plan sides:20 bias:0.5", "percentage"),
        ("plan sides:2 bias:150", "every time"),
    ],
)
async def test_tools_refuse_with_the_cause(table, line, cause):
    assert cause in await table.refusal(f"/fairness {line}")


async def test_the_bots_own_dice_are_tested_and_not_stored(table):
    assert (await table.data("/fairness bot sides:6"))["verdict"] == "no_evidence"
    table.services = replace(table.services, dice=ScriptedDice(*[6] * 50))
    assert (await table.data("/fairness bot sides:6 rolls:50"))["verdict"] == "biased"
    assert (await table.data("/fairness list"))["dice"] == []


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [([5, 5, 5, 5, 5, 4], "too_few"), ([5] * 6, "no_evidence"), ([0, 0, 0, 0, 0, 12], "biased")],
)
def test_verdicts(counts, verdict):
    assert assess(counts).verdict == verdict
