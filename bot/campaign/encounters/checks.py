"""Encounter checks as older games make them: a die for each period."""

from collections.abc import Sequence
from fractions import Fraction

from bot.campaign.clock.units import DAY, HOUR


def period_encounters(rolls: Sequence[int], ways: int, period: int) -> list[int]:
    """Minutes to the end of each period whose die shows `ways` or less."""
    return [place * period for place, roll in enumerate(rolls, start=1) if roll <= ways]


def d20_faces(chance: Fraction) -> int:
    """How many faces mean an encounter: those for which d20 × 5 is at most the percentage."""
    return int(chance * 20)


def morning_share(chance: Fraction) -> Fraction:
    """The odd faces among them."""
    faces = d20_faces(chance)
    return Fraction((faces + 1) // 2, faces)


def d12_d20_encounters(pairs: Sequence[tuple[int, int]], chance: Fraction, period: int) -> list[int]:
    """In a day, the d12 is the hour on the clock face and an odd d20 is AM. In an hour, it counts 5 minutes."""
    return [
        place * period + ((d12 % 12 + 12 * (d20 % 2 == 0)) * HOUR if period == DAY else 5 * d12)
        for place, (d12, d20) in enumerate(pairs)
        if d20 <= d20_faces(chance)
    ]
