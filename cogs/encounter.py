"""/encounter: when does something turn up?"""

from dataclasses import replace

from discord.ext import commands

from bot.context import Context
from bot.features.campaign import store
from bot.features.campaign.journey import Journey
from bot.frontends.commands import command
from bot.probability.waits import classic_wait
from bot.reading.faces import read_die, read_face
from bot.reading.rates import read_rate
from bot.render.gametime import moment, rate_in_words
from bot.render.text import lines
from bot.reply import Button, Refusal, Reply
from bot.units import Period
from cogs._campaign import as_gm, outlook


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
                journey = replace(journey, rate=read_rate(rate, per, journey.calendar))
            if journey.rate is None:
                raise Refusal("This campaign has no encounter rate yet. Give one, and I will remember it.")
            if roll is not None:
                journey, origin = _by_hand(journey, roll, die)
            elif reroll:
                journey, origin = journey.redrawn(ctx.dice), "Drawn anew."
            else:
                origin = _kept_draw(before, journey)
            campaign = await store.save(transaction, campaign, journey)
        assert journey.rate is not None
        wait = journey.wait
        buttons = [
            Button("Advance to it", "/clock advance by:next", campaign.stamp),
            Button("Reroll", "/encounter next reroll:true", campaign.stamp),
        ]
        return Reply(
            lines(
                f"**{outlook(journey)}**",
                f"Rate: {rate_in_words(journey.rate, journey.calendar)}.",
                f"{origin if wait is not None else ''} The clock stays at {moment(journey.now)}.".lstrip(),
            ),
            data={
                "rate_per_day": float(journey.rate.per_day(journey.calendar)),
                "wait_minutes": wait,
                "due_minute": None if wait is None else journey.now + wait,
            },
            buttons=buttons if wait is not None else (),
        )


def _check_options(
    rate: str | None, per: Period | None, roll: str | None, die: str | None, reroll: bool
) -> None:
    if per and rate is None:
        raise Refusal("`per` is the period of a `rate`, so give both.", f"/encounter next rate:1/6 per:{per}")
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
    return journey.with_wait(wait), f"Read {face} on a d{sides}, on the classic table{rounded}."


def _kept_draw(before: Journey, journey: Journey) -> str:
    if before.rate is None:
        return "Newly drawn."
    if before.rate == journey.rate or journey.wait == 0:
        return "As already drawn."
    return "The rest of the wait was rescaled to the new rate."


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Encounter())
