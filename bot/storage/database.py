"""The connection and its one locked transaction."""

import asyncio
import os
import sqlite3
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiosqlite

from bot.storage.files import LOCKED, Damaged, StorageError, explained_errors
from bot.storage.schema import prepare

StoredRow = sqlite3.Row

_PATIENCE_SECONDS = 15.0  # in the queue, where each command ahead may wait 5 s for another program


class Transaction:
    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection

    async def rows(self, sql: str, *values: object) -> list[StoredRow]:
        return list(await self._connection.execute_fetchall(sql, values))

    async def row(self, sql: str, *values: object) -> StoredRow | None:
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
    def __init__(self, connection: aiosqlite.Connection, path: Path) -> None:
        self._connection = connection
        self._path, self._opened = path, path.stat()
        self._lock = asyncio.Lock()
        self._damage = ""

    @asynccontextmanager
    async def transaction(self, *, write: bool = True) -> AsyncIterator[Transaction]:
        """Commit on success, roll back on any exception.

        Every command shares this connection and waits on this lock, so never await a worker inside.
        """
        asked_at = time.monotonic()
        async with self._lock:
            if write and self._damage:  # more writes could spoil what might still be recovered
                raise Damaged(self._damage)
            if write and not self._is_in_place():  # the write would succeed, and vanish at the next start
                raise StorageError("its file was deleted or replaced while in use")
            if time.monotonic() - asked_at > _PATIENCE_SECONDS:
                raise StorageError(f"it is too busy, or {LOCKED}")
            try:
                with explained_errors():
                    try:
                        await self._connection.execute_fetchall("BEGIN IMMEDIATE" if write else "BEGIN")
                        yield Transaction(self._connection)
                        await self._connection.commit()
                    except BaseException:
                        await self._connection.rollback()
                        raise
            except Damaged as error:
                self._damage = str(error)
                raise

    def _is_in_place(self) -> bool:
        try:
            return os.path.samestat(self._opened, self._path.stat())
        except OSError:
            return False

    async def try_writing(self) -> None:
        """Raises StorageError unless a write would reach the disk. It changes nothing."""
        async with self.transaction() as transaction:
            ((version,),) = await transaction.rows("PRAGMA user_version")
            await transaction.run(f"PRAGMA user_version = {version}")

    async def fold_log(self) -> None:
        """Empty the write-ahead log if it can be done, because deleted rows linger there."""
        async with self._lock:
            with suppress(StorageError), explained_errors():
                await self._connection.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    with explained_errors():
        await asyncio.to_thread(prepare, path)
        connection = await aiosqlite.connect(path, isolation_level=None)
    try:
        connection.row_factory = StoredRow
        await connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
        )
        yield Database(connection, path)
    finally:
        await connection.close()  # its thread would keep a crashed process from exiting
