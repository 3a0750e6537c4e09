"""`sojourn serve`, which also prints its holds of the event loop and the write lock, and its workers' size."""

import asyncio
import os
import sys
import time
from typing import Any

from bot.__main__ import main

_BEAT_SECONDS = 0.002
_NOTABLE_SECONDS = 0.005


def _note(what: str, since: float) -> None:
    if (seconds := time.perf_counter() - since) > _NOTABLE_SECONDS:
        print("Watched", what, seconds, flush=True)


async def _watch_loop() -> None:
    """A late beat also shows what another thread did while it held the interpreter."""
    while True:
        due = time.perf_counter() + _BEAT_SECONDS
        await asyncio.sleep(_BEAT_SECONDS)
        _note("loop", due)


def _install() -> None:
    from bot.app import serving  # here, because each worker loads this module too
    from bot.storage.database import Database
    from bot.workers.processes import Worker

    serve, begin, commit, settle = serving.serve, Database._begin, Database._commit, Worker._noted
    locked_at = 0.0

    async def watched_serve(*args: Any, **kwargs: Any) -> int:
        watching = asyncio.create_task(_watch_loop())
        try:
            return await serve(*args, **kwargs)
        finally:
            watching.cancel()

    async def watched_begin(self: Database) -> None:
        nonlocal locked_at
        await begin(self)
        locked_at = time.perf_counter()

    async def watched_commit(self: Database, group: Any) -> None:
        await commit(self, group)
        _note("lock", locked_at)

    def watched_settle(self: Worker, outcome: Any) -> Any:
        print("Watched worker", outcome.peak_mb, flush=True)
        return settle(self, outcome)

    serving.serve = watched_serve
    Worker._noted = watched_settle  # type: ignore[method-assign]
    Database._begin = watched_begin  # type: ignore[method-assign]
    Database._commit = watched_commit  # type: ignore[method-assign]


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as `main` would, before numpy is loaded
    _install()
    sys.exit(main())
