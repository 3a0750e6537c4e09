"""A die's faces, and a batch of its rolls as typed: a list, or a tally."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from bot.markdown import quoted
from bot.reading.blame import blames_its_text
from bot.reading.faces import face_value, split_rolls
from bot.reading.numbers import normalised
from bot.reply import Refusal

FEWEST_SIDES, MOST_LOGGED_SIDES = 2, 120
FUDGE_SIGNS = re.compile(r"[-+0]+")


_PAIR = re.compile(r"([-+]?\w++|[-+]) ?(?:[:=]|->|→) ?(\d+(?:,\d{3}(?![\d:=])){0,9})")
_PAIR_OR_WORD = re.compile(rf"{_PAIR.pattern}|\w+")  # or a search would start again at each letter of a word
_FUDGE_WORDS = {
    **dict.fromkeys(("-", "-1", "minus"), 1),
    **dict.fromkeys(("0", "blank", "_", "o", "□"), 2),
    **dict.fromkeys(("+", "+1", "1", "plus"), 3),
}
_BETWEEN = r"[\s,;|/\[\](){}\"']"


@dataclass(frozen=True)
class Expected:
    """The results of something that is not meant to be even, such as the total of 2d6. Stored as JSON."""

    name: str
    values: tuple[int, ...]
    chances: tuple[float, ...]


@dataclass(frozen=True)
class Faces:
    """Faces are numbered from 1, whatever is printed on them."""

    sides: int
    is_fudge: bool = False
    expected: Expected | None = None

    def __str__(self) -> str:
        if self.expected:
            return self.expected.name
        return "dF" if self.is_fudge else f"d{self.sides}"

    @property
    def chances(self) -> Sequence[float] | None:
        """None if they are all the same."""
        return self.expected.chances if self.expected else None

    def value(self, face: int) -> int:
        if self.expected:
            return self.expected.values[face - 1]
        return face - 2 if self.is_fudge else face

    def label(self, face: int) -> str:
        return "−0+"[face - 1] if self.is_fudge else str(self.value(face))

    def face(self, word: str) -> int | None:
        word = _whole(word)
        if self.expected:
            is_result = re.fullmatch(r"[-+]?[0-9]{1,16}", word) and int(word) in self.expected.values
            return self.expected.values.index(int(word)) + 1 if is_result else None
        if self.is_fudge:
            return _FUDGE_WORDS.get(word)
        # A spreadsheet saves a d%'s 00 as 0.
        return 100 if (word, self.sides) == ("0", 100) else face_value(word, self.sides)

    def spelled_out(self, words: Sequence[str]) -> list[str]:
        """Fudge dice are often written without spaces: ++0-."""
        if not self.is_fudge:
            return list(words)
        return [sign for word in words for sign in (word if FUDGE_SIGNS.fullmatch(word) else [word])]

    def cannot_show(self, word: str, where: str) -> Refusal:
        fudge = " For Fudge dice, put dF in the name." if word in ("+", "-") else ""
        return Refusal(f"{where} is {quoted(word)}, which a {self} can't show.{fudge}")


@dataclass(frozen=True)
class Batch:
    counts: list[int]
    rolls: bytes | None = None  # in order; a tally has none
    notes: Sequence[str] = ()  # on how it was read
    is_sheet: bool = False  # whether it was sent as a file or a long paste, which may be an old one, grown
    is_export: bool = False  # whether it was read from one
    parts: Sequence["ExportedBatch"] = ()  # if so, the batches that it lists

    @classmethod
    def of_rolls(cls, rolls: Sequence[int], sides: int, notes: Sequence[str] = ()) -> Self:
        seen = Counter(rolls)
        return cls([seen[face] for face in range(1, sides + 1)], bytes(rolls), notes)

    @property
    def size(self) -> int:
        return sum(self.counts)


@dataclass(frozen=True)
class ExportedBatch:
    batch: Batch
    is_fresh: bool = False  # it counts even where it repeats the others

    @classmethod
    def of_rows(cls, rows: Sequence[tuple[int, int]], sides: int, *, is_fresh: bool = False) -> Self:
        """Each row is a face and its count."""
        counts = [0] * sides
        for face, count in rows:
            counts[face - 1] += count
        is_in_order = sum(counts) == len(rows)
        return cls(Batch(counts, bytes(face for face, _ in rows) if is_in_order else None), is_fresh)


def added(*tallies: Sequence[int]) -> list[int]:
    return list(map(sum, zip(*tallies, strict=True)))


def joined(batches: Sequence[Batch]) -> Batch:
    """In order, if they all are."""
    rolls = [each.rolls for each in batches if each.rolls is not None]
    counts = added(*(each.counts for each in batches))
    return Batch(counts, b"".join(rolls) if len(rolls) == len(batches) else None)


def subtracted(tally: Sequence[int], part: Sequence[int]) -> list[int]:
    return [count - taken for count, taken in zip(tally, part, strict=True)]


def read_list(typed: str, faces: Faces) -> Batch:
    if _PAIR.match(normalised(typed)):
        raise Refusal("That looks like a tally. Give it as `counts`.", "/help topic:fairness log")
    words = faces.spelled_out(split_rolls(typed if faces.value(1) < 0 else _without_odd_separators(typed)))
    rolls = []
    for position, word in enumerate(words, start=1):
        if (face := faces.face(word)) is None:
            raise faces.cannot_show(word, f"Roll {position:,} of {len(words):,}")
        rolls.append(face)
    return Batch.of_rolls(rolls, faces.sides)


@blames_its_text
def read_tally(typed: str, faces: Faces) -> Batch:
    labels, numbers = read_counts(typed)
    if not labels:
        if len(numbers) != faces.sides:
            raise Refusal(
                f"A {faces} needs {faces.sides} counts, lowest face first; that is {len(numbers):,}."
                " Or name the faces, as in `1:12 2:9`. Single rolls go in `rolls`."
            )
        return Batch(numbers)
    counts: dict[int, int] = {}
    for label, count in zip(labels, numbers, strict=True):
        if (face := faces.face(label)) is None:
            raise faces.cannot_show(label, "One face of that tally")
        if face in counts:
            raise Refusal(f"That tally has face {faces.label(face)} twice.")
        counts[face] = count
    return Batch([counts.get(face, 0) for face in range(1, faces.sides + 1)])


@blames_its_text
def read_counts(typed: str) -> tuple[list[str], list[int]]:
    """The labels, if it has any, and the counts of `1:12 2:9` or `12 9`."""
    text = normalised(typed).removesuffix(".")
    if pairs := pairs_in(text):
        if left := re.sub(_BETWEEN, " ", without_pairs(text)).split():
            raise Refusal(f"I can't read {quoted(left[0])} in that tally. Write each as `face:count`.")
        labels, words = [label for label, _ in pairs], [count for _, count in pairs]
    else:
        spaced = re.sub(rf"(?!,\d){_BETWEEN}", " ", text).split()
        has_thousands = len(spaced) > 1 and all(
            re.fullmatch(r"\d+|\d{1,3},\d{3}", word) for word in {*spaced}
        )
        labels, words = [], spaced if has_thousands else re.sub(_BETWEEN, " ", text).split()
    counts = []
    for word in words:
        if (count := count_value(word)) is None:
            raise Refusal(f"{quoted(word)} is not a count. Give whole numbers, from 0 to 999,999,999.")
        counts.append(count)
    if not any(counts):
        raise Refusal("Those counts add up to no rolls at all.")
    return labels, counts


def pairs_in(text: str) -> list[tuple[str, str]]:
    """The label and the count of each `1:12`."""
    return [(match[1], match[2]) for match in _PAIR_OR_WORD.finditer(text) if match[1]]


def without_pairs(text: str) -> str:
    return _PAIR_OR_WORD.sub(lambda match: " " if match[1] else match[0], text)


def count_value(word: str) -> int | None:
    if word.isdecimal():
        return int(word) if len(word) <= 9 else None
    if re.fullmatch(r"[1-9]\d{0,2}([,. '’]\d{3}){1,2}", word):
        return int(re.sub(r"\D", "", word))
    return int(word) if re.fullmatch(r"\d{1,9}", word := _whole(word)) else None


def _whole(word: str) -> str:
    """12.0 and 1.2e+01 are how spreadsheets and numpy save 12."""
    if word.isdecimal():
        return word
    if re.fullmatch(r"\d(\.\d{1,20})?e\+?0?\d", word) and float(word).is_integer():
        return str(int(float(word)))
    return re.sub(r"(?<=\d)[.,]0{1,2}$", "", word)


def _without_odd_separators(typed: str) -> str:
    """Dashes and stops part rolls only where they cannot be a range, a sign or a decimal point."""
    text = normalised(typed)
    if re.fullmatch(r"\d+( ?- ?\d+){2,}|\d+( - \d+)|\d+(\. ?\d+){2,}\.?", text):
        return re.sub(r"[-.]", " ", text)
    return text
