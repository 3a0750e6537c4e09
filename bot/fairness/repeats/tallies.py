"""Finding rolls that are already logged by their counts, where their order is lost or has changed."""

import math
import operator
from collections import Counter
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from scipy.special import bdtrc

from bot.budget import spend
from bot.fairness.batch_store import LoggedBatch
from bot.fairness.reading.batches import Batch, added
from bot.fairness.repeats.runs import SHORTEST_REPEAT

LONGEST_HANDFUL = 50

_SHORTEST_IN_DOUBT = 20
_SHEETS_TRIED = 20
_MOST_CORRECTED = 3
_UNLIKELY, _WORTH_ASKING = 1e-4, 1e-2
_MOST_GROWTH = 4  # times its size, for a sheet that has also changed between a list and a tally


class KindOfDoubt(Enum):
    CHANGED = auto()
    GROWN = auto()
    SAME_COUNTS = auto()


class Held(NamedTuple):
    """Counts that were sent, and that the log has or may have."""

    counts: list[int]
    number: int  # of the last batch that holds them
    doubt: KindOfDoubt | None


class _Sheet(NamedTuple):
    """A batch, with those by which it grew."""

    counts: list[int]
    size: int
    number: int  # of the last
    is_tally: bool
    first_rolls: bytes | None
    has_grown: bool = False


class TallyIndex:
    def __init__(self, earlier: list[int], fair_match: float) -> None:
        """`earlier` are the counts that the log had before the first batch to be added."""
        self._fair_match = fair_match
        self._sheets: dict[int, _Sheet] = {}  # the one that grew last comes last
        self._uploaded: set[int] = set()  # those of them that came as a file or a long paste
        self._whole = _Sheet(earlier, sum(earlier), 0, False, None)
        # By the hash of its counts, each batch, sheet and export that there has been: its number, and if it is a tally.
        self._seen: dict[int, tuple[int, bool]] = {}
        self._sizes: Counter[int] = Counter()

    def add(self, entry: LoggedBatch) -> None:
        batch = entry.batch
        sheet = own = _Sheet(batch.counts, batch.size, entry.number, _has_no_order(batch), batch.rolls)
        if earlier := self._sheets.pop(entry.sheet, None):
            sheet = _joined(earlier, own)._replace(first_rolls=earlier.first_rolls, has_grown=True)
        if batch.size > LONGEST_HANDFUL or (entry.origin.is_short_file and sheet.size >= SHORTEST_REPEAT):
            self._uploaded.add(entry.sheet)
        if sheet.size >= _SHORTEST_IN_DOUBT or entry.origin.sheet or entry.sheet in self._uploaded:
            self._sheets[entry.sheet] = sheet
        self._whole = _joined(self._whole, own)
        self._sizes[own.size] += 1
        for each in (own, sheet, self._whole):
            self._seen[hash(tuple(each.counts))] = each.number, each.is_tally

    def same(self, batch: Batch) -> Held | None:
        """If the log has just these counts, and that is more than chance."""
        if not (seen := self._seen.get(hash(tuple(batch.counts)))):
            return None
        number, was_tally = seen
        is_unlikely = math.exp(_log_chance_of(batch.counts)) * max(1, self._sizes[batch.size]) < _UNLIKELY
        is_tally = was_tally or _has_no_order(batch)
        if batch.is_export or (is_tally and is_unlikely):
            return Held(batch.counts, number, None)
        if batch.size >= _SHORTEST_IN_DOUBT and (is_tally or is_unlikely):
            return Held(batch.counts, number, KindOfDoubt.SAME_COUNTS)
        return None

    def outgrown(self, batch: Batch) -> Held | None:
        """The largest sheet that this may have grown from. Counts alone can never make that sure."""
        if (size := batch.size) <= _SHORTEST_IN_DOUBT:
            return None
        smaller = [
            each for each in islice(reversed(self._sheets.values()), _SHEETS_TRIED) if each.size < size
        ]
        sheets = [*sorted(smaller, key=lambda each: -each.size), self._whole]
        if batch.is_export:
            sheets.insert(0, self._whole)
        for sheet in sheets:
            is_inside = all(map(operator.le, sheet.counts, batch.counts))
            if is_inside and _SHORTEST_IN_DOUBT <= sheet.size < size and self._may_have_grown(sheet, batch):
                return Held(sheet.counts, sheet.number, KindOfDoubt.GROWN)
        return None

    def inside(self, batch: Batch, only: int | None) -> Held | None:
        """The largest uploaded sheet, or only that one, whose counts fit in this.

        Fresh rolls often hold one too. But a question costs a tap, and a double count a false verdict.
        """
        spend(len(self._uploaded) * len(batch.counts) * 2e-7)
        sheets = (self._sheets[each] for each in self._uploaded if only in (None, each))
        fitting = (each for each in sheets if _fits(each, batch))
        if not (sheet := max(fitting, key=lambda each: (each.size, each.number), default=None)):
            return None
        if sheet.counts == batch.counts:
            return Held(sheet.counts, sheet.number, KindOfDoubt.SAME_COUNTS)
        doubt = KindOfDoubt.GROWN if sheet.size < batch.size else KindOfDoubt.CHANGED
        return Held(list(map(min, sheet.counts, batch.counts)), sheet.number, doubt)

    def corrected(self, batch: Batch) -> Held | None:
        """A tally that is too near to an earlier one for chance, though some count has fallen."""
        if batch.size < _SHORTEST_IN_DOUBT or batch.rolls is not None:
            return None
        sheets = list(islice(reversed(self._sheets.values()), _SHEETS_TRIED))
        for sheet in sheets:
            if _log_chance_of_nearness(sheet.counts, batch.counts) < math.log(_WORTH_ASKING / len(sheets)):
                if batch.size <= sheet.size:
                    return Held(batch.counts, sheet.number, KindOfDoubt.CHANGED)
                return Held(list(map(min, sheet.counts, batch.counts)), sheet.number, KindOfDoubt.CHANGED)
        return None

    def _may_have_grown(self, sheet: _Sheet, batch: Batch) -> bool:
        is_tally = _has_no_order(batch)
        if sheet.is_tally and (is_tally or sheet.has_grown):
            return True
        if sheet.is_tally or is_tally:
            return batch.size <= _MOST_GROWTH * sheet.size
        # A new column, or a section for each player, puts new rolls between the old ones, which keep their order.
        if sheet.first_rolls and batch.rolls and _is_spread_through(sheet.first_rolls, batch.rolls):
            match = max(self._fair_match, sum((count / batch.size) ** 2 for count in batch.counts))
            if bdtrc(len(sheet.first_rolls) - 1, batch.size, match) < _UNLIKELY:
                return True
        return _log_chance_of_nearness(sheet.counts, batch.counts) < math.log(_UNLIKELY)


def _fits(sheet: _Sheet, batch: Batch) -> bool:
    """The log keeps a corrected row as it first was, so a sheet that is sent again and again may lack a few."""
    lacking = sheet.size - sum(map(min, sheet.counts, batch.counts))
    return lacking <= (_MOST_CORRECTED if sheet.has_grown else 0)


def _joined(first: _Sheet, second: _Sheet) -> _Sheet:
    counts = added(first.counts, second.counts)
    return _Sheet(counts, first.size + second.size, second.number, first.is_tally or second.is_tally, None)


def _has_no_order(batch: Batch) -> bool:
    """Rolls that were sorted say no more than their tally."""
    if (rolls := batch.rolls) is None:
        return True
    if len(rolls) < _SHORTEST_IN_DOUBT:
        return False
    return all(map(operator.le, rolls, rolls[1:])) or all(map(operator.ge, rolls, rolls[1:]))


def _log_chance_of(counts: list[int]) -> float:
    """On the die that makes them likeliest."""
    size = sum(counts)
    logs = (count * math.log(count / size) - math.lgamma(count + 1) for count in counts if count)
    return math.lgamma(size + 1) + sum(logs)


def _log_chance_of_nearness(old: list[int], new: list[int]) -> float:
    """That fresh rolls come as near to the old counts: one tally's chance, times how many are that near."""
    shared = list(map(min, old, new))
    gaps, size = len(old) - 1, sum(shared)
    ways = math.comb(sum(old) - size + gaps, gaps) * math.comb(sum(new) - size + gaps, gaps)
    return _log_chance_of(shared) + math.log(ways)


def _is_spread_through(old: bytes, sent: bytes) -> bool:
    spend(len(sent) * 3e-8)
    rest = iter(sent)
    return all(roll in rest for roll in old)
