"""What is too much for the gateway goes to a worker and comes out the same; what is too much for both is refused."""

from dataclasses import replace

import pytest

from bot.budget import OverBudget, budget, foresee, spend
from bot.frontends.console.shell import console_context
from bot.probability.source import DiceSource
from tests.helpers import NoCharts, Table

NESTED = (
    f"/table import name:inner rows:{'1d6 ' * 99}",
    f"/table import name:outer rows:{'[inner] ' * 19}",
    "/zone set name:z rate:1 table:outer",
    "/zone enter name:z",
)
LINES = (
    *NESTED,
    *(
        "/clock advance by:4d through:true",
        "/table roll name:outer",
        "/roll expr:3x 40d6!r1kh9",
        "/odds expr:9d6!kh3",
    ),
    *(
        "/volley archers:45 ac:12 damage:d8r1 figures:9",
        "/fairness bot sides:6 rolls:20",
        "/clock undo",
        "/roll expr:d100",
    ),
)


async def test_seeded_replies_are_the_same_wherever_the_work_is_done(table, monkeypatch):
    async def evening(seconds):
        monkeypatch.setattr("bot.context.GATEWAY_SECONDS", seconds)
        monkeypatch.setattr(NoCharts, "seconds_here", seconds)
        table.services = replace(table.services, dice=DiceSource.seeded(b"same"))
        return [(await table(line, channel=str(seconds))).text for line in LINES]

    assert await evening(60) == await evening(0) == await evening(0.0003)


async def test_a_job_that_starts_again_rolls_the_same_dice(services):
    seen = []

    class Again(NoCharts):
        async def submit(self, job, *, is_optional):
            return job()

    def roll(dice):
        seen.append(dice.rolls(10**9, 3))
        foresee(1)

    ctx = console_context(replace(services, dice=DiceSource(), workers=Again()), "gm", "table")
    await ctx.roll(roll)
    await ctx.roll(roll)
    assert seen[0] == seen[1] != seen[2] == seen[3]


async def test_a_trip_worked_out_for_a_campaign_that_has_since_changed_is_not_made(table, monkeypatch):
    for line in NESTED:
        await table(line)
    monkeypatch.setattr("bot.context.GATEWAY_SECONDS", 0)

    class Slow(NoCharts):
        seconds_here = 0

        async def submit(self, job, *, is_optional):
            planned = job()
            await table("/zone enter name:road")
            return planned

    slow = Table(table.commands, replace(table.services, workers=Slow()))
    assert "changed while I was working" in await slow.refusal("/clock advance by:9d")
    assert (await table.data("/clock show"))["now_minute"] == 480


@pytest.mark.parametrize(
    "line",
    [
        "/volley archers:1000 need:1 damage:d10000r>1",
        "/odds expr:10000d1000000",
        "/odds expr:1000d1000",
        "/odds expr:1000d1000kh500",
        "/odds expr:500d500dl100dh100",
    ],
)
async def test_what_is_plainly_too_big_is_refused_before_any_long_step(table, monkeypatch, line):
    monkeypatch.setattr(NoCharts, "seconds_here", 2)
    monkeypatch.setattr(NoCharts, "submit", None)
    assert "limit" in await table.refusal(line)


def test_with_no_clock_only_announced_steps_count():
    with budget(1, clock=None):
        spend(0.6)
        foresee(0.3)
        spend(0.3)
        with pytest.raises(OverBudget):
            spend(0.2)
