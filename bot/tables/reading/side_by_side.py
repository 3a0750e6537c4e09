"""Tables that a book printed in columns side by side, and that were copied line by line."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.budget import spend
from bot.reading.roll_ranges import RollRange
from bot.tables.reading.model import Wishes, preview
from bot.tables.reading.rolls import PLAIN_DASHES, ROLLS, Ranges, follows, lowest, rolls_in, steps
from bot.tables.table import MOST_TABLE_ROWS, Entry, highest_roll

_WIDEST_PAGE = 1000  # in characters; the search for columns takes the square of a line's length
_WIDEST_COLUMN = 80
_ROLLS_IN_A_LINE = re.compile(rf"(?<!\S)(?P<rolls>{ROLLS})(?P<mark>[.:)]| [-:=]|) (?=\S)")
# Signs that a number belongs to the result around it: "Captain and 7 Guards", "Wounded 4 HP".
_LEADS_TO_A_NUMBER = re.compile(
    r"(?:[,:(+×&]|\b(?:and|or|of|with|plus|by|for|to|in|at|from|than|dc|ac|cr|hd|hp|level))$", re.IGNORECASE
)
_UNIT = re.compile(r"(?:hp|hd|xp|[cegps]p|ft|feet|lbs?)\b", re.IGNORECASE)
_COUNTED_WORD = re.compile(r"(?!(?:an?|the|roll|d\d+)\b)[a-z]")


class Cut(NamedTuple):
    """A place in a line where a row may start."""

    start: int
    end: int
    rolls: Ranges
    mark: str
    is_doubtful: bool


def cuts_in(line: str) -> Iterator[Cut]:
    for match in _ROLLS_IN_A_LINE.finditer(line.translate(PLAIN_DASHES)):
        spend()
        start, end = match.span()
        is_a_count = match["rolls"].isdecimal() and _COUNTED_WORD.match(line, end) and not line[:1].islower()
        belongs = is_a_count or _LEADS_TO_A_NUMBER.search(line[max(0, start - 10) : start].strip())
        is_doubtful = not match["mark"] and bool(belongs or _UNIT.match(line, end))
        yield Cut(start, end, rolls_in(match["rolls"]), match["mark"], is_doubtful)


def unfolded(entries: Sequence[Entry], die: str | None, wishes: Wishes) -> list[Entry]:
    """A die settles whether there is another column. With none, that is a question."""
    top = highest_roll(die, entries) if die else None
    done, column = list[Entry](), list(entries)
    while len(column) > 1 and (foot := column[-1].rolls.high) is not None:
        if (top is not None and foot >= top) or len(done) + len(column) > MOST_TABLE_ROWS:
            break
        cuts = _next_column(column)
        if not cuts or (len(cuts) == 1 and (cuts[0].is_doubtful or not (done or top))):
            break
        pairs = list(zip(column, cuts, strict=False))
        if top is None:
            question = f"Do {preview([entry.text for entry, _ in pairs])} each hold a second row?"
            if (
                wishes.answer(question, split="Rows stand side by side", whole="Keep each line whole")
                == "whole"
            ):
                break
        done += [entry._replace(text=entry.text[: cut.start].strip()) for entry, cut in pairs]
        done += column[len(cuts) :]
        column = [Entry(entry.line, cut.rolls[0], entry.text[cut.end :]) for entry, cut in pairs]
    if not done and _has_second_table(entries):
        question = (
            "Each line seems to hold a second column of rolls. If so, put tabs or `|` between the columns."
        )
        wishes.answer(question, whole="Keep each line whole")
    return done + column


def _has_second_table(entries: Sequence[Entry]) -> bool:
    """Whether other rolls, from 1, run down inside the rows."""
    sure_cuts = (
        (cut for cut in cuts_in(entry.text[:_WIDEST_COLUMN]) if not cut.is_doubtful) for entry in entries
    )
    rolls = [cut.rolls for cuts in sure_cuts if (cut := next(cuts, None))]
    return len(rolls) > max(2, len(entries) / 2) and lowest(rolls[0]) == 1 and steps(rolls) == len(rolls) - 1


def _next_column(column: Sequence[Entry]) -> list[Cut]:
    """From the top, where in each line the rolls run on from the foot of this column."""
    cuts: list[Cut] = []
    last, may_be_mistyped = (column[-1].rolls,), False
    for entry in itertools.takewhile(lambda entry: len(entry.text) <= _WIDEST_PAGE, column):
        found = (cut for cut in cuts_in(entry.text) if cut.start and len(cut.rolls) == 1)
        cut = min(found, key=lambda cut: (not follows(last, cut.rolls), cut.is_doubtful), default=None)
        if not cut:
            break
        # One wrong number is still a row, so that the gap it leaves is reported.
        is_next = follows(last, cut.rolls)
        if not is_next and (cut.is_doubtful or not may_be_mistyped):
            break
        cuts.append(cut)
        after = (last[0].high or 0) + 1
        last, may_be_mistyped = (cut.rolls[0] if is_next else RollRange(after, after),), is_next
    return cuts
