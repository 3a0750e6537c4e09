"""A die's log as a CSV that `/fairness log` reads back."""

import time
from collections.abc import Iterator, Sequence

from bot.fairness.batch_store import LoggedBatch
from bot.fairness.die_store import Contributor
from bot.fairness.reading.batches import Faces
from bot.render.sheets import csv_file
from bot.reply import File

MOST_EXPORTED_ROWS = 40_000  # of the longest names, this still fits an upload

_HEADER = ("Batch", "Logged (UTC)", "By", "Face", "Count")


def logged_at(entry: LoggedBatch) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(entry.logged_at))


def batches_csv(faces: Faces, entries: Sequence[LoggedBatch]) -> File | None:
    """A row for each roll; if that is too many, for each face of each batch; if that is too, nothing."""
    for in_order in (True, False):
        if sum(_length(entry, in_order) for entry in entries) <= MOST_EXPORTED_ROWS:
            return csv_file(
                "rolls", _HEADER, (row for entry in entries for row in _rows(faces, entry, in_order))
            )
    return None


def totals_csv(faces: Faces, contributors: Sequence[Contributor]) -> File:
    rows = [
        ("all", "", each.name, faces.value(face), count)
        for each in contributors
        for face, count in enumerate(each.counts, start=1)
        if count
    ]
    return csv_file("rolls", _HEADER, rows)


def _length(entry: LoggedBatch, in_order: bool) -> int:
    return len(entry.batch.rolls) if in_order and entry.batch.rolls else sum(map(bool, entry.batch.counts))


def _rows(faces: Faces, entry: LoggedBatch, in_order: bool) -> Iterator[Sequence[object]]:
    batch, start = entry.batch, (entry.number, logged_at(entry), entry.user.name)
    pairs = (
        ((face, 1) for face in batch.rolls) if in_order and batch.rolls else enumerate(batch.counts, start=1)
    )
    return ((*start, faces.value(face), count) for face, count in pairs if count)
