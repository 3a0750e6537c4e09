"""Waits between encounters as read from a physical die, and their counts."""

import math
from fractions import Fraction

import numpy as np

from bot.campaign.clock.units import HOUR, DayParts, Rate
from bot.probability.binomial import from_ratios
from bot.probability.distribution import Distribution, constant

ROWS = tuple(map(Fraction, ("1/8", "1/6", "1/4", "1/2", "1", "3/2", "3", "5")))  # of the published table


def classic_wait(face: int, sides: int, rate: Rate, hours: DayParts) -> int:
    """Give minutes by the published table's formula, rounded as it rounds: to the hour for a daily rate."""
    minutes = -math.log(1 - (face - 0.4) / sides) / rate.per_minute(hours)
    unit = HOUR if rate.period == "day" else 1
    return round(minutes / unit) * unit


def exact_wait(face: int, sides: int, rate: Rate, hours: DayParts) -> int:
    """Give the mean minutes of that face's slice, so that the long-run rate is right on any die."""

    def area(survival: float) -> float:
        return survival * (1 - math.log(survival)) if survival else 0.0

    slice_mean = sides * (area((sides - face + 1) / sides) - area((sides - face) / sides))
    return round(slice_mean / rate.per_minute(hours))


def shifted(mean: Fraction, rows: int) -> Fraction:
    """Move up or down the published rows, as far as the ends. From between two, the nearer is one step."""
    ahead = [row for row in ROWS if row > mean] if rows > 0 else [row for row in reversed(ROWS) if row < mean]
    return ahead[: abs(rows)][-1] if ahead and mean and rows else mean


def count_odds(mean: float) -> Distribution:
    """Follow the Poisson distribution until less than 1e-15 is left."""
    if not mean:
        return constant(0)
    counts = np.arange(int(mean + 10 * math.sqrt(mean)) + 30)
    chances = from_ratios(mean / counts[None, 1:])[0]
    followed = chances[::-1].cumsum()[::-1] >= 1e-16
    return Distribution(counts[followed], chances[followed])
