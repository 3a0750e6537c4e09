"""A campaign's own tables, laid over the starter ones of data/."""

import functools
from collections.abc import Iterable

from bot.bundled import DATA
from bot.markdown import quoted
from bot.reading.names import name_key, unknown
from bot.render.text import listed
from bot.reply import Refusal
from bot.storage.database import StoredRow, Transaction
from bot.storage.records import decoded, encoded
from bot.tables import lookup
from bot.tables.reading.sources import read_table_text
from bot.tables.table import RandomTable, build_table

MOST_TABLES = 200
MOST_TABLE_CHARACTERS = 2_000_000  # over all of a campaign's tables, as stored


@functools.cache
def starter_tables() -> dict[str, RandomTable]:
    read = {
        path.stem: read_table_text(path.read_text("utf-8"), None)
        for path in sorted(DATA.glob("tables/*.txt"))
    }
    return {name: build_table(name, table.entries, table.die) for name, table in read.items()}


class TableStore:
    def __init__(self, transaction: Transaction, campaign_id: int) -> None:
        self._transaction, self._campaign = transaction, campaign_id

    async def own(self) -> dict[str, RandomTable]:
        return {key: decoded(content, RandomTable) for key, content in await self._all("name_key, content")}

    async def names(self) -> list[str]:
        own = dict(map(tuple, await self._all("name_key, name")))
        return [*own.values(), *(name for name in starter_tables() if name not in own)]

    async def find_own(self, name: str) -> RandomTable | None:
        sql = "SELECT content FROM campaign_tables WHERE campaign_id = ? AND name_key = ?"
        row = await self._transaction.row(sql, self._campaign, name_key(name))
        return decoded(row["content"], RandomTable) if row else None

    async def get(self, name: str) -> RandomTable:
        if table := await self.find_own(name) or starter_tables().get(name_key(name)):
            return table
        raise unknown("table", name, await self.names(), "/table list")

    async def reachable(self, name: str) -> dict[str, RandomTable]:
        """That table, if there is one, and all that it can lead to."""
        known = set(map(name_key, await self.names()))
        tables: dict[str, RandomTable] = {}
        waiting = {name_key(name)} & known
        while waiting:
            key = waiting.pop()
            tables[key] = await self.get(key)
            waiting |= {other for _, other in lookup.references(tables[key])} & (known - tables.keys())
        return tables

    async def put(self, table: RandomTable) -> None:
        sql = "REPLACE INTO campaign_tables VALUES (?, ?, ?, ?)"
        await self._transaction.run(sql, self._campaign, name_key(table.name), table.name, encoded(table))
        ((count, size),) = await self._all("count(*), total(length(content))")
        if count > MOST_TABLES or size > MOST_TABLE_CHARACTERS:
            most = f"{MOST_TABLES} tables, of {MOST_TABLE_CHARACTERS:,} characters in all"
            raise Refusal(f"A campaign can have {most}. Delete one first.", "/table list")

    async def delete(self, table: RandomTable, zones_using: Iterable[str]) -> None:
        key, own = name_key(table.name), await self.own()
        users = {f"the zone {quoted(zone)}" for zone in zones_using}
        for other in own.values():
            if any(used == key for _, used in lookup.references(other)):
                users.add(f"the table {quoted(other.name)}")
        if users and key not in starter_tables():
            raise Refusal(f"{quoted(table.name)} is still used by {listed(sorted(users)[:5])}.", "/zone list")
        if key not in own:
            raise Refusal(
                f"{quoted(table.name)} is a starter table. It stays, but your own of that name replaces it."
            )
        sql = "DELETE FROM campaign_tables WHERE campaign_id = ? AND name_key = ?"
        await self._transaction.run(sql, self._campaign, key)

    async def _all(self, columns: str) -> list[StoredRow]:
        sql = f"SELECT {columns} FROM campaign_tables WHERE campaign_id = ? ORDER BY name_key"
        return await self._transaction.rows(sql, self._campaign)
