"""CSV files that open properly in a spreadsheet."""

import csv
import io
import itertools
from collections.abc import Iterable, Sequence

from bot.budget import spend
from bot.reply import File

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def csv_file(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> File:
    content = io.BytesIO()
    sheet = io.TextIOWrapper(content, "utf-8-sig", newline="")  # Excel needs the mark to see UTF-8
    writer = csv.writer(sheet)
    for row in itertools.chain([header], rows):
        spend()
        writer.writerow(map(_as_text, row))
    sheet.flush()
    return File(f"{name}.csv", content.getvalue())


def numbers_csv(name: str, header: Sequence[str], row_format: str, *columns: Sequence[float]) -> File:
    """For long tables of numbers, which need no quoting: several times as fast."""
    spend(len(columns[0]) * 2e-6)
    rows = map(row_format.__mod__, zip(*columns, strict=True))
    return File(f"{name}.csv", "\r\n".join([",".join(header), *rows, ""]).encode())


def _as_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
