"""How a die's evidence has grown: its value at totals that lie further and further apart."""

import bisect
import itertools
from collections.abc import Sequence

import numpy as np

from bot.fairness.evidence import log_evidence
from bot.fairness.reading.batches import Batch

Trail = list[tuple[int, float]]  # the log evidence after so many rolls

TRAIL_METHOD = 3  # raise it when the evidence changes, and each stored trail is worked out again

# Totals 5% apart, to past 10^10: the trail of a million rolls is hardly longer than that of a thousand.
_MILESTONES = list(itertools.accumulate(range(450), lambda total, _: total + 1 + total // 20, initial=1))


def milestones(after: int, up_to: int) -> list[int]:
    return _MILESTONES[bisect.bisect(_MILESTONES, after) : bisect.bisect(_MILESTONES, up_to)]


def trail_through(before: Sequence[int], batch: Batch, chances: Sequence[float] | None) -> Trail:
    """The evidence at each milestone that a batch passes. A tally has no order, so only its end counts."""
    start = sum(before)
    if not (passed := milestones(start, start + batch.size)):
        return []
    if batch.rolls is None:
        passed, added = [start + batch.size], np.array([batch.counts])
    else:
        parts = np.split(np.frombuffer(batch.rolls, np.uint8), [total - start for total in passed])[:-1]
        added = np.cumsum([np.bincount(part, minlength=len(before) + 1)[1:] for part in parts], axis=0)
    return list(zip(passed, log_evidence(added + before, chances).round(3).tolist(), strict=True))
