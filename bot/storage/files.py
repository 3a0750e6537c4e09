"""A database as a file: its troubles in words, and reading or copying it without harm."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

import filelock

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


class OldSqlite(StorageError):
    """Only another Python will help."""


def unusable(database: Path, error: StorageError) -> str:
    """One line for the host."""
    advice = " It was left untouched. `sojourn restore PATH` puts a backup in its place."
    return f"Cannot use the database {database}: {error}.{advice if isinstance(error, Damaged) else ''}"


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


def sqlite_uri(path: PurePath, mode: str) -> str:
    """Not `as_uri`, which puts a Windows share's server where SQLite allows none."""
    text = quote(os.fsencode(path.as_posix()), "/:")
    return f"file://{'' if text.startswith('/') else '/'}{text}?mode={mode}"


def connect_untouched(path: Path) -> sqlite3.Connection:
    """A connection for reading that leaves the files as it found them."""
    # A writer folds a left-over log into the file on closing; a reader leaves a new, empty log behind.
    mode = "ro" if Path(f"{path}-wal").exists() else "rw"
    return sqlite3.connect(sqlite_uri(path.resolve(), mode), uri=True)


def check_for_damage(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise Damaged(_DAMAGED)


def copy_whole(database: Path, destination: Path) -> None:
    """`destination` is replaced only by a finished copy that has passed a check."""
    handle, name = tempfile.mkstemp(
        ".partial", f"{destination.name}.", destination.parent
    )  # for its owner alone
    os.close(handle)
    partial = Path(name)
    try:
        with closing(connect_untouched(database)) as source, closing(sqlite3.connect(partial)) as copy:
            source.execute("PRAGMA schema_version")  # fails on a lock, where backup() would wait for ever
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, which opens on read-only media too
            check_for_damage(copy)
        partial.replace(destination)
    finally:
        partial.unlink(missing_ok=True)


def make_folder_for(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"its folder cannot be made ({error.strerror})") from error


@contextmanager
def sole_server(database: Path) -> Iterator[None]:
    """The lock ends with the process, however that ends."""
    make_folder_for(database)
    try:
        held = filelock.FileLock(f"{database}.lock").acquire(timeout=2)
    except filelock.Timeout:
        raise StorageError("another Sojourn is serving from it") from None
    except OSError as error:
        raise StorageError(_TROUBLES[sqlite3.SQLITE_CANTOPEN]) from error
    with held:
        yield


def is_served(database: Path) -> bool:
    return is_locked(Path(f"{database}.lock"))


def is_locked(lock: Path) -> bool:
    if not lock.exists():  # one made under sudo would shut the bot out
        return False
    try:
        with filelock.FileLock(lock, timeout=0):
            return False
    except filelock.Timeout:
        return True
