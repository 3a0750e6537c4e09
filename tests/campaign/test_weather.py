import itertools
from collections import Counter, defaultdict

import numpy as np
import pytest

from bot.campaign.calendar.typed import preset_calendar
from bot.campaign.weather.climate import weather_on
from bot.campaign.weather.reading import read_climate, starter_climates


@pytest.mark.parametrize(
    "kinds",
    [
        {"Clear": (60, 3), "Rain": (40, 2)},
        {"Fair": (50, 5), "Cloud": (30, 2), "Rain": (15, 1.5), "Gale": (5, 1)},
    ],
)
def test_the_long_run_has_the_shares_and_spells_that_were_written(kinds):
    climate, notes = read_climate(
        ", ".join(f"{name} {share}% {spell}d" for name, (share, spell) in kinds.items())
    )
    days = [weather_on(day, climate, None, b"seed") for day in range(100_000)]
    spells = defaultdict(list)
    for name, run in itertools.groupby(days):
        spells[name].append(len(list(run)))
    assert not notes
    for name, (share, spell) in kinds.items():
        assert days.count(name) / 1000 == pytest.approx(share, abs=0.8)
        assert np.mean(spells[name]) == pytest.approx(spell, rel=0.03)


def test_each_season_has_its_own_shares():
    climate, _ = read_climate("Sun 100%; winter: Snow 25% 1d, Frost 75% 3d")
    calendar, seen = preset_calendar("gregorian"), defaultdict(Counter)
    for day in range(40_000):
        seen[calendar.date_of(day).month in (11, 0, 1)][weather_on(day, climate, calendar, b"seed")] += 1
    assert seen[False].keys() == {"Sun"}
    assert seen[True]["Snow"] / seen[True].total() == pytest.approx(0.25, abs=0.015)


def test_the_starters_spells_can_all_hold_as_written():
    assert [read_climate(name)[1] for name in starter_climates()] == [()] * 5


async def test_a_forecast_comes_true_through_a_reroll_and_an_undo(table):
    await table("/zone enter name:marsh")
    forecast = await table("/weather days:20")
    assert forecast.private
    assert len({each["weather"] for each in forecast.data["days"]}) > 1
    for each in forecast.data["days"]:
        for line in (
            "/encounter next reroll:true",
            f"/clock set to:day {each['day'] + 50}",
            "/clock undo",
            f"/clock set to:day {each['day']}",
        ):
            await table(line)
        assert (await table.data("/weather days:9", user="player"))["days"] == [each]


async def test_underground_has_neither_daylight_nor_weather(table):
    await table("/zone enter name:dungeon")
    assert (await table("/clock show")).text == "**Day 1, 08:00**\nUnderground."
    assert (await table.data("/weather"))["days"] == [{"day": 1, "weather": None}]


async def test_a_gms_climate_is_checked_and_can_be_borrowed(table):
    assert "add up to 90%" in await table.refusal("/zone set name:Dunes rate:0 climate:Hot 60%, Wind 30%")
    assert (
        "`Hot` lasts 18 days"
        in (await table("/zone set name:Dunes rate:0 climate:Hot 90% 2d, Wind 10% 2d")).text
    )
    await table("/zone set name:road climate:dunes")
    await table("/zone enter name:road")
    assert {each["weather"] for each in (await table.data("/weather days:60"))["days"]} <= {"Hot", "Wind"}
