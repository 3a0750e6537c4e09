"""Designed charts, measured afresh from their JSON against scipy's binomial."""

import re
from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats

from bot.combat import chart_search
from bot.combat.chart import ChartBrief
from bot.combat.chart_search import design
from bot.combat.firepower import usual_firepower

TWO_DICE = np.array([1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]) / 36
SMALL = "figures:4 shoot:5-9 columns:4 die:d6"
SAVES = "shoot:2-6 shot:d6>=shoot and d6>=4 and d6<5"


class Measured(NamedTuple):
    sse: np.ndarray
    mean_error: np.ndarray
    true_mean: np.ndarray
    rarest: np.ndarray


@pytest.fixture
def hasty(monkeypatch):
    """The rules hold however short the search."""
    monkeypatch.setattr(chart_search, "_MOST_SWAPS", 12)


def measured(data, chance=lambda shoot: (shoot - 1) / 20, shots=1):
    card, cells = data["card"], []
    faces = len(card["columns"][0])
    weights = TWO_DICE if data["die"] == "2d6" else np.full(faces, 1 / faces)
    assert (np.diff(card["columns"], axis=0) >= 0).all(), "a shift left adds a hit"
    assert (len(set(card["labels"])), card["most_hits"]) == (len(card["columns"]), shots)
    for figures, row in card["grid"].items():
        for shoot, column in row.items():
            hits = np.minimum(card["columns"][column], most := shots * int(figures))
            true = stats.binom(most, chance(int(shoot)))
            gaps = np.bincount(hits, weights, most + 1) - true.pmf(range(most + 1))
            cells.append((gaps @ gaps, weights @ hits - true.mean(), true.mean(), true.pmf(hits).min()))
    found = Measured(*np.transpose(cells))
    assert (data["mean_sse"], data["max_sse"], data["worst_mean_error"]) == pytest.approx(
        (found.sse.mean(), found.sse.max(), abs(found.mean_error).max())
    )
    return found


def steps(data, axis):
    return np.diff([list(row.values()) for row in data["card"]["grid"].values()], axis=axis)


@pytest.mark.slow
async def test_the_default_chart_meets_its_goals(table):
    data = await table.data("/crt design name:a chart:false")
    found = measured(data)
    assert np.shape(data["card"]["columns"]) == (16, 20)
    assert found.sse.mean() <= 0.0085
    assert abs(found.mean_error).max() <= 0.6
    assert (abs(found.mean_error) > 0.15 * found.true_mean).sum() <= 16
    assert min(steps(data, 0).min(), steps(data, 1).min()) >= 0
    assert data["sse_by_columns"] == {"16": pytest.approx(found.sse.mean())}
    line = "/crt roll name:a figures:6 shoot:14 roll:20"
    plain, covered = await table.data(line), await table.data(f"{line} shift:-1")
    assert covered["hits"] <= plain["hits"] == min(6, data["card"]["columns"][plain["card_column"]][19])


@pytest.mark.usefixtures("hasty")
@pytest.mark.parametrize(
    "options",
    [
        "die:d100",
        "figures:6 shoot:4-14 columns:8 die:2d6",
        "figures:20 shoot:2-20 columns:26 die:d100",
        "figures:20 shoot:2-20 columns:2 die:d100",
        "figures:60 shoot:2-20 columns:3 die:d1000",
        "figures:1 shoot:9 columns:5 die:d2",
    ],
)
async def test_a_chart_with_columns_enough_offers_nothing_absurd(table, options):
    reply = await table(f"/crt design name:a {options} chart:false")
    assert measured(reply.data).rarest.min() >= 1e-5
    assert "too few columns" not in reply.text


@pytest.mark.usefixtures("hasty")
async def test_a_chart_with_too_few_columns_says_so(table):
    reply = await table("/crt design name:a figures:60 shoot:2-20 columns:2 chart:false")
    assert f"a true chance of {measured(reply.data).rarest.min():.0e}" in reply.text
    assert "too few columns to avoid results rarer than 1 in 100,000. That takes at least 3." in reply.text


@pytest.mark.slow
def test_a_design_repeats_and_can_lean_toward_fewer_hits():
    shoots = range(6, 14)
    plain, again, leaning = (
        design(ChartBrief(8, shoots, usual_firepower(shoots), favor_fewer=lean), 8, "d12").chart
        for lean in (False, False, True)
    )
    assert plain == again
    assert leaning.accuracy.mean_errors.mean() < plain.accuracy.mean_errors.mean() - 0.02


@pytest.mark.usefixtures("hasty")
async def test_a_d6_game_where_lower_is_better(table):
    data = await table.data(f"/crt design name:a figures:60 {SAVES} label:Skill chart:false")
    found = measured(data, lambda shoot: (7 - shoot) / 6 * 3 / 6 * 4 / 6)
    assert found.sse.mean() < 0.01
    assert steps(data, 1).max() <= 0 <= steps(data, 0).min()
    reply = await table("/crt compare name:a figures:9 shoot:4")
    assert list(reply.data["pmf"].values()) == pytest.approx(stats.binom.pmf(range(10), 9, 1 / 6))
    assert reply.data["column_sse"] == pytest.approx(found.sse[8 * 5 + 2])
    assert "9 figures at Skill 4" in reply.text
    assert "covers Skill 2–6, not 7" in await table.refusal("/crt roll name:a figures:1 shoot:7")


@pytest.mark.usefixtures("hasty")
@pytest.mark.parametrize("shot", ["count(2d6>=shoot)", "2x d6>=shoot", "@twice(shoot)"])
async def test_two_shots_a_figure_can_score_twice_the_figures(table, shot):
    await table("/saved add name:twice(n) expr:(d6>=n) + (d6>=n)")
    data = await table.data(f"/crt design name:a figures:3 shoot:2-6 shot:{shot} chart:false")
    measured(data, lambda shoot: (7 - shoot) / 6, shots=2)
    await table("/saved remove name:twice")
    assert (await table.data("/crt roll name:a figures:1 shoot:2 roll:20 shift:9"))["hits"] == 2


@pytest.mark.usefixtures("hasty")
async def test_hits_that_come_in_threes_stay_in_threes(table):
    data = await table.data("/crt design name:a shoot:2-6 shot:3*(d6>=shoot) chart:false")
    assert {hits % 3 for column in data["card"]["columns"] for hits in column} == {0}


@pytest.mark.usefixtures("hasty")
async def test_a_plain_chance_needs_no_shoot(table):
    measured(await table.data("/crt design name:a shot:3/8 chart:false"), lambda _: 3 / 8)
    assert (await table.data("/crt roll name:a figures:10 roll:10"))["hits"] in (3, 4)
    assert (await table.data("/crt compare figures:2 shot:10% mechanic:0"))["sse"] == pytest.approx(
        0.19**2 + 0.18**2 + 0.01**2
    )


@pytest.mark.usefixtures("hasty")
@pytest.mark.parametrize("options", [SMALL, "figures:60 shoot:-1 to 3 shot:2x d6+shoot>=5 label:=Edge, net"])
async def test_a_sheet_reads_back_whole(table, saved, options):
    made = await table(f"/crt design name:a {options} chart:false")
    sheet = made.files[-1]
    again = await table(f"/crt fit name:b file:{saved(sheet.name, sheet.content)} keep_grid:true chart:false")
    assert (again.files[-1], again.data["mean_sse"]) == (sheet, made.data["mean_sse"])
    refitted = await table.data(f"/crt fit name:b file:{saved(sheet.name, sheet.content)} chart:false")
    assert refitted["mean_sse"] <= made.data["mean_sse"] + 1e-12


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "pages"),
    [(SMALL, 1), (f"figures:60 {SAVES}", 1), ("figures:20 shoot:2-20 columns:26 die:d100", 2)],
)
async def test_a_design_comes_with_its_card(drawing_table, options, pages):
    reply = await drawing_table(f"/crt design name:$\\frac$ 森 {options}")
    files = {file.name: file.content for file in reply.files}
    assert list(files) == ["crt.png", "crt-error.png", "crt.pdf", "crt.csv"]
    assert len(re.findall(rb"/Type /Page\b", files["crt.pdf"])) == pages


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("shot:d6>=skill", "is called `shoot`"),
        ("shot:2d6cs>=shoot", "`count(2d6 >= shoot)`"),
        ("shot:d6>9", "never hits"),
        ("shot:d6-shoot", "can give -1"),
        ("shot:d100<=shoot shoot:5-95", "`d100 <= 5*shoot`"),
        ("shot:d{1..20} figures:60", "up to 300 hits"),
    ],
)
async def test_a_shot_that_cannot_be_charted_is_refused(table, options, cause):
    assert cause in await table.refusal(f"/crt design name:a {options}")
