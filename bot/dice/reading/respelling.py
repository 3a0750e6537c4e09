"""Write a roll out again with a part changed, to offer it as one of several readings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from bot.dice.reading.syntax import Written
from bot.dice.tree import Node, rebuilt
from bot.dice.wording import notation
from bot.markdown import quoted
from bot.render.text import listed
from bot.reply import Mend, Refusal

_AS_TYPED = str.maketrans({"−": "-", "×": "*", "≥": ">=", "≤": "<=", "≠": "!="})


def spelled(written: Written) -> str:
    """Its comparisons are spaced and its label is marked, so that neither is in doubt."""
    parts = [notation(written.root).translate(_AS_TYPED), *written.advantage]
    if written.repeats > 1:
        parts.insert(0, f"{written.repeats}x")
    if written.label:
        parts.append(f"# {written.label}")
    return " ".join(parts)


def spelled_among_others(written: Written) -> str:
    """A `#` would take the rolls that follow for its label."""
    text = spelled(replace(written, label=""))
    return f"{text} /* {written.label} */" if written.label else text


def which_reading(typed: str, cause: str, readings: Mapping[str, str]) -> Refusal:
    """`readings` gives the spelling of each. The cause lists them too, for where there can be no buttons."""
    choices = listed((f"{quoted(text, 200)} ({name.lower()})" for name, text in readings.items()), "or")
    mends = {name: Mend(typed, text) for name, text in readings.items()}
    return Refusal(f"{cause} Write {choices}.", readings=mends)


class PartInDoubt(NamedTuple):
    """What binding finds, since it knows the games. It is asked by whoever has the roll's text."""

    part: Node
    cause: str
    readings: Mapping[str, Node]

    def question(self, typed: str, written: Written) -> Refusal:
        readings = {name: self._spelled_with(new, written) for name, new in self.readings.items()}
        return which_reading(typed, self.cause, readings)

    def _spelled_with(self, new: Node, written: Written) -> str:
        root = rebuilt(written.root, lambda node: new if node == self.part else None)
        return spelled(replace(written, root=root))
