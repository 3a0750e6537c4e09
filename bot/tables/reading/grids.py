"""Grids of cells. Each layout is brought to one: a column of rolls, with results beside it."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from bot.budget import spend
from bot.reading.roll_ranges import DIE, is_date, plain_cell, with_ends_joined
from bot.reading.sheets import Row, without_blank_end
from bot.reading.sizes import MOST_SMALL_SHEET_CELLS, check_cells
from bot.tables.reading.digit_dice import with_digits_joined
from bot.tables.reading.model import Wishes
from bot.tables.reading.rolls import (
    Ranges,
    are_shares,
    follows,
    is_one_number,
    is_seamless,
    lowest,
    rolls_in,
    steps,
)

_ROLL_HEADING = re.compile(rf"{DIE.pattern}|\b(?:roll|range|die|dice)\b")
_CHANCE_HEADING = re.compile(r"chance|probability|percent(?:age)?|%", re.IGNORECASE)
_ROW_NUMBER = re.compile(r"|#|no\.?|row|id|index")


@dataclass(frozen=True)
class RollGrid:
    above: Sequence[Row]
    header: Row
    body: Sequence[Row]
    keys: Sequence[int] = ()  # the columns that could hold its rolls, the likeliest first

    @cached_property
    def width(self) -> int:
        """An unquoted comma spills a result into cells beyond this."""
        return len(self.header.cells) or max(2, min(len(row.cells) for row in self.body))

    def heading(self, place: int) -> str:
        return plain_cell(self.header.cell(place))

    def rolls(self, place: int) -> list[Ranges]:
        spend()
        return [rolls for row in self.body if (rolls := rolls_in(row.cell(place)))]

    def names_rolls(self, place: int) -> bool:
        return bool(_ROLL_HEADING.search(self.heading(place)))

    def numbers_rows(self, place: int) -> bool:
        return bool(_ROW_NUMBER.fullmatch(self.heading(place)))

    def runs(self, place: int) -> bool:
        return steps(rolls := self.rolls(place)) >= max(1, (len(rolls) - 1) / 2)

    def holds_ranges(self, place: int) -> bool:
        return self.runs(place) or not all(map(is_one_number, self.rolls(place)))

    def holds_weights(self, place: int) -> bool:
        cells = [row.cell(place) for row in self.body if is_key(row.cell(place))]
        return self.heading(place) in ("weight", "frequency") or are_shares(cells)


def is_key(cell: str) -> bool:
    """Whether a cell holds rolls, or did until a spreadsheet made a date of them."""
    return bool(rolls_in(cell)) or (len(cell) < 30 and is_date(cell))


def is_blank(cell: str) -> bool:
    return not cell.strip("-–—")


def grids_in(rows: list[Row], wishes: Wishes) -> Iterator[RollGrid]:
    check_cells(len(rows) * max(len(row.cells) for row in rows), MOST_SMALL_SHEET_CELLS)
    rows = with_digits_joined(_with_percentages(_with_one_range(rows)), wishes)
    for piece in _one_under_another(_upright(rows)):
        yield from _side_by_side(_grid_of(piece))


def _with_one_range(rows: list[Row]) -> list[Row]:
    """In place of columns headed From and To."""
    for place, row in enumerate(rows[:10]):
        if joined := with_ends_joined(row, rows[place + 1 :]):
            return [*rows[:place], *joined]
    return rows


def _with_percentages(rows: list[Row]) -> list[Row]:
    """In a column headed Chance, numbers that add up to 1 or 100."""
    header, *body = rows
    place = next((place for place, name in enumerate(header.cells) if _CHANCE_HEADING.fullmatch(name)), None)
    if place is None or not all(re.fullmatch(r"\d{1,3}(?:\.\d{1,5})?", row.cell(place)) for row in body):
        return rows
    if (total := sum(Decimal(row.cell(place)) for row in body)) not in (1, 100):
        return rows
    shared = [header]
    for number, cells in body:
        share = (100 * Decimal(cells[place]) / total).normalize()
        shared.append(Row(number, [*cells[:place], f"{share:f}%", *cells[place + 1 :]]))
    return shared


def _upright(rows: list[Row]) -> list[Row]:
    """Turned on its side, if its rolls run across it and not down."""
    wide = [row for row in rows if len(row.cells) > 1]
    columns = list(itertools.zip_longest(*(row.cells for row in wide), fillvalue=""))
    down = [steps(map(rolls_in, column)) for column in columns]
    of_rolls = (row.cells for row in wide if all(is_blank(cell) or is_key(cell) for cell in row.cells[1:]))
    across = sum(steps(map(rolls_in, cells)) for cells in of_rolls)
    if across <= sum(down) or down[0] >= max(1, len(wide) - 2):
        return rows
    return [*(row for row in rows if len(row.cells) == 1), *(Row(wide[0].number, each) for each in columns)]


def _grid_of(rows: Sequence[Row]) -> RollGrid:
    counted = [row for row in rows if len(row.cells) > 1 or is_key(row.cell(0))]

    def is_numeric(place: int) -> bool:
        cells = [cell for row in counted if not is_blank(cell := row.cell(place))]
        is_headed = cells and DIE.fullmatch(plain_cell(cells[0]))
        return sum(map(is_key, cells)) >= (1 if is_headed else max(1, len(cells) / 2))

    def is_data(row: Row) -> bool:
        return is_key(next((cell for place in numeric if not is_blank(cell := row.cell(place))), ""))

    def signs(place: int) -> tuple[bool, ...]:
        """That a column holds the rolls, the surest first."""
        is_run = grid.runs(place) and not grid.numbers_rows(place)
        is_possible = place == 0 or grid.names_rolls(place) or grid.holds_ranges(place)
        return bool(DIE.fullmatch(grid.heading(place))), is_run, grid.holds_weights(place), is_possible

    numeric = list(filter(is_numeric, range(max(len(row.cells) for row in rows))))
    start = next((place for place, row in enumerate(rows) if is_data(row)), 0)
    start = _below_header(rows[:start], min(numeric, default=0))
    has_header = start > 0 and len(rows[start - 1].cells) > 1
    header = rows[start - 1] if has_header else Row(0, ())
    grid = RollGrid(
        rows[: start - has_header], header, [row for row in rows[start:] if row.cells != header.cells]
    )
    return replace(
        grid, keys=sorted((place for place in numeric if any(signs(place))), key=signs, reverse=True)
    )


def _below_header(above: Sequence[Row], key: int) -> int:
    """Where the data starts. Below a row that heads the rolls, one with words for its roll is data too."""
    wide = list(itertools.takewhile(lambda row: row.cells[1:], reversed(above)))
    places = (place for place, row in enumerate(wide) if _ROLL_HEADING.search(plain_cell(row.cell(key))))
    return len(above) - next(places, 0)


def _one_under_another(rows: list[Row]) -> Iterator[list[Row]]:
    """Cut where the rolls start again, after a gap or a heading."""
    key = min(_grid_of(rows).keys, default=0)
    rolled = [place for place, row in enumerate(rows) if rolls_in(row.cell(key))]
    start = 0
    for last, place, then in zip(rolled, rolled[1:], rolled[2:], strict=False):
        before, first, second = (rolls_in(rows[each].cell(key)) for each in (last, place, then))
        is_apart = rows[place].number > rows[last].number + 1 and not is_blank(rows[place - 1].cell(key))
        if is_apart and lowest(first) < lowest(before) and follows(first, second):
            yield rows[start : last + 1]
            start = last + 1
    yield rows[start:]


def _side_by_side(grid: RollGrid) -> Iterator[RollGrid]:
    """Columns that repeat, each with its own rolls. They are one table unless their rolls start again."""
    keys = sorted(grid.keys)
    is_one_run = is_seamless(rolls for place in keys for rolls in grid.rolls(place))
    width, starts = max(len(row.cells) for row in grid.body), keys[:1]
    for place in keys[1:]:
        is_alike = grid.heading(place) == grid.heading(keys[0]) != "" or DIE.fullmatch(grid.heading(place))
        if starts[-1] + 1 < place < width - 1 and (is_one_run or is_alike):
            starts.append(place)
    if len(starts) < 2:
        yield grid
        return
    parts = [
        [Row(row.number, without_blank_end(row.cells[start:end])) for row in (grid.header, *grid.body)]
        for start, end in itertools.pairwise([*starts, None])
    ]
    if len({lowest(rolls) for place in starts for rolls in grid.rolls(place)[:1]}) == len(starts):
        parts = [[parts[0][0], *(row for part in parts for row in part[1:])]]
    for header, *body in parts:
        yield RollGrid(grid.above, header, [row for row in body if row.cells], [0])
