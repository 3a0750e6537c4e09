"""A row's text, without the Markdown, links and dice buttons of the tool that it came from."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from markdown_it import MarkdownIt

from bot.budget import spend
from bot.markdown import one_line
from bot.tables.reading.choosing import offered
from bot.tables.reading.model import LINK, Found, Reading, anchor_of, link
from bot.tables.table import LONGEST_RESULT

_LONGEST_MARKUP = 5 * LONGEST_RESULT  # more is too long for a row, however much of it is markup
_MARKDOWN = MarkdownIt()
_TAG = re.compile(r"</?(?:(br|p|div|li|[ou]l)|[abiu]|em|strong|span|su[bp]|font|small|mark|img)\b|<!--", re.I)
_WIKI_LINK = re.compile(r"!?\[\[([^][|]*?)(?:[#^]+([^][|]+))?(?:\|([^][]*))?\]\]")
_OBSIDIAN_DICE = re.compile(r"dice(?:-mod|\+|-)?: *(.*)")
# How often to roll, and a link of either style.
_OBSIDIAN_TABLE = re.compile(r"([^][|]*)(?:(\[\[[^][]*\]\])|\[[^][]*\]\(<?([^()<>]*)>?\))")
_BLOCK_TARGET = re.compile(r"[^:^]*\^([\w-]+)")
_POINTING_WORDS = re.compile(
    r"(?i)\b(?:the|an?|this|these|that|here|below|above|see|roll|on|table|list|chart)\b"
)
_POSSESSIVE = re.compile(r"['’]s?$")
_TOLD_TO_ROLL = re.compile(r"(?i)\broll\b[^.]* on (?:the )?$")
_DATASWORN_ORACLE = re.compile(r"(?:id:|datasworn:)?(?:\w*oracle_rollable:|(?=\w+/oracles/))(.+)")


def without_markdown(text: str) -> str:
    spend()
    if len(text) > _LONGEST_MARKUP or not re.search(r"[\\*_`<&[]", text):
        return text
    text = re.sub(r"(?<=\d)\*(?=\d)", r"\\*", text)  # 2d6*10 opens no emphasis
    text = with_footnotes_apart(text)
    pieces: list[str] = []
    for token in _MARKDOWN.parseInline(text)[0].children or ():
        if token.type == "link_open":
            target, start = unquote(str(token.attrs["href"])), len(pieces)
        elif token.type == "link_close":
            pieces[start:] = [linked("".join(pieces[start:]), target)]
        elif token.type == "code_inline":
            pieces.append(_code(token.content))
        elif token.type == "html_inline" and (tag := _TAG.match(token.content)):
            pieces.append(" " if tag[1] else "")
        else:
            pieces.append(" " if token.type.endswith("break") else _WIKI_LINK.sub(_wiki_link, token.content))
    return one_line("".join(pieces))


def with_footnotes_apart(html: str) -> str:
    """Or `2d6<sup>1</sup>` would become 2d61."""
    return re.sub(r"(?i)<su[pb]\b[^<>]{0,200}>(?=(?:<[^<>]{1,200}>){0,3}\d)", r" ^\g<0>", html)


def linked(label: str, target: str) -> str:
    if oracle := _DATASWORN_ORACLE.fullmatch(target):
        name = _POSSESSIVE.sub("", label)  # so that it still names a table that is imported later
        return link(f"[{name}]", oracle[1]) + label[len(name) :]
    if block := _BLOCK_TARGET.fullmatch(target):
        return link(label or f"[{block[1]}]", block[1])
    return link(label, target[1:]) if target.startswith("#") else label


def with_labels_kept(tables: Sequence[Found]) -> list[Found]:
    """A link to one of these will give way to its result, so what else its label says is moved out of it."""
    targets = {
        anchor_of(name): table for table in offered(tables)[::-1] for name in (*table.titles, *table.anchors)
    }

    def read(table: Found, columns: Sequence[int]) -> Reading:
        def kept(match: re.Match[str]) -> str:
            target = targets.get(match["anchor"], table) if match["anchor"] else table
            if target is table or _TOLD_TO_ROLL.search(
                match.string, max(0, match.start() - 60), match.start()
            ):
                return match[0]
            return _beside_its_label(match, target)

        reading = table.read(columns)
        return replace(
            reading, entries=[row._replace(text=LINK.sub(kept, row.text)) for row in reading.entries]
        )

    return [replace(table, read=partial(read, table)) for table in tables]


def _beside_its_label(match: re.Match[str], target: Found) -> str:
    """The result takes the place of the table's name, as in `Marta's`. It follows a label that has none."""
    spend()
    label = match["label"].strip("[]")
    if not re.search(r"\w", _POINTING_WORDS.sub("", label)):
        return match[0]
    names = [*target.titles, *(anchor.rpartition("/")[2] for anchor in target.anchors)]
    for name in sorted(names, key=len, reverse=True):
        words = r"[\W_]+".join(re.findall(r"[^\W_]+", name[:200])).removesuffix("s")
        if words and (named := re.search(rf"(?i)(?:the )?\b{words}s?\b(?: table\b)?", label)):
            return f"{label[: named.start()]}{match[0]}{label[named.end() :]}"
    if possessive := _POSSESSIVE.search(label):
        return match[0] + possessive[0]
    if match.string.startswith(("'", "’"), match.end()):
        return match[0]
    return f"{label} ({match[0]})"


def _code(code: str) -> str:
    """Other code keeps its backticks, which keep its dice from being rolled."""
    if not (dice := _OBSIDIAN_DICE.fullmatch(code)):
        return f"`{code}`"
    if not (table := _OBSIDIAN_TABLE.match(dice[1])):
        return dice[1].partition("|")[0].strip()
    reference = _WIKI_LINK.sub(_wiki_link, table[2] or f"[[{unquote(table[3])}]]")
    times = table[1].strip().rstrip("dD")  # `3d` is 3
    return reference if times in ("", "1") else f"roll {times} times on {reference}"


def _wiki_link(match: re.Match[str]) -> str:
    note, part, alias = match.groups()
    return link(f"[{alias or part}]", part or note) if part or alias else match[0]
