"""From a file or pasted lines to a batch of one die's rolls."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from bot.budget import spend
from bot.fairness.reading import which_die
from bot.fairness.reading.batches import Batch, Faces, read_list
from bot.fairness.reading.cells import CellReader, rows_of_text
from bot.fairness.reading.columns import MOST_ROLLS_IN_A_FILE, TOO_MANY, RollLog
from bot.fairness.reading.headings import EXPORT_HEADINGS
from bot.fairness.reading.outline import outline_of
from bot.fairness.reading.shapes import ask_about_the_foot, batch_as_told, batch_by_shape, upright
from bot.markdown import quoted
from bot.reading.blame import blames_its_text
from bot.reading.documents import kind_of
from bot.reading.names import name_key
from bot.reading.sheets import Row, first_lines, is_workbook, only_sheet, text_of, workbook_sheets
from bot.reading.sizes import paced
from bot.reply import File, Question, Refusal

MOST_LOG_MEGABYTES = 8

_MOST_LINES = MOST_ROLLS_IN_A_FILE + 1000  # with room for titles and totals
_SECONDS_A_CHARACTER = 1e-5  # at worst
_SECONDS_TO_SEARCH_A_BYTE = 2e-7  # for the several searches of a whole text, each of which is one step
_ROLL = re.compile(r"[-+]?\d{1,3}|[-+]")
_LINES = re.compile(r"(?i)lines (\d{1,9}) ?- ?(\d{1,9})(?:, ?|$)")
# A speaker, and soon a typed `rolling 1d20+4` with its dice, or a sheet's `STEALTH (4)`.
_ROLL20_CHAT = re.compile(
    r"(?im):\s{0,9}rolling \S{0,9}d\d[^(\n]{0,60}\n?\(\s*\d"
    r"|:[ \t]*\n(?:.{0,40}\n){1,6}[^\W\d][^\d\n(]{1,40}\([-+]?\d+\)\s*$"
)


def read_roll_file(file: File, faces: Faces, column: str = "", where: str = "") -> Batch:
    reader = CellReader(faces)
    if not is_workbook(file):
        rows = _rows(_bearable_text(file), reader, column, where)
        return _read(rows, reader, column, where, is_typed=False)
    sheets = workbook_sheets(file)
    name, _, within = column.partition("!")
    rows = only_sheet(sheets, _ROLL, name, "column")
    if not column:
        which_die.check_not_marked_otherwise(
            [title for title in sheets if sheets[title] is rows], faces, "all"
        )
    if name_key(name) not in map(name_key, sheets):
        return _read(rows, reader, column, where, is_typed=False)
    try:
        return _read(rows, reader, within, where, is_typed=False)
    except Question as question:
        choices = {
            label: {**added, "column": f"{name}!{added['column']}"} if "column" in added else added
            for label, added in question.choices.items()
        }
        raise Question(question.cause, choices) from None


@blames_its_text
def read_typed_rolls(typed: str, faces: Faces, column: str = "", where: str = "") -> Batch:
    spend(len(typed) * _SECONDS_A_CHARACTER)
    is_plain = not (column or where or re.search(r"(?i)nat|d\d+.*\(", typed))
    if is_plain and len(typed.strip().splitlines()) <= 1:
        return read_list(typed, faces)
    reader = CellReader(faces)
    return _read(_rows(typed, reader, column, where), reader, column, where, is_typed=True)


def _rows(text: str, reader: CellReader, column: str, where: str) -> list[Row]:
    if _ROLL20_CHAT.search("\n".join(first_lines(text))):
        raise Refusal("Those are totals from a Roll20 chat, with bonuses added. Give the die's own faces.")
    if not where and column.lower() != "all":
        which_die.check_comments(text)
    return rows_of_text(text, reader)


def _bearable_text(file: File) -> str:
    """Refuse at once what is no log, or is sure to hold too many rolls."""
    spend(len(file.content) * _SECONDS_TO_SEARCH_A_BYTE)
    text = text_of(file)
    if (kind := kind_of(file.name, text)) and not re.fullmatch(r"\s*\[[-\d\s,]*\]\s*", text):
        raise Refusal(f"{quoted(file.name)} is {kind}. Give the rolls as text, CSV or xlsx.")
    for count, line in enumerate(re.finditer(r"\d[^\r\n]*", text), start=1):
        is_long = len(line[0]) > MOST_ROLLS_IN_A_FILE
        if count > _MOST_LINES or (
            is_long and any(islice(re.finditer(r"[\d.]+", line[0]), MOST_ROLLS_IN_A_FILE, None))
        ):
            raise Refusal(TOO_MANY)
    return text


def _read(rows: Sequence[Row], reader: CellReader, column: str, where: str, *, is_typed: bool) -> Batch:
    outline, so_far = outline_of(rows, reader), where
    if lines := _LINES.match(where):
        outline.keep_only(range(int(lines[1]), int(lines[2]) + 1))
        where = where[lines.end() :]
    log = RollLog(outline, reader)
    if not lines:
        ask_about_the_foot(log, where)
    whole = log = log if column else upright(log, where)
    where, says_all = re.subn(r"(?i)(?:^|, ?)all$", "", where.strip())
    column, notes = column.strip(), []
    if where:
        log = which_die.rows_where(log, where)
    is_a_heading = name_key(column) in map(name_key, log.names.values())
    if column and not is_a_heading and (labelled := which_die.where_labelled(log, column)):
        log, column = which_die.rows_where(log, labelled), ""
    if not says_all and name_key(column) != "all":
        which_die.check_one_die(log, where, so_far)
    batch = (
        batch_as_told(log, column) if column else batch_by_shape(log, is_typed=is_typed or log is not whole)
    )
    if not batch.size:
        raise Refusal("There are no rolls in that.")
    if log is not whole:
        notes.append(f"From {len(log.rows):,} of its {len(whole.rows):,} rows.")
    notes = [*batch.notes, *notes, *_skipped_numbers(whole), *_passed_over(whole)]
    is_export = tuple(whole.headings) == EXPORT_HEADINGS
    parts = log.exported_batches() if is_export and not column else ()
    return replace(batch, notes=notes, is_export=is_export, parts=parts)


def _skipped_numbers(log: RollLog) -> list[str]:
    """Where the rows are numbered, a lost one shows."""
    if log.width == 1 or len(log.rows) < 4:
        return []
    gaps, before = [], 0
    for row in paced(log.rows):
        match = re.fullmatch(r"\D{0,6}(\d{1,9})\D?", row.cell(0))
        if not match or int(match[1]) <= before or (not before and int(match[1]) > 2):
            return []
        gaps += [before + 1] if int(match[1]) > before + 1 else []
        before = int(match[1])
    return [f"The numbers of the rows skip {gaps[0]:,}."] if 0 < len(gaps) <= len(log.rows) / 4 else []


def _passed_over(log: RollLog) -> list[str]:
    outline = log.outline
    title = [Row(0, outline.header)] if outline.header and not log.headings else []
    passed = sorted([*title, *outline.passed_over, *outline.totals], key=lambda row: row.number)
    shown = ", ".join(quoted(" ".join(row.cells), 30) for row in passed[:3])
    more = f" and {len(passed) - 3:,} more" if passed[3:] else ""
    return [f"Passed over: {shown}{more}."] if passed else []
