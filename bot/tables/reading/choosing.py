"""Which of the tables in a source to read, and which of their columns."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.markdown import one_line, quoted, shortened
from bot.reading.names import LONGEST_NAME, name_key
from bot.reading.roll_ranges import DIE
from bot.reading.sheets import chosen_column, column_choices, column_list
from bot.reply import MOST_CHOICES, Question, Refusal
from bot.tables.reading.model import LINK, Found, Likeness, Wishes

_NOT_A_TITLE = re.compile(
    r"(?i)^table\b[ \d.-]*: *|^1?d[\d%]+\b:?| ?\(\d*d[\d%]+\)|[][]|[:.…]+$"
    r"|^(?:result|description|outcome)s?$"
)


class Choice(NamedTuple):
    title: str
    found: Found
    columns: Sequence[int]


def offered(found: Sequence[Found]) -> list[Found]:
    """Beside a table with rolls, a list without them is prose."""
    best = max((each.likeness for each in found), default=Likeness.PROSE)
    least = Likeness.NUMBERED if best is Likeness.TABLE else min(best, Likeness.LIST)
    return [each for each in found if each.likeness >= least]


def titled(found: Sequence[Found], name: str) -> dict[str, Found]:
    """Each under the best of its titles that no other has."""
    cleaned = [_titles(each, is_alone=len(found) == 1) for each in found]
    uses = Counter(key for titles in cleaned for key in {*map(name_key, titles)})
    taken: Counter[str] = Counter()
    by_title = {}
    for each, titles in zip(found, cleaned, strict=True):
        shared = _joined(titles[0], titles[-1]) if titles else name
        title = base = next((title for title in titles if uses[name_key(title)] == 1), shared)
        while taken[name_key(title)]:
            taken[name_key(base)] += 1
            title = f"{base[: LONGEST_NAME - 6]} {taken[name_key(base)]}"
        taken[name_key(title)] += 1
        by_title[title] = each
    return by_title


def chosen(
    tables: Mapping[str, Found], others: Mapping[str, Found], wishes: Wishes, name: str = ""
) -> list[Choice]:
    """`others` are not offered, but can be picked by title. `name` starts the names of one table's columns."""
    pick = name_key(wishes.pick or "")
    first = next(iter(tables.values()))
    if (
        len(tables) == 1
        and len(first.columns) > 1
        and not wishes.column
        and (pick == "all" or pick.isdecimal())
    ):
        columns = {text or f"Column {place + 1}": place for place, text in first.columns.items()}
        if titles := _picked([*columns], pick):
            return [Choice(_clean(title) or title, first, [columns[title]]) for title in titles]
    titles = _picked([*tables], pick) if pick else [*tables] if len(tables) == 1 else []
    if len(titles) == 1:
        return _with_columns(titles[0], tables[titles[0]], wishes, False, name)
    if titles:
        return [each for title in titles for each in _with_columns(title, tables[title], wishes, True)]
    wanted = pick or name_key(wishes.column or "")
    holders = [
        title for title, each in tables.items() if wanted and wanted in map(name_key, each.columns.values())
    ]
    if len(holders) == 1:
        return _with_columns(holders[0], tables[holders[0]], Wishes(wishes.pick or wishes.column), False)
    for title, each in others.items():
        if pick and pick in map(name_key, (title, *each.titles)):
            return _with_columns(title, each, wishes, False, name)
    raise _which_table([*tables], wishes.pick)


def _titles(found: Found, *, is_alone: bool) -> list[str]:
    """The last resort is its heading with its die. One of its several columns does not name a lone table."""
    headings = [*found.columns.values()] if is_alone and len(found.columns) > 1 else []
    titles = [clean for title in found.titles if title not in headings and (clean := _clean(title))]
    if titles and (die := DIE.search(found.titles[0][:500])):
        titles.append(_joined(titles[0], f"({die[0][:20]})"))
    return titles


def _joined(first: str, second: str) -> str:
    if f" {name_key(first)} " in f" {name_key(second)} ":
        return second
    return shortened(f"{shortened(first, max(30, LONGEST_NAME - len(second) - 1))} {second}", LONGEST_NAME)


def _clean(title: str) -> str:
    return shortened(
        one_line(_NOT_A_TITLE.sub("", LINK.sub(r"\g<label>", title[:500]))).strip("-– "), LONGEST_NAME
    )


def _picked(titles: Sequence[str], pick: str) -> list[str]:
    """By title, `all`, or numbers such as `1, 3-5`."""
    if pick == "all":
        return list(titles)
    if named := [title for title in titles if name_key(title) == pick]:
        return named
    if not re.fullmatch(r"(?:\d{1,5}(?:-\d{1,5})?(?:[, ]+|$))+", pick):
        return []
    spans = [(int(low), int(high or low)) for low, high in re.findall(r"(\d+)(?:-(\d+))?", pick)]
    if not all(1 <= low <= high <= len(titles) for low, high in spans):
        return []
    return list(dict.fromkeys(title for low, high in spans for title in titles[low - 1 : high]))


def _which_table(titles: Sequence[str], pick: str | None) -> Question:
    numbered = list(enumerate(titles, start=1))
    near = [
        (number, title) for number, title in numbered if name_key(pick or "") in name_key(title)
    ] or numbered
    shown = near[: MOST_CHOICES - 1]
    names = ", ".join(f"{quoted(title)} ({number})" for number, title in shown)
    more = (
        f" and {len(near) - len(shown):,} more, which `pick` finds by part of a title"
        if near[len(shown) :]
        else ""
    )
    head = f"There is no table {quoted(pick)} in that." if pick else f"That has {len(titles):,} tables."
    choices = {title: {"pick": number if name_key(title) == "all" else title} for number, title in shown}
    every = {"All of them": {"pick": "all"}} if len(titles) > 1 else {}
    return Question(f"{head} Which shall I `pick`? {names}{more}.", choices | every)


def _with_columns(
    title: str, found: Found, wishes: Wishes, is_one_of_many: bool, name: str = ""
) -> list[Choice]:
    wanted, columns = wishes.column, dict(found.columns)
    if len(columns) < 2 and (wanted is None or is_one_of_many):
        return [Choice(title, found, [*columns])]
    if not columns:
        raise Refusal(f"That table has no column {quoted(wanted or '')}: it has only one column of results.")
    key = name_key(wanted or "")
    if wanted and key in map(name_key, columns.values()):
        return [Choice(title, found, [chosen_column(wanted, columns)])]
    if key == "each" or (key == "all" and not found.can_join):
        return [
            Choice(_joined(name or title, _clean(heading) or heading or str(place + 1)), found, [place])
            for place, heading in columns.items()
        ]
    if key == "all":
        return [Choice(title, found, [*columns])]
    if wanted:
        parts = wanted.split("+") if found.can_join else [wanted]
        return [Choice(title, found, [chosen_column(part, columns) for part in parts])]
    shown = {place: _clean(text or found.rows[-1].cell(place)) or text for place, text in columns.items()}
    choices = {} if is_one_of_many else column_choices(columns, MOST_CHOICES - 2)
    if found.can_join:
        choices["All, joined in each row"] = {"column": "all"}
    choices["Each as a table"] = {"column": "each"}
    raise Question(
        f"{quoted(title) if is_one_of_many else 'That table'} has several columns of"
        f" {'results' if found.can_join else 'rolls'}: {column_list(shown)}."
        f" Choose one with `column`{', or join some with `+`' if found.can_join else ''}.",
        choices,
    )
