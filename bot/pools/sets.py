"""Matching sets of d10s: the One-Roll Engine, and Weapons of the Gods."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bot.budget import spend
from bot.probability.distribution import Distribution

ORE_FACES, WOTG_FACES = range(1, 11), range(10)


class Match(NamedTuple):
    width: int
    height: int

    @property
    def value(self) -> int:
        """As Weapons of the Gods reads it."""
        return 10 * self.width + self.height


@dataclass(frozen=True)
class SetPool:
    rolled: int
    hard: int = 0
    expert: tuple[int, ...] = ()
    wiggle: int = 0

    @property
    def fixed(self) -> list[int]:
        return [10] * self.hard + list(self.expert)

    @property
    def size(self) -> int:
        return self.rolled + len(self.fixed) + self.wiggle


def matches(faces: Iterable[int]) -> list[Match]:
    """Every face that shows, widest and then highest first. A width of 1 is a loose die."""
    return sorted((Match(width, height) for height, width in Counter(faces).items()), reverse=True)


def wiggle_choices(faces: Sequence[int], wiggle: int) -> list[Match]:
    """What the wiggle dice can make together, best first."""
    showing = Counter(faces)
    heights = {*showing, 10} if wiggle > 1 or not faces else {*showing}
    return sorted((Match(showing[height] + wiggle, height) for height in heights), reverse=True)


class SetOdds:
    """Counts rolls in whole numbers, so differences lose nothing. Wiggle dice go wherever they help."""

    def __init__(self, pool: SetPool, faces: range = ORE_FACES) -> None:
        self._pool, self._faces = pool, faces
        self._ways = functools.cache(self._count_ways)

    def at_least(self, width: int, height: int = 0) -> Fraction:
        """The chance of a set that is at least so wide and at least so high."""
        return 1 - self._within([width - 1 if face >= height else self._pool.size for face in self._faces])

    def widest(self) -> Distribution:
        widths = range(1, self._pool.size + 1)
        return _from_cumulative(widths, [1 - self.at_least(width + 1) for width in widths])

    def best_value(self) -> Distribution:
        every = [Match(width, height) for width in range(1, self._pool.size + 1) for height in self._faces]
        at_most = [self._within([width - (face > height) for face in self._faces]) for width, height in every]
        return _from_cumulative([match.value for match in every], at_most)

    def _within(self, widths: Sequence[int]) -> Fraction:
        """The chance that no face can be made wider than its limit."""
        spend()
        pool, fixed = self._pool, self._pool.fixed
        room = [
            min(pool.rolled, width - fixed.count(face) - pool.wiggle)
            for face, width in zip(self._faces, widths, strict=True)
        ]
        return Fraction(self._ways(pool.rolled, tuple(sorted(room))), len(room) ** pool.rolled)

    def _count_ways(self, dice: int, room: tuple[int, ...]) -> int:
        if not room or dice > sum(room):
            return int(not room and not dice)
        return sum(
            math.comb(dice, here) * self._ways(dice - here, room[1:])
            for here in range(min(dice, room[0]) + 1)
        )


def _from_cumulative(values: Sequence[int], at_most: Sequence[Fraction]) -> Distribution:
    steps = (after - before for before, after in itertools.pairwise([Fraction(0), *at_most]))
    chances = {value: float(step) for value, step in zip(values, steps, strict=True) if step}
    return Distribution(np.array(list(chances)), np.array(list(chances.values())))
