"""Build one dice term from its parts, or say why it cannot be rolled."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bot.budget import spend
from bot.dice.limits import MOST_SIDES
from bot.dice.tree import ENDLESS, Dice, Die, Node, Number, Run, Span, Spans
from bot.markdown import quoted
from bot.reply import Refusal

_MODIFIER = re.compile(r"([a-z!]+)([<>=]*)(-?[0-9]*)")
_LISTED_FACE = re.compile(r"(-?[0-9]{1,9})(?:(?:\.\.|-)(-?[0-9]{1,9}))?(?::([0-9]{1,6}))?")
_MOST_LISTED_FACES = 1000
_TRIMS = {"k": "kh", "kh": "kh", "kl": "kl", "d": "dl", "dl": "dl", "dh": "dh"}
# The field that each modifier adds faces to, and what a number with no sign means there.
_FACE_TESTS = {
    **dict.fromkeys(("r", "rr"), ("reroll", "=")),
    **dict.fromkeys(("!", "!!", "e"), ("explode", "=")),
    "ro": ("reroll_once", "="),
    "cs": ("success", "="),
    "t": ("success", ">="),
    "f": ("failure", "<="),
}


def die_of_token(token: str) -> Die:
    sides = token[1:].strip()
    if sides.startswith("{"):
        return _listed_die(sides[1:-1].strip())
    if sides == "f":
        return Die((Run(-1, 1, 1),), "dF")
    count = 100 if sides == "%" else int(sides)
    if not 1 <= count <= MOST_SIDES:
        raise Refusal(f"A die needs 1 to {MOST_SIDES:,} sides, so {quoted(token)} can't be rolled.")
    return Die((Run(1, count, 1),), "d%" if sides == "%" else f"d{count}")


def _listed_die(listing: str) -> Die:
    weights: Counter[int] = Counter()
    entries = re.split(r" ?, ?| ", re.sub(r" ?(:|\.\.) ?", r"\1", listing))
    for entry in entries:
        spend()
        if not (match := _LISTED_FACE.fullmatch(entry)):
            raise Refusal(
                f"{quoted(entry)} is not a face. List whole numbers, ranges like `0..9`, or `face:weight`.",
                "/roll expr:d{2,2,4,4,9,9}",
            )
        low, high = sorted((int(match[1]), int(match[2] or match[1])))
        if len(weights) + high - low >= _MOST_LISTED_FACES:
            raise Refusal(f"A die can list at most {_MOST_LISTED_FACES:,} faces.")
        weights.update(dict.fromkeys(range(low, high + 1), int(match[3] or 1)))
    runs = tuple(Run(face, face, weight) for face, weight in sorted(weights.items()) if weight)
    if not runs:
        raise Refusal("A die needs a face with a weight above 0.")
    return Die(runs, f"d{{{','.join(entries)}}}")


def build_dice(count: Node, die: Die, modifiers: Sequence[str]) -> Dice:
    dice = Dice(count, die)
    for modifier in modifiers:
        spend()
        dice = with_modifier(dice, modifier)
    if modifiers:
        _check(dice)
    return dice


def with_modifier(dice: Dice, modifier: str) -> Dice:
    match = _MODIFIER.fullmatch(modifier)
    assert match is not None
    kind, sign, digits = match.groups()
    if len(digits) > 10:
        raise Refusal(f"The number in {quoted(modifier)} is too large.")
    if kind in ("adv", "dis"):
        if dice.count != Number(1) or dice.trims:
            raise Refusal(f"`{kind}` rolls one die twice, as in `d20{kind}`. For more, use `kh` or `kl`.")
        return with_modifier(replace(dice, count=Number(2)), "kh1" if kind == "adv" else "kl1")
    dice = replace(dice, suffix=dice.suffix + modifier)
    if kind in _TRIMS:
        return replace(dice, trims=(*dice.trims, (_TRIMS[kind], int(digits or 1))))  # type: ignore[arg-type]
    if kind == "mi":
        return replace(dice, least=max(dice.least, int(digits)))
    if kind == "ma":
        return replace(dice, most=min(dice.most, int(digits)))
    field, usual_sign = _FACE_TESTS[kind]
    span = _span(sign or usual_sign, int(digits) if digits else dice.die.runs[-1].high)
    if field == "explode":
        if dice.explode and dice.compound != (kind == "!!"):
            raise Refusal("Dice can explode (`!`) or compound (`!!`), but not both.")
        dice = replace(dice, compound=kind == "!!")
    if field not in ("success", "failure") and not _touches(dice.die.runs, (span,)):
        spaced = f"{kind} {sign} {digits}"
        hint = f" To compare the total, add spaces: {quoted(spaced)}." if field == "explode" and sign else ""
        raise Refusal(f"{quoted(modifier)} matches no face of a {quoted(dice.die.text)}.{hint}")
    return replace(dice, **{field: (*getattr(dice, field), span)})  # type: ignore[arg-type]


def _span(sign: str, number: int) -> Span:
    low = {"<": -ENDLESS, "<=": -ENDLESS, ">": number + 1}.get(sign, number)
    high = {">": ENDLESS, ">=": ENDLESS, "<": number - 1}.get(sign, number)
    return low, high


def _touches(runs: Sequence[Run], spans: Spans) -> bool:
    return any(run.low <= high and low <= run.high for run in runs for low, high in spans)


def _check(dice: Dice) -> None:
    term = quoted(dice.die.text + dice.suffix)
    if not (runs := dice.settled_runs()):
        raise Refusal(f"{term} rerolls every face, so it would never stop.")
    if dice.explode and not _touches(runs, dice.explode):
        raise Refusal(f"{term} rerolls every face that would explode.")
    if dice.explode and dice.explosion_chance() == 1:
        raise Refusal(f"{term} explodes on every face, so it would never stop.")
    if dice.least > dice.most:
        raise Refusal(f"{term} has a minimum above its maximum.")
    if dice.failure and not dice.success:
        raise Refusal(f"{term} subtracts failures, but counts no successes. Add `t`, as in `5d10t6f1`.")
    extras = ENDLESS if dice.trims_extra_dice else 0
    if isinstance(dice.count, Number) and dice.count.value and not dice.kept(dice.count.value + extras)[1]:
        raise Refusal(f"{term} leaves none of its dice. To roll a number of dice, use brackets: `(d6)d6`.")
