"""Roll an expression, and keep every die for showing."""

import bisect
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from bot.budget import foresee, spend
from bot.dice import limits
from bot.dice.bounds import check_rollable
from bot.dice.tree import COMPARISONS, ROUNDINGS, Dice, Die, Expression, Node, Number, Operation, within
from bot.probability.source import DiceSource
from bot.reply import Refusal

Exact = int | Fraction

_THROW_SECONDS = 2e-6
_RUNAWAY_THROWS = 20 * limits.MOST_THROWS  # a backstop: the average is checked before rolling
_ARITHMETIC: dict[str, Callable[..., Exact]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "neg": lambda a: -a,
    "()": lambda a: a,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda a: math.floor(a + Fraction(1, 2)),
}


@dataclass(slots=True)
class Throw:
    face: int
    rerolled: tuple[int, ...] = ()  # the faces that it replaced
    exploded: bool = False


@dataclass(slots=True)
class RolledDie:
    throws: list[Throw]  # several, if it compounded
    is_extra: bool = False
    value: int = 0  # after clamping
    score: int = 0
    kept: bool = True


@dataclass
class Roll:
    total: int = 0
    compared: Sequence[Exact] = ()  # the two sides of the last comparison
    dice: dict[int, list[RolledDie]] = field(default_factory=dict)  # by id() of the Dice node


def roll(expression: Expression, source: DiceSource) -> list[Roll]:
    check_rollable(expression)
    return [_Roller(source).roll(expression.root) for _ in range(expression.repeats)]


def roll_totals(root: Node, count: int, source: DiceSource) -> list[int]:
    foresee(check_rollable(Expression(root)).throws * count * _THROW_SECONDS)
    return [_Roller(source).roll(root).total for _ in range(count)]


class _Roller:
    def __init__(self, source: DiceSource) -> None:
        self._source = source
        self._roll = Roll()
        self._throws = 0

    def roll(self, root: Node) -> Roll:
        spend()
        self._roll.total = int(self._value(root))
        return self._roll

    def _value(self, node: Node, exact: bool = False) -> Exact:
        """`exact` holds inside a rounding function, where a quotient keeps its fraction."""
        if isinstance(node, Number):
            return node.value
        if isinstance(node, Dice):
            value: Exact = self._dice(node)
        else:
            exact_inside = exact or node.name in ROUNDINGS
            operands = list(map(self._value, node.operands, itertools.repeat(exact_inside)))
            value = self._apply(node, operands, exact)
        if not -limits.LARGEST_NUMBER <= value <= limits.LARGEST_NUMBER:
            raise Refusal(f"The result is too large: the limit is {limits.LARGEST_NUMBER:,}.")
        return value

    def _apply(self, node: Operation, operands: list[Exact], exact: bool) -> Exact:
        if node.name in _ARITHMETIC:
            return _ARITHMETIC[node.name](*operands)
        left, right = operands
        if node.name in COMPARISONS:
            self._roll.compared = operands
            return int((left > right) - (left < right) in COMPARISONS[node.name])
        if not right:
            raise Refusal("That roll divided by zero. Guard the divisor, as in `d20/max(1, d4-1)`.")
        return Fraction(left, right) if exact else left // right

    def _dice(self, dice: Dice) -> int:
        count = int(self._value(dice.count))
        if not 0 <= count <= limits.MOST_DICE:
            raise Refusal(f"That came to {count:,} dice, and a roll takes 0 to {limits.MOST_DICE:,}.")
        chains = self._chains(dice, count)
        if dice.compound:
            rolled = [RolledDie(chain) for chain in chains]
        else:
            rolled = [RolledDie([throw], place > 0) for chain in chains for place, throw in enumerate(chain)]
        spend(len(rolled) * len(dice.success + dice.failure) * 1e-7)
        for die in rolled:
            die.score = die.value = min(max(sum(throw.face for throw in die.throws), dice.least), dice.most)
            if dice.success:
                die.score = within(die.value, dice.success) - within(die.value, dice.failure)
        if dice.trims:
            skip, keep = dice.kept(len(rolled))
            ranked = sorted(rolled, key=lambda die: -die.value)
            for die in ranked[:skip] + ranked[skip + keep :]:
                die.kept = False
        self._roll.dice[id(dice)] = rolled
        return sum(die.score for die in rolled if die.kept)

    def _chains(self, dice: Dice, count: int) -> list[list[Throw]]:
        """Each first throw, with the throws that it set off."""
        chains: list[list[Throw]] = [[] for _ in range(count)]
        growing = chains
        while growing:
            throws = [Throw(face) for face in self._faces(dice.die, len(growing))]
            self._reroll(dice, throws)
            for chain, throw in zip(growing, throws, strict=True):
                throw.exploded = bool(dice.explode) and within(throw.face, dice.explode)
                chain.append(throw)
            growing = [chain for chain in growing if chain[-1].exploded]
        return chains

    def _reroll(self, dice: Dice, throws: list[Throw]) -> None:
        if dice.reroll:
            self._reroll_until_allowed(dice, throws)
        if dice.reroll_once:
            again = [throw for throw in throws if within(throw.face, dice.reroll_once)]
            self._replace(dice.die, again)
            self._reroll_until_allowed(dice, again)

    def _reroll_until_allowed(self, dice: Dice, throws: list[Throw]) -> None:
        while throws := [throw for throw in throws if within(throw.face, dice.reroll)]:
            self._replace(dice.die, throws)

    def _replace(self, die: Die, throws: list[Throw]) -> None:
        for throw, face in zip(throws, self._faces(die, len(throws)), strict=True):
            throw.face, throw.rerolled = face, (*throw.rerolled[-2:], throw.face)  # the last three will do

    def _faces(self, die: Die, count: int) -> list[int]:
        spend(count * _THROW_SECONDS)
        self._throws += count
        if self._throws > _RUNAWAY_THROWS:
            raise Refusal(f"The dice were still rolling after {_RUNAWAY_THROWS:,} throws, so I stopped.")
        first = die.runs[0]
        if len(die.runs) == 1:
            return [face + first.low - 1 for face in self._source.rolls(first.high - first.low + 1, count)]
        ends = list(itertools.accumulate(run.weight for run in die.runs))  # listed faces: one to a run
        return [die.runs[bisect.bisect_left(ends, mark)].low for mark in self._source.rolls(ends[-1], count)]
