"""The die that a combat chart is rolled on: a single die, 2d6, or digit dice such as d66."""

import functools
import re

from bot.dice.odds.solver import odds_of
from bot.dice.reading.parser import parse
from bot.dice.rolling import total_of
from bot.markdown import quoted
from bot.probability.distribution import Distribution
from bot.probability.source import DiceSource
from bot.reading.blame import blames_its_text
from bot.reading.faces import DIGIT_DICE, even_die, read_die, read_face
from bot.reading.numbers import normalised
from bot.reply import Refusal

TWO_DICE = "2d6"
EVEN_DIE = re.compile(r"d\{1\.\.(\d{1,9})\}")


@functools.lru_cache(maxsize=32)
def die_faces(die: str) -> Distribution:
    return odds_of(parse(die).root).distribution


@blames_its_text
def read_chart_die(typed: str) -> str:
    if (plain := normalised(typed).replace(" ", "")) == TWO_DICE:
        return TWO_DICE
    if even := EVEN_DIE.fullmatch(plain):
        return even_die(read_die(even[1]))
    try:
        sides = read_die(typed)
    except Refusal as refusal:
        raise Refusal(f"{refusal.cause} A chart can also use `2d6`.") from None
    return f"d{sides}"


def roll_on(die: str, dice: DiceSource) -> int:
    return total_of(parse(die).root, dice)


def read_roll(die: str, typed: str) -> int:
    """Several dice may be given one by one."""
    faces = die_faces(die)
    if die != TWO_DICE and die not in DIGIT_DICE:
        return read_face(typed, faces.high)
    words = normalised(typed).replace("+", " ").replace(",", " ").split()
    if die == TWO_DICE and len(words) == 2:
        return sum(read_face(word, 6) for word in words)
    digits = "".join(words) if die in DIGIT_DICE else " ".join(words)
    if re.fullmatch(r"[0-9]{1,4}", digits) and faces.chance_of(int(digits)):
        return int(digits)
    each = f", with each digit from 1 to {faces.high % 10}" if die in DIGIT_DICE else ""
    raise Refusal(
        f"{quoted(typed)} is not a roll of {die}, which gives {faces.low} to {faces.high}{each}.",
        option="roll",
    )
