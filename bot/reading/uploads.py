"""A file that a user gave, not yet fetched."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.markdown import quoted
from bot.reply import File, Refusal

MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Upload:
    name: str
    size: int
    fetch: Callable[[], Awaitable[bytes]]

    async def read(self, most_megabytes: int) -> File:
        if self.size > most_megabytes * MEGABYTE:
            raise Refusal(f"{quoted(self.name)} is too large: the limit is {most_megabytes} MB.")
        content = await self.fetch()
        if not content.strip():
            raise Refusal(f"{quoted(self.name)} is empty.")
        return File(self.name, content)
