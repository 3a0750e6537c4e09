"""/encounter: when does something turn up?"""

from dataclasses import replace
from fractions import Fraction
from typing import Literal

from discord.app_commands import Range
from discord.ext import commands

from bot.campaign import store, travel
from bot.campaign.aid_replies import Style, d12_d20_reply, forecast_reply, periods_reply, waits_reply
from bot.campaign.gametime import duration, mixed_number, moment, short_rate
from bot.campaign.journey import Journey
from bot.campaign.log_reply import log_reply, player_safe
from bot.campaign.reading.durations import read_duration
from bot.campaign.reading.moments import read_span
from bot.campaign.reading.rates import read_chance, read_rate
from bot.campaign.units import Period, Rate
from bot.campaign.waits import ROWS, classic_wait, shifted
from bot.campaign.wording import (
    SHOW_PLAYERS,
    advance_button,
    as_gm,
    outlook,
    outlook_data,
    rates_in_words,
    seen_as_gm,
)
from bot.context import Context
from bot.frontends.commands import command
from bot.reading.faces import read_die, read_face
from bot.render.text import lines
from bot.reply import Button, Refusal, Reply

_NO_RATE = "This campaign has no encounter rate yet. Give one, or enter a zone."


class Encounter(commands.GroupCog, name="encounter", description="Schedule random encounters"):
    @command(
        "/encounter next rate:1/2",
        "/encounter next rate:1-in-6 per watch",
        "/encounter next rate:1/2 roll:5",
        name="next",
        private=True,
    )
    async def next_encounter(
        self,
        ctx: Context,
        rate: str | None = None,
        per: Period | None = None,
        roll: str | None = None,
        die: str | None = None,
        reroll: bool = False,
    ) -> Reply:
        """When is the next encounter? Only the GM is told.

        Args:
            rate: Mean encounters per period, such as 1/2, 3/day or 1-in-6 per watch; it is remembered
            per: The rate's period (default: day)
            roll: A die that you rolled yourself, read on the classic table
            die: The die that you rolled (default: d10)
            reroll: Draw a new wait
        """
        async with ctx.writing() as transaction:
            campaign = await as_gm(ctx, transaction)
            _check_options(rate, per, roll, die, reroll)
            before = journey = campaign.journey
            if rate is not None:
                journey = journey.with_rates(read_rate(rate, per, journey.calendar))
            if journey.zone is None:
                raise Refusal(_NO_RATE)
            if roll is not None:
                journey, origin = _by_hand(journey, roll, die)
            elif reroll:
                journey, origin = journey.redrawn(ctx.dice), "Drawn anew."
            else:
                origin = _kept_draw(before, journey)
            action = "a change of rate" if journey.zone != before.zone else "a new wait"
            campaign = await store.save(transaction, campaign, journey, action)
        coming = journey.wait is not None
        reroll_button = Button("Reroll", "/encounter next reroll:true", campaign.stamp)
        return Reply(
            lines(
                f"**{outlook(journey)}**",
                rates_in_words(journey),
                "It holds by night too, until you next enter a zone."
                * bool(rate and before.zone and before.zone.night_rate),
                f"{origin * coming} The clock stays at {moment(journey.now)}.".lstrip(),
            ),
            outlook_data(journey),
            buttons=[*advance_button(campaign), *[reroll_button] * coming, SHOW_PLAYERS],
        )

    @command("/encounter shift rows:1", "/encounter shift rows:-2", private=True)
    async def shift(self, ctx: Context, rows: Range[int, -7, 7]) -> Reply:
        """Move the rate along the published rows, for a noisy or a careful party.

        Args:
            rows: Positive for more encounters, negative for fewer
        """
        async with ctx.writing() as transaction:
            campaign = await as_gm(ctx, transaction)
            before = campaign.journey
            journey = _shifted(before, rows)
            campaign = await store.save(transaction, campaign, journey, "a shift of the rate")
        assert before.rate and journey.rate
        is_cut_short = journey.rate.mean == shifted(before.rate.mean, rows - 1 if rows > 0 else rows + 1)
        return Reply(
            lines(
                f"**From {short_rate(before.rate)} to {short_rate(journey.rate)}**",
                rates_in_words(journey),
                f"{outlook(journey)}.",
                f"-# {'The rows end there. ' * is_cut_short}Entering a zone brings back its own rate.",
            ),
            outlook_data(journey),
            buttons=[*advance_button(campaign), SHOW_PLAYERS],
        )

    @command("/encounter waits", "/encounter waits rate:1/2 die:d20 style:exact", private=True)
    async def waits(
        self,
        ctx: Context,
        rate: str | None = None,
        per: Period | None = None,
        die: str = "d10",
        style: Style = "classic",
    ) -> Reply:
        """A table of waits, for rolling by hand.

        Args:
            rate: One rate (default: all eight published rows)
            per: The rate's period (default: day)
            die: The die to roll (default: d10)
            style: The published formula, or one whose mean is exact (default: classic)
        """
        calendar = (await _public_journey(ctx)).calendar
        one_rate = None if rate is None else read_rate(rate, per, calendar)
        return waits_reply(one_rate, per or "day", read_die(die), style, calendar)

    @command("/encounter forecast span:21d rate:1/2", private=True, chart=True)
    async def forecast(
        self, ctx: Context, span: str, rate: str | None = None, per: Period | None = None
    ) -> Reply:
        """How many encounters might a trip bring? It spoils nothing.

        Args:
            span: How long, such as 21d
            rate: Mean encounters per period (default: the campaign's, for its GM)
            per: The rate's period (default: day)
        """
        _check_options(rate, per)
        if rate is None:
            async with ctx.reading() as transaction:
                journey = (await seen_as_gm(ctx, transaction)).journey
            if journey.zone is None:
                raise Refusal(_NO_RATE)
        else:
            journey = await _public_journey(ctx)
            journey = journey.with_rates(read_rate(rate, per, journey.calendar))
        minutes = read_span(span, journey.now, journey.calendar)
        return forecast_reply(float(journey.expected(minutes)), minutes, rates_in_words(journey))

    @command(
        "/encounter check chance:1-in-6 every:4h span:1d",
        "/encounter check chance:1-in-6 every:4h rolls:5 1 3 2 1 4",
        "/encounter check chance:25% method:d12-d20",
        private=True,
    )
    async def check(
        self,
        ctx: Context,
        chance: str,
        every: str | None = None,
        span: str | None = None,
        method: Literal["periods", "d12-d20"] = "periods",
        rolls: str | None = None,
    ) -> Reply:
        """Make old-style encounter checks. The clock does not move.

        Args:
            chance: For each period, such as 25%, 1/4 or 1-in-6
            every: The length of a period (default: a watch)
            span: How long to check for (default: a day, or as long as your rolls last)
            method: A die for each period, or a d12 and a d20 for each day (default: periods)
            rolls: Dice that you rolled yourself; for d12-d20, the d12 first
        """
        calendar = (await _public_journey(ctx)).calendar
        odds, minutes = read_chance(chance), None if span is None else read_duration(span, calendar)
        if method == "periods":
            period = calendar.watch if every is None else read_duration(every, calendar)
            return periods_reply(odds, period, minutes, rolls, ctx.dice)
        if every is not None:
            raise Refusal("`d12-d20` takes no `every`: it checks each day, or each hour of a shorter `span`.")
        return d12_d20_reply(Fraction(*odds), minutes, rolls, ctx.dice)

    @command("/encounter log", private=True, chart=True)
    async def log(self, ctx: Context) -> Reply:
        """What has happened so far. Players see only the times."""
        async with ctx.reading() as transaction:
            campaign = await store.find(transaction, ctx.place)
            log = await travel.logged(transaction, campaign) if campaign else []
        journey = campaign.journey if campaign else Journey()
        is_gm = campaign and ctx.user.id in campaign.gms
        return log_reply(log if is_gm else player_safe(log, journey.now), journey)


async def _public_journey(ctx: Context) -> Journey:
    """The time and the calendar, and nothing secret."""
    async with ctx.reading() as transaction:
        campaign = await store.find(transaction, ctx.place)
    return Journey(now=campaign.journey.now, calendar=campaign.journey.calendar) if campaign else Journey()


def _shifted(journey: Journey, rows: int) -> Journey:
    def moved(rate: Rate) -> Rate:
        return replace(rate, mean=shifted(rate.mean, rows))

    if (zone := journey.zone) is None:
        raise Refusal(_NO_RATE, "/encounter next rate:1/2")
    if not rows:
        raise Refusal("0 rows would change nothing.")
    if not zone.rate.mean and not (zone.night_rate and zone.night_rate.mean):
        raise Refusal("This is a safe place, so there is no rate to shift.", "/encounter next rate:1/2")
    after = journey.with_rates(moved(zone.rate), zone.night_rate and moved(zone.night_rate))
    if after == journey:
        ends = f"{mixed_number(ROWS[0])} to {mixed_number(ROWS[-1])}"
        raise Refusal(
            f"The rows run from {ends}, and the rate is {short_rate(zone.rate)}.", "/encounter next rate:2"
        )
    return after


def _check_options(
    rate: str | None,
    per: Period | None,
    roll: str | None = None,
    die: str | None = None,
    reroll: bool = False,
) -> None:
    if per and rate is None:
        raise Refusal("`per` is the period of a `rate`, so give both.")
    if die is not None and roll is None:
        raise Refusal(
            "`die` says what your `roll` was made on, so give both.", "/encounter next roll:7 die:d12"
        )
    if roll is not None and reroll:
        raise Refusal("`roll` and `reroll` both replace the wait. Give only one.", "/encounter next roll:5")


def _by_hand(journey: Journey, roll: str, die: str | None) -> tuple[Journey, str]:
    sides = 10 if die is None else read_die(die)
    face = read_face(roll, sides)
    if not (journey.rate and journey.rate.mean):
        raise Refusal(
            "A safe place has no wait to roll for. Give a rate above 0.", "/encounter next rate:1/2 roll:5"
        )
    wait = classic_wait(face, sides, journey.rate, journey.calendar)
    rounded = (
        ", which rounds a daily rate's wait to the hour" if not wait and journey.rate.period == "day" else ""
    )
    after = journey.with_wait(wait)
    rescaled = (
        ""
        if after.wait == wait
        else f" That is {duration(wait)} at the present rate; dawn and dusk rescale it."
    )
    return after, f"Read {face} on a d{sides}, on the classic table{rounded}.{rescaled}"


def _kept_draw(before: Journey, journey: Journey) -> str:
    if before.zone is None:
        return "Newly drawn."
    if before.zone == journey.zone or journey.wait == 0:
        return "As already drawn."
    return "The rest of the wait was rescaled to the new rate."


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Encounter())
