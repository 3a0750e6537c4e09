"""The dice of a roll, as Markdown."""

from bot.budget import spend
from bot.dice.rolling import Roll, RolledDie, Throw
from bot.dice.tree import Dice, Node
from bot.dice.wording import notation
from bot.markdown import shortened

_DICE_SHOWN = (100, 40, 16, 6, 2, 0)  # for each term, tried in turn until the line fits
_THROWS_SHOWN = 8


def shown_dice(root: Node, roll: Roll, room: int) -> str:
    """The expression with dice in place of its terms, in as much detail as fits."""
    for most in _DICE_SHOWN:
        text = notation(root, lambda dice, most=most: _term(dice, roll, most, root))  # type: ignore[misc]
        if len(text) <= room:
            return text
    return shortened(text, room)


def _term(dice: Dice, roll: Roll, most: int, root: Node) -> str:
    spend()
    rolled = roll.dice[id(dice)]
    subtotal = sum(die.score for die in rolled if die.kept)
    if not most:
        return f"[{subtotal}]"
    shown = "".join((" → " if die.is_extra else ", ") + _die(dice, die) for die in rolled[:most])
    shown = shown.removeprefix(", ")
    if hidden := rolled[most:]:
        shown += f", and {len(hidden):,} more" + ("" if dice is root else f": {subtotal:,} in all")
    return f"[{shown or 'no dice'}]"


def _die(dice: Dice, die: RolledDie) -> str:
    text = "+".join(_throw(throw, die.kept) for throw in die.throws[:_THROWS_SHOWN])
    natural = sum(throw.face for throw in die.throws)
    if len(die.throws) > 1:
        text += f"…={natural}" if len(die.throws) > _THROWS_SHOWN else f"={natural}"
    if die.value != natural:
        text += f"{'↑' if die.value > natural else '↓'}{die.value}"
    if not die.kept:
        return f"~~{text}~~"
    return {1: f"**{text}**✓", -1: f"{text}✗", 0: text}[die.score] if dice.success else text


def _throw(throw: Throw, kept: bool) -> str:
    # Strike-outs cannot nest, and a dropped die is struck out whole.
    replaced = "".join(f"~~{face}~~↻" if kept else f"{face}↻" for face in throw.rerolled)
    return f"{replaced}{throw.face}{'!' if throw.exploded else ''}"
