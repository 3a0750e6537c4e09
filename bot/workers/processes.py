"""One warm worker process. Each has its own pipe, so one's death harms no other."""

import asyncio
import contextlib
import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, cast

import psutil

from bot.budget import OverBudget, budget
from bot.reply import Refusal
from bot.workers.runner import T, WorkersBusy, WorkerStuck

DRAWING = "bot.render.drawing"  # by name, so that this process never loads matplotlib
STUCK_SECONDS = 60.0
_WATCH_SECONDS = 0.05
_OVERRUN_SECONDS, _OVERRUN_SHARE = (
    0.1,
    0.3,
)  # allowed past a budget, for a step to end and its result to be sent
_RETIRED_AT_MB = 120  # a process keeps much of what a large job took, and the next would add to that
_ROOM_TO_GROW_MB = 30  # where a fresh one is near that size, it would otherwise be replaced after every job
_WARM_UP_SECONDS = 120.0  # the first start on a host builds matplotlib's font cache


@dataclass
class JobEnd(Generic[T]):
    result: T | None = None
    refusal: Refusal | None = None
    is_over_budget: bool = False
    # Of the process, so far.
    peak_mb: float = 0.0
    cpu_seconds: float = 0.0

    def settled(self) -> T:
        if self.refusal:
            raise self.refusal
        return cast(T, self.result)


class Worker:
    """It starts at its first job, and again after it has died, been stopped or grown."""

    def __init__(self, seconds: float, preload: str, niceness: int) -> None:
        self.seconds = seconds  # of CPU, for each job
        self._preload, self._niceness = preload, niceness
        self._executor: ProcessPoolExecutor | None = None
        self._pid, self._fresh_mb, self._cpu_seconds = 0, 0.0, 0.0
        self._clearing_up: threading.Thread | None = None
        self._is_job_dropped = False

    async def run(self, job: Callable[[], T], seconds: float) -> JobEnd[T]:
        """If the process dies, the job has one more try."""
        self._is_job_dropped = False
        try:
            return await self._run(job, seconds)
        except BrokenProcessPool:
            if self._is_job_dropped:
                raise WorkersBusy from None
        return await self._run(job, seconds)

    async def _run(self, job: Callable[[], T], seconds: float) -> JobEnd[T]:
        try:
            executor = self._executor or await self._start()
            outcome = await self._watched(
                asyncio.wrap_future(executor.submit(_within_budget, job, seconds)), seconds
            )
        except (BrokenProcessPool, WorkerStuck, asyncio.CancelledError):
            self.stop()
            raise
        return self._noted(outcome)

    async def _start(self) -> ProcessPoolExecutor:
        self._executor = executor = ProcessPoolExecutor(
            1, _process_context(self._preload), _set_up_worker, (self._preload, self._niceness)
        )
        started = await asyncio.to_thread(executor.submit, _within_budget, os.getpid, self.seconds)
        try:
            first = await asyncio.wait_for(asyncio.wrap_future(started), _WARM_UP_SECONDS)
        except TimeoutError:
            raise WorkerStuck from None
        self._pid, self._fresh_mb, self._cpu_seconds = first.settled(), first.peak_mb, first.cpu_seconds
        return executor

    async def _watched(self, running: asyncio.Future[JobEnd[T]], seconds: float) -> JobEnd[T]:
        """A job stops itself when its budget is spent. This is for one that cannot, deep in a library."""
        limit = self._cpu_seconds + seconds * (1 + _OVERRUN_SHARE) + _OVERRUN_SECONDS
        idle_seconds = 0.0  # counted in looks, so that a host that was frozen does not make a job seem stuck
        try:
            while not (await asyncio.wait([running], timeout=_WATCH_SECONDS))[0]:
                before = self._cpu_seconds
                with contextlib.suppress(psutil.Error):  # the executor will report its death
                    self._cpu_seconds = sum(psutil.Process(self._pid).cpu_times()[:2])
                if self._cpu_seconds > limit:
                    self.stop()
                    return JobEnd(is_over_budget=True)
                idle_seconds = idle_seconds + _WATCH_SECONDS if self._cpu_seconds == before else 0
                if idle_seconds > STUCK_SECONDS:
                    raise WorkerStuck
            return running.result()
        finally:
            running.cancel()

    def _noted(self, outcome: JobEnd[T]) -> JobEnd[T]:
        self._cpu_seconds = outcome.cpu_seconds
        if outcome.peak_mb > max(_RETIRED_AT_MB, self._fresh_mb + _ROOM_TO_GROW_MB):
            self.stop()
        return outcome

    def drop_job(self) -> None:
        self._is_job_dropped = True
        self.stop()

    def stop(self) -> None:
        for process in multiprocessing.active_children():
            if process.pid == self._pid:
                process.kill()
        if self._executor is not None:
            self._clearing_up = threading.Thread(target=partial(self._executor.shutdown, cancel_futures=True))
            self._clearing_up.start()
        self._executor, self._pid = None, 0

    def close(self) -> None:
        """An executor that is still closing its pipes when Python exits can make it print a traceback."""
        self.stop()
        if self._clearing_up:
            self._clearing_up.join()


def _within_budget(job: Callable[[], T], seconds: float) -> JobEnd[T]:
    outcome: JobEnd[T] = JobEnd()
    try:
        with budget(seconds), _interrupted_after(seconds + _OVERRUN_SECONDS / 2):
            outcome.result = job()
    except Refusal as refusal:
        outcome.refusal = refusal
    except OverBudget:
        outcome.is_over_budget = True
    outcome.peak_mb, outcome.cpu_seconds = _peak_mb(), time.process_time()
    return outcome


def _peak_mb() -> float:
    if sys.platform == "win32":
        return 0.0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


@contextlib.contextmanager
def _interrupted_after(seconds: float) -> Iterator[None]:
    """For a library's code, which never calls `spend`. Windows has no such timer, and relies on the watch."""
    if sys.platform == "win32":
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _interrupt(*_: object) -> None:
    raise OverBudget


def _set_up_worker(preload: str, niceness: int) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Ctrl+C reaches the whole group, and the bot has work to finish.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    importlib.import_module(preload)
    importlib.import_module(DRAWING).warm_up()
    gc.freeze()  # so that later collections have little to look at
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    else:
        signal.signal(signal.SIGPROF, _interrupt)
        os.nice(niceness)


def _exit_with_parent() -> None:
    """A parent that is killed outright cannot stop its workers."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _process_context(preload: str) -> Any:
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([preload])
    return context
