"""Encounter checks as older games make them: a die for each period."""

from collections.abc import Sequence
from fractions import Fraction

from bot.campaign.clock.units import DAY, HOUR


def period_encounters(rolls: Sequence[int], ways: int, period: int) -> list[int]:
    """List the minutes to the end of each period whose die shows `ways` or less."""
    return [place * period for place, roll in enumerate(rolls, start=1) if roll <= ways]


def d20_faces(chance: Fraction) -> int:
    """Count the faces that mean an encounter: those for which d20 × 5 is at most the percentage."""
    return int(chance * 20)


def morning_share(chance: Fraction) -> Fraction:
    """Give the share of those faces that are odd, and so mean AM."""
    faces = d20_faces(chance)
    return Fraction((faces + 1) // 2, faces)


def d12_d20_encounters(pairs: Sequence[tuple[int, int]], chance: Fraction, period: int) -> list[int]:
    """List the minutes to each encounter. The d12 is a day's hour (AM on an odd d20), or counts 5 minutes."""
    after = []
    for place, (d12, d20) in enumerate(pairs):
        if d20 <= d20_faces(chance):
            hour = d12 % 12 + (0 if d20 % 2 else 12)
            after.append(place * period + (hour * HOUR if period == DAY else 5 * d12))
    return after
