"""Batches of rolls: adding and removing them, with the sums that follow from them."""

import json
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bot.context import Person
from bot.fairness.die_store import LoggedDie, trail_of
from bot.fairness.evidence import Trail, log_evidence, milestones, trail_through
from bot.fairness.reading.batches import Batch
from bot.reply import Refusal
from bot.storage.database import StoredRow, Transaction
from bot.storage.records import encoded

MOST_LOGGED_ROLLS = 100_000_000  # of one die

_SHORTEST_REPEAT = 8
_LOG_UNLIKELY = math.log(1e6)
_SELECT = (
    "SELECT number, user, user_name, logged_at, b.counts, rolls"
    " FROM fairness_batches b JOIN fairness_contributors USING (die_id, user) WHERE die_id = ?"
)


@dataclass(frozen=True)
class LoggedBatch:
    number: int
    user: Person
    logged_at: int
    batch: Batch


async def add(transaction: Transaction, die: LoggedDie, user: Person, batch: Batch) -> tuple[LoggedDie, int]:
    """The die after this batch, and the batch's number."""
    if die.total + batch.size > MOST_LOGGED_ROLLS:
        raise Refusal(f"That would take the die past {MOST_LOGGED_ROLLS:,} rolls, the limit.")
    (row,) = await transaction.rows("SELECT batches_begun + 1 FROM fairness_dice WHERE id = ?", die.id)
    await transaction.run("UPDATE fairness_dice SET batches_begun = ? WHERE id = ?", row[0], die.id)
    await transaction.run(
        "INSERT INTO fairness_batches VALUES (?, ?, ?, ?, ?, ?, ?)",
        *(die.id, row[0], user.id, int(time.time()), batch.size, encoded(batch.counts), batch.rolls),
    )
    await _credit(transaction, die, user, batch.counts)
    return await _rewritten(transaction, die, die.counts, [batch]), row[0]


async def remove(transaction: Transaction, die: LoggedDie, entry: LoggedBatch) -> LoggedDie:
    later = [
        each.batch
        for each in await _entries(transaction, die, "AND number > ? ORDER BY number", entry.number)
    ]
    before = np.subtract(die.counts, np.sum([each.counts for each in (entry.batch, *later)], axis=0))
    await transaction.run(
        "DELETE FROM fairness_batches WHERE die_id = ? AND number = ?", die.id, entry.number
    )
    await _credit(transaction, die, entry.user, [-count for count in entry.batch.counts])
    return await _rewritten(transaction, die, before.tolist(), later)


async def numbered(transaction: Transaction, die: LoggedDie, number: int) -> LoggedBatch | None:
    return await _first(transaction, die, "AND number = ?", number)


async def last_by(transaction: Transaction, die: LoggedDie, user: Person) -> LoggedBatch | None:
    return await _first(transaction, die, "AND user = ? ORDER BY number DESC LIMIT 1", user.id)


async def latest(transaction: Transaction, die: LoggedDie, count: int) -> list[LoggedBatch]:
    """The newest first."""
    return await _entries(transaction, die, "ORDER BY number DESC LIMIT ?", count)


async def twin_of(transaction: Transaction, die: LoggedDie, batch: Batch) -> LoggedBatch | None:
    """An earlier batch just like this one, if it is too long for that to be chance."""
    if batch.size < _SHORTEST_REPEAT or batch.size * math.log(die.faces.sides) < _LOG_UNLIKELY:
        return None
    same = "AND size = ? AND b.counts = ? AND coalesce(rolls = ?, 1) ORDER BY number DESC LIMIT 1"
    return await _first(transaction, die, same, batch.size, encoded(batch.counts), batch.rolls)


async def _first(
    transaction: Transaction, die: LoggedDie, clause: str, *values: object
) -> LoggedBatch | None:
    return next(iter(await _entries(transaction, die, clause, *values)), None)


async def _entries(
    transaction: Transaction, die: LoggedDie, clause: str, *values: object
) -> list[LoggedBatch]:
    return list(map(_entry, await transaction.rows(f"{_SELECT} {clause}", die.id, *values)))


def _entry(row: StoredRow) -> LoggedBatch:
    user = Person(row["user"], row["user_name"])
    return LoggedBatch(row["number"], user, row["logged_at"], Batch(json.loads(row["counts"]), row["rolls"]))


async def _credit(transaction: Transaction, die: LoggedDie, user: Person, change: Sequence[int]) -> None:
    theirs = "FROM fairness_contributors WHERE die_id = ? AND user = ?"
    row = await transaction.row(f"SELECT counts {theirs}", die.id, user.id)
    if any(counts := np.add(json.loads(row["counts"]) if row else 0, change).tolist()):
        sql = "REPLACE INTO fairness_contributors VALUES (?, ?, ?, ?)"
        await transaction.run(sql, die.id, user.id, user.name, encoded(counts))
    else:
        await transaction.run(f"DELETE {theirs}", die.id, user.id)


async def _rewritten(
    transaction: Transaction, die: LoggedDie, before: Sequence[int], batches: Sequence[Batch]
) -> LoggedDie:
    """Store the die as `before` followed by these batches."""
    counts, start = np.array(before), sum(before)
    trail = [point for point in await trail_of(transaction, die) if point[0] <= start]
    for batch in batches:
        trail += _trail_of_batch(counts, batch)
        counts += batch.counts
    sql = "UPDATE fairness_dice SET counts = ?, trail = ? WHERE id = ?"
    await transaction.run(sql, encoded(counts.tolist()), encoded(trail), die.id)
    return replace(die, counts=counts.tolist())


def _trail_of_batch(before: np.typing.NDArray[np.int64], batch: Batch) -> Trail:
    if batch.rolls is not None:
        return trail_through(before, np.frombuffer(batch.rolls, np.uint8))
    # A tally has no order, so only its end is known.
    start, end = int(before.sum()), int(before.sum()) + batch.size
    return [(end, round(float(log_evidence(before + batch.counts)), 3))] if milestones(start, end) else []
