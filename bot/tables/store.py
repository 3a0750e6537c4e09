"""Where the commands of tables find and keep them, and the starter tables of data/."""

import functools
from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from bot.bundled import DATA
from bot.context import Visit
from bot.reading.names import name_key
from bot.reply import Button
from bot.tables import lookup
from bot.tables.editing import entries_in
from bot.tables.table import RandomTable, build_table


@functools.cache
def starter_tables() -> dict[str, RandomTable]:
    read = {path.stem: entries_in(path.read_text("utf-8")) for path in sorted(DATA.glob("tables/*.txt"))}
    return {name: build_table(name, entries, die) for name, (die, entries) in read.items()}


class Listed(NamedTuple):
    table: RandomTable
    owner: Literal["party", "world", "starter"]

    @property
    def is_open(self) -> bool:
        return self.table.is_open or self.owner == "starter"


class Renaming(NamedTuple):
    old_name: str
    table: RandomTable  # under its new name
    referring: list[RandomTable]  # the tables whose rows name it, as they will be


class TableStore(Protocol):
    """A campaign's tables, less any that the asker may not roll, and less the secrets that they may not read."""

    visit: Visit

    def names(self) -> list[str]: ...

    def every(self) -> list[Listed]: ...

    def find(self, name: str) -> Listed | None:
        """For a name in a row, which may be one that the asker cannot roll by itself."""

    def get(self, name: str) -> Listed:
        """Refuses a name that it does not have."""

    def readable(self, name: str) -> RandomTable:
        """For a command that shows its rows, or lets the asker pick one."""

    def editable(self, name: str) -> RandomTable:
        """For a command that makes a changed copy of it the party's own."""

    def reachable(self, tables: Sequence[RandomTable]) -> list[Listed]:
        """These, in place of any that are stored under their names, and all that they can lead to."""

    def check_room(self, tables: Sequence[RandomTable]) -> None: ...

    def check_unused(self, name: str) -> None: ...

    def put(self, tables: Sequence[RandomTable], action: str) -> list[Button]:
        """Returns a button to bring back each different table that they replace."""

    def renaming(self, table: RandomTable, name: str) -> Renaming:
        """Refuses unless all that names it can follow."""

    def rename(self, renaming: Renaming) -> list[str]:
        """Returns what followed it, in words."""

    def delete(self, name: str) -> Button: ...

    def share_button(self, table: RandomTable) -> list[Button]: ...

    def finder(self, *known: RandomTable) -> lookup.FindTable:
        """It reads a table when a result first names it. These stand in for any of their names."""
        given = {name_key(table.name): table for table in known}

        @functools.cache
        def find(name: str) -> RandomTable | None:
            if name_key(name) in given:
                return given[name_key(name)]
            return found.table if (found := self.find(name)) else None

        return find
