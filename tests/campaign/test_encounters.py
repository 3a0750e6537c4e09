import asyncio
import itertools
import math
import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from bot.campaign.clock.journey import Journey
from bot.campaign.clock.units import DAY, DayParts, Rate
from bot.campaign.clock.wording import duration
from bot.campaign.encounters.waits import classic_wait
from bot.probability.source import DiceSource
from tests.published import CLASSIC_WAITS

START = 8 * 60


@pytest.mark.parametrize(("row", "cells"), CLASSIC_WAITS.items())
async def test_the_classic_table_matches_the_published_one(table, row, cells):
    waits = (await table.data("/encounter waits rate:{} per:{}".format(*row)))["waits_minutes"]
    assert list(map(duration, waits)) == cells.replace("0h, 1h", "0m, 1h").split(", ")


async def test_all_eight_rows_fit_a_phone(table):
    reply = await table("/encounter waits")
    assert len(reply.data["rows"]) == 8
    blocks = [block.strip("\n").split("\n") for block in reply.text.split("```")[1::2]]
    assert [rate for header, *_ in blocks for rate in re.split(" {2,}", header.strip())[1:]] == list(
        reply.data["rows"]
    )
    assert max(len(line) for block in blocks for line in block) <= 40


@pytest.mark.parametrize("sides", [2, 6, 10, 100])
async def test_the_exact_table_has_each_slices_mean_wait(table, sides):
    waits = (await table.data(f"/encounter waits rate:1/2 die:{sides} style:exact"))["waits_minutes"]
    wait = stats.expon(scale=2 * DAY)
    edges = itertools.pairwise(wait.ppf(np.arange(sides + 1) / sides))
    assert waits == [round(wait.expect(lb=low, ub=high, conditional=True)) for low, high in edges]


@pytest.mark.parametrize(("options", "mean"), [("span:21d rate:1/2", 10.5), ("span:3000d rate:5", 15_000)])
async def test_a_forecast_is_poisson(table, options, mean):
    data = await table.data(f"/encounter forecast {options}")
    assert data["mean"] == mean
    assert sum(data["pmf"].values()) == pytest.approx(1, abs=1e-12)
    expected = stats.poisson.pmf(list(map(int, data["pmf"])), mean)
    assert list(data["pmf"].values()) == pytest.approx(expected, rel=1e-9)


async def test_a_forecast_counts_the_nights(table):
    await table("/zone enter name:marsh")  # 1 a day, and 3 by night
    assert (await table.data("/encounter forecast span:22h"))["mean"] == pytest.approx((10 + 3 * 12) / 24)


@pytest.mark.parametrize(
    ("options", "hours"),
    [
        ("chance:1-in-6 every:4h rolls:5 1 3 2 1 4", [8, 20]),
        ("chance:10% every:1h rolls:40191", [3, 5]),
        ("chance:25 every:1d rolls:25 26 00", [24]),
        ("chance:25% method:d12-d20 rolls:7 5", [7]),
        ("chance:1/4 method:d12-d20 rolls:7 4 12 1 3 6", [19, 24]),
        ("chance:25% method:d12-d20 span:1h rolls:6 2", [0.5]),
    ],
)
async def test_old_style_checks(table, options, hours):
    assert (await table.data(f"/encounter check {options}"))["after_minutes"] == [60 * each for each in hours]


async def test_the_d12_and_d20_method_owns_up_to_its_lean(table):
    assert "leans to AM: 100%" in (await table("/encounter check chance:5% method:d12-d20")).text


async def test_a_shift_moves_along_the_rows_and_stops_at_the_ends(table):
    await table("/encounter next rate:1/2")
    rates = [(await table.data(f"/encounter shift rows:{rows}"))["rate_per_day"] for rows in (2, -4, 7)]
    assert rates == [1.5, 1 / 6, 5]
    assert "rows run from 1/8 to 5" in await table.refusal("/encounter shift rows:1")


def test_the_classic_tables_mean_runs_a_little_long():
    rate = Rate(Fraction(1, 1000), "turn")
    mean = np.mean([classic_wait(face, 10, rate, DayParts()) for face in range(1, 11)])
    assert mean / 10_000 == pytest.approx(1.011, abs=0.0005)


def test_whole_minutes_do_not_slow_a_fast_process():
    journey = Journey().with_rates(Rate(Fraction(10), "turn")).redrawn(DiceSource.seeded(b"fast"))
    counts = np.zeros(10_001, dtype=int)
    while (journey := journey.travel(DAY)[0]).now <= START + 10_000:
        counts[journey.now - START] += 1
    seen = np.bincount(np.minimum(counts[1:], 4))
    chances = [*stats.poisson.pmf(range(4), 1), stats.poisson.sf(3, 1)]
    assert stats.chisquare(seen, np.multiply(chances, 10_000)).pvalue > 0.01


async def test_the_wait_is_private_stays_put_and_leaves_the_clock_alone(table):
    first = await table("/encounter next rate:1/2")
    assert first.private
    assert "a mean of 1/2 encounter a day, or about one every 2 days" in first.text
    assert first.data["due_minute"] == START + first.data["wait_minutes"]
    assert await table.data("/encounter next") == first.data
    assert await table.data("/encounter next rate:0,5") == first.data
    assert (await table.data("/clock show"))["now_minute"] == START


async def test_a_reroll_is_new_even_when_the_dice_repeat(table):
    waits = set()
    for _ in range(3):
        table.services = replace(table.services, dice=DiceSource.seeded(b"same"))
        waits.add((await table.data("/encounter next rate:1/8 reroll:true"))["wait_minutes"])
    assert len(waits) == 3


async def test_a_physical_roll_replaces_the_draw(table):
    reply = await table("/encounter next rate:1/2 roll:5")
    assert reply.text.startswith("**Next encounter in 1d 6h: Day 2, 14:00**")
    assert (await table.data("/encounter next"))["wait_minutes"] == 30 * 60
    assert (await table.data("/encounter next roll:0"))["wait_minutes"] == (6 * 24 + 11) * 60
    on_a_d20 = await table.data("/encounter next rate:1 per:hour roll:7 die:d20")
    assert on_a_d20["wait_minutes"] == round(-60 * math.log(1 - 6.6 / 20))


async def test_a_new_rate_rescales_what_is_left_and_a_safe_place_pauses_it(table):
    await table("/encounter next rate:1/2 roll:5")
    await table("/clock advance by:10h")
    assert (await table.data("/encounter next rate:2"))["wait_minutes"] == 5 * 60
    safe = await table("/encounter next rate:0")
    assert safe.data == {"rate_per_day": 0, "wait_minutes": None, "due_minute": None}
    assert (await table.data("/clock advance by:100d"))["encounters"] == []
    assert (await table.data("/encounter next rate:1"))["wait_minutes"] == 10 * 60


async def test_the_clock_stops_at_an_encounter_and_reports_it_once(table):
    await table("/encounter next rate:1 1/2 roll:3")  # due in 5h
    reply = await table("/clock advance by:2d")
    assert reply.private
    assert "1d 19h of the trip is left" in reply.text
    assert [each["minute"] for each in reply.data["encounters"]] == [START + 300]
    assert (reply.data["now_minute"], reply.data["remaining_minutes"]) == (START + 300, 43 * 60)
    following = await table.data("/encounter next")
    assert (await table.data("/clock advance by:100d"))["now_minute"] == following["due_minute"] > START + 300


async def test_many_short_steps_meet_the_encounter_at_its_own_minute(table):
    await table("/encounter next rate:1/6 per:turn roll:5")  # 37m
    steps = [await table.data("/clock advance by:1m") for _ in range(37)]
    assert [len(step["encounters"]) for step in steps] == [0] * 36 + [1]


async def test_five_presses_of_one_button_pass_time_once(table):
    offer = await table("/encounter next rate:1/2 roll:5")
    presses = await asyncio.gather(*(table.press(offer, "Advance") for _ in range(5)))
    assert [press.ok for press in presses] == [True, False, False, False, False]
    assert "out of date" in (await table.press(offer, "Reroll")).text
    assert (await table.data("/clock show"))["now_minute"] == START + 30 * 60


async def test_players_can_neither_move_time_nor_look_ahead(table):
    offer = await table("/encounter next rate:1/2 roll:5")
    for line in (
        "/encounter next",
        "/encounter next rate:5",
        "/clock advance by:1h",
        "/clock advance by:next",
    ):
        assert "Only this campaign's GM" in await table.refusal(line, user="player")
    assert not (await table.press(offer, "Advance", user="player")).ok
    shown = await table("/clock show", user="player")
    assert (shown.text, shown.private) == ("**Day 1, 08:00**\nDaylight. Dusk is at 18:00.", False)


async def test_looking_or_being_refused_makes_nobody_the_gm(table):
    for look in ("/clock show", "/campaign status", "/campaign settings", "/zone list", "/table list"):
        await table(look, user="player")
    await table.refusal("/encounter next rate:often", user="player")
    await table("/clock advance by:1h")
    await table.refusal("/clock advance by:1h", user="player")


async def test_each_channel_has_its_own_clock_and_threads_share_it(table):
    await table("/clock advance by:1h")
    assert (await table.data("/clock show", channel="other"))["now_minute"] == START
    assert (await table.data("/clock show", server="elsewhere"))["now_minute"] == START
    assert (await table.data("/clock show", channel="thread", parent="table"))["now_minute"] == START + 60


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "no encounter rate yet"),
        ("rate:1 roll:11", "not a face of a d10"),
        ("rate:1 roll:3 die:2d6", "single die"),
        ("rate:1 die:d12", "`roll`"),
        ("rate:1 roll:3 reroll:true", "only one"),
        ("rate:0 roll:3", "safe place"),
        ("per:watch", "`rate`"),
    ],
)
async def test_refusals_name_the_cause(table, options, cause):
    assert cause in await table.refusal(f"/encounter next {options}")
