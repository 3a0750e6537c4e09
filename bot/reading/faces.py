"""Physical dice, and the faces that people read off them."""

import re

from bot.markdown import quoted
from bot.reading.blame import blames_its_text
from bot.reading.numbers import normalised
from bot.reply import Refusal

MOST_PHYSICAL_SIDES = 1000
COMMON_SIDES = (2, 3, 4, 6, 8, 10, 12, 20, 30, 100)
# Each die gives one digit of the roll, so a d66 shows 11 to 16, 21 to 26, and so on.
DIGIT_DICE = ("d66", "d666", "d88")

_SEPARATORS = re.compile(r"(?:[\s,;|/、\[\]()\"']|\band\b)+")


@blames_its_text
def read_die(typed: str) -> int:
    """The sides of `12`, `d12` or `d%`."""
    match = re.fullmatch(r"(?:1? ?[dwкд] ?)?(\d{1,9}|%)", normalised(typed))
    if not match:
        raise Refusal(f"I can't read {quoted(typed)} as a single die, such as `d12`.")
    sides = 100 if match[1] in ("%", "00") else int(match[1])
    if not 2 <= sides <= MOST_PHYSICAL_SIDES:
        raise Refusal(f"A die needs 2 to {MOST_PHYSICAL_SIDES:,} sides; {quoted(typed)} has {sides:,}.")
    return sides


def face_value(text: str, sides: int) -> int | None:
    """The face that normalised text names, or None. A d10's 0 is 10, and a d%'s 00 is 100."""
    if (text, sides) in (("0", 10), ("00", 100), ("000", 1000)):
        return sides
    match = re.fullmatch(r"(\d{1,9})(?:\.0+)?", text)
    return int(match[1]) if match and 1 <= int(match[1]) <= sides else None


@blames_its_text
def read_face(typed: str, sides: int) -> int:
    if (face := face_value(normalised(typed), sides)) is None:
        raise Refusal(f"{quoted(typed)} is not a face of a d{sides}, which shows 1 to {sides}.")
    return face


@blames_its_text
def split_rolls(typed: str) -> list[str]:
    text = normalised(typed).removesuffix(".")
    if re.match(r"1[.)] ?\d+\W+2[.)] ?\d", text):
        raise Refusal("That looks like a numbered list. Give the rolls alone.")
    if not (words := [word for word in _SEPARATORS.split(text) if word]):
        raise Refusal("There are no rolls in that list.")
    return words


@blames_its_text
def read_faces(typed: str, sides: int) -> list[int]:
    """A list of rolls. One impossible face refuses them all."""
    words = split_rolls(typed)
    faces = []
    for position, word in enumerate(words, start=1):
        if (face := face_value(word, sides)) is None:
            raise Refusal(
                f"Roll {position:,} of {len(words):,} is {quoted(word)}, which a d{sides} can't show."
                " None of them were taken."
            )
        faces.append(face)
    return faces


def even_die(sides: int) -> str:
    """The notation for a die of so many equal faces."""
    return f"d{{1..{sides}}}" if f"d{sides}" in DIGIT_DICE else f"d{sides}"


def as_die(typed: str) -> str:
    """Where a die is asked for, `12` means a d12."""
    if (die := f"d{typed.strip()}") in DIGIT_DICE:
        return even_die(int(typed))
    return die if typed.strip().isdecimal() else typed
