"""A running clock's news in words: as a post, or added to the GM's next reply."""

import contextlib
from dataclasses import replace

from bot.campaign.outdoors import present
from bot.campaign.realtime.catching_up import catch_up
from bot.campaign.stored import clock_store as clocks
from bot.campaign.stored import store
from bot.campaign.stored.clock_store import FoundClock
from bot.campaign.stored.store import Campaign
from bot.campaign.timeline.happenings import Happening
from bot.campaign.timeline.real_clock import News, RealClock, SealedPost
from bot.campaign.wording import event_lines
from bot.context import Context, Visit
from bot.render.text import counted, fitting, lines, room_beside
from bot.reply import Button, Refusal, Reply
from bot.storage.files import StorageError
from bot.workers.runner import WorkersBusy, WorkerStuck

SETBACKS = (StorageError, WorkersBusy, WorkerStuck, Refusal)

_EVENTS_ROOM = 800


async def before_command(ctx: Context) -> bool:
    """Brings the place's clock up to date, and says whether it has one. A setback leaves it for the next time."""
    found = None
    with contextlib.suppress(*SETBACKS):
        if (found := _clock_here(ctx)) and found.is_behind(ctx.services.real_time()):
            await catch_up(ctx, found.campaign)
    return found is not None


async def with_kept_news(ctx: Context, reply: Reply) -> Reply:
    with contextlib.suppress(*SETBACKS):
        if (found := _clock_here(ctx, only_for_gm=True)) and (
            found.clock.kept or _is_mended(found.clock, ctx)
        ):
            kept = await replace(ctx, request_id=None).write_freely(
                _take, _is_mended(found.clock, ctx), room_beside(reply.text)
            )
            return replace(reply, text=lines(reply.text, kept))
    return reply


def post_text(campaign: Campaign, clock: RealClock) -> str:
    call = None
    if clock.news.calls_gm:
        what = "The clock is waiting for you." if clock.state == "waiting" else "Something has happened."
        call = f"{' '.join(f'<@{each}>' for each in campaign.gms)} {what}"
    return lines(f"**{present(campaign.journey)}**", _told(clock.news, campaign), call)


def post_buttons(post: SealedPost) -> list[Button]:
    return (
        [Button("Show the GM", "/screen" if post.is_waiting else "/journal show")]
        if post.news.calls_gm
        else []
    )


def _clock_here(ctx: Context, *, only_for_gm: bool = False) -> FoundClock | None:
    with ctx.services.database.reader.snapshot() as transaction:
        found = clocks.clock_in(transaction, ctx.place)
        return (
            None
            if found and only_for_gm and not store.is_gm(transaction, found.campaign, ctx.user.id)
            else found
        )


def _is_mended(clock: RealClock, ctx: Context) -> bool:
    """Discord says that the bot may post here again."""
    return bool(clock.trouble) and not ctx.cannot_post and clock.channel == ctx.place.channel


def _take(visit: Visit, is_mended: bool, room: int) -> str | None:
    """News that does not fit beside this reply waits for the next."""
    campaign = store.find(visit)
    if not (campaign.is_run_by_asker and (clock := clocks.clock_of(campaign))):
        return None
    call = (
        "It is waiting for you: see `/screen`."
        if clock.state == "waiting"
        else "There is more in `/journal show`."
    )
    why = (
        "I can post here again."
        if is_mended
        else clock.trouble or "I could not be sure that this was posted."
    )
    text = lines(
        "**While the clock ran**",
        _told(clock.kept, campaign),
        call if clock.kept.calls_gm else None,
        f"-# {why}",
    )
    if clock.kept and not fitting([text], room):
        return None
    clocks.keep_clock(campaign, replace(clock, kept=News(), trouble="" if is_mended else clock.trouble))
    return text if clock.kept else None


def _told(news: News, campaign: Campaign) -> str:
    events = [Happening(minute, name, is_public=True) for minute, name in news.events]
    return lines(
        f"-# After {counted(news.earlier, 'earlier event')}, which `/journal recap` has:"
        if news.earlier
        else None,
        event_lines(events, campaign.journey.sky, _EVENTS_ROOM),
        news.dawn,
    )
