"""Roll on tables that refer to one another."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from bot.budget import spend
from bot.dice.parser import parse
from bot.dice.rolling import roll
from bot.markdown import quoted, shortened
from bot.probability.source import DiceSource
from bot.reading.names import name_key
from bot.reply import Refusal
from bot.tables.inline import is_inline_dice, with_dice_rolled
from bot.tables.table import LONGEST_RESULT, RandomTable

Tables = Mapping[str, RandomTable]  # by name_key

MOST_LOOKUPS = 20  # for one result; references past this stay as they are written
LONGEST_LOOKUP = 2 * LONGEST_RESULT

_REFERENCE = re.compile(
    r"\[\[([^\[\]]{1,70})\]\]|\[([^\[\]]{1,70})\]"
    r"|\broll (?:again )?on (?:the )?(?!this\b)([^.,;:()\[\]]{1,70}?)(?: table)?(?=[.,;:()]|$)",
    re.IGNORECASE,
)


@dataclass
class Lookup:
    roll: int
    text: str = ""
    trail: list[tuple[str, int]] = field(default_factory=list)  # each table rolled on, and its roll


def references(table: RandomTable) -> Iterator[tuple[int, str]]:
    """The place of each row that may refer to a table, and that table's key."""
    for place, row in enumerate(table.rows):
        spend()
        for match in _REFERENCE.finditer(row.text):
            if not is_inline_dice(match[0]):
                yield place, _key(match)


def roll_die(table: RandomTable, dice: DiceSource) -> int:
    return roll(parse(table.die), dice)[0].total


def look_up(table: RandomTable, rolled: int, tables: Tables, dice: DiceSource) -> Lookup:
    lookup = Lookup(rolled)

    def write(table: RandomTable, rolled: int) -> None:
        spend()
        lookup.trail.append((table.name, rolled))
        text = table.row_for(rolled).text
        position = 0
        for match in _REFERENCE.finditer(text):
            if (other := tables.get(_key(match))) and len(lookup.trail) < MOST_LOOKUPS:
                lookup.text += with_dice_rolled(text[position : match.start()], dice)
                if len(lookup.text) > LONGEST_LOOKUP:  # the rest would be cut off
                    return
                write(other, roll_die(other, dice))
                position = match.end()
        lookup.text += with_dice_rolled(text[position:], dice)

    write(table, rolled)
    lookup.text = shortened(lookup.text, LONGEST_LOOKUP)
    return lookup


def check_for_loops(table: RandomTable, tables: Tables, lines: list[int]) -> None:
    """`lines` gives each of the table's rows its number in the user's own file."""
    own = name_key(table.name)
    cleared: set[str] = set()

    def way_back(key: str) -> list[str] | None:
        if key == own:
            return [table.name]
        if key in cleared or key not in tables:
            return None
        cleared.add(key)
        ways = (way_back(other) for _, other in references(tables[key]))
        return next(([tables[key].name, *way] for way in ways if way), None)

    for place, key in references(table):
        if way := way_back(key):
            loop = " → ".join(map(quoted, [table.name, *way[:8]]))
            raise Refusal(f"Row {lines[place]} makes a loop: {loop}.")


def _key(match: re.Match[str]) -> str:
    return name_key(match[1] or match[2] or match[3]).removeprefix("table:").strip()
