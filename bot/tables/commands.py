"""What /table does and says, other than importing and editing."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.markdown import escaped, quoted
from bot.reading.names import matching
from bot.reading.numbers import normalised
from bot.render.pages import paged
from bot.render.text import fitting, lines
from bot.reply import Button, Refusal, Reply, write_line
from bot.storage.deleted import KEPT_NOTE
from bot.tables import lookup
from bot.tables.exporting import WRITERS, TableFormat, as_csv
from bot.tables.store import TableStore, starter_tables
from bot.tables.table import RandomTable
from bot.tables.wording import heading, row_lines, table_buttons

_ROWS_ROOM = 1750
_LONGEST_SHOWN = 500  # of a row in a list, and of a result in bold


def names(store: TableStore, typed: str) -> list[str]:
    return matching(typed, store.names())


def rollable_names(store: TableStore, typed: str) -> list[str]:
    return matching(typed, store.rollable_names())


def show(store: TableStore, name: str) -> Reply:
    table = store.readable(name)
    shown = fitting(row_lines(table, _LONGEST_SHOWN), _ROWS_ROOM)
    more = len(table.rows) - len(shown)
    is_cut = more or any(len(row.text) > _LONGEST_SHOWN for row in table.rows)
    return Reply(
        lines(heading(table), *shown, f"-# And {more:,} more: the CSV has them all." if more else None),
        {"rows": len(table.rows), "chances": table.chances()},
        files=[as_csv(table, with_chances=True)] if is_cut else (),
        buttons=table_buttons(table),
    )


def roll(store: TableStore, name: str, typed: str | None, modifier: int, public: bool) -> Reply:
    table = store.rollable(name)
    dice = store.dice
    natural = lookup.roll_die(table, dice) if typed is None else _read_roll(typed, table)
    found = lookup.look_up(table, natural + modifier, store.finder(table), dice)
    modified = f" {'+' if modifier > 0 else '−'} {abs(modifier)} = {found.roll}" if modifier else ""
    onward = "".join(f", then {each} on {quoted(other, 20)}" for other, each in found.trail[1:4])
    how = f"Rolled {natural}{modified} on {quoted(table.name)} ({table.die}){onward}."
    if not table.row_for(found.roll).holds(found.roll):
        how += " That is off the table, so I took the nearest row."
    again = write_line("table roll", name=table.name, modifier=modifier or None, public=public or None)
    result = escaped(found.text) if len(found.text) > _LONGEST_SHOWN else f"**{escaped(found.text)}**"
    return Reply(
        lines(result, how), {"roll": found.roll, "result": found.text}, buttons=[Button("Again", again)]
    )


def list_all(store: TableStore, page: int) -> Reply:
    own, shared = store.own(), store.of_world()
    rows = [f"- {heading(table)}{', open to players' if table.is_open else ''}" for table in own.values()]
    rows += [f"- {heading(table)}, the world's" for table in shared.values()]
    rows += [
        f"- {heading(table)}, starter" for key, table in starter_tables().items() if key not in own | shared
    ]
    return paged("table list", "**Tables**", rows, page, {"tables": store.names()})


def export(store: TableStore, name: str, kind: TableFormat) -> Reply:
    table = store.readable(name)
    return Reply(heading(table), {"rows": len(table.rows)}, files=[WRITERS[kind](table)])


def delete(store: TableStore, name: str) -> Callable[[TableStore], Reply]:
    """Refuses a table that is in use. Returns the write that deletes it."""
    store.check_unused(table := store.get(name))
    text = f"**Deleted the table {escaped(table.name)}**\nA copy is attached. {KEPT_NOTE}"
    return partial(_delete, name, Reply(text, {"rows": len(table.rows)}, files=[as_csv(table)]))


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
