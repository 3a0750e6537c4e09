"""Bring every running clock of a world up to the present, before the world is looked at or changed."""

from bot.campaign.access import seen_by_anyone
from bot.campaign.clock.running.catching_up import catch_up
from bot.campaign.clock.running.store import clocks_of_world
from bot.campaign.store import Campaign
from bot.campaign.worlds.store import world_of
from bot.context import Context


async def catch_up_world(ctx: Context, name: str | None = None) -> None:
    for party in await seen_by_anyone(ctx, _behind, name, ctx.services.real_time()):
        await catch_up(ctx, party)


def _behind(campaign: Campaign, name: str | None, now: float) -> list[int]:
    if name is None and not campaign.world:
        return []
    found = clocks_of_world(campaign.visit.transaction, world_of(campaign, name).id)
    return [each.campaign for each in found if each.is_behind(now)]
