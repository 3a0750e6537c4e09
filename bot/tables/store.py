"""A campaign's own tables, laid over its world's and the starter ones of data/."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from bot.bundled import DATA
from bot.context import Visit
from bot.markdown import quoted
from bot.reading.names import name_key, unknown
from bot.render.text import listed
from bot.reply import Button, Refusal
from bot.storage.deleted import keep_deleted
from bot.storage.records import decoded, encoded
from bot.storage.transaction import StoredRow
from bot.tables import lookup
from bot.tables.editing import entries_in
from bot.tables.table import MOST_TABLES, RandomTable, build_table

MOST_TABLE_CHARACTERS = 2_000_000  # over all of a campaign's tables, as stored


@functools.cache
def starter_tables() -> dict[str, RandomTable]:
    read = {path.stem: entries_in(path.read_text("utf-8")) for path in sorted(DATA.glob("tables/*.txt"))}
    return {name: build_table(name, entries, die) for name, (die, entries) in read.items()}


class WorldTables(NamedTuple):
    id: int = 0
    is_gm: bool = False  # only then can the asker read their rows


class TableStore:
    def __init__(
        self,
        visit: Visit,
        campaign_id: int,
        used_by: Callable[[str], list[str]],
        world: WorldTables,
        *,
        is_gm: bool,
    ) -> None:
        self._transaction, self._server, self._campaign = visit.transaction, visit.place.server, campaign_id
        self.dice, self._used_by, self.world, self.is_gm = visit.dice, used_by, world, is_gm

    def own(self) -> dict[str, RandomTable]:
        return {key: decoded(content, RandomTable) for key, content in self._all("name_key, content")}

    def own_keys(self) -> set[str]:
        return {key for (key,) in self._all("name_key")}

    def of_world(self) -> dict[str, RandomTable]:
        """Those for which it has none of its own."""
        return {key: decoded(content, RandomTable) for key, content in self._shared("name_key, content")}

    def names(self) -> list[str]:
        stored = dict(map(tuple, self._all("name_key, name") + self._shared("name_key, name")))
        return [*stored.values(), *(name for name in starter_tables() if name not in stored)]

    def find_own(self, name: str) -> RandomTable | None:
        return decoded(content, RandomTable) if (content := self._content(name)) else None

    def find(self, name: str) -> RandomTable | None:
        return self._find_stored(name) or starter_tables().get(name_key(name))

    def readable(self, name: str) -> RandomTable:
        """For a command that shows its rows."""
        if not (self.world.is_gm or self._content(name)) and self._content(name, self.world.id):
            raise Refusal(
                f"{quoted(name)} is the world's: you can roll it, but only the world's GMs can read it."
            )
        return self.get(name)

    def get(self, name: str) -> RandomTable:
        if table := self.find(name):
            return table
        raise unknown("table", name, self.names(), "/table list")

    def rollable_names(self) -> list[str]:
        """A player has the starters, and the tables that the GM has opened."""
        if self.is_gm:
            return self.names()
        columns = "name_key, name, json_extract(content, '$.is_open')"
        opened = {key: name for key, name, is_open in self._all(columns) + self._shared(columns) if is_open}
        return [*opened.values(), *(name for name in starter_tables() if name not in opened)]

    def rollable(self, name: str) -> RandomTable:
        """To a player, a table that is not open does not exist."""
        if self.is_gm:
            return self.get(name)
        own = self._find_stored(name)
        if table := own if own and own.is_open else starter_tables().get(name_key(name)):
            return table
        names = self.rollable_names()
        raise Refusal(
            f"Players can roll the starter tables and any that the GM opens to them: {listed(map(quoted, names[:20]))}."
        )

    def finder(self, *known: RandomTable) -> lookup.FindTable:
        """For rolling: it reads a table when a result first names it. These stand in for any of their names."""
        given, find = {name_key(each.name): each for each in known}, functools.cache(self.find)
        return lambda name: given.get(name_key(name)) or find(name)

    def reachable(self, *starts: RandomTable) -> dict[str, RandomTable]:
        """These tables, in place of any that are stored under their names, and all that they can lead to."""
        known = {*map(name_key, self.names())}
        tables, waiting = {name_key(each.name): each for each in starts}, list(starts)
        while waiting:
            for key in {other for _, other in lookup.references(waiting.pop())} & (known - tables.keys()):
                tables[key] = self.get(key)
                waiting.append(tables[key])
        return tables

    def check_room(self, *tables: RandomTable) -> None:
        sizes = dict(map(tuple, self._all("name_key, length(content)")))
        sizes |= {name_key(table.name): len(encoded(table)) for table in tables}
        if len(sizes) > MOST_TABLES or sum(sizes.values()) > MOST_TABLE_CHARACTERS:
            most = f"{MOST_TABLES} tables, of {MOST_TABLE_CHARACTERS:,} characters in all"
            raise Refusal(f"A campaign can have {most}. Delete one first.", "/table list")

    def put(self, table: RandomTable) -> Button | None:
        """Returns the button that brings back a different table that it replaces."""
        content = encoded(table)
        undo = self.delete(table.name) if self._content(table.name) not in (None, content) else None
        sql = "REPLACE INTO campaign_tables VALUES (?, ?, ?, ?)"
        self._transaction.run(sql, self._campaign, name_key(table.name), table.name, content)
        return undo

    def users_of(self, table: RandomTable) -> set[str]:
        """What would miss it."""
        if (key := name_key(table.name)) in starter_tables():
            return set()
        others = (
            each for each in self.own().values() if any(used == key for _, used in lookup.references(each))
        )
        return {*self._used_by(table.name), *(f"the table {quoted(each.name)}" for each in others)}

    def check_unused(self, table: RandomTable) -> None:
        name, is_worlds = quoted(table.name), self._content(table.name, self.world.id)
        if not self._content(table.name):
            if is_worlds:
                raise Refusal(f"{name} is the world's. Its GMs can use `/world remove`.")
            raise Refusal(f"{name} is a starter table. It stays, but your own of that name replaces it.")
        if not is_worlds and (users := self.users_of(table)):
            raise Refusal(f"{name} is still used by {listed(sorted(users)[:5])}.", "/table list")

    def delete(self, name: str) -> Button:
        name, content = self.drop(name)
        return keep_deleted(self._transaction, self._server, "table", name, content, campaign=self._campaign)

    def drop(self, name: str) -> StoredRow:
        """Returns its name and content."""
        sql = "DELETE FROM campaign_tables WHERE campaign_id = ? AND name_key = ? RETURNING name, content"
        return self._transaction.rows(sql, self._campaign, name_key(name))[0]

    def move_all(self, world_id: int) -> int:
        self._copy(self._campaign, world_id)
        return self._transaction.run("DELETE FROM campaign_tables WHERE campaign_id = ?", self._campaign)

    def copy_world(self) -> None:
        self._copy(self.world.id, self._campaign)

    def drop_copies(self) -> None:
        worlds = "SELECT content FROM campaign_tables WHERE campaign_id = ? AND name_key = own.name_key"
        sql = f"DELETE FROM campaign_tables AS own WHERE campaign_id = ? AND content = ({worlds})"
        self._transaction.run(sql, self._campaign, self.world.id)

    def _copy(self, source: int, target: int) -> None:
        rows = "SELECT ?, name_key, name, content FROM campaign_tables WHERE campaign_id = ?"
        self._transaction.run(f"INSERT OR IGNORE INTO campaign_tables {rows}", target, source)

    def _find_stored(self, name: str) -> RandomTable | None:
        content = self._content(name) or self._content(name, self.world.id)
        return decoded(content, RandomTable) if content else None

    def _content(self, name: str, owner: int | None = None) -> Any:
        sql = "SELECT content FROM campaign_tables WHERE campaign_id = ? AND name_key = ?"
        return self._transaction.value(sql, self._campaign if owner is None else owner, name_key(name))

    def _all(self, columns: str) -> list[StoredRow]:
        sql = f"SELECT {columns} FROM campaign_tables WHERE campaign_id = ? ORDER BY name_key"
        return self._transaction.rows(sql, self._campaign)

    def _shared(self, columns: str) -> list[StoredRow]:
        own = "SELECT name_key FROM campaign_tables WHERE campaign_id = ?"
        sql = f"SELECT {columns} FROM campaign_tables WHERE campaign_id = ? AND name_key NOT IN ({own})"
        return (
            self._transaction.rows(f"{sql} ORDER BY name_key", self.world.id, self._campaign)
            if self.world.id
            else []
        )
