"""Find the rows of a random table in pasted text, a Markdown or CSV file, or a workbook."""

import html
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.budget import spend
from bot.markdown import quoted
from bot.reading import sheets
from bot.reading.roll_ranges import DIE, RollRange, is_date, plain_cell, read_range
from bot.reading.sheets import Row
from bot.reading.sizes import check_small_sheet_text
from bot.reply import File, Refusal
from bot.tables.reading.layouts import ROLL_HEADING, is_key, rearranged
from bot.tables.reading.lines import (
    BULLET,
    Entry,
    commas_mark_thousands,
    counts_things,
    faces_as_ranges,
    ranged_line,
    with_line_breaks,
)

MOST_TABLE_ROWS = 1000

_MOST_LINES = 3 * MOST_TABLE_ROWS
_MOST_LINE_BREAKS = 100_000
_LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # as splitlines() knows them
_EMPHASIS_OPENS = re.compile(r"(?<![\w*])(\*{1,3}|__)(?=[^\s*])")
_EMPHASIS_CLOSES = re.compile(r"(?<=[^\s*])(\*{1,3}|__)(?![\w*])")
_EMPHASIS = re.compile(rf"{_EMPHASIS_OPENS.pattern}(.+?)(?<=[^\s*])\1(?![\w*])")
_LINK = re.compile(r"\[([^][]+)\]\([^ ()]+\)")
_LIST_HEADING = re.compile(
    rf"(?:random )?(?:encounter|result|monster|event|name)s?|.* (?:encounters|encounter table)"
    rf"|.*:|{DIE.pattern}|.*\({DIE.pattern}\)"
)


@dataclass
class ReadTable:
    entries: list[Entry]
    die: str | None = None  # as its heading gave it
    notes: list[str] = field(default_factory=list)  # what was assumed or passed over
    may_hold_columns: bool = False  # printed side by side, with nothing but spaces between them
    wrapped_lines: list[int] = field(default_factory=list)


def read_table_file(file: File, column: str | None, name: str) -> ReadTable:
    """In a workbook of several tables, `name` picks the sheet."""
    if sheets.is_workbook(file):
        book = sheets.workbook_sheets(file, fill_merged=True)
        rows = sheets.only_sheet(book, re.compile(r"[<>≤≥]?=?-?\d.{0,20}"), name, "name")
        _check_length(len(sheets.checked_as_small(rows)))
        firsts = faces_as_ranges([row.cell(0) for row in rows])
        rows = [Row(row.number, [first, *row.cells[1:]]) for row, first in zip(rows, firsts, strict=True)]
        return (
            _from_cells(rows, column)
            if any(len(row.cells) > 1 for row in rows)
            else _from_lines(rows, column)
        )
    return _from_text(sheets.text_of(file), column, is_sheet=file.name.lower().endswith((".csv", ".tsv")))


def read_table_text(text: str, column: str | None) -> ReadTable:
    return _from_text(text if "\n" in text.strip() else with_line_breaks(text), column, is_sheet=False)


def _from_text(text: str, column: str | None, *, is_sheet: bool) -> ReadTable:
    text = text.rstrip("\r\n")
    _check_length(sum(1 for _ in itertools.islice(sheets.each_line(text), _MOST_LINES + 1)))
    if sum(map(text.count, _LINE_BREAKS)) > _MOST_LINE_BREAKS:
        raise Refusal(f"That has over {_MOST_LINE_BREAKS:,} line breaks, the limit for a table.")
    text = "".join(faces_as_ranges(text.splitlines(keepends=True)))
    lines = sheets.text_lines(text)
    marks = [mark for mark in sheets.DELIMITERS if mark != "," or not commas_mark_thousands(lines)]
    grids = [sheets.delimited_rows(text, mark) for mark in marks if mark in text]
    best = max(grids, key=_ranged_count, default=[])
    as_lines = sum(bool(ranged_line(line)) for line in lines)
    if _ranged_count(best) >= max(1, as_lines, len(best) / 4):
        return _from_cells(best, column)
    is_markdown = sum(line.cell(0).startswith("|") for line in lines) > 1
    if is_sheet or is_markdown or column:
        even = [grid for grid in grids if sum(len(row.cells) > 1 for row in grid) > 0.8 * len(grid)]
        if even and not as_lines:
            return _from_cells(even[0], column)
        lines = sheets.delimited_rows(text, "|" if is_markdown else "\t")
        lines = [Row(row.number, [" ".join(row.cells).rstrip(",;")]) for row in lines]
    return _from_lines([line for line in lines if line.cell(0)], column)


def _check_length(lines: int) -> None:
    if lines > _MOST_LINES:
        raise Refusal(
            f"That is over {_MOST_LINES:,} lines, and a table has at most {MOST_TABLE_ROWS:,} rows."
        )


def _ranged_count(rows: Sequence[Row]) -> int:
    return sum(len(row.cells) > 1 and any(map(is_key, row.cells[:4])) for row in rows)


def _from_cells(rows: list[Row], column: str | None) -> ReadTable:
    comments = [row for row in rows if re.match(r"#+ \S", row.cell(0))]
    commented = {row.number for row in comments}
    rows, column = rearranged([row for row in rows if row.number not in commented], column)
    keys = _key_columns(rows)
    if not keys:
        start = next((place for place, row in enumerate(rows) if len(row.cells) > 1), 0)
        texts = _text_columns(rows[start + 1 :], rows[start], [], column)
        items = [Row(row.number, [" ".join(map(row.cell, texts)).strip()]) for row in rows[start + 1 :]]
        return _listed([item for item in items if item.cell(0)], rows[:start])
    start = next(place for place, row in enumerate(rows) if is_key(row.cell(keys[-1])))
    header = rows[start - 1] if start and len(rows[start - 1].cells) > 1 else None
    key = next(
        (each for each in keys if header and ROLL_HEADING.search(plain_cell(header.cell(each)))), keys[0]
    )
    body = [row for row in rows[start:] if not header or row.cells != header.cells]
    table = ReadTable([], _die_in([*comments, *rows[:start]], header and header.cell(key)))
    while not is_key(body[-1].cell(key)) and (
        len(body[-1].cells) == 1 or plain_cell(body[-1].cell(0)) == "total"
    ):
        table.notes.insert(0, f"Passed over row {body[-1].number}: {quoted(body.pop().cell(0))}.")
    texts = _text_columns(body, header, [each for each in keys if each <= key], column)
    # An unquoted comma spills a result into cells that have no heading.
    spills = len(texts) == 1 and texts[0] > key and (not header or texts[0] == len(header.cells) - 1)
    weighted = header is not None and plain_cell(header.cell(key)) in ("weight", "frequency")
    for row in body:
        text = (
            ", ".join(filter(None, row.cells[texts[0] :]))
            if spills
            else " ".join(map(row.cell, texts)).strip()
        )
        table.entries.append(_entry(row.number, _rolls_in(row, key), text))
    if weighted or all(row.cell(key).endswith("%") for row in body):
        _read_as_weights(table, always=weighted)
    return table


def _read_as_weights(table: ReadTable, *, always: bool) -> None:
    """Unless `always`, only if they are shares that add up to 100."""
    weights = [entry.rolls.high or 0 for entry in table.entries]
    if always or (
        sum(weights) == 100 and all(entry.rolls.low == entry.rolls.high for entry in table.entries)
    ):
        edges = itertools.pairwise(itertools.accumulate(weights, initial=0))
        table.entries = [
            entry._replace(rolls=RollRange(low + 1, high))
            for entry, (low, high) in zip(table.entries, edges, strict=True)
        ]


def _key_columns(rows: list[Row]) -> list[int]:
    wide = [row for row in rows if len(row.cells) > 1]
    return [
        place for place in range(4) if sum(is_key(row.cell(place)) for row in wide) >= max(1, len(wide) / 2)
    ]


def _rolls_in(row: Row, key: int) -> RollRange:
    if rolls := read_range(row.cell(key)):
        return rolls
    if is_date(row.cell(key)):
        raise Refusal(
            f"Row {row.number} has the date {quoted(row.cell(key))} where a range belongs: a spreadsheet turned"
            " the ranges into dates. Format that column as text and type them again, or write them as `1 to 2`."
        )
    raise Refusal(f"Row {row.number} has {quoted(row.cell(key))} where a roll such as `3-5` belongs.")


def _text_columns(body: list[Row], header: Row | None, keys: list[int], wanted: str | None) -> list[int]:
    width = len(header.cells) if header else min(len(row.cells) for row in body)
    filled = {place for row in body for place, cell in enumerate(row.cells) if cell}
    names = {
        place: re.sub(r"[*_`]", "", header.cell(place)) if header else ""
        for place in range(max(width, 2))
        if place not in keys and place in filled
    }
    if not names:
        raise Refusal("I found rolls, but no results beside them.")
    if wanted is not None:
        parts = [wanted] if plain_cell(wanted) in map(plain_cell, names.values()) else wanted.split("+")
        places = {part: sheets.chosen_column(part, names) for part in dict.fromkeys(parts)}
        times = Counter(places[part] for part in parts)
        check_small_sheet_text(
            sum(times[place] * len(cell) for row in body for place, cell in enumerate(row.cells))
        )
        return [places[part] for part in parts]
    if len(names) > 1:
        raise Refusal(
            f"There are several columns of results: {sheets.column_list(names)}."
            " Choose one with `column`, or join some with `+`."
        )
    return list(names)


def _from_lines(lines: list[Row], column: str | None) -> ReadTable:
    if column is not None:
        raise Refusal(f"That table has no column {quoted(column)}: it has only one column of results.")
    headings = [line for line in lines if re.match(r"#+ |```|[-=_*]{3,}$", line.cell(0))]
    headed = {line.number for line in headings}
    lines = [line for line in lines if line.number not in headed]
    if len(lines) > 1 and all(line.cell(0).startswith("1. ") for line in lines):  # Markdown counts for itself
        lines = [Row(line.number, ["-" + line.cell(0)[2:]]) for line in lines]
    entries = {line.number: entry for line in lines if (entry := ranged_line(line))}
    start = next((place for place, line in enumerate(lines) if line.number in entries), len(lines))
    only_counts = all(entry.rolls.low == entry.rolls.high for entry in entries.values())
    bulleted = all(BULLET.match(line.cell(0)) for line in lines[start:])
    if only_counts and (len(entries) < max(2, 0.5 * len(lines)) or bulleted or counts_things(lines)):
        _check_one_list(lines, headings)
        has_title = len(lines) > 2 and (
            _LIST_HEADING.fullmatch(plain_cell(lines[0].cell(0)))
            or (lines[1].number > lines[0].number + 1 and lines[2].number == lines[1].number + 1)
            or (BULLET.match(lines[1].cell(0)) and not BULLET.match(lines[0].cell(0)))
        )
        return _listed(lines[1:], [*headings, lines[0]]) if has_title else _listed(lines, headings)
    table = ReadTable([], _die_in([*headings, *lines[:start]]), may_hold_columns=True)
    texts: list[Entry] = []
    for previous, line in zip([None, *lines[start:]], lines[start:], strict=False):
        spend()
        if line.number in entries:
            texts.append(entries[line.number])
        elif previous and previous.number == line.number - 1:
            texts[-1] = texts[-1]._replace(text=f"{texts[-1].text} {line.cell(0)}".strip())
            table.wrapped_lines.append(line.number)
            table.notes.append(f"Line {line.number} was joined to the row above it.")
        else:
            table.notes.append(f"Passed over line {line.number}: {quoted(line.cell(0))}.")
    table.entries = [_entry(*each) for each in texts]
    if all(re.match(r"\W*\d+%", line.cell(0)) for line in lines if line.number in entries):
        _read_as_weights(table, always=False)
    return table


def _check_one_list(lines: Sequence[Row], headings: Sequence[Row]) -> None:
    for heading in headings:
        if heading.cell(0).startswith("#") and lines and lines[0].number < heading.number < lines[-1].number:
            raise Refusal(
                f"Line {heading.number}, {quoted(heading.cell(0))}, starts another list. Import one at a time."
            )


def _listed(items: Sequence[Row], titles: Sequence[Row]) -> ReadTable:
    entries = [
        _entry(item.number, RollRange(face, face), BULLET.sub("", item.cell(0)))
        for face, item in enumerate(items, start=1)
    ]
    notes = [f"Line {title.number} was taken as a title." for title in titles[-1:]]
    die = _die_in(titles)
    return ReadTable(entries, die or f"d{len(entries)}", notes)


def _entry(line: int, rolls: RollRange, text: str) -> Entry:
    spend()
    if not text:
        raise Refusal(f"Row {line} has a roll, but no result.")
    text = re.sub(
        r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), re.sub(r" ?<br ?/?> ?", " ", text)
    )
    return Entry(line, rolls, _without_emphasis(_LINK.sub(r"\1", text)))


def _without_emphasis(text: str) -> str:
    """Only marks that close are followed, or each of the others would be followed to the end of the text."""
    last_close = {mark[0]: mark.start() for mark in _EMPHASIS_CLOSES.finditer(text)}
    pieces: list[str] = []
    done = 0
    for mark in _EMPHASIS_OPENS.finditer(text):
        closes = mark.start() >= done and last_close.get(mark[0], 0) > mark.end()
        if closes and (emphasis := _EMPHASIS.match(text, mark.start())):
            pieces += text[done : mark.start()], emphasis[2]
            done = emphasis.end()
    return "".join(pieces) + text[done:]


def _die_in(titles: Sequence[Row], heading: str | None = None) -> str | None:
    for text in (heading or "", *(" ".join(title.cells) for title in reversed(titles))):
        if match := DIE.search(plain_cell(text)):
            return match[0]
    return None
