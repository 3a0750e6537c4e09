"""Build one pool from its parts, or say why it cannot be rolled."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from bot.budget import spend
from bot.dice.limits import LONGEST_OUTCOME, MOST_SIDES
from bot.dice.tree import (
    ENDLESS,
    Dice,
    Die,
    Group,
    Node,
    Number,
    Pool,
    RolledSides,
    Run,
    Scoring,
    Spans,
    rebuilt,
    walk,
)
from bot.markdown import quoted
from bot.reading.faces import DIGIT_DICE, even_die
from bot.reply import Refusal

_P = TypeVar("_P", bound=Pool)

QUOTES = '"“”„'
SYMBOLS_TAKE_NO_MODIFIERS = 'Dice with symbols take no modifiers. Count a symbol, as in `count(p, "hit")`.'

_MODIFIER = re.compile(r"(>>|<<|!!?p?|[a-z]*) ?([<>=!]*)(-?[0-9]*)")
_LISTED_FACE = re.compile(r"(-?[0-9]{1,9})(?:(?:\.\.|-)(-?[0-9]{1,9}))?(?::([0-9]{1,6}))?")
_SYMBOL_FACE = re.compile(rf"[{QUOTES}]([^{QUOTES}]*)[{QUOTES}](?: ?: ?([0-9]{{1,6}}))?(?: ?, ?| |$)")
_MOST_LISTED_FACES = 1000
_FUDGE = {"f": (Run(-1, 1, 1),), "f.2": (Run(-1, 1, 1),), "f.1": (Run(-1, -1, 1), Run(0, 0, 4), Run(1, 1, 1))}
_TRIMS = {"k": "kh", "kh": "kh", "kl": "kl", "km": "km", "d": "dl", "dl": "dl", "dh": "dh"}
_ORDERS = {"s": "rising", "sa": "rising", "sd": "falling", "ns": ""}
_EXPLOSIONS: dict[str, dict[str, Any]] = {
    **{kind: {} for kind in ("!", "e", "x", "ie")},
    "!!": {"compound": True},
    "!p": {"penalty": 1},
    "!!p": {"compound": True, "penalty": 1},
    "xo": {"explodes_once": True},
}
# The field that each modifier adds faces to, and what a number with no sign means there.
_FACE_TESTS = {
    **dict.fromkeys(("r", "rr"), ("reroll", "=")),
    **dict.fromkeys(_EXPLOSIONS, ("explode", "=")),
    **dict.fromkeys(("cs", "cf", ""), ("success", "=")),
    **dict.fromkeys(("t", ">>"), ("success", ">=")),
    **dict.fromkeys(("tl", "<<"), ("success", "<=")),
    "ie": ("explode", ">="),
    "ro": ("reroll_once", "="),
    "f": ("failure", "<="),
    "df": ("failure", "="),
}


def die_of_token(token: str) -> Die:
    sides = token[1:].strip()
    if sides.startswith("{"):
        listing = sides[1:-1].strip()
        return _symbol_die(listing) if any(quote in listing for quote in QUOTES) else _listed_die(listing)
    if runs := _FUDGE.get(sides.lower()):
        return Die(runs, f"d{sides.upper()}")
    if sides in ("%", "00"):
        return replace(numbered_die(100), text="d%")
    if f"d{sides}" in DIGIT_DICE:
        return _digit_die(sides)
    return numbered_die(1000 if sides == "000" else int(sides))


def _digit_die(digits: str) -> Die:
    faces = "12345678"[: int(digits[0])]
    tens = (10 * int("".join(leading)) for leading in itertools.product(faces, repeat=len(digits) - 1))
    return Die(tuple(Run(start + 1, start + len(faces), 1) for start in tens), f"d{digits}")


def numbered_die(sides: int) -> Die:
    if not 1 <= sides <= MOST_SIDES:
        raise Refusal(f"A die needs 1 to {MOST_SIDES:,} sides, so {quoted(f'd{sides}')} can't be rolled.")
    return Die((Run(1, sides, 1),), even_die(sides))


def _listed_die(listing: str) -> Die:
    weights: Counter[int] = Counter()
    entries = re.split(r" ?, ?| ", re.sub(r" ?(:|\.\.) ?", r"\1", listing))
    for entry in entries:
        spend()
        if not (match := _LISTED_FACE.fullmatch(entry)):
            raise Refusal(
                f"{quoted(entry)} is not a face. List whole numbers, ranges like `0..9`, `face:weight`,"
                " or symbols in quotes.",
                "/roll expr:d{2,2,4,4,9,9}",
            )
        low, high = sorted((int(match[1]), int(match[2] or match[1])))
        if len(weights) + high - low >= _MOST_LISTED_FACES:
            raise Refusal(f"A die can list at most {_MOST_LISTED_FACES:,} faces.")
        weights.update(dict.fromkeys(range(low, high + 1), int(match[3] or 1)))
    runs = tuple(Run(face, face, weight) for face, weight in sorted(weights.items()) if weight)
    return _with_faces(Die(runs, f"d{{{','.join(entries)}}}"))


def _symbol_die(listing: str) -> Die:
    weights: Counter[str] = Counter()
    entries, position = [], 0
    while position < len(listing):
        if not (match := _SYMBOL_FACE.match(listing, position)):
            raise Refusal(
                f"{quoted(listing[position:])} is not a face. On a die with symbols, each face is in quotes.",
                '/roll expr:3d{"hit", "hit hit", ""}',
            )
        weights[outcome_name(match[1])] += int(match[2] or 1)
        entries.append(f'"{outcome_name(match[1])}"' + (f":{match[2]}" if match[2] else ""))
        position = match.end()
    weights = +weights
    runs = tuple(Run(face, face, weight) for face, weight in enumerate(weights.values(), start=1))
    return _with_faces(Die(runs, f"d{{{','.join(entries)}}}", tuple(weights)))


def _with_faces(die: Die) -> Die:
    if not die.runs:
        raise Refusal("A die needs a face with a weight above 0.")
    return die


def outcome_name(text: str) -> str:
    if len(name := text.strip(f"{QUOTES} ")) > LONGEST_OUTCOME:
        raise Refusal(f"{quoted(name)} is too long for a name: the limit is {LONGEST_OUTCOME} characters.")
    return name


def with_sides(dice: RolledSides, sides: int) -> Dice:
    plain = Dice(dice.count, numbered_die(sides), dice.is_drawn, written=dice.written)
    return modified(plain, dice.modifiers)


def scoring_of(modifiers: Sequence[str]) -> Scoring:
    """It does not depend on the die."""
    counting = [each for each in modifiers if _FACE_TESTS.get(_parts(each)[0], "?")[0] in Scoring._fields]
    return modified(Group((), ()), counting).scoring


def _parts(modifier: str) -> tuple[str, ...]:
    """Its kind, its sign and its digits."""
    match = _MODIFIER.fullmatch(modifier)
    assert match is not None
    return match.groups()


def modified(pool: _P, modifiers: Sequence[str]) -> _P:
    if not modifiers:
        return pool
    for modifier in modifiers:
        spend()
        pool = _with_modifier(pool, modifier)
    term = quoted((pool.die.text if isinstance(pool, Dice) else "{…}") + pool.suffix)
    if pool.failure and not pool.success:
        raise Refusal(f"{term} subtracts failures, but counts no successes. Add `t`, as in `5d10t6f1`.")
    if "cf" in pool.suffix and "cs" in pool.suffix:
        raise Refusal(f"In {term}, `cs` and `cf` would both count dice. To subtract failures, use `f`.")
    if isinstance(pool, Dice):
        _check(pool, term)
    elif isinstance(pool, Group) and pool.copies == (Number(1),) and not pool.kept(1)[1]:
        raise Refusal(f"{term} drops its only member, which counts as one die. For four, write `{{4x d6}}`.")
    return pool


def _with_modifier(pool: _P, modifier: str) -> _P:
    kind, sign, digits = _parts(modifier)
    if len(digits) > 10:
        raise Refusal(f"The number in {quoted(modifier)} is too large.")
    if kind in ("adv", "dis"):
        if not isinstance(pool, Dice) or pool.count != Number(1) or pool.trims:
            raise Refusal(f"`{kind}` rolls one die twice, as in `d20{kind}`. For more, use `kh` or `kl`.")
        return _with_modifier(replace(pool, count=Number(2)), "kh1" if kind == "adv" else "kl1")
    changes: dict[str, Any]
    field, usual_sign = _FACE_TESTS.get(kind, ("", ""))
    if kind in _TRIMS:
        changes = {"trims": (*pool.trims, (_TRIMS[kind], int(digits or 1)))}
    elif kind in _ORDERS:
        changes = {"order": _ORDERS[kind]}
    elif field in ("success", "failure"):
        changes = {field: (*getattr(pool, field), *_spans(sign or usual_sign, int(digits)))}
    elif isinstance(pool, Dice):
        changes = _of_dice(pool, modifier, kind, sign, digits)
    else:
        raise Refusal(
            f"A group takes keep, drop and count, but not {quoted(modifier)}. Put that on its dice."
        )
    return replace(pool, suffix=pool.suffix + modifier.replace(" ", ""), **changes)


def _of_dice(dice: Dice, modifier: str, kind: str, sign: str, digits: str) -> dict[str, Any]:
    if kind == "u":
        return {"is_drawn": True}
    if kind in ("mi", "min"):
        return {"least": max(dice.least, int(digits))}
    if kind in ("ma", "max"):
        return {"most": min(dice.most, int(digits))}
    field, usual_sign = _FACE_TESTS[kind]
    usual_face = dice.die.runs[-1].high if field == "explode" else dice.die.runs[0].low
    spans = _spans(sign or usual_sign, int(digits) if digits else usual_face)
    if not _touches(dice.die.runs, spans):
        spaced = f"{kind} {sign} {digits}"
        hint = f" To compare the total, add spaces: {quoted(spaced)}." if field == "explode" and sign else ""
        raise Refusal(f"{quoted(modifier)} matches no face of a {quoted(dice.die.text)}.{hint}")
    way = _EXPLOSIONS.get(kind, {})
    so_far = {
        name: value for name in ("compound", "penalty", "explodes_once") if (value := getattr(dice, name))
    }
    if field == "explode" and dice.explode and way != so_far:
        raise Refusal("Dice explode in one way: they can't mix `!`, `!!`, `!p` and `xo`.")
    return {field: (*getattr(dice, field), *spans), **way}


def _spans(sign: str, number: int) -> Spans:
    if sign in ("<>", "!="):
        return _spans("<", number) + _spans(">", number)
    low = {"<": -ENDLESS, "<=": -ENDLESS, ">": number + 1}.get(sign, number)
    high = {">": ENDLESS, ">=": ENDLESS, "<": number - 1}.get(sign, number)
    return ((low, high),)


def _touches(runs: Sequence[Run], spans: Spans) -> bool:
    return any(run.low <= high and low <= run.high for run in runs for low, high in spans)


def _check(dice: Dice, term: str) -> None:
    if dice.die.symbols and dice.suffix != "u":
        raise Refusal(SYMBOLS_TAKE_NO_MODIFIERS)
    if dice.is_drawn and (dice.reroll or dice.reroll_once or dice.explode):
        raise Refusal(f"{term} is drawn without replacement, so it can't be rerolled or explode.")
    if not (runs := dice.settled_runs):
        raise Refusal(f"{term} rerolls every face, so it would never stop.")
    if dice.explode and not _touches(runs, dice.explode):
        raise Refusal(f"{term} rerolls every face that would explode.")
    if dice.explode and not dice.explodes_once and dice.explosion_chance() == 1:
        raise Refusal(f"{term} explodes on every face, so it would never stop.")
    if dice.least > dice.most:
        raise Refusal(f"{term} has a minimum above its maximum.")
    extras = ENDLESS if dice.trims_extra_dice else 0
    if isinstance(dice.count, Number) and dice.count.value and not dice.kept(dice.count.value + extras)[1]:
        raise Refusal(f"{term} leaves none of its dice. To roll a number of dice, use brackets: `(d6)d6`.")


def with_advantage(root: Node, word: str) -> Node:
    """A trailing `adv`, as in `d20+5 adv`, belongs to the only d20, or else to the only dice."""
    terms = [node for node in walk(root) if isinstance(node, Dice)]
    candidates = [term for term in terms if term.die.text == "d20"] or terms
    if len(candidates) != 1:
        raise Refusal(f"I can't tell which die `{word}` is for. Attach it, as in `d20{word}+5`.")
    return rebuilt(root, lambda node: _with_modifier(candidates[0], word) if node is candidates[0] else None)


def check_draw(dice: Dice, count: int) -> None:
    if dice.is_drawn and count > dice.die.weight:
        raise Refusal(
            f"I can't draw {count:,} from {quoted(dice.die.text)}, which holds {dice.die.weight:,}."
        )


def dice_of(count: Node, die: str | Node, modifiers: Sequence[str], *, is_drawn: bool = False) -> Pool:
    """`die` is its text, or its number of sides."""
    if isinstance(die, str):
        return modified(Dice(count, die_of_token(die), is_drawn), modifiers)
    return RolledSides(count, die, tuple(modifiers), is_drawn, suffix="".join(modifiers))
