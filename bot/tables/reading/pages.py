"""Text, CSV and Markdown, cut into blocks."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from bot.budget import spend
from bot.markdown import one_line
from bot.reading import sheets
from bot.reading.documents import check_parts
from bot.reading.sheets import Row
from bot.tables.reading.delimiters import delimiter_of
from bot.tables.reading.lines import line_of
from bot.tables.reading.markup import without_markdown
from bot.tables.reading.model import MOST_PAGE_LINES, Block, Wishes, check_lines
from bot.tables.reading.rolls import dice_in, follows
from bot.tables.reading.webpages import blocks_in_html

_TOKENS_A_CELL = 3
_FRONT_MATTER = re.compile(r"---\n\w[\w -]*:.*?\n---$", re.DOTALL | re.MULTILINE)
_NOT_TEXT = re.compile(
    r"(?:```|~~~)\w*|>|[\s|:+=_*-]{3,}|\[!\w+\][-+]?|\{:.*\}|<!--.*-->|</?(?:div|br|details)[^>]*>"
)
_BAR = re.compile(r"(?<!\\)\|(?![^][|]*\]\])")  # not one that is escaped, or within [[Note|alias]]
_DISCORD_BLOCK = re.compile(r"^>>> |^```(?=\W*\d|\W*\|)|(?<=\S)```$")  # which may share a line with a row
_TABLE_RULE = re.compile(r"[\s|:]*+-[\s|:-]*+")
_BLOCK_ID = re.compile(r"\^([\w-]+)")


def _within_limits(state: StateBlock, _start: int, _end: int, _is_silent: bool) -> bool:
    spend()
    check_parts(len(state.tokens))
    return False


# Plain text is often indented, or has a rule under a row, so those make no code and no heading.
_STRUCTURE = MarkdownIt("zero").enable(["heading", "list", "table"]).disable("inline")
_STRUCTURE.block.ruler.before("table", "limits", _within_limits)


def blocks_in_text(text: str, wishes: Wishes) -> Iterator[Block]:
    return continued(block for block in _blocks(text, wishes) if block.rows)


def continued(blocks: Iterable[Block]) -> Iterator[Block]:
    """A table whose rolls go on after a heading, a break or some prose is one block."""
    table, last = None, None  # the latest block with rolls, and its last rolls
    kept = []
    for block in blocks:
        rolled = [
            (place, rolls) for place, row in enumerate(block.rows) if (rolls := line_of(0, row.cell(0)).rolls)
        ]
        if table and last and rolled and follows(last, rolled[0][1]) and _goes_on(table, block, rolled[0][0]):
            table.rows += block.rows[rolled[0][0] :]
            last = rolled[-1][1]
            continue
        kept.append(block)
        if rolled and (block.is_grid or not table or not table.is_grid or len(rolled) > 1):
            table, last = block, rolled[-1][1]
    yield from kept


def _goes_on(table: Block, block: Block, first_row: int) -> bool:
    repeats = all(any(row.cells == old.cells for old in table.rows[:5]) for row in block.rows[:first_row])
    has_its_own_die = block.titles != table.titles and dice_in(" ".join(block.titles))
    return table.is_grid == block.is_grid and repeats and not has_its_own_die


def _blocks(text: str, wishes: Wishes) -> Iterator[Block]:
    lines = _page_lines(text)
    check_parts(_TOKENS_A_CELL * text.count("|") + sum(map(text.count, "*_[<`")))
    check_parts(cell_tokens := _TOKENS_A_CELL * _table_cells(lines))
    spend(cell_tokens * 3e-6)  # a table is parsed in one step
    headings, tables, nested = set(), dict[int, int](), set[int]()  # by line; a table is known by its first
    for token in _STRUCTURE.parse("\n".join(lines)):
        span = range(*token.map or (0,))
        if token.type == "heading_open" and not token.level:
            headings.add(span.start)
        elif token.type == "table_open":
            tables |= {place: span.start for place in span if "|" in lines[place]}
        elif token.type == "list_item_open" and token.level == 1:
            nested.update(place for place in span if _indent(lines[place]) > _indent(lines[span.start]))
    title, start = list[str](), 0
    while start < len(lines):
        end = _end_of_block(lines, start, headings, tables)
        part, first = lines[start:end], lines[start].strip()
        if start in headings:
            title = [without_markdown(first.strip("# "))]
        elif first.lower().startswith("<table"):
            yield from (
                replace(each, titles=[*each.titles, *title]) for each in blocks_in_html("\n".join(part))
            )
        else:
            is_table = start in tables or first.startswith("|")
            block = _table(part, start) if is_table else _section(part, start, nested, wishes)
            after = next((line.strip() for line in lines[end : end + 2] if line.strip()), "")
            rows = [Row(row.number, list(map(without_markdown, row.cells))) for row in block.rows]
            rows = [row for row in rows if any(row.cells)]  # markup alone, such as a picture, leaves nothing
            yield replace(
                block, rows=rows, titles=title, anchors=_BLOCK_ID.findall(after) if after[:1] == "^" else ()
            )
        start = end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _table_cells(lines: Sequence[str]) -> int:
    """Markdown fills out each row to the width of the rule under the table's heading."""
    cells = width = 0
    for line in lines:
        if "|" not in line:
            width = 0
        elif not width and _TABLE_RULE.fullmatch(line):
            width = line.strip().strip("|").count("|") + 1
        cells += width
    return cells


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
    lines = [_DISCORD_BLOCK.sub("", line) for line in lines]
    if front := _FRONT_MATTER.match("\n".join(lines[:100])):
        lines[: front[0].count("\n") + 1] = [""] * (front[0].count("\n") + 1)
    runs = (list(run) for _, run in itertools.groupby(lines, lambda line: bool(re.match(r">(?: |$)", line))))
    return [
        re.sub(r"^> ?", "", line) if len(run) > 1 and run[0][:2] in (">", "> ") else line
        for run in runs
        for line in run
    ]


def _end_of_block(lines: Sequence[str], start: int, headings: set[int], tables: dict[int, int]) -> int:
    def kind(place: int) -> str:
        line = lines[place].lstrip().lower()
        if place in headings or line.startswith("<table"):
            return "other"
        return "table" if place in tables or line.startswith(("|", "+-")) else "text"

    if start in headings:
        return start + 1
    following = range(start + 1, len(lines))
    if (own := kind(start)) == "other":
        return next((place for place in following if "</table" in lines[place - 1].lower()), len(lines))
    ends = (
        place
        for place in following
        if lines[place].strip() and (kind(place) != own or tables.get(place) == place)
    )
    return next(ends, len(lines))


def _table(lines: Sequence[str], offset: int) -> Block:
    """Split here, since Markdown would drop a cell that has no heading."""
    rows = []
    for number, line in enumerate(lines, start=offset + 1):
        cells = [one_line(cell.replace("\\|", "|")) for cell in _BAR.split(line.strip().removeprefix("|"))]
        if any(cells) and not _NOT_TEXT.fullmatch(line.strip()):
            rows.append(Row(number, sheets.without_blank_end(cells)))
    is_headed = len(lines) > 1 and _NOT_TEXT.fullmatch(lines[1].strip()) and re.search(r"\w", lines[0])
    return Block(rows, is_grid=True, lacks_header=not is_headed)


def _section(lines: Sequence[str], offset: int, nested: set[int], wishes: Wishes) -> Block:
    lines = [
        "" if _NOT_TEXT.fullmatch(line.strip()) or _BLOCK_ID.fullmatch(line.strip()) else line
        for line in lines
    ]
    if not wishes.says("list") and (mark := delimiter_of(lines, is_sheet=bool(wishes.column))):
        rows = sheets.delimited_rows("\n".join(lines), mark)
        return Block([Row(row.number + offset, row.cells) for row in rows], is_grid=True)
    rows = [
        Row(place + 1, ["", text] if place in nested else [text])
        for place, line in enumerate(lines, start=offset)
        if (text := one_line(line))
    ]
    return Block(rows, is_grid=False)
