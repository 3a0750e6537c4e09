"""Waits between encounters, read from a physical die."""

import math

from bot.units import HOUR, Calendar, Rate


def classic_wait(face: int, sides: int, rate: Rate, calendar: Calendar) -> int:
    """Minutes by the published table's formula, rounded as it rounds: to the hour for a daily rate."""
    minutes = -math.log(1 - (face - 0.4) / sides) / rate.per_minute(calendar)
    unit = HOUR if rate.period == "day" else 1
    return round(minutes / unit) * unit
