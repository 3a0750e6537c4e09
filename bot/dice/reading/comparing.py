"""Comparisons of named outcomes: with a name in quotes, or between two rolls of a game."""

from collections.abc import Sequence

from bot.dice.reading.kinds import Codes, Sense, in_quotes, operation
from bot.dice.reading.respelling import PartInDoubt
from bot.dice.tree import COMPARISONS, Branch, Let, Node, Number, Operation, Quoted, Variable
from bot.dice.wording import notation
from bot.markdown import quoted
from bot.reply import Refusal

MIRRORED = dict(zip(COMPARISONS, (">", ">=", "=", "<=", "<", "!="), strict=True))

_CODE = Variable("_#grade")
_PLAIN = "plain "  # before a game's outcome, it means that one alone
# For a word that may name a whole class of outcomes, the signs that test for being in it and out of it.
_CLASS_SIGNS = {
    "success": {"=": ">=", "!=": "<"},
    "hit": {"=": ">=", "!=": "<"},
    "failure": {"=": "<=", "!=": ">"},
}


def class_or_outcome(test: Operation, a: Sense, b: Sense) -> PartInDoubt | None:
    """In Genesys, `= "failure"` may mean any failure, or the one with no advantage or threat."""
    roll, name = test.operands
    if b.game:
        a, b, roll, name = b, a, name, roll
    if test.name not in ("=", "!=") or not a.game or len(b.names) != 1:
        return None
    word, names = b.names[0].casefold(), [each.casefold() for each in a.names]
    if word not in _CLASS_SIGNS or word not in names:
        return None
    signs = _CLASS_SIGNS[word]
    place = names.index(word)
    as_far_or_further = names[place:] if word == "failure" else names[: place + 1]
    members = _passing(signs["="], a, word) or as_far_or_further
    if len(members) == 1:
        return None
    readings = {
        f"Any {word}": operation(signs[test.name], roll, name),
        f"Plain {word} only": operation(test.name, roll, Quoted(_PLAIN + word)),
    }
    cause = f"Does {quoted(in_quotes(word))} take in all of {quoted(', '.join(members), 200)}?"
    return PartInDoubt(test, cause, readings)


def compared_number(side: Sense, written: Node) -> Node:
    """Against a number, a game's roll stands for the number that it competes on."""
    if not (side.game and side.is_graded):
        return side.as_number(written)
    if side.game.competes_on:
        return side.as_score()
    example = quoted(f">= {in_quotes(side.names[len(side.names) // 2])}")
    raise Refusal(
        f"{quoted(notation(written))} gives an outcome, and no number to compare."
        f" Test it against one of {quoted(', '.join(side.names), 200)}, as in {example}."
    )


def compared_outcomes(sign: str, a: Sense, b: Sense, codes: Codes) -> Node:
    if a.game and b.game:
        if a.game is not b.game:
            raise Refusal(
                'Those are different games. Compare a test of each, such as `@pbta(1) >= "success"`.'
            )
        if a.game.competes_on:
            return operation(sign, a.as_score(), b.as_score())
    elif b.game:
        sign, a, b = MIRRORED[sign], b, a
    # The branch keeps the reply from showing codes as what was compared.
    return Branch(_by_name(sign, a, b, codes), Number(1), Number(0))


def _by_name(sign: str, a: Sense, b: Sense, codes: Codes) -> Node:
    """Two outcomes are equal or not. A game's is also better or worse than another."""
    if a.game and len(b.names) == 1 and b.names[0].casefold().startswith(_PLAIN):
        names = (codes.spelled(b.names[0][len(_PLAIN) :]),)
        b = Sense(Number(codes.of(names[0])), "outcome", names, names)
    elif len(b.names) == 1 and (passing := _passing(sign, a, b.names[0].casefold())) is not None:
        return _looked_up(a, dict.fromkeys(passing, 1), codes)
    if not set(a.names) & set(b.names):
        lone, others = sorted((b, a), key=lambda each: len(each.names))
        choices = quoted(", ".join(others.names), 200)
        raise Refusal(f"{quoted(in_quotes(lone.names[0]))} is not one of the outcomes there: {choices}.")
    if sign in ("=", "!="):
        return operation(sign, a.code, b.code)
    if not (a.game and set(b.names) <= set(a.names)):
        raise Refusal("Only a game's outcomes have an order. Compare others with `=` or `!=`.")
    grades = {name: grade for grade, name in enumerate(reversed(a.names))}
    return operation(sign, _looked_up(a, grades, codes), _looked_up(b, grades, codes))


def _passing(sign: str, outcome: Sense, word: str) -> Sequence[str] | None:
    """The outcomes that pass a test against "success" or "failure", which stand for each of their kind."""
    if not (outcome.game and outcome.game.successes) or word not in ("success", "failure"):
        return None
    names = [name.casefold() for name in outcome.names]
    first_failure = len(outcome.game.successes)
    if word == "success":
        start, stop = 0, first_failure
        if word in names:  # a critical is still better than it
            start = names.index(word)
    elif word in names:
        start = next(place for place, name in enumerate(names) if name.startswith(word))
        stop = names.index(word) + 1
    else:
        start, stop = first_failure, len(names)
    if sign in ("=", "!=") and word in names:
        return None
    better, same, worse = names[:start], names[start:stop], names[stop:]
    by_sign = {
        ">": better,
        ">=": better + same,
        "=": same,
        "<=": same + worse,
        "<": worse,
        "!=": better + worse,
    }
    return by_sign[sign]


def _looked_up(outcome: Sense, values: dict[str, int], codes: Codes) -> Node:
    """The value for its name, or else 0."""
    found: Node = Number(0)
    for name, value in values.items():
        found = Branch(operation("=", _CODE, Number(codes.of(name))), Number(value), found)
    return Let(_CODE.name, outcome.code, found)
