"""Copies of the database: taken while the bot runs, and put back while it does not."""

import contextlib
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from bot.storage.files import StorageError, connect_untouched, copy_whole, explained_errors
from bot.storage.schema import checked_version

_COMPANIONS = ("", "-wal", "-shm")


def back_up(database: Path, destination: Path) -> None:
    """Raises OSError if `destination` exists or cannot be made: a backup never overwrites."""
    if not database.is_file():
        raise StorageError("there is no such file")
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.touch(exist_ok=False)
    try:
        with explained_errors():
            copy_whole(database, destination)
    except BaseException:
        destination.unlink()
        raise


def restore(backup: Path, database: Path) -> Path | None:
    """Returns where the database that it replaces was put, if there was one."""
    if not backup.is_file():
        raise StorageError("there is no such file")
    if database.exists() and (database.is_dir() or backup.samefile(database)):
        raise StorageError(f"it cannot take the place of {database}")
    if _is_in_use(database):
        raise StorageError("the database is in use. Stop the bot first")
    database.parent.mkdir(parents=True, exist_ok=True)
    staged = Path(f"{database}.restoring")
    with explained_errors():
        with closing(connect_untouched(backup)) as connection:
            if not checked_version(connection):
                raise StorageError("it is empty")
        copy_whole(backup, staged)
    kept = _set_aside(database)
    staged.replace(database)
    return kept


def _is_in_use(database: Path) -> bool:
    if not Path(f"{database}-wal").exists():  # an open database always has one
        return False
    # Only this locking mode waits for idle connections. It fails at once on a file that is damaged.
    with closing(sqlite3.connect(database, timeout=1)) as connection:
        try:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
        except sqlite3.Error as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


def _set_aside(database: Path) -> Path | None:
    """With its log, which SQLite would otherwise replay into the restored file."""
    while (kept := database.with_stem(f"{database.stem}-replaced-{time.strftime('%Y%m%d-%H%M%S')}")).exists():
        time.sleep(1)
    for suffix in _COMPANIONS:
        with contextlib.suppress(FileNotFoundError):
            Path(f"{database}{suffix}").rename(f"{kept}{suffix}")
    return kept if kept.exists() else None
