"""Text, CSV and Markdown, cut into blocks."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bot.markdown import one_line
from bot.reading import sheets
from bot.reading.documents import check_parts
from bot.reading.sheets import Row
from bot.reading.sizes import paced
from bot.tables.reading.delimiters import delimiter_of
from bot.tables.reading.lines import Line, line_of
from bot.tables.reading.markup import without_markdown
from bot.tables.reading.model import MOST_PAGE_LINES, Block, Wishes, check_lines
from bot.tables.reading.rolls import dice_in, follows
from bot.tables.reading.webpages import blocks_in_html

_FRONT_MATTER = re.compile(r"---\n\w[\w -]*:.*?\n---$", re.DOTALL | re.MULTILINE)
_NOT_TEXT = re.compile(r">|[\s|:+=_*-]{3,}|\[!\w+\][-+]?|\{:.*\}|<!--.*-->|</?(?:div|br|details)[^>]*>")
_BAR = re.compile(r"(?<!\\)\|(?![^][|]*\]\])")  # not one that is escaped, or within [[Note|alias]]
# In Discord, a fence or a quote's mark may share a line with a row.
_FENCE = re.compile(r"^>>> |^ *(?:`{3,}+|~{3,}+)(?: ?[a-z][\w-]*+(?: \w+=.*)?\s*$)?|(?<!`)`{3,}+$")
_HEADING = re.compile(r" {0,3}#{1,6}(?:\s|$)")
_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])\s")
_TABLE_RULE = re.compile(r"[\s|:]*+-[\s|:-]*+")
_BLOCK_ID = re.compile(r"\^([\w-]+)")


def continued(blocks: Iterable[Block]) -> Iterator[Block]:
    """A table whose rolls go on after a heading or a break is one block. A grid may go on after prose, too."""
    kept, table, last = list[Block](), None, None  # the block that may go on, and its last line with rolls
    for block in blocks:
        lines = [line_of(place, row.cell(0)) for place, row in enumerate(block.rows)]
        rolled = [line for line in lines if line.rolls]
        if table and last and rolled and _goes_on(table, last, block, rolled[0]):
            table.rows += block.rows[rolled[0].number :]
            last = rolled[-1]
            continue
        kept.append(block)
        if block.is_grid or not (table and table.is_grid and block.titles == table.titles):
            table, last = block, rolled[-1] if rolled else None
    yield from kept


def _goes_on(table: Block, last: Line, block: Block, first: Line) -> bool:
    repeats = all(any(row.cells == old.cells for old in table.rows[:5]) for row in block.rows[: first.number])
    has_its_own_die = block.titles != table.titles and dice_in(" ".join(block.titles))
    is_alike = table.is_grid == block.is_grid and last.mark == first.mark
    return is_alike and follows(last.rolls, first.rolls) and repeats and not has_its_own_die


def blocks_in_text(text: str, wishes: Wishes) -> Iterator[Block]:
    lines = _page_lines(text)
    check_parts(3 * text.count("|") + sum(map(text.count, "*_[<`")))  # a cell counts as three
    starts = [*_starts_of_blocks(lines), (len(lines), "end")]
    spans = [(kind, start, end) for (start, kind), (end, _) in itertools.pairwise(starts)]
    # A short row is filled out to the width of its table's heading.
    check_parts(
        3 * sum((end - start) * lines[start].count("|") for kind, start, end in spans if kind == "table")
    )
    title = list[str]()
    for kind, start, end in spans:
        part = lines[start:end]
        if kind == "heading":
            title = [without_markdown(part[0].strip().strip("# "))]
        elif kind == "html":
            for block in blocks_in_html("\n".join(part)):
                yield replace(block, titles=[*block.titles, *title])
        else:
            block = _table(part, start) if kind == "table" else _section(part, start, wishes)
            after = "".join(lines[end : end + 1]).strip()
            rows = [Row(row.number, list(map(without_markdown, row.cells))) for row in block.rows]
            rows = [row for row in rows if any(row.cells)]  # markup alone, such as a picture, leaves nothing
            anchors = _BLOCK_ID.findall(after) if after.startswith("^") else []
            yield replace(block, rows=rows, titles=title, anchors=anchors)


def _starts_of_blocks(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each one's place and kind. Plain text is often indented or underlined, so that makes no code or heading."""
    kind, above = "", ""
    for place, (line, below) in enumerate(itertools.pairwise(paced([*lines, ""]))):
        text = line.strip().lower()
        is_in_html = kind == "html" and "</table" not in above
        is_in_table = kind == "table" and "|" in above and "|" in text
        has_a_rule = "|" in text and "|" in below and _TABLE_RULE.fullmatch(below)
        above = text
        if is_in_html or not text:
            continue
        if _HEADING.match(line):
            yield place, (kind := "heading")
        elif text.startswith("<table"):
            yield place, (kind := "html")
        elif is_in_table or (kind == "table" and text.startswith(("|", "+-", "+=")) and not has_a_rule):
            continue
        elif has_a_rule or text.startswith("|"):
            yield place, (kind := "table")
        elif kind != "text":
            yield place, (kind := "text")


def block_in_sheet(text: str, wishes: Wishes) -> Block:
    """A CSV, whose cells hold no markup."""
    lines = _checked_lines(text)
    mark = delimiter_of(lines, is_sheet=True) if not wishes.says("list") else None
    rows = sheets.delimited_rows(text, mark or "\t")
    comments = [row.cell(0).lstrip("# ") for row in rows if re.match(r"#+ \S", row.cell(0))]
    rows = [row for row in rows if not re.match(r"#+ \S", row.cell(0))]
    if not mark:
        rows = [Row(row.number, [line]) for row in rows if (line := " ".join(row.cells).rstrip(",;"))]
    return Block(rows, bool(mark), comments[:5])


def _checked_lines(text: str) -> list[str]:
    lines = list(
        itertools.islice(
            itertools.chain.from_iterable(sheets.lines_by_block(text.rstrip())), MOST_PAGE_LINES + 1
        )
    )
    check_lines(len(lines))
    return lines


def _page_lines(text: str) -> list[str]:
    """With front matter blanked, and quotes unquoted."""
    lines = _checked_lines(text.replace("\ufeff", "").replace("\u200b", ""))
    lines = [_FENCE.sub("", line) for line in lines]
    if front := _FRONT_MATTER.match("\n".join(lines[:100])):
        lines[: front[0].count("\n") + 1] = [""] * (front[0].count("\n") + 1)
    runs = (list(run) for _, run in itertools.groupby(lines, lambda line: bool(re.match(r">(?: |$)", line))))
    return [
        re.sub(r"^> ?", "", line) if len(run) > 1 and run[0][:2] in (">", "> ") else line
        for run in runs
        for line in run
    ]


def _table(lines: Sequence[str], offset: int) -> Block:
    """Split here, since Markdown would drop a cell that has no heading."""
    rows = []
    for number, line in enumerate(lines, start=offset + 1):
        cells = [one_line(cell.replace("\\|", "|")) for cell in _BAR.split(line.strip().removeprefix("|"))]
        if any(cells) and not _NOT_TEXT.fullmatch(line.strip()):
            rows.append(Row(number, sheets.without_blank_end(cells)))
    is_headed = len(lines) > 1 and _NOT_TEXT.fullmatch(lines[1].strip()) and re.search(r"\w", lines[0])
    return Block(rows, is_grid=True, lacks_header=not is_headed)


def _section(lines: Sequence[str], offset: int, wishes: Wishes) -> Block:
    lines = [
        "" if _NOT_TEXT.fullmatch(line.strip()) or _BLOCK_ID.fullmatch(line.strip()) else line
        for line in lines
    ]
    if not wishes.says("list") and (mark := delimiter_of(lines, is_sheet=bool(wishes.column))):
        rows = sheets.delimited_rows("\n".join(lines), mark)
        return Block([Row(row.number + offset, row.cells) for row in rows], is_grid=True)
    rows, item_indent = [], None
    for number, line in enumerate(lines, start=offset + 1):
        if not (text := one_line(line)):
            continue
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        if item_indent is not None and indent > item_indent + 1:
            rows.append(Row(number, ["", text]))
        else:
            rows.append(Row(number, [text]))
            item_indent = indent if _ITEM.match(line) else None
    return Block(rows, is_grid=False)
