"""Tables written as lines. A row starts with its rolls, or with a bullet, or is a line of its own."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bot.markdown import quoted
from bot.reply import Refusal
from bot.tables.reading.lines import OPENS_A_LIST, Line, line_of, lines_of, pieces_of, rows_of
from bot.tables.reading.lists import groups_in, lead_of, read_list
from bot.tables.reading.model import Block, Found, Likeness, Reading, Wishes
from bot.tables.reading.rolls import (
    are_shares,
    dice_in,
    die_heading,
    is_one_number,
    is_seamless,
    lowest,
    mentioned_dice,
    steps,
    weighted,
)
from bot.tables.reading.side_by_side import unfolded
from bot.tables.table import Entry

_COLUMN_HEADING = re.compile(r"1?d[\d%].*|\d+d\d+(?: ?[-+].*|:| result)?", re.IGNORECASE)
_MOST_ROLL_COLUMNS = 10


def tables_in_lines(block: Block, wishes: Wishes) -> Iterator[Found]:
    for piece in _pieces(lines_of(block.rows), wishes):
        has_rolls = not wishes.says("list") and _has_rolls(piece)
        lead = [line.text for line in itertools.takewhile(lambda line: line.is_plain, piece)]
        if len(lead) == len(piece):
            may_head = wishes.says("tables") or OPENS_A_LIST.fullmatch(lead[0]) or lead[0][0] in "dD"
            lead = lead[:1] if may_head else []
        likeness = _likeness(piece, has_rolls, bool(mentioned_dice([*block.titles, *lead])))
        columns = _columns_of_rolls(piece, lead) if has_rolls and not wishes.says("whole") else {}
        read = partial(_read, piece, has_rolls, columns, block.titles, wishes)
        titles = [*block.titles, *(text for text in lead[-2:] if len(text) < 100)]
        rows = [line.as_row() for line in piece]
        yield Found(titles, likeness, rows, read, columns, can_join=False, anchors=block.anchors)


def _pieces(lines: list[Line], wishes: Wishes) -> list[list[Line]]:
    """A list stays whole where only a stray number seemed to end it."""
    if wishes.says("list") and not wishes.says("tables"):
        return [lines]
    pieces, follows_a_list = list[list[Line]](), False
    for piece in pieces_of(lines):
        is_a_list = not _has_rolls(piece)
        is_alike = (
            follows_a_list and piece[0].is_bulleted == piece[-1].is_bulleted == pieces[-1][-1].is_bulleted
        )
        names_a_die = OPENS_A_LIST.fullmatch(piece[0].text) and dice_in(piece[0].text)
        if is_a_list and is_alike and not names_a_die:
            pieces[-1] += piece
        else:
            pieces.append(piece)
        follows_a_list = is_a_list
    if not wishes.says("tables"):
        return pieces
    return [group for piece in pieces for group in ([piece] if _has_rolls(piece) else groups_in(piece))]


def _has_rolls(lines: Sequence[Line]) -> bool | None:
    """Whether the numbers that start these lines are their rolls. None if they may as well count things."""
    if not (rolled := [line for line in lines if line.rolls]):
        return False
    rolls = [line.rolls for line in rolled]
    are_counts = all(line.counts_something for line in rolled)
    are_marked = 2 * sum(bool(line.mark) for line in rolled) > len(rolled)
    starts_at_one = lowest(rolls[0]) <= 1
    if len(rolled) == 1:
        if not starts_at_one or (are_counts and is_one_number(rolls[0])):
            return False
        return True if rolled[0] is lines[-1] and len(lines) <= 2 else None
    if are_marked or (_COLUMN_HEADING.fullmatch(lines[0].text) and lines[1].rolls):
        return True
    # The first line may be a title, and one that starts small may go on from the row above.
    others = [line for line in lines[1:] if not (line.rolls or line.text.endswith(":"))]
    if steps(rolls) and not are_counts:
        others = [line for line in others if not line.goes_on]
    if not steps(rolls) and (others or not lines[0].rolls) and (are_counts or len(others) > len(rolled)):
        return False
    rises = all(lowest(a) < lowest(b) for a, b in itertools.pairwise(rolls))
    if are_counts:
        plurals = [line.result.endswith("s") for line in rolled]
        agrees_in_number = not plurals[0] and all(plurals[1:])  # `1 goblin`, `2 orcs`
        is_a_run = starts_at_one and steps(rolls) == len(rolls) - 1
        is_sure = is_a_run and not (others or rolled[0].is_bulleted or agrees_in_number)
    else:  # a gap among rising rolls is a fault to report
        is_sure = rises and (starts_at_one or not (others or lines[0].is_plain) or steps(rolls) > 1)
    is_outnumbered = sum(line.number < rolled[0].number and line.text[-1] != "." for line in others) >= len(
        rolled
    )
    return True if is_sure and not is_outnumbered else None


def _columns_of_rolls(lines: Sequence[Line], lead: Sequence[str]) -> dict[int, str]:
    """Their headings, if each row starts with the rolls of several dice, as in `1-17 2-4 Jeering`."""
    heading = lead[-1] if lead else ""
    rows, count = [line for line in lines if line.rolls], 1
    while len(rows) > 1 and count < _MOST_ROLL_COLUMNS and not any(row.mark for row in rows):
        rows = [line_of(row.number, row.result) for row in rows]
        rolls = [row.rolls for row in rows]
        are_amounts = all(map(is_one_number, rolls)) or all(row.counts_something for row in rows)
        if not (all(rolls) and is_seamless(rolls)) or (are_amounts and len(dice_in(heading)) <= count):
            break
        count += 1
    names = heading.split() + [""] * count
    return dict(enumerate(names[:count])) if count > 1 else {}


def _with_column(line: Line, chosen: int, count: int) -> Line:
    cells = [line]
    while line.rolls and len(cells) < count:
        cells.append(line_of(line.number, cells[-1].result))
    return line._replace(rolls=cells[chosen].rolls, result=cells[-1].result) if line.rolls else line


def _likeness(lines: Sequence[Line], has_rolls: bool | None, names_a_die: bool) -> Likeness:
    rolled = [line for line in lines if line.rolls]
    if has_rolls and (names_a_die or not all(is_one_number(line.rolls) for line in rolled)):
        return Likeness.TABLE
    if has_rolls:
        return Likeness.NUMBERED if len(rolled) > 1 else Likeness.PROSE
    has_bullets = any(line.is_bulleted for line in lines)
    has_sentences = any(line.text[-1] in ".!?" for line in lines)
    is_a_paragraph = has_sentences and not has_bullets and not (names_a_die and len(lines) > 3)
    if is_a_paragraph or (len(lines) == 1 and (has_sentences or not has_bullets)):
        return Likeness.PROSE
    return Likeness.TABLE if names_a_die else Likeness.LIST


def _read(
    lines: list[Line],
    has_rolls: bool | None,
    columns: dict[int, str],
    titles: Sequence[str],
    wishes: Wishes,
    chosen: Sequence[int],
) -> Reading:
    if has_rolls is None:
        first = next(line for line in lines if line.rolls)
        question = f"Are the numbers, as in {quoted(first.text)}, rolls of the die or counts of things?"
        has_rolls = wishes.answer(question, counts="They count things", rolls="They are rolls") == "rolls"
    lead = [*itertools.takewhile(lambda line: not line.rolls, lines)] if has_rolls else lead_of(lines, wishes)
    heading = lead[-1].text if lead else ""
    mentioned = mentioned_dice([*titles, *(line.text for line in lead)])
    if has_rolls:
        body = [line for line in lines[len(lead) :] if line.text != heading]  # which a new page repeats
        if columns:
            body = [_with_column(line, chosen[0], len(columns)) for line in body]
            heading = die_heading(columns[chosen[0]]) or ""
        reading = _numbered(body, wishes.die or next(iter(mentioned), None), wishes)
    else:
        reading = read_list(lines[len(lead) :], wishes)
    reading.mentioned = mentioned
    if _COLUMN_HEADING.fullmatch(heading) and not reading.die:
        reading.die = next(iter(dice_in(heading)), None)
    reading.above = [line.as_row() for line in lead[:-1]]
    if heading and not (OPENS_A_LIST.fullmatch(heading) or dice_in(heading) or wishes.says("tables")):
        reading.notes.append(f"Its heading is {quoted(heading)}.")
    return reading


def _numbered(lines: Sequence[Line], die: str | None, wishes: Wishes) -> Reading:
    last = max(line.number for line in lines if line.rolls)
    odd, doubted = list[Line](), list[Line]()
    for above, line in itertools.pairwise(lines):
        if line.rolls:
            continue
        odd.append(line)
        is_awaited = not above.result or (above.text.endswith(":") and not line.follows_gap)
        may_be_the_last_row = line.number > last and line.text[0].isdecimal() and not line.is_nested
        if not is_awaited and (may_be_the_last_row or not line.goes_on):
            doubted.append(line)
    rows, left_out = rows_of(lines, odd, doubted, wishes)
    if are_shares([row.written_rolls for row in rows]):
        reading = weighted([(row.number, row.written_rolls, row.result) for row in rows])
    else:
        entries = [Entry(row.number, each, row.result) for row in rows for each in row.rolls]
        reading = Reading(unfolded(entries, die, wishes))
        if len(reading.entries) > len(entries) and len(odd) > len(left_out):
            raise Refusal(
                f"The rows stand side by side, and I can't tell which one line {odd[0].number} continues."
                " Join it to its row."
            )
    return replace(reading, left_out=[*reading.left_out, *left_out])
