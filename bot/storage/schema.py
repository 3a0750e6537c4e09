"""Bring a database file up to the current format, or refuse it untouched."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

APPLICATION_ID = int.from_bytes(b"SOJN")
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("[0-9][0-9][0-9][0-9]_*.sql"))


class StorageError(Exception):
    """The database cannot be used. The message completes 'cannot use the database: …'."""


def prepare(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"its folder cannot be made ({error.strerror})") from error
    version = 0
    if path.exists():
        with closing(connect_untouched(path)) as connection:
            version = _checked_version(connection)
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        _switch_to_wal(connection)
        if version < len(MIGRATIONS):
            _migrate(connection)


def connect_untouched(path: Path) -> sqlite3.Connection:
    """A connection for reading that leaves the files as it found them."""
    # A writer folds a left-over log into the file on closing; a reader leaves a new, empty log behind.
    mode = "ro" if Path(f"{path}-wal").exists() else "rw"
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True)


def _checked_version(connection: sqlite3.Connection) -> int:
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


def _migrate(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        # Read again under the lock: another process may have migrated meanwhile.
        for migration in MIGRATIONS[_checked_version(connection) :]:
            for statement in _statements(migration.read_text(encoding="utf-8")):
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _statements(script: str) -> Iterator[str]:
    """One statement at a time, because executescript() would commit the open transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
