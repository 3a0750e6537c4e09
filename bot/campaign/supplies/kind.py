"""A supply, which is always the party's own, and no secret."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from bot.campaign.calendar.sky import Sky
from bot.campaign.clock.schedule import Happening, Timer
from bot.campaign.clock.units import DAY, LAST_MINUTE, Minute, Period
from bot.campaign.things.kind import Kind, StoredName
from bot.reply import Refusal

LARGEST_SUPPLY = 10**9


@dataclass(frozen=True)
class Supply:
    name: StoredName
    amount: Fraction  # at the minute `since`
    since: Minute
    per_minute: Fraction = Fraction(0)
    period: Period = "day"  # in which its use is shown

    def left(self, minute: int) -> Fraction:
        return max(Fraction(0), self.amount - self.per_minute * max(0, minute - self.since))

    def lasts(self, minute: int) -> int | None:
        """Minutes; None if time does not use it up."""
        if not self.per_minute:
            return None
        return max(0, self.since + math.ceil(self.amount / self.per_minute) - minute) if self.amount else 0

    def is_low(self, minute: int, sky: Sky) -> bool:
        """Whether it is down to its last one, or to two periods' use."""
        two_periods = 2 * sky.hours.minutes_in(self.period) * self.per_minute
        return bool(self.per_minute) and self.left(minute) <= max(Fraction(1), two_periods)

    def after(self, minute: int, sky: Sky) -> Happening | None:
        lasts = self.lasts(minute)
        return Happening(minute + lasts, f"Out of {self.name}", is_public=True) if lasts else None


class SupplyKind(Kind[Supply]):
    noun, plural, record, most = "supply", "supplies", Supply, 30
    example = Supply("rations", Fraction(8), 0, Fraction(4, DAY))

    def public(self, record: Supply) -> Supply:
        return record

    def can_share(self, record: Supply) -> bool:
        return False

    def timers(self, record: Supply) -> Iterable[Timer]:
        return (record,)

    def check(self, record: Supply) -> None:
        is_sound_use = (
            not record.per_minute or Fraction(1, LAST_MINUTE + 1) <= record.per_minute <= LARGEST_SUPPLY
        )
        if not (is_sound_use and 0 <= record.amount <= LARGEST_SUPPLY):
            raise Refusal("A supply's amount or use is out of range.")


SUPPLIES = SupplyKind()
