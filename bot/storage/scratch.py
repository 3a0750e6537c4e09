"""Folders beside the database for files in passing, such as an upload on its way to a worker."""

import glob
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from bot.storage.files import StorageError, is_locked


@contextmanager
def scratch_folder(database: Path) -> Iterator[Path]:
    """It is locked while in use, which tells it from one that a killed process has left."""
    try:
        with (
            tempfile.TemporaryDirectory(
                "", _prefix(database), database.parent, ignore_cleanup_errors=True
            ) as name,
            filelock.FileLock(Path(name, "lock")),
        ):
            yield Path(name)
    except OSError as error:
        raise StorageError(f"its folder cannot take a file ({error.strerror})") from error


def clear_scratch(database: Path) -> bool:
    """Removes what killed processes have left. Returns False if a living one is using a folder."""
    is_clear = True
    for folder in database.parent.glob(f"{glob.escape(_prefix(database))}*"):
        if is_locked(folder / "lock"):
            is_clear = False
        else:
            shutil.rmtree(folder, ignore_errors=True)
    return is_clear


def _prefix(database: Path) -> str:
    return f"{database.name}.scratch-"
