"""Find the rows of a roll log that hold data, among its titles, comments and totals."""

import functools
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from bot.fairness.reading.batches import PAIR, Faces
from bot.fairness.reading.headings import meaning
from bot.markdown import quoted
from bot.reading.numbers import normalised
from bot.reading.sheets import DELIMITERS, Row, delimited_rows, text_lines
from bot.reply import Refusal

NumberReader = Callable[[str], Sequence[str]]

_SPELLED = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"

DATE = re.compile(
    rf"\d{{1,4}}[./-]\d{{1,2}}[./-]\d{{1,4}}.*|\d{{1,2}}:\d\d.*|(?:{_MONTH} \d\d?|\d\d? {_MONTH})(?:,? \d{{4}})?:?"
)
SECTION = re.compile(
    r"(?:(?:session|game|night|day|week|round|page|batch|part|try|trial|evening) ?)+#?\d+\W*"
    r"|(?:mon|tue|wed|thu|fri|sat|sun)(?:\w*day)?\W*|#?\d+[.:)]|#\d+"
)
NEAR_NUMBER = re.compile(
    r"(?:nat\w*|about|maybe) ?\d+\W*|nan|inf|n/?a|null|(?!d ?\d)[^\d\s]?\d+(?:[^\d\s]{1,2}\d*)?"
    r"|\d{1,3} ?(?:[(!]|crit|fumble|hit|miss).*|#(?:n/a|[a-z/0]+[!?])|" + "|".join(_SPELLED)
)
COLOUR = re.compile(r"red|blue|green|black|white|yellow|purple|orange|pink|gold|silver|gr[ae]y|clear|metal")
DIE_NAME = re.compile(r".*(?:\b\d*d ?(?:\d+|%|f\b)|\bdie\b|\bdice\b).*")

_MOST_TITLES = 30
_SAMPLE = 500  # lines from which a layout is told
_COMMENT = re.compile(r"[ \t\"]*(?://|#(?! *[\t,;|\"]|N/A|[A-Z/0]+[!?]|\d+[.:)]?[ \t,;]+\d+\W*$))")
_LATE_COMMENT = re.compile(
    r"^([^a-z#]*[\d+-][ \t,;]*)(?:#|//)(?!N/A|[A-Z/0]+[!?])(?= |[a-z]).*", re.IGNORECASE
)
_MENTIONS_A_ROLL = re.compile(r"^(?:nat\w* ?)?\d+\b(?! rolls)|\b(?:rolled|got|an?) \d+\W*$")
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:e\+?\d+)?%?")
_BETWEEN = re.compile(r"[\s;|\[\]\"、]+|,(?!0{1,2}$)| / ")
TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|suma|gesamt|σ)(?: \w+){0,2}\W*")
SUMMARY = re.compile(
    r"(?:average|avg|mean|median|mode|count|n|std?\.? ?dev\w*|sd|variance|expected|chi.*|number of \w+"
    r"|minimum|maximum|high(?:est)?|low(?:est)?|crits|fumbles|nat\w* ?\d+'?s|mittelwert|moyenne)(?: rolls?)?\W*"
)


@dataclass
class RollSheet:
    numbers: NumberReader  # those in a cell; none if it holds anything else
    header: Sequence[str] = ()
    rows: list[Row] = field(default_factory=list)
    totals: list[Row] = field(default_factory=list)
    skipped: list[Row] = field(default_factory=list)


def number_reader(faces: Faces) -> NumberReader:
    def numbers(cell: str) -> Sequence[str]:
        return (cell,) if cell.isdecimal() and cell.isascii() and not faces.is_fudge else picked_out(cell)

    @functools.lru_cache(maxsize=4096)
    def picked_out(cell: str) -> Sequence[str]:
        text = _LATE_COMMENT.sub(r"\1", normalised(cell))
        words = faces.spelled_out(_BETWEEN.split(text.replace("/", " ") if text.count("/") > 2 else text))
        words = [word for word in words if word]
        return words if all(_NUMBER.fullmatch(word) or faces.face(word) for word in words) else ()

    return numbers


def sheet_of_text(text: str, faces: Faces) -> RollSheet:
    numbers = number_reader(faces)
    text = "\n".join(map(_without_comment, re.split(r"\r+\n|[\r\n\u2028]", text)))
    sample = text_lines("\n".join(text.split("\n", _SAMPLE)[:_SAMPLE]).replace("\t", "␉"))
    with_digits = [line.cell(0).replace("␉", "\t") for line in sample if re.search(r"[\d+-]", line.cell(0))]
    if pairs := _pairs(text, with_digits):
        sheet = sheet_of_rows(pairs, numbers)
        is_numbering = all(row.cell(0) == str(place) for place, row in enumerate(sheet.rows, start=1))
        return sheet if is_numbering else replace(sheet, header=("face", "count"))
    mark = max(DELIMITERS, key=lambda mark: sum(mark in line for line in with_digits))
    heading, *beside = sample[0].cell(0).split(mark) if sample else [""]
    has_headings = bool(beside and meaning(heading)) and not any(map(numbers, beside))
    if has_headings or 2 * sum(mark in line for line in with_digits) > len(with_digits):
        return sheet_of_rows(delimited_rows(text, mark, has_signs=faces.is_fudge), numbers)
    rows = text_lines(text)
    for place, line in enumerate(rows):  # in place, to halve the memory
        rows[place] = Row(line.number, _spaced_cells(line.cell(0), numbers))
    return sheet_of_rows(_prose_joined(rows, numbers), numbers)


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
    for place, row in enumerate(rows[start:], start):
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
    rows = []
    for row in sheet.rows:
        label = re.sub(r"^(?:face|side) ?(?=\d)|'?e?s$(?<=xes)|'?s$", "", normalised(row.cell(0)).rstrip(":"))
        face = str(_SPELLED.index(label) + 1) if label in _SPELLED else label
        if len(row.cells) != 2 or not face.isdecimal() or row.cell(0).rstrip(":") == face:
            return sheet
        rows.append(Row(row.number, (face, row.cell(1))))
    return replace(sheet, header=("face", "count"), rows=rows)


def _read_top(sheet: RollSheet, rows: Sequence[Row]) -> None:
    """The header is the last line with a heading that we know, or else the last with any words."""
    for row in rows:
        if NEAR_NUMBER.fullmatch(normalised(" ".join(row.cells))) and not sheet.numbers(row.cell(0)):
            raise unreadable(row)
    worded = [row for row in rows if re.search(r"[^\W_]", "".join(row.cells))]
    wide_enough = [row for row in worded if len(row.cells) >= len(worded[-1].cells)]
    header = next(reversed([row for row in wide_enough if any(map(meaning, row.cells))] or worded), None)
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
    return "" if cell.isdecimal() else _without_figure(cell)


@functools.lru_cache(maxsize=1024)
def _without_figure(cell: str) -> str:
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


def _pairs(text: str, sample: Sequence[str]) -> list[Row]:
    """`1:12 2:9` as rows of two cells, if that is how most lines are written."""

    def pairs_in(line: str) -> list[Sequence[str]]:
        pairs = PAIR.findall(plain := normalised(line))
        is_whole = not PAIR.sub("", plain).strip(" ,;") and not any(key.isalpha() for key, _ in pairs)
        return pairs if is_whole else []

    if 2 * sum(map(bool, map(pairs_in, sample))) <= len(sample):
        return []
    return [
        Row(line.number, cells)
        for line in text_lines(text)
        for cells in pairs_in(line.cell(0)) or [line.cells]
    ]


def _spaced_cells(line: str, numbers: NumberReader) -> list[str]:
    """Each number is a cell, and so is each run of words."""
    if not any(map(numbers, words := line.split())):
        return words
    if len(words) > 2 and words[1].endswith(":") and re.fullmatch(_MONTH, words[1][:-1].lower()):
        words[:2] = [" ".join(words[:2])]
    cells: list[str] = []
    for word in words:
        if found := numbers(word):
            cells += found
        elif cells and not numbers(cells[-1]):
            cells[-1] = sys.intern(f"{cells[-1]} {word}")
        elif word not in ("|", ",", ";", "/", "-"):
            cells.append(word)
    return cells


def _prose_joined(rows: list[Row], numbers: NumberReader) -> list[Row]:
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

    return [Row(row.number, [" ".join(row.cells)]) if is_prose(row) else row for row in rows]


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
