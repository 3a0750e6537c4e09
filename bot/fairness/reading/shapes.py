"""The shapes that a roll log can have. One that fits is taken; if several do, `column` must choose."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from bot.fairness.reading.batches import Batch
from bot.fairness.reading.cells import COLOUR
from bot.fairness.reading.columns import SURELY_NUMBERED, Column, RollLog, counts_up
from bot.fairness.reading.headings import Meaning, meaning
from bot.fairness.reading.outline import label_of, sums_up
from bot.fairness.reading.which_die import check_not_marked_otherwise, labels_of
from bot.markdown import quoted
from bot.reading.names import name_key
from bot.reading.numbers import normalised
from bot.reading.sheets import Row, chosen_column, column_choices, column_list
from bot.reading.sizes import paced
from bot.reply import MOST_CHOICES, Question, Refusal

_MAY_BE_ROLLS = re.compile(rf"\b(?:{COLOUR})\b|roll|result|\bd ?\d|\b(?:die|dice|nat|raw)\b")
_SHARE = re.compile(r"0?[.,]0*[1-9]\d*|.*%")
_AS_ROLLS: dict[str, dict[str, object]] = {"They are all rolls": {"column": "all"}}


class _Tally(NamedTuple):
    key: Column | None  # with none, there is a count for each face in order
    counts: Column
    is_sure: bool


def batch_as_told(log: RollLog, wanted: str) -> Batch:
    if name_key(wanted) not in map(name_key, log.names.values()):
        if wanted.lower() == "all" or not log.columns:
            return _all_rolls(log)
        if tally := re.fullmatch(r"(?:(.+) )?(?:tally|counts)", wanted, re.IGNORECASE):
            return _stated_tally(log, log.columns[chosen_column(tally[1], log.names)] if tally[1] else None)
    chosen = log.columns[chosen_column(wanted, log.names)]
    tallies = [each for each in _tallies(log) if each.is_sure and chosen in (each.key, each.counts)]
    return _counted(log, tallies[0]) if len(tallies) == 1 else log.rolls_in([chosen])


def batch_by_shape(log: RollLog, *, is_typed: bool) -> Batch:
    _refuse_shares(log)
    tallies, rolls = list(_tallies(log)), _roll_columns(log)
    is_wrapped = is_typed and len(rolls) > 1 and not tallies and not any(each.counts_up for each in rolls)
    if any(each.is_sure for each in tallies):
        rolls = [each for each in rolls if each.names_rolls and not any(each in tally for tally in tallies)]
        if len(tallies) == 1 and not rolls:
            return _counted(log, tallies[0])
    elif not log.headings and (is_wrapped or not log.is_regular):
        _ask_about_a_list(log, is_typed)
        check_not_marked_otherwise(labels_of(log), log.faces, "all")
        return _all_rolls(log)
    elif len(rolls) == 1 and not tallies:
        if log.width == 1 and not (rolls[0].names_rolls or _MAY_BE_ROLLS.search(rolls[0].heading.lower())):
            _ask_about_a_list(log, is_typed)
        check_not_marked_otherwise([rolls[0].heading, *labels_of(log)], log.faces, rolls[0].place + 1)
        return log.rolls_in(rolls)
    raise _which_column(tallies, rolls if rolls or tallies else log.columns)


def upright(log: RollLog, where: str) -> RollLog:
    """1, 2, 3… along the top are the faces of a tally on its side, or they may number a grid's columns."""
    top, *below = log.rows
    numbers = [cell for cell in top.cells[:200] if log.reader.numbers(cell)]
    is_in_order = counts_up(numbers) and len(numbers) > 2 - (not log.reader.numbers(top.cell(0)))
    if log.headings or not below or not (is_in_order or list(top.cells) == ["", "0"]):  # as pandas writes it
        return log
    is_faces = sorted(log.faces.face(cell) or 0 for cell in numbers) == list(range(1, log.faces.sides + 1))
    if is_faces and len(below) == 1 and meaning(below[0].cell(0)) not in (Meaning.ROLL, Meaning.FACE):
        pairs = ((cell, below[0].cell(place)) for place, cell in enumerate(top.cells) if cell in numbers)
        rows = [Row(below[0].number, pair) for pair in pairs]
        return RollLog(replace(log.outline, header=("face", "count"), rows=rows), log.reader)
    question = f"Line {top.number:,} may be rolls, or the numbers of the columns."
    raise Question(question, {"They number the columns": _only(below, where), **_AS_ROLLS})


def ask_about_the_foot(log: RollLog, where: str) -> None:
    """`Max` on a last line, and on none before, may be the highest roll or a player."""
    foot = list(takewhile(lambda row: sums_up(label_of(row)), paced(reversed(log.rows[2:]))))
    above = log.rows[: -len(foot)]
    if foot and not {*map(label_of, foot)} <= {*map(label_of, paced(above))}:
        starts = range(len(above), len(log.rows))[: MOST_CHOICES - 1]
        choices = {f"Summary from line {log.rows[at].number}": _only(log.rows[:at], where) for at in starts}
        question = f"Is line {foot[-1].number:,}, {quoted(' '.join(foot[-1].cells))}, a summary or a roll?"
        raise Question(question, {**choices, "No summary": _only(log.rows, where)})


def _only(rows: Sequence[Row], where: str) -> dict[str, object]:
    return {"where": f"lines {rows[0].number}-{rows[-1].number}, {where}".removesuffix(", ")}


def _usable(log: RollLog) -> list[Column]:
    """The columns of numbers that could be faces or counts."""
    others = (Meaning.ASIDE, Meaning.SHARE, Meaning.NUMBERING)
    usable = [each for each in log.columns if each.is_numeric and each.meaning not in others]
    return [each for each in usable if each.meaning is not Meaning.DIE] or usable


def _roll_columns(log: RollLog) -> list[Column]:
    found = _usable(log)
    if len(found) > 1 and found[0].counts_up and (len(log.rows) >= SURELY_NUMBERED or found[1].names_rolls):
        found = found[1:]
    named = [each for each in found if each.names_rolls]
    if named and not any(_MAY_BE_ROLLS.search(each.heading.lower()) for each in found if each not in named):
        return named
    return [
        each for each in found if any(each.faces) or each in named or len(log.rows) < SURELY_NUMBERED
    ] or found


def _tallies(log: RollLog) -> Iterator[_Tally]:
    """By its headings, or else by a column that has each face once."""
    headed = [each for each in _usable(log) if each.meaning is Meaning.COUNT]
    keys = [each for each in _usable(log) if each not in headed]
    for counts in headed:
        near = keys or [each for each in log.columns if each.meaning is Meaning.NUMBERING]
        key = min(near, key=lambda each: (not each.names_rolls, abs(each.place - counts.place)), default=None)
        if not key or not counts.counts_up or key.has_each_once:  # or else it is a running count of rolls
            yield _Tally(key, counts, not key or not counts.counts_up or key.is_sorted)
    key = next((each for each in keys[:2] if _could_be_tallied(each, log)), None)
    if not key or headed or log.width == 1 or not log.is_regular:
        return
    others = [each for each in keys if each is not key]
    if key.meaning is Meaning.FACE and key.is_sorted and key is keys[0] and others:
        yield from (_Tally(key, each, True) for each in others)
    elif len(others) == 1 and (
        not others[0].names_rolls or (len(key.faces) == log.faces.sides and key.heading)
    ):
        yield _Tally(key, others[0], False)
    elif not others and len(key.faces) >= max(4, min(6, log.faces.sides)) and key.is_sorted:
        yield _Tally(key, log.columns[key.place - 1 if key.place else 1], False)  # its counts may be in marks


def _could_be_tallied(column: Column, log: RollLog) -> bool:
    is_long_enough = len(column.faces) >= (2 if column.meaning is Meaning.FACE else 4)  # not to be chance
    is_in_order = column.is_sorted and (column.counts_up or is_long_enough)
    return is_in_order or (column.has_each_once and len(column.faces) == log.faces.sides)


def _counted(log: RollLog, tally: _Tally) -> Batch:
    return log.tally(tally.key, tally.counts) if tally.key else log.counts_in_order([tally.counts])


def _stated_tally(log: RollLog, counts: Column | None) -> Batch:
    fitting = [each for each in _tallies(log) if counts in (None, each.counts) and each.counts.is_numeric]
    others = [each for each in _usable(log) if each is not counts]
    if len(fitting) == 1:
        return _counted(log, fitting[0])
    if len(log.rows) == 1 or len(others) + bool(counts) < 2:
        return log.counts_in_order([counts] if counts else others)
    if not counts and len(others) > 2:
        raise _which_column([_Tally(others[0], each, False) for each in others[1:]], [])
    return log.tally(others[0], counts or others[1])


def _all_rolls(log: RollLog) -> Batch:
    is_numbered = _may_be_numbered(log) and len(log.rows) >= SURELY_NUMBERED
    if not log.headings:
        return log.every_number(is_numbered=is_numbered)
    return log.rolls_in(
        [each for each in _usable(log)[is_numbered:] if not sums_up(normalised(each.heading))]
    )


def _may_be_numbered(log: RollLog) -> bool:
    return len(usable := _usable(log)) > 1 and usable[0].place == 0 and usable[0].counts_up


def _ask_about_a_list(log: RollLog, is_typed: bool) -> None:
    sides = log.faces.sides
    if _may_be_numbered(log) and 2 < len(log.rows) < SURELY_NUMBERED:
        raise Question(
            "Each line may start with a roll, or with its own number. If it is that, take it out.", _AS_ROLLS
        )
    numbers = (len(log.reader.numbers(cell)) for row in log.rows[: sides + 1] for cell in row.cells)
    if not is_typed and 1 in (log.width, len(log.rows)) and sum(numbers) == sides:
        question = f"Those {sides} numbers could be a count for each face, or {sides} rolls."
        raise Question(question, {"A count for each face": {"column": "tally"}, **_AS_ROLLS})


def _refuse_shares(log: RollLog) -> None:
    """Faces beside their shares, with no counts."""
    shares = [
        each for each in log.columns if 2 * len([*filter(_SHARE.fullmatch, each.cells)]) > len(each.cells)
    ]
    shares = shares or [each for each in log.columns if each.meaning is Meaning.SHARE and each.is_numeric]
    others = [each for each in _usable(log) if each not in shares]
    if (
        shares
        and not others[1:]
        and all(each.has_each_once and each.meaning is not Meaning.COUNT for each in others)
    ):
        raise Refusal(
            f"Those are shares, in {shares[0]}, and I need counts: how many times each face came up."
        )


def _which_column(tallies: Sequence[_Tally], rolls: Sequence[Column]) -> Question:
    names = {each.place: each.heading for each in rolls}
    choices = column_choices(names, 16 - len(tallies[:8]))
    for _, counts, _ in tallies[:16]:
        names[counts.place] = counts.heading
        choices[f"Counts in {counts.heading or counts.place + 1}"] = {"column": f"{counts.place + 1} tally"}
    # Columns with names of their own are different dice.
    if rolls[1:] and all(re.fullmatch(r"(?i)|(?:roll|throw) ?#?\d+", each.heading) for each in rolls):
        choices |= _AS_ROLLS
    doubt = "That could be a tally, or rolls. " if tallies and rolls else ""
    listing = column_list(dict(sorted(names.items())))
    return Question(f"{doubt}Which column is this die? Give one as `column`: {listing}.", choices)
