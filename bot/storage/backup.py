"""A consistent copy of the database, safe to take while the bot runs."""

import sqlite3
from contextlib import closing
from pathlib import Path

from bot.storage.database import explained_errors
from bot.storage.schema import StorageError, connect_untouched


def back_up(database: Path, destination: Path) -> None:
    """Raises OSError if `destination` exists or cannot be made: a backup never overwrites."""
    if not database.is_file():
        raise StorageError("there is no such file")
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.touch(exist_ok=False)
    try:
        with (
            explained_errors(),
            closing(connect_untouched(database)) as source,
            closing(sqlite3.connect(destination)) as copy,
        ):
            source.backup(copy)
    except BaseException:
        destination.unlink()
        raise
