"""Warm worker processes for charts and heavy maths: each job under a deadline."""

import asyncio
import gc
import importlib
import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any

import pebble

from bot.workers.runner import OPTIONAL_WAIT_SECONDS, DeadlinePassed, JobQueue, Runner, T, WorkersBusy

DEADLINE_SECONDS = 15.0
WAITING_JOBS_PER_WORKER = 8
_WARM_UP_SECONDS = 120.0  # the first start on a host builds matplotlib's font cache
_WARM_MODULE = "bot.render.drawing"  # by name, so that this process never loads matplotlib


class Workers(Runner):
    """A pool that starts at `warm()` or at its first job, and replaces itself if it breaks."""

    def __init__(self, count: int = 2, deadline: float = DEADLINE_SECONDS) -> None:
        self._count = count
        self._deadline = deadline
        self._pool: pebble.ProcessPool | None = None
        self._starting = asyncio.Lock()
        self._queue = JobQueue(count, WorkersBusy)

    async def warm(self) -> pebble.ProcessPool:
        async with self._starting:
            if self._pool is None or not self._pool.active:
                await asyncio.to_thread(self._start)
            assert self._pool is not None
            return self._pool

    async def submit(self, job: Callable[[], T], *, is_optional: bool) -> T:
        most_jobs = self._count * (1 + WAITING_JOBS_PER_WORKER // (2 if is_optional else 1))
        async with self._queue.turn(most_jobs, OPTIONAL_WAIT_SECONDS if is_optional else self._deadline):
            try:
                return await self._run_once(job)
            except (BrokenProcessPool, pebble.ProcessExpired):  # jobs have no side effects
                return await self._run_once(job)

    def close(self) -> None:
        if self._pool is not None:
            pool, self._pool = self._pool, None
            pool.stop()  # type: ignore[no-untyped-call]
            pool.join()

    async def _run_once(self, job: Callable[[], T]) -> T:
        future = (await self.warm()).schedule(partial(_tidily, job), timeout=self._deadline)
        try:
            # Pebble's own deadline starts only once a worker has taken the job.
            return await asyncio.wait_for(asyncio.wrap_future(future), self._deadline)
        except TimeoutError:
            raise DeadlinePassed from None

    def _start(self) -> None:
        self.close()
        self._pool = pebble.ProcessPool(self._count, initializer=_set_up_worker, context=_process_context())
        self._pool.schedule(os.getpid).result(_WARM_UP_SECONDS)


def _tidily(job: Callable[[], T]) -> T:
    """A figure is full of cycles, and would keep its pixels until Python's rare full collection."""
    try:
        return job()
    finally:
        gc.collect()


def _set_up_worker() -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    importlib.import_module(_WARM_MODULE).warm_up()
    gc.collect()
    gc.freeze()  # so that a collection after each job has little to look at
    if hasattr(os, "nice"):
        os.nice(5)  # below acknowledging a command, but not so low that a busy host starves it


def _exit_with_parent() -> None:
    """A parent that is killed outright cannot stop its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _process_context() -> Any:
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([_WARM_MODULE])
    return context
