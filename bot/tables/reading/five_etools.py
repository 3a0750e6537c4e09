"""5etools' tables, as grids of plain text."""

import re
from typing import Any

from bot.budget import spend
from bot.markdown import one_line
from bot.reading.documents import DEEPEST_DOCUMENT, too_deep
from bot.reading.sheets import Row, checked_as_small, without_blank_end
from bot.tables.reading.model import Block, link

_DEEPEST_TAGS = 8
_TAG = re.compile(r"\{@(\w+)(?: ([^{}]*))?\}")
_EMPHASIS = ("b", "bold", "i", "italic", "u", "underline", "s", "strike", "note", "code")
# Any other tag's parts stand between bars. It shows the one in this place (for most, 2), or else its first.
_SHOWN_PART = {
    **dict.fromkeys(("color", "highlight", "help", "font", "style", "tip", "coinflip", "comic"), 0),
    **dict.fromkeys(("filter", "link", "5etools", "book", "adventure", "area", "footnote", "loader"), 0),
    **dict.fromkeys(("dice", "autodice", "damage", "d20", "hit", "chance", "dc"), 1),
    "deity": 3,
    "card": 3,
    "quickref": 4,
    "subclass": 4,
    "classFeature": 5,
    "subclassFeature": 7,
}
_WORDING = {"dc": "DC {}", "h": "Hit: ", "recharge": "(Recharge {})"}


def block_of(node: Any, parent: str) -> Block | None:
    """None unless this part of a document is a table. `parent` names what it stands in."""
    match node:
        case {"rows": list(rows), "colLabels": list(labels)} | {
            "rows": list(rows),
            "colLabelRows": [*_, labels],
        }:
            header = _cells(labels)
        case {"rows": list(rows), "type": "table"}:
            header = []
        case {"table": [{"min": _, "max": _, "result": _}, *_] as rows}:  # encounters and names
            die = node.get("diceExpression") or f"d{node.get('diceType', 100)}"
            header = [_text(die), "Result"]
        case _:
            return None
    grid = [Row(number, _cells(row)) for number, row in enumerate(rows, start=1)]
    titles = [_text(node[key]) for key in ("name", "caption", "option") if key in node]
    if "minlvl" in node:
        titles.append(f"{parent} levels {_text(node['minlvl'])}–{_text(node.get('maxlvl'))}")
    titles += [f"{parent} {title}" for title in titles[:1]] or [parent]
    filled = [row for row in (Row(0, header), *grid) if row.cells]
    checked_as_small(filled)
    return Block(filled, is_grid=True, titles=titles, lacks_header=not header) if filled else None


def _cells(row: Any) -> list[str]:
    match row:
        case {"row": list(cells)} | list(cells):
            texts: list[str] = []
            for cell in cells:
                texts += [_text(cell), *[""] * (_width(cell) - 1)]
            return list(without_blank_end(texts))
        case {"min": _, "max": _, "result": result}:
            return [_text({"roll": row}), _text(result)]
    return [_text(row)]


def _width(cell: Any) -> int:
    match cell:
        case {"width": int(width)} if 1 < width < 20:
            return width
    return 1


def _text(entry: Any, depth: int = 0) -> str:
    spend()
    if depth > DEEPEST_DOCUMENT:
        raise too_deep()
    match entry:
        case {"roll": {"exact": 0, "pad": True}}:
            return "00"
        case {"roll": {"exact": int() | str() as roll}}:
            return str(roll)
        case {"roll": {"min": int() | str() as low, "max": int() | str() as high}}:
            return str(low) if low == high else f"{low}-{high}"
        case dict():
            keys = ("name", "caption", "entry", "entries", "items", "colLabels", "rows", "row")
            return _text([entry[key] for key in keys if key in entry], depth + 1)
        case list():
            return " ".join(filter(None, (_text(part, depth + 1) for part in entry)))
        case None:
            return ""
    text = str(entry)
    for _ in range(_DEEPEST_TAGS):
        text = _TAG.sub(_shown, text)
    return one_line(text)


def _shown(tag: re.Match[str]) -> str:
    if tag[1] in _EMPHASIS:
        return tag[2] or ""
    kind, parts = tag[1], (tag[2] or "").split("|")
    place = _SHOWN_PART.get(kind, 2)
    label = "".join(parts[place : place + 1])
    if kind == "table":
        return link(f"[{label or parts[0]}]", parts[0])
    if kind == "chance":
        return label or f"{parts[0]} percent"
    if kind in ("hit", "d20") and parts[0].isdecimal():
        return label or f"+{parts[0]}"
    return _WORDING.get(kind, "{}").format(label or parts[0])
