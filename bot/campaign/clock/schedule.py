"""What happens at a set time. Each is a pure function of the clock, so passing or undoing time changes none."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from bot.budget import spend
from bot.campaign.calendar.sky import Sky
from bot.markdown import without_secrets


class Happening(NamedTuple):
    minute: int
    name: str
    is_public: bool = False
    is_minor: bool = False  # too small for the journal or the calendar
    is_worlds: bool = False
    kind: str = ""  # of its thing


class Timer(Protocol):
    def after(self, minute: int, sky: Sky) -> Happening | None:
        """The first that comes later than this minute."""


class Scheduled(NamedTuple):
    """A timer, and whose thing it is of. What a secret thing makes happen is secret, whatever the timer says."""

    timer: Timer
    kind: str
    is_public: bool
    is_worlds: bool

    def after(self, minute: int, sky: Sky) -> Happening | None:
        if not (found := self.timer.after(minute, sky)):
            return None
        is_public = self.is_public and found.is_public and bool(without_secrets(found.name))
        return Happening(found.minute, found.name, is_public, found.is_minor, self.is_worlds, self.kind)


class Schedule:
    def __init__(self, timers: Sequence[Scheduled], sky: Sky) -> None:
        self.timers, self._sky = timers, sky
        self._firsts: dict[int, list[Happening]] = {}

    def firsts(self, after: int) -> list[Happening]:
        """The next time of each, the soonest first."""
        if after not in self._firsts:
            spend(len(self.timers) * 1e-5)
            found = [timer.after(after, self._sky) for timer in self.timers]
            self._firsts[after] = sorted(filter(None, found))
        return self._firsts[after]

    def first(self, after: int) -> Happening | None:
        return next(iter(self.firsts(after)), None)

    def in_order(self, after: int) -> Iterator[Happening]:
        """All that is to come, which may never end."""
        return heapq.merge(*(self._each_time(timer, after) for timer in self.timers))

    def _each_time(self, timer: Timer, minute: int) -> Iterator[Happening]:
        while found := timer.after(minute, self._sky):
            spend()
            yield found
            minute = found.minute
