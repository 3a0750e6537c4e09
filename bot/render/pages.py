"""Lists that come in pages."""

from collections.abc import Mapping, Sequence

from bot.render.text import counted, fitting, lines
from bot.reply import Button, Refusal, Reply, write_line

_PAGE_ROOM = 1700
_MOST_ROWS = 25


def paged(
    command: str, head: str, rows: Sequence[str], page: int, data: Mapping[str, object], **options: object
) -> Reply:
    pages: list[Sequence[str]] = []
    while rows or not pages:
        pages.append(fitting(rows[:_MOST_ROWS], _PAGE_ROOM) or rows[:1])
        rows = rows[len(pages[-1]) :]
    if page > len(pages):
        raise Refusal(f"There is no page {page:,}: the list has {counted(len(pages), 'page')}.")
    turns = (("Previous", page - 1), ("Next", page + 1))
    return Reply(
        lines(head, *pages[page - 1], f"-# Page {page} of {len(pages)}" if len(pages) > 1 else None),
        {**data, "page": page, "pages": len(pages)},
        buttons=[
            Button(label, write_line(command, **options, page=to), in_place=True)
            for label, to in turns
            if 1 <= to <= len(pages)
        ],
    )
