"""A roll log's columns, and the ways to read them. Which way is meant is settled in shapes.py."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice, pairwise

from bot.budget import spend
from bot.fairness.reading.batches import Batch, ExportedBatch, count_value
from bot.fairness.reading.cells import MARK, SPOILT_NUMBER, CellReader, throws_in
from bot.fairness.reading.headings import FRESH_MARK, Meaning, meaning
from bot.fairness.reading.outline import Outline, unreadable
from bot.markdown import quoted
from bot.reading.numbers import normalised
from bot.reading.sheets import Row
from bot.reading.sizes import paced
from bot.reply import Refusal

MOST_ROLLS_IN_A_FILE = 250_000
TOO_MANY = f"That is over {MOST_ROLLS_IN_A_FILE:,} rolls, the limit for one file. Split it."
SURELY_NUMBERED = 5  # fewer rolls may count up by chance

_MOST_COLUMNS = 130  # any wider is a run of rolls, not a table
_SAMPLE = 1000  # cells from which a column's kind is told; no tally has as many


@dataclass(frozen=True, eq=False)
class Column:
    place: int
    heading: str
    meaning: Meaning | None
    is_numeric: bool
    cells: Sequence[str]  # the first that are not empty
    faces: Sequence[int | None]  # of those cells

    @property
    def counts_up(self) -> bool:
        return counts_up(self.cells)

    @property
    def has_each_once(self) -> bool:
        """As the faces of a tally are."""
        return None not in self.faces and len({*self.faces}) == len(self.faces)

    @property
    def is_sorted(self) -> bool:
        faces = list(filter(None, self.faces))
        return self.has_each_once and (self.counts_up or faces in (sorted(faces), sorted(faces)[::-1]))

    @property
    def names_rolls(self) -> bool:
        return self.meaning in (Meaning.ROLL, Meaning.FACE)

    def __str__(self) -> str:
        return f"column {quoted(self.heading, 24) if self.heading else self.place + 1}"


class RollLog:
    def __init__(self, outline: Outline, reader: CellReader) -> None:
        self.outline, self.rows, self.reader, self.faces = outline, outline.rows, reader, reader.faces
        self._face_of = functools.cache(reader.faces.face)
        widths = Counter(len(row.cells) for row in self.rows)
        self.width, (usual_width, times) = max(widths), widths.most_common(1)[0]
        is_falling = all(len(a.cells) >= len(b.cells) for a, b in pairwise(self.rows))
        has_lists = any(
            len(reader.numbers(cell)) > 1 and not throws_in(cell)
            for row in self.rows[:_SAMPLE]
            for cell in row.cells
        )
        self.is_regular = (
            len(self.rows) > 1 and not has_lists and (is_falling or times >= 0.75 * len(self.rows))
        )
        self.headings = self._fitting_headings(usual_width)
        places = range(max(self.width, len(self.headings)))
        self.columns = list(map(self._column, places)) if len(places) <= _MOST_COLUMNS else []
        self.names = {each.place: each.heading for each in self.columns}

    def rolls_in(self, columns: Sequence[Column]) -> Batch:
        places = [each.place for each in columns]
        # Where a number would be a roll that has slipped out of its column.
        beside = (
            [len(self.headings)]
            if self.headings
            else [each.place for each in self.columns if not each.is_numeric]
        )
        worded = [each.place for each in self.columns if not all(map(self.reader.numbers, each.cells))]
        empty = 0
        for row in paced(self.rows):
            empty += (is_empty := not any(map(row.cell, places)))
            for place in worded if is_empty else beside:
                if (cell := row.cell(place)) and self._may_hold_a_roll(cell.lower(), word_by_word=is_empty):
                    raise unreadable(row)
        if empty and self.faces.is_fudge:
            raise Refusal("An empty cell may be a blank face, or no roll. Write 0 for a blank face.")
        notes = [f"From {', '.join(map(str, columns[:6]))}."] if self.width > 1 or self.headings else []
        cells = ((row, row.cell(place)) for row in paced(self.rows) for place in places)
        return self._rolls(cells, [*notes, f"Rows with no roll: {empty:,}."] if empty else notes)

    def every_number(self, *, is_numbered: bool) -> Batch:
        """Line by line, less any label that leads a line."""

        def is_label(cell: str) -> bool:
            text = "" if self.reader.numbers(cell) else normalised(cell)
            return bool(
                not cell or MARK.fullmatch(text) or (text and not SPOILT_NUMBER.fullmatch(text.split()[-1]))
            )

        cells = (
            (row, cell) for row in paced(self.rows) for cell in dropwhile(is_label, row.cells[is_numbered:])
        )
        less = ", less the one that numbers each line" if is_numbered else ""
        return self._rolls(
            cells, [f"Every number, line by line{less}."] if min(self.width, len(self.rows)) > 1 else []
        )

    def tally(self, key: Column, counts: Column) -> Batch:
        # In a diary of rolls, such as an export, a face comes up on many lines.
        is_diary = any(each.meaning is Meaning.ASIDE for each in self.columns[: key.place])
        rows = [row for row in self.rows if row.cell(key.place) or row.cell(counts.place)]
        tally: Counter[int] = Counter()
        for row in paced(rows):
            if (face := self._face(row, normalised(row.cell(key.place)))) in tally and not is_diary:
                raise Refusal(f"Line {row.number:,} counts face {self.faces.label(face)} a second time.")
            tally[face] += self.count(row, counts.place)
        for row in self.outline.totals if len(self.outline.totals) == 1 else ():
            if count_value(said := row.cell(counts.place)) not in (None, tally.total()):
                raise Refusal(
                    f"The counts add up to {tally.total():,}, but line {row.number:,} says {quoted(said)}."
                )
        notes, every = [f"Faces from {key}, counts from {counts}."], range(1, self.faces.sides + 1)
        if is_diary and all(row.cell(counts.place) == "1" for row in rows):
            return self._rolls(((row, row.cell(key.place)) for row in paced(rows)), notes)
        if not is_diary and (missing := [self.faces.label(face) for face in every if face not in tally]):
            notes.append(
                f"With no row, so never rolled: {' '.join(missing[:12])}{' …' if missing[12:] else ''}"
            )
        if blank := [row for row in rows if not row.cell(counts.place)]:
            notes.append(f"Empty counts were taken as 0, from line {blank[0].number:,}.")
        return Batch([tally[face] for face in every], notes=notes)

    def exported_batches(self) -> list[ExportedBatch]:
        """The rows of an export, by its first column."""
        by_label = defaultdict(list)
        for row in paced(self.rows):
            if row.cell(3) and (count := self.count(row, 4)):
                by_label[row.cell(0)].append((self._face(row, normalised(row.cell(3))), count))
        return [
            ExportedBatch.of_rows(by_label[label], self.faces.sides, is_fresh=label.endswith(FRESH_MARK))
            for label in paced(list(by_label))
        ]

    def counts_in_order(self, columns: Sequence[Column]) -> Batch:
        counts = list(islice((self.count(row, each.place) for row in self.rows for each in columns), _SAMPLE))
        if (found := len(self.rows) * len(columns)) != (sides := self.faces.sides):
            raise Refusal(f"A {self.faces} needs {sides} counts, lowest face first; that has {found:,}.")
        if sides >= 4 and counts == list(range(1, sides + 1)):
            raise Refusal("I see the faces, but not their counts. Write each count as a number.")
        return Batch(counts, notes=["From one count for each face, lowest first."])

    def count(self, row: Row, place: int) -> int:
        if (count := count_value(normalised(row.cell(place)) or "0")) is None:
            raise Refusal(f"Line {row.number:,} has {quoted(row.cell(place))}, which is not a count.")
        return count

    def _fitting_headings(self, usual_width: int) -> Sequence[str]:
        """The header, if it lines up with the rows. Otherwise it was a title."""
        header = self.outline.header
        if self.width == 1 and header:
            return header if meaning(header[0]) else [" ".join(header)]
        if not (is_known := any(map(meaning, header))) and any(
            MARK.fullmatch(cell.lower()) for cell in header[2:]
        ):
            return ()  # as in `Red d20, night 4`
        return header if len(header) >= (usual_width if is_known else max(2, self.width)) else ()

    def _column(self, place: int) -> Column:
        spend()
        cells = list(islice(filter(None, (row.cell(place) for row in self.rows)), _SAMPLE))
        heading = self.headings[place] if place < len(self.headings) else ""
        numbers = list(map(self.reader.numbers, cells))
        means = Meaning.ASIDE if place >= len(self.headings) > 0 else meaning(heading)
        if cells and throws_in(cells[0]):
            means = Meaning.ROLL
        elif means is Meaning.NUMBERING and place and not counts_up(cells):
            means = None  # after the faces, `#` or `No.` heads their counts
        is_numeric = 2 * sum(map(bool, numbers)) >= max(1, len(cells)) or means is Meaning.COUNT
        return Column(
            place,
            heading,
            means,
            is_numeric,
            cells,
            [self._face_of(each[0]) if each else None for each in numbers],
        )

    def _may_hold_a_roll(self, text: str, *, word_by_word: bool) -> bool:
        words = text.split() if word_by_word else [text]
        return any(
            self.reader.numbers(word) or SPOILT_NUMBER.fullmatch(word) for word in words
        ) and not MARK.fullmatch(text)

    def _rolls(self, cells: Iterable[tuple[Row, str]], notes: list[str]) -> Batch:
        rolls, of_other_dice, own_die = list[int](), list[str](), str(self.faces).lower()
        for row, cell in cells:
            if throws := throws_in(cell):
                of_other_dice += [f"{count}{die} ({faces})" for count, die, faces in throws if die != own_die]
                cell = " ".join(faces for _, die, faces in throws if die == own_die)
            is_decimal = self.width > 1 and "," in cell and not throws and re.fullmatch(r"\d+,\d+", cell)
            if cell:
                words = () if is_decimal else self.reader.numbers(cell)
                rolls += [self._face(row, word) for word in words or [cell]]
            if len(rolls) > MOST_ROLLS_IN_A_FILE:
                raise Refusal(TOO_MANY)
        if of_other_dice:
            notes.append(
                f"Left out {len(of_other_dice):,} of other dice, such as {quoted(of_other_dice[0])}."
            )
        return Batch.of_rolls(rolls, self.faces.sides, notes)

    def _face(self, row: Row, word: str) -> int:
        if (face := self._face_of(word)) is None:
            words = [each for cell in row.cells for each in self.reader.numbers(cell) or [cell]]
            is_in_list = len(words) > 1 and word in words and not self.headings
            place = f", number {words.index(word) + 1:,}," if is_in_list else ""
            raise self.faces.cannot_show(word, f"Line {row.number:,}{place}")
        return face


def counts_up(cells: Sequence[str]) -> bool:
    """Row numbers, perhaps with gaps, a fresh start, or the steps of a list wrapped into lines."""
    numbers = [number for cell in cells if (number := count_value(cell)) is not None]
    if len(numbers) < max(2, len(cells)):
        return False
    steps = Counter(b - a for a, b in pairwise(numbers))
    if len(numbers) < SURELY_NUMBERED:
        return steps.keys() == {1} and numbers[0] in (0, 1)
    step, times = steps.most_common(1)[0]
    return step > 0 and times >= 0.75 * (len(numbers) - 1)
