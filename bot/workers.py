"""Warm worker processes for charts and heavy maths, each job under a deadline."""

import asyncio
import importlib
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from typing import Any, ParamSpec, TypeVar

import pebble

P = ParamSpec("P")
T = TypeVar("T")

DEADLINE_SECONDS = 15.0
WAITING_JOBS_PER_WORKER = 8
_BRIEF_SECONDS = 0.03
_WARM_UP_SECONDS = 120.0  # the first start on a host builds matplotlib's font cache
_WARM_MODULE = "bot.render.drawing"  # by name, so that this process never loads matplotlib


class WorkersBusy(Exception):
    """Too many jobs are waiting already."""


class DeadlinePassed(Exception):
    """The job was stopped at its deadline."""


def _warm_up() -> None:
    importlib.import_module(_WARM_MODULE).warm_up()


def _process_context() -> Any:
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([_WARM_MODULE])
    return context


class Workers:
    """A pool that starts at `warm()` or at its first job, and replaces itself if it breaks."""

    def __init__(self, count: int = 2, deadline: float = DEADLINE_SECONDS) -> None:
        self._count = count
        self._deadline = deadline
        self._pool: pebble.ProcessPool | None = None
        self._starting = asyncio.Lock()
        self._jobs = 0

    async def warm(self) -> pebble.ProcessPool:
        async with self._starting:
            if self._pool is None or not self._pool.active:
                await asyncio.to_thread(self._start)
            assert self._pool is not None
            return self._pool

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if self._jobs >= self._count * (1 + WAITING_JOBS_PER_WORKER):
            raise WorkersBusy
        self._jobs += 1
        try:
            try:
                return await self._run_once(job, args, kwargs)
            except BrokenProcessPool:  # jobs have no side effects, so a second try is safe
                return await self._run_once(job, args, kwargs)
        finally:
            self._jobs -= 1

    async def run_if_slow(self, seconds: float, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Do a job here if it is estimated to be brief, so that it never waits behind charts."""
        return job(*args, **kwargs) if seconds < _BRIEF_SECONDS else await self.run(job, *args, **kwargs)

    def close(self) -> None:
        if self._pool is not None:
            pool, self._pool = self._pool, None
            pool.stop()  # type: ignore[no-untyped-call]
            pool.join()

    async def _run_once(self, job: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
        pool = await self.warm()
        future = pool.schedule(job, args, kwargs, timeout=self._deadline)
        try:
            # Pebble's own deadline starts only once a worker is free; this one counts the wait too.
            return await asyncio.wait_for(asyncio.wrap_future(future), self._deadline)
        except TimeoutError:
            raise DeadlinePassed from None

    def _start(self) -> None:
        self.close()
        self._pool = pebble.ProcessPool(self._count, initializer=_warm_up, context=_process_context())
        self._pool.schedule(os.getpid).result(_WARM_UP_SECONDS)
