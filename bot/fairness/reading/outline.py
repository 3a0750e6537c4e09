"""Give every row of a roll log its part: a title, the header, data, a summary or a note."""

import re
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from bot.budget import spend
from bot.fairness.reading.cells import MARK, NAMES_A_DIE, SPOILT_NUMBER, CellReader, is_comment
from bot.fairness.reading.headings import Meaning, meaning
from bot.markdown import quoted
from bot.reading.numbers import NUMBER_WORDS, normalised
from bot.reading.sheets import Row
from bot.reading.sizes import paced
from bot.reply import Refusal

_TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|totale|totaal|summe|gesamt|σ)(?: \w+){0,2}\W*")
_SUMMARY = re.compile(
    r"(?:average|avg|median|std?\.? ?dev\w*|variance|expected|(?:chi|χ)[- ]?(?:sq\w*|\^?2).*|p[- ]value|number of \w+"
    r"|minimum|maximum|highest|lowest|crits|fumbles|nat\w* ?\d+'?s|mittelwert|moyenne|sum of .*)(?: rolls?)?\W*"
)
_MAYBE_SUMMARY = ("sum", "suma", "count", "n", "min", "low", "max", "high", "mean", "mode", "sd")  # or names
_OF_DATA = (Meaning.ROLL, Meaning.FACE, Meaning.COUNT, Meaning.SHARE)
_MENTIONS_A_ROLL = re.compile(r"^\d+\b(?! rolls)|^\S+ \d+$|\b(?:rolled|got|an?|nat\w*) \d+\W*$")


@dataclass
class Outline:
    header: Sequence[str] = ()
    rows: list[Row] = field(default_factory=list)
    totals: list[Row] = field(default_factory=list)
    passed_over: list[Row] = field(default_factory=list)

    def keep_only(self, lines: range) -> None:
        self.passed_over += [row for row in self.rows if row.number not in lines]
        self.rows = [row for row in self.rows if row.number in lines]
        if not self.rows:
            raise Refusal("There are no rolls on those lines.", option="where")


def outline_of(rows: Sequence[Row], reader: CellReader) -> Outline:
    rows = [row for row in paced(rows) if row.cells and not is_comment(row)]
    sample = [row for row in rows[:500] if any(map(reader.numbers, row.cells))]
    is_a_list = 2 * sum(all(map(reader.numbers, row.cells)) for row in sample) >= len(sample)
    usual_width = statistics.mode([len(row.cells) for row in sample] or [0])

    def is_worded(row: Row) -> bool:
        return row.cell(0)[-1:].isalpha() and not reader.numbers(row.cell(0))

    def has_data(row: Row) -> bool:
        """Among bare numbers, `Test 2` is a line of text; among `Ann 4` and `Bo 17`, it would be data."""
        is_apart = len(row.cells) != usual_width or (row is rows[0] and is_titled)
        if is_apart and few_are_worded and is_worded(row):
            return sum(len(reader.numbers(cell)) for cell in row.cells) > 1
        return any(map(reader.numbers, row.cells))

    is_titled = usual_width == 2 and sum(row.cell(0) == rows[0].cell(0) for row in sample) == 1
    few_are_worded = 2 * sum(map(is_worded, sample)) <= len(sample)
    _check_is_not_prose(rows[:500], has_data)
    start = _first_data(rows, has_data)
    end = next((place for place in range(len(rows), start, -1) if has_data(rows[place - 1])), 0)
    outline = _with_top(rows[:start])
    for place, row in enumerate(paced(rows[start:]), start):
        label, is_footer = label_of(row), place >= end
        if _TOTAL.fullmatch(label) or (place >= end - 1 and row.cell(1).lower() == "total"):
            outline.totals.append(row)
        elif _SUMMARY.fullmatch(label) or (is_a_list and label in _MAYBE_SUMMARY):
            outline.passed_over.append(row)
        elif row.cells == outline.header:
            continue
        elif has_data(row) or (
            outline.header[1:] and not is_a_list and (not is_footer or len(row.cells) == len(outline.header))
        ):
            outline.rows.append(row)  # in a table, its own cell for the roll decides
        else:
            _check_is_a_note(row, is_footer=is_footer)
            outline.passed_over.append(row)
    if not outline.rows:
        raise Refusal("I found no rolls in that. Give one roll to a line, or a column of rolls.")
    return _with_named_faces(outline)


def unreadable(row: Row) -> Refusal:
    return Refusal(
        f"I can't tell what line {row.number:,} is: {quoted(' '.join(row.cells))}."
        " Mend it, or put # before it if it is a note."
    )


def _check_is_not_prose(rows: Sequence[Row], has_data: Callable[[Row], bool]) -> None:
    if 3 * sum(len(row.cells) > 5 and not has_data(row) for row in rows) > max(10, len(rows)):
        raise Refusal("That is mostly prose. Give the rolls by themselves, or their `counts`.")


def label_of(row: Row) -> str:
    cell = row.cells[0] or next(filter(None, row.cells))
    return "" if cell[0].isdecimal() else re.sub(r"[:=]? [\d.,]+$|:$", "", normalised(cell).strip("*"))


def _first_data(rows: Sequence[Row], has_data: Callable[[Row], bool]) -> int:
    """The row after a header that we know. A few lines such as `Sides,20` may stand above it, but no roll may."""
    first = next((place for place, row in enumerate(rows) if has_data(row)), len(rows))
    width = len(rows[first].cells) if first < len(rows) else 0
    for place in range(max(0, first - 30), min(first + 6, len(rows) - 1)):
        cells = rows[place].cells
        if re.fullmatch(r"\d{1,3}", cells[0]):
            break
        names_data = any(meaning(cell) in _OF_DATA for cell in cells[:200])
        if names_data and len(cells) >= width and not any(map(str.isdecimal, cells)):
            return place + 1
    return first


def _with_top(rows: Sequence[Row]) -> Outline:
    """The header is the last line with any words."""
    header = next((row for row in reversed(rows) if re.search(r"[^\W_]", "".join(row.cells))), None)
    for row in paced(rows):
        text = normalised(" ".join(row.cells))
        if SPOILT_NUMBER.fullmatch(text) or re.search(r"\b(?:rolled|got)(?: an?)? \d+$", text):
            raise unreadable(row)
    return Outline(header.cells if header else (), passed_over=[row for row in rows if row is not header])


def sums_up(label: str) -> bool:
    return label in _MAYBE_SUMMARY or bool(_TOTAL.fullmatch(label) or _SUMMARY.fullmatch(label))


def _check_is_a_note(row: Row, *, is_footer: bool) -> None:
    """Text among the rolls is passed over only if it can be neither a mistyped roll nor another die."""
    spend()
    text = normalised(" ".join(row.cells))
    if NAMES_A_DIE.fullmatch(text) and not is_footer:
        raise Refusal(
            f"Line {row.number:,}, {quoted(' '.join(row.cells))}, may start another die's rolls."
            " Log each die by itself, or take that line out."
        )
    is_prose = len(text.split()) >= (2 if is_footer else 3) and not _MENTIONS_A_ROLL.search(text)
    if not (is_prose or MARK.fullmatch(text) or re.fullmatch(r"\W{3,}", text)):
        raise unreadable(row)


def _with_named_faces(outline: Outline) -> Outline:
    """`Face 1`, `1s` or `Ones` beside one number is a tally."""

    def face(cell: str) -> str:
        label = re.sub(r"^(?:face|side) ?(?=\d)|'?e?s$(?<=xes)|'?s$", "", normalised(cell).rstrip(":"))
        face = str(NUMBER_WORDS.index(label) + 1) if label in NUMBER_WORDS else label
        return face if face.isdecimal() and cell.rstrip(":") != face else ""

    if all(len(row.cells) == 2 and face(row.cell(0)) for row in paced(outline.rows)):
        outline.rows = [Row(row.number, (face(row.cell(0)), row.cell(1))) for row in paced(outline.rows)]
        outline.header = ("face", "count")
    return outline
