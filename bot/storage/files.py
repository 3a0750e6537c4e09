"""A database as a file: its troubles in words, and reading or copying it without harm."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

LOCKED = "another program holds a lock on it"
_DAMAGED = "the file is damaged"
_TROUBLES = {
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_CANTOPEN: "the file cannot be opened or made",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk reported an error, and may be full",
    sqlite3.SQLITE_NOTADB: "the file is damaged, or is not a database",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
}


class StorageError(Exception):
    """The database cannot be used. The message completes 'cannot use the database: …'."""


class Damaged(StorageError):
    """Only a backup will help."""


@contextmanager
def explained_errors() -> Iterator[None]:
    """Turn trouble with the file into a StorageError; a mistake in our own SQL stays a fault."""
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code not in _TROUBLES:
            raise
        kind = Damaged if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) else StorageError
        raise kind(_TROUBLES[code]) from error


def connect_untouched(path: Path) -> sqlite3.Connection:
    """A connection for reading that leaves the files as it found them."""
    # A writer folds a left-over log into the file on closing; a reader leaves a new, empty log behind.
    mode = "ro" if Path(f"{path}-wal").exists() else "rw"
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True)


def check_for_damage(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise Damaged(_DAMAGED)


def copy_whole(database: Path, destination: Path) -> None:
    """`destination` is replaced only by a finished copy that has passed a check."""
    partial = Path(f"{destination}.partial")
    partial.unlink(missing_ok=True)
    try:
        with closing(connect_untouched(database)) as source, closing(sqlite3.connect(partial)) as copy:
            source.execute("PRAGMA schema_version")  # fails on a lock, where backup() would wait for ever
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, which opens on read-only media too
            check_for_damage(copy)
        partial.chmod(database.stat().st_mode & 0o777 | 0o600)
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)
