"""What /table does and says."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from bot.context import Context
from bot.markdown import escaped, quoted, shortened
from bot.reading.names import matching, read_name
from bot.reading.numbers import normalised
from bot.reading.uploads import Upload
from bot.render.pages import paged
from bot.render.sheets import csv_file
from bot.render.text import counted, fitting, lines, percent, span
from bot.reply import Button, File, Form, NeedsText, Refusal, Reply, write_line
from bot.storage.deleted import KEPT_NOTE
from bot.tables import lookup
from bot.tables.importing import Imported, table_from
from bot.tables.store import TableStore, starter_tables
from bot.tables.table import LONGEST_RESULT, RandomTable

_MOST_MEGABYTES = 2
_ROWS_ROOM, _PREVIEW_ROOM = 1750, 700


def names(store: TableStore, typed: str) -> list[str]:
    return matching(typed, store.names())


async def read_source(
    ctx: Context, name: str, file: Upload | None, rows: str | None, column: str | None, die: str | None
) -> Imported:
    name = read_name(name)
    if file and rows is not None:
        raise Refusal("Give `file` or `rows`, not both.")
    if file:
        return await ctx.read_upload(file, _MOST_MEGABYTES, partial(table_from, name), column, die)
    if rows is None:
        line = write_line("table import", name=name, column=column, die=die)
        form = Form(f"Import {name}", "Paste the table", line, "rows", "1-3 2d4 rats\n4-5 Damp\n6 A ghost")
        raise NeedsText("Give the table as a `file`, or as `rows` with `;` between them.", form)
    return await ctx.workers.run(table_from, name, rows, column, die)


def keep(store: TableStore, imported: Imported) -> Callable[[TableStore], Reply]:
    """Refuses a table that does not fit among the others. Returns the write that stores it."""
    table, notes = imported.table, list(imported.notes[:3])
    replaced = store.find_own(table.name)
    store.check_room(table)
    tables = store.reachable(table.name, instead=table)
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
    return partial(
        _put, table, Reply(text, {"rows": len(table.rows)}, files=files, buttons=[_roll_button(table)])
    )


def _put(table: RandomTable, reply: Reply, store: TableStore) -> Reply:
    undo = store.put(table)
    return replace(reply, buttons=[*reply.buttons, undo]) if undo else reply


def show(store: TableStore, name: str) -> Reply:
    table = store.get(name)
    shown = fitting(_row_lines(table), _ROWS_ROOM)
    more = len(table.rows) - len(shown)
    return Reply(
        lines(_heading(table), *shown, f"-# And {more:,} more: the CSV has them all." if more else None),
        {"rows": len(table.rows), "chances": table.chances()},
        files=[_sheet(table, with_chances=True)] if more else (),
        buttons=[_roll_button(table)],
    )


def roll(store: TableStore, name: str, typed: str | None, modifier: int) -> Reply:
    table, tables, dice = store.get(name), store.reachable(name), store.dice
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


def list_all(store: TableStore, page: int) -> Reply:
    own = store.own()
    rows = [f"- {_heading(table)}" for table in own.values()]
    rows += [f"- {_heading(table)}, starter" for key, table in starter_tables().items() if key not in own]
    return paged("table list", "**Tables**", rows, page, {"tables": store.names()})


def export(store: TableStore, name: str) -> Reply:
    table = store.get(name)
    return Reply(_heading(table), {"rows": len(table.rows)}, files=[_sheet(table)])


def delete(store: TableStore, name: str) -> Callable[[TableStore], Reply]:
    """Refuses a table that is in use. Returns the write that deletes it."""
    store.check_unused(table := store.get(name))
    text = f"**Deleted the table {escaped(table.name)}**\nA copy is attached. {KEPT_NOTE}"
    return partial(_delete, name, Reply(text, {"rows": len(table.rows)}, files=[_sheet(table)]))


def _delete(name: str, reply: Reply, store: TableStore) -> Reply:
    return replace(reply, buttons=[store.delete(name)])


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


def _row_lines(table: RandomTable, length: int = LONGEST_RESULT) -> Iterator[str]:
    return (
        f"`{row.rolls if None in row.rolls else span(*row.rolls)}` {percent(min(chance, 1))}"
        f" {escaped(shortened(row.text, length))}"
        for row, chance in zip(table.rows, table.chances(), strict=True)
    )


def _sheet(table: RandomTable, *, with_chances: bool = False) -> File:
    header = (table.die.replace("−", "-"), "Result", "Chance")
    rows = [
        (str(row.rolls), row.text, chance) for row, chance in zip(table.rows, table.chances(), strict=True)
    ]
    width = 3 if with_chances else 2
    return csv_file("table", header[:width], [row[:width] for row in rows])


def _roll_button(table: RandomTable) -> Button:
    return Button("Roll on it", write_line("table roll", name=table.name))
