"""The exact distribution of an expression. Nothing here samples."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from bot.budget import check_size, spend
from bot.dice import quotients
from bot.dice.bounds import Survey, check_solvable
from bot.dice.quotients import DIVIDES_BY_ZERO, Quotients
from bot.dice.tree import COMPARISONS, ENDLESS, ROUNDINGS, Dice, Node, Number, Operation, Spans, divides, walk
from bot.dice.wording import notation
from bot.markdown import quoted
from bot.probability.binomial import negative_binomial_pmf
from bot.probability.distribution import (
    MOST_OUTCOMES,
    PAIR_SECONDS,
    Distribution,
    Values,
    combined,
    constant,
    highest,
    merged,
    mixture,
    ordering,
    uniform,
)
from bot.probability.keeping import kept_total
from bot.reply import Refusal

T = TypeVar("T")


@dataclass(frozen=True)
class Odds:
    distribution: Distribution
    depth: int  # the most explosions followed on a die, or in a pool that keeps among them; 0 if nothing explodes
    open_below: bool  # whether outcomes beyond the distribution's own are possible
    open_above: bool


def odds_of(root: Node) -> Odds:
    survey = check_solvable(root)
    found = endless = survey.bounds
    if survey.depths:
        _check_unfollowed_tails(root)
        endless = Survey(root, endless=True).bounds
    depth = max(survey.depths.values(), default=0)
    return Odds(_Solver(survey.depths).solve(root), depth, endless.low < found.low, endless.high > found.high)


def _check_unfollowed_tails(root: Node) -> None:
    """A zero divisor or a negative count may lie beyond where explosions are followed."""
    for node in walk(root):
        if isinstance(node, Dice) and not isinstance(node.count, Number):
            if Survey(node.count, endless=True).bounds.low < 0 <= Survey(node.count).bounds.low:
                raise _negative_count(node)
        elif isinstance(node, Operation) and node.name == "/":
            divisor = node.operands[1]
            if Survey(divisor, endless=True).bounds.spans(0) and not Survey(divisor).bounds.spans(0):
                raise Refusal(DIVIDES_BY_ZERO)


def _negative_count(dice: Dice) -> Refusal:
    return Refusal(f"The number of dice in {quoted(notation(dice))} can be negative, so it has no odds.")


def _quotient(a: Distribution, b: Distribution) -> Distribution:
    if not b.values.all():
        raise Refusal(DIVIDES_BY_ZERO)
    return combined(a, b, np.floor_divide)


_FOLDS: dict[str, Callable[[Distribution, Distribution], Distribution]] = {
    "max": highest,
    "min": lambda a, b: -highest(-a, -b),
}
_OPERATIONS: dict[str, Callable[..., Distribution]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a + -b,
    "*": lambda a, b: combined(a, b, np.multiply),
    "/": _quotient,
    "neg": lambda a: -a,
    "abs": lambda a: a.map(np.abs),
    **dict.fromkeys(("()", *ROUNDINGS), lambda a: a),
}


def _largest_first(solve: Callable[[Node], T], operands: Sequence[Node]) -> list[T]:
    """In their own order. Solved in that order, `a*(b*(c*…))` would hold one distribution for each bracket."""
    order = sorted(range(len(operands)), key=lambda place: -sum(1 for _ in walk(operands[place])))
    solved = {place: solve(operands[place]) for place in order}
    return [solved[place] for place in range(len(operands))]


class _Solver:
    def __init__(self, depths: Mapping[int, int]) -> None:
        self._depths = depths

    def solve(self, node: Node) -> Distribution:
        check_size((found := self._solved(node)).size, MOST_OUTCOMES, "outcomes")
        spend(found.size * PAIR_SECONDS)  # for whatever is done with it next
        return found

    def _solved(self, node: Node) -> Distribution:
        if isinstance(node, Number):
            return constant(node.value)
        if isinstance(node, Dice):
            return self._dice(node)
        if node.name in ROUNDINGS and divides(node.operands[0]):
            return self._exact(node.operands[0]).rounded(node.name)
        if node.name in _FOLDS:  # one operand at a time, as there may be hundreds
            return functools.reduce(_FOLDS[node.name], map(self.solve, node.operands))
        operands = _largest_first(self.solve, node.operands)
        if signs := COMPARISONS.get(node.name):
            return ordering(*operands).map(lambda sign: np.isin(sign, signs).astype(np.int64))
        return _OPERATIONS[node.name](*operands)

    def _exact(self, node: Node) -> Quotients:
        if isinstance(node, Number | Dice) or not divides(node):
            return Quotients.of(self.solve(node))
        if node.name in _FOLDS:
            return functools.reduce(
                lambda *pair: quotients.apply(node.name, pair), map(self._exact, node.operands)
            )
        return quotients.apply(node.name, _largest_first(self._exact, node.operands))

    def _dice(self, dice: Dice) -> Distribution:
        total = _totals(dice, self._depths.get(id(dice), 0))
        if isinstance(dice.count, Number):
            return total(dice.count.value)
        counts = self.solve(dice.count)
        if counts.low < 0:
            raise _negative_count(dice)
        totals: Iterator[Distribution] = map(total, counts.values.tolist())
        if not dice.trims:  # each adds a few dice to the last
            totals = itertools.accumulate(map(total, np.diff(counts.values, prepend=0).tolist()))
        return mixture(zip(counts.chances.tolist(), totals, strict=True))


def _totals(dice: Dice, depth: int) -> Callable[[int], Distribution]:
    """From a number of these dice to their total."""
    die = _settled_die(dice)
    if dice.trims_extra_dice:
        return functools.partial(_kept_among_extras, dice, die, depth)
    if dice.explode:
        die = _exploded(dice, die, depth)
    already_scored = bool(dice.explode) and not dice.compound
    scores = die.values if already_scored else _scores(dice, die.values)
    if dice.trims:
        return lambda count: kept_total(scores[::-1], die.chances[::-1], count, *dice.kept(count))
    return (die if scores is die.values else merged(scores, die.chances)).repeated


def _kept_among_extras(dice: Dice, die: Distribution, depth: int, count: int) -> Distribution:
    """Each chain ends in one die that did not explode, and every die that did ranks above all of those."""
    scores, chances = _scores(dice, die.values)[::-1], die.chances[::-1]
    explodes = _within(die.values, dice.explode)[::-1]

    def tier(faces: np.typing.NDArray[np.bool_]) -> Callable[[int, int, int], Distribution]:
        return functools.lru_cache(1)(
            functools.partial(kept_total, scores[faces], chances[faces] / chances[faces].sum())
        )

    upper, lower = tier(explodes), tier(~explodes)
    shares = negative_binomial_pmf(count, dice.explosion_chance(), depth if count else 0)
    windows = (dice.kept_in_tiers(count, exploded) for exploded in range(len(shares)))
    totals = (upper(*above) + lower(*below) for above, below in windows)
    return mixture(zip(shares.tolist(), totals, strict=True))


def _settled_die(dice: Dice) -> Distribution:
    runs = dice.settled_runs()
    if len(runs) == 1:
        return uniform(runs[0].low, runs[0].high)
    spend(sum(run.high - run.low for run in runs) * PAIR_SECONDS)
    values = np.concatenate([np.arange(run.low, run.high + 1) for run in runs])
    weights = np.repeat([float(run.weight) for run in runs], [run.high - run.low + 1 for run in runs])
    return Distribution(values, weights / weights.sum())


def _exploded(dice: Dice, die: Distribution, depth: int) -> Distribution:
    """One die with all that it sets off. The throw after `depth` explosions stands, whatever it shows."""
    values = die.values if dice.compound else _scores(dice, die.values)
    explodes = _within(die.values, dice.explode)
    going, stopping = (merged(values[part], die.chances[part]) for part in (explodes, ~explodes))
    chains = itertools.accumulate([going] * depth, initial=constant(0))
    last_throws = [*[stopping] * depth, merged(values, die.chances)]
    return mixture((1.0, last + chain) for last, chain in zip(last_throws, chains, strict=True))


def _scores(dice: Dice, values: Values) -> Values:
    if dice.least > -ENDLESS:
        values = np.maximum(values, dice.least)
    if dice.most < ENDLESS:
        values = np.minimum(values, dice.most)
    if dice.success:
        return _within(values, dice.success).astype(np.int64) - _within(values, dice.failure)
    return values


def _within(values: Values, spans: Spans) -> np.typing.NDArray[np.bool_]:
    inside = np.zeros(len(values), dtype=bool)
    for low, high in spans:
        spend()
        inside |= (values >= low) & (values <= high)
    return inside
