"""Who may see or change a campaign. Each way in is one transaction, in which a function gets the campaign.

Each first brings a running clock up to the present, and fails if it cannot, so nothing is done at a stale time.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from bot.campaign import store
from bot.campaign.clock.journey import Journey
from bot.campaign.clock.running.catching_up import catch_up_here
from bot.campaign.store import Campaign
from bot.context import Change, Context, Visit
from bot.reply import Button, Refusal, Reply
from bot.storage.quota import DIRECT
from bot.tables.store import TableStore

P = ParamSpec("P")
T = TypeVar("T")

HAND_OVER_LINE = "/campaign gm hand_over:true"
OUT_OF_DATE = "That button is out of date: the campaign has moved on. Nothing changed."


class StaleButton(Refusal):
    pass


async def as_gm(
    ctx: Context, change: Callable[Concatenate[Campaign, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """For a change. It begins the campaign if there is none."""
    await catch_up_here(ctx)
    return await ctx.write(lambda visit: _begun_for(admitted(store.find(visit)), change, *args, **kwargs))


async def in_play(
    ctx: Context, change: Callable[Concatenate[Campaign, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """As `as_gm`, for what goes on at the quota."""
    await catch_up_here(ctx)
    return await ctx.write_past_quota(
        lambda visit: _begun_for(admitted(store.find(visit)), change, *args, **kwargs)
    )


async def as_anyone(
    ctx: Context, change: Callable[Concatenate[Campaign, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """For a change that decides for itself who may make it. The campaign may be blank."""
    await catch_up_here(ctx)
    return await ctx.write_past_quota(lambda visit: change(store.find(visit), *args, **kwargs))


async def seen_as_gm(
    ctx: Context, look: Callable[Concatenate[Campaign, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """For a look, which makes nobody the GM."""
    await catch_up_here(ctx)
    return await ctx.read(_seen, True, look, *args, **kwargs)


async def seen_by_anyone(
    ctx: Context, look: Callable[Concatenate[Campaign, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    await catch_up_here(ctx)
    return await ctx.read(_seen, False, look, *args, **kwargs)


async def prepared_as_gm(
    ctx: Context, prepare: Callable[[Campaign], Callable[[Campaign], T]], *, past_quota: bool = False
) -> T:
    """See `Context.write_prepared`."""
    await catch_up_here(ctx)
    return await ctx.write_prepared(partial(_prepared, True, prepare), past_quota=past_quota)


async def prepared_by_anyone(ctx: Context, prepare: Callable[[Campaign], Callable[[Campaign], T]]) -> T:
    """For a change that decides for itself who may make it, and that goes on at the quota."""
    await catch_up_here(ctx)
    return await ctx.write_prepared(partial(_prepared, False, prepare), past_quota=True)


async def seen_tables(
    ctx: Context, look: Callable[Concatenate[TableStore, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    return await seen_as_gm(ctx, partial(_on_tables, look, args, kwargs))


async def tables_seen_by_anyone(
    ctx: Context, look: Callable[Concatenate[TableStore, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    return await seen_by_anyone(ctx, partial(_on_tables, look, args, kwargs))


async def changed_tables(
    ctx: Context,
    prepare: Callable[Concatenate[TableStore, P], Callable[[TableStore], T]],
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    return await prepared_as_gm(ctx, partial(_prepared_on_tables, prepare, args, kwargs))


def admitted(campaign: Campaign) -> Campaign:
    """Refuses a player, and a button that is out of date."""
    if campaign.id and not campaign.is_run_by_asker:
        cause = f"Only this campaign's GM ({campaign.gm_names}) can move time, change it or see its secrets."
        if campaign.visit.user.is_manager:
            cause += " As a server manager, you can use `/campaign gm take_over:true`."
        raise Refusal(cause, "/clock show", buttons=[Button("Not the right GM?", "/campaign gm")])
    if not campaign.is_current(campaign.visit.stamp):
        raise StaleButton(OUT_OF_DATE, "/campaign status")
    return campaign


def existing(campaign: Campaign) -> Campaign:
    if not campaign.id:
        raise Refusal("There is no campaign here yet.", "/campaign start")
    return campaign


def begun(campaign: Campaign) -> Campaign:
    if campaign.id:
        return campaign
    return store.begin(campaign.visit, campaign.channel, Journey().redrawn(campaign.visit.dice))


def check_unchanged(campaign: Campaign, version: str) -> None:
    if campaign.version != version:
        raise Refusal(
            "The campaign changed while I was working that out, so I left it alone. Please try again."
        )


def _begun_for(campaign: Campaign, change: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """Nobody becomes a GM without being told."""
    reply = change(begun(campaign), *args, **kwargs)
    if campaign.id or not isinstance(reply, Reply) or campaign.visit.place.server.startswith(DIRECT):
        return reply
    text = f"{reply.text}\n-# That began a campaign here, with you as its GM. If that is not your job, hand over."
    return cast(T, replace(reply, text=text, buttons=[*reply.buttons, Button("Hand over", HAND_OVER_LINE)]))


def _seen(visit: Visit, is_secret: bool, look: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    return look(_found(visit, is_secret), *args, **kwargs)


def _found(visit: Visit, is_secret: bool) -> Campaign:
    return admitted(store.find(visit)) if is_secret else store.find(visit)


def _prepared(
    is_secret: bool, prepare: Callable[[Campaign], Callable[[Campaign], T]], visit: Visit
) -> Change[T]:
    campaign = _found(visit, is_secret)
    return partial(_if_unchanged, is_secret, campaign.version, prepare(campaign))


def _if_unchanged(is_secret: bool, version: str, change: Callable[[Campaign], T], visit: Visit) -> T:
    check_unchanged(campaign := _found(visit, is_secret), version)
    return _begun_for(campaign, change)


def _prepared_on_tables(
    prepare: Callable[..., Callable[[TableStore], T]],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    campaign: Campaign,
) -> Callable[[Campaign], T]:
    return partial(_on_tables, _on_tables(prepare, args, kwargs, campaign), (), {})


def _on_tables(
    look: Callable[..., T], args: Sequence[Any], kwargs: Mapping[str, Any], campaign: Campaign
) -> T:
    return look(campaign.tables, *args, **kwargs)
