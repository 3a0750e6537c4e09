"""A table's die in Foundry's notation."""

from bot.dice.reading.parser import parse
from bot.dice.tree import ENDLESS, Dice, Die, Group, Node, Number, Operation, Pool, Spans
from bot.markdown import quoted
from bot.reply import Refusal

_SUMS = ("+", "-", "neg")


class _NoNotation(Exception):
    """A part of a die that Foundry cannot roll."""


def foundry_formula(die: str) -> str:
    try:
        return _written(parse(die).root)
    except _NoNotation:
        cause = (
            f"I can't write {quoted(die)} in Foundry's notation. Choose another `format`, or change the die."
        )
        raise Refusal(cause, option="format") from None


def _written(node: Node) -> str:
    match node:
        case Number(value=value):
            return str(value)
        case Operation(name="neg", operands=(inner,)):
            return f"-{_operand(inner, _SUMS)}"
        case Operation(name="//", operands=(left, right)):
            return f"floor({_written(Operation('/', (left, right)))})"
        case Operation(name="+" | "-", operands=(left, right)):
            return f"{_written(left)} {node.name} {_operand(right, _SUMS)}"
        case Operation(name="*" | "/", operands=(left, right)):
            return f"{_operand(left, _SUMS)} {node.name} {_operand(right, (*_SUMS, '*', '/'))}"
        case Operation(name="floor" | "ceil" | "abs" | "min" | "max"):
            return f"{node.name}({', '.join(map(_written, node.operands))})"
        case Group() if all(copies == Number(1) for copies in node.copies) and not node.failure:
            return f"{{{', '.join(map(_written, node.members))}}}{_kept_and_counted(node)}"
        case Dice(is_drawn=False, explode=()):
            return f"{_count(node.count)}d{_sides(node.die)}{_for_each_die(node)}{_kept_and_counted(node)}"
    raise _NoNotation


def _operand(node: Node, bracketed: tuple[str, ...]) -> str:
    text = _written(node)
    return f"({text})" if isinstance(node, Operation) and node.name in bracketed else text


def _count(node: Node) -> str:
    return str(node.value) if isinstance(node, Number) else f"({_written(node)})"


def _sides(die: Die) -> str:
    if die.text == "dF":
        return "F"
    sides = die.runs[-1].high
    if die.runs[0].low != 1 or die.weight != sides or any(run.weight != 1 for run in die.runs):
        raise _NoNotation
    return str(sides)


def _for_each_die(dice: Dice) -> str:
    """Foundry's `r` rolls again only once."""
    text = _modifier("rr", dice.reroll) + _modifier("r", dice.reroll_once)
    if dice.least > -ENDLESS:
        text += f"min{dice.least}"
    if dice.most < ENDLESS:
        text += f"max{dice.most}"
    return text


def _kept_and_counted(pool: Pool) -> str:
    if any(kind == "km" for kind, _ in pool.trims):
        raise _NoNotation
    trims = "".join(f"{kind}{number}" for kind, number in pool.trims)
    return trims + _modifier("cs", pool.success) + _modifier("df", pool.failure)


def _modifier(name: str, faces: Spans) -> str:
    match faces:
        case []:
            return ""
        case [(low, high)] if low == high:
            return f"{name}={low}"
        case [(low, high)] if high == ENDLESS and low >= 0:
            return f"{name}>={low}"
        case [(low, high)] if low == -ENDLESS and high >= 0:
            return f"{name}<={high}"
    raise _NoNotation
