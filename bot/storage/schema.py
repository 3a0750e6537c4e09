"""Bring a database file up to the current format, or refuse it untouched."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from bot.storage.files import (
    OldSqlite,
    StorageError,
    check_for_damage,
    connect_untouched,
    copy_whole,
    make_folder_for,
)

log = logging.getLogger(__name__)

OLDEST_SQLITE = (3, 35)  # for RETURNING
APPLICATION_ID = int.from_bytes(b"SOJN")
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("[0-9][0-9][0-9][0-9]_*.sql"))


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise OldSqlite(
            f"it needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or newer, and this Python has"
            f" {sqlite3.sqlite_version}. Use a newer Python or system, or the Docker image"
        )


def prepare(path: Path, *, keeps_copy: bool = True) -> None:
    check_sqlite()
    make_folder_for(path)
    version = 0
    if path.exists():
        with closing(connect_untouched(path)) as connection:
            version = checked_version(connection)
            check_for_damage(connection)
    else:
        with suppress(OSError):  # SQLite will name the cause
            path.touch(0o600)  # it holds names and GMs' secrets
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        _switch_to_wal(connection)
        if version < len(MIGRATIONS):
            _migrate(connection, path, keeps_copy)


def checked_version(connection: sqlite3.Connection) -> int:
    version, application, tables = connection.execute(
        "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if version > len(MIGRATIONS):
        raise StorageError(
            f"it comes from a newer version of Sojourn (format {version}; this one reads up to"
            f" {len(MIGRATIONS)}). It was left untouched: upgrade Sojourn to open it"
        )
    if tables and application != APPLICATION_ID:
        raise StorageError("it belongs to another program, and was left untouched")
    return int(version)


def _switch_to_wal(connection: sqlite3.Connection) -> None:
    # This pragma ignores the busy timeout, so two first starts at once need a retry.
    for tries_left in reversed(range(50)):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not tries_left:
                raise
            time.sleep(0.05)


def _migrate(connection: sqlite3.Connection, path: Path, keeps_copy: bool) -> None:
    connection.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON")
    connection.execute(
        "PRAGMA foreign_keys = OFF"
    )  # or a table that is made again would take its children with it
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Read again under the lock: another process may have migrated meanwhile.
        if 0 < (version := checked_version(connection)) < len(MIGRATIONS) and keeps_copy:
            _keep_a_copy(path, version)
        for migration in MIGRATIONS[version:]:
            for statement in _statements(migration.read_text(encoding="utf-8")):
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _keep_a_copy(path: Path, version: int) -> None:
    """One name for each format, so that a migration that keeps failing cannot fill the disk."""
    copy = path.with_stem(f"{path.stem}-format-{version}")
    try:
        copy_whole(path, copy)
    except OSError as error:
        raise StorageError(f"it cannot be copied to {copy} before its upgrade ({error.strerror})") from error
    log.warning("Upgrading the database to format %d. The old one is kept as %s", len(MIGRATIONS), copy)


def _statements(script: str) -> Iterator[str]:
    """One statement at a time, because executescript() would commit the open transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
