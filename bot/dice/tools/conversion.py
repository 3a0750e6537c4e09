"""Look-up tables that get one roll from another."""

import heapq
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from bot.probability.distribution import Distribution

MOST_READINGS = 10**7
MOST_UNEVEN_READINGS = 1300  # these are placed one by one
_SCALES_TRIED = 60


@dataclass(frozen=True)
class Conversion:
    """Readings of the dice in hand are numbered in dictionary order, from 0."""

    readings: list[Sequence[int]]  # for each wanted outcome
    rerolled: Sequence[int]
    throws: int  # for one reading
    chances: list[float]
    reroll_chance: float
    max_error: float

    @property
    def exact(self) -> bool:
        return self.max_error == 0

    @property
    def expected_throws(self) -> float:
        return self.throws / (1 - self.reroll_chance)


def whole_weights(wanted: Distribution) -> list[int] | None:
    """The smallest whole numbers in the proportion of its chances, if they are small enough to use."""
    chances = wanted.chances.tolist()
    fractions = [Fraction(chance).limit_denominator(MOST_READINGS) for chance in chances]
    total = math.lcm(*(fraction.denominator for fraction in fractions))
    close = all(math.isclose(a, b, rel_tol=1e-12) for a, b in zip(fractions, chances, strict=True))
    if total > MOST_READINGS or not (close and all(fractions) and sum(fractions) == 1):
        return None
    return [int(fraction * total) for fraction in fractions]


def fits(faces: Sequence[int], dice: int) -> bool:
    """Whether a table over this many dice is small enough to work out."""
    return bool(len(faces) ** dice <= (MOST_READINGS if len(set(faces)) == 1 else MOST_UNEVEN_READINGS))


def exact_table(wanted: Distribution, faces: Sequence[int], dice: int, throws: int) -> Conversion | None:
    """`faces` holds each face's weight, and one throw is `dice` of them, told apart."""
    if (shares := whole_weights(wanted)) is None:
        return None
    count, total = len(faces) ** (dice * throws), sum(shares)
    if len(set(faces)) == 1:
        if not (scale := count // total):
            return None
        readings = _in_runs([share * scale for share in shares])
        return Conversion(
            readings, range(scale * total, count), throws, wanted.chances.tolist(), count % total / count, 0
        )
    weights = _reading_weights(faces, dice * throws)
    largest = sum(weights) // total
    scales = {*range(largest, max(0, largest - _SCALES_TRIED), -1), *(w for w in weights if w <= largest)}
    for scale in sorted(scales, reverse=True):
        readings, rerolled, short = _dealt(weights, [share * scale for share in shares], may_overfill=False)
        if not any(short):
            reroll_chance = 1 - scale * total / sum(weights)
            return Conversion(readings, rerolled, throws, wanted.chances.tolist(), reroll_chance, 0)
    return None


def closest_table(wanted: Distribution, faces: Sequence[int], dice: int, throws: int) -> Conversion:
    """With no rerolls. On an even die no table has a smaller worst error; otherwise this is greedy."""
    chances = wanted.chances.tolist()
    if len(set(faces)) == 1:
        count = len(faces) ** (dice * throws)
        sizes = [math.floor(chance * count) for chance in chances]
        by_remainder = sorted(range(len(sizes)), key=lambda place: sizes[place] - chances[place] * count)
        for place in by_remainder[: count - sum(sizes)]:
            sizes[place] += 1
        readings, got = _in_runs(sizes), [size / count for size in sizes]
    else:
        weights = _reading_weights(faces, dice * throws)
        readings, _, _ = _dealt(weights, [chance * sum(weights) for chance in chances], may_overfill=True)
        got = [sum(weights[reading] for reading in each) / sum(weights) for each in readings]
    error = max(abs(a - b) for a, b in zip(got, chances, strict=True))
    return Conversion(readings, (), throws, got, 0.0, max(error, math.ulp(0.0)))


def fewest_exact(wanted: Distribution, faces: Sequence[int], dice: int) -> Conversion | None:
    for throws in itertools.takewhile(lambda throws: fits(faces, dice * throws), itertools.count(1)):
        if table := exact_table(wanted, faces, dice, throws):
            return table
    return None


def usual_table(wanted: Distribution, faces: Sequence[int], dice: int) -> Conversion:
    """One throw, if it has a reading for each outcome; else as many as make it exact, or make enough."""
    enough = next(throws for throws in itertools.count(1) if len(faces) ** (dice * throws) >= wanted.size)
    if enough == 1 and len(set(faces)) == 1:
        exact = exact_table(wanted, faces, dice, 1)
    else:
        exact = fewest_exact(wanted, faces, dice)
    return exact or closest_table(wanted, faces, dice, enough)


def _in_runs(sizes: list[int]) -> list[Sequence[int]]:
    return [range(*ends) for ends in itertools.pairwise([0, *itertools.accumulate(sizes)])]


def _reading_weights(faces: Sequence[int], dice: int) -> list[int]:
    return [math.prod(reading) for reading in itertools.product(faces, repeat=dice)]


def _dealt(
    weights: list[int], targets: Sequence[float], *, may_overfill: bool
) -> tuple[list[Sequence[int]], list[int], list[float]]:
    """Give each reading, heaviest first, to the outcome that lacks most. Also returns what each lacks."""
    readings: list[list[int]] = [[] for _ in targets]
    unused = []
    lacking = [(-target, place) for place, target in enumerate(targets)]
    heapq.heapify(lacking)
    for reading in sorted(range(len(weights)), key=lambda each: -weights[each]):
        lack, place = lacking[0]
        if may_overfill or weights[reading] <= -lack:
            readings[place].append(reading)
            heapq.heapreplace(lacking, (lack + weights[reading], place))
        else:
            unused.append(reading)
    return [sorted(each) for each in readings], sorted(unused), [lack for lack, _ in lacking]
