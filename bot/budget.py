"""A job's allowance of work, charged while it works.

What a job has spent is read from the clock, so no estimate can hide it. A loop calls `spend()` as it goes.
A step that cannot be interrupted, such as one call into numpy, gives its rough length first.
"""

import threading
import time
from collections.abc import Callable
from typing import Self, TypeVar

from bot.reply import Refusal

T = TypeVar("T")

GATEWAY_SECONDS = 0.01
WORKER_SECONDS = 15.0
_UNCLOCKED_SECONDS = 0.002
TOO_MUCH_WORK = "That would take too long: it is over the limit on work. Try something smaller."


class OverBudget(BaseException):
    """It names its budget, if that is known. It is no Exception, so that no job can swallow it."""


class _Budget:
    def __init__(self, seconds: float, clock: Callable[[], float] | None) -> None:
        self.left, self.clock = seconds, clock
        self._wall_started = time.perf_counter()
        self._started: float | None = (
            None  # reading the CPU's clock is a system call, which most jobs are spared
        )

    def __enter__(self) -> Self:
        self._depth = len(_in_force.budgets)
        _in_force.budgets.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        del _in_force.budgets[self._depth :]  # with any inner one that a worker's timer kept from ending

    def has_room(self, seconds: float) -> bool:
        if self.clock is None:
            return seconds <= self.left
        room, passed = self.left - seconds, time.perf_counter() - self._wall_started
        if self._started is None and passed > _UNCLOCKED_SECONDS:
            self._started = self.clock() - _UNCLOCKED_SECONDS
        # No clock runs faster than the wall's, which is by far the cheapest to read.
        return passed < room or (self._started is not None and self.clock() - self._started < room)


class _InForce(threading.local):
    def __init__(self) -> None:
        self.budgets: list[_Budget] = []


_in_force = _InForce()


def budget(seconds: float, clock: Callable[[], float] | None = time.thread_time) -> _Budget:
    """Never await inside. With no clock, only the lengths given to `spend` count, so every host agrees."""
    return _Budget(seconds, clock)


def spend(seconds: float = 0.0) -> None:
    """Call it before a step, with the step's rough length if that can pass a millisecond."""
    foresee(seconds)
    for each in _in_force.budgets:
        if each.clock is None:
            each.left -= seconds


def foresee(seconds: float) -> None:
    """Stop now, unless there is room for steps that will take at least this long."""
    if seconds > WORKER_SECONDS:
        raise Refusal(TOO_MUCH_WORK)
    for each in reversed(_in_force.budgets):
        if not each.has_room(seconds):
            raise OverBudget(each)


def within_reach(
    seconds: float, job: Callable[[], T], clock: Callable[[], float] | None = time.thread_time
) -> T | None:
    """None if the job spends this budget of its own. One around it still stops the caller."""
    try:
        with budget(seconds, clock) as own:
            return job()
    except OverBudget as error:
        if own not in error.args:
            raise
        return None


def is_spent() -> bool:
    return not all(each.has_room(0) for each in _in_force.budgets)


def check_size(count: int, most: int, things: str) -> None:
    """Before allocating."""
    if count > most:
        raise Refusal(f"That has too many {things} for exact odds: the limit is {most:,}.")
