"""The distribution of a bound tree. Independent parts are convolved; names that are used twice go in a frame."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeGuard

import numpy as np

from bot.budget import check_size, spend
from bot.dice.bounds import Survey, check_solvable
from bot.dice.looks import Ask, has_a_name
from bot.dice.odds.frames import CERTAIN, Frame, Ways, no_odds
from bot.dice.odds.plans import arguments_of, ask_of, plain_looks
from bot.dice.odds.pool_solver import PoolSolver, negative_count
from bot.dice.odds.totals import Worth
from bot.dice.operators import FOLDED, OPERATORS, is_undefined
from bot.dice.tree import (
    COMPARISONS,
    Branch,
    Dice,
    Let,
    Look,
    Node,
    Number,
    Operation,
    Variable,
    divides,
    walk,
)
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
)

_ROWS_WORTH_MERGING = 500


@dataclass(frozen=True)
class Odds:
    distribution: Distribution
    depth: int = 0  # the most explosions followed on a die, or in a pool that keeps among them
    is_cut: bool = False  # whether explosions or rounds could go on past where they were followed
    open_below: bool = False  # whether outcomes beyond the distribution's own are possible
    open_above: bool = False
    is_range_known: bool = True  # if not, an end that is called open only may be


def odds_of(root: Node) -> Odds:
    survey = check_solvable(root)
    if not (survey.depths or survey.has_endless_rounds):
        return Odds(_Solver({}).solve(root, CERTAIN))
    endless = Survey(root, endless=True)
    _check_unfollowed_tails(survey, endless)
    (low, high), depth = survey.bounds, max(survey.depths.values(), default=0)
    found = _Solver(survey.depths).solve(root, CERTAIN)
    return Odds(
        found,
        depth,
        True,
        endless.bounds.low < low,
        endless.bounds.high > high,
        all(map(_has_tight_bounds, walk(root))),
    )


def _has_tight_bounds(node: Node) -> bool:
    return not isinstance(node, Let | Branch | Look) and getattr(node, "name", "") != "%"


def _check_unfollowed_tails(survey: Survey, endless: Survey) -> None:
    """A zero divisor or a negative count may lie beyond where explosions are followed."""
    for (node, followed), (_, whole) in zip(survey.risks, endless.risks, strict=True):
        spoiler = 0 if isinstance(node, Operation) and node.name != "**" else -1
        if whole.spans(spoiler) and not followed.spans(spoiler):
            raise no_odds(node.name) if isinstance(node, Operation) else negative_count(node)


# Quicker ways than trying every pair, for two independent operands.
_SHORTCUTS: Mapping[str, Callable[[Distribution, Distribution], Distribution]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a + -b,
    "max": highest,
    "min": lambda a, b: -highest(-a, -b),
}


def _applied(name: str, a: Distribution, b: Distribution | None = None) -> Distribution:
    operate = OPERATORS[name]
    if b is None:
        return a.map(operate)
    if name in _SHORTCUTS:
        return _SHORTCUTS[name](a, b)
    if np.any(is_undefined(name, b.values)):
        raise no_odds(name)
    if b.size == 1:
        return merged(operate(a.values, b.low), a.chances * b.chances[0])
    return (
        ordering(a, b).map(lambda sign: operate(sign, 0)) if name in COMPARISONS else combined(a, b, operate)
    )


class _Solver(PoolSolver):
    """A distribution's chances add up to those of the frame that it was solved in."""

    def __init__(self, depths: Mapping[int, int]) -> None:
        super().__init__(depths)
        self._closed: dict[int, tuple[Node, Distribution]] = {}  # parts with no names, met in row after row
        self._serials = itertools.count()

    def solve(self, node: Node, frame: Frame) -> Distribution:
        if isinstance(node, Number):
            found = constant(node.value).scaled(frame.chances.sum())
        elif not node.is_random:
            found = merged(frame.values(node), frame.chances)
        elif frame.columns and not node.needs:
            found = self._once(node).scaled(frame.chances.sum())
        elif isinstance(node, Let):
            found = self._let(node, frame)
        elif isinstance(node, Branch):
            found = self._branch(node, frame)
        elif type(node) is Operation and node.name in OPERATORS:
            found = self._operation(node, frame)
        elif isinstance(node, Look) and has_a_name(node.pools):
            found = self._look_at_a_name(node, frame)
        elif frame.size > 1 and (added := _as_added_dice(node)):
            found = self._added_dice(*added, frame)
        elif frame is CERTAIN:
            found = self._in_one_row(node, frame)
        else:
            rows = frame.narrowed(node.needs).rows()
            found = mixture((chance, self._in_one_row(node, row)) for chance, row in rows)
        check_size(found.size, MOST_OUTCOMES, "outcomes")
        spend(found.size * PAIR_SECONDS)  # for whatever is done with it next
        return found

    def _once(self, node: Node) -> Distribution:
        if id(node) in self._closed:
            return self._closed[id(node)][1]
        found = self.solve(node, CERTAIN)
        if sum(each.size for _, each in self._closed.values()) + found.size <= MOST_OUTCOMES:
            self._closed[id(node)] = node, found
        return found

    def _operation(self, node: Operation, frame: Frame) -> Distribution:
        if any(map(divides, node.operands)) or (frame.size > 1 and _joins_names(node)):
            frame, node = self._hoisted(node, frame.narrowed(node.needs))
            values, frame = frame.values(node), frame.only(())  # its columns are as large as the values
            return merged(values, frame.chances)
        # The operands are independent. One is solved in the frame, and the rest as if it were certain.
        certain = frame.part(slice(1), CERTAIN.chances) if frame.columns else CERTAIN
        place = next((place for place, each in enumerate(node.operands) if each.needs), 0)
        frames = [frame if each == place else certain for each in range(len(node.operands))]
        if node.name in FOLDED:  # one operand at a time, as there may be hundreds
            return functools.reduce(_SHORTCUTS[node.name], map(self.solve, node.operands, frames))
        # Solved in their own order, `a*(b*(c*…))` would hold one distribution for each bracket.
        step = -1 if isinstance(node.operands[-1], Operation) and _is_larger(*node.operands[::-1]) else 1
        return _applied(node.name, *list(map(self.solve, node.operands[::step], frames[::step]))[::step])

    def _hoisted(self, node: Operation, frame: Frame) -> tuple[Frame, Operation]:
        """Each operand with dice becomes a column, except that a fraction's own operands do."""
        operands = []
        for operand in node.operands:
            if operand.is_random and isinstance(operand, Operation) and divides(operand):
                frame, operand = self._hoisted(operand, frame)
            elif operand.is_random:
                frame, operand = self._as_column(operand, frame)
            operands.append(operand)
        return frame, node.with_children(operands)

    def _as_column(self, node: Node, frame: Frame) -> tuple[Frame, Node]:
        return self._with_number(name := f"#{next(self._serials)}", node, frame), Variable(name)

    def _with_number(self, name: str, node: Node, frame: Frame) -> Frame:
        if not node.is_random:
            return frame.with_column(name, frame.values(node))
        if frame.size > 1 and node.needs and isinstance(node, Branch) and not node.test.is_random:
            sides = _sides(node, frame.values(node.test), frame)
            return frame.rejoined(name, (self._with_number(name, *side) for side in sides))
        if frame.size > 1 and _joins_names(node):
            wider, plain = self._hoisted(node, frame)
            return wider.with_column(name, wider.values(plain)).only([*frame.columns, name])

        def ways_in(row: Frame) -> Ways:
            found = self.solve(node, row) if node.needs else self._once(node)
            return Ways(found.values, found.chances)

        return frame.joined(name, node.needs, ways_in)

    def _branch(self, node: Branch, frame: Frame) -> Distribution:
        frame, test = frame.only(node.needs), node.test
        if test.is_random:
            frame, test = self._as_column(test, frame.narrowed(node.needs))
        return mixture((1.0, self.solve(*side)) for side in _sides(node, frame.values(test), frame))

    def _let(self, let: Let, frame: Frame) -> Distribution:
        if let.name not in let.body.needs:
            return self.solve(let.body, frame)
        frame = frame.narrowed(let.needs) if frame.size > _ROWS_WORTH_MERGING else frame.only(let.needs)
        if let.holds != "pool" and let.body.needs == {let.name}:  # nothing else need be remembered
            found = self.solve(let.value, frame)
            return self.solve(let.body, Frame(found.chances, {let.name: found.values}))
        if let.holds != "pool":
            return self.solve(let.body, self._with_number(let.name, let.value, frame))
        if looks := plain_looks(let, frame.columns):
            needs = let.value.needs.union(*(each.needs for each in arguments_of(looks)))
            return self.solve(
                let.body, frame.joined(let.name, needs, functools.partial(self._answers, let, looks))
            )
        if isinstance(inner := let.body, Let) and _is_a_number(inner) and let.name not in inner.value.needs:
            # Known first, a number such as a target spares listing every hand.
            return self.solve(
                inner.with_children([inner.value, let.with_children([let.value, inner.body])]), frame
            )
        frame, pool = self._with_hands(let.value, frame, let.name)
        if not isinstance(pool, Variable):
            frame = frame.joined(let.name, pool.needs, lambda row: Ways(row.hands(pool), row.chances))
        return self.solve(let.body, frame)

    def _with_hands(self, pool: Node, frame: Frame, name: str = "") -> tuple[Frame, Node]:
        """With a column for every hand of each part that has no name yet."""
        if isinstance(pool, Variable):
            return frame, pool
        if has_a_name([pool]):
            frame, a = self._with_hands(pool.children[0], frame)
            frame, b = self._with_hands(pool.children[1], frame)
            return frame, pool.with_children([a, b])
        name = name or f"#{next(self._serials)}"
        return frame.joined(name, pool.needs, functools.partial(self._every_hand, pool)), Variable(name)

    def _look_at_a_name(self, look: Look, frame: Frame) -> Distribution:
        frame, operands = frame.narrowed(look.needs), []
        for place, operand in enumerate(look.operands):
            frame, operand = (self._with_hands if place < len(look.pools) else self._as_column)(
                operand, frame
            )
            operands.append(operand)
        return merged(frame.values(look.with_children(operands)), frame.chances)

    def _answers(self, let: Let, looks: Sequence[Operation], row: Frame) -> Ways:
        asks = [ask_of(look, row) for look in looks]
        if len(distinct := list(dict.fromkeys(asks))) == 1:
            found = self._one_answer([let.value], asks[0], row)
            columns, chances = [found.values], found.chances
        else:
            columns, chances = self._joint_answers([let.value], distinct, row)
        return Ways(
            {id(look): columns[distinct.index(ask)] for look, ask in zip(looks, asks, strict=True)}, chances
        )


def _sides(branch: Branch, test: Values, frame: Frame) -> Iterator[tuple[Node, Frame]]:
    """Those that some row takes, each with those rows."""
    for side, rows in ((branch.yes, test != 0), (branch.no, test == 0)):
        if rows.any():
            yield side, frame.part(rows)


def _joins_names(node: Node) -> TypeGuard[Operation]:
    """Whether it is an operator whose operands may depend on one another."""
    is_an_operator = type(node) is Operation and node.name in OPERATORS
    return is_an_operator and sum(bool(each.needs) for each in node.children) > 1


def _is_larger(a: Node, b: Node | None = None) -> bool:
    return b is not None and any(each is None for _, each in itertools.zip_longest(walk(a), walk(b)))


def _is_a_number(let: Let) -> bool:
    return let.holds != "pool" or {look.name for look in plain_looks(let, ())} == {"score"}


def _as_added_dice(node: Node) -> tuple[Dice, Worth] | None:
    """If it adds up plain dice, so that only their number can depend on names."""
    match node:
        case Dice(is_drawn=False):
            return node, Ask("score", node.scoring).per_die
        case Look("count", (Dice(is_drawn=False) as dice, Number(target)), sign):
            return dice, Ask("count", sign, target).per_die
    return None
