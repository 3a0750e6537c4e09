"""A job's allowance of work, charged while it works.

What a job has spent is read from the clock, so no estimate can hide it. A loop calls `spend()` as it goes.
A step that cannot be interrupted, such as one call into numpy, gives its rough length first.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bot.reply import Refusal

GATEWAY_SECONDS = 0.01
WORKER_SECONDS = 15.0
TOO_MUCH_WORK = "That would take too long: it is over the limit on work. Try something smaller."


class OverBudget(BaseException):
    """Not an Exception, so that no job's own error handling can swallow it."""


@dataclass
class _Budget:
    seconds: float
    clock: Callable[[], float]
    started: float
    announced: float = 0.0


_budgets: list[_Budget] = []


@contextmanager
def budget(seconds: float, clock: Callable[[], float] = time.thread_time) -> Iterator[None]:
    """Never await inside. With a clock that stands still, only the announced steps count."""
    _budgets.append(_Budget(seconds, clock, clock()))
    try:
        yield
    finally:
        _budgets.pop()


def spend(seconds: float = 0.0) -> None:
    """Call it before a step, with the step's rough length if that can pass a millisecond."""
    foresee(seconds)
    for each in _budgets:
        each.announced += seconds


def foresee(seconds: float) -> None:
    """Stop now, unless there is room for steps that will take at least this long."""
    if seconds > WORKER_SECONDS:
        raise Refusal(TOO_MUCH_WORK)
    for each in _budgets:
        if max(each.clock() - each.started, each.announced) + seconds > each.seconds:
            raise OverBudget
