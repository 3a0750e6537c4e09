"""From what a GM pasted or uploaded to a checked table."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.dice.tables import RandomTable, build_table
from bot.reading.random_tables import read_table_file, read_table_text
from bot.reply import File


@dataclass(frozen=True)
class Imported:
    table: RandomTable
    lines: list[int]  # where each row stood in the source
    notes: Sequence[str]


def table_from(name: str, source: File | str, column: str | None, die: str | None) -> Imported:
    read = (
        read_table_text(source, column) if isinstance(source, str) else read_table_file(source, column, name)
    )
    table = build_table(name, read.entries, die or read.die)
    line_of = {entry.text: entry.line for entry in reversed(read.entries)}
    return Imported(table, [line_of[row.text] for row in table.rows], read.notes)
