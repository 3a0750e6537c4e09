"""How a command hands over a job."""

import abc
import asyncio
import contextlib
from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from bot.budget import GATEWAY_SECONDS, OverBudget, budget

P = ParamSpec("P")
T = TypeVar("T")

JOBS_PER_USER = 3


class WorkersBusy(Exception):
    """Too many jobs are waiting already."""


class UserBusy(WorkersBusy):
    """Too many of this user's own jobs are waiting."""


class WorkerStuck(Exception):
    """The job neither ended nor used any CPU, so it was stopped."""


class _Overruns:
    """Jobs that overrun in the gateway do so one to a turn of the event loop, so that replies go out between them."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None  # that has had one in this turn

    def note(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._loop.call_soon(setattr, self, "_loop", None)

    async def wait(self) -> None:
        while self._loop and self._loop is asyncio.get_running_loop():  # noqa: ASYNC110
            await asyncio.sleep(0)


_overruns = _Overruns()


class Runner(abc.ABC):
    """A job may run several times, so it must have no side effects."""

    seconds_here = GATEWAY_SECONDS

    @abc.abstractmethod
    async def submit(self, job: Callable[[], T], *, is_optional: bool, share: "Share | None" = None) -> T:
        """An optional job, such as a chart, is brief, and is the first to be turned away."""

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Start a job here, on a small budget. If that is spent, start it again in a worker."""
        await _overruns.wait()
        with contextlib.suppress(OverBudget), budget(self.seconds_here):
            return job(*args, **kwargs)
        _overruns.note()
        return await self.send(job, *args, **kwargs)

    async def send(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For a job that is never brief, or that does not call `spend` as it goes."""
        return await self.submit(partial(job, *args, **kwargs), is_optional=False)


class Share(Runner):
    """One user's part of the workers, or that of all background work. Shares take turns at them."""

    def __init__(
        self, workers: Runner, most_jobs: int = JOBS_PER_USER, is_crowded: Callable[[], bool] = lambda: False
    ) -> None:
        self._workers, self._most_jobs, self._is_crowded = workers, most_jobs, is_crowded
        self.jobs: list[object] = []  # in hand, the oldest first
        self.turns = 0  # at workers, since it last had no job

    async def submit(self, job: Callable[[], T], *, is_optional: bool, share: "Share | None" = None) -> T:
        if is_optional and self._is_crowded():  # a worker may be free, but the gateway needs its core
            raise WorkersBusy
        if len(self.jobs) >= self._most_jobs:
            raise UserBusy
        if not self.jobs:
            self.turns = 0
        self.jobs.append(job)
        try:
            return await self._workers.submit(job, is_optional=is_optional, share=self)
        finally:
            self.jobs.remove(job)
