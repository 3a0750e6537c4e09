"""/zone: places, each with its rate and its table."""

from dataclasses import replace

from discord.ext import commands

from bot.campaign import store
from bot.campaign.atlas import Atlas
from bot.campaign.journey import Journey, Zone
from bot.campaign.reading.rates import read_rate
from bot.campaign.units import Period
from bot.campaign.wording import (
    SHOW_PLAYERS,
    advance_button,
    as_gm,
    outlook,
    outlook_data,
    rates_in_words,
    seen_as_gm,
    table_names,
    zone_names,
    zone_summary,
)
from bot.context import Context
from bot.frontends.command_line import write_line
from bot.frontends.commands import command
from bot.frontends.options import Name, Page
from bot.markdown import escaped
from bot.reading.names import name_key, read_name
from bot.render.pages import paged
from bot.render.text import lines
from bot.reply import Button, Reply


class Zones(commands.GroupCog, name="zone", description="Places, each with its encounter rate and table"):
    @command(
        "/zone set name:Old Fen rate:1/2 night_rate:3 table:marsh",
        name="set",
        private=True,
        complete={"name": zone_names, "table": table_names},
    )
    async def set_zone(
        self,
        ctx: Context,
        name: Name,
        rate: str,
        per: Period | None = None,
        night_rate: str | None = None,
        table: Name | None = None,
    ) -> Reply:
        """Name a place, with its encounter rate and its table.

        Args:
            name: The zone's name
            rate: Mean encounters per period, such as 1/2 or 1-in-6 per watch; 0 is safe
            per: The rate's period (default: day)
            night_rate: The rate from dusk to dawn, if it differs; none removes it
            table: What turns up here; none removes it
        """
        async with ctx.writing() as transaction:
            campaign = await as_gm(ctx, transaction)
            atlas, journey = Atlas(transaction, campaign), campaign.journey
            by_day = read_rate(rate, per, journey.calendar)
            known = (await atlas.zones()).get(name_key(name)) or Zone(name, by_day)
            zone = replace(known, name=read_name(name), rate=by_day)
            if night_rate is not None:
                by_night = (
                    None
                    if _is_none(night_rate)
                    else read_rate(night_rate, None, journey.calendar, by_day.period)
                )
                zone = replace(zone, night_rate=by_night)
            elif not by_day.mean or known not in (await atlas.own_zones()).values():
                # Safe means safe, and a starter's nights are not inherited.
                zone = replace(zone, night_rate=None)
            if table is not None:
                zone = replace(zone, table=None if _is_none(table) else (await atlas.table(table)).name)
            await atlas.put_zone(zone)
            if is_here := _is_in(journey, zone):
                journey = replace(journey, zone=zone)
                await store.save(transaction, campaign, journey, f"the new rates in {zone.name}")
        return Reply(
            lines(
                f"**Saved the zone {escaped(zone.name)}**",
                *_description(replace(journey, zone=zone)),
                f"The party is here. {outlook(journey)}." if is_here else None,
                "-# It has no night rate now." if known.night_rate and not zone.night_rate else None,
            ),
            buttons=() if is_here else [Button("Enter it", write_line("zone enter", name=zone.name))],
        )

    @command("/zone enter name:forest", private=True, complete={"name": zone_names})
    async def enter(self, ctx: Context, name: Name) -> Reply:
        """Move the party into a zone. The wait goes on at the new rate.

        Args:
            name: One of yours, or road, forest, marsh, mountains, city or dungeon
        """
        async with ctx.writing() as transaction:
            campaign = await as_gm(ctx, transaction)
            zone = await Atlas(transaction, campaign).zone(name)
            journey = replace(campaign.journey, zone=zone)
            campaign = await store.save(transaction, campaign, journey, f"entering {zone.name}")
        return Reply(
            lines(f"**Entered {escaped(zone.name)}**", *_description(journey), f"{outlook(journey)}."),
            outlook_data(journey),
            buttons=[*advance_button(campaign), SHOW_PLAYERS],
        )

    @command("/zone list", name="list", private=True)
    async def list_zones(self, ctx: Context, page: Page = 1) -> Reply:
        """List your zones and the starter ones.

        Args:
            page: Which page of a long list
        """
        async with ctx.reading() as transaction:
            campaign = await seen_as_gm(ctx, transaction)
            zones = (await Atlas(transaction, campaign).zones()).values()
        rows = [
            f"- **{escaped(zone.name)}**{' (here)' * _is_in(campaign.journey, zone)}: {zone_summary(zone)}"
            for zone in zones
        ]
        return paged("zone list", "**Zones**", rows, page, {"zones": [zone.name for zone in zones]})

    @command("/zone remove name:Old Fen", private=True, complete={"name": zone_names})
    async def remove(self, ctx: Context, name: Name) -> Reply:
        """Remove one of your zones.

        Args:
            name: The zone's name
        """
        async with ctx.writing() as transaction:
            campaign = await as_gm(ctx, transaction)
            atlas = Atlas(transaction, campaign)
            await atlas.remove_zone(zone := await atlas.zone(name))
        here = "The party keeps its rate and table until it enters another zone."
        return Reply(
            lines(
                f"**Removed the zone {escaped(zone.name)}**",
                f"It was {zone_summary(zone)}.",
                here * _is_in(campaign.journey, zone),
            )
        )


def _is_none(typed: str) -> bool:
    return name_key(typed) == "none"


def _is_in(journey: Journey, zone: Zone) -> bool:
    return journey.zone is not None and name_key(journey.zone.name) == name_key(zone.name)


def _description(journey: Journey) -> tuple[str | None, str]:
    table = journey.zone and journey.zone.table
    table_line = f"Table: {escaped(table)}." if table else "No table: you decide what turns up."
    return rates_in_words(journey), table_line


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Zones())
