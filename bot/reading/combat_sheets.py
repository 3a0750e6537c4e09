"""A designer's columns of hits, from a sheet with a row for each roll, or with a row for each column."""

import itertools
import re
import string
from collections.abc import Sequence
from dataclasses import dataclass

from bot.markdown import quoted
from bot.reading import sheets
from bot.reading.faces import MOST_SIDES
from bot.reading.roll_ranges import DIE, is_date, plain_cell, read_range
from bot.reading.sheets import Row
from bot.reply import File, Refusal

MOST_COLUMNS = 40
MOST_HITS = 100
GRID_CORNER = "Figures / Shoot"  # where the second part of an exported chart begins

_LONGEST_LABEL = 5
_NO_HITS = ("-", "--", "miss", "none", "•", "·")
_NOTES = re.compile(r"notes?|comments?|remarks?|chance|probability")
_SUMMARY = re.compile(r"(?:total|sum|mean|average|avg)\b.*")
_TWO_DICE = list(range(2, 13))


@dataclass(frozen=True)
class ColumnSheet:
    die: str
    labels: list[str]
    columns: list[list[int]]  # hits by face
    figures: int | None = None  # these two are known for an exported chart
    shoots: range | None = None


def read_columns(file: File, name: str) -> ColumnSheet:
    rows = sheets.file_rows(file, re.compile(r"\d+"), name, "name")
    split = next(
        (place for place, row in enumerate(rows) if row.cell(0).casefold() == GRID_CORNER.casefold()),
        len(rows),
    )
    rows, grid = rows[:split], rows[split:]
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
        or len(rows) > 2 * MOST_SIDES
        or not (rows[start + 1 :] or read_range(rows[start].cell(0)))
    ):
        raise Refusal(
            f"I found no columns of hits in {quoted(file.name)}. It needs a heading row such as `d20, A, B, C`,"
            " then a row for each roll."
        )
    header, body = rows[start - 1] if start and len(rows[start - 1].cells) > 1 else None, rows[start:]
    if not read_range(body[0].cell(0)) and not is_date(body[0].cell(0)):  # a heading of numbers
        header, body = body[0], body[1:]
    if header and body and not any(read_range(row.cell(0)) or is_date(row.cell(0)) for row in body):
        header, body = _transposed(header, body)
    elif header and re.fullmatch(r"(?:col(?:umn)? ?)?a", plain_cell(header.cell(0))):  # no column of rolls
        header = Row(header.number, ["", *header.cells])
        first = 2 if len(body) == len(_TWO_DICE) else 1
        body = [Row(row.number, [str(face), *row.cells]) for face, row in enumerate(body, start=first)]
    return ColumnSheet(*_columns(header, body), *_extent(grid))


def _is_data(row: Row) -> bool:
    cells = [plain_cell(cell) for cell in row.cells[1:]]
    numbers = sum(bool(read_range(cell)) or cell in _NO_HITS for cell in cells)
    return numbers >= (1 if read_range(row.cell(0)) else max(1, len(cells) / 2))


def _transposed(header: Row, body: Sequence[Row]) -> tuple[Row, list[Row]]:
    for row in body:
        _check_width(row, len(header.cells))
        for place in range(1, len(header.cells)):
            _hits(row, place, header.cell(place))
    first, *rest = (
        Row(header.number, cells) for cells in zip(*(row.cells for row in (header, *body)), strict=True)
    )
    return first, rest


def _columns(header: Row | None, body: Sequence[Row]) -> tuple[str, list[str], list[list[int]]]:
    width = len(header.cells) if header else max((len(row.cells) for row in body), default=0)
    places = [
        place
        for place in range(1, width)
        if not (header and _NOTES.fullmatch(plain_cell(header.cell(place))))
    ]
    places = [
        place for place in places if (header and header.cell(place)) or any(row.cell(place) for row in body)
    ]
    if not 1 <= len(places) <= MOST_COLUMNS:
        raise Refusal(f"A chart has 1 to {MOST_COLUMNS} columns, and that sheet has {len(places):,}.")
    labels = _labels([header.cell(place) if header else "" for place in places])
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
    return (
        die,
        labels,
        [list(column) for column in zip(*(by_face[face] for face in sorted(by_face)), strict=True)],
    )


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
    if (number := re.fullmatch(r"([0-9]{1,3})(?:[.,]0+)?", text)) and int(number[1]) <= MOST_HITS:
        return int(number[1])
    found = f"has {quoted(row.cell(place))}" if text else "is empty"
    raise Refusal(
        f"Row {row.number} {found} under {quoted(label)}. Hits are whole numbers from 0 (or `-`) to {MOST_HITS}."
    )


def _faces(row: Row) -> range:
    rolls = read_range(row.cell(0))
    if (
        rolls
        and rolls.low is not None
        and rolls.high is not None
        and 1 <= rolls.low <= rolls.high <= MOST_SIDES
    ):
        return range(rolls.low, rolls.high + 1)
    cause = " A spreadsheet made a date of it: format that column as text." * is_date(row.cell(0))
    raise Refusal(
        f"Row {row.number} has {quoted(row.cell(0))} where a roll such as `7` or `3-5` belongs.{cause}"
    )


def _die(faces: list[int], heading: str) -> str:
    named = DIE.search(plain_cell(heading).replace("d%", "d100"))
    die = re.sub(r"^1d", "d", named[0]) if named else "2d6" if faces == _TWO_DICE else f"d{max(2, *faces)}"
    if not re.fullmatch(r"2d6|d(?:[2-9]|[1-9]\d\d?|1000)", die):
        raise Refusal(f"A chart's die is one die or 2d6, not {quoted(die)}.")
    wanted = _TWO_DICE if die == "2d6" else range(1, int(die[1:]) + 1)
    if missing := sorted({*wanted} - {*faces}):
        raise Refusal(f"There is no row for a {missing[0]} on the {die}.")
    if extra := sorted({*faces} - {*wanted}):
        raise Refusal(f"There is a row for {extra[0]}, which a {die} can't roll.")
    return die


def _extent(grid: Sequence[Row]) -> tuple[int | None, range | None]:
    if not grid:
        return None, None
    shoots = [int(cell) for cell in grid[0].cells[1:] if re.fullmatch(r"[0-9]{1,2}", cell)]
    figures = sum(row.cell(0).isdecimal() for row in grid[1:])
    return figures or None, range(min(shoots), max(shoots) + 1) if shoots else None
