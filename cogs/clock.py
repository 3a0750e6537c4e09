"""/clock: the campaign's time."""

from collections.abc import Sequence
from dataclasses import replace

from discord.ext import commands

from bot.campaign import store, travel
from bot.campaign.gametime import duration, moment
from bot.campaign.journey import Journey
from bot.campaign.log_reply import encounter_data, encounter_line, encounters_csv
from bot.campaign.reading.moments import read_moment, read_span
from bot.campaign.store import Campaign
from bot.campaign.travel import UNDESCRIBED, Encounter
from bot.campaign.wording import SHOW_PLAYERS, as_gm, daylight, outlook
from bot.context import Context
from bot.frontends.command_line import write_line
from bot.frontends.commands import command
from bot.markdown import escaped
from bot.reading.numbers import normalised
from bot.render.text import counted, fitting, lines
from bot.reply import Button, Refusal, Reply

_LIST_ROOM = 1600


class Clock(commands.GroupCog, name="clock", description="The campaign clock"):
    @command("/clock show")
    async def show(self, ctx: Context) -> Reply:
        """Show the campaign's day and hour to everyone."""
        async with ctx.reading() as transaction:
            campaign = await store.find(transaction, ctx.place)
        journey = campaign.journey if campaign else Journey()
        note = (
            None if campaign else "-# No campaign here yet. Whoever first schedules or moves time is its GM."
        )
        return Reply(
            lines(f"**{moment(journey.now)}**", daylight(journey), note), {"now_minute": journey.now}
        )

    @command(
        "/clock advance by:2d 6h",
        "/clock advance by:until dawn",
        "/clock advance by:1 week through:true",
        private=True,
    )
    async def advance(self, ctx: Context, by: str, through: bool = False) -> Reply:
        """Travel or let time pass, stopping at the next encounter.

        Args:
            by: Such as 8h, 2d 6h, 3 turns, 1 week or until dawn; next goes to the next encounter
            through: Don't stop: list every encounter on the way
        """
        async with ctx.writing() as transaction:
            campaign = await as_gm(ctx, transaction)
            start = campaign.journey.now
            minutes = _trip_length(by, campaign.journey)
            campaign, met = await travel.advance(transaction, campaign, minutes, through=through)
        passed = campaign.journey.now - start
        reply = (
            _whole_trip(campaign, passed, met)
            if through and met
            else _one_leg(campaign, passed, minutes - passed, met)
        )
        return replace(
            reply,
            data={
                "now_minute": campaign.journey.now,
                "remaining_minutes": minutes - passed,
                "encounters": list(map(encounter_data, met)),
            },
            buttons=[*reply.buttons, SHOW_PLAYERS, _undo_button(campaign)],
        )

    @command("/clock set to:day 3 14:00", name="set", private=True)
    async def set_time(self, ctx: Context, to: str) -> Reply:
        """Skip time without encounters, or correct the clock.

        Args:
            to: Such as day 3 14:00, today 9am, or dawn for the next one
        """
        async with ctx.writing() as transaction:
            campaign = await as_gm(ctx, transaction)
            before = campaign.journey
            journey = replace(before, now=read_moment(to, before.now, before.calendar))
            campaign = await store.save(
                transaction, campaign, journey, f"setting the clock to {moment(journey.now)}"
            )
            overtaken = any(met.minute > journey.now for met in await travel.logged(transaction, campaign, 1))
        note = "-# Encounters after this time stay in the log. `/clock undo` would take them back."
        gap = journey.now - before.now
        change = (
            f"Skipped {duration(gap)}, with no encounters." if gap >= 0 else f"Turned back {duration(-gap)}."
        )
        return Reply(
            lines(
                f"**{moment(journey.now)}**", change, f"{outlook(journey)}.", note * (overtaken and gap < 0)
            ),
            {"now_minute": journey.now},
            buttons=[SHOW_PLAYERS, *[_undo_button(campaign)] * bool(gap)],
        )

    @command("/clock undo", private=True)
    async def undo(self, ctx: Context) -> Reply:
        """Step back. The same road will hold the same encounters."""
        async with ctx.writing() as transaction:
            campaign, action = await store.undo(transaction, await as_gm(ctx, transaction))
            has_more = bool(await store.history(transaction, campaign, 1))
        journey = campaign.journey
        return Reply(
            lines(f"**{moment(journey.now)}**", f"Undid {escaped(action)}.", f"{outlook(journey)}."),
            {"now_minute": journey.now},
            buttons=[SHOW_PLAYERS, *[_undo_button(campaign)] * has_more],
        )


def _trip_length(by: str, journey: Journey) -> int:
    if normalised(by) not in ("next", "next encounter"):
        return read_span(by, journey.now, journey.calendar)
    if journey.wait is None:
        raise Refusal("No encounter is coming, so there is none to advance to.", "/encounter next rate:1/2")
    return journey.wait


def _undo_button(campaign: Campaign) -> Button:
    return Button("Undo", "/clock undo", campaign.stamp)


def _reveal_button(campaign: Campaign, met: Sequence[Encounter]) -> list[Button]:
    label = "Reveal it" if len(met) == 1 else "Reveal them"
    return [Button(label, "/campaign share reveal:true", campaign.stamp)] * (met[0].text != UNDESCRIBED)


def _one_leg(campaign: Campaign, passed: int, remaining: int, met: Sequence[Encounter]) -> Reply:
    journey = campaign.journey
    if not met:
        progress = f"{duration(passed)} passed with no encounter. {daylight(journey)}"
        return Reply(lines(f"**{moment(journey.now)}**", progress, f"{outlook(journey)}."))
    what = None if met[0].text == UNDESCRIBED else escaped(met[0].text)
    left = f"; {duration(remaining)} of the trip is left" if remaining else ""
    go_on = Button(
        f"Go on ({duration(remaining)})", write_line("clock advance", by=duration(remaining)), campaign.stamp
    )
    night = ", at night" * journey.calendar.is_night(journey.now)
    return Reply(
        lines(
            f"**Encounter! {moment(journey.now)}**{night}",
            what,
            f"{duration(passed)} passed{left}.",
            f"{outlook(journey)}.",
        ),
        buttons=[go_on] * bool(remaining) + _reveal_button(campaign, met),
    )


def _whole_trip(campaign: Campaign, passed: int, met: Sequence[Encounter]) -> Reply:
    shown = fitting(list(map(encounter_line, met)), _LIST_ROOM)
    more = len(met) - len(shown)
    return Reply(
        lines(
            f"**{counted(len(met), 'encounter')}** in {duration(passed)}; it is now {moment(campaign.journey.now)}",
            *shown,
            f"-# And {more:,} more: the CSV has them all." if more else None,
            f"{outlook(campaign.journey)}.",
        ),
        files=[encounters_csv(met)] if more else (),
        buttons=_reveal_button(campaign, met),
    )


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Clock())
