"""/campaign: who runs it, how its day is divided, and taking it elsewhere."""

from dataclasses import replace as changed

from discord.ext import commands

from bot.campaign import archive, store, travel
from bot.campaign.gametime import duration, moment, time_of_day
from bot.campaign.journey import Journey
from bot.campaign.log_reply import encounter_line
from bot.campaign.reading.durations import read_duration
from bot.campaign.reading.moments import read_time_of_day
from bot.campaign.store import Campaign
from bot.campaign.units import Calendar
from bot.campaign.wording import (
    SHOW_PLAYERS,
    advance_button,
    as_gm,
    daylight,
    outlook,
    outlook_data,
    rates_in_words,
    seen_as_gm,
)
from bot.context import Context
from bot.frontends.commands import command
from bot.frontends.options import FileOption, UserOption
from bot.markdown import escaped, shortened
from bot.render.text import counted, fitting, lines
from bot.reply import Button, Refusal, Reply
from bot.storage.database import Transaction

_REMINDER_LENGTH = 200
_REVEAL_ROOM = 1800


class Campaigns(commands.GroupCog, name="campaign", description="This channel's campaign and its GMs"):
    @command("/campaign status", private=True)
    async def status(self, ctx: Context) -> Reply:
        """Where were we?"""
        async with ctx.reading() as transaction:
            campaign = await store.find(transaction, ctx.place)
            last = await travel.logged(transaction, campaign, 1) if campaign else []
        if campaign is None:
            text = "**No campaign here yet**\nBegin one with `/zone enter name:road`, and you will be its GM."
            return Reply(text, {"now_minute": Journey().now})
        journey, zone = campaign.journey, campaign.journey.zone
        public = (f"**{moment(journey.now)}**", f"{daylight(journey)} GM: {campaign.gm_names}.")
        if ctx.user.id not in campaign.gms:
            return Reply(lines(*public), {"now_minute": journey.now})
        return Reply(
            lines(
                *public,
                f"Zone: {escaped(zone.name)}; table: {escaped(zone.table or 'none')}."
                if zone and zone.name
                else None,
                rates_in_words(journey),
                *(
                    f"Last encounter, {moment(met.minute)}: {escaped(shortened(met.text, _REMINDER_LENGTH))}"
                    for met in last
                ),
                f"{outlook(journey)}.",
            ),
            {"now_minute": journey.now, "zone": (zone and zone.name) or None, **outlook_data(journey)},
            buttons=[*advance_button(campaign), SHOW_PLAYERS],
        )

    @command("/campaign share")
    async def share(self, ctx: Context, reveal: bool = False) -> Reply:
        """Show the players where things stand, with no secrets.

        Args:
            reveal: Also tell them what has just turned up
        """
        async with ctx.reading() as transaction:
            campaign = await seen_as_gm(ctx, transaction)
            steps = await store.history(transaction, campaign, 1)
            just_met = sum(campaign.journey.encounters_met - step.before.encounters_met for step in steps)
            last = await travel.logged(transaction, campaign, max(1, just_met)) if reveal else []
        now = campaign.journey.now
        told = [
            escaped(met.text) if met.minute == now else encounter_line(met)
            for met in last
            if just_met or met.minute == now
        ]
        at_hand = [*(shown := fitting(told, _REVEAL_ROOM)), *["…"] * (len(shown) < len(told))]
        if reveal and not at_hand:
            raise Refusal("Nothing has just turned up, so there is nothing to reveal.")
        passed = "".join(
            f"{duration(now - step.before.now)} passed. " for step in steps if step.before.now < now
        )
        return Reply(
            lines(f"**{moment(now)}**", passed + daylight(campaign.journey), *at_hand), {"now_minute": now}
        )

    @command("/campaign start")
    async def start(self, ctx: Context) -> Reply:
        """Start a campaign here, as its GM. In a thread, this gives the thread its own."""
        async with ctx.writing() as transaction:
            found = await store.find(transaction, ctx.place)
            if found and found.channel == ctx.place.channel:
                raise Refusal(
                    f"There is a campaign here already, run by {found.gm_names}. Start another in a thread.",
                    "/campaign status",
                )
            journey = Journey().redrawn(ctx.dice)
            campaign = await store.begin(transaction, ctx.place.server, ctx.place.channel, ctx.user, journey)
        own = " This thread now keeps its own clock." * bool(ctx.place.parent)
        return Reply(
            f"**A new campaign: {moment(journey.now)}**\nGM: {campaign.gm_names}.{own}",
            {"now_minute": journey.now},
        )

    @command("/campaign gm", "/campaign gm add:assistant")
    async def gm(
        self,
        ctx: Context,
        add: UserOption | None = None,
        remove: UserOption | None = None,
        take_over: bool = False,
    ) -> Reply:
        """See or change who runs this campaign. Everyone sees the reply.

        Args:
            add: Make this person a GM
            remove: Make this GM a player
            take_over: For a server manager: become a GM
        """
        if add and add.is_bot:
            raise Refusal("A bot can't be a GM.")
        async with ctx.writing() as transaction:
            found = await store.find(transaction, ctx.place)
            changes = bool(add or remove or take_over)
            if not (found or changes):
                raise Refusal("There is no campaign here yet.", "/campaign start")
            campaign = (
                found if found and (ctx.user.is_manager or not changes) else await as_gm(ctx, transaction)
            )
            gms = campaign.gms | {each.id: each.name for each in (add, take_over and ctx.user) if each}
            if remove and gms.pop(remove.id, None) is None:
                raise Refusal(f"{escaped(remove.name)} is not a GM here. The GM is {campaign.gm_names}.")
            if changes:
                campaign = await store.set_gms(transaction, campaign, gms)
        return Reply(f"**GM{' now' * changes}: {campaign.gm_names}**", {"gms": list(campaign.gms.values())})

    @command("/campaign settings dawn:05:30 dusk:8pm watch:6h", private=True)
    async def settings(
        self, ctx: Context, dawn: str | None = None, dusk: str | None = None, watch: str | None = None
    ) -> Reply:
        """See or change when night falls, and how long a watch is.

        Args:
            dawn: When day begins (default: 06:00)
            dusk: When night begins (default: 18:00)
            watch: The length of a watch (default: 4h)
        """
        async with ctx.writing() as transaction:
            campaign = await (as_gm if dawn or dusk or watch else seen_as_gm)(ctx, transaction)
            old = campaign.journey.calendar
            calendar = Calendar(
                read_time_of_day(dawn, old) if dawn else old.dawn,
                read_time_of_day(dusk, old) if dusk else old.dusk,
                read_duration(watch, old) if watch else old.watch,
            )
            if not calendar.is_sound:
                raise Refusal(
                    f"Dawn must come before dusk, and a watch last 10m to 1d. That is {_in_words(calendar)}."
                )
            journey = changed(campaign.journey, calendar=calendar)
            await store.save(transaction, campaign, journey, "a change of settings")
        data = {"dawn_minute": calendar.dawn, "dusk_minute": calendar.dusk, "watch_minutes": calendar.watch}
        return Reply(lines(f"**Settings: {_in_words(calendar)}**", f"{outlook(journey)}."), data)

    @command("/campaign export", private=True)
    async def export(self, ctx: Context) -> Reply:
        """Get the whole campaign as a file."""
        async with ctx.reading() as transaction:
            campaign = await _existing(ctx, transaction)
            file = await archive.export(transaction, campaign)
        warning = "It holds what is coming, so keep it from the players. `/campaign import` reads it."
        return Reply(lines(f"**The campaign at {moment(campaign.journey.now)}**", warning), files=[file])

    @command("/campaign import file:campaign.json replace:true", name="import", private=True)
    async def import_campaign(self, ctx: Context, file: FileOption, replace: bool = False) -> Reply:
        """Bring in an exported campaign, with you as its GM.

        Args:
            file: From /campaign export
            replace: Replace the campaign that is here; a last copy of it is attached
        """
        read = await ctx.workers.run(archive.read_archive, await file.read(archive.MOST_MEGABYTES))
        async with ctx.writing() as transaction:
            old, copies = await seen_as_gm(ctx, transaction), []
            if old.id:
                if not (replace or await archive.is_blank(transaction, old)):
                    raise Refusal(
                        f"There is a campaign here already, at {moment(old.journey.now)}."
                        " To replace it, add `replace:true`."
                    )
                copies = [await archive.export(transaction, old)] * replace
                await store.delete(transaction, old)
            channel = old.channel if old.id else ctx.place.parent or ctx.place.channel
            campaign = await store.begin(transaction, ctx.place.server, channel, ctx.user, read.journey)
            await store.set_gms(transaction, campaign, old.gms)
            await archive.fill(transaction, campaign, read)
        parts = (("zone", read.zones), ("table", read.tables), ("encounter", read.encounters))
        return Reply(
            lines(
                f"**Imported: {moment(read.journey.now)}**",
                ", ".join(counted(len(each), noun) for noun, each in parts) + ".",
                f"{outlook(read.journey)}.",
                "-# The campaign that it replaced is attached." * len(copies),
            ),
            {"now_minute": read.journey.now},
            files=copies,
        )

    @command("/campaign delete", private=True)
    async def delete(self, ctx: Context, confirm: bool = False) -> Reply:
        """Delete this campaign, with its zones, tables and log. It asks first.

        Args:
            confirm: Yes, delete it for good
        """
        async with ctx.writing() as transaction:
            campaign = await _existing(ctx, transaction)
            if confirm:
                await store.delete(transaction, campaign)
        if confirm:
            return Reply("**The campaign is deleted**", {"deleted": True})
        shared = " This thread shares it with its channel." * (campaign.channel != ctx.place.channel)
        return Reply(
            f"**Delete the campaign at {moment(campaign.journey.now)}?**\n"
            f"Its zones, tables and log go too, and it can't be undone.{shared} To go on, use `confirm:true`.",
            {"deleted": False},
            buttons=[
                Button("Export first", "/campaign export"),
                Button("Delete for good", "/campaign delete confirm:true", campaign.stamp),
            ],
        )


async def _existing(ctx: Context, transaction: Transaction) -> Campaign:
    if not (campaign := await seen_as_gm(ctx, transaction)).id:
        raise Refusal("There is no campaign here yet.", "/campaign start")
    return campaign


def _in_words(calendar: Calendar) -> str:
    dawn, dusk = time_of_day(calendar.dawn), time_of_day(calendar.dusk)
    return f"dawn {dawn}, dusk {dusk}, a watch of {duration(calendar.watch)}"


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Campaigns())
