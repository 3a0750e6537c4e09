"""Where a roll's faces come from: the source of random numbers, or dice that were thrown by hand."""

import bisect
import itertools
import re
from typing import Protocol

from bot.dice.results import BLANK
from bot.dice.terms import QUOTES
from bot.dice.tree import Die
from bot.markdown import quoted
from bot.probability.source import DiceSource
from bot.reading.faces import DIGIT_DICE, face_value, split_rolls
from bot.reading.numbers import normalised
from bot.render.text import listed
from bot.reply import Refusal

_FUDGE_SIGNS = {"+": 1, "-": -1, "+1": 1, "_": 0, BLANK: 0}


class Thrower(Protocol):
    def thrown(self, die: Die, count: int) -> list[int]: ...

    def drawn(self, die: Die, count: int) -> list[int]: ...


class AtRandom:
    def __init__(self, source: DiceSource) -> None:
        self._source = source

    def thrown(self, die: Die, count: int) -> list[int]:
        if len(die.runs) == 1:
            low, high, _ = die.runs[0]
            return [face + low - 1 for face in self._source.rolls(high - low + 1, count)]
        return _faces_at(die, self._source.rolls(die.weight, count))

    def drawn(self, die: Die, count: int) -> list[int]:
        """A Fisher–Yates shuffle that stores only the cards it has moved."""
        moved, cards, size = dict[int, int](), [], die.weight
        for left in range(size, size - count, -1):
            place = self._source.roll(left)
            cards.append(moved.get(place, place))
            moved[place] = moved.get(left, left)
        return _faces_at(die, cards)


def _faces_at(die: Die, marks: list[int]) -> list[int]:
    """Each face takes as many marks, counted from 1, as it has weight."""
    ends = list(itertools.accumulate((run.high - run.low + 1) * run.weight for run in die.runs))
    places = (bisect.bisect_left(ends, mark) for mark in marks)
    return [
        die.runs[place].high - (ends[place] - mark) // die.runs[place].weight
        for place, mark in zip(places, marks, strict=True)
    ]


class ByHand:
    def __init__(self, typed: str) -> None:
        has_quotes = any(quote in typed for quote in QUOTES) and bool(re.search(r"[^\W\d]", typed))
        in_quotes = re.findall(rf"[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]|([^\s,;]+)", normalised(typed))
        self._words = [(a or b).strip() for a, b in in_quotes] if has_quotes else split_rolls(typed)
        self._taken = 0

    def thrown(self, die: Die, count: int) -> list[int]:
        if die.text in DIGIT_DICE:
            self._join_digits(len(die.text) - 1, count)
        if (missing := self._taken + count - len(self._words)) > 0:
            raise Refusal(
                f"Too few `faces`: after your {len(self._words):,}, that roll calls for"
                f" {missing:,} more on a {quoted(die.text)}."
                " A term's rerolls and extra dice come straight after its first dice.",
                option="faces",
            )
        self._taken += count
        return [self._face(die, place) for place in range(self._taken - count, self._taken)]

    def drawn(self, die: Die, count: int) -> list[int]:
        faces = self.thrown(die, count)
        for face in set(faces):
            copies = next(run.weight for run in die.runs if run.low <= face <= run.high)
            if faces.count(face) > copies:
                shown = quoted(die.shown(face))
                raise Refusal(
                    f"You drew {shown} {faces.count(face):,} times, and the deck holds {copies:,}.",
                    option="faces",
                )
        return faces

    def check_all_used(self) -> None:
        if self._taken < len(self._words):
            raise Refusal(
                f"Too many `faces`: that roll takes {self._taken:,}, and you gave {len(self._words):,}.",
                option="faces",
            )

    def _join_digits(self, length: int, count: int) -> None:
        """The faces of a d66 may be given as `35`, or as `3 5`."""
        for place in range(self._taken, min(self._taken + count, len(self._words))):
            digits = self._words[place : place + length]
            if len(digits) == length and all(len(digit) == 1 for digit in digits):
                self._words[place : place + length] = ["".join(digits)]

    def _face(self, die: Die, place: int) -> int:
        word = self._words[place]
        if (face := _symbol_face(die, word) if die.symbols else _numbered_face(die, word)) is None:
            faces = listed((quoted(f'"{text}"') for text in die.symbols[:8]), "or") if die.symbols else ""
            raise Refusal(
                f"Face {place + 1:,} is {quoted(word)}, which a {quoted(die.text)} can't show."
                + (
                    f" Give one such as {faces}."
                    if faces
                    else " Give them in the order that the dice are written."
                ),
                option="faces",
            )
        return face


def _symbol_face(die: Die, word: str) -> int | None:
    by_words = {_in_any_order(text): run.low for run, text in zip(die.runs, die.symbols, strict=True)}
    return by_words.get(_in_any_order(word), by_words.get(()) if word in (BLANK, "-") else None)


def _in_any_order(text: str) -> tuple[str, ...]:
    return tuple(sorted(text.casefold().split()))


def _numbered_face(die: Die, word: str) -> int | None:
    if die.text.startswith("dF") and word in _FUDGE_SIGNS:
        return _FUDGE_SIGNS[word]
    if (die.text, word) in (("d{0..9}", "10"), ("d{0..99}", "100")):  # as some dice are marked
        return 0
    if re.fullmatch(r"[-+]?[0-9]{1,10}", word) and any(run.low <= int(word) <= run.high for run in die.runs):
        return int(word)
    if die.text in DIGIT_DICE:
        return None
    return face_value(word, die.weight) if die.text[1:].isdecimal() or die.text == "d%" else None
