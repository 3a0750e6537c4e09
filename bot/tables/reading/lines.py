"""Rows of a random table that are written as plain lines, such as `3-5 Wolves` or `1, 2 Bats`."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.budget import spend
from bot.markdown import quoted
from bot.reading.roll_ranges import DIE, RANGE, RollRange, range_of
from bot.reading.sheets import Row, text_lines
from bot.reply import Refusal

BULLET = re.compile(r"^[-*•·–] ")

_DASHES = str.maketrans("−‐‑–—", "-----")
_RANGED_LINE = re.compile(
    rf"\**(?:{RANGE})\**(?:[.:)%]\**(?: |(?!\d))| [-:=] | |$)(?P<text>.*)", re.IGNORECASE
)
# A slash lists faces only before a result: alone in a cell, `1/2` is a date.
_FACES = r"\d{1,9}(?:(?:/\d{1,9}){1,999}(?=[.:)]? \w)|(?:(?:, ?|,? (?:or|and|&) )\d{1,9}){1,999})"
_ROLLS_IN_A_LINE = re.compile(rf"(?<!\S)(?:(?P<faces>{_FACES})|{RANGE})[.:)]?(?= )")
_LEADING_FACES = re.compile(
    rf"[\s|\"]*[*_]*(?P<faces>{_FACES}|\d{{1,9}})(?: ?[-–] ?(?P<high>\d{{1,9}}))?(?P<cell_ends>,)?(?P<word>\w)?"
)
_COUNTED_THING = re.compile(r"[\d,]+(?: or \d+)? [a-z]")


class Entry(NamedTuple):
    line: int
    rolls: RollRange
    text: str


class RollsInLine(NamedTuple):
    start: int
    end: int
    rolls: RollRange


def ranged_line(line: Row) -> Entry | None:
    text = BULLET.sub("", line.cell(0))
    match = _RANGED_LINE.fullmatch(text.translate(_DASHES))
    return Entry(line.number, range_of(match), text[match.start("text") :].lstrip(",;| ")) if match else None


def rolls_in_line(line: str) -> Iterator[RollsInLine]:
    """Everything that could start a row. Of `7, 8` that is both the pair and the 8."""
    line, place = line.translate(_DASHES), 0
    while match := _ROLLS_IN_A_LINE.search(line, place):
        spend()
        if not match["faces"]:
            yield RollsInLine(*match.span(), range_of(match))
        elif _counts_up(faces := _faces_in(match["faces"])):
            yield RollsInLine(*match.span(), RollRange(faces[0], faces[-1]))
        place = match.start() + 1 if match["faces"] else match.end()


def with_line_breaks(line: str) -> str:
    """A slash option holds one line, so rows arrive with marks between them, or run together."""
    for mark in ("\\n", ";", "|"):
        if mark in line:
            return _rejoined(mark, line.split(mark))
    starts: list[int] = []
    following = None
    for start, _, rolls in rolls_in_line(line):
        if following in (None, rolls.low) or (rolls.low != rolls.high and (rolls.low or 0) >= following):
            starts.append(start)
            following = (rolls.high or 0) + 1
    if len(starts) < 2:
        return _rejoined(",", re.split(r"(?<!\d),|,(?!\d{3}\b)", line))  # not the comma of 1,000
    return "\n".join(line[a:b].rstrip(" ,") for a, b in zip([0, *starts], [*starts, len(line)], strict=True))


def _rejoined(mark: str, pieces: list[str]) -> str:
    """Where rows start with their rolls, a mark that no roll follows is only punctuation."""
    pieces = faces_as_ranges(pieces)
    entries = [ranged_line(Row(0, [piece.strip()])) for piece in pieces]
    ranges = [entry.rolls for entry in entries if entry]
    if (
        mark == "\\n"
        or not any(entries[:2])
        or (all(low == high for low, high in ranges) and len(ranges) < 2)
        or counts_things(text_lines("\n".join(pieces)))
    ):
        return "\n".join(pieces)
    joined = "".join(("\n" if entry else mark) + piece for piece, entry in zip(pieces, entries, strict=True))
    return joined[1:]


def counts_things(lines: Sequence[Row]) -> bool:
    """Whether this is a plain list such as `1 ogre`, `2 wolves`, `A bear`, whose numbers are not rolls."""
    texts = [line.cell(0) for line in lines]
    numbered = [place for place, text in enumerate(texts) if text[:1].isdecimal() and not DIE.match(text)]
    if not 0 < len(numbered) <= len(lines) * 2 / 3 or any(map(DIE.search, texts[: numbered[0]])):
        return False
    return all(_COUNTED_THING.match(texts[place]) for place in numbered) and any(
        line.cell(0)[:1].isupper() and line.number == above.number + 1
        for above, line in itertools.pairwise(lines[numbered[0] :])
    )


def commas_mark_thousands(lines: Sequence[Row]) -> bool:
    """Whether lines such as `1,500 gp` start with an amount, and not with a roll and its result."""
    starts = [match for line in lines if (match := re.match(r"([\d –-]+),(\d{3}\b)?", line.cell(0)))]
    if not starts or not all(match[1].isdecimal() and match[2] for match in starts):
        return False
    numbers = [int(match[1][:9]) for match in starts]
    could_be_rolls = len(numbers) > 1 and _counts_up(numbers) and starts[-1].string == lines[-1].cell(0)
    return not could_be_rolls or any(match[2].startswith("0") for match in starts)


def faces_as_ranges(lines: Sequence[str]) -> list[str]:
    """`1, 2 Wolf` as `1-2 Wolf`, unless the comma may part a roll from its result, as in `1, 2 wolves`."""
    rewritten, filled = list(lines), text_lines("\n".join(line.rstrip("\r\n") for line in lines))
    starts = {place: match for place, line in enumerate(lines) if (match := _LEADING_FACES.match(line))}
    if len(starts) < max(2, len(filled) / 2) or counts_things(filled):  # a plain list with "1 or 2 goblins"
        return rewritten
    listed = {place: match for place, match in starts.items() if not match["faces"].isdecimal()}
    if any(match["cell_ends"] for match in starts.values()) or any(
        match["word"] for match in listed.values()
    ):
        return rewritten
    if any(re.fullmatch(r"[\d, ]+", match["faces"]) for match in listed.values()) and not _cover_a_die(
        starts
    ):
        return rewritten
    for place, match in listed.items():
        if not _counts_up(faces := _faces_in(match["faces"])):
            raise Refusal(
                f"Row {place + 1} lists the rolls {quoted(match['faces'])}, which are not neighbours."
                " Give each a row of its own."
            )
        first, last = match.span("faces")
        rewritten[place] = f"{lines[place][:first]}{faces[0]}-{faces[-1]}{lines[place][last:]}"
    return rewritten


def _cover_a_die(starts: dict[int, re.Match[str]]) -> bool:
    """Whether the rolls that these lines start with leave no gap and never repeat."""
    spans = []
    for match in starts.values():
        *faces, last = _faces_in(match["faces"])
        spans += [*((face, face) for face in faces), (last, _faces_in(match["high"] or str(last))[0])]
    return all(after[0] == before[1] + 1 for before, after in itertools.pairwise(sorted(spans)))


def _faces_in(listing: str) -> list[int]:
    """`00` is 100, and a 0 after a 9 is 10."""
    faces = [100 if digits == "00" else int(digits) for digits in re.findall(r"\d+", listing)]
    return [*faces[:-1], 10] if faces[-2:] == [9, 0] else faces


def _counts_up(faces: Sequence[int]) -> bool:
    return all(after == before + 1 for before, after in itertools.pairwise(faces))
