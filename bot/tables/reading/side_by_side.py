"""Tables that a book printed in columns side by side, and that were copied line by line."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.budget import spend
from bot.reading.roll_ranges import RollRange
from bot.tables.reading.model import Wishes, preview
from bot.tables.reading.rolls import PLAIN_DASHES, ROLLS, Ranges, follows, rolls_in
from bot.tables.table import MOST_TABLE_ROWS, Entry, highest_roll

_WIDEST_PAGE = 1000  # in characters; the search for columns takes the square of a line's length
_ROLLS_IN_A_LINE = re.compile(rf"(?<!\S)(?P<rolls>{ROLLS})(?P<mark>[.:)]| [-:=]|) (?=\S)")
_LEADS_TO_A_NUMBER = re.compile(r"(?:[,:(+×&]|\b(?:and|or|of|with|for|to|dc|ac)) $", re.IGNORECASE)


class Cut(NamedTuple):
    """A place in a line where a row may start."""

    start: int
    end: int
    rolls: Ranges
    mark: str


def cuts_in(line: str) -> Iterator[Cut]:
    for match in _ROLLS_IN_A_LINE.finditer(line.translate(PLAIN_DASHES)):
        spend()
        yield Cut(*match.span(), rolls_in(match["rolls"]), match["mark"])


def unfolded(entries: Sequence[Entry], die: str | None, wishes: Wishes) -> list[Entry]:
    """A die settles whether there is another column. With none, that is a question."""
    top = highest_roll(die, entries) if die else math.inf
    done, column = list[Entry](), list(entries)
    while len(done) + len(column) <= MOST_TABLE_ROWS and not wishes.says("whole"):
        foot = column[-1].rolls
        cuts = _run_down(column, foot) if foot.high is not None and foot.high < top else []
        if len(cuts) < (1 if die or done else 2):
            break
        pairs = list(zip(column, cuts, strict=False))
        if not die:
            rows = preview([entry.text[cut.start :] for entry, cut in pairs])
            question = f"Do rows stand side by side, so that these are rows too: {rows}?"
            wishes.answer(question, split="They are rows", whole="Keep each line whole")
        done += [entry._replace(text=entry.text[: cut.start].strip()) for entry, cut in pairs]
        done += column[len(cuts) :]
        column = [Entry(entry.line, cut.rolls[0], entry.text[cut.end :]) for entry, cut in pairs]
    if not done and len(_run_down(entries, RollRange(0, 0))) > max(2, len(entries) / 2):
        question = "Each line seems to hold a second table. If so, put tabs or `|` between the columns."
        wishes.answer(question, whole="Keep each line whole")
    return done + column


def _run_down(column: Sequence[Entry], last: RollRange) -> list[Cut]:
    """From the top, where in each line the rolls run on from `last`."""
    cuts: list[Cut] = []
    for entry in itertools.takewhile(lambda entry: len(entry.text) <= _WIDEST_PAGE, column):
        found = [cut for cut in cuts_in(entry.text) if cut.start and follows((last,), cut.rolls)]
        if len(found) > 1:  # one of them belongs to a result, as in "Ogre and 4 Imps 4 Rats"
            found = [cut for cut in found if not _LEADS_TO_A_NUMBER.search(entry.text[: cut.start])] or found
        if not found or len(found[0].rolls) > 1:
            break
        cuts.append(found[0])
        last = found[0].rolls[0]
    return cuts
