"""/clock: the campaign's time."""

from discord.ext import commands

from bot.context import Context
from bot.features.campaign import store
from bot.features.campaign.journey import Journey
from bot.frontends.command_line import write_line
from bot.frontends.commands import command
from bot.reading.durations import read_duration
from bot.reading.numbers import normalised
from bot.render.gametime import duration, moment, time_of_day
from bot.render.text import lines
from bot.reply import Button, Refusal, Reply
from cogs._campaign import as_gm, outlook


class Clock(commands.GroupCog, name="clock", description="The campaign clock"):
    @command("/clock show")
    async def show(self, ctx: Context) -> Reply:
        """Show the campaign's day and hour to everyone."""
        async with ctx.reading() as transaction:
            campaign = await store.find(transaction, ctx.place)
        journey = campaign.journey if campaign else Journey()
        calendar = journey.calendar
        light = (
            f"Night. Dawn is at {time_of_day(calendar.dawn)}."
            if calendar.is_night(journey.now)
            else f"Daylight. Dusk is at {time_of_day(calendar.dusk)}."
        )
        note = (
            None if campaign else "-# No campaign here yet. Whoever first schedules or moves time is its GM."
        )
        return Reply(lines(f"**{moment(journey.now)}**", light, note), data={"now_minute": journey.now})

    @command("/clock advance by:2d 6h", "/clock advance by:3 turns", private=True)
    async def advance(self, ctx: Context, by: str) -> Reply:
        """Let time pass, stopping at the next encounter. GM only.

        Args:
            by: How long, such as 8h, 2d 6h, 3 turns or 1 week; next goes to the next encounter
        """
        async with ctx.writing() as transaction:
            campaign = await as_gm(ctx, transaction)
            start = campaign.journey
            minutes = _trip_length(by, start)
            journey, met = start.travel(minutes)
            campaign = await store.save(transaction, campaign, journey)
        passed = journey.now - start.now
        remaining = minutes - passed
        progress = f"{duration(passed)} passed"
        if remaining:
            progress += f"; {duration(remaining)} of the trip is left."
        else:
            progress += "." if met else " with no encounter."
        go_on = Button(
            f"Go on ({duration(remaining)})",
            write_line("clock advance", by=duration(remaining)),
            campaign.stamp,
        )
        return Reply(
            lines(f"**{'Encounter! ' * met}{moment(journey.now)}**", progress, f"{outlook(journey)}."),
            data={
                "now_minute": journey.now,
                "remaining_minutes": remaining,
                "encounters": [{"minute": journey.now, "text": "An encounter"}] if met else [],
            },
            buttons=[go_on] if remaining else (),
        )


def _trip_length(by: str, journey: Journey) -> int:
    if normalised(by) not in ("next", "next encounter"):
        return read_duration(by, journey.calendar)
    if journey.wait is None:
        raise Refusal("No encounter is coming, so there is none to advance to.", "/encounter next rate:1/2")
    return journey.wait


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Clock())
