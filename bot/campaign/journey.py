"""The campaign clock and the Poisson process that runs on it. Pure: every change makes a new Journey."""

import bisect
import hashlib
import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from bot.campaign.units import DAY, HOUR, Calendar, Rate
from bot.probability.source import DiceSource

START = 8 * HOUR


@dataclass(frozen=True)
class Zone:
    name: str
    rate: Rate
    night_rate: Rate | None = None
    table: str | None = None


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
    calendar: Calendar = field(default_factory=Calendar)

    @property
    def rate(self) -> Rate | None:
        """The rate in force now."""
        if self.zone and self.zone.night_rate and self.calendar.is_night(self.now):
            return self.zone.night_rate
        return self.zone.rate if self.zone else None

    @property
    def wait(self) -> int | None:
        """Minutes to the next encounter; None where there will be none."""
        if not (each_day := self.expected(DAY)):
            return None
        if self.hazard <= 0:
            return 0
        if self.zone and self.zone.night_rate is None:
            return math.ceil(self.hazard / each_day * DAY)
        earliest = (math.ceil(self.hazard / each_day) - 1) * DAY
        return earliest + bisect.bisect_left(range(earliest, earliest + DAY), self.hazard, key=self.expected)

    def expected(self, minutes: int) -> Fraction:
        """The mean number of encounters from now until `minutes` have passed."""
        if self.zone is None:
            return Fraction(0)
        by_day = self.zone.rate.per_minute(self.calendar)
        if self.zone.night_rate is None:
            return by_day * minutes
        daylight = self.calendar.daylight_before(self.now + minutes) - self.calendar.daylight_before(self.now)
        return by_day * daylight + self.zone.night_rate.per_minute(self.calendar) * (minutes - daylight)

    def with_rates(self, rate: Rate, night_rate: Rate | None = None) -> Self:
        return replace(self, zone=replace(self.zone or Zone("", rate), rate=rate, night_rate=night_rate))

    def redrawn(self, dice: DiceSource) -> Self:
        # Mixing in the old seed makes a reroll new even when the console's dice are repeatable.
        fresh = replace(self, seed=hashlib.sha256(self.seed + dice.random_bytes(32)).digest())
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
