"""Batches of rolls: adding and removing them, with the sums that follow from them."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bot.context import Person, Visit
from bot.fairness.die_store import LoggedDie, just_changed, keep_trail, stored, trail_of
from bot.fairness.reading.batches import Batch, added, subtracted
from bot.fairness.trail import Trail, milestones, trail_through
from bot.reply import Refusal
from bot.storage.records import decoded, encoded
from bot.storage.transaction import ROWS_A_STEP, Transaction

MOST_LOGGED_ROLLS = 100_000_000  # of one die

_PAGE = 500
_PAGE_WITH_ROLLS = 50


class Piece(NamedTuple):
    """A stretch of rolls by which a sheet grew."""

    length: int
    is_leading: bool  # whether it came before all the old rolls


@dataclass(frozen=True)
class Origin:
    """How a batch stands to those before it. Stored as JSON."""

    is_again: bool = False  # it counts even where it repeats them
    sheet: int = 0  # if it is what a sheet grew by, the number of that sheet's first batch
    pieces: tuple[Piece, ...] = ()
    is_short_file: bool = False  # a sheet, though no longer than a handful


_ORDINARY = Origin()


@dataclass(frozen=True)
class LoggedBatch:
    number: int
    user: Person
    logged_at: int
    batch: Batch
    origin: Origin = _ORDINARY

    @property
    def sheet(self) -> int:
        return self.origin.sheet or self.number


@dataclass(frozen=True)
class Removal:
    """A batch to take out, and the trail without it, worked out for the die as it then was."""

    die: LoggedDie
    entry: LoggedBatch
    trail: Trail


def add(
    visit: Visit, die: LoggedDie, user: Person, batch: Batch, origin: Origin, logged_at: int | None = None
) -> LoggedDie:
    """Returns the die after this batch, whose number is its `batches_begun`."""
    if die.total + batch.size > MOST_LOGGED_ROLLS:
        raise Refusal(f"That would take the die past {MOST_LOGGED_ROLLS:,} rolls, the limit.")
    after = replace(die, counts=added(die.counts, batch.counts), batches_begun=die.batches_begun + 1)
    visit.transaction.run(
        "INSERT INTO fairness_batches VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(die.id, after.batches_begun, user.id, logged_at or int(time.time())),
        *(batch.size, encoded(batch.counts), batch.rolls, None if origin == _ORDINARY else encoded(origin)),
    )
    _credit(visit.transaction, die.id, user, batch.counts)
    _update(visit, after)
    passed = trail_through(die.counts, batch, die.faces.chances)
    if passed and (trail := trail_of(visit, die)) is not None:
        keep_trail(visit, after, trail + passed)
    return after


def plan_removal(visit: Visit, die: LoggedDie, entry: LoggedBatch) -> Removal:
    if (trail := trail_of(visit, die)) is None:
        trail = whole_trail(visit, die)
    counts = subtracted(die.counts, entry.batch.counts)
    start, later = _trail_since(visit, die, entry.number, counts)
    return Removal(die, entry, [point for point in trail if point[0] <= start] + later)


def whole_trail(visit: Visit, die: LoggedDie) -> Trail:
    return _trail_since(visit, die, 0, die.counts)[1]


def _trail_since(visit: Visit, die: LoggedDie, number: int, at_end: list[int]) -> tuple[int, Trail]:
    """The total before the batches that follow that one, and their trail.

    It walks back from the newest. Only those that pass a milestone need their rolls.
    """
    counts, total, below = np.array(at_end), sum(at_end), die.batches_begun + 1
    trail: Trail = []
    sql = (
        "SELECT number, size, counts FROM fairness_batches WHERE die_id = ? AND number > ? AND number < ?"
        f" ORDER BY number DESC LIMIT {_PAGE}"
    )
    while rows := visit.transaction.rows(sql, die.id, number, below):
        for below, size, own in rows:
            counts -= decoded(own, list[int])
            if milestones(total - size, total) and (passing := numbered(visit, die, below)):
                trail[:0] = trail_through(counts.tolist(), passing.batch, die.faces.chances)
            total -= size
    return total, trail


def remove(visit: Visit, removal: Removal) -> LoggedDie:
    """Batches that were logged since it was planned are added to its trail."""
    die, entry, trail = stored(visit, removal.die), removal.entry, list(removal.trail)
    counts = subtracted(removal.die.counts, entry.batch.counts)
    for newer in since(visit, die, removal.die.batches_begun, _PAGE_WITH_ROLLS):
        trail += trail_through(counts, newer.batch, die.faces.chances)
        counts = added(counts, newer.batch.counts)
    if added(counts, entry.batch.counts) != die.counts:
        raise Refusal(just_changed(die))
    visit.transaction.run(
        "DELETE FROM fairness_batches WHERE die_id = ? AND number = ?", die.id, entry.number
    )
    _credit(visit.transaction, die.id, entry.user, _negated(entry.batch.counts))
    _update(visit, after := replace(die, counts=counts))
    keep_trail(visit, after, trail)
    return after


def handing_over(transaction: Transaction, die_id: int, old: Person, new: Person) -> Iterator[None]:
    """Steps that move one person's batches to another, the oldest first."""
    sql = "SELECT number, counts FROM fairness_batches WHERE user = ? AND die_id = ? ORDER BY number LIMIT ?"
    while rows := transaction.rows(sql, old.id, die_id, ROWS_A_STEP):
        move = "UPDATE fairness_batches SET user = ? WHERE die_id = ? AND number = ?"
        transaction.run_many(move, [(new.id, die_id, row["number"]) for row in rows])
        counts = added(*(decoded(row["counts"], list[int]) for row in rows))
        _credit(transaction, die_id, new, counts)
        _credit(transaction, die_id, old, _negated(counts))
        yield


def numbered(visit: Visit, die: LoggedDie, number: int) -> LoggedBatch | None:
    return next(iter(_entries(visit, die, "AND number = ?", number)), None)


def last_by(visit: Visit, die: LoggedDie, user: Person) -> LoggedBatch | None:
    sql = "SELECT max(number) FROM fairness_batches WHERE user = ? AND die_id = ?"
    return numbered(visit, die, visit.transaction.value(sql, user.id, die.id))


def latest(visit: Visit, die: LoggedDie, count: int, *, rolls_each: int) -> list[LoggedBatch]:
    """The newest first, with no more than the first `rolls_each` of their rolls."""
    rolls = f"substr(rolls, 1, {rolls_each})" if rolls_each else "NULL"
    return _entries(visit, die, "ORDER BY number DESC LIMIT ?", count, rolls=rolls)


def ordered_rolls(visit: Visit, die: LoggedDie) -> int:
    """How many of its rolls were not logged as a tally."""
    return int(
        visit.transaction.value("SELECT total(length(rolls)) FROM fairness_batches WHERE die_id = ?", die.id)
    )


def since(visit: Visit, die: LoggedDie, number: int, count: int) -> list[LoggedBatch]:
    """The first that follow that one."""
    return _entries(visit, die, "AND number > ? ORDER BY number LIMIT ?", number, count)


def in_order(visit: Visit, die: LoggedDie, *, after: int = 0) -> Iterator[LoggedBatch]:
    clause = f"AND number > ? ORDER BY number LIMIT {_PAGE_WITH_ROLLS}"
    while page := _entries(visit, die, clause, after):
        yield from page
        after = page[-1].number


def recent(visit: Visit, die: LoggedDie, up_to: int, count: int, least_size: int) -> list[LoggedBatch]:
    """That many batches up to that number, and that many of at least that size, the oldest first."""
    # The + keeps SQLite walking back from the newest, where the index by size would make it sort them all.
    sql = (
        "SELECT number FROM fairness_batches WHERE die_id = ?1 AND number <= ?2 AND +size >= {}"
        " ORDER BY number DESC LIMIT ?3"
    )
    numbers = f"SELECT * FROM ({sql.format(0)}) UNION SELECT * FROM ({sql.format(least_size)})"
    return _entries(visit, die, f"AND number IN ({numbers}) ORDER BY number", up_to, count)


def has_again_since(visit: Visit, die: LoggedDie, number: int) -> bool:
    sql = "SELECT 1 FROM fairness_batches WHERE die_id = ? AND number > ? AND json_extract(origin, '$.is_again')"
    return bool(visit.transaction.value(f"{sql} LIMIT 1", die.id, number))


def _entries(
    visit: Visit, die: LoggedDie, clause: str, *values: object, rolls: str = "rolls"
) -> list[LoggedBatch]:
    sql = (
        f"SELECT number, user, user_name, logged_at, b.counts, {rolls}, origin"
        f" FROM fairness_batches b CROSS JOIN fairness_contributors USING (die_id, user) WHERE die_id = ? {clause}"
    )
    return [
        LoggedBatch(
            number, Person(user, name), logged_at, Batch(decoded(counts, list[int]), faces), _origin(origin)
        )
        for number, user, name, logged_at, counts, faces, origin in visit.transaction.rows(
            sql, die.id, *values
        )
    ]


def _origin(text: str | None) -> Origin:
    return decoded(text, Origin) if text else _ORDINARY


def _credit(transaction: Transaction, die_id: int, user: Person, change: list[int]) -> None:
    theirs = "FROM fairness_contributors WHERE die_id = ? AND user = ?"
    before = transaction.value(f"SELECT counts {theirs}", die_id, user.id)
    if any(counts := added(decoded(before, list[int]), change) if before else change):
        sql = "REPLACE INTO fairness_contributors VALUES (?, ?, ?, ?)"
        transaction.run(sql, die_id, user.id, user.name, encoded(counts))
    else:
        transaction.run(f"DELETE {theirs}", die_id, user.id)


def _update(visit: Visit, die: LoggedDie) -> None:
    sql = "UPDATE fairness_dice SET counts = ?, batches_begun = ? WHERE id = ?"
    visit.transaction.run(sql, encoded(die.counts), die.batches_begun, die.id)


def _negated(tally: Sequence[int]) -> list[int]:
    return [-count for count in tally]
