"""Everyday slips in a typed roll. A mend is only offered, and only if it can be read."""

import re
from collections.abc import Iterator, Mapping

from bot.dice.reading.macros import Shelf
from bot.dice.reading.parser import Expression, parse_rolls
from bot.reply import Mend, Refusal

_LONGEST_MENDED = 100
_SLIPS = (
    (r"^[/!.](?:roll|r) ", ""),  # another bot's command
    (r"[-+*/ ]+$", ""),
    (r"=([<>])", r"\1="),
    (r" vs\.? ?(\d+)$", r" >= \1"),
    (r"^(\d*d\d+) (\d+)$", r"\1+\2"),
    (r"^(?=[a-z_]+$)", "@"),
)


def rolls_or_mend(typed: str, shelf: Shelf) -> list[Expression]:
    try:
        return parse_rolls(typed, shelf)
    except Refusal as refusal:
        refusal.mend = mend_for(typed, refusal, shelf, {})
        raise


def mend_for(typed: str, refusal: Refusal, shelf: Shelf, given: Mapping[str, int]) -> Mend | None:
    if refusal.readings or len(typed) > _LONGEST_MENDED:
        return refusal.mend
    guesses = (each for each in _guesses(typed, refusal.mend) if each != typed)
    return next((Mend(typed, each) for each in guesses if _reads(each, shelf, given)), None)


def _guesses(typed: str, known: Mend | None) -> Iterator[str]:
    if known:
        yield typed.replace(known.typed, known.meant)
    unclosed = typed.count("(") - typed.count(")")
    yield typed + ")" * unclosed
    yield from (re.sub(slip, mend, typed, flags=re.IGNORECASE) for slip, mend in _SLIPS)


def _reads(text: str, shelf: Shelf, given: Mapping[str, int]) -> bool:
    try:
        return all(each.has_dice for each in parse_rolls(text, shelf, given))
    except Refusal:
        return False
