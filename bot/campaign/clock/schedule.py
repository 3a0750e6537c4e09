"""What a GM has put on the clock, and how to take back a change of it."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

from bot.budget import spend
from bot.campaign.calendar.model import Calendar
from bot.campaign.calendar.sky import Sky
from bot.campaign.events.kind import GameEvent, Happening, HappeningSource, Observance, Supply
from bot.reading.names import name_key
from bot.reading.sizes import paced
from bot.reply import Refusal

MOST_EVENTS, MOST_SUPPLIES = 100, 30

K = TypeVar("K")
V = TypeVar("V")


@dataclass(frozen=True)
class Reversal:
    """What one step changed, as it was before; None is "not there". An undo step keeps only this much."""

    events: dict[int, GameEvent | None] = field(default_factory=dict)
    supplies: dict[str, Supply | None] = field(default_factory=dict)
    changes_almanac: bool = False
    almanac: Calendar | None = None


@dataclass(frozen=True)
class Fixtures:
    almanac: Calendar | None = None
    events: dict[int, GameEvent] = field(default_factory=dict)  # by number
    supplies: dict[str, Supply] = field(default_factory=dict)  # by name_key
    weather_seed: bytes = b""  # where it is not the one that the campaign's own seed gives

    @property
    def sources(self) -> list[HappeningSource]:
        return [*self.dated, *self.supplies.values()]

    @property
    def dated(self) -> list[HappeningSource]:
        return [*self.events.values(), *self.observances]

    @property
    def observances(self) -> list[Observance]:
        return [Observance(each, self.almanac) for each in self.almanac.holidays] if self.almanac else []

    def with_events(self, added: Sequence[GameEvent], now: int, sky: Sky) -> Self:
        """Where room is short, the oldest of those that are over make way."""
        events = self.events | dict(enumerate(added, start=max(self.events, default=0) + 1))
        if (excess := len(events) - MOST_EVENTS) > 0:
            over = sorted((each.due, number) for number, each in events.items() if not each.after(now, sky))
            if len(over) < excess:
                raise Refusal(
                    f"A campaign can have {MOST_EVENTS} events to come. Remove one first.", "/event list"
                )
            events = _patched(events, {number: None for _, number in over[:excess]})
        return replace(self, events=events)

    def events_called(self, name: str) -> list[GameEvent]:
        return [each for each in self.events.values() if name_key(each.name) == name_key(name)]

    def without_events(self, name: str) -> Self:
        named = self.events_called(name)
        return replace(
            self, events={number: each for number, each in self.events.items() if each not in named}
        )

    def over(self, world: "Fixtures") -> Self:
        """With what a world has under other names. Its events get numbers below 0."""
        own = {name_key(each.name) for each in self.events.values()}
        shared = {-number: each for number, each in world.events.items() if name_key(each.name) not in own}
        return replace(self, almanac=self.almanac or world.almanac, events=self.events | shared)

    def without_secrets(self) -> Self:
        almanac = self.almanac and replace(
            self.almanac, holidays=tuple(each for each in self.almanac.holidays if each.is_public)
        )
        return replace(
            self,
            almanac=almanac,
            events={number: each for number, each in self.events.items() if each.is_public},
        )

    def without_event(self, number: int) -> Self:
        return replace(self, events=_patched(self.events, {number: None}))

    def with_supply(self, key: str, supply: Supply | None) -> Self:
        if len(supplies := _patched(self.supplies, {key: supply})) > MOST_SUPPLIES:
            raise Refusal(f"A campaign can have {MOST_SUPPLIES} supplies. Remove one first.", "/supply list")
        return replace(self, supplies=supplies)

    def reversal_to(self, before: "Fixtures") -> Reversal | None:
        if replace(before, weather_seed=self.weather_seed) == self:
            return None
        changes_almanac = before.almanac != self.almanac
        return Reversal(
            _changes(before.events, self.events),
            _changes(before.supplies, self.supplies),
            changes_almanac,
            before.almanac if changes_almanac else None,
        )

    def reverted(self, reversal: Reversal | None) -> "Fixtures":
        if reversal is None:
            return self
        return Fixtures(
            reversal.almanac if reversal.changes_almanac else self.almanac,
            _patched(self.events, reversal.events),
            _patched(self.supplies, reversal.supplies),
            self.weather_seed,
        )


def first_of_each(sources: Sequence[HappeningSource], after: int, sky: Sky) -> list[Happening]:
    return sorted(filter(None, (each.after(after, sky) for each in paced(sources))))


def in_order(sources: Sequence[HappeningSource], after: int, sky: Sky) -> Iterator[Happening]:
    def each_of(source: HappeningSource) -> Iterator[Happening]:
        minute = after
        while found := source.after(minute, sky):
            spend()
            yield found
            minute = found.minute

    return heapq.merge(*map(each_of, sources))


def _changes(before: Mapping[K, V], after: Mapping[K, V]) -> dict[K, V | None]:
    return {key: before.get(key) for key in {**before, **after} if before.get(key) != after.get(key)}


def _patched(items: Mapping[K, V], changes: Mapping[K, V | None]) -> dict[K, V]:
    return {key: value for key, value in {**items, **changes}.items() if value is not None}
