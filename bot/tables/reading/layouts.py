"""Bring the layouts that books use for random tables to one: a column of rolls, then the results."""

import itertools
import re

from bot.budget import spend
from bot.reading import sheets
from bot.reading.roll_ranges import DIE, is_date, plain_cell, read_range, with_ends_joined
from bot.reading.sheets import Row
from bot.reply import Refusal

ROLL_HEADING = re.compile(rf"{DIE.pattern}|\b(?:roll|range|die|dice)\b")

_ROW_NUMBER = re.compile(r"|#|no\.?|row|id|index")


def is_key(cell: str) -> bool:
    """Whether a cell holds a roll, or did until a spreadsheet made a date of it."""
    return len(cell) < 30 and bool(read_range(cell) or is_date(cell))


def rearranged(rows: list[Row], column: str | None) -> tuple[list[Row], str | None]:
    """Also returns `column`, unless it was spent on choosing the rolls."""
    start = next((place for place, row in enumerate(rows) if any(map(is_key, row.cells[:3]))), 0)
    if not start:
        return (_stacked(rows, 2) if _runs_on_beside_itself(rows) else rows), column
    titles, header, body = rows[: start - 1], rows[start - 1], rows[start:]
    names = list(map(plain_cell, header.cells))
    if joined := with_ends_joined(header, body):
        return [*titles, *joined], column
    if len(names) > 3 and names[0] and names[0] in names[2:] and _holds_rolls(body, 0):
        width = names.index(names[0], 2)
        if not any(
            names[place : place + width] != names[:width][: len(names) - place]
            for place in range(0, len(names), width)
        ):
            return [*titles, Row(header.number, header.cells[:width]), *_stacked(body, width)], column
    count = next((place for place in range(len(names)) if not _holds_rolls(body, place)), 0)
    choices = {place: header.cell(place) for place in range(count) if not _ROW_NUMBER.fullmatch(names[place])}
    if len(choices) < 2 or sum(bool(ROLL_HEADING.search(names[place])) for place in choices) == 1:
        return rows, column
    if column is None:
        raise Refusal(
            f"There are several columns of rolls: {sheets.column_list(choices)}. Choose one with `column`."
        )
    key = sheets.chosen_column(column, choices)
    kept = [row for row in body if not _is_blank(row.cell(key))]
    return [*titles, *(Row(row.number, [row.cell(key), *row.cells[count:]]) for row in (header, *kept))], None


def _stacked(rows: list[Row], width: int) -> list[Row]:
    """Blocks of `width` columns that stand side by side, one under another."""
    starts = [(place, row) for row in rows for place in range(0, len(row.cells), width)]
    starts.sort(key=lambda start: start[0])
    blocks = (Row(row.number, row.cells[place : place + width]) for place, row in starts)
    return [row for row in blocks if any(row.cells)]


def _runs_on_beside_itself(rows: list[Row]) -> bool:
    """Whether rolls and results alternate, and the rolls count on from one block to the next."""
    if len(rows) < 2 or len(rows[0].cells) < 4:
        return False
    ranges = [read_range(row.cell(0)) if row.cell(1) else None for row in _stacked(rows, 2)]
    return all(a and b and a.high is not None and b.low == a.high + 1 for a, b in itertools.pairwise(ranges))


def _is_blank(cell: str) -> bool:
    return not plain_cell(cell).strip("-")


def _holds_rolls(body: list[Row], place: int) -> bool:
    spend()
    filled = (row.cells[place] for row in body if len(row.cells) > max(1, place))
    cells = [cell for cell in filled if not _is_blank(cell)]
    return sum(map(is_key, cells)) > len(cells) / 2
