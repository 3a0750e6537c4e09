"""Files with a structure of their own: which kind each is, and JSON or YAML within limits."""

import re
from typing import Any

import msgspec
import yaml

from bot.budget import spend
from bot.markdown import quoted
from bot.reading.sizes import MOST_SMALL_SHEET_CELLS, paced
from bot.reply import Refusal

DEEPEST_DOCUMENT = 200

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
    "source code": ("js ts py lua rb java cs php sql ini ipt", r"#!/"),
}


class _TextLoader(yaml.CSafeLoader):
    """Leaves numbers, dates, `Yes` and `No` as they are written."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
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
        spend(_yaml_parts(text) * 1e-5)
        documents = list(yaml.load_all(text, _TextLoader))
        return documents[0] if len(documents) == 1 else documents
    except RecursionError:
        raise too_deep() from None
    except (msgspec.DecodeError, ValueError, yaml.YAMLError) as error:
        raise Refusal(f"That is not whole {kind}: {quoted(str(error), 150)}.") from None


def check_parts(parts: int) -> None:
    if parts > MOST_SMALL_SHEET_CELLS:
        raise Refusal(f"That has over {MOST_SMALL_SHEET_CELLS:,} parts, the limit.")


def too_deep() -> Refusal:
    return Refusal(f"That is nested over {DEEPEST_DOCUMENT} deep, the limit.")


def _yaml_parts(text: str) -> int:
    """Refuses too many before anything is built. An alias counts for all that it repeats."""
    parts, sizes = 0, dict[str | None, int]()
    opened: list[tuple[str | None, int]] = []
    for event in paced(yaml.parse(text, yaml.CSafeLoader)):
        if isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = parts - before
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, parts))
        parts += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        check_parts(parts)
        if len(opened) > DEEPEST_DOCUMENT:
            raise too_deep()
    return parts
