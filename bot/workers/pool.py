"""Which job gets which worker.

Nobody knows how long a job is until it has run. So beside the workers that take anything, two spare ones take a
job for a short budget only. One that outlasts it waits for a longer budget, and is out of the way of short jobs.
The spare ones serve whoever has had the fewest turns, and then the newest job, which is the least likely to be long.
"""

import asyncio
import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from bot.budget import GATEWAY_SECONDS, TOO_MUCH_WORK, WORKER_SECONDS
from bot.reply import Refusal
from bot.workers.processes import DRAWING, Worker
from bot.workers.runner import Runner, Share, T, WorkersBusy

BRIEF_SECONDS, MIDDLING_SECONDS = 0.15, 1.5
WAITING_JOBS_PER_WORKER = 16
OPTIONAL_WAIT_SECONDS = 2.0


@dataclass(eq=False)
class _Turn:
    """A job that is waiting for a worker."""

    job: Callable[[], Any]
    share: Share | None
    is_optional: bool
    outlasted: float  # the largest budget that was not enough
    called: asyncio.Future[Worker]
    number: int  # of its job, in the order handed over

    @property
    def rank(self) -> int:
        """The lowest goes first: each share's first job before any second."""
        return self.share.jobs.index(self.job) if self.share else 0


class Workers(Runner):
    def __init__(
        self,
        count: int,
        *,
        seconds_here: float = GATEWAY_SECONDS,
        seconds: float = WORKER_SECONDS,
        preload: str = DRAWING,
    ) -> None:
        """`preload` names a module that each worker has imported before its first job."""
        self.seconds_here, self._seconds = seconds_here, seconds
        self._most_waiting = (count + 1) * WAITING_JOBS_PER_WORKER
        # All are below acknowledging a command, and none so low that a busy host starves it.
        self._all = [Worker(seconds, preload, niceness=9) for _ in range(count)]
        self._all += [
            Worker(MIDDLING_SECONDS, preload, niceness=6),
            Worker(BRIEF_SECONDS, preload, niceness=2),
        ]
        self._busy: dict[Worker, Share | None] = {}
        self._waiting: list[_Turn] = []
        self._numbers = itertools.count()

    async def warm(self) -> None:
        await asyncio.gather(*(worker.run(os.getpid, self._seconds) for worker in self._all))

    async def submit(self, job: Callable[[], T], *, is_optional: bool, share: Share | None = None) -> T:
        outlasted, number = 0.0, next(self._numbers)
        while outlasted < self._seconds:
            called = asyncio.get_running_loop().create_future()
            worker = await self._worker_for(_Turn(job, share, is_optional, outlasted, called, number))
            seconds = self._seconds if is_optional else worker.seconds
            running = asyncio.create_task(worker.run(job, seconds))
            running.add_done_callback(partial(self._release, worker))  # its asker may leave before then
            outcome = await asyncio.shield(running)
            if not outcome.is_over_budget:
                return outcome.settled()
            outlasted = seconds
        raise Refusal(TOO_MUCH_WORK)

    def drop_jobs(self) -> None:
        """Whoever is waiting for a job is told that the workers are busy."""
        while self._waiting:
            self._waiting.pop().called.set_exception(WorkersBusy())
        for worker in self._busy:
            worker.drop_job()

    def close(self) -> None:
        self.drop_jobs()
        for worker in self._all:
            worker.close()

    async def _worker_for(self, turn: _Turn) -> Worker:
        place = turn.rank, turn.is_optional  # so that charts never take other jobs' room
        alike = (each for each in self._waiting if each.outlasted == turn.outlasted)
        ahead = sum((each.rank, each.is_optional) <= place for each in alike)
        if ahead >= self._most_waiting:
            raise WorkersBusy
        self._waiting.append(turn)
        self._call_next()
        try:
            if not turn.called.done():
                await asyncio.wait([turn.called], timeout=OPTIONAL_WAIT_SECONDS if turn.is_optional else None)
        except asyncio.CancelledError:
            if turn.called.done() and not turn.called.exception():
                self._release(turn.called.result())
            raise
        finally:
            if not turn.called.done():
                self._waiting.remove(turn)
        if not turn.called.done():
            raise WorkersBusy
        return turn.called.result()

    def _release(self, worker: Worker, _task: object = None) -> None:
        del self._busy[worker]
        self._call_next()

    def _call_next(self) -> None:
        """The workers with the largest budgets are given out first, so that on a quiet host no job runs twice."""
        for worker in self._all:
            if worker not in self._busy and (turn := self._next_for(worker)):
                self._waiting.remove(turn)
                self._busy[worker] = turn.share
                turn.called.set_result(worker)
                if turn.share:
                    turn.share.turns += 1

    def _next_for(self, worker: Worker) -> _Turn | None:
        suited = (each for each in self._waiting if self._suits(worker, each))
        if worker.seconds == self._seconds:
            return min(suited, key=lambda each: (each.rank, each.is_optional, each.number), default=None)
        return min(
            suited, key=lambda each: (each.share.turns if each.share else 0, -each.number), default=None
        )

    def _suits(self, worker: Worker, turn: _Turn) -> bool:
        """A share holds one worker at a time, apart from the one for brief jobs."""
        if worker.seconds <= turn.outlasted:
            return False
        if worker.seconds == BRIEF_SECONDS or turn.share is None:
            return True
        return not any(
            share is turn.share and held.seconds > BRIEF_SECONDS for held, share in self._busy.items()
        )
