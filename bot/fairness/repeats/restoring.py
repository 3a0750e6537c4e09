"""Bringing back a batch that was taken back. Its rolls may have been sent again since."""

import operator
from dataclasses import dataclass, replace
from functools import partial

from bot.context import Change, Visit
from bot.fairness import batch_store, die_store
from bot.fairness.batch_store import LoggedBatch, Origin
from bot.fairness.die_store import LoggedDie
from bot.fairness.reading.batches import Batch
from bot.fairness.repeats.known import may_repeat, overlap_with_log
from bot.fairness.repeats.tallies import KindOfDoubt
from bot.reply import Refusal
from bot.storage.records import decoded


@dataclass(frozen=True)
class TakenBack(LoggedBatch):
    """Stored as JSON, for `/undelete`."""

    batches_begun: int = 0  # when it was taken back


def plan_restoring(visit: Visit, die_id: int, content: str) -> Change[int]:
    """The change logs it as the die's newest, and returns how many of its rolls were there already."""
    die, entry = die_store.with_id(visit, die_id), decoded(content, TakenBack)
    new, origin = entry.batch, replace(entry.origin, sheet=entry.sheet)
    if may_repeat(entry.batch) and not origin.is_again:
        overlap = overlap_with_log(visit, die, entry.batch, die.batches_begun)
        if overlap and overlap.doubt in (None, KindOfDoubt.CHANGED):
            new, origin = overlap.new, overlap.origin
        else:
            _check_no_tally_holds(visit, die, entry)
    if not new.size:
        raise Refusal("All of that batch's rolls are in the log already.", "/fairness list")
    return partial(_restore, die, entry, new, origin)


def _check_no_tally_holds(visit: Visit, die: LoggedDie, entry: TakenBack) -> None:
    since = max(entry.number, entry.batches_begun)
    for newer in batch_store.in_order(visit, die, after=since):
        is_tally = newer.batch.rolls is None or entry.batch.rolls is None
        is_inside = all(map(operator.le, entry.batch.counts, newer.batch.counts))
        if is_tally and is_inside and not newer.origin.is_again:
            raise Refusal(
                f"Batch {newer.number:,}, which was logged since, may include those rolls."
                " If it does not, take it back, bring this one back, and log it with `again:true`.",
                "/fairness list",
            )


def _restore(die: LoggedDie, entry: TakenBack, new: Batch, origin: Origin, visit: Visit) -> int:
    if die_store.with_id(visit, die.id) != die:
        raise Refusal(die_store.just_changed(die))
    batch_store.add(visit, die, entry.user, new, origin, entry.logged_at)
    return entry.batch.size - new.size
