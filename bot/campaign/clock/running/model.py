"""A clock that runs in real time, and the news that it owes its channel. Pure; real times are Unix seconds.

These are stored as JSON: give a new field a default, and never rename one.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self

from msgspec import Meta

from bot.campaign.clock.journey import Journey
from bot.campaign.clock.schedule import Schedule
from bot.campaign.clock.units import LAST_MINUTE

SECONDS_BETWEEN_POSTS = 60

_MOST_NEWS = 12

ClockState = Literal["running", "waiting", "paused"]
_Minutes = Annotated[int, Meta(ge=1, le=LAST_MINUTE)]


@dataclass(frozen=True)
class Pace:
    game: _Minutes
    real: _Minutes
    through: bool = False
    tells_dawn: bool = False


@dataclass(frozen=True)
class News:
    """All of it is public. However much piles up, it stays one message."""

    events: tuple[tuple[int, str], ...] = ()  # the minute and name of the latest
    earlier: int = 0  # events that made room for those
    dawn: str = ""  # the latest, in words
    calls_gm: bool = False

    def __bool__(self) -> bool:
        return bool(self.events or self.dawn or self.calls_gm)

    def then(self, later: "News") -> "News":
        events = self.events + later.events
        earlier = self.earlier + later.earlier + max(0, len(events) - _MOST_NEWS)
        return News(events[-_MOST_NEWS:], earlier, later.dawn or self.dawn, self.calls_gm or later.calls_gm)

    def up_to(self, minute: int) -> "News":
        """What still holds once the GM has taken the clock there."""
        events = tuple((due, name) for due, name in self.events if due <= minute)
        return News(events, self.earlier) if events else News()


@dataclass(frozen=True)
class SealedPost:
    """Stored before it is sent, so that after any fault the very same one is tried again."""

    news: News
    text: str
    nonce: str
    channel: str
    calls: tuple[str, ...]  # user ids
    first_tried_at: float
    next_try_at: float


@dataclass(frozen=True)
class RealClock:
    pace: Pace
    state: ClockState = "paused"
    started_at: float = 0
    started_minute: int = 0
    channel: str = ""  # where it posts
    trouble: str = ""  # why it cannot, in Markdown
    news: News = field(default_factory=News)
    post: SealedPost | None = None
    posted_at: float = 0
    kept: News = field(default_factory=News)  # for the GM's next command
    knows_world: bool = (
        True  # whether one of its world's GMs started it, so that it waits at the world's secrets
    )
    fell_behind: bool = False  # and so stopped short of real time

    @property
    def is_running(self) -> bool:
        return self.state == "running"

    def minute_at(self, now: float) -> int:
        """If the host's clock has stepped back, this is behind the campaign's, which then stands still."""
        passed = math.floor((now - self.started_at) * self.pace.game / (60 * self.pace.real))
        return min(self.started_minute + passed, LAST_MINUTE)

    def time_of(self, minute: int) -> float:
        return self.started_at + math.ceil(
            (minute - self.started_minute) * 60 * self.pace.real / self.pace.game + 1e-3
        )

    def with_news(self, news: News) -> Self:
        if self.trouble:
            return replace(self, kept=self.kept.then(news))
        return replace(self, news=self.news.then(news))

    def with_trouble(self, trouble: str) -> Self:
        return replace(self, trouble=trouble, news=News()).with_news(self.news)

    def due_at(self, journey: Journey, schedule: Schedule) -> float | None:
        """When there will be something to post. One that cannot post is only worked out when it is asked."""
        if self.post:
            return self.post.next_try_at
        if self.news:
            return self.posted_at + SECONDS_BETWEEN_POSTS
        if self.trouble or not self.is_running:
            return None
        event = schedule.first(journey.now)
        coming = [
            None if journey.wait is None else journey.now + max(1, journey.wait),
            event.minute if event else None,
            journey.sky.next_dawn(journey.now) if self.pace.tells_dawn else None,
        ]
        if (minute := min(filter(None, coming), default=None)) is None or minute > LAST_MINUTE:
            return None
        return max(self.time_of(minute), self.posted_at + SECONDS_BETWEEN_POSTS)
