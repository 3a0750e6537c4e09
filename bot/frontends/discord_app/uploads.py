"""Files that a button or a form may ask for again."""

import asyncio
from collections import OrderedDict
from collections.abc import Iterable
from pathlib import Path

import discord

from bot.frontends.options import upload_of
from bot.reading.uploads import Upload
from bot.reply import Refusal

_MOST_HELD = 1000


class HeldUploads:
    """The latest uploads, held in memory alone: a file's link expires, and a question must store nothing."""

    def __init__(self) -> None:
        self._by_handle: OrderedDict[str, Upload] = OrderedDict()

    def hold(self, uploads: Iterable[Upload]) -> None:
        self._by_handle.update((each.handle, each) for each in uploads)
        while len(self._by_handle) > _MOST_HELD:
            self._by_handle.popitem(last=False)

    def held(self, handle: str) -> Upload:
        if handle not in self._by_handle:
            raise Refusal("I no longer have that file or message. Please give it again.")
        return self._by_handle[handle]


def shown_in(message: discord.Message) -> discord.Message | discord.MessageSnapshot:
    """Return what a message shows. One that was forwarded is empty but for a snapshot of the original."""
    return message.message_snapshots[0] if message.message_snapshots else message


def uploads_in(message: discord.Message, interaction: discord.Interaction) -> list[Upload]:
    """Return a message's files, other than pictures, or else its text as a file."""
    post = shown_in(message)
    content = post.content.encode()

    async def save(path: Path) -> None:
        await asyncio.to_thread(path.write_bytes, content)

    if files := [each for each in post.attachments if not (each.content_type or "").startswith("image/")]:
        return [upload_of(each, interaction) for each in files]
    return [Upload("message", len(content), save, str(message.id))] if content else []
