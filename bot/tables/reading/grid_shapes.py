"""Tables in a grid: rolls beside results, several columns of rolls for the same results, or a list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.markdown import quoted
from bot.reading.roll_ranges import is_date, plain_cell
from bot.reading.sheets import Row
from bot.reading.sizes import check_small_sheet_text
from bot.reply import Refusal
from bot.tables.reading.grids import RollGrid, grids_in, is_blank, is_key
from bot.tables.reading.line_shapes import tables_in_lines
from bot.tables.reading.model import Block, Found, Likeness, Reading, Wishes, preview
from bot.tables.reading.rolls import Ranges, as_list, die_heading, mentioned_dice, rolls_in, steps, weighted
from bot.tables.table import Entry

_LONGEST_TITLE_LINE = 40
_COLUMN_NAME = re.compile(r"(?:name|result|description|encounter|effect|item|text)s?|\d*d[\d%]+")


def tables_in_grid(block: Block, wishes: Wishes) -> Iterator[Found]:
    if block.lacks_header and _is_a_list(block.rows):
        lines = [Row(row.number, [", ".join(row.cells)]) for row in block.rows]
        yield from tables_in_lines(replace(block, rows=lines, is_grid=False), wishes)
        return
    for grid in grids_in(block.rows, wishes):
        start = next((place for place, row in enumerate(grid.body) if len(row.cells) > 1), 0)
        rows = [row for row in (*grid.above, grid.header, *grid.body) if row.cells]
        yield _found(
            grid if grid.keys else RollGrid(rows[:start], rows[start], rows[start + 1 :]), rows, block, wishes
        )


def _is_a_list(rows: Sequence[Row]) -> bool:
    """One column of text, with at most a bare number after each row. Numbers that count up are rolls."""
    wide = [row.cells for row in rows if len(row.cells) > 1]
    numbers = [cells[-1] for cells in wide]
    has_more_columns = min(map(len, wide), default=2) > 2
    if has_more_columns or any(is_key(row.cell(0)) for row in rows) or not all(map(str.isdecimal, numbers)):
        return False
    return len(numbers) < 3 or steps(map(rolls_in, numbers)) < len(numbers) - 1


def _found(grid: RollGrid, rows: Sequence[Row], block: Block, wishes: Wishes) -> Found:
    rivals = _rival_rolls(grid)
    filled = {place for row in grid.body for place, cell in enumerate(row.cells[: grid.width]) if cell}
    results = sorted(filled - {*rivals, *(place for place in grid.keys if place <= grid.keys[0])})
    above = [block.lead, *(" ".join(row.cells) for row in grid.above[-5:])]
    mentioned = mentioned_dice([*block.titles, *above])

    def read(chosen: Sequence[int]) -> Reading:
        if not results:
            raise Refusal("I found rolls, but no results beside them." if grid.keys else "I found no rows.")
        places, joint = results if rivals else chosen, " " if "+" in (wishes.column or "") else " — "
        check_small_sheet_text(sum(len(row.cell(place)) for row in grid.body for place in places))
        texts = [_text(row, places, grid.width, joint) for row in (grid.header, *grid.body)]
        if not grid.keys:
            return replace(_as_list(grid, texts, block, wishes), mentioned=mentioned)
        key = chosen[0] if rivals else grid.keys[0]
        reading = _with_rolls(grid, key, texts[1:], wishes, may_skip=bool(rivals))
        return replace(reading, mentioned=mentioned, above=grid.above[:-1])

    columns = {place: grid.header.cell(place) for place in rivals or results}
    own = [*above[1:][-1:], *(grid.header.cell(place) for place in results[:1]), *block.anchors]
    titles = [*block.titles, *([block.lead] if len(block.lead) < _LONGEST_TITLE_LINE else []), *own]
    signs = (grid.names_rolls, grid.holds_ranges, grid.holds_weights)
    likeness = Likeness.TABLE if any(sign(key) for key in grid.keys for sign in signs) else Likeness.LIST
    if not grid.keys and grid.width == 1 and len(grid.body) > 1:
        likeness = Likeness.NUMBERED  # one column has no other use than to be rolled on
    return Found(titles, likeness, rows, read, columns, not rivals, block.anchors)


def _rival_rolls(grid: RollGrid) -> list[int]:
    """Neighbouring columns of rolls, such as Day and Night, of which no one is headed as the roll."""
    places = sorted(place for place in grid.keys if grid.holds_ranges(place) and not grid.numbers_rows(place))
    if (
        not 1 < len(places) < grid.width
        or sum(map(grid.names_rolls, places)) == 1
        or grid.keys[0] not in places
    ):
        return []
    return places if {*range(places[0], places[-1])} <= {*grid.keys} else []


def _with_rolls(grid: RollGrid, key: int, texts: Sequence[str], wishes: Wishes, *, may_skip: bool) -> Reading:
    """With `may_skip`, a row with no roll is one that this column never gives."""
    rows = [
        (row, text)
        for row, text in zip(grid.body, texts, strict=True)
        if not (may_skip and is_blank(row.cell(key)))
    ]
    footer: list[Row] = []
    while rows and _is_footer(rows[-1][0]):
        footer.insert(0, rows.pop()[0])
    if grid.holds_weights(key):
        is_among_facts = grid.heading(key) == "weight" and grid.width > 2  # as an item's is, beside its cost
        if is_among_facts and not wishes.are_weights([" ".join(row.cells) for row, _ in rows]):
            return replace(as_list([(row.number, text) for row, text in rows]), left_out=footer)
        reading = weighted([(row.number, row.cell(key), text) for row, text in rows])
        return replace(reading, left_out=[*reading.left_out, *footer])
    entries = [Entry(row.number, each, text) for row, text in rows for each in _rolls_at(row, key)]
    die = die_heading(grid.header.cell(key))
    doubted = [row for row in footer if len(row.cells) == 1]
    is_explained = may_skip or grid.names_rolls(key) or grid.numbers_rows(key)
    if grid.header.cells and not is_explained and all((entry.rolls.low or 0) > 1 for entry in entries):
        doubted.insert(0, grid.header)
    if doubted and not (die or wishes.die):  # a die shows whether a row is missing
        texts = [" ".join(row.cells) for row in doubted]
        wishes.answer(
            f"I found no roll for {preview(texts)}. A row needs one.", prose="Not part of the table"
        )
    return Reading(entries, die, left_out=footer)


def _as_list(grid: RollGrid, texts: Sequence[str], block: Block, wishes: Wishes) -> Reading:
    above = [(row.number, row.cell(0)) for row in grid.above]
    rows = [(row.number, text) for row, text in zip((grid.header, *grid.body), texts, strict=True)]
    names_columns = any(_COLUMN_NAME.fullmatch(plain_cell(cell)) for cell in grid.header.cells)
    heading = " / ".join([*(text for _, text in above), texts[0]])
    if not block.lacks_header or (names_columns and not wishes.says("item")) or wishes.is_heading(heading):
        reading = as_list([(number, text) for number, text in rows[1:] if text])
        return replace(reading, die=die_heading(texts[0]), above=grid.above[:-1])
    return as_list([(number, text) for number, text in (*above, *rows) if text])


def _is_footer(row: Row) -> bool:
    """A lone cell that starts with a number may be a row that has lost its delimiter."""
    return plain_cell(row.cell(0)) == "total" or (
        len(row.cells) == 1 and not re.match(r"\W*\w?\d", row.cell(0))
    )


def _text(row: Row, places: Sequence[int], width: int, joint: str) -> str:
    cells = (
        ", ".join(filter(None, row.cells[place:])) if place == width - 1 else row.cell(place)
        for place in places
    )
    return joint.join(filter(None, cells))


def _rolls_at(row: Row, key: int) -> Ranges:
    if rolls := rolls_in(row.cell(key)):
        return rolls
    if is_date(row.cell(key)):
        raise Refusal(
            f"Row {row.number} has the date {quoted(row.cell(key))} where a range belongs. If a spreadsheet turned"
            " the ranges into dates, format that column as text and type them again, or write them as `1 to 2`."
        )
    found = quoted(row.cell(key)) if row.cell(key) else "nothing"
    raise Refusal(f"Row {row.number} has {found} where a roll such as `3-5` belongs.")
