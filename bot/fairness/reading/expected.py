"""The `expected` option: weights, or a roll."""

import re
from fractions import Fraction

import numpy as np

from bot.dice.odds.solver import odds_of
from bot.dice.reading.parser import Expression, parse
from bot.fairness.reading.batches import FEWEST_SIDES, MOST_LOGGED_SIDES, Expected, Faces
from bot.markdown import quoted, shortened
from bot.reading.blame import blames_its_text
from bot.reading.numbers import AMOUNT, normalised, read_amount
from bot.reply import Refusal

_LEAST_CHANCE = 1e-12
_LONGEST_NAME = 40
_NAMED_WEIGHT = re.compile(rf"(-?\d{{1,9}})[:=]({AMOUNT})")


@blames_its_text
def read_expected(typed: str) -> Faces:
    """Weights are for the faces 1, 2, 3…; a face whose weight is 0 is not on the die."""
    if is_a_roll(typed):
        found = odds_of((roll := read_one_roll(typed)).root).distribution
        name, values, chances = shortened(roll.text, _LONGEST_NAME), found.values, found.chances
    else:
        weights = np.array(list(map(float, read_weights(typed))))
        name, values = f"weighted d{len(weights)}", np.flatnonzero(weights) + 1
        chances = weights[values - 1]
    if not FEWEST_SIDES <= len(values) <= MOST_LOGGED_SIDES:
        most = f"{FEWEST_SIDES} to {MOST_LOGGED_SIDES}"
        raise Refusal(f"The log takes {most} possible results, and {quoted(typed)} has {len(values):,}.")
    if (chances := chances / chances.sum()).min() < _LEAST_CHANCE:
        raise Refusal(f"Some results of {quoted(typed)} are too unlikely to test.")
    if np.ptp(chances) < _LEAST_CHANCE and values.tolist() == list(range(1, len(values) + 1)):
        return Faces(len(values))
    return Faces(len(values), expected=Expected(name, tuple(values.tolist()), tuple(chances.tolist())))


def is_a_roll(typed: str) -> bool:
    return bool(re.search(r"d ?[\d%f{(]", normalised(typed)))


@blames_its_text
def read_one_roll(typed: str) -> Expression:
    if (expression := parse(typed)).repeats > 1:
        raise Refusal("Give one roll as `expected`, with no repeats.")
    return expression


@blames_its_text
def read_weights(typed: str) -> list[Fraction]:
    """`9:3:3:1`, `25% 75%`, `1/6, 5/6` or `0,1; 0,9`; or by face, as `1:10 3:40`."""
    text = normalised(typed).replace("%", " ")
    parts = re.split(r" *[,;]? +| *;|,(?=\d+[:=])", re.sub(r" ?([:=]) ?", r"\1", text.strip()))
    if len(parts) > 1 and all(pairs := [_NAMED_WEIGHT.fullmatch(part) for part in parts]):
        by_face = {int(pair[1]): read_amount(pair[2]) for pair in pairs if pair}
        if len(by_face) < len(parts) or not 1 <= min(by_face) <= max(by_face) <= MOST_LOGGED_SIDES:
            raise Refusal(f"Name each face once in `expected`, from 1 to {MOST_LOGGED_SIDES}.")
        return [by_face.get(face, Fraction(0)) for face in range(1, max(by_face) + 1)]
    has_decimal_commas = (
        bool(re.search(r"\d,\d", text) and re.search(r"\d,?[ ;:]+\d", text)) and "." not in text
    )
    words = re.findall(r"[^ ;:|\[\]()]+", re.sub(r",(?!\d)" if has_decimal_commas else ",", " ", text))
    for word in dict.fromkeys(words or [typed]):
        if not re.fullmatch(AMOUNT, word):
            raise Refusal(
                f"{quoted(word)} is not a weight. Give numbers such as `9 3 3 1`, or dice such as `2d6`."
            )
    amounts = {word: read_amount(word) for word in dict.fromkeys(words)}
    return [amounts[word] for word in words]
