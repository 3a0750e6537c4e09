"""A small file beside the database, by which a serving bot tells `sojourn health` how it is."""

import contextlib
import time
from pathlib import Path

HEALTHY = "healthy"
BEAT_SECONDS = 15.0
_STALE_SECONDS = 4 * BEAT_SECONDS


class HealthFile:
    def __init__(self, database: Path) -> None:
        self._path = Path(f"{database}.health")

    def write(self, state: str) -> None:
        partial = Path(f"{self._path}.partial")
        with contextlib.suppress(OSError):  # then it goes stale, which tells the truth
            partial.write_text(state, encoding="utf-8")
            partial.replace(self._path)

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink()

    def read(self) -> str:
        try:
            age, state = time.time() - self._path.stat().st_mtime, self._path.read_text(encoding="utf-8")
        except OSError:
            return "no bot is serving from this database"
        if age > _STALE_SECONDS:
            return f"no word from the bot for {age:,.0f} s: it is stuck or stopped, or the disk is full"
        return state
