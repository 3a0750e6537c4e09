"""Roll on tables that refer to one another."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from bot.budget import spend
from bot.dice.rolling import total_of
from bot.markdown import quoted, shortened
from bot.probability.source import DiceSource
from bot.reading.names import name_key
from bot.reading.sizes import paced
from bot.reply import Refusal
from bot.tables.inline import is_inline_dice, with_dice_rolled
from bot.tables.table import LONGEST_RESULT, RandomTable, covered

Tables = Mapping[str, RandomTable]  # by name_key
FindTable = Callable[[str], RandomTable | None]

MOST_LOOKUPS = 20  # for one result; references past this stay as they are written
LONGEST_LOOKUP = 2 * LONGEST_RESULT

_TIMES = {"again": 1, "twice": 2, "two": 2, "2": 2, "thrice": 3, "three": 3, "3": 3, "four": 4, "4": 4}
_HOW_OFTEN = (
    r"(?:again )?(?P<times>again|twice|thrice|(?:two|three|four|[2-4])(?= (?:more )?times))"
    r"(?: more| times| again){0,3}"
)
_REFERENCE = re.compile(
    rf"(?:\broll (?:{_HOW_OFTEN} )?on (?:the )?(?=\[)(?P<is_told>))?"
    r"(?:\[\[(?P<doubled>[^\[\]]{1,70})\]\]|\[(?P<bracketed>[^\[\]]{1,70})\])(?(is_told)(?: table)?)"
    rf"|\broll (?:{_HOW_OFTEN.replace('<times>', '<often>')} )?on (?:the )?(?!this\b)"
    r"(?P<named>[^.,;:()\[\]]{1,70}?)(?: table)?(?=[.,;:()]|$)",
    re.IGNORECASE,
)
_HOW_TO_COMBINE = (
    r"(?:[,;:.]? \(?(?:and )?"
    r"(?:ignor|re-?roll|disregard|combin|discard|(?:us|appl|keep|tak)\w+ (?:both|all))[^.]*)?"
)
# "Roll twice" is about this table if it says so, or is a whole clause: not "roll twice for damage".
_AGAIN = re.compile(
    rf"(?P<starts_a_clause>^|(?<=[.!:] ))?\b(?:re-?)?roll {_HOW_OFTEN}"
    r"(?![^.]{0,80}\b(?:higher|lower|highest|lowest|better|worse|best|worst)\b)"
    rf"(?: on (?:this|the same) (?:table|chart|list){_HOW_TO_COMBINE}"
    rf"|(?(starts_a_clause){_HOW_TO_COMBINE}(?:[.!]?$|(?=[,;:.]))|(?!)))",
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
            if not is_inline_dice(f"[[{match['doubled']}]]"):
                yield place, _key(match)


def roll_die(table: RandomTable, dice: DiceSource) -> int:
    return total_of(table.roll, dice)


def look_up(table: RandomTable, rolled: int, find: FindTable, dice: DiceSource) -> Lookup:
    lookup = Lookup(rolled)

    def write(table: RandomTable, rolled: int) -> None:
        spend()
        lookup.trail.append((table.name, rolled))
        text = table.row_for(rolled).text
        position = 0
        for match in sorted([*_REFERENCE.finditer(text), *_AGAIN.finditer(text)], key=re.Match.start):
            other = table if match.re is _AGAIN else _table_named(match, find)
            if not other or len(lookup.trail) >= MOST_LOOKUPS or match.start() < position:
                continue
            times = _TIMES[(match["times"] or match.groupdict().get("often") or "again").lower()]
            for turn in range(times):
                if (again := _final_roll(other, dice) if other is table else roll_die(other, dice)) is None:
                    break
                lookup.text += "; " if turn else with_dice_rolled(text[position : match.start()], dice)
                if len(lookup.text) > LONGEST_LOOKUP:  # the rest would be cut off
                    return
                write(other, again)
                position = match.end()
        lookup.text += with_dice_rolled(text[position:], dice)

    write(table, rolled)
    lookup.text = shortened(lookup.text, LONGEST_LOOKUP)
    return lookup


def check_for_loops(table: RandomTable, tables: Tables, lines: Sequence[int] = ()) -> None:
    """`lines` gives each of the table's rows its number in the user's own file, if it came from one."""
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
            raise Refusal(f"Row {lines[place] if lines else place + 1} makes a loop: {loop}.")


def _final_roll(table: RandomTable, dice: DiceSource) -> int | None:
    """As if rolled until its row does not say to roll again. None if every row does."""
    if not _AGAIN.search(table.row_for(rolled := roll_die(table, dice)).text):
        return rolled
    outcomes = table.outcomes()
    chances = outcomes.chances.copy()
    for row in paced(table.rows):
        if _AGAIN.search(row.text):
            chances[covered(outcomes, row.rolls)] = 0
    if not (so_far := chances.cumsum())[-1]:
        return None
    return int(outcomes.values[so_far.searchsorted(dice.uniform() * so_far[-1])])


def _table_named(match: re.Match[str], find: FindTable) -> RandomTable | None:
    return None if is_inline_dice(f"[[{match['doubled']}]]") else find(_key(match))


def _key(match: re.Match[str]) -> str:
    return name_key(match["doubled"] or match["bracketed"] or match["named"]).removeprefix("table:").strip()
