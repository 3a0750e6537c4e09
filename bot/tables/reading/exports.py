"""Tables as other tools export them: Foundry's RollTable, Datasworn's oracles, and Roll20's TableExport."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import msgspec

from bot.budget import spend
from bot.markdown import one_line, quoted
from bot.reading.documents import DEEPEST_DOCUMENT, check_parts, too_deep
from bot.reading.roll_ranges import RollRange
from bot.reading.sheets import Row
from bot.reply import Refusal
from bot.tables.reading.five_etools import block_of
from bot.tables.reading.grid_shapes import tables_in_grid
from bot.tables.reading.markup import without_markdown
from bot.tables.reading.model import LINK, Found, Likeness, Reading, Wishes, link
from bot.tables.reading.rolls import weighted
from bot.tables.reading.webpages import without_html
from bot.tables.table import Entry

OPEN_END = 999_999_999  # Foundry's ranges always have two ends
ROLL20_COMMAND = "!import-table"

_Record = TypeVar("_Record")
_ROLL20_DASHES = {"[TABLEEXPORT:ESCAPE]": " --", "<%%-%%>": "--"}
_DOCUMENT_LINK = re.compile(r"[@&](\w+)\[((?:[^][]|\[\w+\]){0,200})\](?:\{([^{}]*)\})?")
_ROLL_BUTTON = re.compile(r"\[\[/(\w+) ((?:[^][]|\[\w+\]){0,200})\]\](?:\{([^{}]*)\})?")


class _Result(msgspec.Struct, rename="camel"):
    range: tuple[int, int]
    name: str | None = None
    text: str | None = None
    description: str | None = None
    collection: str | None = None
    document_collection: str | None = None
    document_id: str | None = None
    document_uuid: str | None = None


class _Ends(msgspec.Struct):
    min: int | None = None
    max: int | None = None


class _OracleRoll(msgspec.Struct):
    oracle: str | None = None
    auto: bool = False


class _OracleRow(_Ends):
    roll: _Ends | None = None
    text: str | None = None
    text2: str | None = None
    text3: str | None = None
    oracle_rolls: list[_OracleRoll] | None = None


def tables_in_document(document: Any, wishes: Wishes) -> Iterator[Found]:
    """Wherever in it they stand: a compendium or a rules package holds many."""
    waiting, names = [(document, "", "", 0)], dict[str, str]()  # names by id, whole once a table is read
    for visited in itertools.count():
        spend()
        check_parts(visited)
        if not waiting:
            return
        node, parent, path, depth = waiting.pop()
        if depth > DEEPEST_DOCUMENT:
            raise too_deep()
        name = node.get("name") if isinstance(node, dict) else None
        name = name if isinstance(name, str) else ""
        if isinstance(node, dict) and isinstance(node.get("_id"), str):
            path = node["_id"].rpartition(":")[2]
        if _has(node, "results", "range"):
            names[path] = name
            yield _found([name, f"{parent} {name}"], partial(_foundry, node, names, wishes), [path])
        elif _has(node, "rows", "text", "min") or _has(node, "rows", "text", "roll"):
            yield _found(
                [name, f"{parent} {name}"],
                partial(_datasworn, node),
                [path, path.replace("/oracles/", "/", 1)],
            )
        elif block := block_of(node, parent):
            yield from tables_in_grid(block, wishes)
            waiting.append(([node.get("intro"), node.get("outro")], name or parent, path, depth + 1))
        elif isinstance(node, dict | list):
            children = list(node.items() if isinstance(node, dict) else enumerate(node))
            waiting += [
                (child, name or parent, _path_to(path, key), depth + 1)
                for key, child in reversed(children)
                if isinstance(child, dict | list)
            ]


def _path_to(path: str, key: object) -> str:
    """Datasworn's sources leave out an oracle's id, which is made of the keys that lead to it."""
    return path if key in ("contents", "collections") else f"{path[-200:]}/{str(key)[:100]}"


def tables_in_roll20(text: str) -> Iterator[Found]:
    """Lines that are nothing like its commands are prose around them."""
    check_parts(text.count(ROLL20_COMMAND))
    tables: dict[str, list[tuple[int, str, str]]] = {}
    for command in re.split(rf"\n|(?={ROLL20_COMMAND})", text):
        spend()
        word, *values = (_unescaped(part) for part in re.split(r"\s--", command.strip(), maxsplit=4))
        if word == f"{ROLL20_COMMAND}-item" and len(values) > 1:
            rows = tables.setdefault(values[0], [])
            rows.append((len(rows) + 1, "".join(values[2:3]) or "1", values[1]))
        elif word and word != ROLL20_COMMAND and values:
            raise Refusal(f"{quoted(command)} is not part of a Roll20 table export.")
    return (_found([name], partial(weighted, rows)) for name, rows in tables.items())


def _unescaped(text: str) -> str:
    for escape, dashes in _ROLL20_DASHES.items():
        text = text.replace(escape, dashes)
    text = re.sub(r"<%%(\d{1,4})%%>", lambda code: chr(int(code[1])), text)
    return one_line(
        re.sub(r"\[\[ ?1?t\[([^][]+)\] ?\]\]", lambda table: link(f"[{table[1]}]", table[1]), text)
    )


def _found(titles: list[str], read: Callable[[], Reading], anchors: Sequence[str] = ()) -> Found:
    return Found(titles, Likeness.TABLE, (), lambda _columns: read(), anchors=anchors)


def _has(node: Any, key: str, *fields: str) -> bool:
    rows = node.get(key) if isinstance(node, dict) else None
    return isinstance(rows, list) and any(
        isinstance(row, dict) and row.keys() >= {*fields} for row in rows[:9]
    )


def _records(rows: list[Any], kind: type[_Record]) -> Iterator[tuple[int, _Record]]:
    for number, row in enumerate(rows, start=1):
        spend()
        try:
            yield number, msgspec.convert(row, kind, strict=False)
        except msgspec.ValidationError as error:
            raise Refusal(f"Row {number} is damaged: {quoted(str(error), 100)}.") from None


def _foundry(table: dict[str, Any], names: Mapping[str, str], wishes: Wishes) -> Reading:
    """Results with the same range are all drawn, so they make one row."""
    if str(table.get("replacement")).lower() == "false":
        wishes.answer(
            "In Foundry, each result of that table is drawn only once. Here, a result can come up again.",
            repeats="Import it, and let results repeat",
        )
    entries: dict[RollRange, Entry] = {}
    for number, result in _records(table["results"], _Result):
        name, text = one_line(result.name or ""), _without_buttons(result.description or result.text or "")
        if "RollTable" in f"{result.collection}{result.document_collection}{result.document_uuid}":
            target = (result.document_uuid or result.document_id or name or text).rpartition(".")[2]
            name, text = link(f"[{names.get(target) or name or text}]", target), text if name else ""
        text = ": ".join(dict.fromkeys(filter(None, (name, text))))
        rolls = RollRange(*(None if abs(end) == OPEN_END else end for end in result.range))
        twin = entries.get(rolls)
        entries[rolls] = twin._replace(text=f"{twin.text}; {text}") if twin else Entry(number, rolls, text)
    formula = str(table.get("formula") or "")
    match table.get("flags"):
        case {"sojourn": {"formula": exported, "die": str(die)}} if exported == formula:
            formula = die
        case dict():  # Foundry writes flags, and its `r` rolls again only once; our first exports had none
            formula = re.sub(r"(?<=\d)r(?=[<>=\d])", "ro", formula)
    return Reading(list(entries.values()), formula or None)


def _without_buttons(html: str) -> str:
    def document(match: re.Match[str]) -> str:
        kind, target, label = match.groups()
        if "RollTable" in f"{kind}{target}":
            return link(f"[{label or target}]", target.rpartition(".")[2])
        return label or re.sub(r"[][|]", " ", target) + " damage" * (kind == "Damage")

    def roll(match: re.Match[str]) -> str:
        kind, formula, label = match.groups()
        formula = re.sub(r"[][]|\b\w+=|\baverage\S*|#.*", " ", formula)
        return label or (f"{formula} damage" if kind == "damage" else formula)

    text = one_line(_DOCUMENT_LINK.sub(document, _ROLL_BUTTON.sub(roll, without_html(html))))
    return text.replace("damage damage", "damage")


def _datasworn(table: dict[str, Any]) -> Reading:
    entries, unrollable = [], []
    for number, row in _records(table["rows"], _OracleRow):
        text = " — ".join(
            without_markdown(one_line(each)) for each in (row.text, row.text2, row.text3) if each
        )
        if not LINK.search(text):
            oracles = [
                each.oracle.rpartition(":")[2] for each in row.oracle_rolls or () if each.auto and each.oracle
            ]
            text = " ".join([text, *(link(f"[{each.rpartition('/')[2]}]", each) for each in oracles)])
        ends = row.roll or row
        if ends.min is ends.max is None:
            unrollable.append(Row(number, [text]))
        elif ends.min is None or ends.max is None:
            raise Refusal(f"Row {number} needs both a `min` and a `max`.")
        else:
            entries.append(Entry(number, RollRange(ends.min, ends.max), text))
    return Reading(entries, str(table.get("dice") or "d100"), left_out=unrollable)
