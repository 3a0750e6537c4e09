"""What a user has to throw: dice, coins or cards."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.dice.reading.parser import parse
from bot.dice.tree import Dice, Number
from bot.dice.wording import notation
from bot.markdown import quoted
from bot.reading.blame import blames_its_text
from bot.reading.faces import MOST_PHYSICAL_SIDES
from bot.reading.numbers import with_digits
from bot.reply import Refusal

_MOST_AT_ONCE = 20
_CARDS = [f"{rank}{suit}" for rank in ("A", *map(str, range(2, 11)), "J", "Q", "K") for suit in "♣♦♥♠"]
_TIMES = {"once": 1, "twice": 2, "thrice": 3}


@dataclass(frozen=True)
class InHand:
    name: str
    labels: Sequence[str]
    weights: Sequence[int]
    at_once: int = 1
    how: str = ""

    def reading(self, number: int, throws: int) -> str:
        """The faces of the reading with this number, in dictionary order."""
        faces = []
        for _ in range(self.at_once * throws):
            number, face = divmod(number, len(self.labels))
            faces.append(self.labels[face])
        return ("" if self.labels[0] == "H" else ",").join(reversed(faces))


@blames_its_text
def read_in_hand(typed: str) -> InHand:
    text = re.sub(r"^(?:an?|some) ", "", with_digits(typed))
    if coins := re.fullmatch(r"([1-9]\d?)? ?coins?", text):
        return _checked(InHand(text, "HT", (1, 1), int(coins[1] or 1)))
    if re.fullmatch(r"(?:52 )?(?:(?:deck|pack)(?: of)? ?)?(?:playing )?(?:cards?)?", text) and text:
        how = "Cards run by rank, then ♣♦♥♠. Put each card back, and shuffle."
        return InHand("a deck of cards", _CARDS, [1] * len(_CARDS), how=how)
    text = _as_listed_faces(re.sub(r"(?<=[\d%])'?s$", "", text))
    expression = parse(text)
    dice = expression.root
    if (
        expression.label
        or expression.repeats > 1
        or not (isinstance(dice, Dice) and isinstance(dice.count, Number))
        or dice.suffix
        or dice.is_drawn
    ):
        raise Refusal(
            f"I can't throw {quoted(typed)}. `have` is plain dice (`2d6`), `coins`, `cards`,"
            " or listed faces (`d{0..9,0..9}`)."
        )
    if not 2 <= sum(run.high - run.low + 1 for run in dice.die.runs) <= MOST_PHYSICAL_SIDES:
        raise Refusal(f"The die in hand needs 2 to {MOST_PHYSICAL_SIDES:,} different faces.")
    faces = [(str(face), run.weight) for run in dice.die.runs for face in range(run.low, run.high + 1)]
    labels, weights = zip(*faces, strict=True)
    return _checked(InHand(notation(dice), labels, weights, dice.count.value))


def _as_listed_faces(text: str) -> str:
    """`d20 numbered 0-9 twice` as `d{0..9:2}`."""
    match = re.fullmatch(
        r"d(\d{1,4}),? (?:numbered |marked )?(\d{1,4})(?:-| to )(\d{1,4})(?: (\w+)(?: times)?)?", text
    )
    if not match:
        return text
    times, spare = divmod(int(match[1]), max(1, int(match[3]) - int(match[2]) + 1))
    if spare or (match[4] not in (None, str(times)) and _TIMES.get(match[4]) != times):
        raise Refusal(f"The numbers in {quoted(text)} don't fill its faces evenly.")
    return f"d{{{match[2]}..{match[3]}:{times}}}"


def _checked(hand: InHand) -> InHand:
    if not 1 <= hand.at_once <= _MOST_AT_ONCE:
        raise Refusal(f"Throw 1 to {_MOST_AT_ONCE} at a time.")
    return hand
