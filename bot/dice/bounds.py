"""What an expression can come to, however its dice fall, and how deep its explosions are followed."""

import bisect
import functools
import math
from typing import NamedTuple

from bot.budget import spend
from bot.dice import limits
from bot.dice.tree import COMPARISONS, ENDLESS, Dice, Expression, Node, Number, Run, walk, within
from bot.dice.wording import notation
from bot.markdown import quoted
from bot.reply import Refusal

_MOST_FOLLOWED = 2000


class Bounds(NamedTuple):
    low: int
    high: int

    def spans(self, value: int) -> bool:
        return self.low <= value <= self.high


class Survey:
    """With `endless`, explosions are followed for ever."""

    def __init__(self, root: Node, *, endless: bool = False) -> None:
        self.dice = 0  # the most that it starts with
        self.throws = 0.0  # on average, with that many
        self.depths: dict[int, int] = {}  # by id() of each exploding Dice node
        self.obstacle = ""  # the first reason why there can be no odds
        self._root, self._endless = root, endless
        self.bounds = self._bounds(root)

    def _bounds(self, node: Node) -> Bounds:
        if isinstance(node, Number):
            return Bounds(node.value, node.value)
        spend()
        if isinstance(node, Dice):
            low, high = self._dice(node)
        else:
            low, high = _after(node.name, list(map(self._bounds, node.operands)))
        if max(-low, high) > limits.LARGEST_NUMBER:
            self._obstruct(f"Its results can pass {limits.LARGEST_NUMBER:,}, the limit.")
        return Bounds(max(-ENDLESS, min(low, ENDLESS)), max(-ENDLESS, min(high, ENDLESS)))

    def _obstruct(self, reason: str) -> None:
        self.obstacle = self.obstacle or reason

    def _dice(self, dice: Dice) -> Bounds:
        fewest, most = (max(0, end) for end in self._bounds(dice.count))
        chance = dice.explosion_chance() if dice.explode else 0
        throws = (2 if dice.reroll_once else 1) / (1 - dice.reroll_chance() if dice.reroll else 1)
        self.dice += most
        self.throws += most * throws / (1 - chance)
        if dice.trims_extra_dice:
            return self._kept_among_extras(dice, fewest, most)
        depth = 0
        if dice.explode:
            depth = self._follow(
                dice, math.floor(math.log(self._allowance / max(most, 1)) / math.log(chance) + 1e-9)
            )
        ends = [score * dice.kept(count)[1] for score in _scores(dice, depth) for count in (fewest, most)]
        return Bounds(min(ends), max(ends))

    def _kept_among_extras(self, dice: Dice, fewest: int, most: int) -> Bounds:
        explodes = [within(run.low, dice.explode) for run in dice.settled_runs()]
        if explodes != sorted(explodes):
            self._obstruct(
                f"I can roll {quoted(notation(dice))}, but can compute odds for keeping or dropping among extra"
                " dice only if the highest faces are the ones that explode. Compounding (`!!`) works."
            )
        depth = self._follow(dice, _pool_depth(most, dice.explosion_chance(), self._allowance))
        # However rarely it happens, go on until exploded dice fill every place: the range depends on it.
        depth = self.depths[id(dice)] = max(depth, sum(number for _, number in dice.trims))
        first, last = dice.kept(fewest)[1], dice.kept(most + depth)[1]
        ends = [  # of the dice kept, all beyond `most` are ones that exploded
            score * min(keep, most) + exploded * max(0, keep - most)
            for score, exploded in zip(
                _scores(dice, 0), _score_ends(dice, _exploding_runs(dice)), strict=True
            )
            for keep in (first, min(most, last), last)
        ]
        return Bounds(min(ends), max(ends))

    @functools.cached_property
    def _allowance(self) -> float:
        """Each exploding term's share of the chance that may be left unfollowed."""
        terms = sum(isinstance(node, Dice) and bool(node.explode) for node in walk(self._root))
        return limits.LEFT_UNFOLLOWED / terms

    def _follow(self, dice: Dice, depth: int) -> int:
        depth = self.depths[id(dice)] = ENDLESS if self._endless else depth
        if depth > _MOST_FOLLOWED:
            self._obstruct(f"{quoted(notation(dice))} explodes too often for exact odds.")
        return depth


def check_rollable(expression: Expression) -> Survey:
    survey = Survey(expression.root)
    _check_dice(survey.dice * expression.repeats)
    if survey.throws * expression.repeats > limits.MOST_THROWS:
        raise Refusal(f"Its rerolls and explosions would take over {limits.MOST_THROWS:,} throws, the limit.")
    return survey


def check_solvable(root: Node) -> Survey:
    survey = Survey(root)
    _check_dice(survey.dice)
    if survey.obstacle:
        raise Refusal(survey.obstacle)
    return survey


def _check_dice(dice: int) -> None:
    if dice > limits.MOST_DICE:
        raise Refusal(f"That is too many dice: the limit is {limits.MOST_DICE:,} in a roll.")


def _scores(dice: Dice, depth: int) -> tuple[int, int]:
    """The least and the most that one die, with all that it sets off, adds to the total."""
    runs = dice.settled_runs()
    if dice.compound:
        exploding = _exploding_runs(dice)
        low, high = (
            runs[0].low + depth * min(0, exploding[0].low),
            runs[-1].high + depth * max(0, exploding[-1].high),
        )
        return _score_ends(dice, [Run(low, high, 1)])
    low, high = _score_ends(dice, runs)
    least, most = _score_ends(dice, _exploding_runs(dice)) if depth else (0, 0)
    return low + depth * min(0, least), high + depth * max(0, most)


def _pool_depth(count: int, chance: float, allowance: float) -> int:
    """A number of explosions that `count` dice reach together less often than `allowance`, by Chernoff's bound."""
    count = max(count, 1)

    def is_rare(explosions: int) -> bool:
        throws = count + explosions
        going, stopping = chance * throws / explosions, (1 - chance) * throws / count
        return going < 1 and explosions * math.log(going) + count * math.log(stopping) < math.log(allowance)

    return bisect.bisect_left(range(_MOST_FOLLOWED + 1), True, lo=1, key=is_rare)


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


def _after(name: str, operands: list[Bounds]) -> tuple[int, int]:
    a, b = operands[0], operands[-1]
    if name in COMPARISONS:
        signs = {-1: a.low < b.high, 0: a.low <= b.high and b.low <= a.high, 1: a.high > b.low}
        ends = [int(sign in COMPARISONS[name]) for sign, possible in signs.items() if possible]
    elif name == "*":
        ends = [x * y for x in a for y in b]
    elif name == "/":
        divisors = {y for y in (b.low, b.high, -1, 1) if y and b.low <= y <= b.high} or {1}
        ends = [rounded for x in a for y in divisors for rounded in (x // y, -(-x // y))]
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
