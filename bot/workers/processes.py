"""Warm worker processes for charts and heavy maths: each job under a deadline, and each user in turn."""

import abc
import asyncio
import contextlib
import gc
import importlib
import multiprocessing
import os
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any, ParamSpec, TypeVar

import pebble

P = ParamSpec("P")
T = TypeVar("T")

DEADLINE_SECONDS = 15.0
WAITING_JOBS_PER_WORKER = 8
JOBS_PER_USER = 3
_OPTIONAL_WAIT_SECONDS = 2.0
_BRIEF_SECONDS = 0.03
_WARM_UP_SECONDS = 120.0  # the first start on a host builds matplotlib's font cache
_WARM_MODULE = "bot.render.drawing"  # by name, so that this process never loads matplotlib


class WorkersBusy(Exception):
    """Too many jobs are waiting already."""


class UserBusy(WorkersBusy):
    """Too many of this user's own jobs are waiting."""


class DeadlinePassed(Exception):
    """The job was stopped at its deadline."""


class _Line:
    """Jobs that take turns at a few places. One that cannot wait is turned away with `busy`."""

    def __init__(self, places: int, busy: type[WorkersBusy]) -> None:
        self._places, self._busy = asyncio.Semaphore(places), busy
        self._jobs = 0

    @contextlib.asynccontextmanager
    async def turn(self, most_jobs: int, seconds: float | None) -> AsyncIterator[None]:
        if self._jobs >= most_jobs:
            raise self._busy
        self._jobs += 1
        try:
            await self._wait(seconds)
            try:
                yield
            finally:
                self._places.release()
        finally:
            self._jobs -= 1

    async def _wait(self, seconds: float | None) -> None:
        try:
            async with asyncio.timeout(seconds):
                await self._places.acquire()
        except TimeoutError:
            raise self._busy from None


class Runner(abc.ABC):
    @abc.abstractmethod
    async def submit(self, job: Callable[[], T], *, is_optional: bool) -> T:
        """An optional job, such as a chart, is the first to be turned away."""

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.submit(partial(job, *args, **kwargs), is_optional=False)

    async def run_if_slow(self, seconds: float, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Do a job here if it is estimated to be brief, so that it never waits behind charts."""
        return job(*args, **kwargs) if seconds < _BRIEF_SECONDS else await self.run(job, *args, **kwargs)


class Workers(Runner):
    """A pool that starts at `warm()` or at its first job, and replaces itself if it breaks."""

    def __init__(self, count: int = 2, deadline: float = DEADLINE_SECONDS) -> None:
        self._count = count
        self._deadline = deadline
        self._pool: pebble.ProcessPool | None = None
        self._starting = asyncio.Lock()
        self._line = _Line(count, WorkersBusy)

    async def warm(self) -> pebble.ProcessPool:
        async with self._starting:
            if self._pool is None or not self._pool.active:
                await asyncio.to_thread(self._start)
            assert self._pool is not None
            return self._pool

    async def submit(self, job: Callable[[], T], *, is_optional: bool) -> T:
        most_jobs = self._count * (1 + WAITING_JOBS_PER_WORKER // (2 if is_optional else 1))
        async with self._line.turn(most_jobs, _OPTIONAL_WAIT_SECONDS if is_optional else self._deadline):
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


class UserQueue(Runner):
    """One user's jobs run one at a time, so that a flood of them leaves a worker free for others."""

    def __init__(self, workers: Runner) -> None:
        self._workers, self._line = workers, _Line(1, UserBusy)

    async def submit(self, job: Callable[[], T], *, is_optional: bool) -> T:
        async with self._line.turn(JOBS_PER_USER, _OPTIONAL_WAIT_SECONDS if is_optional else None):
            return await self._workers.submit(job, is_optional=is_optional)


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
