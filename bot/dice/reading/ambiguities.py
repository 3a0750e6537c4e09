"""Notation that has a meaning here which hardly anyone intends. It is asked about, and not rolled."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from bot.budget import within_reach
from bot.dice.odds.solver import odds_of
from bot.dice.reading.macros import Shelf
from bot.dice.reading.pooling import check_groups
from bot.dice.reading.respelling import spelled, which_reading
from bot.dice.reading.rule_words import check_label
from bot.dice.reading.syntax import Written, read_written
from bot.dice.terms import modified
from bot.dice.tree import COMPARISONS, Dice, Node, Number, Operation, rebuilt, walk, within, without_brackets
from bot.dice.wording import notation
from bot.markdown import quoted
from bot.reading.numbers import with_plain_signs
from bot.reply import Refusal

# Between these chances, a total is worth testing: `3d6<=4` is a critical in GURPS.
_HOPELESS, _ALL_BUT_SURE = 0.002, 0.95
_MOST_TRIAL_SECONDS = 0.02

_SIGNED = re.compile(r"(?P<sign>[-+]) ?1?(?P<die>d20|d%)(?![\w!])", re.IGNORECASE)
_SIGNED_READINGS = {
    "+d20": ("Advantage", "d20adv"),
    "-d20": ("Disadvantage", "d20dis"),
    "+d%": ("The lower of two tens dice", "(2d{0..9}kl1*10+d10)"),
    "-d%": ("The higher of two tens dice", "(2d{0..9}kh1*10+d10)"),
}
_CRITICAL_RANGE = re.compile(
    r"(?<![\w)])(?P<die>(?:1?d20|[23]d20k[hl]?1?)(?:r[o<>=\d]+|![<>=\d]*)?)(?P<marks>(?:c[sf][<>=]*\d+)+)",
    re.IGNORECASE,
)


def read_as_meant(typed: str, names: Collection[str], shelf: Shelf) -> Written:
    """Read one roll that has just been typed."""
    _check_sign(typed)
    _check_critical_range(typed)
    written = read_written(typed, names)
    _check_totals(typed, written)
    _check_explosions(typed, written)
    _check_joined_rolls(typed, written)
    check_groups(typed, written)
    check_label(typed, written, shelf)
    return written


def _check_sign(typed: str) -> None:
    """In Dice Maiden, `+d20` has advantage."""
    if not (match := _SIGNED.match(text := with_plain_signs(typed))):
        return
    sign, die, rest = match["sign"], match["die"].lower(), text[match.end() :]
    name, theirs = _SIGNED_READINGS[sign + die]
    ours = {"One die": die + rest} if sign == "+" else {"A negative roll": f"0-{die}{rest}"}
    cause = f"Some tools roll a second die for the sign in {quoted(match[0])}."
    raise which_reading(typed, cause, {name: theirs + rest, **ours})


def _check_critical_range(typed: str) -> None:
    """In Roll20, the `cs` of `1d20cs>19+5` only colours the result."""
    for match in _CRITICAL_RANGE.finditer(typed.partition("#")[0]):
        before, after = typed[: match.start()], typed[match.end() :]
        marks = match["marks"].lower()
        marks_both_ends = "cs" in marks and "cf" in marks
        if not (marks_both_ends or re.search(r"[-+−] ?$", before) or re.match(r" ?[-+−]", after)):
            continue
        readings = {"The die's face": before + match["die"] + after}
        if not marks_both_ends:
            readings["Count it as 1 or 0"] = f"{before}({match[0]}){after}"
        raise which_reading(
            typed, f"In Roll20 {quoted(marks)} marks criticals, and here it counts dice.", readings
        )


class FaceTest(NamedTuple):
    """A test such as `5d10>=8`: unspaced, of a total, against a number that one die can show."""

    test: Operation
    dice: Dice
    target: int

    @property
    def as_a_count(self) -> Node:
        """In `5d10>=8+1`, what follows the target is then added to the count."""
        sign, right = self.test.name, self.test.operands[1]
        counting = modified(self.dice, [f"t{self.target}" if sign == ">=" else f"cs{sign}{self.target}"])
        if isinstance(right, Number):
            return counting
        return right.with_children([counting, right.children[1]])

    @property
    def is_foregone(self) -> bool:
        """A pool whose size is not given, or that is too large to try, is taken to be so."""
        if not isinstance(self.dice.count, Number):
            return True
        try:
            odds = within_reach(_MOST_TRIAL_SECONDS, lambda: odds_of(self.test), clock=None)
        except Refusal:
            return True
        return odds is None or not _HOPELESS < odds.distribution.mean < _ALL_BUT_SURE


def face_tests(written: Written) -> Iterator[FaceTest]:
    operations = [node for node in walk(written.root) if isinstance(node, Operation)]
    counted = {id(without_brackets(node.operands[0])) for node in operations if node.name == "count"}
    for node in operations:
        if node.name not in COMPARISONS or id(node) in counted:
            continue
        match node.operands:
            case (Dice() as dice, Number(target) | Operation("+" | "-", (Number(target), Number()))):
                is_a_face = dice.die.runs[0].low <= target <= dice.die.runs[-1].high
                unspaced = re.escape(dice.die.text + dice.suffix) + "(?:[<>=]|!=)"
                if is_a_face and _adds_several(dice) and re.search(unspaced, written.text, re.IGNORECASE):
                    yield FaceTest(node, dice, target)


def _adds_several(dice: Dice) -> bool:
    is_a_fate_die = dice.die.runs[0].low < 0  # which nobody counts
    if dice.success or dice.die.symbols or dice.is_drawn or is_a_fate_die:
        return False
    return not isinstance(dice.count, Number) or dice.kept(dice.count.value)[1] > 1


def _check_totals(typed: str, written: Written) -> None:
    foregone = [each for each in face_tests(written) if each.is_foregone]
    if not foregone:
        return
    counts = {id(each.test): each.as_a_count for each in foregone}
    counted = rebuilt(written.root, lambda node: counts.get(id(node)))
    readings = {"Count the dice": spelled(replace(written, root=counted)), "Test the total": spelled(written)}
    test, dice, target = foregone[0]
    if test.name == "!=" and not dice.suffix:
        exploding = _with_part(written, test, f"{notation(dice)}e{notation(test.operands[1])}")
        readings = {f"Explode on {target}": exploding, **readings}
    raise which_reading(typed, f"Is {target} the target for each die of {quoted(notation(dice))}?", readings)


def _check_explosions(typed: str, written: Written) -> None:
    for dice in walk(written.root):
        if not (isinstance(dice, Dice) and _explodes_in_vain(dice)):
            continue
        top, sides = dice.die.runs[-1].high, dice.die.text
        explosion = re.search(r"(!p?|xo|i?e|x)[<>=\d]*", dice.suffix)
        assert explosion is not None
        plain = notation(replace(dice, suffix=dice.suffix.replace(explosion[0], "")))
        added, compounding = f"{sides}!", "!!"
        if dice.penalty:
            added, compounding = f"{sides}!p - 1", "!!p"
        elif dice.explodes_once:
            added = sides
        keep_first = f"(let _kept = {plain} in _kept + (if _kept = {top} then {added} else 0))"
        readings = {
            "Explode each die, then keep": _with_part(written, dice, plain + compounding),
            "Keep, then explode that die": _with_part(written, dice, keep_first),
        }
        cause = (
            f"{quoted(notation(dice))} keeps one die, so the extra dice of an explosion could never count."
        )
        raise which_reading(typed, cause, readings)


def _explodes_in_vain(dice: Dice) -> bool:
    """Only the top face explodes, and then that face is all that is kept."""
    if not dice.has_extra_dice or dice.trims != (("kh", 1),):
        return False
    top = dice.die.runs[-1].high
    return all(run.low == top for run in dice.settled_runs if within(run.low, dice.explode))


def _check_joined_rolls(typed: str, written: Written) -> None:
    """`d20+5 and 2d6` would ask whether neither is 0."""
    root = written.root
    if not (
        type(root) is Operation and root.name in ("and", "or") and all(map(_is_never_zero, root.operands))
    ):
        return
    first, second = root.operands
    each = f"{spelled(replace(written, root=first, label=''))}; {spelled(replace(written, root=second))}"
    name, operator = {"and": ("Add them", "+"), "or": ("Take the higher", "max")}[root.name]
    together = spelled(replace(written, root=Operation(operator, root.operands)))
    raise which_reading(
        typed, f"`{root.name}` joins tests, and these are numbers.", {"Roll each": each, name: together}
    )


def _is_never_zero(node: Node) -> bool:
    match without_brackets(node):
        case Dice() as dice:
            return dice.die.runs[0].low > 0 and not (dice.success or dice.die.symbols or dice.needs)
        case Operation("+", (left, right)):
            return _is_never_zero(left) and (isinstance(right, Number) or _is_never_zero(right))
    return False


def _with_part(written: Written, part: Node, text: str) -> str:
    new = read_written(text).root
    return spelled(replace(written, root=rebuilt(written.root, lambda node: new if node is part else None)))
