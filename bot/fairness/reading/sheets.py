"""Find the rows of a roll log that hold data, among its titles, comments and totals."""

import functools
import itertools
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from bot.budget import spend
from bot.fairness.reading.batches import Faces, pairs_in, without_pairs
from bot.fairness.reading.headings import meaning
from bot.markdown import quoted
from bot.reading.numbers import normalised
from bot.reading.sheets import (
    DELIMITERS,
    Row,
    RowMaker,
    delimited_rows,
    each_line,
    lines_by_block,
    text_lines,
)
from bot.reading.sizes import MOST_CELLS, ROWS_A_CHECK, paced
from bot.reply import Refusal

NumberReader = Callable[[str], Sequence[str]]

_SPELLED = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_NATURAL = r"nat\w*(?:\d| \d+)"  # nat20, natural 1

DATE = re.compile(
    rf"\d{{1,4}}[./-]\d{{1,2}}[./-]\d{{1,4}}.*|\d{{1,2}}:\d\d.*|(?:{_MONTH} \d\d?|\d\d? {_MONTH})(?:,? \d{{4}})?:?"
)
SECTION = re.compile(
    r"(?:(?:session|game|night|day|week|round|page|batch|part|try|trial|evening) ?){1,9}#?\d+\W*"
    r"|(?:mon|tue|wed|thu|fri|sat|sun)(?:\w*day)?\W*|#?\d+[.:)]|#\d+"
)
NEAR_NUMBER = re.compile(
    rf"(?:{_NATURAL}|(?:about|maybe) ?\d+)\W*|nan|inf|n/?a|null"
    r"|(?!d ?\d)[^\d\s]?\d+(?:[^\d\s]{1,2}\d*)?"
    r"|\d{1,3} ?(?:[(!]|crit|fumble|hit|miss).*|#(?:n/a|[a-z/0]+[!?])|" + "|".join(_SPELLED)
)
COLOUR = re.compile(r"red|blue|green|black|white|yellow|purple|orange|pink|gold|silver|gr[ae]y|clear|metal")
DIE_NAME = re.compile(r".*(?:\b\d*d ?(?:\d+|%|f\b)|\bdie\b|\bdice\b).*")

_MOST_TITLES = 30
_SAMPLE = 500  # lines from which a layout is told
_SHORT_CELL = 40
_COMMENT = re.compile(r"[ \t\"]*(?://|#(?! *[\t,;|\"]|N/A|[A-Z/0]+[!?]|\d+[.:)]?[ \t,;]+\d+\W*$))")
_LATE_COMMENT = re.compile(
    r"^([^a-z#]*[\d+-][ \t,;]*)(?:#|//)(?= |[a-z])(?!N/A|[A-Z/0]+[!?]).*", re.IGNORECASE
)
_MENTIONS_A_ROLL = re.compile(rf"^(?:{_NATURAL}|\d+)\b(?! rolls)|\b(?:rolled|got|an?) \d+\W*$")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:e\+?\d+)?%?")
_BETWEEN = re.compile(r"[\s;|\[\]\"、]+|,(?!0{1,2}$)| / ")
TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|suma|gesamt|σ)(?: \w+){0,2}\W*")
SUMMARY = re.compile(
    r"(?:average|avg|mean|median|mode|count|n|std?\.? ?dev\w*|sd|variance|expected|chi.*|number of \w+"
    rf"|minimum|maximum|high(?:est)?|low(?:est)?|crits|fumbles|{_NATURAL}'?s|mittelwert|moyenne)(?: rolls?)?\W*"
)


@dataclass
class RollSheet:
    numbers: NumberReader  # those in a cell; none if it holds anything else
    header: Sequence[str] = ()
    rows: list[Row] = field(default_factory=list)
    totals: list[Row] = field(default_factory=list)
    skipped: list[Row] = field(default_factory=list)


def number_reader(faces: Faces) -> NumberReader:
    cells_read = itertools.count()

    def numbers(cell: str) -> Sequence[str]:
        if cell.isdecimal() and cell.isascii() and not faces.is_fudge:
            return (cell,)
        return in_short_cell(cell) if len(cell) <= _SHORT_CELL else in_long_cell(cell)

    def picked_out(cell: str) -> Sequence[str]:
        if len(cell) > _SHORT_CELL or not next(cells_read) % ROWS_A_CHECK:
            spend()
        text = _LATE_COMMENT.sub(r"\1", normalised(cell))
        words = faces.spelled_out(_BETWEEN.split(text.replace("/", " ") if text.count("/") > 2 else text))
        words = [word for word in words if word]
        return words if all(_NUMBER.fullmatch(word) or faces.face(word) for word in words) else ()

    in_short_cell = functools.lru_cache(maxsize=4096)(picked_out)
    in_long_cell = functools.lru_cache(maxsize=1)(picked_out)
    return numbers


def sheet_of_text(text: str, faces: Faces) -> RollSheet:
    numbers = number_reader(faces)
    text = "\n".join("\n".join(map(_without_comment, lines)) for lines in lines_by_block(text))
    sample = _sample(text)
    with_digits = [line for line in sample if re.search(r"[\d+-]", line)]
    if 2 * sum(bool(_only_pairs(line)) for line in with_digits) > len(with_digits):
        sheet = sheet_of_rows(_rows(text, lambda line: _only_pairs(line) or [[line]]), numbers)
        is_numbering = all(row.cell(0) == str(place) for place, row in enumerate(sheet.rows, start=1))
        return sheet if is_numbering else replace(sheet, header=("face", "count"))
    mark = max(DELIMITERS, key=lambda mark: sum(mark in line for line in with_digits))
    if _is_heading_row(sample[0] if sample else "", mark, numbers) or (
        2 * sum(mark in line for line in with_digits) > len(with_digits)
    ):
        return sheet_of_rows(delimited_rows(text, mark, MOST_CELLS, has_signs=faces.is_fudge), numbers)
    rows = _rows(text, lambda line: [_spaced_cells(line, numbers)])
    _join_prose(rows, numbers)
    return sheet_of_rows(rows, numbers)


def _sample(text: str) -> list[str]:
    """The first lines, tidied but for their tabs."""
    lines = itertools.islice(itertools.chain.from_iterable(lines_by_block(text)), _SAMPLE)
    top = "\n".join(line.replace("\t", "␉") for line in lines)
    return [line.cell(0).replace("␉", "\t") for line in text_lines(top, MOST_CELLS)]


def _is_heading_row(line: str, mark: str, numbers: NumberReader) -> bool:
    """One with tabs is told only by the rows under it."""
    heading, *beside = line.replace("\t", "␉").split(mark)
    return bool(beside and meaning(heading)) and not any(map(numbers, beside))


def _rows(text: str, rows_in: Callable[[str], Sequence[Sequence[str]]]) -> list[Row]:
    maker = RowMaker(MOST_CELLS, sys.getsizeof(text), are_tidy=True)
    return [maker.row(number, cells) for number, line in each_line(text) for cells in rows_in(line)]


def sheet_of_rows(rows: Sequence[Row], numbers: NumberReader) -> RollSheet:
    rows = [row for row in rows if not _is_comment(row)]
    sheet = RollSheet(numbers)
    start = _first_data(rows, numbers)
    _read_top(sheet, rows[:start])
    end = next(
        (place for place in range(len(rows), start, -1) if any(map(numbers, rows[place - 1].cells))), 0
    )
    is_sideways = end == start + 2 and meaning(rows[start].cell(0)) is not None
    # Min and Max are also people's names.
    has_extremes = {"min", "max"} <= {_label(row.cell(0)) for row in rows[max(start, end - 5) : end]}
    for place, row in enumerate(paced(rows[start:]), start):
        label = "" if is_sideways else _label(row.cells[0] or next(filter(None, row.cells)))
        if TOTAL.fullmatch(label) or (place == end - 1 and row.cell(1).lower() == "total"):
            sheet.totals.append(row)
        elif SUMMARY.fullmatch(label) or (
            label in ("min", "max") and place >= end - 5 and (has_extremes or sheet.totals)
        ):
            sheet.skipped.append(row)
        elif any(map(numbers, row.cells)):
            sheet.rows.append(row)
        elif row.cells != sheet.header:
            _set_aside(sheet, row, is_footer=place >= end)
    if not sheet.rows:
        raise Refusal("I found no rolls in that. Give one roll to a line, or a column of rolls.")
    return _with_named_faces(sheet)


def _with_named_faces(sheet: RollSheet) -> RollSheet:
    """`Face 1`, `1s` or `Ones` beside one number is a tally."""
    if not all(len(row.cells) == 2 and _named_face(row.cell(0)) for row in sheet.rows):
        return sheet
    for place, row in enumerate(sheet.rows):
        sheet.rows[place] = Row(row.number, (_named_face(row.cell(0)), row.cell(1)))
    return replace(sheet, header=("face", "count"))


def _named_face(cell: str) -> str:
    spend()
    label = re.sub(r"^(?:face|side) ?(?=\d)|'?e?s$(?<=xes)|'?s$", "", normalised(cell).rstrip(":"))
    face = str(_SPELLED.index(label) + 1) if label in _SPELLED else label
    return sys.intern(face) if face.isdecimal() and cell.rstrip(":") != face else ""


def _read_top(sheet: RollSheet, rows: Sequence[Row]) -> None:
    """The header is the last line with a heading that we know, or else the last with any words."""
    for row in paced(rows):
        if NEAR_NUMBER.fullmatch(normalised(" ".join(row.cells))) and not sheet.numbers(row.cell(0)):
            raise unreadable(row)
    worded = [row for row in rows if re.search(r"[^\W_]", "".join(row.cells))]
    wide_enough = (row for row in reversed(worded) if len(row.cells) >= len(worded[-1].cells))
    header = next(
        (row for row in wide_enough if any(map(meaning, row.cells))), worded[-1] if worded else None
    )
    if header and not any(map(sheet.numbers, header.cells)):
        sheet.header = header.cells
    for row in rows:
        if header and sheet.header and row.number > header.number and len(row.cells) == 1:
            _set_aside(sheet, row, is_footer=False)
        elif not (row is header and sheet.header):
            sheet.skipped.append(row)


def unreadable(row: Row) -> Refusal:
    return Refusal(
        f"I can't tell what line {row.number:,} is: {quoted(' '.join(row.cells))}."
        " Mend it, or put # before it if it is a note."
    )


def _is_comment(row: Row) -> bool:
    return row.cell(0).startswith(("#", "//")) and bool(_COMMENT.match(",".join(row.cells) + ","))


def _label(cell: str) -> str:
    if cell.isdecimal():
        return ""
    return re.sub(r"[:=]? [\d.,]+$", "", normalised(cell).strip("*"))


def _without_comment(line: str) -> str:
    if "#" in line or "//" in line:
        is_heading = re.fullmatch(r"\s*# +(?:rolls?|results?|face|value)\s*", line, re.IGNORECASE)
        return (
            line.replace("#", "No.")
            if is_heading
            else ""
            if _COMMENT.match(line)
            else _LATE_COMMENT.sub(r"\1", line)
        )
    return line.removesuffix(".")


def _only_pairs(line: str) -> Sequence[Sequence[str]]:
    """`1:12 2:9` as rows of two cells, if the line holds nothing else."""
    pairs = pairs_in(plain := normalised(line))
    if not pairs or without_pairs(plain).strip(" ,;") or any(key.isalpha() for key, _ in pairs):
        return []
    return pairs


def _spaced_cells(line: str, numbers: NumberReader) -> list[str]:
    """Each number is a cell, and so is each run of words."""
    if not any(map(numbers, words := line.split())):
        return words
    if len(words) > 2 and words[1].endswith(":") and re.fullmatch(_MONTH, words[1][:-1].lower()):
        words[:2] = [" ".join(words[:2])]
    cells: list[str] = []
    for are_numbers, run in itertools.groupby(words, key=lambda word: bool(numbers(word))):
        if are_numbers:
            cells += (number for word in run for number in numbers(word))
        elif text := " ".join(itertools.dropwhile(lambda word: word in ("|", ",", ";", "/", "-"), run)):
            cells.append(text)
    return cells


def _join_prose(rows: list[Row], numbers: NumberReader) -> None:
    """Among bare numbers, `Session 4` is a line of text; among `Ann 4` and `Bo 17`, it would be data."""
    with_numbers = [row for row in rows[:_SAMPLE] if any(map(numbers, row.cells))]
    bare = sum(all(map(numbers, row.cells)) for row in with_numbers)
    is_table = len(with_numbers) - bare > max(2, bare)

    def is_prose(row: Row) -> bool:
        if len(row.cells) == 1 or (is_table and len(row.cells) > 2):
            return False
        kinds = "".join("n" if numbers(cell) else "w" for cell in row.cells)
        if "n" not in kinds or "w" not in kinds or kinds.startswith("wnn") or "nnn" in kinds:
            return False
        return not is_table or bool(SECTION.fullmatch(normalised(" ".join(row.cells))))

    for place, row in enumerate(paced(rows)):  # in place, to halve the memory
        if is_prose(row):
            rows[place] = Row(row.number, (" ".join(row.cells),))


def _first_data(rows: Sequence[Row], numbers: NumberReader) -> int:
    """Lines such as `Sides,20` may stand above a header; a line of bare numbers may not."""
    first = next((place for place, row in enumerate(rows) if any(map(numbers, row.cells))), len(rows))
    if first and any(map(meaning, rows[first - 1].cells)) and len(rows[first - 1].cells) > 1:
        return first
    for place, row in enumerate(rows[first:_MOST_TITLES], first):
        if all(numbers(cell) for cell in row.cells if cell) and not re.fullmatch(r"20\d\d", row.cell(0)):
            break
        if any(map(meaning, row.cells)) and not any(map(numbers, row.cells)) and place + 1 < len(rows):
            return place + 1 if place - first <= 5 else first
    return first


def _set_aside(sheet: RollSheet, row: Row, *, is_footer: bool) -> None:
    """Text among the rolls is passed over only if it can be neither a mistyped roll nor another die."""
    spend()
    text = normalised(" ".join(row.cells))
    if (DIE_NAME.fullmatch(text) or re.search(rf"\b(?:{COLOUR.pattern}) one\b", text)) and not is_footer:
        raise Refusal(
            f"Line {row.number:,}, {quoted(' '.join(row.cells))}, may start another die's rolls."
            " Log each die by itself, or put # before that line."
        )
    is_note = len(text.split()) >= (2 if is_footer else 3) and not _MENTIONS_A_ROLL.search(text)
    is_rule = not re.search(r"\w", text) and (len(text) > 2 or not sheet.rows)
    in_table = (
        len(sheet.header) > 1 and len(sheet.rows) > 0 and not all(map(sheet.numbers, sheet.rows[0].cells))
    )
    if in_table and (len(row.cells) > 1 or not (is_footer or sheet.numbers(sheet.rows[0].cell(0)))):
        sheet.rows.append(row)  # its own cell for the roll decides
    elif is_note or is_rule or SECTION.fullmatch(text) or DATE.fullmatch(text):
        sheet.skipped.append(row)
    else:
        raise unreadable(row)
