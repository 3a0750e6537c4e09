"""A running clock's news in words: as a post, or added to the GM's next reply."""

import contextlib
from dataclasses import replace

from bot.campaign import store
from bot.campaign.clock.running import store as clocks
from bot.campaign.clock.running.catching_up import catch_up
from bot.campaign.clock.running.model import News, RealClock, SealedPost
from bot.campaign.clock.running.store import FoundClock
from bot.campaign.clock.schedule import Happening
from bot.campaign.store import Campaign
from bot.campaign.weather.outdoors import present
from bot.campaign.wording import event_lines
from bot.context import Context, Visit
from bot.render.text import counted, fitting, lines, room_beside
from bot.reply import Button, Refusal, Reply
from bot.storage.files import StorageError
from bot.workers.runner import Share, WorkersBusy, WorkerStuck

SETBACKS = (StorageError, WorkersBusy, WorkerStuck, Refusal)

_EVENTS_ROOM = 800


async def with_kept_news(ctx: Context, reply: Reply) -> Reply:
    """A setback leaves the news for the next time."""
    with contextlib.suppress(*SETBACKS):
        if not (found := _clock_of_gm(ctx)):
            return reply
        # Nothing else attends to a clock that cannot post, but this reply must not wait for a worker.
        if found.clock.trouble and found.is_behind(ctx.services.real_time()):
            no_workers = replace(ctx.services, workers=Share(ctx.workers, most_jobs=0))
            await catch_up(replace(ctx, services=no_workers), found.campaign)
            found = _clock_of_gm(ctx) or found
        may_post = _may_post_again(found.clock, ctx)
        if found.clock.kept or may_post:
            return await ctx.write_past_quota(_take, reply, may_post)
    return reply


def post_text(campaign: Campaign, clock: RealClock) -> str:
    call = f"{' '.join(f'<@{gm}>' for gm in campaign.gms)} The clock is waiting for you."
    return lines(
        f"**{present(campaign.journey)}**", _told(clock.news, campaign), call if clock.news.calls_gm else None
    )


def post_buttons(post: SealedPost) -> list[Button]:
    return [Button("Show the GM", "/screen")] if post.news.calls_gm else []


def _clock_of_gm(ctx: Context) -> FoundClock | None:
    sql = "SELECT 1 FROM campaign_gms WHERE campaign_id = ? AND user = ?"
    with ctx.services.database.reader.snapshot() as transaction:
        found = clocks.clock_in(transaction, ctx.place)
        return found if found and transaction.row(sql, found.campaign, ctx.user.id) else None


def _may_post_again(clock: RealClock, ctx: Context) -> bool:
    """Its permissions here are in order. Only a post can prove it: in a private thread they are not enough."""
    return bool(clock.trouble) and not ctx.cannot_post and clock.channel == ctx.place.channel


def _take(visit: Visit, reply: Reply, may_post: bool) -> Reply:
    """News that does not fit beside this reply waits for the next."""
    campaign = store.find(visit)
    if not (campaign.is_run_by_asker and (clock := clocks.clock_of(campaign))):
        return reply
    kept, call, why = clock.kept, None, None
    may_be_seen = visit.is_public or bool(visit.stamp)  # a press can rewrite a public message
    is_for_later = kept.calls_gm and clock.state != "waiting" and may_be_seen
    if kept.calls_gm and not is_for_later:
        call = (
            "It is waiting for you: see `/screen`."
            if clock.state == "waiting"
            else "There is more in `/journal show`."
        )
    if (told := _told(kept, campaign)) or clock.trouble or clock.state == "waiting":
        why = f"-# {clock.trouble or 'I could not be sure that this was posted.'}"
        why += " I will try again with the next news." if may_post else ""
    text = lines("**While the clock ran**", told, call, why) if told or call else None
    if text and not fitting([text], room_beside(reply.text)):
        return reply
    clocks.keep_clock(
        campaign, replace(clock, kept=News(calls_gm=is_for_later), trouble="" if may_post else clock.trouble)
    )
    return replace(reply, text=lines(reply.text, text)) if text else reply


def _told(news: News, campaign: Campaign) -> str:
    events = [Happening(minute, name, is_public=True) for minute, name in news.events]
    return lines(
        f"-# After {counted(news.earlier, 'earlier event')}, which `/journal recap` has:"
        if news.earlier
        else None,
        event_lines(events, campaign.journey.sky, _EVENTS_ROOM),
        news.dawn,
    )
