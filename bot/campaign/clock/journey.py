"""The campaign clock and the Poisson process that runs on it. Pure: every change makes a new Journey."""

import bisect
import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Self

from bot.campaign.calendar.model import Calendar
from bot.campaign.calendar.sky import Sky
from bot.campaign.clock.schedule import Fixtures, in_order
from bot.campaign.clock.units import HOUR, DayParts, Rate
from bot.campaign.events.kind import Happening
from bot.probability.source import DiceSource
from bot.reading.names import name_key

START = 8 * HOUR
MOST_EXTRAS, MOST_PAUSED_TRIPS = 4, 3


@dataclass(frozen=True)
class Zone:
    name: str
    rate: Rate
    night_rate: Rate | None = None
    table: str | None = None
    night_table: str | None = None
    climate: str | None = None  # a starter's name, or as the GM wrote it
    underground: bool | None = None
    extras: tuple[str, ...] = ()  # tables rolled with each encounter

    @property
    def table_names(self) -> list[str]:
        return [name for name in (self.table, self.night_table, *self.extras) if name]


@dataclass(frozen=True)
class PausedTrip:
    """One that something stopped. A halt takes nothing off what is left, unless it ends at a set time."""

    whole: int  # minutes, as asked for
    left: int
    has_set_end: bool
    mark: int  # by which its button knows it


@dataclass(frozen=True)
class WorldView:
    fixtures: Fixtures
    is_known: bool  # to the asker, secrets and all


@dataclass(frozen=True)
class Journey:
    """`hazard` is what is left of one unit-exponential draw, and time spends it at the current rate.

    An encounter falls at the end of the minute in which it runs out. The overshoot comes off the next
    draw, so whole minutes do not slow the process. Draws come from the secret `seed`, so the same
    road always holds the same encounters.

    This is stored and exported as JSON: give a new field a default, and never rename one.
    """

    now: int = START
    # A copy, with any change that the GM made since entering; unnamed for a bare rate.
    zone: Zone | None = None
    hazard: Fraction = Fraction(0)
    seed: bytes = b""
    encounters_met: int = 0
    calendar: DayParts = field(default_factory=DayParts)
    events_met: int = 0
    trips: tuple[PausedTrip, ...] = ()  # each within the one before, as a rest is within a march
    fixtures: Fixtures = field(default_factory=Fixtures)
    world: WorldView | None = None  # never stored

    @cached_property
    def setting(self) -> Fixtures:
        """Its own fixtures, and its world's."""
        return self.fixtures.over(self.world.fixtures) if self.world else self.fixtures

    @cached_property
    def known(self) -> Fixtures:
        """As much of the setting as the asking GM may be told."""
        world = self.world
        return (
            self.fixtures.over(world.fixtures.without_secrets())
            if world and not world.is_known
            else self.setting
        )

    @cached_property
    def sky(self) -> Sky:
        return Sky(
            self.calendar, self.fixtures.almanac or (self.world.fixtures.almanac if self.world else None)
        )

    @property
    def weather_seed(self) -> bytes:
        own = self.seed and hashlib.sha256(b"weather" + self.seed).digest()
        return (self.world or self).fixtures.weather_seed or own

    @property
    def is_underground(self) -> bool:
        return bool(self.zone and self.zone.underground)

    @property
    def rate(self) -> Rate | None:
        """The rate in force now."""
        if self.zone and self.zone.night_rate and self.sky.is_night(self.now):
            return self.zone.night_rate
        return self.zone.rate if self.zone else None

    @cached_property
    def wait(self) -> int | None:
        """Minutes to the next encounter; None where there will be none."""
        rates = (self.zone.rate, self.zone.night_rate) if self.zone else ()
        if not (fastest := max((rate.per_minute(self.calendar) for rate in rates if rate), default=0)):
            return None
        earliest = latest = max(0, math.ceil(self.hazard / fastest))
        while self.expected(latest) < self.hazard:
            earliest, latest = latest, 2 * latest
        return earliest + bisect.bisect_left(range(earliest, latest), self.hazard, key=self.expected)

    @cached_property
    def next_happening(self) -> Happening | None:
        return next(self.happenings(), None)

    @property
    def next_known(self) -> Happening | None:
        if self.known is self.setting:
            return self.next_happening
        return next(in_order(self.known.sources, self.now, self.sky), None)

    def is_in(self, zone: Zone) -> bool:
        return self.zone is not None and name_key(self.zone.name) == name_key(zone.name)

    def happenings(self) -> Iterator[Happening]:
        """All that is to come, other than encounters, the soonest first. It may never end."""
        return in_order(self.setting.sources, self.now, self.sky)

    def expected(self, minutes: int) -> Fraction:
        """The mean number of encounters from now until `minutes` have passed."""
        if self.zone is None:
            return Fraction(0)
        by_day = self.zone.rate.per_minute(self.calendar)
        if self.zone.night_rate is None:
            return by_day * minutes
        daylight = self.sky.daylight_before(self.now + minutes) - self.sky.daylight_before(self.now)
        return by_day * daylight + self.zone.night_rate.per_minute(self.calendar) * (minutes - daylight)

    def with_rates(self, rate: Rate, night_rate: Rate | None = None) -> Self:
        return replace(self, zone=replace(self.zone or Zone("", rate), rate=rate, night_rate=night_rate))

    def with_calendar(self, calendar: Calendar | None) -> Self:
        return replace(self, fixtures=replace(self.fixtures, almanac=calendar)).with_wait_of(self)

    def with_wait_of(self, before: "Journey") -> Self:
        """The next encounter stays where it was, though new seasons may have moved the night."""
        if before.wait is None or self.wait == before.wait:
            return self
        return replace(self, hazard=self.expected(before.wait))

    def redrawn(self, dice: DiceSource) -> Self:
        # Mixing in the old seed makes a reroll new even when the console's dice are repeatable.
        seed = hashlib.sha256(self.seed + dice.random_bytes(32)).digest()
        fresh = replace(self, seed=seed, fixtures=replace(self.fixtures, weather_seed=self.weather_seed))
        return replace(fresh, hazard=Fraction(fresh.dice_for("wait").exponential()))

    def with_wait(self, minutes: int) -> Self:
        """As a wait at the rate in force now."""
        assert self.rate is not None
        return replace(self, hazard=minutes * self.rate.per_minute(self.calendar))

    def travel(self, minutes: int) -> tuple[Self, bool]:
        """Go on for `minutes`, or up to the next encounter, and say whether one was met."""
        wait = self.wait
        if wait is None or wait > minutes:
            return self._after(minutes), False
        there = replace(self._after(wait), encounters_met=self.encounters_met + 1)
        # Passing through a float keeps the stored fraction short.
        return replace(there, hazard=Fraction(there.hazard + there.dice_for("wait").exponential())), True

    def dice_for(self, purpose: str) -> DiceSource:
        """Dice that belong to the encounter last met."""
        return DiceSource.seeded(self.seed + f"{purpose} {self.encounters_met}".encode())

    def _after(self, minutes: int) -> Self:
        return replace(self, now=self.now + minutes, hazard=self.hazard - self.expected(minutes))
