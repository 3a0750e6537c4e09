"""Size up an expression before any work is done, so that what is too big is refused at once."""

import bisect
import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

from bot.dice import limits
from bot.dice.tree import (
    COMPARISONS,
    ENDLESS,
    ROUNDINGS,
    Dice,
    Expression,
    Node,
    Number,
    Operation,
    Run,
    divides,
    walk,
    within,
)
from bot.dice.wording import notation
from bot.markdown import quoted
from bot.probability.distribution import PAIR_COST
from bot.reply import Refusal

# Rough seconds on a modest core: one multiply-add of a convolution, and one call into numpy.
_STEP, _CALL = 3e-10, 3e-6
_MOST_PAIRS = 2_000_000  # held in memory at once
_MOST_FOLLOWED = 2000
_SAMPLED_DEPTHS = 30  # in estimating a pool that keeps among its extra dice


class Extent(NamedTuple):
    """Bounds on a node's outcomes, and on how many there are."""

    low: int
    high: int
    size: int

    @property
    def width(self) -> int:
        return self.high - self.low + 1

    def spans(self, value: int) -> bool:
        return self.low <= value <= self.high


@dataclass(frozen=True)
class Estimate:
    seconds: float
    dice: int
    depths: dict[int, int]  # by id() of each exploding Dice node: how many explosions are followed
    extent: Extent
    endless_extent: Extent  # were explosions followed for ever


def check_rollable(expression: Expression) -> int:
    """Returns the most dice that it starts with."""
    survey = _Survey(expression.root)
    survey.extent(expression.root)
    _check_dice(survey.dice * expression.repeats)
    if survey.throws * expression.repeats > limits.MOST_THROWS:
        raise Refusal(f"Its rerolls and explosions would take over {limits.MOST_THROWS:,} throws, the limit.")
    return survey.dice


def plan_odds(root: Node) -> Estimate:
    survey = _Survey(root)
    extent = survey.extent(root)
    _check_dice(survey.dice)
    if survey.obstacle:
        raise Refusal(survey.obstacle)
    if survey.seconds > limits.MOST_SECONDS:
        raise Refusal(
            "Exact odds for that would take too long: over the limit on work. Try fewer or smaller dice."
        )
    endless_extent = _Survey(root, endless=True).extent(root) if survey.depths else extent
    return Estimate(survey.seconds, survey.dice, survey.depths, extent, endless_extent)


def _check_dice(dice: int) -> None:
    if dice > limits.MOST_DICE:
        raise Refusal(f"That is too many dice: the limit is {limits.MOST_DICE:,} in a roll.")


class _Survey:
    """One walk over the tree, in step with what odds.py would do."""

    def __init__(self, root: Node, *, endless: bool = False) -> None:
        self.dice = 0
        self.throws = 0.0
        self.seconds = 0.0
        self.depths: dict[int, int] = {}
        self.obstacle = ""  # the first reason why there can be no odds
        self._root = root
        self._endless = endless

    def extent(self, node: Node, exact: bool = False) -> Extent:
        if isinstance(node, Number):
            return Extent(node.value, node.value, 1)
        if isinstance(node, Dice):
            extent, exact = self._dice(node), False
        else:
            rounds = node.name in ROUNDINGS and divides(node.operands[0])
            exact = exact and divides(node)
            operands = list(map(self.extent, node.operands, itertools.repeat(exact or rounds)))
            extent = self._operation(node, operands, exact)
        if not exact:  # fractions are not merged until they are rounded
            extent = extent._replace(size=min(extent.size, extent.width))
        if max(-extent.low, extent.high) > limits.LARGEST_NUMBER:
            self._obstruct(f"Its results can pass {limits.LARGEST_NUMBER:,}, the limit.")
        if extent.size > (_MOST_PAIRS if exact else limits.MOST_OUTCOMES):
            self._obstruct(
                f"That has too many outcomes for exact odds: the limit is {limits.MOST_OUTCOMES:,}."
            )
        return Extent(*(max(-ENDLESS, min(each, ENDLESS)) for each in extent))

    def _obstruct(self, reason: str) -> None:
        self.obstacle = self.obstacle or reason

    def _operation(self, node: Operation, operands: list[Extent], exact: bool) -> Extent:
        a, b, name = operands[0], operands[-1], node.name
        low, high = _bounds(name, operands)
        size = math.prod(each.size for each in operands)
        self.seconds += 5 * _CALL
        if exact or name in ("*", "/"):
            self._pairs(size)
        elif name in ("+", "-"):
            self._sum(a, b)
        else:
            size = sum(each.size for each in operands)
            self.seconds += min(size, ENDLESS) * len(operands) * PAIR_COST * _STEP
        return Extent(low, high, size)

    def _pairs(self, pairs: int) -> None:
        self.seconds += min(pairs, ENDLESS) * 2 * PAIR_COST * _STEP
        if pairs > _MOST_PAIRS:
            self._obstruct(f"That has too many combinations for exact odds: the limit is {_MOST_PAIRS:,}.")

    def _sum(self, a: Extent, b: Extent) -> None:
        if a.width * b.width > PAIR_COST * a.size * b.size:
            self._pairs(a.size * b.size)
        else:
            self.seconds += a.width * b.width * _STEP * (1 if a.size * b.size == a.width * b.width else 2)

    def _dice(self, dice: Dice) -> Extent:
        count = self.extent(dice.count)
        fewest, most = max(0, count.low), max(0, count.high)
        self.dice += most
        faces = self._one_die(dice, most)
        if fewest == most == 1 and not dice.suffix:
            return faces
        before = self.seconds
        total = (self._pool_with_extras if dice.trims_extra_dice else self._pool)(dice, faces, fewest, most)
        if count.size > 1:
            self.seconds += (self.seconds - before) * count.size / 2
            self._pairs(total.size * count.size // 2)
        return total._replace(size=total.size * count.size)

    def _pool(self, dice: Dice, faces: Extent, fewest: int, most: int) -> Extent:
        scores = _scores(dice, faces, self.depths.get(id(dice), 0))
        self._totalling(faces.size, scores, most, *dice.kept(most))
        return _total(dice, scores, fewest, most)

    def _pool_with_extras(self, dice: Dice, faces: Extent, fewest: int, most: int) -> Extent:
        explodes = [within(run.low, dice.explode) for run in dice.settled_runs()]
        if explodes != sorted(explodes):
            self._obstruct(
                f"I can roll {quoted(notation(dice))}, but can compute odds for keeping or dropping among extra"
                " dice only if the highest faces are the ones that explode. Compounding (`!!`) works."
            )
        depth = self._follow(dice, _pool_depth(most, dice.explosion_chance(), self._allowance()))
        # However rarely it happens, go on until exploded dice fill every place: the range depends on it.
        depth = self.depths[id(dice)] = max(depth, sum(number for _, number in dice.trims))
        scores = _scores(dice, faces, 0)
        total = _total_with_extras(dice, scores, fewest, most, depth)
        self._pairs(total.size * depth // 2)
        if self.obstacle:
            return total
        exploding = sum(run.high - run.low + 1 for run in _exploding_runs(dice))
        before, step = self.seconds, depth // _SAMPLED_DEPTHS + 1
        upper, lower = zip(
            *(dice.kept_in_tiers(most, each) for each in range(0, depth + 1, step)), strict=True
        )
        for window in set(lower):
            self._totalling(faces.size, scores, *window)
        for window in upper:
            self.seconds += 10 * _CALL * math.log2(window[2] + 4)
            if exploding > 1:
                self._totalling(exploding, scores, *window)
                self.seconds += total.width * min(total.width, most * scores.width) * _STEP / 4
        self.seconds += (self.seconds - before) * (step - 1)
        return total

    def _totalling(self, faces: int, scores: Extent, count: int, skip: int, keep: int) -> None:
        if 0 < keep < count:
            self._keeping(faces, scores.width, count, skip, keep)
            return
        before, width = self.seconds, keep * (scores.width - 1) + 1
        if keep > 1:
            half = Extent(0, width // 2, min(_sums(scores, keep), width // 2 + 1))
            self._sum(half, half)
        self.seconds += (self.seconds - before) / 3 + 6 * _CALL * math.log2(count + 1)

    def _keeping(self, faces: int, width: int, count: int, skip: int, keep: int) -> None:
        if skip and skip + keep < count:
            self._pairs((faces * count + keep * width) * (skip + keep) // 2)
            self.seconds += faces * (skip + keep + 2) ** 2 / 2 * (_CALL + 5 * keep * width * _STEP)
            return
        self._pairs(faces * count)
        if keep > 1:
            self._pairs(keep * width)
            self.seconds += faces * keep * (2 * _CALL + keep * width * (width / 6 + 20) * _STEP)

    def _one_die(self, dice: Dice, count: int) -> Extent:
        """Its value, before clamping and counting."""
        runs = dice.settled_runs()
        faces = Extent(runs[0].low, runs[-1].high, sum(run.high - run.low + 1 for run in runs))
        self.seconds += 5 * _CALL + faces.size * PAIR_COST * _STEP
        throws = 2.0 if dice.reroll_once else 1.0
        if dice.reroll:
            throws /= 1 - dice.reroll_chance()
        if dice.explode:
            throws /= 1 - dice.explosion_chance()
        if dice.explode and not dice.trims_extra_dice:
            faces = self._exploded(dice, faces, count)
        self.throws += throws * count
        return faces

    def _allowance(self) -> float:
        """Each exploding term's share of the chance that may be left unfollowed."""
        return limits.LEFT_UNFOLLOWED / sum(
            isinstance(node, Dice) and bool(node.explode) for node in walk(self._root)
        )

    def _follow(self, dice: Dice, depth: int) -> int:
        depth = self.depths[id(dice)] = ENDLESS if self._endless else depth
        if depth > _MOST_FOLLOWED:
            self._obstruct(f"{quoted(notation(dice))} explodes too often for exact odds.")
        return depth

    def _exploded(self, dice: Dice, faces: Extent, count: int) -> Extent:
        allowance = self._allowance() / max(count, 1)
        depth = self._follow(dice, math.floor(math.log(allowance) / math.log(dice.explosion_chance()) + 1e-9))
        runs = _exploding_runs(dice)
        low, high = faces.low + depth * min(0, runs[0].low), faces.high + depth * max(0, runs[-1].high)
        spread = depth * (runs[-1].high - runs[0].low) + 1
        self.seconds += depth * (10 * _CALL + spread * faces.width * 2 * _STEP * (spread > 1))
        self._pairs(depth * min(spread * faces.size, spread + faces.width))
        return Extent(low, high, min(high - low + 1, (depth + 1) * spread * faces.size))


def _pool_depth(count: int, chance: float, allowance: float) -> int:
    """A number of explosions that `count` dice reach together less often than `allowance`, by Chernoff's bound."""
    count = max(count, 1)

    def is_rare(explosions: int) -> bool:
        throws = count + explosions
        going, stopping = chance * throws / explosions, (1 - chance) * throws / count
        return going < 1 and explosions * math.log(going) + count * math.log(stopping) < math.log(allowance)

    return bisect.bisect_left(range(_MOST_FOLLOWED + 1), True, lo=1, key=is_rare)


def _total(dice: Dice, scores: Extent, fewest: int, most: int) -> Extent:
    keeps = dice.kept(fewest)[1], dice.kept(most)[1]
    ends = [score * keep for score in scores[:2] for keep in keeps]
    return Extent(min(ends), max(ends), min(_sums(scores, keeps[1]), max(ends) - min(ends) + 1))


def _total_with_extras(dice: Dice, scores: Extent, fewest: int, most: int, depth: int) -> Extent:
    """Of the dice kept, all beyond `most` are ones that exploded."""
    first, last = dice.kept(fewest)[1], dice.kept(most + depth)[1]
    ends = [
        score * min(keep, most) + exploded * max(0, keep - most)
        for score, exploded in zip(scores[:2], _score_ends(dice, _exploding_runs(dice)), strict=True)
        for keep in (first, min(most, last), last)
    ]
    return Extent(
        min(ends), max(ends), min(_sums(scores, last) * (last - first + 1), max(ends) - min(ends) + 1)
    )


def _sums(scores: Extent, count: int) -> int:
    """How many totals `count` dice can have. Sparse faces have no more than there are ways to choose them."""
    choices = math.comb(count + scores.size - 1, count) if min(count, scores.size) < 30 else ENDLESS
    return min(choices, count * (scores.width - 1) + 1)


def _scores(dice: Dice, faces: Extent, depth: int) -> Extent:
    """What one die, with all that it sets off, adds to the total."""
    if not dice.success and (dice.least, dice.most) == (-ENDLESS, ENDLESS):
        return faces
    low, high = _score_ends(dice, [Run(faces.low, faces.high, 1)] if dice.compound else dice.settled_runs())
    if depth and not dice.compound:
        least, most = _score_ends(dice, _exploding_runs(dice))
        low, high = low + depth * min(0, least), high + depth * max(0, most)
    return Extent(low, high, high - low + 1 if dice.success else min(faces.size, high - low + 1))


def _exploding_runs(dice: Dice) -> list[Run]:
    return [run for run in dice.settled_runs() if within(run.low, dice.explode)]


def _score_ends(dice: Dice, runs: list[Run]) -> tuple[int, int]:
    """The least and the most that one of these faces can add to the total."""
    edges = {edge for low, high in dice.success + dice.failure for edge in (low, high + 1)}
    faces = []
    for run in runs:
        low, high = (min(max(end, dice.least), dice.most) for end in (run.low, run.high))
        faces += [low, high, *(edge for edge in edges if low < edge < high)]
    if dice.success:
        faces = [within(face, dice.success) - within(face, dice.failure) for face in faces]
    return min(faces), max(faces)


def _bounds(name: str, operands: list[Extent]) -> tuple[int, int]:
    a, b = operands[0], operands[-1]
    if name in COMPARISONS:
        signs = {-1: a.low < b.high, 0: a.low <= b.high and b.low <= a.high, 1: a.high > b.low}
        ends = [int(sign in COMPARISONS[name]) for sign, possible in signs.items() if possible]
    elif name == "*":
        ends = [x * y for x in a[:2] for y in b[:2]]
    elif name == "/":
        divisors = {y for y in (b.low, b.high, -1, 1) if y and b.low <= y <= b.high} or {1}
        ends = [rounded for x in a[:2] for y in divisors for rounded in (x // y, -(-x // y))]
    elif name in ("min", "max"):
        pick = min if name == "min" else max
        ends = [pick(each.low for each in operands), pick(each.high for each in operands)]
    else:
        ends = {
            "+": [a.low + b.low, a.high + b.high],
            "-": [a.low - b.high, a.high - b.low],
            "neg": [-a.high, -a.low],
            "abs": [max(a.low, -a.high, 0), max(-a.low, a.high)],
        }.get(name, [a.low, a.high])
    return min(ends), max(ends)
