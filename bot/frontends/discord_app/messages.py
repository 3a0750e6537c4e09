"""A message as Discord takes it. Replies, edits, follow-ups and posts are all built here."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import discord
from discord.http import MultipartParameters, handle_message_parameters
from discord.utils import MISSING

from bot.markdown import shortened
from bot.render.text import lines
from bot.reply import File, Reply

LONGEST_MESSAGE = 2000
_LONGEST_CUT_LINE = 1600
_LONGEST_ALT_TEXT = 1024
_FILES_REFUSED = "-# Discord would not take the attachments."
_CONTINUED = "-# The whole reply is attached."


@dataclass(frozen=True)
class Message:
    text: str
    files: Sequence[File] = ()
    view: discord.ui.View | None = None
    private: bool = False  # only a new message can be made so
    is_refusal: bool = False
    pings: Sequence[str] = ()  # the ids of the only users whom it may notify
    clears_old_parts: bool = False  # otherwise an edit keeps the old files or buttons, unless it has new ones

    def body(
        self, encode: Callable[..., MultipartParameters] = handle_message_parameters
    ) -> MultipartParameters:
        """Build the body of one request. A second try needs another, since sending uses up its files."""
        attachments = [_attachment(file) for file in self.files]
        view = self.view
        if not self.clears_old_parts:
            attachments, view = attachments or MISSING, view or MISSING
        mentions = discord.AllowedMentions.none()
        if self.pings:
            mentions.users = [discord.Object(user) for user in self.pings]
        return encode(
            content=self.text,
            attachments=attachments,
            view=view,
            flags=discord.MessageFlags(suppress_embeds=True, ephemeral=self.private),
            allowed_mentions=mentions,
        )

    def without_files(self) -> "Message":
        return replace(self, text=_cut(self.text, _FILES_REFUSED), files=())


def fitted(reply: Reply) -> Reply:
    """Cut a reply that outgrows a message, and attach it whole."""
    if _length(reply.text) <= LONGEST_MESSAGE:
        return reply
    whole = File("reply.txt", reply.text.encode())
    return replace(reply, text=_cut(reply.text, _CONTINUED), files=[*reply.files, whole])


def _cut(text: str, note: str) -> str:
    """Keep as many lines as fit beside `note`, and close any open code block. A very long line is shortened."""
    kept = [shortened(line, _LONGEST_CUT_LINE) for line in text.split("\n")]
    room = LONGEST_MESSAGE - len(f"\n```\n{note}")
    while len(kept) > 1 and _length("\n".join(kept)) > room:
        kept.pop()
    head = "\n".join(kept)
    if _length(head) > room:
        head = shortened(head, room // 2)
    if head.count("```") % 2:
        head += "\n```"
    return lines(head, note)


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2  # the cautious count: an emoji is two


def _attachment(file: File) -> discord.File:
    alt_text = file.alt_text and shortened(file.alt_text, _LONGEST_ALT_TEXT)
    return discord.File(io.BytesIO(file.content), file.name, description=alt_text)
