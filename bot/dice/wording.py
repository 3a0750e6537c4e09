"""How an expression was read, as notation and in words."""

from collections.abc import Callable, Sequence

from bot.dice.tree import ENDLESS, ROUNDINGS, Dice, Expression, Node, Number, Operation, Spans, divides, walk
from bot.markdown import quoted, shortened
from bot.render.text import listed

SIGNS = {
    "+": "+",
    "-": "−",
    "*": "×",
    "/": "/",
    "<": "<",
    "<=": "≤",
    "=": "=",
    ">=": "≥",
    ">": ">",
    "!=": "≠",
}
_TRIMS = {
    "kh": "keep the highest",
    "kl": "keep the lowest",
    "dh": "drop the highest",
    "dl": "drop the lowest",
}
_ROUNDED = {"floor": "down", "ceil": "up", "round": "to the nearest, halves up"}
_MOST_NOTES = 5
_LONGEST_ECHO = 200


def notation(node: Node, dice_text: Callable[[Dice], str] | None = None) -> str:
    """Text that reads back as the same tree, unless `dice_text` stands in for the dice."""
    if isinstance(node, Number):
        return str(node.value)
    if isinstance(node, Dice):
        if dice_text:
            return dice_text(node)
        return ("" if node.count == Number(1) else notation(node.count)) + node.die.text + node.suffix
    parts = [notation(operand, dice_text) for operand in node.operands]
    if node.name in SIGNS:
        return f" {SIGNS[node.name]} ".join(parts)
    return f"−{parts[0]}" if node.name == "neg" else f"{node.name.strip('()')}({', '.join(parts)})"


def name_of(expression: Expression, length: int = 30) -> str:
    return shortened(expression.label or notation(expression.root), length)


def how_it_was_read(expression: Expression) -> str:
    notes = list(dict.fromkeys(_notes(expression)))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = ["and so on"]
    times = f", {expression.repeats} times" if expression.repeats > 1 else ""
    details = f": {'; '.join(shortened(note, 120) for note in notes)}" if notes else ""
    text = f"Read as {quoted(notation(expression.root), _LONGEST_ECHO)}{times}{details}."
    if (comparison := expression.comparison) and any(map(_is_a_pool, comparison.operands)):
        text += " To count dice instead, use `t`, as in `5d10t8`."
    return text


def _is_a_pool(node: Node) -> bool:
    return isinstance(node, Dice) and node.count != Number(1) and not (node.success or node.trims)


def _notes(expression: Expression) -> Sequence[str]:
    nodes = list(walk(expression.root))
    terms = [node for node in nodes if isinstance(node, Dice)]
    notes = [
        f"{shortened(notation(term), 30)}: {steps}"
        if len(terms) > 1 and term is not expression.root
        else steps
        for term in terms
        if (steps := ", ".join(_steps(term)))
    ]
    rounded = [
        n for n in nodes if isinstance(n, Operation) and n.name in ROUNDINGS and divides(n.operands[0])
    ]
    notes += [f"{node.name}() rounds the exact quotient {_ROUNDED[node.name]}" for node in rounded]
    if divides(expression.root):
        notes.append("each / rounds down")
    if expression.comparison:
        notes.append("compares the total")
    return notes


def _steps(dice: Dice) -> Sequence[str]:
    grows = "into the same die" if dice.compound else "into extra dice"
    steps = [
        dice.die.text == "d%" and "1 to 100",
        dice.die.text == "dF" and "each die is −1, 0 or +1",
        not isinstance(dice.count, Number) and "roll how many dice first",
        dice.reroll and f"keep rerolling {_faces(dice.reroll)}",
        dice.reroll_once and f"reroll {_faces(dice.reroll_once)} once",
        dice.explode and f"explode on {_faces(dice.explode)} {grows}",
        dice.least > -ENDLESS and f"each die at least {dice.least}",
        dice.most < ENDLESS and f"each die at most {dice.most}",
        *(f"{_TRIMS[kind]} {number}".removesuffix(" 1") for kind, number in dice.trims),
        dice.success and f"count dice of {_faces(dice.success)}",
        dice.failure and f"subtract dice of {_faces(dice.failure)}",
    ]
    return [step for step in steps if isinstance(step, str)]


def _faces(spans: Spans) -> str:
    return listed(
        f"{high} or less" if low == -ENDLESS else f"{low} or more" if high == ENDLESS else str(low)
        for low, high in spans
    )
