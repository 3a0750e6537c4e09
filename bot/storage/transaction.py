"""Statements. They run where they are called: in WAL mode none waits for a lock, or for the disk to sync."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from bot.budget import is_spent, spend
from bot.storage.files import explained_errors, sqlite_uri

StoredRow = sqlite3.Row
T = TypeVar("T")

_ROWS_AT_ONCE = 50
_STEPS_BETWEEN_CHECKS = 20_000  # of SQLite's machine: about a millisecond
ROWS_A_STEP = 8  # of a long change; one row can hold megabytes


class Transaction:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @property
    def changes(self) -> int:
        """A count that rises whenever a row is written."""
        return self._connection.total_changes

    def rows(self, sql: str, *values: object) -> list[StoredRow]:
        try:
            with closing(self._ready_for(sql).execute(sql, values)) as cursor:
                found = more = cursor.fetchmany(_ROWS_AT_ONCE)
                while len(more) == _ROWS_AT_ONCE:
                    spend()
                    found += (more := cursor.fetchmany(_ROWS_AT_ONCE))
                return found
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
                spend()  # which names the budget that interrupted it
            raise

    def row(self, sql: str, *values: object) -> StoredRow | None:
        return next(iter(self.rows(sql, *values)), None)

    def mapping(self, sql: str, *values: object) -> dict[Any, Any]:
        """The second column, by the first."""
        return {row[0]: row[1] for row in self.rows(sql, *values)}

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return row[0] if (row := self.row(sql, *values)) else None

    def run(self, sql: str, *values: object) -> int:
        """Returns how many rows it changed."""
        return self._ready_for(sql).execute(sql, values).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._ready_for(sql).executemany(sql, rows)

    def insert(self, sql: str, *values: object) -> int:
        """Run an INSERT and return the new row's id."""
        return self._ready_for(sql).execute(sql, values).lastrowid or 0

    def deleting(self, table: str, where: str, *values: object, key: str = "rowid") -> Iterator[None]:
        """Steps for `Database.write_in_slices`."""
        sql = f"DELETE FROM {table} WHERE {key} IN (SELECT {key} FROM {table} WHERE {where} LIMIT {ROWS_A_STEP})"
        while self.run(sql, *values):
            yield

    def _ready_for(self, sql: str) -> sqlite3.Connection:
        """The budget can interrupt only a query: to interrupt a change would undo its whole group of writes."""
        check = is_spent if sql.startswith(("SELECT", "WITH")) else None
        self._connection.set_progress_handler(check, _STEPS_BETWEEN_CHECKS)
        return self._connection


def connect(path: Path) -> sqlite3.Connection:
    uri = sqlite_uri(path.resolve(), "rw")
    connection = sqlite3.connect(uri, timeout=0, isolation_level=None, check_same_thread=False, uri=True)
    connection.row_factory = StoredRow
    return connection


class Reader:
    """It sees what is committed. Sent to a worker, it opens a connection of its own."""

    def __init__(self, path: Path, connection: sqlite3.Connection | None = None) -> None:
        self._path, self._connection = path, connection

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self._path,)

    @contextmanager
    def snapshot(self) -> Iterator[Transaction]:
        with explained_errors(), ExitStack() as stack:
            connection = self._connection or stack.enter_context(closing(connect(self._path)))
            connection.execute("BEGIN")
            try:
                yield Transaction(connection)
            finally:
                connection.rollback()
