"""A die's log as a CSV that `/fairness log` reads back."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.context import Visit
from bot.fairness import batch_store, die_store
from bot.fairness.batch_store import LoggedBatch
from bot.fairness.die_store import Contributor
from bot.fairness.reading.batches import Batch, ExportedBatch, Faces, added
from bot.fairness.reading.headings import EXPORT_HEADINGS, FRESH_MARK
from bot.fairness.repeats import unchecked
from bot.fairness.repeats.exports import sifted_export
from bot.markdown import escaped, literal, quoted
from bot.render.sheets import csv_file
from bot.render.text import counted, lines
from bot.reply import File, Refusal, Reply, write_line

MOST_EXPORTED_ROWS = 40_000  # of the longest names, this still fits an upload

_REPEATS = "repeats"


def export_log(visit: Visit, name: str) -> Reply:
    die = die_store.existing(visit, name)
    if not die.total:
        raise Refusal(
            f"{quoted(die.name)} has no rolls yet.",
            literal(write_line("fairness log", die=die.name, rolls="…")),
        )
    headline, data = f"**{counted(die.total, 'roll')} of {escaped(die.name)}**", {"total": die.total}
    once, repeats = _Part(die.faces, "rolls"), _Part(die.faces, _REPEATS)
    if die.unchecked_batches:
        for entry, new, repeated in unchecked.sifted(visit, die):
            once.add(entry, new)
            repeats.add(entry, repeated)
    if repeats.sums.total:  # they get a file of their own, so that a copy of the log does not count them
        (file, note), (second, _) = once.csv(), repeats.csv()
        apart = f"The {repeats.sums.total:,} that repeat earlier ones are in `{second.name}`."
        return Reply(lines(headline, apart, note), data, files=[file, second])
    rolls_each = MOST_EXPORTED_ROWS if batch_store.ordered_rolls(visit, die) <= MOST_EXPORTED_ROWS else 0
    entries = batch_store.latest(visit, die, MOST_EXPORTED_ROWS + 1, rolls_each=rolls_each)[::-1]
    file, note = _fitting_csv(die.faces, entries, die_store.contributors(visit, die), "rolls")
    return Reply(lines(headline, note), data, files=[file])


class _Part:
    """Some of a log's rolls, for one file."""

    def __init__(self, faces: Faces, name: str) -> None:
        self._faces, self._name = faces, name
        self._entries: list[LoggedBatch] = []
        self.sums = unchecked.Sums(faces.sides)

    def add(self, entry: LoggedBatch, batch: Batch | None) -> None:
        if batch:
            self.sums.add(entry, batch)
            if (
                len(self._entries) <= MOST_EXPORTED_ROWS
            ):  # one too many is enough to show that they do not fit
                self._entries.append(replace(entry, batch=batch))

    def csv(self) -> tuple[File, str | None]:
        return _fitting_csv(self._faces, self._entries, self.sums.people, self._name)


def _fitting_csv(
    faces: Faces, entries: Sequence[LoggedBatch], people: Sequence[Contributor], name: str
) -> tuple[File, str | None]:
    """With what it has in place of the batches, if they do not fit."""
    if file := batches_csv(faces, entries, name):
        return file, None
    whose = "each contributor's counts"
    if len(people) * faces.sides > MOST_EXPORTED_ROWS:
        people, whose = (
            [Contributor("everyone", added(*(each.counts for each in people)))],
            "the counts alone",
        )
    return _totals_csv(faces, people, name), f"There are too many batches to list, so this has {whose}."


def logged_at(entry: LoggedBatch) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(entry.logged_at))


def batches_csv(faces: Faces, entries: Sequence[LoggedBatch], name: str = "rolls") -> File | None:
    """A row for each roll; if that is too many, for each face of each batch; if that is too, nothing."""
    for in_order in (True, False):
        if sum(_length(entry, in_order) for entry in entries) <= MOST_EXPORTED_ROWS:
            return csv_file(name, EXPORT_HEADINGS, _rows(faces, entries, in_order, name))
    return None


def _totals_csv(faces: Faces, contributors: Sequence[Contributor], name: str) -> File:
    rows = [
        ("all", "", each.name, faces.value(face), count)
        for each in contributors
        for face, count in enumerate(each.counts, start=1)
        if count
    ]
    return csv_file(name, EXPORT_HEADINGS, rows)


def _length(entry: LoggedBatch, in_order: bool) -> int:
    return len(entry.batch.rolls) if in_order and entry.batch.rolls else sum(map(bool, entry.batch.counts))


def _rows(
    faces: Faces, entries: Sequence[LoggedBatch], in_order: bool, name: str
) -> Iterator[Sequence[object]]:
    """A batch that would be read back as a repeat is marked, unless these are the repeats."""
    pairs = [_faces_and_counts(entry.batch, in_order) for entry in entries]
    parts = [ExportedBatch.of_rows(each, faces.sides) for each in pairs]
    for entry, own, sifted in zip(entries, pairs, sifted_export(faces, parts), strict=True):
        label = f"{entry.number} {FRESH_MARK}" if sifted.repeated and name != _REPEATS else entry.number
        start = label, logged_at(entry), entry.user.name
        yield from ((*start, faces.value(face), count) for face, count in own)


def _faces_and_counts(batch: Batch, in_order: bool) -> list[tuple[int, int]]:
    if in_order and batch.rolls:
        return [(face, 1) for face in batch.rolls]
    return [(face, count) for face, count in enumerate(batch.counts, start=1) if count]
