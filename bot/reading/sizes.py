"""How large a sheet may be, so that reading it fits a worker's memory and budget."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from bot.budget import spend
from bot.reading.uploads import MEGABYTE
from bot.reply import Refusal

MOST_READING_MEGABYTES = 112
MOST_CELLS = 2_000_000
MOST_LINE_KILOBYTES = 1500  # a log may have all its rolls on one line
# A small sheet is a table's or a chart's.
MOST_SMALL_SHEET_CELLS = 200_000
MOST_SMALL_SHEET_CHARACTERS = 2_500_000

ROWS_A_CHECK = 100
_Item = TypeVar("_Item")


def paced(rows: Iterable[_Item]) -> Iterator[_Item]:
    """Checks the budget now and then. A check for every row would cost as much as a short row does."""
    for count, row in enumerate(rows):
        if not count % ROWS_A_CHECK:
            spend()
        yield row


def check_cells(cells: int, most: int) -> None:
    if cells > most:
        raise Refusal(f"That has over {most:,} cells, the limit.")


def check_line(line: str) -> None:
    most = MOST_LINE_KILOBYTES * 1024
    if len(line) > most or len(line.encode(errors="replace")) > most:
        raise Refusal(f"That has a line or a cell of over {MOST_LINE_KILOBYTES:,} KB, the limit.")


def check_small_sheet_text(characters: int) -> None:
    """For text that can outgrow its file, by being repeated."""
    if characters > MOST_SMALL_SHEET_CHARACTERS:
        raise Refusal(f"That comes to over {MOST_SMALL_SHEET_CHARACTERS:,} characters, the limit.")


def check_memory(size: int) -> None:
    if size > MOST_READING_MEGABYTES * MEGABYTE:
        raise Refusal(
            f"That file has so many rows and cells that it would take over {MOST_READING_MEGABYTES} MB to read,"
            " the limit. Split it, or leave out what is not needed."
        )
