"""A designer's columns of hits, from a sheet with a row for each roll, or with a row for each column."""

import itertools
import re
import string
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.combat.cells import MOST_HITS
from bot.combat.chart_dice import EVEN_DIE, TWO_DICE, die_faces
from bot.markdown import quoted
from bot.reading import sheets
from bot.reading.faces import COMMON_SIDES, DIGIT_DICE, MOST_PHYSICAL_SIDES, even_die
from bot.reading.roll_ranges import DIE, is_date, plain_cell, read_range, with_ends_joined
from bot.reading.sheets import Row
from bot.reading.sizes import MOST_SMALL_SHEET_CELLS, paced
from bot.render.text import counted
from bot.reply import File, Refusal

MOST_FITTED_COLUMNS = 40
GRID_CORNER = "Figures / Shoot"  # where the second part of an exported chart begins
SHOT_ROW, LABEL_ROW = "Shot", "Label"  # the rows that follow it, for a chart that has its own

_MOST_ROWS = 10 * MOST_PHYSICAL_SIDES  # with room for notes
_LONGEST_LABEL = 5
_NO_HITS = ("-", "--", "miss", "none", "•", "·")
_SUMMARY = re.compile(r"(?:total|sum|mean|average|avg)\b.*")
_ROLLS = re.compile(rf"roll|die|{DIE.pattern}")
_NOT_HITS = re.compile(rf"notes?|comments?|remarks?|chance|probability|{_ROLLS.pattern}|{_SUMMARY.pattern}")
_DECIMAL = re.compile(r"-?\d{1,4}(?:[.,]\d{0,20})(?:[eE]\+?0?\d)?|\d[eE]\+?0?\d")
_TWO_DICE = list(range(2, 13))


@dataclass(frozen=True)
class ColumnSheet:
    die: str
    labels: list[str]
    columns: list[list[int]]  # hits by face
    full_names: dict[str, str]  # by label, where a heading was too long to be one
    # An exported chart's label for each number of figures and Shoot.
    grid: dict[tuple[int, int], str] = field(default_factory=dict)
    shot: str | None = None
    shoot_label: str | None = None

    @property
    def figures(self) -> int | None:
        return max((figures for figures, _ in self.grid), default=None)

    @property
    def shoots(self) -> range | None:
        shoots = [shoot for _, shoot in self.grid]
        return range(min(shoots), max(shoots) + 1) if shoots else None

    def own_grid(self, figures: int, shoots: range) -> list[list[int]]:
        def place(n: int, shoot: int) -> int:
            if (label := self.grid.get((n, shoot))) not in self.labels:
                found = f"{quoted(label)}, which is no column" if label else "no column"
                raise Refusal(
                    f"For {counted(n, 'figure')} at {shoot}, the sheet's grid has {found}. Leave out `keep_grid`."
                )
            return self.labels.index(label or "")

        return [[place(n, shoot) for shoot in shoots] for n in range(1, figures + 1)]


def read_columns(file: File, name: str) -> ColumnSheet:
    rows = _rows_in(file, name)
    if len(rows) > _MOST_ROWS:
        raise Refusal(f"That is {len(rows):,} rows, and a chart's sheet has at most {_MOST_ROWS:,}.")
    rows = [Row(row.number, list(map(_without_decimals, row.cells))) for row in rows]
    rows, grid = _parted_at_grid(rows)
    rows = [
        row
        for row in rows
        if not row.cell(0).startswith("# ") and not _SUMMARY.fullmatch(plain_cell(row.cell(0)))
    ]
    while rows and len(rows[-1].cells) == 1 and not read_range(rows[-1].cell(0)):
        rows.pop()
    start = next((place for place, row in enumerate(rows) if _is_data(row)), None)
    if (
        start is None
        or len(rows) > 2 * MOST_PHYSICAL_SIDES
        or not (rows[start + 1 :] or read_range(rows[start].cell(0)))
    ):
        raise Refusal(
            f"I found no columns of hits in {quoted(file.name)}. It needs a heading row such as `d20, A, B, C`,"
            " then a row for each roll."
        )
    rows = _with_rolls_first(rows, start)
    header, body = rows[start - 1] if start and len(rows[start - 1].cells) > 1 else None, rows[start:]
    if not read_range(body[0].cell(0)) and not is_date(body[0].cell(0)):  # a heading of numbers
        header, body = body[0], body[1:]
    has_rolls = any(read_range(row.cell(0)) or is_date(row.cell(0)) for row in body)
    if header and body and (not has_rolls or re.fullmatch(r"col(?:umn)?s?", plain_cell(header.cell(0)))):
        header, body = _transposed(header, body)
    elif header and (joined := with_ends_joined(header, body)):
        header, *body = joined
    elif header and re.fullmatch(r"(?:col(?:umn)? ?)?a", plain_cell(header.cell(0))):  # no column of rolls
        header = Row(header.number, ["", *header.cells])
        first = 2 if len(body) == len(_TWO_DICE) else 1
        body = [Row(row.number, [str(face), *row.cells]) for face, row in enumerate(body, start=first)]
    sheet = _columns(header, body)
    own = {row.cell(0).capitalize(): "".join(row.cells[1:]) for row in grid}
    return replace(sheet, grid=_grid(grid, sheet), shot=own.get(SHOT_ROW), shoot_label=own.get(LABEL_ROW))


def _rows_in(file: File, name: str) -> list[Row]:
    if sheets.is_workbook(file):
        book = sheets.workbook_sheets(file)
        return sheets.checked_as_small(sheets.only_sheet(book, re.compile(r"\d+"), name, "name"))
    text = sheets.text_of(file)
    if mark := sheets.delimiter_in(sheets.first_lines(text), _is_number, is_sheet=True):
        return sheets.delimited_rows(text, mark)
    maker = sheets.RowMaker(MOST_SMALL_SHEET_CELLS, sys.getsizeof(text), are_tidy=True)
    lines = sheets.each_line(text)
    return [maker.row(number, line.split()) for number, line in lines if line.strip(sheets.DELIMITERS)]


def _without_decimals(cell: str) -> str:
    """Write 12 for the `12.00`, `12,0` or `1.2e+01` that a spreadsheet or numpy saved."""
    if _DECIMAL.fullmatch(cell) and (number := float(cell.replace(",", "."))).is_integer():
        return str(int(number))
    return cell


def _is_number(cell: str) -> bool:
    return bool(read_range(_without_decimals(cell))) or plain_cell(cell) in _NO_HITS


def _parted_at_grid(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """Part an export's columns of hits from its grid, whose corner may have been moved to any column."""
    for start, row in enumerate(paced(rows)):
        cells = [cell.casefold() for cell in row.cells]
        if GRID_CORNER.casefold() in cells:
            return rows[:start], _moved_first(rows[start:], cells.index(GRID_CORNER.casefold()))
    return rows, []


def _with_rolls_first(rows: list[Row], start: int) -> list[Row]:
    """Move the one column that is headed by a die. A heading of numbers has passed for the first data."""
    for row in rows[max(0, start - 1) : start + 1]:
        headings = [EVEN_DIE.sub(r"d\1", plain_cell(cell)) for cell in row.cells]
        places = [place for place, text in enumerate(headings) if _ROLLS.fullmatch(text)]
        if len(places) == 1 and len(headings) > 1:
            return _moved_first(rows, places[0])
    return rows


def _moved_first(rows: list[Row], key: int) -> list[Row]:
    moved = []
    for row in rows:
        cells = [row.cell(key), *row.cells[:key], *row.cells[key + 1 :]]
        moved.append(Row(row.number, sheets.without_blank_end(cells)))
    return moved


def _is_data(row: Row) -> bool:
    cells = [cell for cell in row.cells[1:] if cell]
    return sum(map(_is_number, cells)) >= (1 if read_range(row.cell(0)) else max(1, len(cells) / 2))


def _transposed(header: Row, body: Sequence[Row]) -> tuple[Row, list[Row]]:
    places = [
        place
        for place in range(1, len(header.cells))
        if not _NOT_HITS.fullmatch(plain_cell(header.cell(place)))
    ]
    for row in body:
        _check_width(row, len(header.cells))
        for place in places:
            _hits(row, place, header.cell(place))
    first, *rest = (
        Row(header.number, [row.cell(place) for row in (header, *body)]) for place in (0, *places)
    )
    return first, rest


def _columns(header: Row | None, body: Sequence[Row]) -> ColumnSheet:
    width = len(header.cells) if header else max((len(row.cells) for row in body), default=0)
    places = [
        place
        for place in range(1, width)
        if not (header and _NOT_HITS.fullmatch(plain_cell(header.cell(place))))
    ]
    filled = {place for row in body for place, cell in enumerate(row.cells) if cell}
    places = [place for place in places if (header and header.cell(place)) or place in filled]
    if not 1 <= len(places) <= MOST_FITTED_COLUMNS:
        raise Refusal(f"A chart has 1 to {MOST_FITTED_COLUMNS} columns, and that sheet has {len(places):,}.")
    headings = [header.cell(place) if header else "" for place in places]
    labels = _labels(headings)
    by_face: dict[int, list[int]] = {}
    for row in body:
        if header and row.cells == header.cells:
            continue
        _check_width(row, width)
        hits = [_hits(row, place, label) for place, label in zip(places, labels, strict=True)]
        for face in _faces(row):
            if face in by_face:
                raise Refusal(f"Row {row.number} gives the roll {face} a second time.")
            by_face[face] = hits
    die = _die(sorted(by_face), header.cell(0) if header else "")
    faces = die_faces(die).values.tolist()
    _check_rolls(die, faces, [_faces(row) for row in body if not (header and row.cells == header.cells)])
    columns = [list(column) for column in zip(*(by_face[face] for face in faces), strict=True)]
    full_names = {
        label: name for label, name in zip(labels, headings, strict=True) if name and not name.endswith(label)
    }
    return ColumnSheet(die, labels, columns, full_names)


def _labels(headings: list[str]) -> list[str]:
    """The designer's own, if they are distinct and fit a cell of the card."""
    short = [re.sub(r"(?i)^col(?:umn)?\.? ?(?=\w)", "", heading) for heading in headings]
    if len(set(short)) == len(short) and all(1 <= len(label) <= _LONGEST_LABEL for label in short):
        return short
    letters = itertools.chain(string.ascii_uppercase, (2 * letter for letter in string.ascii_uppercase))
    return list(itertools.islice(letters, len(headings)))


def _check_width(row: Row, width: int) -> None:
    if len(row.cells) > width:
        raise Refusal(f"Row {row.number} has more cells than the heading has columns.")


def _hits(row: Row, place: int, label: str) -> int:
    text = plain_cell(row.cell(place))
    if text in _NO_HITS:
        return 0
    if re.fullmatch(r"[0-9]{1,3}", text := _without_decimals(text)) and int(text) <= MOST_HITS:
        return int(text)
    found = f"has {quoted(row.cell(place))}" if text else "is empty"
    raise Refusal(
        f"Row {row.number} {found} under {quoted(label)}. Hits are whole numbers from 0 (or `-`) to {MOST_HITS}."
    )


def _faces(row: Row) -> range:
    if rolls := read_range(row.cell(0)):
        # Open ends are for modified rolls, which a chart has none of; a d10's 0 is 10.
        low, high = (
            (10, 10) if rolls == (0, 0) else (rolls.low or rolls.high or 0, rolls.high or rolls.low or 0)
        )
        if 1 <= low <= high <= MOST_PHYSICAL_SIDES:
            return range(low, high + 1)
    cause = " A spreadsheet made a date of it: format that column as text." if is_date(row.cell(0)) else ""
    raise Refusal(
        f"Row {row.number} has {quoted(row.cell(0))} where a roll such as `7` or `3-5` belongs.{cause}"
    )


def _die(faces: list[int], heading: str) -> str:
    """Rolls that start at 1 are those of an even die, whatever it is called."""
    heading = EVEN_DIE.sub(r"d\1", plain_cell(heading).replace("d%", "d100"))
    named = DIE.search(heading)
    die = re.sub(r"^1d", "d", named[0]) if named else TWO_DICE if faces == _TWO_DICE else f"d{max(2, *faces)}"
    if not re.fullmatch(r"2d6|d(?:[2-9]|[1-9]\d\d?|1000)", die):
        raise Refusal(f"A chart's die is one die, 2d6 or d66, not {quoted(die)}.")
    if die == TWO_DICE or (die in DIGIT_DICE and faces[0] >= die_faces(die).low):
        return die
    die = even_die(int(die[1:]))
    if not named and faces[-1] not in COMMON_SIDES and len(faces) == faces[-1]:
        raise Refusal(f"The rolls stop at {faces[-1]}. Is a row missing? If not, head that column `{die}`.")
    return die


def _check_rolls(die: str, faces: list[int], rows: Sequence[range]) -> None:
    """On digit dice, a row such as `15-22` passes over numbers that cannot be rolled."""
    if missing := sorted(set(faces).difference(*rows)):
        raise Refusal(f"There is no row for a roll of {missing[0]} on the {die}.")
    if extra := sorted({end for row in rows for end in (row[0], row[-1])} - set(faces)):
        raise Refusal(f"There is a row for {extra[0]}, which a {die} can't roll.")


def _grid(rows: Sequence[Row], sheet: ColumnSheet) -> dict[tuple[int, int], str]:
    """Read the grid, whose cells may name a column by its label or its heading, in any letter case."""
    names = {label: label for label in sheet.labels} | {
        name: label for label, name in sheet.full_names.items()
    }
    labels = {name.casefold(): label for name, label in names.items()}
    return {
        (int(row.cell(0)), int(shoot)): names.get(cell) or labels.get(cell.casefold(), cell)
        for row in rows[1:]
        for shoot, cell in zip(rows[0].cells[1:], row.cells[1:], strict=False)
        if re.fullmatch(r"[1-9]\d? -?\d{1,3}", f"{row.cell(0)} {shoot}")
    }
