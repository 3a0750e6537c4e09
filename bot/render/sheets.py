"""CSV files that open properly in a spreadsheet."""

import csv
import io
import itertools
from collections.abc import Iterable, Sequence

from bot.reply import File

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def csv_file(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> File:
    sheet = io.TextIOWrapper(
        content := io.BytesIO(), "utf-8-sig", newline=""
    )  # Excel needs the mark to see UTF-8
    csv.writer(sheet).writerows([_as_text(cell) for cell in row] for row in itertools.chain([header], rows))
    sheet.flush()
    return File(f"{name}.csv", content.getvalue())


def numbers_csv(name: str, header: Sequence[str], row_format: str, *columns: Sequence[float]) -> File:
    """For long tables of numbers, which need no quoting: several times as fast."""
    rows = map(row_format.__mod__, zip(*columns, strict=True))
    return File(f"{name}.csv", "\r\n".join([",".join(header), *rows, ""]).encode())


def _as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
