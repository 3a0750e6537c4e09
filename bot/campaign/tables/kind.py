"""A random table as a kind of thing."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from bot.campaign.things.kind import Kind
from bot.reply import Refusal
from bot.tables import lookup
from bot.tables.store import starter_tables
from bot.tables.table import MOST_TABLES, Entry, RandomTable, TableRow, build_table


class TableKind(Kind[RandomTable]):
    noun, plural, record, most = "table", "tables", RandomTable, MOST_TABLES
    example = RandomTable("Cellar", "d2", (TableRow(1, 1, "Rats"), TableRow(2, 2, "Damp")))
    is_hard_to_retype = True

    def starters(self) -> Mapping[str, RandomTable]:
        return starter_tables()

    def public(self, record: RandomTable) -> RandomTable | None:
        return record if record.is_open else None

    def lent(self, record: RandomTable) -> RandomTable:
        """To roll on. `CampaignTables.readable` keeps its rows from being listed or picked."""
        return record

    def needs(self, record: RandomTable) -> Iterable[tuple[Kind[Any], str]]:
        return [(self, key) for _, key in lookup.references(record)]

    def check(self, record: RandomTable) -> None:
        entries = [Entry(line, row.rolls, row.text) for line, row in enumerate(record.rows, start=1)]
        if build_table(record.name, entries, record.die).rows != record.rows:
            raise Refusal("Its rows are out of order.")

    def check_beside(self, record: RandomTable, find: Callable[[str], RandomTable | None]) -> None:
        lookup.check_for_loops(record, find)


TABLES = TableKind()
