"""How a command hands over a job, and how jobs take turns."""

import abc
import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import ParamSpec, TypeVar

from bot.budget import GATEWAY_SECONDS, OverBudget, budget

P = ParamSpec("P")
T = TypeVar("T")

JOBS_PER_USER = 3
OPTIONAL_WAIT_SECONDS = 2.0


class WorkersBusy(Exception):
    """Too many jobs are waiting already."""


class UserBusy(WorkersBusy):
    """Too many of this user's own jobs are waiting."""


class DeadlinePassed(Exception):
    """The job was stopped at its deadline."""


class JobQueue:
    """Jobs that take turns at a few places. One that cannot wait is turned away with `busy`."""

    def __init__(self, places: int, busy: type[WorkersBusy]) -> None:
        self._free, self._busy = places, busy
        self._needed: deque[asyncio.Future[None]] = deque()
        self._optional: deque[asyncio.Future[None]] = deque()

    @contextlib.asynccontextmanager
    async def turn(
        self, most_waiting: int, seconds: float | None, *, is_optional: bool
    ) -> AsyncIterator[None]:
        """Optional jobs go last, and never take the others' room in the queue."""
        if self._free:
            self._free -= 1
        elif len(self._needed) + (len(self._optional) if is_optional else 0) >= most_waiting:
            raise self._busy
        else:
            await self._wait(self._optional if is_optional else self._needed, seconds)
        try:
            yield
        finally:
            self._pass_on()

    async def _wait(self, line: deque[asyncio.Future[None]], seconds: float | None) -> None:
        line.append(called := asyncio.get_running_loop().create_future())
        try:
            await asyncio.wait([called], timeout=seconds)
        except asyncio.CancelledError:
            if called.done():
                self._pass_on()
            raise
        finally:
            if not called.done():
                line.remove(called)
        if not called.done():
            raise self._busy

    def _pass_on(self) -> None:
        if line := self._needed or self._optional:
            line.popleft().set_result(None)
        else:
            self._free += 1


class Runner(abc.ABC):
    """A job may run twice, so it must have no side effects."""

    seconds_here = GATEWAY_SECONDS

    @abc.abstractmethod
    async def submit(self, job: Callable[[], T], *, is_optional: bool) -> T:
        """An optional job, such as a chart, is the first to be turned away."""

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Start a job here, on a small budget. If that is spent, start it again in a worker."""
        with contextlib.suppress(OverBudget), budget(self.seconds_here):
            return job(*args, **kwargs)
        return await self.send(job, *args, **kwargs)

    async def send(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For a job that is never brief, or that does not call `spend` as it goes."""
        return await self.submit(partial(job, *args, **kwargs), is_optional=False)


class UserQueue(Runner):
    """One user's jobs run one at a time, so that a flood of them leaves a worker free for others."""

    def __init__(self, workers: Runner, is_crowded: Callable[[], bool]) -> None:
        self._workers, self._is_crowded, self._queue = workers, is_crowded, JobQueue(1, UserBusy)

    async def submit(self, job: Callable[[], T], *, is_optional: bool) -> T:
        if is_optional and self._is_crowded():  # a worker may be free, but the gateway needs its core
            raise WorkersBusy
        seconds = OPTIONAL_WAIT_SECONDS if is_optional else None
        async with self._queue.turn(JOBS_PER_USER - 1, seconds, is_optional=is_optional):
            return await self._workers.submit(job, is_optional=is_optional)
