"""A table as a file that imports back."""

import html
import re
from collections.abc import Callable
from typing import Literal

import msgspec

from bot.budget import spend
from bot.reading.names import name_key
from bot.render.sheets import csv_file
from bot.reply import File
from bot.tables.foundry_dice import foundry_formula
from bot.tables.reading.exports import OPEN_END
from bot.tables.table import RandomTable, TableRow, covered

TableFormat = Literal["csv", "markdown", "foundry"]

_MARKUP = re.compile(r"[\\*_`<&|~]|(?<=\])\(")
_OBSIDIAN_DIE = re.compile(r"(?:\d*d(?:\d+|%|F)(?:[kd][hl]\d*)?|\d++|[-+*() ])++")


def as_csv(table: RandomTable, *, with_chances: bool = False) -> File:
    header = (table.die.replace("−", "-"), "Result", "Chance")
    rows = [
        (str(row.rolls), row.text, chance) for row, chance in zip(table.rows, table.chances(), strict=True)
    ]
    width = 3 if with_chances else 2
    return csv_file("table", header[:width], [row[:width] for row in rows])


def as_markdown(table: RandomTable) -> File:
    """Obsidian rolls on a table by its block id. One that it would misread gets none."""

    def line(row: TableRow) -> str:
        spend()
        rolls = str(row.rolls) if (row.low or 0) < 0 else str(row.rolls).replace(" to ", "-")
        # Obsidian takes a cell's first two numbers as its range, even from a comment.
        if is_rollable and row.low is None:
            rolls = f"<!-- 0 --> {rolls}"
        elif is_rollable and row.high is None:
            rolls = f"{rolls} <!-- {OPEN_END} -->"
        return f"| {rolls} | {_escaped(row.text)} |"

    die = re.sub(r"(?<![\w)])d", "1d", re.sub(r"d\{1\.\.(\d+)\}", r"d\1", table.die))
    die = die.replace("−", "-").replace("×", "*")
    lowest = min(table.outcomes().low, *(end for row in table.rows for end in row.rolls if end is not None))
    is_rollable = lowest >= 0 and _OBSIDIAN_DIE.fullmatch(die)  # it reads no minus in a range
    heading = f"dice: {die}" if is_rollable else _escaped(table.die)
    page = [
        f"# {_escaped(table.name)}",
        "",
        f"| {heading} | Result |",
        "| --- | --- |",
        *map(line, table.rows),
    ]
    if is_rollable:
        page += ["", "^" + ("-".join(re.findall(r"[a-z0-9]+", name_key(table.name))) or "table")]
    return File("table.md", "\n".join([*page, ""]).encode())


def as_foundry(table: RandomTable) -> File:
    """Foundry reads a result's `text` up to its version 12, and its `description` from 13."""
    outcomes, formula = table.outcomes(), foundry_formula(table.die)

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
        "formula": formula,
        "replacement": True,
        "results": [*map(result, table.rows)],
        "flags": {"sojourn": {"formula": formula, "die": table.die}},  # so that a d% comes back as one
    }
    return File("table.json", msgspec.json.format(msgspec.json.encode(document)))


WRITERS: dict[TableFormat, Callable[[RandomTable], File]] = {
    "csv": as_csv,
    "markdown": as_markdown,
    "foundry": as_foundry,
}


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)
