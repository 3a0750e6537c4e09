"""The column of rolls in a table or a chart: 01–06, 96-00, 7, <=0, 2+, 11 or more."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.budget import spend
from bot.reading.numbers import normalised
from bot.reading.sheets import Row

_NUMBER = r"-?\d{1,9}(?:\.0)?"
_OR = r" (?:or|and|&|ou|et|o|y|e|oder|und|of|eller|lub|или|и) "
_MORE = r"more|higher|above|up|over|greater|plus|m[aá]s|mais|più|mehr|höher|meer|mer|więcej|больше|более|выше"
_LESS = r"less|lower|below|under|fewer|moins|menos?|weniger|niedriger|minder|mindre|mniej|меньше|менее|ниже"
RANGE = (
    rf"(?P<low>{_NUMBER}) ?(?:-{{1,2}}|\.\.+|to|à|bis|~) ?(?P<high>{_NUMBER})"
    rf"|(?P<sign>[<>]=?|[≤≥]|up to) ?(?P<bound>{_NUMBER})"
    rf"|\+?(?P<one>{_NUMBER})(?:(?P<above> ?\+|{_OR}(?:{_MORE}|\+(?!\d)))"
    rf"|(?P<below>-(?![^ ])|{_OR}(?:{_LESS}|-(?!\d))))?"
)
# A group takes memory for each time that it repeats, so on a long line it needs a bound.
DIE = re.compile(r"(?<!\w)\d*d(?:\d+|%)(?: ?[-+] ?(?:\d*d)?\d+){0,99}(?!\w)")
_WHOLE = re.compile(rf"(?:{RANGE})[.:)%]?")
_ENDS = re.compile(r"(?:min|minimum|from|low|start) (?:max|maximum|to|high|end)")
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(
    rf"\d{{1,2}}[-./ ] ?{_MONTH}(?:[-./ ]\d{{2,4}})?|{_MONTH}[-./ ]\d{{1,4}}"
    r"|\d{4}-\d\d-\d\d(?:[t ].*)?|\d{1,2}/\d{1,2}(?:/\d{2,4})?|\d{1,2}\.\d{1,2}\.\d{2,4}"
)


class RollRange(NamedTuple):
    low: int | None  # None is an open end
    high: int | None

    def __str__(self) -> str:
        if self.low is None or self.high is None:
            return f"{self.high} or less" if self.low is None else f"{self.low} or more"
        return str(self.low) if self.low == self.high else f"{self.low} to {self.high}"


def plain_cell(cell: str) -> str:
    spend()  # every long loop over a table or a chart comes through here
    return normalised(re.sub(r"[*_`]", "", cell))


def read_range(cell: str) -> RollRange | None:
    match = _WHOLE.fullmatch(plain_cell(cell))
    return range_of(match) if match else None


def range_of(match: re.Match[str]) -> RollRange:
    """The range in a match of RANGE. `00` is 100, and so is the 0 of `97-0`; that of `9-0` is 10."""

    def number(group: str) -> int:
        text = match[group].removesuffix(".0")
        return 10 ** len(text) if text in ("00", "000") and group != "low" else int(text)

    if match["low"]:
        low, high = number("low"), number("high")
        return RollRange(low, 10 ** len(str(low)) if high == 0 and low > 0 else high)
    if match["one"]:
        one = number("one")
        return RollRange(None if match["below"] else one, None if match["above"] else one)
    bound = number("bound")
    if match["sign"] in (">", ">=", "≥"):
        return RollRange(bound + (match["sign"] == ">"), None)
    return RollRange(None, bound - (match["sign"] == "<"))


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(plain_cell(cell)))


def with_ends_joined(header: Row, body: Sequence[Row]) -> list[Row]:
    """Columns headed From and To as one column of ranges, header first. Empty if there are none."""
    if len(header.cells) < 3 or not _ENDS.fullmatch(plain_cell(" ".join(header.cells[:2]))):
        return []
    rows = (
        Row(row.number, [f"{row.cell(0)} to {row.cell(1) or row.cell(0)}", *row.cells[2:]]) for row in body
    )
    return [Row(header.number, ["Roll", *header.cells[2:]]), *rows]
