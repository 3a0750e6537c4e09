"""Answer one interaction within Discord's deadline and limits."""

import asyncio
import io
import logging
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any

import discord

from bot.context import Context
from bot.frontends import dispatch
from bot.frontends.command_line import Invocation
from bot.frontends.commands import definition_of
from bot.frontends.discord_app.buttons import modal_of, view_of
from bot.markdown import shortened
from bot.render.text import lines
from bot.reply import File, Reply
from bot.storage.requests import AlreadyHandled

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 1.2  # of Discord's 3: the rest is for the network
LONGEST_MESSAGE = 2000
_LONGEST_ALT_TEXT = 1024
_LARGEST_DIRECT_UPLOAD = 256 * 1024  # a larger one might not arrive in time
_FILES_REFUSED = "-# Discord would not take the attachments."
_CONTINUED = "-# The whole reply is attached."


class Responder:
    def __init__(self, interaction: discord.Interaction[Any], ctx: Context, *, in_place: bool) -> None:
        self._interaction = interaction
        self._in_place = in_place and interaction.message is not None
        self._ctx = ctx
        self._private = True  # until the command is known
        self._deferred_privately: bool | None = None

    async def answer(self, invocation: Awaitable[Invocation]) -> None:
        """Reply directly if the work is quick; otherwise defer first."""
        work = asyncio.create_task(self._work(invocation))
        try:
            await asyncio.wait([work], timeout=PATIENCE_SECONDS)
            if not work.done():
                await self._defer()
            await self._deliver(*await work)
        except AlreadyHandled:
            log.info("Ignored a repeated interaction")
        except discord.HTTPException as error:
            log.warning("Discord refused a reply: HTTP %s, code %s", error.status, error.code)
        finally:
            await asyncio.gather(work, return_exceptions=True)

    async def _work(self, pending: Awaitable[Invocation]) -> tuple[Reply, discord.ui.View | None]:
        try:
            invocation = await pending
            self._private = definition_of(invocation.command).is_private(invocation.options)
            reply = await dispatch.run(self._ctx, invocation)
            return fitted(reply), await view_of(self._ctx, reply.buttons)
        except AlreadyHandled:
            raise
        except Exception as error:
            return dispatch.explain(error), None

    async def _defer(self) -> None:
        if self._deferred_privately is None:
            private = self._private
            await self._interaction.response.defer(ephemeral=private, thinking=not self._in_place)
            self._deferred_privately = private

    async def _deliver(self, reply: Reply, view: discord.ui.View | None) -> None:
        if reply.form and self._deferred_privately is None:  # a form can only be the first response
            await self._interaction.response.send_modal(
                await modal_of(self._ctx, reply.form, in_place=self._in_place)
            )
            return
        if self._in_place:
            await self._update(reply, view)
            return
        if sum(len(file.content) for file in reply.files) > _LARGEST_DIRECT_UPLOAD:
            await self._defer()
        # A defer's privacy cannot change, and a follow-up to an unfinished one would only fill it in.
        misplaced = self._deferred_privately not in (None, reply.private)
        if misplaced:
            await self._interaction.edit_original_response(content="Answering separately.")
        try:
            await self._send(reply, view)
        except discord.HTTPException as error:
            if not reply.files or error.status not in (400, 403, 413):
                raise
            await self._send(replace(reply, text=_cut(reply.text, _FILES_REFUSED), files=()), view)
        if misplaced:
            await self._interaction.delete_original_response()

    async def _update(self, reply: Reply, view: discord.ui.View | None) -> None:
        """Rewrite the text of the pressed message. It keeps its buttons unless there are new ones."""
        first = self._deferred_privately is None
        if reply.ok:
            edit = (
                self._interaction.response.edit_message if first else self._interaction.edit_original_response
            )
            await edit(content=reply.text, view=view or discord.utils.MISSING)
        else:
            send = self._interaction.response.send_message if first else self._interaction.followup.send
            await send(reply.text, ephemeral=True)

    async def _send(self, reply: Reply, view: discord.ui.View | None) -> None:
        files = [_attachment(file) for file in reply.files]
        if self._deferred_privately == reply.private:
            await self._interaction.edit_original_response(content=reply.text, attachments=files, view=view)
            return
        first = self._deferred_privately is None
        send = self._interaction.response.send_message if first else self._interaction.followup.send
        await send(
            reply.text,
            files=files or discord.utils.MISSING,
            view=view or discord.utils.MISSING,
            ephemeral=reply.private,
            suppress_embeds=True,
        )


def fitted(reply: Reply) -> Reply:
    """The backstop for a reply that outgrows a message: nothing is lost."""
    if _length(reply.text) <= LONGEST_MESSAGE:
        return reply
    whole = File("reply.txt", reply.text.encode())
    return replace(reply, text=_cut(reply.text, _CONTINUED), files=[*reply.files, whole])


def _cut(text: str, note: str) -> str:
    """As many whole lines as fit beside `note`, with any open code block closed."""
    kept = text.split("\n")
    room = LONGEST_MESSAGE - len(f"\n```\n{note}")
    while len(kept) > 1 and _length("\n".join(kept)) > room:
        kept.pop()
    head = "\n".join(kept) if _length(kept[0]) <= room else shortened(kept[0], room // 2)
    return lines(head, "```" * (head.count("```") % 2), note)


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2  # the cautious count: an emoji is two


def _attachment(file: File) -> discord.File:
    alt_text = file.alt_text and shortened(file.alt_text, _LONGEST_ALT_TEXT)
    return discord.File(io.BytesIO(file.content), file.name, description=alt_text)
