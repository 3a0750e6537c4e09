"""From what a GM pasted or uploaded to a checked table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.budget import spend
from bot.reply import File, Refusal
from bot.tables.reading.columns import unfolded
from bot.tables.reading.sources import ReadTable, read_table_file, read_table_text
from bot.tables.table import RandomTable, build_table, highest_roll

_SECONDS_A_CHARACTER = 2e-5  # at worst


@dataclass(frozen=True)
class Imported:
    table: RandomTable
    lines: list[int]  # where each row stood in the source
    notes: Sequence[str]


def table_from(name: str, source: File | str, column: str | None, die: str | None) -> Imported:
    if isinstance(source, str):
        spend(len(source) * _SECONDS_A_CHARACTER)
    read = (
        read_table_text(source, column) if isinstance(source, str) else read_table_file(source, column, name)
    )
    die = die or read.die
    if read.may_hold_columns:
        read = _as_one_column(read, die)
    table = build_table(name, read.entries, die)
    line_of = {entry.text: entry.line for entry in reversed(read.entries)}
    return Imported(table, [line_of[row.text] for row in table.rows], read.notes)


def _as_one_column(read: ReadTable, die: str | None) -> ReadTable:
    """Where there is no die to go by, a note says how to get the other reading."""
    entries, columns, doubted = unfolded(read.entries, highest_roll(die, read.entries) if die else None)
    notes = []
    if columns > 1:
        if read.wrapped_lines:
            raise Refusal(
                f"The rows stand side by side, and I can't tell which one line {read.wrapped_lines[0]} continues."
                " Join it to its row."
            )
        hint = f" To keep each line whole, give a `die` that ends at {read.entries[-1].rolls.high}."
        notes.append(f"Read as {columns} columns side by side.{'' if die else hint}")
    if doubted:
        notes.append(f"If line {doubted.line} holds two rows side by side, give the whole table's `die`.")
    return replace(read, entries=entries, notes=[*notes, *read.notes])
