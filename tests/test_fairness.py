import asyncio
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from bot.probability.fairness import assess, chi_square_tail, face_intervals, fair_band, log_evidence


def rolls_of(counts):
    return " ".join(str(face) for face, count in enumerate(counts, start=1) for _ in range(count))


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


@pytest.mark.parametrize("freedom", [1, 2, 5, 19, 20, 119])
def test_the_chi_square_tail_matches_scipy(freedom):
    for statistic in (0, 0.01, 1, freedom, 3 * freedom, 900):
        expected = stats.chi2.sf(statistic, freedom)
        assert chi_square_tail(statistic, freedom) == pytest.approx(expected, rel=1e-10, abs=0)


def test_looking_again_and_again_fools_chi_square_but_not_the_verdict():
    """Published: chi-square accuses 37% of fair d20s at some point, and the evidence 2%."""
    dice = np.random.default_rng(1).multinomial(10, [0.05] * 20, size=(200, 200)).cumsum(axis=1)[:, 9:]
    by_chi_square = (stats.chisquare(dice, axis=2).pvalue < 0.05).any(axis=1).mean()
    by_evidence = np.mean([max(map(log_evidence, die.tolist())) >= math.log(20) for die in dice])
    assert by_chi_square == pytest.approx(0.37, abs=0.09)
    assert by_evidence <= 0.05


@pytest.mark.parametrize(("factor", "rolls", "published"), [(2, 1000, 0.99), (1.5, 3000, 0.97)])
def test_a_heavy_face_is_caught_as_often_as_published(factor, rolls, published):
    chances = [factor / 20] + [(1 - factor / 20) / 19] * 19
    dice = np.random.default_rng(2).multinomial(10, chances, size=(300, rolls // 10)).cumsum(axis=1)
    caught = [any(log_evidence(look) >= math.log(20) for look in die.tolist()[::-1]) for die in dice]
    assert np.mean(caught) == pytest.approx(published, abs=0.025)


def test_the_intervals_hold_the_true_chances_and_narrow_with_rolls():
    chances = np.array([0.25, 0.15, 0.15, 0.15, 0.2, 0.1])
    covered = []
    for counts in np.random.default_rng(3).multinomial(600, chances, size=200):
        lowest, highest = face_intervals(counts.tolist())
        covered.append(((lowest <= chances) & (chances <= highest)).all())
    assert np.mean(covered) >= 0.95
    lowest, highest = face_intervals([100_000] * 6)
    assert 0.163 < lowest[0] < 1 / 6 < highest[0] < 0.17


def test_the_band_is_a_binomial_interval_shared_among_the_faces():
    assert fair_band(1000, 20) == stats.binom.interval(1 - 0.05 / 20, 1000, 0.05)


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [([5, 5, 5, 5, 5, 4], "too_few"), ([5] * 6, "no_evidence"), ([0, 0, 0, 0, 0, 12], "biased")],
)
def test_verdicts(counts, verdict):
    assert assess(counts).verdict == verdict


async def test_the_whole_server_feeds_one_tally(table):
    assert await table.data("/fairness log die:red d20 rolls:3 17 20") == {"added": 3, "total": 3}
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
    assert [file.name for file in report.files] == ["fairness.png"]
