"""What /table does and says, other than importing and editing."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.markdown import escaped, quoted, without_secrets
from bot.reading.names import matching
from bot.reading.numbers import normalised
from bot.render.pages import paged
from bot.render.text import fitting, lines
from bot.reply import Button, Refusal, Reply, write_line
from bot.storage.deleted import KEPT_NOTE
from bot.tables import lookup
from bot.tables.exporting import WRITERS, TableFormat, as_csv
from bot.tables.store import TableStore
from bot.tables.table import RandomTable
from bot.tables.wording import heading, row_lines, table_buttons

_ROWS_ROOM = 1750
_ALL_SECRET = "Nothing that you can see"
_LONGEST_SHOWN = 500  # of a row in a list, and of a result in bold


def names(store: TableStore, typed: str) -> list[str]:
    return matching(typed, store.names())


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
    listed, dice = store.get(name), store.visit.dice
    table = listed.table
    if (typed is not None or modifier) and not listed.is_open:
        store.readable(name)  # to pick the roll is to read the row
    natural = lookup.roll_die(table, dice) if typed is None else _read_roll(typed, table)
    found = lookup.look_up(table, natural + modifier, store.finder(table), dice)
    text = (without_secrets(found.text) if public else found.text) or _ALL_SECRET
    result = escaped(text) if len(text) > _LONGEST_SHOWN else f"**{escaped(text)}**"
    data = {"roll": found.roll, "result": text}
    if public and not listed.is_open:  # its name, its die and the roll are the GM's
        return Reply(result, data)

    modified = f" {'+' if modifier > 0 else '−'} {abs(modifier)} = {found.roll}" if modifier else ""
    trail = [] if public else found.trail[1:4]
    onward = "".join(f", then {rolled} on {quoted(other, 20)}" for other, rolled in trail)
    how = f"Rolled {natural}{modified} on {quoted(table.name)} ({table.die}){onward}."
    if not table.row_for(found.roll).holds(found.roll):
        how += " That is off the table, so I took the nearest row."
    again = write_line("table roll", name=table.name, modifier=modifier or None, public=public or None)
    return Reply(lines(result, how), data, buttons=[Button("Again", again)])


def list_all(store: TableStore, page: int) -> Reply:
    rows, every = [], store.every()
    for table, owner in every:
        whose = {"party": "", "world": ", the world's", "starter": ", starter"}[owner]
        rows.append(f"- {heading(table)}{whose}{', open to players' if table.is_open else ''}")
    return paged("table list", "**Tables**", rows, page, {"tables": [table.name for table, _ in every]})


def export(store: TableStore, name: str, kind: TableFormat) -> Reply:
    table = store.readable(name)
    return Reply(heading(table), {"rows": len(table.rows)}, files=[WRITERS[kind](table)])


def delete(store: TableStore, name: str) -> Callable[[TableStore], Reply]:
    """Refuses a table that is in use. Returns the write that deletes it."""
    store.check_unused(name)
    table = store.get(name).table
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
        f"{quoted(typed)} is not a roll on that table: {table.die} gives {outcomes.low} to {outcomes.high}.",
        option="roll",
    )
