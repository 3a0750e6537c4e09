import itertools
import math
from dataclasses import replace
from fractions import Fraction
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bot.fairness.assessment import assess, odd_one_out
from bot.fairness.chi_square import critical_value, fit, noncentral_tail
from bot.fairness.evidence import at_least, log_disagreement, log_evidence
from bot.fairness.planning import loaded_die
from tests.helpers import ScriptedDice
from tests.published import CHI_SQUARE_AT_5_PERCENT


def urn(alphas, counts):
    """The chance of these draws, in one order, from Pólya's urn."""
    ways = math.prod(
        alpha + drawn for alpha, count in zip(alphas, counts, strict=True) for drawn in range(count)
    )
    return ways / math.prod(Fraction(sum(alphas)) + drawn for drawn in range(sum(counts)))


def exact_evidence(counts):
    """The mixture of docs/methods.md, in fractions."""
    sides, total = len(counts), sum(counts)

    def bet(seen, due, spread, dead=0):
        mixture = sum(
            weight * urn([1 / (each**2 * (1 - due)), 1 / (each**2 * due)], [seen, total - seen])
            for each, weight in ((spread, Fraction(9, 10) - dead), (spread / 10, Fraction(1, 10)))
        )
        mixture += dead * urn([Fraction(1, 2), (20 / due - 1) / 2], [seen, total - seen])
        return mixture / (due**seen * (1 - due) ** (total - seen))

    any_shape = sum(urn([4**power] * sides, counts) for power in range(8)) * sides**total / 8
    faces = sum(bet(count, Fraction(1, sides), Fraction(1, 2), Fraction(2, 100)) for count in counts) / sides
    to_hit = {top: bet(sum(counts[-top:]), Fraction(top, sides), Fraction(1, 4)) for top in range(1, sides)}
    middle = (to_hit[sides // 2] + to_hit[(sides + 1) // 2]) / 2
    return (any_shape + faces + (middle + sum(to_hit.values()) / len(to_hit)) / 2) / 3


@pytest.mark.parametrize("counts", [[7, 0], [5, 9], [2, 9, 4], [3, 1, 4, 1, 5, 9], [10] * 19 + [25]])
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


@pytest.mark.parametrize(
    ("chances", "rolls", "least"),
    [(loaded_die(20, 2), 1000, 0.95), ([0.045] * 10 + [0.055] * 10, 2000, 0.8)],
    ids=["a doubled face", "55% high"],
)
def test_a_biased_die_is_caught(chances, rolls, least):
    dice = np.random.default_rng(2).multinomial(10, chances, size=(300, rolls // 10)).cumsum(axis=1)
    caught = (log_evidence(dice) >= math.log(20)).any(axis=1)
    assert np.mean(caught) >= least
    first_caught = [die[(log_evidence(die) >= math.log(20)).argmax()] for die in dice[caught][:10]]
    assert {assess(look.tolist()).verdict for look in first_caught} == {"biased"}


@pytest.mark.parametrize(("rolls", "strengths"), [(190, {"some", "decisive"}), (260, {"decisive"})])
def test_a_face_that_never_comes_up_is_noticed(rolls, strengths):
    """Even counts on the other faces are the hardest case."""
    even = [rolls // 19 + (face < rolls % 19) for face in range(19)]
    for others in [even, *np.random.default_rng(7).multinomial(rolls, [1 / 19] * 19, 5).tolist()]:
        for place in (0, 6, 19):
            assert assess([*others[:place], 0, *others[place:]]).strength in strengths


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


@given(
    weights=st.lists(st.sampled_from([1, 1, 1, 4, 1000]), min_size=2, max_size=20),
    rolls=st.sampled_from([1, 30, 400, 20_000, 10**8]),
    seed=st.integers(0, 1000),
    tilts=st.tuples(st.floats(-8, 8), st.floats(-3, 3)),
)
def test_no_interval_or_band_accuses_a_die_that_the_verdict_spares(weights, rolls, seed, tilts):
    """The dice lean high or low and have an odd first face, by amounts near the edge of what shows."""
    fair = np.divide(weights, sum(weights))
    lean = tilts[0] * np.linspace(-1, 1, len(fair))
    lean[0] += tilts[1] / math.sqrt(fair[0])
    true = fair * np.exp(lean / math.sqrt(rolls))
    counts = np.random.default_rng(seed).multinomial(rolls, true / true.sum())
    found = assess(counts.tolist(), fair.tolist())
    _, due, least, most = found.means(range(len(fair)))
    if found.verdict != "biased":
        assert (found.faces.off, found.to_hit.off, least <= due <= most) == ([], [], True)
    for shares, (low, high), seen in zip(
        (found.faces, found.to_hit), found.bands, (counts, at_least(counts)), strict=True
    ):
        assert np.flatnonzero((seen < low) | (seen > high)).tolist() == sorted(shares.off)


def test_many_dice_at_one_look_get_the_evidence_that_each_gets_alone():
    dice = np.random.default_rng(6).multinomial(12, loaded_die(6, 3), 200)
    assert log_evidence(dice) == pytest.approx([log_evidence(each) for each in dice])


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
    reply = await table(f"/fairness plan sides:{sides} bias:{bias}")
    data = reply.data
    assert data["rolls_fixed"] == fixed
    looks = (1000, data["rolls_sequential"] // 10)
    dice = (
        np.random.default_rng(5).multinomial(10, loaded_die(sides, 1 + bias / 100), size=looks).cumsum(axis=1)
    )
    caught = log_evidence(dice) >= math.log(20)
    assert caught.any(axis=1).mean() == pytest.approx(0.8, abs=0.04)
    assert caught[:, -1].mean() == pytest.approx(data["caught"]["last_look"], abs=0.04)
    assert "check the report every 10 rolls" in reply.text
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
