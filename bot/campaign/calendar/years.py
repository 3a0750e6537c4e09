"""Months, their leap rules, and sums over any number of years that take no longer than one."""

import functools
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class LeapTerm:
    every: int  # years
    is_leap: bool = True
    offset: int = 0


GREGORIAN = (LeapTerm(400), LeapTerm(100, is_leap=False), LeapTerm(4))


@dataclass(frozen=True)
class Leap:
    days: int
    terms: tuple[LeapTerm, ...]  # the first that fits a year decides, so 400 comes before 100 and 4

    def holds(self, years: NDArray[np.int64]) -> NDArray[np.bool_]:
        fits = [(years - term.offset) % term.every == 0 for term in self.terms]
        return np.select(fits, [term.is_leap for term in self.terms], False)


@dataclass(frozen=True)
class Month:
    name: str
    days: int  # without its leaps
    leaps: tuple[Leap, ...] = ()
    is_festival: bool = False  # its days are outside the week
    first_weekday: int | None = None  # where it starts the week anew


class RunningTotal:
    """The total since the start of year 0 of something that each year has an amount of, such as days."""

    def __init__(self, by_year_of_cycle: NDArray[Any]) -> None:
        self._sums = np.concatenate([[0], by_year_of_cycle.cumsum()])
        self._years, self._whole = len(by_year_of_cycle), int(self._sums[-1])

    def before(self, year: int) -> int:
        cycles, rest = divmod(year, self._years)
        return cycles * self._whole + int(self._sums[rest])

    def year_holding(self, amount: int) -> int:
        cycles, rest = divmod(amount, self._whole)
        return cycles * self._years + int(self._sums.searchsorted(rest, "right")) - 1


class Years:
    """The years of a calendar. Its leap rules repeat in a cycle, whose years are of a few kinds."""

    def __init__(self, months: tuple[Month, ...]) -> None:
        self.cycle = cycle_of(months)
        self._kinds, examples, holds = kinds_of_year(months)
        self.lengths = [  # of each month, for each kind of year
            [
                month.days + sum(leap.days for leap in month.leaps if holds[leap.terms][year])
                for month in months
            ]
            for year in examples
        ]
        self.starts = [list(itertools.accumulate(days, initial=0)) for days in self.lengths]
        in_week = [0 if month.is_festival else 1 for month in months]
        self.week_starts = [
            list(itertools.accumulate(map(int.__mul__, days, in_week), initial=0)) for days in self.lengths
        ]
        self.days = self.total([starts[-1] for starts in self.starts])
        self.week_days = self.total([starts[-1] for starts in self.week_starts])

    def kind(self, year: int) -> int:
        return int(self._kinds[year % self.cycle])

    def total(self, by_kind: Sequence[int]) -> RunningTotal:
        return RunningTotal(np.array(by_kind)[self._kinds])


def cycle_of(months: Sequence[Month]) -> int:
    return math.lcm(*(term.every for month in months for leap in month.leaps for term in leap.terms))


class KindsOfYear(NamedTuple):
    by_year: NDArray[np.intp]  # of the cycle
    examples: NDArray[np.intp]  # a year of each kind
    holds: dict[tuple[LeapTerm, ...], NDArray[np.bool_]]  # for each rule, by year


@functools.lru_cache(maxsize=4)
def kinds_of_year(months: tuple[Month, ...]) -> KindsOfYear:
    """Sort the years of a cycle by which leap rules hold in them."""
    years = np.arange(cycle_of(months))
    rules = {leap.terms: leap for month in months for leap in month.leaps}
    holds = {terms: leap.holds(years) for terms, leap in rules.items()}
    signatures = sum((held * 2**bit for bit, held in enumerate(holds.values())), np.zeros_like(years))
    _, examples, by_year = np.unique(signatures, return_index=True, return_inverse=True)
    return KindsOfYear(by_year, examples, holds)


@functools.lru_cache(maxsize=64)
def years_of(months: tuple[Month, ...]) -> Years:
    return Years(months)
