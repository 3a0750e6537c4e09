"""Text files and workbooks, as numbered rows of text cells."""

import csv
import datetime
import io
import itertools
import re
import sys
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from bot.budget import spend
from bot.markdown import one_line, quoted
from bot.reading.encoding import decode
from bot.reading.look_alikes import nfkc
from bot.reading.names import LONGEST_NAME, name_key
from bot.reading.sizes import (
    MOST_CELLS,
    MOST_SMALL_SHEET_CELLS,
    check_cells,
    check_line,
    check_memory,
    check_small_sheet_text,
    paced,
)
from bot.reading.workbook_size import check_span, memory_to_open
from bot.reply import File, Question, Refusal

DELIMITERS = "\t|;,"

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_RULE = re.compile(r"[\s|:+=_*-]{3,}")
_TEXT_GUARD = re.compile(r"^'(?=[-=+@'\d])")  # a spreadsheet's sign for "this is text"
_BLOCK_LENGTH = 1 << 17  # the longest cell that the csv module takes
_BLOCK = re.compile(rf".{{1,{_BLOCK_LENGTH}}}[^\r\n]*+(?:\r*+\n|\r)?", re.DOTALL)
_LINE_BREAK = re.compile(r"(?<!\r)\r++\n|[\r\n]")
_WORDED_LINE = re.compile(r"[^\W_][^\r\n]*")
_MOST_GROWTH = 500_000  # in characters; one ligature can stand for 18
_MOST_SHARED_CELLS = 4096
_SAMPLED_LINES = 500
# What Python takes to hold each, beyond its text.
_ROW_BYTES, _CELL_BYTES, _TEXT_BYTES = 160, 8, 8


class Row(NamedTuple):
    number: int  # its line, as the user's editor counts them
    cells: Sequence[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class RowMaker:
    """Makes tidy rows, and refuses as soon as they come to more than a worker should hold."""

    def __init__(self, most_cells: int, bytes_held: int, *, are_tidy: bool = False) -> None:
        """`are_tidy` is for cells cut from tidied lines: tidying twice could take off a second `'`."""
        self._tidy: Callable[[str], str] = str if are_tidy else _tidy
        self._most_cells, self._bytes_held = most_cells, bytes_held
        self._cells = self._growth = 0
        self._shared: dict[str, str] = {}  # so that a long sheet's repeated cells share their memory

    def row(self, number: int, cells: Iterable[str]) -> Row:
        """Without trailing empty cells."""
        tidy = [(self._shared.get(cell) or self._new_cell(cell)) if cell else "" for cell in cells]
        while tidy and not tidy[-1]:
            tidy.pop()
        if tidy:
            self._cells += len(tidy)
            self._bytes_held += _ROW_BYTES + _CELL_BYTES * len(tidy)
            check_cells(self._cells, self._most_cells)
            check_memory(self._bytes_held)
        return Row(number, tuple(tidy))

    def _new_cell(self, text: str) -> str:
        check_line(text)
        if not text.isascii():
            self._check_growth(text)
        if len(self._shared) >= _MOST_SHARED_CELLS:
            self._shared.clear()
        self._shared[text] = tidy = self._tidy(text)
        self._bytes_held += _TEXT_BYTES + sys.getsizeof(tidy)
        check_memory(self._bytes_held)
        return tidy

    def _check_growth(self, text: str) -> None:
        for start in range(0, len(text), _BLOCK_LENGTH):
            part = text[start : start + _BLOCK_LENGTH]
            self._growth += len(nfkc(part)) - len(part)
            if self._growth > _MOST_GROWTH:
                raise Refusal(
                    f"Spelled out, the symbols in that add over {_MOST_GROWTH:,} characters, the limit."
                )


def is_workbook(file: File) -> bool:
    return file.content.startswith(_WORKBOOK_MARKS)


def text_of(file: File) -> str:
    text = decode(file.content)
    # The NULs of appended UTF-16 would part 17 into 1 and 7, and RTF's codes would pass for a list.
    if text is None or "\x00" in text or text.startswith("{\\rtf"):
        raise Refusal(
            f"{quoted(file.name)} is not a text, CSV or xlsx file. If it is text, save it as UTF-8."
        )
    return text


def lines_by_block(text: str) -> Iterator[list[str]]:
    """Every line, blank or not. A list of them all could take thirty times the memory of the text."""
    for block in _blocks(text.replace("\u2028", "\n")):
        lines = _LINE_BREAK.split(block) if "\r" in block else block.split("\n")
        yield lines if lines[-1] else lines[:-1]


def check_room_for_rows(text: str) -> None:
    """Before any row is made: each line with a letter or a digit will be one."""
    rows = 0
    for block in _blocks(text):
        rows += len(_WORDED_LINE.findall(block))
        check_memory(sys.getsizeof(text) + (_ROW_BYTES + _CELL_BYTES) * rows)


def each_line(text: str) -> Iterator[tuple[int, str]]:
    """Tidied and numbered, without blank lines."""
    for number, line in enumerate(itertools.chain.from_iterable(lines_by_block(text)), start=1):
        if line and (tidy := _tidy(line)):
            yield number, tidy


def _blocks(text: str) -> Iterator[str]:
    """Whole lines, a good many at a time."""
    for match in _BLOCK.finditer(text):
        spend()
        block = match[0]
        lines = block.rstrip("\r\n")  # only the last can be longer than a block
        check_line(lines[max(lines.rfind("\r"), lines.rfind("\n")) + 1 :])
        yield block


def delimited_rows(
    text: str, delimiter: str, most_cells: int = MOST_SMALL_SHEET_CELLS, *, has_signs: bool = False
) -> list[Row]:
    """Without blank rows, Markdown rules, trailing empty cells, or Excel's `sep=` line.

    With `has_signs`, a row of lone + and - is data, not a rule.
    """

    def is_rule(row: Row) -> bool:
        return bool(_RULE.fullmatch("".join(row.cells))) and not (has_signs and max(map(len, row.cells)) == 1)

    maker = RowMaker(most_cells, sys.getsizeof(text))
    rows = itertools.starmap(maker.row, _records(text, delimiter))
    return _trimmed(row for row in rows if not (is_rule(row) or row.cell(0) == "sep="))


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Those that are not empty, each with the number of its first line."""
    number = 1

    def blocks() -> Iterator[io.StringIO]:
        number_before = None
        for block in _blocks(text):
            if number == number_before:  # quoted line breaks have run one row through a whole block
                raise csv.Error
            number_before = number
            yield io.StringIO(re.sub(r"\r+\n?", "\n", block))

    lines = itertools.chain.from_iterable(blocks())
    quote, escape = (None, "\\") if delimiter == "|" else ('"', None)
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, escapechar=escape, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        raise Refusal(f"Row {number} has a cell that never ends. Is a closing quote missing?") from None


def first_lines(text: str) -> list[str]:
    """Enough of those that are not blank to tell a layout by."""
    lines = filter(str.strip, itertools.chain.from_iterable(lines_by_block(text)))
    return list(itertools.islice(lines, _SAMPLED_LINES))


def delimiter_in(
    lines: Sequence[str], is_data: Callable[[str], object], marks: str = DELIMITERS, *, is_sheet: bool = False
) -> str | None:
    """Find the mark that sets data apart on most lines with a digit, or else parts nearly every line.

    Prose has commas on every line too, so the second holds only for tabs, or for a known sheet.
    """
    lines = [line for line in paced(lines) if not line.strip().isdecimal()]
    parted = {mark: len(data_parted_by(mark, lines, is_data)) for mark in marks}
    best = max(marks, key=parted.__getitem__)
    with_digits, worded = (sum(bool(re.search(kind, line)) for line in lines) for kind in (r"\d", r"\w"))
    if parted[best] > with_digits / 2 and parted[best] >= worded / 4:
        return best
    even = (mark for mark in marks if sum(mark in line for line in lines) > 0.8 * len(lines))
    return next((mark for mark in even if is_sheet or mark == "\t"), None)


def data_parted_by(mark: str, lines: Sequence[str], is_data: Callable[[str], object]) -> list[str]:
    """Return the first cell of data on each line that has the mark."""
    rows = ((cell.strip(' "') for cell in line.split(mark, 9)) for line in paced(lines) if mark in line)
    return [cell for cells in rows if (cell := next(filter(is_data, cells), None))]


def checked_as_small(rows: list[Row]) -> list[Row]:
    """For the chosen sheet of a workbook, whose other sheets may be large."""
    check_cells(sum(len(row.cells) for row in rows), MOST_SMALL_SHEET_CELLS)
    check_small_sheet_text(sum(len(cell) for row in rows for cell in row.cells))
    return rows


def workbook_sheets(file: File, *, fill_merged: bool = False) -> dict[str, list[Row]]:
    """Each visible sheet that has anything on it. `fill_merged` repeats a cell down the rows that it spans."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if not file.content.startswith(b"PK"):
        raise Refusal(f"{quoted(file.name)} is an old or locked workbook. Save it as plain xlsx or CSV.")
    try:
        maker = RowMaker(MOST_CELLS, memory_to_open(file.content))
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets, spanned = {}, 0
        for name in names:
            sheet = book.get_sheet_by_name(name)
            if sheet.end:  # several sheets may show one part, which was sized up only once
                spanned += (sheet.end[0] + 1) * (sheet.end[1] + 1)
                check_span(spanned)
            sheets[name] = _trimmed(_sheet_rows(sheet, maker, fill_merged))
            del sheet  # or two would be held at once
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, RuntimeError):
        raise Refusal(
            f"I can't open {quoted(file.name)} as a workbook. Save it again as xlsx or CSV."
        ) from None
    if not any(sheets.values()):
        raise Refusal(f"{quoted(file.name)} is empty.")
    return {name: rows for name, rows in sheets.items() if rows}


def _sheet_rows(sheet: Any, maker: RowMaker, fill_merged: bool) -> Iterator[Row]:
    spend()
    if sheet.start is None:
        return
    merged_from = defaultdict(list)
    for (top, left), (bottom, _) in (sheet.merged_cell_ranges or ()) if fill_merged else ():
        if left <= sheet.end[1]:
            merged_from[top].append((left, bottom))
    margin = [""] * sheet.start[1]  # iter_rows() gives the empty rows above the cells, but not these
    repeated: dict[int, tuple[str, int]] = {}  # by column: a merged cell's text and its last row
    for place, values in paced(itertools.islice(enumerate(sheet.iter_rows()), sheet.start[0], None)):
        cells = margin + [value if isinstance(value, str) else _cell_text(value) for value in values]
        for column, (text, bottom) in repeated.items():
            if place <= bottom:
                cells[column] = text
        for column, bottom in merged_from.get(place, ()):
            repeated[column] = cells[column], bottom
        if any(cells):
            yield maker.row(place + 1, cells)


def only_sheet(
    sheets: dict[str, list[Row]], has_data: re.Pattern[str], wanted: str, option: str
) -> list[Row]:
    """The sheet called `wanted`, or else the only one in which a cell looks like data."""
    key = name_key(wanted)
    for name, rows in sheets.items():
        if name_key(name) == key:
            return rows
    with_data = {
        name: rows
        for name, rows in sheets.items()
        if any(has_data.fullmatch(cell) for row in rows for cell in row.cells)
    } or sheets
    if len(with_data) > 1:
        names = ", ".join(map(quoted, list(with_data)[:5]))
        raise Question(
            f"That workbook has data on several sheets: {names}. Give one of those as `{option}`.",
            {name: {option: name} for name in with_data},
        )
    return next(iter(with_data.values()))


def chosen_column(wanted: str, names: dict[int, str]) -> int:
    """`wanted` is a heading in any case, or a column's number."""
    spend()
    key = name_key(wanted)
    found = [column for column, name in names.items() if name_key(name) == key]
    if not found and wanted.strip().isdecimal() and int(wanted[:9]) - 1 in names:
        return int(wanted[:9]) - 1
    if len(found) != 1:
        problem = "Several columns are called" if found else "There is no column"
        raise Refusal(f"{problem} {quoted(wanted)}. Choose by name or number: {column_list(names)}.")
    return found[0]


def without_blank_end(cells: Sequence[str]) -> Sequence[str]:
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def filled_down(cells: Iterable[str]) -> Iterator[str]:
    """For a label that stands only on the first of its rows."""
    above = ""
    return (above := cell or above for cell in cells)


def column_list(names: dict[int, str]) -> str:
    shown = [
        f"{quoted(name, 24)} ({column + 1})" if name else str(column + 1) for column, name in names.items()
    ]
    return ", ".join(shown if len(shown) <= 12 else [*shown[:12], "…"])


def column_choices(names: dict[int, str], most: int) -> dict[str, dict[str, object]]:
    """For a Question. A column goes by its heading, if that is short and its own."""
    uses = Counter(map(name_key, names.values()))
    choices: dict[str, dict[str, object]] = {}
    for column, name in itertools.islice(names.items(), most):
        is_usable = 0 < len(name) <= LONGEST_NAME and uses[name_key(name)] == 1
        choices[name if is_usable else f"Column {column + 1}"] = {"column": name if is_usable else column + 1}
    return choices


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


def _tidy(text: str) -> str:
    if text.isdigit():
        return text
    return _TEXT_GUARD.sub("", one_line(text.replace("\u200b", "").lstrip("\ufeff")))


def _trimmed(untrimmed: Iterable[Row]) -> list[Row]:
    """Without blank rows, and without the empty columns of a left margin."""
    rows = [row for row in untrimmed if row.cells]
    wide = [row for row in rows if len(row.cells) > 1] or rows
    margin = min((next(place for place, cell in enumerate(row.cells) if cell) for row in wide), default=0)
    del wide
    for place, row in enumerate(rows if margin else ()):  # in place, to halve the memory
        rows[place] = Row(row.number, row.cells[margin:] or row.cells)
    return rows
