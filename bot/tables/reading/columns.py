"""Tables that a book printed in columns side by side, and that were copied line by line."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.budget import spend
from bot.tables.reading.lines import Entry, RollsInLine, rolls_in_line
from bot.tables.reading.sources import MOST_TABLE_ROWS

_WIDEST_PAGE = 1000  # in characters; the search for columns takes the square of a line's length

# Signs that a number belongs to the result around it: "Captain and 7 Guards", "Wounded 4 HP".
_LEADS_TO_A_NUMBER = re.compile(
    r"(?:[,:(+×&]|\b(?:and|or|of|with|plus|by|for|to|in|at|from|than|dc|ac|cr|level))$", re.IGNORECASE
)
_UNIT = re.compile(r"(?:hp|hd|xp|[cegps]p|ft|feet|lbs?)\b", re.IGNORECASE)
_COUNTED_WORD = re.compile(r"(?!(?:an?|the|roll|d\d+)\b)[a-z]")


class Unfolded(NamedTuple):
    entries: list[Entry]
    columns: int
    doubted: Entry | None  # a row that was left whole, but may hold one more column


class _Cut(NamedTuple):
    left: Entry
    right: Entry
    is_doubtful: bool


def unfolded(entries: Sequence[Entry], highest_roll: int | None) -> Unfolded:
    """A die's `highest_roll` settles whether there is another column. With no die, the wording does."""
    done: list[Entry] = []
    column, columns = list(entries), 1
    while len(column) > 1 and (foot := column[-1].rolls.high) is not None:
        if (highest_roll is not None and foot >= highest_roll) or len(done) + len(column) > MOST_TABLE_ROWS:
            break
        cuts = _cuts(column, foot, is_d66=entries[0].rolls.low == 11)
        if not cuts or (len(cuts) == 1 and (cuts[0].is_doubtful or not (done or highest_roll))):
            break
        if highest_roll is None and not _look_like_rows(cuts):
            return Unfolded(done + column, columns, column[0])
        done += [*(cut.left for cut in cuts), *column[len(cuts) :]]
        column, columns = [cut.right for cut in cuts], columns + 1
    return Unfolded(done + column, columns, None)


def _cuts(column: Sequence[Entry], foot: int, *, is_d66: bool) -> list[_Cut]:
    """From the top, each line in which the rolls run on from the `foot` of this column."""
    cuts: list[_Cut] = []
    expected, may_be_mistyped = foot + 1, False
    for entry in itertools.takewhile(lambda entry: len(entry.text) <= _WIDEST_PAGE, column):
        spend()
        expected += 4 * (is_d66 and expected % 10 == 7)
        found = sorted(
            (cut for rolls in rolls_in_line(entry.text) if (cut := _cut_at(entry, rolls))),
            key=lambda cut: (cut.right.rolls.low != expected, cut.is_doubtful),
        )
        if not found:
            break
        low, high = found[0].right.rolls
        # One wrong number is still a row, so that the gap it leaves is reported.
        if low != expected and (found[0].is_doubtful or not may_be_mistyped):
            break
        cuts.append(found[0])
        may_be_mistyped = low == expected
        expected += (high or 0) - (low or 0) + 1
    return cuts


def _cut_at(entry: Entry, found: RollsInLine) -> _Cut | None:
    before, after = (
        entry.text[: found.start].strip(),
        re.sub(r"^ [-–—:=] ", "", entry.text[found.end :]).strip(),
    )
    if not (before and after):
        return None
    counts_something = (
        entry.text[found.start : found.end].isdecimal() and before[0].isupper() and _COUNTED_WORD.match(after)
    )
    is_doubtful = bool(counts_something or _LEADS_TO_A_NUMBER.search(before[-10:]) or _UNIT.match(after))
    return _Cut(entry._replace(text=before), Entry(entry.line, found.rolls, after), is_doubtful)


def _look_like_rows(cuts: Sequence[_Cut]) -> bool:
    says_one_thing = len(cuts) > 1 and len({(cut.left.text, cut.right.text) for cut in cuts}) == 1
    return not says_one_thing and sum(cut.is_doubtful for cut in cuts) <= len(cuts) / 2
