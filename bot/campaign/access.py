"""Who may see or change a campaign. Each way in is one transaction."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.campaign import store
from bot.campaign.journey import Journey
from bot.campaign.store import Campaign
from bot.context import Context
from bot.reading.names import matching
from bot.reply import Refusal


@asynccontextmanager
async def as_gm(ctx: Context) -> AsyncIterator[Campaign]:
    """For a change. It begins the campaign if there is none."""
    async with as_anyone(ctx) as campaign:
        yield await begun(ctx, admitted(ctx, campaign))


@asynccontextmanager
async def seen_as_gm(ctx: Context) -> AsyncIterator[Campaign]:
    """For a look, which makes nobody the GM."""
    async with seen_by_anyone(ctx) as campaign:
        yield admitted(ctx, campaign)


@asynccontextmanager
async def as_anyone(ctx: Context) -> AsyncIterator[Campaign]:
    async with ctx.writing() as transaction:
        yield await store.find(transaction, ctx.place)


@asynccontextmanager
async def seen_by_anyone(ctx: Context) -> AsyncIterator[Campaign]:
    async with ctx.reading() as transaction:
        yield await store.find(transaction, ctx.place)


def admitted(ctx: Context, campaign: Campaign) -> Campaign:
    """Refuses a player, and a button that is out of date."""
    if campaign.id and ctx.user.id not in campaign.gms:
        cause = f"Only this campaign's GM ({campaign.gm_names}) can move time or see its secrets."
        if ctx.user.is_manager:
            cause += " As a server manager, you can use `/campaign gm take_over:true`."
        raise Refusal(cause, "/clock show")
    if ctx.stamp and ctx.stamp != campaign.stamp:
        raise Refusal(
            "That button is out of date: the campaign has moved on. Nothing changed.", "/campaign status"
        )
    return campaign


async def begun(ctx: Context, campaign: Campaign) -> Campaign:
    if campaign.id:
        return campaign
    return await store.begin(campaign.transaction, ctx, campaign.channel, Journey().redrawn(ctx.dice))


async def zone_names(_cog: object, ctx: Context, typed: str) -> list[str]:
    async with seen_as_gm(ctx) as campaign:
        return matching(typed, [zone.name for zone in (await campaign.zones.every()).values()])


async def table_names(_cog: object, ctx: Context, typed: str) -> list[str]:
    async with seen_as_gm(ctx) as campaign:
        return matching(typed, await campaign.tables.names())
