"""Decide how a file or pasted lines are to be read: as which rolls, or as a tally. In doubt, ask."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from bot.budget import spend
from bot.fairness.reading.batches import Batch, Faces, read_list
from bot.fairness.reading.columns import MOST_ROLLS_IN_A_FILE, TOO_MANY, Column, RollTable
from bot.fairness.reading.headings import Meaning, meaning
from bot.fairness.reading.sheets import (
    COLOUR,
    DATE,
    DIE_NAME,
    SECTION,
    SUMMARY,
    TOTAL,
    RollSheet,
    number_reader,
    sheet_of_rows,
    sheet_of_text,
)
from bot.markdown import quoted
from bot.reading.names import name_key
from bot.reading.numbers import normalised
from bot.reading.sheets import chosen_column, column_list, is_workbook, only_sheet, text_of, workbook_sheets
from bot.reading.sizes import paced
from bot.reply import File, Refusal

MOST_LOG_MEGABYTES = 8

_MOST_LINES = MOST_ROLLS_IN_A_FILE + 1000  # with room for titles and totals
_SECONDS_A_CHARACTER = 1e-5  # at worst
_WRAPPED_WIDTH = 4  # from here up, columns with no headings are a list wrapped into lines
_SURELY_HEADINGS = 5  # a shorter first line may count up by chance
_USUAL_SIDES = {"4", "6", "8", "10", "12", "20", "100"}
_ONE_DIE = re.compile(r"(?:\w+ )?(?P<count>\d*)d(?P<sides>\d+)(?P<bonus> ?[-+] ?\d+)?(?: rolls?)?")
_MAY_BE_ROLLS = re.compile(r"roll|result|\bd ?\d|\b(?:die|dice|nat|raw)\b")
_ROLL = re.compile(r"[-+]?\d{1,3}|[-+]")


def read_roll_file(file: File, faces: Faces, column: str) -> Batch:
    if not is_workbook(file):
        return _read(sheet_of_text(_of_bearable_size(text_of(file)), faces), faces, column, is_typed=False)
    sheets = workbook_sheets(file)
    name, _, within = column.partition("!")
    rows = only_sheet(sheets, _ROLL, name, "column")
    if not column:
        _refuse_another_die([title for title in sheets if sheets[title] is rows], faces, "all")
    column = within if name_key(name) in map(name_key, sheets) else column
    return _read(sheet_of_rows(rows, number_reader(faces)), faces, column, is_typed=False)


def read_typed_rolls(typed: str, faces: Faces, column: str) -> Batch:
    spend(len(typed) * _SECONDS_A_CHARACTER)
    if len(typed.strip().splitlines()) <= 1 and not column:
        return read_list(typed, faces)
    return _read(sheet_of_text(typed, faces), faces, column, is_typed=True)


def _of_bearable_size(text: str) -> str:
    """Refuse at once what is sure to hold too many rolls."""
    for count, line in enumerate(re.finditer(r"\d[^\r\n]*", text), start=1):
        if count > _MOST_LINES or (len(line[0]) > MOST_ROLLS_IN_A_FILE and _has_too_many_numbers(line[0])):
            raise Refusal(TOO_MANY)
    return text


def _has_too_many_numbers(line: str) -> bool:
    return any(islice(re.finditer(r"[\d.]+", line), MOST_ROLLS_IN_A_FILE, None))


def _read(sheet: RollSheet, faces: Faces, wanted: str, *, is_typed: bool) -> Batch:
    table, wanted = RollTable(sheet, faces), wanted.strip()
    batch = _as_wanted(table, wanted) if wanted else _unprompted(table, is_typed)
    if not batch.size:
        raise Refusal("There are no rolls in that.")
    if not (passed := sorted([*sheet.skipped, *sheet.totals], key=lambda row: row.number)):
        return batch
    shown = ", ".join(quoted(" ".join(row.cells), 30) for row in passed[:3])
    more = f" and {len(passed) - 3:,} more" if len(passed) > 3 else ""
    return replace(batch, notes=[*batch.notes, f"Passed over: {shown}{more}."])


def _as_wanted(table: RollTable, wanted: str) -> Batch:
    names = {each.place: each.heading for each in table.columns}
    if name_key(wanted) not in map(name_key, names.values()):
        if wanted.lower() == "all" or not names:
            return _all_rolls(table)
        if tally := re.fullmatch(r"(?:(.+) )?(?:tally|counts)", wanted, re.IGNORECASE):
            return _stated_tally(table, table.columns[chosen_column(tally[1], names)] if tally[1] else None)
        if batch := _rows_labelled(table, wanted):
            return batch
    chosen = table.columns[chosen_column(wanted, names)]
    key, counts = _headed_tally(table)
    if key and (chosen in counts or (chosen is key and len(counts) == 1)):
        return table.tally(key, counts[0] if chosen is key else chosen)
    return table.counts_in_order([chosen]) if chosen in counts else table.rolls_in([chosen])


def _all_rolls(table: RollTable) -> Batch:
    if not table.headings:
        return table.every_number(is_sure=True)
    sums = [each for each in table.columns if _is_summary(normalised(each.heading))]
    left_out = (*sums, _row_labels(table))
    return table.rolls_in([each for each in _candidates(table) if each not in left_out])


def _is_summary(heading: str) -> bool:
    return bool(TOTAL.fullmatch(heading) or SUMMARY.fullmatch(heading)) or heading in ("min", "max")


def _unprompted(table: RollTable, is_typed: bool) -> Batch:
    if sideways := _sideways_tally(table):
        return sideways
    table = _without_numbered_headings(table)
    if labels := _row_labels(table):
        names = list(dict.fromkeys(filter(None, (row.cell(labels.place) for row in table.rows))))
        raise Refusal(
            f"Those rows may be of different dice: {', '.join(map(quoted, names[:6]))}."
            " Give one of them as `column`, or `column:all` if they are one die."
        )
    key, counts = _headed_tally(table)
    if len(counts) > 1:
        raise _which(counts)
    if key and counts:
        _refuse_doubtful_tally(table, key, counts[0])
    if counts:
        return table.tally(key, counts[0]) if key else table.counts_in_order(counts)
    candidates = _candidates(table)
    if tally := _unheaded_tally(table, candidates):
        return tally
    if not is_typed:
        _refuse_one_number_a_face(table)
    batch = _rolls(table, candidates, is_typed)
    _refuse_faces_as_rolls(table, batch)
    return batch


def _rolls(table: RollTable, candidates: Sequence[Column], is_typed: bool) -> Batch:
    named = [each for each in candidates if each.names_rolls]
    rivals = [each for each in candidates if _MAY_BE_ROLLS.search(each.heading.lower())]
    is_named = len(named) == 1 and {*rivals} <= {*named}
    if is_named or (len(candidates) == 1 and (table.headings or table.is_regular())):
        chosen = named[0] if is_named else candidates[0]
        worded = (each for each in table.columns if not each.is_numeric)
        labels = {cell for each in worded for cell in table.cells_in(each.place)}
        _refuse_another_die([chosen.heading, *sorted(labels)], table.faces, str(chosen.place + 1))
        return table.rolls_in([chosen])
    if table.headings or (table.is_regular() and len(candidates) < _WRAPPED_WIDTH and not is_typed):
        raise _which(candidates or table.columns)
    return table.every_number()


def _without_numbered_headings(table: RollTable) -> RollTable:
    """A grid of rolls may have 1, 2, 3… along its top."""
    top, *below = table.rows
    numbers = [cell for cell in top.cells if table.sheet.numbers(cell)]
    is_pandas = list(top.cells) == ["", "0"]
    if table.headings or not below or len(below[0].cells) != len(top.cells):
        return table
    if not is_pandas and (len(numbers) < 3 or numbers != [str(n + 1) for n in range(len(numbers))]):
        return table
    if not is_pandas and len(numbers) < _SURELY_HEADINGS:
        raise Refusal(
            f"Line {top.number:,} may be rolls, or the numbers of the columns."
            " Take it out; or, if it is rolls, add `column:all`."
        )
    table.sheet.skipped.append(top)
    return RollTable(replace(table.sheet, rows=below), table.faces)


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
        if each.is_numeric and not is_named:
            continue
        labels = {normalised(cell) for cell in set(table.cells_in(each.place))} - {""}
        if len(labels) < 2 or all(DATE.fullmatch(label) or SECTION.fullmatch(label) for label in labels):
            continue
        leads_rolls = not table.headings and each.place == 0 and len(_candidates(table)) > 1
        if (
            (is_named and (not each.is_numeric or len(labels) <= 4 or labels <= _USUAL_SIDES))
            or leads_rolls
            or all(DIE_NAME.fullmatch(label) or COLOUR.fullmatch(label) for label in labels)
        ):
            return each
    return None


def _rows_labelled(table: RollTable, wanted: str) -> Batch | None:
    if not (labels := _row_labels(table)):
        return None
    key = name_key(wanted).rstrip(":")
    rows, label = [], ""
    for row in table.rows:
        spend()
        label = row.cell(labels.place) or label  # it may stand only on the first of its rows
        if name_key(label).rstrip(":") == key:
            rows.append(row)
    if not rows:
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
    beside = counts[0].place if counts else 0
    key = min(
        keys,
        key=lambda each: (not each.names_rolls, each.meaning is Meaning.NUMBERING, abs(each.place - beside)),
        default=None,
    )
    if key and counts and counts[0].counts_up and not key.could_be_tallied:
        return None, []  # a running count
    if counts or not key:
        return key, counts
    others = [each for each in keys if each.meaning in (None, Meaning.ROLL) and each.place > key.place]
    return (key, others) if key.meaning is Meaning.FACE and key.is_sorted_faces and others else (None, [])


def _refuse_doubtful_tally(table: RollTable, key: Column, counts: Column) -> None:
    if rolls := [each for each in table.numeric if each.names_rolls and each not in (key, counts)]:
        raise Refusal(f"That has rolls and a tally. Give one as `column`: {_listed([*rolls, counts])}.")
    if counts.counts_up and not key.is_sorted_faces:
        raise Refusal(
            f"The numbers in {counts} may count each face, or number the rolls."
            " Add `column:tally` for counts, or `column:all` for rolls."
        )


def _refuse_faces_as_rolls(table: RollTable, batch: Batch) -> None:
    """Each face once, beside something else, is far likelier to be half of a tally."""
    rolls, others = list(batch.rolls or ()), table.numeric_except(Meaning.ASIDE)
    if table.width == 1 or len(rolls) != len(table.rows) or len(rolls) < 4 or max(batch.counts) > 1:
        return
    has_counts = len(others) > 1 and not any(each.counts_up for each in others) and min(batch.counts) == 1
    if has_counts or (
        rolls in (sorted(rolls), sorted(rolls)[::-1]) and len(rolls) >= min(6, table.faces.sides)
    ):
        place = next((each.place for each in table.columns if list(each.faces) == rolls), 0)
        raise Refusal(
            f"Column {place + 1} looks like the faces of a tally. Add `column:tally` if their counts are"
            f" beside them, in figures; or `column:{place + 1}` if they are rolls."
        )


def _unheaded_tally(table: RollTable, candidates: Sequence[Column]) -> Batch | None:
    """Different faces beside other numbers: a tally, numbered rolls, or two dice."""
    usable = table.numeric_except(Meaning.ASIDE, Meaning.NUMBERING)
    if len(usable) < 2 or not usable[0].could_be_tallied or not table.is_regular():
        return None
    key, counts = usable[:2]
    has_every_face = len(key.faces) == table.faces.sides
    if counts.names_rolls and not (has_every_face and key.heading):
        return None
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
    if not counts and others[1].could_be_tallied and None in others[0].faces:
        others.reverse()  # as `uniq -c` writes it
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


def _refuse_another_die(labels: Sequence[str], faces: Faces, column: str) -> None:
    for label in paced(labels):
        named = _ONE_DIE.fullmatch(normalised(label))
        if named and (
            named["sides"] != str(faces.sides) or named["count"] not in ("", "1") or named["bonus"]
        ):
            raise Refusal(
                f"That is marked {quoted(label)}, but this die is a plain {faces}."
                f" If those are its own rolls, add `column:{column}`."
            )


def _which(columns: Sequence[Column]) -> Refusal:
    return Refusal(
        f"Which column is this die? Give one as `column`: {_listed(columns)}."
        " If they are all its rolls, give `column:all`."
    )


def _listed(columns: Sequence[Column]) -> str:
    return column_list({each.place: each.heading for each in columns})
