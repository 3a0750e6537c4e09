"""The campaign clock as a random process, and as a state machine."""

import asyncio
import contextlib
import random
import tempfile
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from scipy import stats

from bot.campaign.clock.journey import Journey
from bot.campaign.clock.units import DAY, Rate
from bot.campaign.zones.kind import Zone
from bot.context import Services
from bot.frontends.console.shell import load_commands
from bot.probability.source import DiceSource
from bot.storage.database import open_database
from tests.helpers import NoCharts, Table, query

# Each zone with its encounters a minute, by day and by night.
ZONES = [
    (Zone("road", Rate(Fraction(1, 2))), 0.5 / DAY, 0.5 / DAY),
    (Zone("fen", Rate(Fraction(1)), Rate(Fraction(1, 2), "watch")), 1 / DAY, 0.5 / 240),
    (Zone("crypt", Rate(Fraction(0)), Rate(Fraction(1, 60), "turn")), 0, 1 / 600),
    (Zone("town", Rate(Fraction(0))), 0, 0),
]


@pytest.mark.slow
def test_ten_thousand_days_through_zones_and_nights_are_poisson():
    route, journey = random.Random(4), Journey(now=0).redrawn(DiceSource.seeded(b"long road"))
    end, met = 10_000 * DAY, []
    rates, stratum = np.zeros(end, dtype=np.float32), np.zeros(end, dtype=np.int8)
    while journey.now < end:
        place, leave = route.randrange(len(ZONES)), min(end, journey.now + route.randint(1, 3 * DAY))
        zone, by_day, by_night = ZONES[place]
        night = (np.arange(journey.now, leave) - 6 * 60) % DAY >= 12 * 60
        rates[journey.now : leave] = np.where(night, by_night, by_day)
        stratum[journey.now : leave] = 2 * place + night
        journey, stopped = replace(journey, zone=zone), True
        while stopped:
            journey, stopped = journey.travel(leave - journey.now)
            met += [journey.now - 1] * stopped  # the minute that had just ended

    expected, seen = np.bincount(stratum, rates), np.bincount(stratum[met], minlength=8)
    live = expected > 0
    assert not seen[~live].any()
    assert stats.chi2.sf(((seen - expected)[live] ** 2 / expected[live]).sum(), live.sum()) > 0.01

    # Measured in expected encounters, the process must have unit rate.
    exposure = rates.cumsum(dtype=float)[met]
    waits = np.diff(exposure)
    assert stats.kstest(waits, "expon").pvalue > 0.01
    assert stats.pearsonr(waits[1:], waits[:-1]).pvalue > 0.01
    counts = np.bincount(np.minimum(np.bincount((exposure // 2).astype(int))[:-1], 6))
    chances = [*stats.poisson.pmf(range(6), 2), stats.poisson.sf(5, 2)]
    assert stats.chisquare(counts, np.multiply(chances, counts.sum())).pvalue > 0.01


class Evenings(RuleBasedStateMachine):
    """The model is a stack of what the GM could see before each change."""

    def __init__(self):
        super().__init__()
        self.folder, self.runner = tempfile.TemporaryDirectory(), asyncio.Runner()
        self.starts, self.past = 0, []
        self.start()
        self.type("/zone enter name:marsh")
        self.type("/calendar set preset:tillers today:25 Lambing 412")
        self.weather = {}

    def start(self):
        self.stack, self.starts = contextlib.AsyncExitStack(), self.starts + 1
        opening = self.stack.enter_async_context(open_database(Path(self.folder.name, "sojourn.db")))
        services = Services(self.runner.run(opening), DiceSource.seeded(bytes(self.starts)), NoCharts())
        self.table = Table(self.runner.run(load_commands(services)), services)

    def teardown(self):
        self.runner.run(self.stack.aclose())
        self.runner.close()
        self.folder.cleanup()

    def type(self, line):
        return dict(self.runner.run(self.table.data(line)))

    def view(self):
        looks = (
            "/campaign status",
            "/encounter log",
            "/event list",
            "/supply list",
            "/weather",
            "/journal show",
        )
        return {key: value for line in looks for key, value in self.type(line).items()}

    def steps(self):
        return query(Path(self.folder.name, "sojourn.db"), "SELECT count(*) FROM campaign_history")

    def change(self, line):
        steps = self.steps()
        before, data = self.view(), self.type(line)
        if self.steps() > steps:
            self.past.append(before)
        return before, data

    @rule(minutes=st.integers(1, 3 * DAY), through=st.booleans())
    def advance(self, minutes, through):
        before, trip = self.change(f"/clock advance by:{minutes}m through:{through}")
        assert trip["now_minute"] + trip["remaining_minutes"] == before["now_minute"] + minutes
        stop = min(
            [
                before["now_minute"] + minutes,
                before["due_minute"],
                *(each["minute"] for each in before["events"]),
            ]
        )
        ran_out = [each["minute"] for each in trip["events"] if each["name"] == "Out of food"]
        assert through or trip["now_minute"] == min([stop, *ran_out])
        assert all(
            each in trip["events"] for each in before["events"] if each["minute"] <= trip["now_minute"]
        )
        for had, has in zip(before["supplies"], self.view()["supplies"], strict=True):
            used = (trip["now_minute"] - before["now_minute"]) / 480
            assert has["amount"] == pytest.approx(max(0, had["amount"] - used))
            assert bool(ran_out) == (had["amount"] > 0 == has["amount"])
        due = [before["due_minute"]] * (before["due_minute"] <= trip["now_minute"])
        assert [each["minute"] for each in trip["encounters"][: 1 if through else None]] == due
        assert self.view()["encounters"] == before["encounters"] + trip["encounters"]

    @rule(minutes=st.integers(2, 3 * DAY), share=st.floats(0, 1))
    def travel_again_in_two_stages(self, minutes, share):
        whole = self.type(f"/clock advance by:{minutes}m through:true")
        self.type("/clock undo")
        first = min(max(1, round(minutes * share)), minutes - 1)
        stages = [
            self.change(f"/clock advance by:{part}m through:true")[1] for part in (first, minutes - first)
        ]
        for key in ("encounters", "events"):
            assert stages[0][key] + stages[1][key] == whole[key]

    @rule(hours=st.integers(1, 60), every=st.sampled_from(["", "every:7h", "every:day", "public:true"]))
    def add_an_event(self, hours, every):
        before, added = self.change(f"/event add name:E{len(self.past)} when:in {hours}h {every}")
        assert added["due_minute"] == before["now_minute"] + 60 * hours

    @precondition(lambda self: self.view()["events"])
    @rule()
    def remove_an_event(self):
        self.change(f"/event remove name:{self.view()['events'][0]['name']} which:1")

    @rule(amount=st.integers(0, 9))
    def stock_up(self, amount):
        self.change(f"/supply set name:food amount:+{amount} use:3/day")

    @rule()
    def reroll(self):
        self.change("/encounter next reroll:true")

    @invariant()
    def the_weather_is_as_it_was_forecast(self):
        zone = self.type("/campaign status")["zone"]
        for each in self.type("/weather days:10")["days"]:
            assert self.weather.setdefault((zone, each["day"]), each["weather"]) == each["weather"]

    @rule(zone=st.sampled_from(["road", "marsh", "city"]))
    def enter(self, zone):
        before, _ = self.change(f"/zone enter name:{zone}")
        assert self.view()["now_minute"] == before["now_minute"]

    @precondition(lambda self: self.past)
    @rule()
    def undo(self):
        self.type("/clock undo")
        assert self.view() == self.past.pop()

    @rule()
    def restart(self):
        before = self.view()
        self.runner.run(self.stack.aclose())
        self.start()
        assert self.view() == before

    @invariant()
    def the_log_is_in_order_and_the_next_encounter_ahead(self):
        view = self.view()
        minutes = [*(each["minute"] for each in view["encounters"]), view["now_minute"], view["due_minute"]]
        assert minutes == sorted(minutes)


TestEvenings = pytest.mark.slow(Evenings.TestCase)
TestEvenings.settings = settings(max_examples=12, stateful_step_count=25)


@pytest.mark.parametrize(
    ("by", "minutes"),
    [
        *[("8h", 480), ("1d 6h", 1800), ("90 min", 90), ("1.5 days", 2160), ("3 turns", 30)],
        *[("2 watches", 480), ("1 week", 7 * DAY), ("until dawn", 22 * 60), ("until 2pm", 360)],
        ("until day 3 08:00", 2 * DAY),
    ],
)
async def test_durations_as_typed(table, by, minutes):
    assert (await table.data(f"/clock advance by:{by}"))["now_minute"] == 480 + minutes


async def test_settings_change_dawn_and_the_watch(table):
    await table("/campaign settings dawn:4:30 watch:6h")
    assert (await table.data("/clock advance by:until dawn"))["now_minute"] == DAY + 270
    assert (await table.data("/clock advance by:2 watches"))["now_minute"] == DAY + 270 + 720
    assert "before dusk" in await table.refusal("/campaign settings dusk:3am")


async def test_setting_the_clock_meets_nothing_and_keeps_the_wait(table):
    await table("/encounter next rate:1/2 roll:5")
    for to, minute in (
        ("day 30 14:00", 29 * DAY + 840),
        ("Day 2, 9pm", DAY + 1260),
        ("dawn", 2 * DAY + 360),
        ("today 5am", 2 * DAY + 300),
    ):
        assert (await table.data(f"/clock set to:{to}"))["now_minute"] == minute
        assert (await table.data("/encounter next"))["wait_minutes"] == 30 * 60
    assert await table.data("/encounter log") == {"encounters": []}


async def test_going_on_finishes_the_trip(table):
    await table("/zone enter name:marsh")
    whole = await table.data("/clock advance by:5d through:true")
    await table("/clock undo")
    legs = [await table("/clock advance by:5d")]
    while legs[-1].data["remaining_minutes"]:
        legs.append(await table.press(legs[-1], "Go on"))
    assert [met for leg in legs for met in leg.data["encounters"]] == whole["encounters"] != []
    assert legs[-1].data["now_minute"] == whole["now_minute"]
    assert "out of date" in (await table.press(legs[0], "Undo")).text


async def test_a_trip_past_the_limit_is_refused_and_a_long_one_comes_with_a_sheet(table):
    await table("/zone enter name:dungeon")
    assert "the limit is 300" in await table.refusal("/clock advance by:100d through:true")
    reply = await table("/clock advance by:10d through:true")
    assert len(reply.text) <= 2000
    assert len(reply.files[0].content.splitlines()) == len(reply.data["encounters"]) + 1
