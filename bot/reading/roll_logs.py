"""Decide how a file or pasted lines are to be read: as which rolls, or as a tally. In doubt, ask."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.markdown import quoted
from bot.reading.batches import Batch, Faces, read_list
from bot.reading.names import name_key
from bot.reading.numbers import normalised
from bot.reading.roll_columns import MOST_ROLLS, TOO_MANY, Column, RollTable
from bot.reading.roll_headings import Meaning, meaning
from bot.reading.roll_sheets import (
    DATE,
    DIE_NAME,
    SECTION,
    RollSheet,
    number_reader,
    sheet_of_rows,
    sheet_of_text,
)
from bot.reading.sheets import chosen_column, column_list, is_workbook, only_sheet, text_of, workbook_sheets
from bot.reply import File, Refusal

MOST_MEGABYTES = 8

_MOST_LINES = MOST_ROLLS + 1000  # with room for titles and totals
_WRAPPED_WIDTH = 4  # from here up, columns with no headings are a list wrapped into lines
_ROLL = re.compile(r"[-+]?\d{1,3}|[-+]")


def read_roll_file(file: File, faces: Faces, column: str) -> Batch:
    if not is_workbook(file):
        return _read(sheet_of_text(_of_bearable_size(text_of(file)), faces), faces, column, is_typed=False)
    sheets = workbook_sheets(file)
    name, _, within = column.partition("!")
    rows = only_sheet(sheets, _ROLL, name, "column")
    column = within if name_key(name) in map(name_key, sheets) else column
    return _read(sheet_of_rows(rows, number_reader(faces)), faces, column, is_typed=False)


def read_typed_rolls(typed: str, faces: Faces, column: str) -> Batch:
    if len(typed.strip().splitlines()) <= 1 and not column:
        return read_list(typed, faces)
    return _read(sheet_of_text(typed, faces), faces, column, is_typed=True)


def _of_bearable_size(text: str) -> str:
    """Refuse at once what is sure to hold too many rolls."""
    for count, line in enumerate(re.finditer(r"\d[^\r\n]*", text), start=1):
        if count > _MOST_LINES or (
            len(line[0]) > MOST_ROLLS and re.subn(r"[\d.]+", "", line[0])[1] > MOST_ROLLS
        ):
            raise Refusal(TOO_MANY)
    return text


def _read(sheet: RollSheet, faces: Faces, wanted: str, *, is_typed: bool) -> Batch:
    table, wanted = RollTable(sheet, faces), wanted.strip()
    batch = _as_wanted(table, wanted) if wanted else _unprompted(table, is_typed)
    if not batch.size:
        raise Refusal("There are no rolls in that.")
    if not (passed := sorted([*sheet.skipped, *sheet.totals], key=lambda row: row.number)):
        return batch
    shown = ", ".join(quoted(" ".join(row.cells), 30) for row in passed[:3])
    more = f" and {len(passed) - 3:,} more" * (len(passed) > 3)
    return replace(batch, notes=[*batch.notes, f"Passed over: {shown}{more}."])


def _as_wanted(table: RollTable, wanted: str) -> Batch:
    names = {each.place: each.heading for each in table.columns}
    if name_key(wanted) not in map(name_key, names.values()):
        if wanted.lower() == "all" or not names:
            return table.rolls_in(_candidates(table)) if table.headings else table.every_number(is_sure=True)
        if tally := re.fullmatch(r"(?:(.+) )?(?:tally|counts)", wanted, re.IGNORECASE):
            return _stated_tally(table, table.columns[chosen_column(tally[1], names)] if tally[1] else None)
        if batch := _rows_labelled(table, wanted):
            return batch
    chosen = table.columns[chosen_column(wanted, names)]
    key, counts = _headed_tally(table)
    if key and (chosen in counts or (chosen is key and len(counts) == 1)):
        return table.tally(key, counts[0] if chosen is key else chosen)
    return table.counts_in_order([chosen]) if chosen in counts else table.rolls_in([chosen])


def _unprompted(table: RollTable, is_typed: bool) -> Batch:
    if sideways := _sideways_tally(table):
        return sideways
    if labels := _row_labels(table):
        names = list(dict.fromkeys(row.cell(labels.place) for row in table.rows))
        raise Refusal(
            f"Those rows may be of different dice: {', '.join(map(quoted, names[:6]))}."
            " Give one of them as `column`, or `column:all` if they are one die."
        )
    key, counts = _headed_tally(table)
    if len(counts) > 1:
        raise _which(counts)
    if counts:
        return table.tally(key, counts[0]) if key else table.counts_in_order(counts)
    candidates = _candidates(table)
    if tally := _unheaded_tally(table, candidates):
        return tally
    if not is_typed:
        _refuse_one_number_a_face(table)
    return _rolls(table, candidates, is_typed)


def _rolls(table: RollTable, candidates: Sequence[Column], is_typed: bool) -> Batch:
    named = [each for each in candidates if each.names_rolls]
    rivals = [each for each in candidates if re.search(r"roll|result|\bd ?\d|\bdie\b", each.heading.lower())]
    if len(named) == 1 and {*rivals} <= {*named}:
        return table.rolls_in(named)
    if len(candidates) == 1 and (table.headings or table.is_regular()):
        _refuse_another_die(table, candidates[0])
        return table.rolls_in(candidates)
    if table.headings or (table.is_regular() and len(candidates) < _WRAPPED_WIDTH and not is_typed):
        raise _which(candidates or table.columns)
    return table.every_number()


def _candidates(table: RollTable) -> list[Column]:
    """Columns that could hold rolls."""
    found = table.numeric_except(Meaning.ASIDE, Meaning.NUMBERING)
    if len(found) > 1 and found[0].counts_up and (len(table.rows) > 4 or found[1].names_rolls):
        found = found[1:]
    if len(found) > 1 and len(table.rows) > 4:
        found = [each for each in found if any(each.faces)] or found
    return found


def _row_labels(table: RollTable) -> Column | None:
    """A column that sorts the rows into what may be several dice."""
    for each in table.columns:
        is_named = each.meaning is Meaning.DIE and len(table.numeric) > each.is_numeric
        if (each.is_numeric or each.meaning) and not is_named:
            continue
        labels = {normalised(cell) for cell in {row.cell(each.place) for row in table.rows}} - {""}
        if len(labels) < 2 or all(DATE.fullmatch(label) or SECTION.fullmatch(label) for label in labels):
            continue
        leads_rolls = not table.headings and each.place == 0 and len(_candidates(table)) > 1
        if (
            (is_named and not (each.is_numeric and len(labels) > 4))
            or leads_rolls
            or all(map(DIE_NAME.fullmatch, labels))
        ):
            return each
    return None


def _rows_labelled(table: RollTable, wanted: str) -> Batch | None:
    if not (labels := _row_labels(table)):
        return None
    key = name_key(wanted).rstrip(":")
    if not (rows := [row for row in table.rows if name_key(row.cell(labels.place)).rstrip(":") == key]):
        return None
    batch = _unprompted(RollTable(replace(table.sheet, rows=rows, totals=[], skipped=[]), table.faces), True)
    return replace(batch, notes=[f"Only the rows of {quoted(wanted)}.", *batch.notes])


def _headed_tally(table: RollTable) -> tuple[Column | None, list[Column]]:
    """The faces and the columns of counts, where the headings say that this is a tally."""
    usable = table.numeric_except(Meaning.ASIDE)
    counts = [each for each in usable if each.meaning is Meaning.COUNT]
    if len(usable) > 1 and counts == usable[:1] and counts[0].counts_up:
        return None, []
    keys = [each for each in usable if each not in counts]
    key = min(keys, key=lambda each: (not each.names_rolls, each.meaning is Meaning.NUMBERING), default=None)
    if counts or not key:
        return key, counts
    is_sorted = key.could_be_tallied and (list(key.faces) == sorted(filter(None, key.faces)) or key.counts_up)
    others = [each for each in keys if each.meaning is None and each.place > key.place]
    return (key, others) if key.meaning is Meaning.FACE and is_sorted and others else (None, [])


def _unheaded_tally(table: RollTable, candidates: Sequence[Column]) -> Batch | None:
    """Different faces beside other numbers: a tally, numbered rolls, or two dice."""
    usable = table.numeric_except(Meaning.ASIDE, Meaning.NUMBERING)
    if len(usable) < 2 or not usable[0].could_be_tallied or usable[1].names_rolls or not table.is_regular():
        return None
    key, counts = usable[:2]
    has_every_face = len(key.faces) == table.faces.sides
    if len(candidates) <= 2 and has_every_face and key.counts_up and counts.faces.count(None) >= 2:
        return table.tally(key, counts) if len(usable) == 2 else None
    if len(usable) < _WRAPPED_WIDTH and (key.counts_up or has_every_face or counts not in candidates):
        raise Refusal(
            f"That could be a tally, or rolls. Add `column:tally` if {counts} says how often each face came up;"
            f" if not, give the `column` of the rolls: {_listed(usable)}."
        )
    return None


def _stated_tally(table: RollTable, counts: Column | None) -> Batch:
    others = [each for each in table.numeric_except(Meaning.ASIDE, Meaning.NUMBERING) if each is not counts]
    if len(table.rows) == 1 or len(others) + bool(counts) < 2:
        return table.counts_in_order([counts] if counts else others)
    if not counts and len(others) > 2:
        raise Refusal(f"Which counts? Add one of {_listed(others[1:])}, as in `column:2 tally`.")
    return table.tally(others[0], counts or others[1])


def _sideways_tally(table: RollTable) -> Batch | None:
    """Faces along one row, and their counts under them."""
    top, sides = table.rows[0], table.faces.sides
    places = [place for place, cell in enumerate(top.cells[: sides + 3]) if table.sheet.numbers(cell)]
    found = [table.faces.face(normalised(top.cells[place])) for place in places]
    every = list(range(1, sides + 1))
    if len(table.rows) < 2 or found not in (every, [sides, *every[:-1]]) or (sides < 4 and not places[0]):
        return None
    below = table.rows[1]
    if len(table.rows) > 2 or meaning(below.cell(0)) in (Meaning.ROLL, Meaning.FACE):
        raise Refusal(
            f"Line {top.number:,} lists the faces, but what follows is not one row of counts."
            " Leave one such row; or, if these are all rolls, add `column:all`."
        )
    counts = {face: table.count(below, place) for place, face in zip(places, found, strict=True)}
    return Batch([counts[face] for face in every], notes=[f"From the counts on line {below.number:,}."])


def _refuse_one_number_a_face(table: RollTable) -> None:
    sides = table.faces.sides
    if len(table.rows) > sides or (table.width > 1 and len(table.rows) > 1):
        return
    says_rolls = any(each.names_rolls or "roll" in each.heading.lower() for each in table.columns)
    if (
        not says_rolls
        and sum(len(table.sheet.numbers(cell)) for row in table.rows for cell in row.cells) == sides
    ):
        raise Refusal(
            f"Those {sides} numbers could be a count for each face, or {sides} rolls."
            " Add `column:tally` for counts, or `column:all` for rolls."
        )


def _refuse_another_die(table: RollTable, column: Column) -> None:
    named = re.fullmatch(r"(?:\w+ )?d(\d+)(?: rolls?)?", normalised(column.heading))
    if named and named[1] != str(table.faces.sides):
        raise Refusal(
            f"That is headed {quoted(column.heading)}, but this die is a {table.faces}."
            f" If it is the right file, add `column:{column.place + 1}`."
        )


def _which(columns: Sequence[Column]) -> Refusal:
    return Refusal(
        f"Which column is this die? Give one as `column`: {_listed(columns)}."
        " If they are all its rolls, give `column:all`."
    )


def _listed(columns: Sequence[Column]) -> str:
    return column_list({each.place: each.heading for each in columns})
