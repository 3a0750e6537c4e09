"""A roll log's columns, and the ways to read them. Which way is meant is settled in logs.py."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice, pairwise

from bot.budget import spend
from bot.fairness.reading.batches import Batch, Faces, count_value
from bot.fairness.reading.headings import Meaning, meaning
from bot.fairness.reading.sheets import DATE, NEAR_NUMBER, SECTION, RollSheet, unreadable
from bot.markdown import quoted
from bot.reading.numbers import normalised
from bot.reading.sheets import Row
from bot.reading.sizes import paced
from bot.reply import Refusal

MOST_ROLLS_IN_A_FILE = 250_000
TOO_MANY = f"That is over {MOST_ROLLS_IN_A_FILE:,} rolls, the limit for one file. Split it."

_MOST_COLUMNS = 130  # any wider is a run of rolls, not a table
_SURELY_NUMBERED = 5  # fewer rolls may count up by chance
_SAMPLE = 200
_MOST_KINDS = 1000  # of different cells, which is more than any column of faces has


@dataclass(frozen=True, eq=False)
class Column:
    place: int
    heading: str
    meaning: Meaning | None
    is_numeric: bool
    faces: Sequence[int | None]  # of each cell that is not empty
    counts_up: bool

    @property
    def could_be_tallied(self) -> bool:
        return None not in self.faces and len(set(self.faces)) == len(self.faces)

    @property
    def is_sorted_faces(self) -> bool:
        faces = list(filter(None, self.faces))
        return self.could_be_tallied and (self.counts_up or faces in (sorted(faces), sorted(faces)[::-1]))

    @property
    def names_rolls(self) -> bool:
        return self.meaning in (Meaning.ROLL, Meaning.FACE)

    def __str__(self) -> str:
        return f"column {quoted(self.heading, 24) if self.heading else self.place + 1}"


class RollTable:
    def __init__(self, sheet: RollSheet, faces: Faces) -> None:
        self.sheet, self.rows, self.faces = sheet, sheet.rows, faces
        self._face_of = functools.cache(faces.face)
        self.width = max(len(row.cells) for row in sheet.rows)
        self.headings = self._fitting_headings()
        self.columns = list(map(self._column, range(self.width if self.width <= _MOST_COLUMNS else 0)))
        self.numeric = [each for each in self.columns if each.is_numeric]

    def numeric_except(self, *meanings: Meaning) -> list[Column]:
        return [each for each in self.numeric if each.meaning not in meanings]

    def cells_in(self, place: int) -> list[str]:
        """Those of a column that are not empty."""
        spend()
        return [cells[place] for _, cells in self.rows if place < len(cells) and cells[place]]

    def is_regular(self) -> bool:
        """Are the lines a table's, rather than handfuls of any size?"""
        if any(len(self.sheet.numbers(cell)) > 1 for row in self.rows[:_SAMPLE] for cell in row.cells):
            return False
        widths = [len(row.cells) for row in self.rows]
        is_falling = all(a >= b for a, b in pairwise(widths))
        return len(widths) > 1 and (is_falling or Counter(widths).most_common(1)[0][1] >= 0.75 * len(widths))

    def rolls_in(self, columns: Sequence[Column]) -> Batch:
        rolls, empty = [], 0
        for row in paced(self.rows):
            cells = [cell for each in columns if (cell := row.cell(each.place))]
            empty += not cells
            self._check_for_strays(row, columns, has_roll=bool(cells))
            for cell in cells:
                is_decimal = self.width > 1 and "," in cell and re.fullmatch(r"\d+,\d+", cell)
                rolls += [self._face(row, word) for word in ([cell] if is_decimal else self._words(cell))]
                _check_count(rolls)
        if empty and self.faces.is_fudge:
            raise Refusal("An empty cell may be a blank face, or no roll. Write 0 for a blank face.")
        notes = [f"From {', '.join(map(str, columns[:6]))}."] if self.width > 1 or self.headings else []
        return self._batch(rolls, [*notes, f"Rows with no roll: {empty:,}."] if empty else notes)

    def every_number(self, *, is_sure: bool = False) -> Batch:
        """Line by line, less a label or a number that leads each line."""
        is_numbered = self.width > 1 and _counts_up([row.cell(0) for row in self.rows[:_SAMPLE]])
        if is_numbered and len(self.rows) < _SURELY_NUMBERED:
            if not is_sure and len(self.rows) > 2:
                raise Refusal(
                    "The first number of each line may be a roll, or the line's own number."
                    " Take those out; or, if they are rolls, add `column:all`."
                )
            is_numbered = False
        rolls = []
        for row in paced(self.rows):
            for cell in dropwhile(self._is_label, filter(None, row.cells[is_numbered:])):
                rolls += [self._face(row, word) for word in self._words(cell)]
                _check_count(rolls)
        less = ", less the one that numbers each line" if is_numbered else ""
        is_grid = self.width > 1 and len(self.rows) > 1
        return self._batch(rolls, [f"Every number, line by line{less}."] if is_grid else [])

    def tally(self, key: Column, counts: Column) -> Batch:
        # In a diary of rolls, such as an export, a face comes up on many lines.
        is_diary = any(each.meaning is Meaning.ASIDE for each in self.columns[: key.place])
        tally: Counter[int] = Counter()
        order = []
        for row in paced(self.rows):
            if not row.cell(key.place) and not row.cell(counts.place):
                continue  # a line of a longer table beside this one
            face = self._face(row, normalised(row.cell(key.place)))
            if face in tally and not is_diary:
                raise Refusal(f"Line {row.number:,} counts face {self.faces.label(face)} a second time.")
            tally[face] += (count := self.count(row, counts.place))
            if count == 1:
                order.append(face)
        for row in self.sheet.totals if len(self.sheet.totals) == 1 else ():
            if count_value(said := row.cell(counts.place)) not in (None, tally.total()):
                raise Refusal(
                    f"The counts add up to {tally.total():,}, but line {row.number:,} says {quoted(said)}."
                )
        notes = [f"Faces from {key}, counts from {counts}."]
        if is_diary and len(order) == len(self.rows):
            _check_count(order)
            return self._batch(order, notes)
        return Batch([tally[face] for face in range(1, self.faces.sides + 1)], notes=notes)

    def counts_in_order(self, columns: Sequence[Column]) -> Batch:
        every_count = (self.count(row, each.place) for row in self.rows for each in columns)
        counts = list(islice(every_count, _MOST_KINDS))
        if (found := len(self.rows) * len(columns)) != (sides := self.faces.sides):
            raise Refusal(f"A {self.faces} needs {sides} counts, lowest face first; that has {found:,}.")
        if sides >= 4 and counts == list(range(1, sides + 1)):
            raise Refusal("I see the faces, but not their counts. Write each count as a number.")
        return Batch(counts, notes=["From one count for each face, lowest first."])

    def count(self, row: Row, place: int) -> int:
        if (count := count_value(normalised(row.cell(place)) or "0")) is None:
            raise Refusal(f"Line {row.number:,} has {quoted(row.cell(place))}, which is not a count.")
        return count

    def _fitting_headings(self) -> Sequence[str]:
        """The header, if it lines up with the rows. Otherwise it was a title."""
        header = self.sheet.header
        if self.width == 1 and header:
            return header[:1] if meaning(header[0]) else [" ".join(header)]
        if len(header) == 1 and meaning(header[0]) is Meaning.ROLL and not self._is_all_numbers():
            return [*header, *[""] * (self.width - 1)]  # a column of rolls, with notes or sums beside it
        if len(header) > 1 and (len(header) >= self.width or meaning(header[-1])):
            has_row_names = len(header) == self.width - 1 and _counts_up([row.cell(0) for row in self.rows])
            return ["", *header] if has_row_names else header
        if header:
            self.sheet.skipped.append(Row(self.rows[0].number - 1, header))
        return ()

    def _is_all_numbers(self) -> bool:
        """Apart from any label that leads a line."""
        return all(self.sheet.numbers(cell) for row in self.rows[:_SAMPLE] for cell in row.cells[1:])

    def _column(self, place: int) -> Column:
        cells = self.cells_in(place)
        kinds = Counter(cells)
        numeric = sum(times for cell, times in kinds.items() if self.sheet.numbers(cell))
        face_of = {cell: self.faces.face(normalised(cell)) for cell in islice(kinds, _MOST_KINDS)}
        heading = self.headings[place] if place < len(self.headings) else ""
        is_numeric = (numeric > 0 and 2 * numeric >= len(cells)) or meaning(heading) is Meaning.COUNT
        counts_up = _counts_up(cells)
        # After the faces, `#` or `No.` heads their counts unless it numbers the lines.
        means = (
            None if meaning(heading) is Meaning.NUMBERING and place and not counts_up else meaning(heading)
        )
        return Column(place, heading, means, is_numeric, list(map(face_of.get, cells)), counts_up)

    def _check_for_strays(self, row: Row, read: Sequence[Column], *, has_roll: bool) -> None:
        """A number, or nearly one, where the other rows have words or nothing."""
        for each in self.columns[len(self.headings) if has_roll else 0 : len(row.cells)]:
            is_outside = bool(self.headings) and each.place >= len(self.headings)
            if each not in read and (is_outside or not each.is_numeric):
                text = row.cell(each.place).lower()
                if NEAR_NUMBER.fullmatch(text) and not SECTION.fullmatch(text):
                    raise unreadable(row)

    def _is_label(self, cell: str) -> bool:
        if self.sheet.numbers(cell):
            return False
        text = normalised(cell)
        last_word = text.rpartition(" ")[2]
        return bool(SECTION.fullmatch(text) or DATE.fullmatch(text) or not NEAR_NUMBER.fullmatch(last_word))

    def _words(self, cell: str) -> Sequence[str]:
        return self.sheet.numbers(cell) or [cell]

    def _face(self, row: Row, word: str) -> int:
        if (face := self._face_of(word)) is None:
            words = [each for cell in row.cells for each in self._words(cell)]
            is_in_list = len(words) > 1 and word in words and not self.headings
            place = f", number {words.index(word) + 1:,}," if is_in_list else ""
            raise self.faces.cannot_show(word, f"Line {row.number:,}{place}")
        return face

    def _batch(self, rolls: Sequence[int], notes: Sequence[str]) -> Batch:
        return Batch.of_rolls(rolls, self.faces.sides, notes)


def _counts_up(cells: Sequence[str]) -> bool:
    """Row numbers, perhaps with gaps, a fresh start, or the steps of a list wrapped into lines."""
    numbers = [number for cell in cells[:_SAMPLE] if (number := count_value(cell)) is not None]
    if len(numbers) < max(2, len(cells[:_SAMPLE])):
        return False
    steps = Counter(b - a for a, b in pairwise(numbers))
    if len(numbers) < _SURELY_NUMBERED:
        return steps.keys() == {1} and numbers[0] in (0, 1)
    step, times = steps.most_common(1)[0]
    return step > 0 and times >= 0.75 * (len(numbers) - 1)


def _check_count(rolls: Sequence[int]) -> None:
    if len(rolls) > MOST_ROLLS_IN_A_FILE:
        raise Refusal(TOO_MANY)
