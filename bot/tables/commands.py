"""What /table does and says."""

import re
from collections.abc import Iterable

from bot.context import Context
from bot.markdown import escaped, quoted, shortened
from bot.probability.source import DiceSource
from bot.reading.names import read_name
from bot.reading.numbers import normalised
from bot.reading.uploads import Upload
from bot.render.pages import paged
from bot.render.sheets import csv_file
from bot.render.text import counted, fitting, lines, percent, span
from bot.reply import Button, File, Form, NeedsText, Refusal, Reply, write_line
from bot.tables import lookup
from bot.tables.importing import Imported, table_from
from bot.tables.store import TableStore, starter_tables
from bot.tables.table import LONGEST_RESULT, RandomTable

_MOST_MEGABYTES = 2
_ROWS_ROOM, _PREVIEW_ROOM = 1750, 700
_SECONDS_PER_CHARACTER = 1e-5


async def read_source(
    ctx: Context, name: str, file: Upload | None, rows: str | None, column: str | None, die: str | None
) -> Imported:
    name = read_name(name)
    if file and rows is not None:
        raise Refusal("Give `file` or `rows`, not both.")
    source = await file.read(_MOST_MEGABYTES) if file else rows
    if source is None:
        line = write_line("table import", name=name, column=column, die=die)
        form = Form(f"Import {name}", "Paste the table", line, "rows", "1-3 2d4 rats\n4-5 Damp\n6 A ghost")
        raise NeedsText("Give the table as a `file`, or as `rows` with `;` between them.", form)
    seconds = len(source) * _SECONDS_PER_CHARACTER if isinstance(source, str) else 1
    return await ctx.workers.run_if_slow(seconds, table_from, name, source, column, die)


async def keep(store: TableStore, imported: Imported) -> Reply:
    table, notes = imported.table, list(imported.notes[:3])
    replaced = await store.find_own(table.name)
    await store.put(table)
    tables = await store.reachable(table.name)
    lookup.check_for_loops(table, tables, imported.lines)
    if len(imported.notes) > 3:
        notes.append(f"And {len(imported.notes) - 3} more like that.")
    if unreached := table.chances().count(0):
        notes.append(f"{counted(unreached, 'row')} can be reached only with a modifier.")
    if missing := sorted({key for _, key in lookup.references(table)} - tables.keys()):
        notes.append(f"{quoted(missing[0])} names no table yet, so it stays as text.")
    if replaced:
        notes.append("It replaces your table of that name, which is attached.")
    preview = fitting(_row_lines(table, 60), _PREVIEW_ROOM)
    more = "…" if len(preview) < len(table.rows) else None
    text = lines(f"Imported {_heading(table)}", *preview, more, *(f"-# {note}" for note in notes))
    files = [_sheet(replaced)] if replaced else []
    return Reply(text, {"rows": len(table.rows)}, files=files, buttons=[_roll_button(table)])


def show(table: RandomTable) -> Reply:
    shown = fitting(_row_lines(table), _ROWS_ROOM)
    more = len(table.rows) - len(shown)
    return Reply(
        lines(_heading(table), *shown, f"-# And {more:,} more: the CSV has them all." if more else None),
        {"rows": len(table.rows), "chances": table.chances()},
        files=[_sheet(table, with_chances=True)] if more else (),
        buttons=[_roll_button(table)],
    )


async def roll(store: TableStore, dice: DiceSource, name: str, typed: str | None, modifier: int) -> Reply:
    table, tables = await store.get(name), await store.reachable(name)
    natural = lookup.roll_die(table, dice) if typed is None else _read_roll(typed, table)
    found = lookup.look_up(table, natural + modifier, tables, dice)
    modified = f" {'+' if modifier > 0 else '−'} {abs(modifier)} = {found.roll}" if modifier else ""
    onward = "".join(f", then {each} on {quoted(other, 20)}" for other, each in found.trail[1:4])
    how = f"Rolled {natural}{modified} on {quoted(table.name)} ({table.die}){onward}."
    if not table.row_for(found.roll).holds(found.roll):
        how += " That is off the table, so I took the nearest row."
    again = Button("Again", write_line("table roll", name=table.name, modifier=modifier or None))
    return Reply(
        f"**{escaped(found.text)}**\n{how}", {"roll": found.roll, "result": found.text}, buttons=[again]
    )


async def list_all(store: TableStore, page: int) -> Reply:
    own = await store.own()
    rows = [f"- {_heading(table)}" for table in own.values()]
    rows += [f"- {_heading(table)}, starter" for key, table in starter_tables().items() if key not in own]
    return paged("table list", "**Tables**", rows, page, {"tables": await store.names()})


def export(table: RandomTable) -> Reply:
    return Reply(_heading(table), {"rows": len(table.rows)}, files=[_sheet(table)])


async def delete(store: TableStore, name: str, zones_using: Iterable[str]) -> Reply:
    await store.delete(table := await store.get(name), zones_using)
    text = f"**Deleted the table {escaped(table.name)}**\nTo get it back, import the attached copy."
    return Reply(text, {"rows": len(table.rows)}, files=[_sheet(table)])


def _read_roll(typed: str, table: RandomTable) -> int:
    text, outcomes = normalised(typed), table.outcomes()
    if re.fullmatch(r"[-+]?[0-9]{1,9}", text):
        is_top = not int(text) and outcomes.low > 0 and outcomes.high == 10 ** len(text)
        roll = outcomes.high if is_top else int(text)
        if any(row.holds(roll) for row in table.rows):
            return roll
    raise Refusal(
        f"{quoted(typed)} is not a roll on that table: {table.die} gives {outcomes.low} to {outcomes.high}."
    )


def _heading(table: RandomTable) -> str:
    return f"**{escaped(table.name)}**: {table.die}, {counted(len(table.rows), 'row')}"


def _row_lines(table: RandomTable, length: int = LONGEST_RESULT) -> list[str]:
    return [
        f"`{row.rolls if None in row.rolls else span(*row.rolls)}` {percent(min(chance, 1))}"
        f" {escaped(shortened(row.text, length))}"
        for row, chance in zip(table.rows, table.chances(), strict=True)
    ]


def _sheet(table: RandomTable, *, with_chances: bool = False) -> File:
    header = (table.die.replace("−", "-"), "Result", "Chance")
    rows = [
        (str(row.rolls), row.text, chance) for row, chance in zip(table.rows, table.chances(), strict=True)
    ]
    width = 3 if with_chances else 2
    return csv_file("table", header[:width], [row[:width] for row in rows])


def _roll_button(table: RandomTable) -> Button:
    return Button("Roll on it", write_line("table roll", name=table.name))
