"""How a command hands over a job, and how jobs take turns."""

import abc
import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

JOBS_PER_USER = 3
OPTIONAL_WAIT_SECONDS = 2.0
_BRIEF_SECONDS = 0.03


class WorkersBusy(Exception):
    """Too many jobs are waiting already."""


class UserBusy(WorkersBusy):
    """Too many of this user's own jobs are waiting."""


class DeadlinePassed(Exception):
    """The job was stopped at its deadline."""


class JobQueue:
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


class UserQueue(Runner):
    """One user's jobs run one at a time, so that a flood of them leaves a worker free for others."""

    def __init__(self, workers: Runner) -> None:
        self._workers, self._queue = workers, JobQueue(1, UserBusy)

    async def submit(self, job: Callable[[], T], *, is_optional: bool) -> T:
        async with self._queue.turn(JOBS_PER_USER, OPTIONAL_WAIT_SECONDS if is_optional else None):
            return await self._workers.submit(job, is_optional=is_optional)
