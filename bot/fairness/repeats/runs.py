"""Finding rolls that are already logged by their order: a long enough run does not come twice by chance."""

import bisect
import math
import operator
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bot.budget import spend
from bot.fairness.batch_store import LoggedBatch, Piece
from bot.fairness.reading.batches import Batch

SHORTEST_REPEAT = 8

_LOG_SURE = math.log(1e6)  # the odds against chance, for a run that is found anywhere
_LOG_LIKELY = math.log(1e3)  # and for a few more rolls right beside one
_LONGEST_SEED = 64
_ADDITIONS_TRIED = 1000
_SECONDS_TO_INDEX_A_ROLL = 5e-8
_NEW, _KNOWN = b"\0", b"\1"


class SharedRun(NamedTuple):
    """Rolls that were sent, and where they start in the log."""

    start: int
    stop: int
    logged_start: int

    @property
    def logged_stop(self) -> int:
        return self.logged_start + self.stop - self.start


class Repeated(NamedTuple):
    new: list[slice]  # of the rolls that were sent
    number: int  # of a batch that holds some of the others
    is_changed: bool  # whether they also differ from that batch, as after a correction


class _Addition(NamedTuple):
    logged_start: int
    piece: Piece


class RollIndex:
    """A log's rolls end to end, in pieces: a batch, or a stretch by which a sheet grew."""

    def __init__(self, fair_match: float, pairs: int) -> None:
        """`fair_match` is the chance that two rolls are equal; about `pairs` of them will be compared."""
        self._fair_match = fair_match
        # Any run of twice a seed's length holds a whole seed, wherever it starts.
        self._seed_length = min(_LONGEST_SEED, _length_for(_LOG_SURE + math.log(pairs), fair_match) // 2)
        self._seeds: dict[bytes, int] = {}
        self._rolls = bytearray()
        self._edges, self._numbers = [0], list[int]()
        self._starts_of_batches: dict[bytes, int] = {}
        self._additions: list[_Addition] = []
        self._short_batches: dict[int, bytes] = {}  # by number
        self._short_beginnings: dict[int, bytes] = {}  # those of them that have grown

    def add(self, entry: LoggedBatch, rolls: bytes) -> None:
        spend(len(rolls) * _SECONDS_TO_INDEX_A_ROLL)
        start, step = len(self._rolls), self._seed_length
        self._rolls += rolls
        self._starts_of_batches[rolls] = start
        for place in range(start - start % step, len(self._rolls) - step + 1, step):
            self._seeds[bytes(self._rolls[place : place + step])] = place
        if SHORTEST_REPEAT <= len(rolls) <= _LONGEST_SEED:
            self._short_batches[entry.number] = rolls
        if beginning := self._short_batches.get(entry.origin.sheet):
            self._short_beginnings[entry.sheet] = beginning
        for piece in entry.origin.pieces:
            self._additions.append(_Addition(self._edges[-1], piece))
            self._end_piece(entry.number, piece.length)
        if not entry.origin.pieces:
            self._end_piece(entry.number, len(rolls))

    def find(self, batch: Batch, sent: bytes) -> Repeated | None:
        """Which of a batch's rolls are new, if some are not."""
        if not self._rolls:
            return None
        match = max(self._fair_match, _own_match(batch, sent))
        sure = max(SHORTEST_REPEAT, _length_for(_LOG_SURE + math.log(len(sent) * len(self._rolls)), match))
        runs = [
            *self._batches_at_the_ends(sent, match, 2 * sure),
            *self._beginnings(sent, match),
            *self._runs(sent, sure, likely=_length_for(_LOG_LIKELY, match)),
        ]
        if not runs:
            return None
        longest = max(runs, key=lambda run: run.stop - run.start)
        number = self._number_at((longest.logged_start + longest.logged_stop) // 2)
        if longest.stop - longest.start == len(sent):
            return Repeated([], number, is_changed=False)
        marks, logged_marks = bytearray(len(sent)), bytearray(len(self._rolls))
        for found in runs:
            run = _unclaimed(found, logged_marks, sure)
            _mark(marks, run.start, run.stop)
            _mark(logged_marks, run.logged_start, run.logged_stop)
        self._mark_additions(sent, marks, logged_marks)
        changed = [each for run in runs for each in self._mark_changes(run, marks, logged_marks)]
        if changed and sent not in self._rolls:  # a log that repeats itself can mislead the search
            return Repeated(_unmarked(marks), changed[0], is_changed=True)
        return Repeated(_unmarked(marks), number, is_changed=False)

    def _end_piece(self, number: int, length: int) -> None:
        self._edges.append(self._edges[-1] + length)
        self._numbers.append(number)

    def _number_at(self, place: int) -> int:
        return self._numbers[bisect.bisect(self._edges, place) - 1]

    def _batches_at_the_ends(self, sent: bytes, match: float, longest: int) -> Iterator[SharedRun]:
        """A whole batch at either end has few places to match by chance, so a shorter one is sure."""
        shortest = _length_for(_LOG_SURE + math.log(len(self._starts_of_batches)), match)
        lengths = range(max(SHORTEST_REPEAT, shortest), min(longest, len(sent), 4 * _LONGEST_SEED) + 1)
        for length in lengths:
            for start in {0, len(sent) - length}:
                if (place := self._starts_of_batches.get(sent[start : start + length])) is not None:
                    yield SharedRun(start, start + length, place)

    def _beginnings(self, sent: bytes, match: float) -> Iterator[SharedRun]:
        """A sheet that is known to grow is expected again, so its first batch need not be as long."""
        for rolls in self._short_beginnings.values():
            spend()
            odds = _LOG_LIKELY + math.log(len(sent) * len(self._short_beginnings))
            if len(rolls) >= _length_for(odds, match) and (start := sent.find(rolls)) >= 0:
                yield SharedRun(start, start + len(rolls), self._starts_of_batches[rolls])

    def _runs(self, sent: bytes, sure: int, likely: int) -> Iterator[SharedRun]:
        if sure > len(sent):
            return
        place, step = 0, self._seed_length
        while place <= len(sent) - step:
            if not place % 1000:
                spend()
            logged = self._seeds.get(sent[place : place + step])
            if logged is None:
                place += 1
                continue
            run = self._grown(sent, place, logged)
            if run.stop - run.start < sure:
                place = max(place + 1, run.stop - step)
                continue
            place = run.stop
            run = self._trimmed(run, len(sent), sure, likely)
            if run.stop - run.start >= sure:
                yield run

    def _grown(self, sent: bytes, place: int, logged: int) -> SharedRun:
        """As far each way as the rolls agree, by steps that double and then halve."""
        spend()
        shift, start, stop = logged - place, place, place
        first, last = max(0, -shift), min(len(sent), len(self._rolls) - shift)

        def agree(low: int, high: int) -> bool:
            return first <= low and high <= last and sent[low:high] == self._rolls[low + shift : high + shift]

        step = 1
        while step:
            if agree(stop, stop + step):
                stop, step = stop + step, step * 2
            elif agree(start - step, start):
                start, step = start - step, step * 2
            else:
                step //= 2
        return SharedRun(start, stop, start + shift)

    def _trimmed(self, run: SharedRun, size: int, sure: int, likely: int) -> SharedRun:
        """Less what has strayed by chance into the batches on either side."""
        low, high = run.logged_start, run.logged_stop
        edges = self._edges[bisect.bisect(self._edges, low) - 1 : bisect.bisect_left(self._edges, high) + 1]
        parts = [(min(end, high) - max(start, low), end - start) for start, end in pairwise(edges)]
        before = _strayed(parts, sure, likely, is_at_end=run.start == 0)
        after = _strayed(parts[::-1], sure, likely, is_at_end=run.stop == size)
        return SharedRun(run.start + before, run.stop - after, low + before)

    def _mark_additions(self, sent: bytes, marks: bytearray, logged_marks: bytearray) -> None:
        """However little a sheet grew by, it is known where it lies beside the rest of the sheet."""
        gaps = _unmarked(marks)
        for start, (length, is_leading) in self._additions[-_ADDITIONS_TRIED:]:
            spend()
            if _KNOWN in logged_marks[start : start + length]:
                continue
            rolls = self._rolls[start : start + length]
            for gap in gaps:
                if is_leading:
                    place, is_beside = gap.stop - length, gap.stop < len(sent)
                else:
                    place, is_beside = gap.start, gap.start > 0
                if is_beside and length <= gap.stop - gap.start and sent.startswith(rolls, place):
                    _mark(marks, place, place + length)
                    _mark(logged_marks, start, start + length)
                    gaps = _unmarked(marks)
                    break

    def _mark_changes(self, run: SharedRun, marks: bytearray, logged_marks: bytearray) -> Iterator[int]:
        """Where a run breaks off inside a piece, the rolls sent in place of the rest are old rows, corrected.

        Yields the numbers of such batches.
        """
        spend()
        low, high = run.logged_start, run.logged_stop
        piece_start = self._edges[bisect.bisect(self._edges, low) - 1]
        piece_stop = self._edges[bisect.bisect_left(self._edges, high)]
        if run.stop < len(marks) and (missing := _unmarked_after(logged_marks, high, piece_stop)):
            _mark(logged_marks, high, high + missing)
            _mark(marks, run.stop, run.stop + _unmarked_after(marks, run.stop, run.stop + missing))
            yield self._number_at(high)
        if run.start > 0 and (missing := _unmarked_before(logged_marks, low, piece_start)):
            _mark(logged_marks, low - missing, low)
            _mark(marks, run.start - _unmarked_before(marks, run.start, run.start - missing), run.start)
            yield self._number_at(low)


def _length_for(log_odds: float, match: float) -> int:
    """How many rolls must agree, for those odds against chance."""
    return max(2, math.ceil(log_odds / -math.log(min(match, 1 - 1e-9))))


def _own_match(batch: Batch, sent: bytes) -> float:
    """The rolls of a loaded die agree more easily than a fair one's, and so do rolls that were sorted."""
    spend(len(sent) * 5e-8)
    size = len(sent)
    any_two = (sum(map(operator.mul, batch.counts, batch.counts)) - size) / (size * (size - 1))
    neighbours = sum(map(operator.eq, sent, sent[1:])) / (size - 1)
    seen = max(any_two, neighbours)
    return seen - math.sqrt(seen * (1 - seen) / size)  # less its error, which is large in a handful


def _strayed(parts: list[tuple[int, int]], sure: int, likely: int, *, is_at_end: bool) -> int:
    """How many rolls at one end of a run may be chance.

    `parts` go from that end inward: how much of each piece the run covers, and the piece's length.
    """
    strayed, (covered, length) = 0, parts[0]
    if covered < min(length, sure) and not (is_at_end and covered >= likely):
        strayed, parts = covered, parts[1:]
    elif is_at_end:
        return 0
    short = 0
    for covered, _ in parts:
        if covered >= likely:
            break
        short += covered
    if short < likely:
        strayed += short
    return strayed


def _unclaimed(run: SharedRun, logged_marks: bytearray, sure: int) -> SharedRun:
    """Less any few rolls at its ends that another run has matched, as on either side of inserted rows."""
    logged = logged_marks[run.logged_start : run.logged_stop]
    before, after = len(logged) - len(logged.lstrip(_KNOWN)), len(logged) - len(logged.rstrip(_KNOWN))
    if before + after >= min(sure, len(logged)):
        return run
    return SharedRun(run.start + before, run.stop - after, run.logged_start + before)


def _mark(marks: bytearray, start: int, stop: int) -> None:
    marks[start:stop] = _KNOWN * (stop - start)


def _unmarked(marks: bytearray) -> list[slice]:
    return [slice(*gap.span()) for gap in re.finditer(_NEW + b"+", marks)]


def _unmarked_after(marks: bytearray, place: int, limit: int) -> int:
    return len(marks[place:limit].partition(_KNOWN)[0])


def _unmarked_before(marks: bytearray, place: int, limit: int) -> int:
    return len(marks[max(0, limit) : place].rpartition(_KNOWN)[2])
