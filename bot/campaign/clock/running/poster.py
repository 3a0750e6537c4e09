"""Post each running clock's news, once.

A post is sealed in the database with a nonce before it is sent. While Discord remembers that nonce, sending it
again is safe. After that the channel is searched for it, and where it cannot be, the news is kept for the GM.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from bot.campaign import store
from bot.campaign.clock.running import store as clocks
from bot.campaign.clock.running.catching_up import catch_up
from bot.campaign.clock.running.model import SECONDS_BETWEEN_POSTS, News, RealClock, SealedPost
from bot.campaign.clock.running.news import SETBACKS, post_buttons, post_text
from bot.context import Context, Person, Place, Services, Visit
from bot.reply import Button
from bot.workers.runner import Share

log = logging.getLogger(__name__)

# Discord allows 50, and bans an address for 10,000 refused requests in 10 minutes.
REQUESTS_A_SECOND = 15
SEND_SECONDS = 30
_SAFE_TO_REPEAT_SECONDS = 60  # with SEND_SECONDS, well within the few minutes for which a nonce holds
_RETRY_SECONDS = 20
_MOST_IN_HAND = 50
_NOBODY = Person("", "")


class Barred(Exception):
    """The bot may not post there. It holds the cause, in Markdown."""


class Rejected(Exception):
    """This post was refused, but another may not be."""


class Unanswered(Exception):
    """The request may or may not have had its effect."""


class Courier(Protocol):
    @property
    def is_connected(self) -> bool: ...

    async def send(self, ctx: Context, post: SealedPost, buttons: Sequence[Button]) -> None: ...

    async def has_sent(self, post: SealedPost) -> bool | None:
        """None where the channel cannot be read."""


class Poster:
    def __init__(
        self, services: Services, courier: Courier, requests_a_second: float = REQUESTS_A_SECOND
    ) -> None:
        # All clocks together have one share of the workers, as a single user has.
        self._services = replace(services, workers=Share(services.workers, _MOST_IN_HAND))
        self._courier, self._gap = courier, 1 / requests_a_second
        self._in_hand: set[int] = set()
        self._next_request = 0.0

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            while True:
                for campaign, server in self.due():
                    self._in_hand.add(campaign)
                    tasks.create_task(self._attend_safely(campaign, server))
                await asyncio.sleep(1)

    def due(self) -> list[tuple[int, str]]:
        if not self._courier.is_connected:
            return []
        with contextlib.suppress(*SETBACKS), self._services.database.reader.snapshot() as transaction:
            due = clocks.due(transaction, self._services.real_time(), _MOST_IN_HAND)
            return [each for each in due if each[0] not in self._in_hand][
                : _MOST_IN_HAND - len(self._in_hand)
            ]
        return []

    async def attend(self, campaign: int, server: str) -> None:
        ctx = Context(self._services, _NOBODY, Place(server, ""))
        await catch_up(ctx, campaign)
        with self._services.database.reader.snapshot() as transaction:
            found = clocks.clock_with_id(transaction, campaign)
        if not found or not _is_ready(found.clock, self._services.real_time()):
            return
        await self._turn()
        now = self._services.real_time()
        if not (post := await ctx.write_past_quota(_seal, campaign, now)):
            return
        with contextlib.suppress(Unanswered):
            is_safe = 0 <= now - post.first_tried_at <= _SAFE_TO_REPEAT_SECONDS
            settle = await (self._send(ctx, post) if is_safe else self._look_for(post))
            await ctx.write_past_quota(_settle, campaign, settle)

    async def _send(self, ctx: Context, post: SealedPost) -> Callable[[RealClock], RealClock]:
        try:
            await self._courier.send(ctx, post, post_buttons(post))
        except Barred as barred:
            cause = str(barred)
            return lambda clock: _kept(clock, post).with_trouble(cause)
        except Rejected:
            return lambda clock: self._posted(_kept(clock, post))
        return self._posted

    async def _look_for(self, post: SealedPost) -> Callable[[RealClock], RealClock]:
        match await self._courier.has_sent(post):
            case True:
                return self._posted
            case False:
                return lambda clock: replace(clock, news=post.news.then(clock.news)).with_trouble(
                    clock.trouble
                )
        return lambda clock: self._posted(_kept(clock, post))

    def _posted(self, clock: RealClock) -> RealClock:
        return replace(clock, posted_at=self._services.real_time())

    async def _turn(self) -> None:
        self._next_request = max(self._next_request + self._gap, time.monotonic())
        await asyncio.sleep(self._next_request - time.monotonic())

    async def _attend_safely(self, campaign: int, server: str) -> None:
        """One that fails goes to the back of the queue, so that it holds up no other."""
        try:
            await self.attend(campaign, server)
        except Exception as error:
            if not isinstance(error, SETBACKS):
                log.exception("A running clock failed")
            later = self._services.real_time() + SECONDS_BETWEEN_POSTS
            try:
                await self._services.database.write(lambda each: clocks.put_off(each, campaign, later))
            except Exception:
                await asyncio.sleep(_RETRY_SECONDS)
        finally:
            self._in_hand.discard(campaign)


def _is_ready(clock: RealClock, now: float) -> bool:
    if clock.post:
        return now >= clock.post.next_try_at
    return bool(clock.news) and now >= clock.posted_at + SECONDS_BETWEEN_POSTS


def _seal(visit: Visit, campaign_id: int, now: float) -> SealedPost | None:
    campaign = store.with_id(visit, campaign_id)
    if not ((clock := clocks.clock_of(campaign)) and _is_ready(clock, now)):
        return None
    if not (post := clock.post):
        calls, nonce = tuple(campaign.gms) if clock.news.calls_gm else (), visit.dice.random_bytes(12).hex()
        post = SealedPost(clock.news, post_text(campaign, clock), nonce, clock.channel, calls, now, now)
        clock = replace(clock, news=News())
    clocks.keep_clock(campaign, replace(clock, post=replace(post, next_try_at=now + _RETRY_SECONDS)))
    return replace(post, calls=tuple(each for each in post.calls if each in campaign.gms))


def _settle(visit: Visit, campaign_id: int, settle: Callable[[RealClock], RealClock]) -> None:
    if clock := clocks.clock_of(campaign := store.with_id(visit, campaign_id)):
        clocks.keep_clock(campaign, settle(replace(clock, post=None)))


def _kept(clock: RealClock, post: SealedPost) -> RealClock:
    return replace(clock, kept=clock.kept.then(post.news))
