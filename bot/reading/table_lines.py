"""Rows of a random table that are written as plain lines: `3-5 Wolves`, `1, 2 Bats`, or in columns side by side."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.reading.roll_ranges import RANGE, RollRange, range_of
from bot.reading.sheets import Row

BULLET = re.compile(r"^[-*•·–] ")

_DASHES = str.maketrans("−‐‑–—", "-----")
_RANGED_LINE = re.compile(
    rf"\**(?:{RANGE})\**(?:[.:)%]\**(?: |(?!\d))| [-:=] | |$)(?P<text>.*)", re.IGNORECASE
)
_RANGE_IN_A_LINE = re.compile(rf"(?<!\S)(?:{RANGE})[.:)]?(?= )")
_LEADING_FACES = re.compile(
    r"[\s|\"]*[*_]*(?P<faces>\d{1,9}(?:(?:, ?|,? (?:or|and|&) )\d{1,9})*)(?P<cell_ends>(?: ?[-–] ?\d+)?,)?(?P<word>\w)?"
)


class Entry(NamedTuple):
    line: int
    rolls: RollRange
    text: str


def ranged_line(line: Row) -> Entry | None:
    text = BULLET.sub("", line.cell(0))
    match = _RANGED_LINE.fullmatch(text.translate(_DASHES))
    return Entry(line.number, range_of(match), text[match.start("text") :].lstrip(",;| ")) if match else None


def with_line_breaks(line: str) -> str:
    """A slash option holds one line, so rows arrive with marks between them, or run together."""
    for mark in ("\\n", ";", "|"):
        if mark in line:
            return _split_at(mark, line)
    starts: list[int] = []
    following = None
    for match in _RANGE_IN_A_LINE.finditer(line.translate(_DASHES)):
        rolls = range_of(match)
        if following in (None, rolls.low) or (rolls.low != rolls.high and (rolls.low or 0) >= following):
            starts.append(match.start())
            following = (rolls.high or 0) + 1
    if len(starts) < 2:
        return _split_at(",", line)
    return "\n".join(line[a:b].rstrip(" ,") for a, b in zip([0, *starts], [*starts, len(line)], strict=True))


def _split_at(mark: str, line: str) -> str:
    """Where rows start with their rolls, a mark that no roll follows is only punctuation."""
    pieces = faces_as_ranges(line.split(mark))
    entries = [ranged_line(Row(0, [piece.strip()])) for piece in pieces]
    ranges = [entry.rolls for entry in entries if entry]
    if (
        mark == "\\n"
        or not any(entries[:2])
        or (all(low == high for low, high in ranges) and len(ranges) < 2)
    ):
        return "\n".join(pieces)
    joined = "".join(("\n" if entry else mark) + piece for piece, entry in zip(pieces, entries, strict=True))
    return joined[1:]


def faces_as_ranges(lines: Sequence[str]) -> list[str]:
    """`1, 2 Wolf` as `1-2 Wolf`, unless the comma may part a roll from its result, as in `1, 2 wolves`."""
    rewritten = list(lines)
    starts = [(place, match) for place, line in enumerate(lines) if (match := _LEADING_FACES.match(line))]
    rows = [list(map(int, re.findall(r"\d+", match["faces"]))) for _, match in starts]
    if len(rows) < max(
        2, sum(bool(line.strip()) for line in lines) / 2
    ):  # a plain list with "1 or 2 goblins"
        return rewritten
    for (place, match), faces, following in zip(starts, rows, [*rows[1:], []], strict=True):
        run = [*faces, *following[:1]]
        if match["cell_ends"] or (faces[1:] and (match["word"] or not _counts_up(run))):
            return list(lines)
        if faces[1:]:
            first, last = match.span("faces")
            rewritten[place] = f"{lines[place][:first]}{faces[0]}-{faces[-1]}{lines[place][last:]}"
    return rewritten


def _counts_up(faces: Sequence[int]) -> bool:
    return all(after == before + 1 for before, after in itertools.pairwise(faces))


def unfolded(entries: Sequence[Entry]) -> list[Entry]:
    """A table that a book printed in columns, and that was copied line by line, as one column."""
    rows, column = [], list(entries)
    while halves := _split_off_column(column):
        left, column = halves
        rows += left
    return rows + column


def _split_off_column(entries: Sequence[Entry]) -> tuple[list[Entry], list[Entry]] | None:
    """Only if the rolls run on from the foot of the first column, down every line but perhaps the last."""
    if len(entries) < 3:
        return None
    left: list[Entry] = []
    right: list[Entry] = []
    for entry in entries:
        halves = _split_after(entry, (right or entries)[-1].rolls.high)
        if not halves and entry is not entries[-1]:
            return None
        left.append(halves[0] if halves else entry)
        right += halves[1:] if halves else ()
    # "Lose 7 HP", "Lose 8 HP" counts up too, but says one thing throughout.
    return (left, right) if all(len({entry.text for entry in half}) > 1 for half in (left, right)) else None


def _split_after(entry: Entry, last_roll: int | None) -> tuple[Entry, Entry] | None:
    for match in _RANGE_IN_A_LINE.finditer(entry.text.translate(_DASHES)):
        before, after = (
            entry.text[: match.start()].strip(),
            ranged_line(Row(entry.line, [entry.text[match.start() :]])),
        )
        if not (before and after and after.text) or last_roll is None or after.rolls.low != last_roll + 1:
            continue
        if not (before[0].isupper() and after.text[0].islower()):  # "Ogre with 7 goblins" is one result
            return entry._replace(text=before), after
    return None
