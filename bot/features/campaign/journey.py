"""The campaign clock and the Poisson process that runs on it. Pure: every change makes a new Journey."""

import hashlib
import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Self

from bot.probability.source import DiceSource
from bot.units import HOUR, Calendar, Rate

START = 8 * HOUR


@dataclass(frozen=True)
class Journey:
    """`hazard` is what is left of one unit-exponential draw, and time spends it at the current rate.

    An encounter falls at the end of the minute in which it runs out. The overshoot comes off the next
    draw, so whole minutes do not slow the process. Draws come from the secret `seed`, so the same
    road always holds the same encounters.
    """

    now: int = START
    rate: Rate | None = None
    hazard: Fraction = Fraction(0)
    seed: bytes = b""
    encounters_met: int = 0
    calendar: Calendar = field(default_factory=Calendar)

    @property
    def wait(self) -> int | None:
        """Minutes to the next encounter; None where there will be none."""
        if not self._per_minute:
            return None
        return max(0, math.ceil(self.hazard / self._per_minute))

    def redrawn(self, dice: DiceSource) -> Self:
        # Mixing in the old seed makes a reroll new even when the console's dice are repeatable.
        fresh = replace(self, seed=hashlib.sha256(self.seed + dice.random_bytes(32)).digest())
        return replace(fresh, hazard=Fraction(fresh._dice_for("wait").exponential()))

    def with_wait(self, minutes: int) -> Self:
        return replace(self, hazard=minutes * self._per_minute)

    def travel(self, minutes: int) -> tuple[Self, bool]:
        """Go on for `minutes`, or up to the next encounter, and say whether one was met."""
        wait = self.wait
        if wait is None or wait > minutes:
            return self._after(minutes), False
        there = replace(self._after(wait), encounters_met=self.encounters_met + 1)
        # Passing through a float keeps the stored fraction short.
        return replace(there, hazard=Fraction(there.hazard + there._dice_for("wait").exponential())), True

    @property
    def _per_minute(self) -> Fraction:
        return self.rate.per_minute(self.calendar) if self.rate else Fraction(0)

    def _after(self, minutes: int) -> Self:
        return replace(self, now=self.now + minutes, hazard=self.hazard - minutes * self._per_minute)

    def _dice_for(self, purpose: str) -> DiceSource:
        return DiceSource.seeded(self.seed + f"{purpose} {self.encounters_met}".encode())
