"""Timing that the benchmarks share."""

import gc
import time
from collections.abc import Callable
from typing import Any

import icepool
from icepool.evaluator.multiset_evaluator_base import MultisetEvaluatorBase
from icepool.math import comb_row_cache

_ENOUGH_SECONDS = 1.0
_FEWEST_RUNS, _MOST_RUNS = 2, 200  # the first may have to start a worker


def best_seconds(job: Callable[[], object], before: Callable[[], object] = lambda: None) -> float:
    """The fastest of as many runs as fit in about a second. `before` is not timed."""
    times: list[float] = []
    gc.collect()
    while len(times) < _FEWEST_RUNS or (sum(times) < _ENOUGH_SECONDS and len(times) < _MOST_RUNS):
        before()
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def icepool_seconds(job: Callable[[], object]) -> float:
    """With cold caches, provided that `job` builds its dice afresh."""
    gc.collect()
    evaluators = [each for each in gc.get_objects() if isinstance(each, MultisetEvaluatorBase)]

    def clear_caches() -> None:
        comb_row_cache.clear()
        for evaluator in evaluators:
            vars(evaluator).pop("_cache", None)

    return best_seconds(job, clear_caches)


def die(sides: int) -> Any:
    """icepool.d() is cached, and its dice remember their sums."""
    return icepool.Die(range(1, sides + 1))


def verdict(ratio: float, goal: float) -> str:
    return f"{ratio:,.1f}× (goal {goal:g}: {'met' if ratio >= goal else 'MISSED'})"
