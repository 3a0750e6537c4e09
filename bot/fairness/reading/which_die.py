"""A log may hold several dice. Pick one's rows, and never pool them unasked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bot.fairness.reading.batches import Faces
from bot.fairness.reading.cells import COLOUR, MARK, NAMES_A_DIE, throws_in
from bot.fairness.reading.columns import Column, RollLog
from bot.fairness.reading.headings import Meaning
from bot.markdown import quoted
from bot.reading.names import name_key
from bot.reading.numbers import normalised
from bot.reading.sheets import chosen_column, filled_down
from bot.reading.sizes import paced
from bot.reply import MOST_CHOICES, Question, Refusal

_ONE_DIE = re.compile(r"(?:\w+ )?(?P<die>\d*d\d+(?: ?[-+] ?\d+)?)(?: rolls?|\W.*)?")
_DIE_IN_A_COMMENT = re.compile(
    rf"^[ \t]*(?:#+ |//).{{0,200}}\b(?:d\d+|{COLOUR})\b.*", re.IGNORECASE | re.MULTILINE
)


def rows_where(log: RollLog, where: str) -> RollLog:
    wanted = _conditions(log, where)
    columns = [log.columns[place] for place in wanted]
    rows = [
        row
        for row, labels in zip(log.rows, _labels(log, columns), strict=True)
        if all(_key(label) in values for label, values in zip(labels, wanted.values(), strict=True))
    ]
    if not rows:
        raise _which(log, columns, f"No row has {quoted(where, 100)}. Those rows have")
    return RollLog(replace(log.outline, rows=rows, totals=[]), log.reader)


def where_labelled(log: RollLog, label: str) -> str | None:
    """The `where` for the rows of the die that has this label."""
    holders = (
        each for each in _sorting_columns(log) for (own,) in _labels(log, [each]) if _key(own) == _key(label)
    )
    return next((f"{each.place + 1}={label}" for each in holders), None)


def check_one_die(log: RollLog, where: str, so_far: str) -> None:
    """`where` has already been applied. A column that it names is the user's own choice."""
    settled = _conditions(log, where) if where else {}
    if columns := [each for each in _sorting_columns(log) if each.place not in settled]:
        raise _which(log, columns, "Those rows may be of different dice:", f"{so_far}, " if so_far else "")


def check_comments(text: str) -> None:
    """One below the first roll may head another die's."""
    first_roll = re.search(r"(?m)^[^#/\n]*?(?<!\w)\d", text)
    if first_roll and (comment := _DIE_IN_A_COMMENT.search(text, first_roll.end())):
        raise Question(
            f"{quoted(comment[0])} may start another die's rolls. If so, log each die by itself.",
            {"They are all one die": {"where": "all"}},
        )


def check_not_marked_otherwise(labels: Iterable[str], faces: Faces, column: object) -> None:
    if label := next((label for label in paced(labels) if _is_another_die(label, faces)), None):
        raise Question(
            f"That is marked {quoted(label)}, but this die is a plain {faces}. Are those its own rolls?",
            {f"They are this {faces}'s": {"column": column}},
        )


def labels_of(log: RollLog) -> list[str]:
    """All that could say which die this is."""
    words = {cell for each in log.columns if not each.is_numeric for cell in each.cells}
    sides = {f"d{cell}" for each in log.columns if each.heading.lower() == "sides" for cell in each.cells}
    return sorted(words | sides)


def _conditions(log: RollLog, where: str) -> dict[int, set[str]]:
    """`set=oak, die=d6`, by column. One that is named twice may have either value."""
    wanted = defaultdict(set)
    for condition in re.split(r"[,;&](?=[^,;&=]+=)", where):
        heading, is_given, value = condition.partition("=")
        if not is_given:
            raise Refusal(f"I can't read {quoted(condition)}. Write `where` as `set=oak, die=d6`.")
        wanted[chosen_column(heading, log.names)].add(_key(value))
    return wanted


def _sorting_columns(log: RollLog) -> list[Column]:
    """Those whose labels sort the rows into what may be several dice."""
    numeric = [each for each in log.columns if each.is_numeric]
    has_rolls = any(each.meaning not in (Meaning.DIE, Meaning.ASIDE, Meaning.NUMBERING) for each in numeric)
    names_each_die = any(throws_in(cell) for each in numeric for cell in each.cells[:1])

    def sorts(column: Column) -> bool:
        if column.is_numeric and not (column.meaning is Meaning.DIE and has_rolls):
            return False
        if (column.meaning or names_each_die) and not _names_dice(column):
            return False
        cells = {row.cell(column.place).lower() for row in log.rows} - {""}
        return len({*map(_key, paced(cells))}) > 1 and not all(map(MARK.fullmatch, paced(cells)))

    return list(filter(sorts, log.columns))


def _names_dice(column: Column) -> bool:
    return column.meaning is Meaning.DIE or all(
        NAMES_A_DIE.fullmatch(normalised(cell)) for cell in {*column.cells}
    )


def _labels(log: RollLog, columns: Sequence[Column]) -> Iterator[tuple[str, ...]]:
    def labels(column: Column) -> Iterator[str]:
        cells = (row.cell(column.place) for row in paced(log.rows))
        return cells if column.meaning is Meaning.ASIDE else filled_down(cells)

    return zip(*map(labels, columns), strict=True)


def _which(log: RollLog, columns: Sequence[Column], head: str, so_far: str = "") -> Question:
    kinds = list(dict.fromkeys(_labels(log, columns)))
    own = [
        labels for labels in kinds[:1000] if not any(_is_another_die(label, log.faces) for label in labels)
    ]
    uses = Counter(map(name_key, log.names.values()))
    usable = {
        name
        for name in log.names.values()
        if uses[name_key(name)] == 1 and re.fullmatch(r"[\w ]{1,30}", name)
    }
    names = [each.heading if each.heading in usable else str(each.place + 1) for each in columns]
    choices: dict[str, dict[str, object]] = {
        " ".join(labels) or "No label": {
            "where": so_far + ", ".join(map("=".join, zip(names, labels, strict=True)))
        }
        for labels in (own or kinds)[: MOST_CHOICES - 1]
    }
    if not any(map(_names_dice, columns)):
        choices["They are all one die"] = {"where": f"{so_far}all"}
    shown = ", ".join(quoted(" ".join(labels), 30) for labels in kinds[:16])
    more = f" and {len(kinds) - 16:,} more" if kinds[16:] else ""
    under = " and ".join(map(str, columns[:4]))
    return Question(f"{head} {shown}{more}, in {under}. Choose this die's with `where`.", choices)


def _is_another_die(label: str, faces: Faces) -> bool:
    named = _ONE_DIE.fullmatch(normalised(label))
    return named is not None and _key(named["die"].replace(" ", "")) != str(faces).replace(" ", "")


def _key(label: str) -> str:
    return re.sub(r"^1(?=d\d)", "", name_key(label).rstrip(":"))
