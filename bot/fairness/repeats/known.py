"""What a log already holds, and so which of some rolls are new."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, Self

from bot.budget import spend
from bot.context import Visit
from bot.fairness import batch_store
from bot.fairness.batch_store import LoggedBatch, Origin, Piece
from bot.fairness.die_store import LoggedDie
from bot.fairness.evidence import fair_chances
from bot.fairness.reading.batches import Batch, Faces, subtracted
from bot.fairness.repeats.runs import SHORTEST_REPEAT, Repeated, RollIndex
from bot.fairness.repeats.tallies import LONGEST_HANDFUL, KindOfDoubt, TallyIndex

MOST_COMPARED_ROLLS = 2_000_000  # the newest, by their order; older ones go by their counts
MOST_COMPARED_BATCHES = 10_000
_ONE_CORRECTION = 2  # one count falls, and another rises
_BATCHES_FOR_A_HANDFUL = 50  # handfuls are most of the traffic, so they are spared the whole log


class Overlap(NamedTuple):
    """A batch in two parts. With a `doubt`, this is one of two readings: the other is that all of it is new."""

    new: Batch
    repeated: Batch
    number: int  # of a batch that it repeats, if any
    origin: Origin
    doubt: KindOfDoubt | None
    within: int = 0  # how many of the repeated rolls repeat others of the same export


class Known:
    def __init__(
        self, faces: Faces, ordered_rolls: int, longest_sent: int, others: Sequence[int] = ()
    ) -> None:
        """It will be given that many rolls in order, and asked about batches of up to that length.

        `others` are the counts of the log's batches that it will not be given.
        """
        match = float((fair_chances(faces.sides, faces.chances) ** 2).sum())
        self._too_old = ordered_rolls - MOST_COMPARED_ROLLS
        self._by_order = RollIndex(match, max(1, min(ordered_rolls, MOST_COMPARED_ROLLS) * longest_sent))
        self._by_counts = TallyIndex(list(others) or [0] * faces.sides, match)
        self._sheet_of: dict[int, int] = {}

    @classmethod
    def of_log(cls, visit: Visit, die: LoggedDie, size: int, up_to: int) -> Self:
        """The batches up to that number, as far as a batch of that size is compared with them."""
        count = _BATCHES_FOR_A_HANDFUL if size <= LONGEST_HANDFUL else MOST_COMPARED_BATCHES
        entries = batch_store.recent(visit, die, up_to, count, SHORTEST_REPEAT)
        others = die.counts
        for entry in chain(entries, batch_store.in_order(visit, die, after=up_to)):
            others = subtracted(others, entry.batch.counts)
        known = cls(die.faces, sum(len(each.batch.rolls or b"") for each in entries), size, others)
        for entry in entries:
            known.add(entry)
        return known

    def add(self, entry: LoggedBatch) -> None:
        spend()
        self._sheet_of[entry.number] = entry.sheet
        self._by_counts.add(entry)
        if rolls := entry.batch.rolls:
            self._too_old -= len(rolls)
            if self._too_old < 0:
                self._by_order.add(entry, rolls)

    def pass_over(self, entry: LoggedBatch) -> None:
        """In place of `add`, for a batch that nothing will be compared with."""
        self._too_old -= len(entry.batch.rolls or b"")

    def overlap(self, batch: Batch) -> Overlap | None:
        """None if all of it is new."""
        if not may_repeat(batch):
            return None
        by_order = self._overlap_by_order(batch)
        if by_order and not by_order.new.size and not by_order.doubt:
            return by_order
        by_counts = self._overlap_by_counts(batch, by_order.origin.sheet if by_order else None)
        if not (by_order and by_counts):
            return by_order or by_counts
        if by_order.doubt and by_counts.doubt is KindOfDoubt.GROWN:
            # Rows put in at several places look like changed ones. One changed row is likelier a correction.
            if sum(map(abs, subtracted(by_order.new.counts, by_counts.new.counts))) <= _ONE_CORRECTION:
                return by_order
            return max(by_counts, by_order, key=_repeated_rolls)
        return max(by_order, by_counts, key=_repeated_rolls)

    def _overlap_by_order(self, batch: Batch) -> Overlap | None:
        if batch.rolls is None or len(batch.rolls) < SHORTEST_REPEAT:
            return None
        for rolls in (batch.rolls, batch.rolls[::-1]):  # a sheet may since have been sorted newest first
            if found := self._by_order.find(batch, rolls):
                return self._split_by_order(batch, rolls, found)
        return None

    def _overlap_by_counts(self, batch: Batch, sheet: int | None) -> Overlap | None:
        """If the order has shown which sheet this is, another that merely fits inside it does so by chance."""
        index = self._by_counts
        held = index.same(batch) or index.outgrown(batch) or index.corrected(batch)
        if batch.is_sheet and (inside := index.inside(batch, sheet)):
            held = held if held and sum(held.counts) >= sum(inside.counts) else inside
        if not held:
            return None
        new = Batch(subtracted(batch.counts, held.counts))
        repeated = Batch(held.counts) if new.size else batch
        return Overlap(new, repeated, held.number, Origin(sheet=self._sheet_of[held.number]), held.doubt)

    def _split_by_order(self, batch: Batch, rolls: bytes, found: Repeated) -> Overlap:
        starts = [0, *(each.stop for each in found.new)]
        stops = [*(each.start for each in found.new), len(rolls)]
        new = b"".join(rolls[each] for each in found.new)
        repeated = b"".join(rolls[start:stop] for start, stop in zip(starts, stops, strict=True))
        pieces = tuple(Piece(each.stop - each.start, each.start == 0) for each in found.new)
        sides = len(batch.counts)
        return Overlap(
            Batch.of_rolls(new, sides),
            Batch.of_rolls(repeated, sides),
            found.number,
            Origin(sheet=self._sheet_of[found.number], pieces=pieces),
            KindOfDoubt.CHANGED if found.is_changed else None,
        )


def _repeated_rolls(overlap: Overlap) -> int:
    return overlap.repeated.size


def may_repeat(batch: Batch) -> bool:
    """Two short handfuls that match are two."""
    return batch.size >= SHORTEST_REPEAT or batch.is_export


def overlap_with_log(visit: Visit, die: LoggedDie, batch: Batch, up_to: int) -> Overlap | None:
    if not may_repeat(batch):
        return None
    return Known.of_log(visit, die, batch.size, up_to).overlap(batch)
