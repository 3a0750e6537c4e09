"""Files with a structure of their own: which kind each is, and JSON or YAML within limits."""

import re
from typing import Any

import msgspec
from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from bot.budget import spend
from bot.markdown import quoted
from bot.reading.sizes import MOST_SMALL_SHEET_CELLS, paced
from bot.reply import Refusal

DEEPEST_DOCUMENT = 200

_NULLS = ("", "~", "null", "Null", "NULL")

# By kind: the endings of its name, and how its text starts.
_KINDS = {
    "HTML": (
        "html htm xhtml",
        r"<(?:!doctype html|html|body|table|[ou]l)\b|<\?xml[^>]*>\s*<(?:!doctype )?html",
    ),
    "JSON": ("json jsonl", r'(?:\[\s*)?\{\s*"|\[\s*"[^"\n]*"\s*,'),
    "YAML": ("yaml yml", r"%YAML|(?:[^\n]*\n){0,60}?[ -]*(?:range|min|oracle_type):\s"),
    "XML": ("xml svg", r"<\?xml"),
    "TOML": ("toml", r"\[[\w.]+\]\s*\n\w+ = "),
    "BBCode": ("bbcode", r"(?s:.*?)\[table\b[^]]*\]\s*\[tr\]"),
    "MediaWiki text": ("wiki", r"(?s:.*?)(?m:^)\{\|"),
    "LaTeX": ("tex", r"\\(?:documentclass|begin)\b"),
    "source code": ("js ts py lua rb java cs php sql ini", r"#!/"),
    # A table's heading, and a call, a command or a weight.
    "an Inspiration Pad generator": (
        "ipt",
        r"(?ms)(?=.*^table:).*(?:\[[@#!]\w|^\d+:[^\s\d]|^(?:endtable|set|define|use|shuffle):"
        r"|^type: *(?:lookup|weighted|dictionary))",
    ),
    # A list's name over indented items, and an output, a comment, an import, a choice, a weight or a call.
    "a Perchance generator": (
        "perchance",
        r"(?ms)(?=.*^\$?\w+[ \r]*\n[ \t]+\S).*(?:^\$?output[ \r]*[=\n]|^//|\{import:|\{[^{}|\n]+\|[^{}\n]+\}"
        r"|\^[\d./]+[ \r]*$|\[(\w+)[].].*\n\1[ \r]*\n[ \t])",
    ),
}


def kind_of(name: str, text: str) -> str | None:
    """None for plain text, Markdown and CSV."""
    ending, start = name.lower().rpartition(".")[2] if "." in name else "", text[:5000].lstrip()
    by_name = (kind for kind, (endings, _) in _KINDS.items() if ending in endings.split())
    by_start = (kind for kind, (_, pattern) in _KINDS.items() if re.match(pattern, start, re.IGNORECASE))
    return next(by_name, None) or (None if ending in ("md", "csv", "tsv") else next(by_start, None))


def loaded(text: str, kind: str) -> Any:
    try:
        if kind == "JSON":
            check_parts(parts := text.count("{") + text.count("["))
            spend(parts * 3e-6 + len(text) * 3e-8)
            return msgspec.json.decode(text)
        spend(len(text) * 3e-6)  # one long value is parsed in one step
        documents = _yaml_documents(text)
        return documents[0] if len(documents) == 1 else documents
    except RecursionError:
        raise too_deep() from None
    # ruamel.yaml asserts that it knows the version, and overflows on an escape that is past Unicode.
    except (msgspec.DecodeError, ValueError, YAMLError, AssertionError, OverflowError) as error:
        raise Refusal(f"That is not whole {kind}: {quoted(str(error), 150)}.") from None


def check_parts(parts: int) -> None:
    if parts > MOST_SMALL_SHEET_CELLS:
        raise Refusal(f"That has over {MOST_SMALL_SHEET_CELLS:,} parts, the limit.")


def too_deep() -> Refusal:
    return Refusal(f"That is nested over {DEEPEST_DOCUMENT} deep, the limit.")


def _yaml_documents(text: str) -> list[Any]:
    """Build them while they are parsed, to stop at a limit. An alias counts for all that it repeats."""
    # The parser refuses a tab between words, which YAML allows.
    text = re.sub(r"(?<=\S) *+\t[ \t]*", " ", text)
    parts, values = 0, list[Any]()
    anchored: dict[str | None, tuple[Any, int]] = {}  # each value, with its parts
    opened: list[tuple[str | None, int, list[Any]]] = []  # its anchor, and the parts and values before it
    for event in paced(YAML(typ="safe", pure=True).parse(text)):
        if isinstance(event, events.CollectionStartEvent):
            opened.append((event.anchor, parts, values))
            parts, values = parts + 1, []
        elif isinstance(event, events.CollectionEndEvent):
            value = _mapping(values) if isinstance(event, events.MappingEndEvent) else values
            anchor, before, values = opened.pop()
            anchored[anchor] = value, parts - before
            values.append(value)
        elif isinstance(event, events.ScalarEvent):
            # Numbers, dates, `Yes` and `No` stay as they are written. Half a surrogate pair fails to encode.
            size = 1 + len(event.value.encode()) // 100
            scalar = None if not event.style and event.value in _NULLS else event.value
            anchored[event.anchor] = scalar, size
            values.append(scalar)
            parts += size
        elif isinstance(event, events.AliasEvent):
            if any(anchor == event.anchor for anchor, _, _ in opened):
                raise too_deep()
            if event.anchor not in anchored:
                raise ValueError(f"*{event.anchor} has no anchor")
            repeated, size = anchored[event.anchor]
            values.append(repeated)
            parts += size
        check_parts(parts)
        if len(opened) > DEEPEST_DOCUMENT:
            raise too_deep()
    return values


def _mapping(keys_and_values: list[Any]) -> dict[Any, Any]:
    """Its own keys win over those that `<<` merges in, and of those the first."""
    own, merged = {}, dict[Any, Any]()
    try:
        for key, value in zip(keys_and_values[::2], keys_and_values[1::2], strict=True):
            if key != "<<":
                own[key] = value
                continue
            for other in reversed(value) if isinstance(value, list) else [value]:
                merged |= {**other}
    except TypeError:
        raise ValueError("a key must be text, and only a mapping can follow <<") from None
    return merged | own
