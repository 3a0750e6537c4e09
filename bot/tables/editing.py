"""A table as text to change: its die, then a line for each row. Nothing in it is markup, or is guessed."""

from collections.abc import Iterator, Sequence

from bot.dice.reading.parser import parse
from bot.markdown import one_line, quoted
from bot.reading.faces import even_die
from bot.reading.roll_ranges import RollRange
from bot.reply import Refusal
from bot.tables.reading.lines import line_of
from bot.tables.reading.rolls import die_heading
from bot.tables.table import Entry, RandomTable


def as_text(table: RandomTable) -> str:
    return "\n".join([table.die, *(f"{row.rolls}: {row.text}" for row in table.rows)])


def entries_in(text: str) -> tuple[str | None, list[Entry]]:
    """With the die, if the first line gives it. In text of one line, a `;` before a roll parts the rows."""
    written = text.split("\n") if "\n" in text.strip() else _rows_of(text)
    lines = [
        line_of(number, one_line(each)) for number, each in enumerate(written, start=1) if one_line(each)
    ]
    die = die_heading(lines[0].text) if lines and not lines[0].rolls else None
    for line in lines[bool(die) :]:
        if not line.rolls:
            raise Refusal(
                f"Line {line.number}, {quoted(line.text)}, must start with its roll, as in `3-4: Wolves`."
            )
    return die, [Entry(line.number, rolls, line.result) for line in lines for rolls in line.rolls]


def changed(table: RandomTable, text: str) -> tuple[str, list[Entry]]:
    """Under a die, the rows are the whole table. With none, they replace only their own rolls."""
    die, entries = entries_in(text)
    if die and parse(die).text != table.die:
        return die, entries
    kept = [] if die else [Entry(place, row.rolls, row.text) for place, row in enumerate(table.rows, start=1)]
    for entry in entries:
        kept = list(_around(kept, entry.rolls))
    top = max((entry.rolls.high or 0 for entry in entries), default=0)
    last = table.rows[-1].high
    outgrows_its_die = last is not None and table.die == even_die(last) and top > last
    return even_die(top) if outgrows_its_die else table.die, [*kept, *entries]


def _rows_of(line: str) -> list[str]:
    """In `2: Ambush; 3 bandits wait`, the 3 is a count."""
    first, *others = line.split(";")
    rows, start = [first], line_of(0, first.strip())
    for piece in others:
        this = line_of(0, piece.strip())
        starts_a_row = this.rolls and (not this.counts_something or not start.rolls or start.counts_something)
        rows[-1:] = [rows[-1], piece] if starts_a_row else [f"{rows[-1]};{piece}"]
    return rows


def _around(entries: Sequence[Entry], taken: RollRange) -> Iterator[Entry]:
    """What is left of each row."""
    for entry in entries:
        low, high = entry.rolls
        if taken.low is not None and (low is None or low < taken.low):
            yield entry._replace(
                rolls=RollRange(low, taken.low - 1 if high is None else min(high, taken.low - 1))
            )
        if taken.high is not None and (high is None or high > taken.high):
            yield entry._replace(
                rolls=RollRange(taken.high + 1 if low is None else max(low, taken.high + 1), high)
            )
