"""Which format a source is in, and the tables that it holds."""

from collections.abc import Iterable
from dataclasses import replace

from bot.budget import spend
from bot.markdown import quoted
from bot.reading import sheets
from bot.reading.documents import kind_of, loaded
from bot.reply import File, Refusal
from bot.tables.reading.exports import ROLL20_COMMAND, tables_in_document, tables_in_roll20
from bot.tables.reading.grid_shapes import tables_in_grid
from bot.tables.reading.line_shapes import tables_in_lines
from bot.tables.reading.lines import line_of
from bot.tables.reading.markup import with_labels_kept
from bot.tables.reading.model import Block, Found, Wishes
from bot.tables.reading.one_line import rows_in_line
from bot.tables.reading.pages import block_in_sheet, blocks_in_text, continued
from bot.tables.reading.secrets import with_marks_hidden
from bot.tables.reading.webpages import blocks_in_html

_SECONDS_A_CHARACTER = 2e-5  # at worst
_FORMATS = (
    "text, Markdown, CSV, xlsx, HTML, and the tables of Foundry, Roll20, Datasworn, 5etools and Obsidian"
)


class LinesLost(Refusal):
    """One line that may have been several."""


def tables_in(source: File | str, wishes: Wishes) -> list[Found]:
    return with_labels_kept(_in_source(source, wishes))


def _in_source(source: File | str, wishes: Wishes) -> list[Found]:
    if isinstance(source, str):
        spend(len(source) * _SECONDS_A_CHARACTER)
        return _in_text("", source, wishes)
    if not sheets.is_workbook(source):
        return _in_text(source.name, sheets.text_of(source), wishes)
    book = sheets.workbook_sheets(source, fill_merged=True)
    sheets.checked_as_small([row for rows in book.values() for row in rows])
    blocks = (Block(rows, any(len(row.cells) > 1 for row in rows), [title]) for title, rows in book.items())
    return _in_blocks(blocks, wishes)


def _in_text(name: str, text: str, wishes: Wishes) -> list[Found]:
    kind = kind_of(name, text)
    if kind == "HTML":
        return _in_blocks(blocks_in_html(text), wishes)
    if kind in ("JSON", "YAML"):
        if found := list(tables_in_document(loaded(text, kind), wishes)):
            return found
        kind += ", with no Foundry RollTable, Datasworn oracle or 5etools table in it"
    if kind:
        raise Refusal(f"{quoted(name) if name else 'That'} is {kind}. I read {_FORMATS}.")
    if f"{ROLL20_COMMAND}-item " in text:
        return list(tables_in_roll20(text))
    text = with_marks_hidden(text)
    if name.lower().endswith((".csv", ".tsv")):
        return _in_blocks([block_in_sheet(text, wishes)], wishes)
    if len(text.strip().splitlines()) == 1 and not wishes.says("row"):
        if (rows := rows_in_line(text.strip())) is None:
            raise LinesLost("That is all on one line, and I can't tell where its rows end.")
        text = "\n".join(row.strip() for row in rows).lstrip("\n")
    return _in_blocks(blocks_in_text(text, wishes), wishes)


def _in_blocks(blocks: Iterable[Block], wishes: Wishes) -> list[Found]:
    """A grid gets the line of prose above it, which may name its die."""
    found, above = list[Found](), None
    for block in continued(block for block in blocks if block.rows):
        if not block.is_grid:
            found += tables_in_lines(block, wishes)
        elif above and above.titles[-1:] == block.titles[-1:]:
            found += tables_in_grid(replace(block, lead=above.rows[-1].cells[-1]), wishes)
        else:
            found += tables_in_grid(block, wishes)
        is_prose = not (block.is_grid or any(line_of(0, row.cell(0)).rolls for row in block.rows))
        above = block if is_prose else None
    return found
