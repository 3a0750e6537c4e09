"""A table as a file that imports back."""

import html
import re
from collections.abc import Callable
from typing import Literal

import msgspec

from bot.budget import spend
from bot.render.sheets import csv_file
from bot.reply import File
from bot.tables.reading.exports import OPEN_END
from bot.tables.table import RandomTable, TableRow, covered

TableFormat = Literal["csv", "markdown", "foundry"]

_MARKUP = re.compile(r"[\\*_`<&|~]|(?<=\])\(")


def as_csv(table: RandomTable, *, with_chances: bool = False) -> File:
    header = (table.die.replace("−", "-"), "Result", "Chance")
    rows = [
        (str(row.rolls), row.text, chance) for row, chance in zip(table.rows, table.chances(), strict=True)
    ]
    width = 3 if with_chances else 2
    return csv_file("table", header[:width], [row[:width] for row in rows])


def as_markdown(table: RandomTable) -> File:
    """Obsidian can roll on it."""

    def line(row: TableRow) -> str:
        spend()
        rolls = str(row.rolls) if (row.low or 0) < 0 else str(row.rolls).replace(" to ", "-")
        return f"| {rolls} | {_escaped(row.text)} |"

    head = [
        f"# {_escaped(table.name)}",
        "",
        f"| dice: {_escaped(_formula(table))} | Result |",
        "| --- | --- |",
    ]
    return File("table.md", "\n".join([*head, *map(line, table.rows), ""]).encode())


def as_foundry(table: RandomTable) -> File:
    """Foundry reads a result's `text` up to its version 12, and its `description` from 13."""
    outcomes = table.outcomes()

    def result(row: TableRow) -> dict[str, object]:
        spend()
        text = html.escape(row.text, quote=False)
        return {
            "type": "text",
            "text": text,
            "description": text,
            "range": [-OPEN_END if row.low is None else row.low, OPEN_END if row.high is None else row.high],
            "weight": max(1, len(outcomes.values[covered(outcomes, row.rolls)])),
        }

    document = {
        "name": table.name,
        "formula": _formula(table),
        "replacement": True,
        "results": [*map(result, table.rows)],
    }
    return File("table.json", msgspec.json.format(msgspec.json.encode(document)))


WRITERS: dict[TableFormat, Callable[[RandomTable], File]] = {
    "csv": as_csv,
    "markdown": as_markdown,
    "foundry": as_foundry,
}


def _formula(table: RandomTable) -> str:
    """For other tools, in which a d66 has 66 sides."""
    die = re.sub(r"d\{1\.\.(\d+)\}", r"d\1", table.die)
    return re.sub(r"(?<![\w)])d", "1d", die).replace("−", "-").replace("×", "*")


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
