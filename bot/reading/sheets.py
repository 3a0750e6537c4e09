"""Text files and workbooks, as numbered rows of text cells."""

import csv
import datetime
import functools
import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any, NamedTuple

from bot.markdown import one_line, quoted
from bot.reading.encoding import decode
from bot.reading.names import name_key
from bot.reading.uploads import MEGABYTE
from bot.reply import File, Refusal

MOST_UNPACKED_MEGABYTES = 60
MOST_CELLS = 2_000_000
DELIMITERS = "\t|;,"

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CELL_ADDRESS = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})([0-9]+)"')
_RULE = re.compile(r"[\s|:+=_*-]{3,}")
_TEXT_GUARD = re.compile(r"^'(?=[-=+@'\d])")  # a spreadsheet's sign for "this is text"


class Row(NamedTuple):
    number: int  # its line, as the user's editor counts them
    cells: Sequence[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def is_workbook(file: File) -> bool:
    return file.content.startswith(_WORKBOOK_MARKS)


def text_of(file: File) -> str:
    text = decode(file.content)
    if text is None or "\x00" in (text := text.rstrip("\x00\x1a")) or text.startswith("{\\rtf"):
        raise Refusal(f"{quoted(file.name)} is not a text, CSV or xlsx file.")
    return text


def text_lines(text: str) -> list[Row]:
    """One cell to a line, without blank lines."""
    lines = enumerate(map(_tidy, re.split(r"\r+\n|[\r\n\u2028]", text)), start=1)
    return [Row(number, [line]) for number, line in lines if line]


def delimited_rows(text: str, delimiter: str, *, has_signs: bool = False) -> list[Row]:
    """Without blank rows, Markdown rules, trailing empty cells, or Excel's `sep=` line.

    With `has_signs`, a row of lone + and - is data, not a rule.
    """
    lines = io.StringIO(re.sub(r"\r+\n?", "\n", text))
    quote, escape = (None, "\\") if delimiter == "|" else ('"', None)
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, escapechar=escape, skipinitialspace=True)
    rows, number = [], 1
    try:
        for cells in reader:
            rows.append(_row(number, cells))
            number = reader.line_num + 1
    except csv.Error:
        raise Refusal(f"Row {number} has a cell that never ends. Is a closing quote missing?") from None

    def is_rule(row: Row) -> bool:
        return bool(_RULE.fullmatch("".join(row.cells))) and not (has_signs and max(map(len, row.cells)) == 1)

    return _trimmed([row for row in rows if not (is_rule(row) or row.cell(0) == "sep=")])


def file_rows(file: File, has_data: re.Pattern[str], sheet: str, option: str) -> list[Row]:
    """A workbook's sheet (see `only_sheet`), or text split at the mark that parts most of its rows."""
    if is_workbook(file):
        return only_sheet(workbook_sheets(file), has_data, sheet, option)
    text = text_of(file)
    grids = [delimited_rows(text, mark) for mark in DELIMITERS if mark in text]
    grids.append([Row(line.number, line.cell(0).split()) for line in text_lines(text)])
    return max(
        grids,
        key=lambda rows: sum(
            len(row.cells) > 1 and any(map(has_data.fullmatch, row.cells[:2])) for row in rows
        ),
    )


def workbook_sheets(file: File, *, fill_merged: bool = False) -> dict[str, list[Row]]:
    """Each visible sheet that has anything on it. `fill_merged` repeats a cell down the rows that it spans."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_unpacked_size(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        grids = {name: _grid(book.get_sheet_by_name(name), fill_merged) for name in names}
    except (CalamineError, zipfile.BadZipFile, OSError, RuntimeError, NotImplementedError):
        raise Refusal(
            f"I can't open {quoted(file.name)} as a workbook. Save it again as xlsx or CSV."
        ) from None
    sheets = {
        name: _trimmed(
            [_row(number, list(map(_cell_text, cells))) for number, cells in enumerate(grid, start=1)]
        )
        for name, grid in grids.items()
    }
    if not any(sheets.values()):
        raise Refusal(f"{quoted(file.name)} is empty.")
    return {name: rows for name, rows in sheets.items() if rows}


def _grid(sheet: Any, fill_merged: bool) -> list[list[object]]:
    grid: list[list[object]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in (sheet.merged_cell_ranges or ()) if fill_merged else ():
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return grid


def only_sheet(
    sheets: dict[str, list[Row]], has_data: re.Pattern[str], wanted: str, option: str
) -> list[Row]:
    """The sheet called `wanted`, or else the only one in which a cell looks like data."""
    for name, rows in sheets.items():
        if name_key(name) == name_key(wanted):
            return rows
    with_data = {
        name: rows
        for name, rows in sheets.items()
        if any(has_data.fullmatch(cell) for row in rows for cell in row.cells)
    } or sheets
    if len(with_data) > 1:
        names = ", ".join(map(quoted, list(with_data)[:5]))
        raise Refusal(
            f"That workbook has data on several sheets: {names}. Give one of those as `{option}`, or save it by itself."
        )
    return next(iter(with_data.values()))


def chosen_column(wanted: str, names: dict[int, str]) -> int:
    """`wanted` is a heading in any case, or a column's number."""
    found = [column for column, name in names.items() if name_key(name) == name_key(wanted)]
    if not found and wanted.strip().isdecimal() and int(wanted[:9]) - 1 in names:
        return int(wanted[:9]) - 1
    if len(found) != 1:
        problem = "Several columns are called" if found else "There is no column"
        raise Refusal(f"{problem} {quoted(wanted)}. Choose by name or number: {column_list(names)}.")
    return found[0]


def column_list(names: dict[int, str]) -> str:
    shown = [
        f"{quoted(name, 24)} ({column + 1})" if name else str(column + 1) for column, name in names.items()
    ]
    return ", ".join(shown if len(shown) <= 12 else [*shown[:12], "…"])


def _check_unpacked_size(file: File) -> None:
    if not file.content.startswith(b"PK"):
        raise Refusal(f"{quoted(file.name)} is an old or locked workbook. Save it as plain xlsx or CSV.")
    with zipfile.ZipFile(io.BytesIO(file.content)) as package:
        if sum(part.file_size for part in package.infolist()) > MOST_UNPACKED_MEGABYTES * MEGABYTE:
            raise Refusal(f"That workbook unpacks to over {MOST_UNPACKED_MEGABYTES} MB, the limit.")
        if "xl/workbook.xml" not in package.namelist():
            raise zipfile.BadZipFile
        # A sheet is read as a full rectangle, so one stray cell far away would fill the memory.
        for name in package.namelist():
            if name.startswith("xl/") and _cells_spanned(package.read(name)) > MOST_CELLS:
                raise Refusal(f"That workbook spans over {MOST_CELLS:,} cells, the limit.")


def _cells_spanned(sheet: bytes) -> int:
    columns, height = set(), 0
    for address in _CELL_ADDRESS.finditer(sheet):
        columns.add(address[1])
        height = max(height, int(address[2]))
    letters = max(columns, key=lambda column: (len(column), column), default=b"")
    return height * sum((letter - 64) * int(26**place) for place, letter in enumerate(reversed(letters)))


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


@functools.lru_cache(maxsize=1024)  # so that a long sheet's repeated cells share their memory
def _tidy(text: str) -> str:
    return (
        text if text.isdigit() else _TEXT_GUARD.sub("", one_line(text.replace("\u200b", "").lstrip("\ufeff")))
    )


def _row(number: int, cells: list[str]) -> Row:
    cells = list(map(_tidy, cells))
    while cells and not cells[-1]:
        cells.pop()
    return Row(number, cells)


def _trimmed(rows: list[Row]) -> list[Row]:
    """Without blank rows, and without the empty columns of a left margin."""
    rows = [row for row in rows if row.cells]
    wide = [row for row in rows if len(row.cells) > 1] or rows
    margin = min((next(place for place, cell in enumerate(row.cells) if cell) for row in wide), default=0)
    return [Row(row.number, row.cells[margin:] or row.cells) for row in rows] if margin else rows
