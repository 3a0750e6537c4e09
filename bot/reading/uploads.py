"""A file that a user gave, not yet fetched."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from bot.markdown import quoted
from bot.reply import Refusal

MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Upload:
    """Its repr is the same when it is sent again."""

    name: str
    size: int
    save: Callable[[Path], Awaitable[object]] = field(repr=False)
    handle: str = field(repr=False)  # what stands for it in a command line: its path, or an id
    encoding: str | None = None  # one of CODE_PAGES, if the user has said which

    def check_size(self, most_megabytes: int) -> None:
        if self.size > most_megabytes * MEGABYTE:
            raise Refusal(f"{quoted(self.name)} is too large: the limit is {most_megabytes} MB.")
