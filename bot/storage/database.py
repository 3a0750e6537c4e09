"""The connection and its one locked transaction."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import aiosqlite

from bot.storage.schema import StorageError, prepare

Row = sqlite3.Row

_TROUBLES = {
    sqlite3.SQLITE_BUSY: "another program holds a lock on it",
    sqlite3.SQLITE_CANTOPEN: "the file cannot be opened",
    sqlite3.SQLITE_CORRUPT: "the file is damaged",
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk reported an error",
    sqlite3.SQLITE_NOTADB: "the file is not a database",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
}


@contextmanager
def explained_errors() -> Iterator[None]:
    """Turn trouble with the file into a StorageError; a mistake in our own SQL stays a fault."""
    try:
        yield
    except sqlite3.Error as error:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if primary_code not in _TROUBLES:
            raise
        raise StorageError(_TROUBLES[primary_code]) from error


class Transaction:
    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    async def rows(self, sql: str, *values: object) -> list[Row]:
        return list(await self._connection.execute_fetchall(sql, values))

    async def row(self, sql: str, *values: object) -> Row | None:
        return next(iter(await self.rows(sql, *values)), None)

    async def run(self, sql: str, *values: object) -> None:
        await self.rows(sql, *values)

    async def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        await self._connection.executemany(sql, rows)

    async def insert(self, sql: str, *values: object) -> int:
        """Run an INSERT and return the new row's id."""
        inserted = await self._connection.execute_insert(sql, values)
        assert inserted is not None
        return int(inserted[0])


class Database:
    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection
        self._lock = asyncio.Lock()

    @asynccontextmanager
    async def transaction(self, *, write: bool = True) -> AsyncIterator[Transaction]:
        """Commit on success, roll back on any exception.

        Every command shares this connection and waits on this lock, so never await a worker inside.
        """
        async with self._lock:
            with explained_errors():
                try:
                    await self._connection.execute_fetchall("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield Transaction(self._connection)
                    await self._connection.commit()
                except BaseException:
                    await self._connection.rollback()
                    raise


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    with explained_errors():
        await asyncio.to_thread(prepare, path)
        connection = await aiosqlite.connect(path, isolation_level=None)
    try:
        connection.row_factory = Row
        await connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
        yield Database(connection)
    finally:
        await connection.close()  # its thread would keep a crashed process from exiting
