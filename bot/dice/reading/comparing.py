"""Comparisons of named outcomes: with a name in quotes, or between two rolls of a game."""

from collections.abc import Sequence

from bot.dice.reading.kinds import Codes, Sense, in_quotes, operation
from bot.dice.tree import COMPARISONS, Branch, Let, Node, Number, Variable
from bot.markdown import quoted
from bot.reply import Refusal

MIRRORED = dict(zip(COMPARISONS, (">", ">=", "=", "<=", "<", "!="), strict=True))

_CODE = Variable("_#grade")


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
    if len(b.names) == 1 and (passing := _passing(sign, a, b.names[0].casefold())) is not None:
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
