"""Copies of the database: taken while the bot runs, and put back while it does not."""

import contextlib
import errno
import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from bot.storage.files import (
    Damaged,
    StorageError,
    check_for_damage,
    connect_untouched,
    copy_whole,
    explained_errors,
    is_served,
)
from bot.storage.schema import checked_version

_COMPANIONS = ("", "-wal", "-shm")


def back_up(database: Path, destination: Path) -> None:
    """Raises OSError if `destination` exists or cannot be made: a backup never overwrites."""
    _check_source(database)
    if str(destination.resolve()).removeprefix(str(database)) in _COMPANIONS:
        raise OSError(errno.EEXIST, "the database itself uses that name")
    if os.path.lexists(destination):
        raise OSError(errno.EEXIST, os.strerror(errno.EEXIST))
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        with explained_errors():
            copy_whole(database, destination)
    except Damaged:
        raise
    except StorageError as error:  # the source has just been read, so the trouble is with the copy
        raise OSError(errno.EIO, str(error)) from error


def restore(backup: Path, database: Path, amend: Callable[[Path], None]) -> Path | None:
    """`amend` is given the copy before it takes its place. Returns where the old database was put, if there was one."""
    _check_source(backup)
    if database.exists() and (database.is_dir() or backup.samefile(database)):
        raise StorageError(f"it cannot take the place of {database}")
    if _is_in_use(database):
        raise StorageError("the database is in use. Stop the bot first")
    database.parent.mkdir(parents=True, exist_ok=True)
    staged = Path(f"{database}.restoring")
    with explained_errors():
        copy_whole(backup, staged)
    try:
        amend(staged)
    except BaseException:
        staged.unlink()
        raise
    _copy_access(database, staged)
    kept = _set_aside(database)
    staged.replace(database)
    return kept


def _check_source(path: Path) -> None:
    if not path.is_file():
        raise StorageError("there is no such file")
    with explained_errors(), closing(connect_untouched(path)) as connection:
        if not checked_version(connection):
            raise StorageError("it is empty")


def _copy_access(database: Path, restored: Path) -> None:
    """So that a restore under sudo leaves a file that the bot's own user can write."""
    with contextlib.suppress(OSError):
        model = (database if database.exists() else database.parent).stat()
        if database.exists():
            restored.chmod(model.st_mode & 0o777 | 0o600)
        if hasattr(os, "chown"):
            os.chown(restored, model.st_uid, model.st_gid)


def _is_in_use(database: Path) -> bool:
    if is_served(database):
        return True
    if not Path(f"{database}-wal").exists():  # an open database always has one
        return False
    try:
        with closing(connect_untouched(database)) as connection:
            check_for_damage(connection)
    except (Damaged, sqlite3.Error):
        return False  # the probe below would fold the log into the file, which is best left as it is
    # Only this locking mode waits for idle connections, such as a console's.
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
