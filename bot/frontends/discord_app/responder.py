"""Answer one interaction within Discord's deadline and limits."""

import asyncio
import contextlib
import copy
import io
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, NamedTuple

import aiohttp
import discord
from discord.http import handle_message_parameters
from discord.utils import MISSING
from discord.webhook.async_ import async_context

from bot.context import Context
from bot.frontends import dispatch
from bot.frontends.command_line import Invocation
from bot.frontends.commands import definition_of
from bot.frontends.discord_app.buttons import modal_of, view_of
from bot.frontends.discord_app.discord_clock import DiscordClock, snowflake_seconds
from bot.frontends.discord_app.once import Delivery, OpenReceipts, Request
from bot.frontends.faults import fault_name
from bot.markdown import shortened
from bot.render.text import lines
from bot.reply import Button, File, Reply
from bot.storage.files import StorageError
from bot.storage.receipts import Receipt
from bot.storage.requests import AlreadyHandled

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 1.2  # of Discord's 3: the rest is for the network
_LATEST_SAFE_AGE = 1.8  # at which a write can still be committed and answered in time
LONGEST_MESSAGE = 2000
_LONGEST_CUT_LINE = 1600
_LONGEST_ALT_TEXT = 1024
_LARGEST_DIRECT_UPLOAD = 256 * 1024  # a larger one might not arrive in time
_FILES_REFUSED = "-# Discord would not take the attachments."
_CONTINUED = "-# The whole reply is attached."
_MAYBE_LOST = "Discord may have lost my answer. If you don't see it, please try again."
_TEXT_REFUSED = (
    "I did that, but Discord would not show my reply. A word filter of this server may be the cause."
)
_DELETED, _TOO_LATE, _ALREADY_ANSWERED = 10008, 10062, 40060
_NETWORK_ERRORS = (aiohttp.ClientError, OSError)

Finished = tuple[Reply, discord.ui.View | discord.ui.Modal | None]


class Shared(NamedTuple):
    """What all of a client's responders have in common."""

    clock: DiscordClock
    receipts: OpenReceipts
    sending: asyncio.Semaphore


class _PerhapsSent(Exception):
    """A follow-up failed in a way that Discord may still have posted."""


class _Expired(BaseException):
    """It ends the work, and gives way to Discord's own error. No command may catch it."""


class Responder:
    def __init__(
        self,
        interaction: discord.Interaction[Any],
        ctx: Context,
        shared: Shared,
        *,
        in_place: bool,
        note: str = "",
    ) -> None:
        self._interaction = interaction
        self._in_place = in_place and interaction.message is not None
        self._ctx = ctx
        self._clock, self._receipts, self._sending = shared
        self._note = note
        self._private = True  # until the command is known
        self._deferred_privately: bool | None = None
        self._deferring: asyncio.Task[None] | None = None
        self._working: asyncio.Timeout | None = None
        self._subject = "a request"
        self._request: Request | None = None
        self._created_at = snowflake_seconds(interaction.id)

    async def answer(self, invocation: Awaitable[Invocation]) -> str:
        """Reply directly if the work is quick; otherwise defer first. Returns the outcome, for the log."""
        delivery: Delivery = "unknown"
        try:
            reply, controls = await self._worked_out(invocation)
            await self._tried_twice(lambda: self._deliver(reply, controls))
            delivery = "arrived"
            return "answered" if reply.ok or reply.form else "refused or failed"
        except AlreadyHandled:
            return "repeated"
        except discord.HTTPException as error:
            if error.code == _ALREADY_ANSWERED:  # by an earlier try, or an earlier delivery
                return "repeated"
            cause = f"HTTP {error.status}"
            if error.code == _TOO_LATE:
                cause, delivery = "it was too late", "lost"
            log.warning("Discord refused the reply to %s: %s (code %s)", self._subject, cause, error.code)
        except _NETWORK_ERRORS as error:
            log.warning("The reply to %s did not reach Discord: %s", self._subject, fault_name(error))
        finally:
            if self._request:
                await self._request.finish(delivery)
        return "undelivered"

    @property
    def is_surely_open(self) -> bool:
        if self._deferring and self._deferring.done():
            return self._deferred_privately is not None
        age = self._clock.age_of(self._created_at)
        return age is not None and age < _LATEST_SAFE_AGE

    async def keep_open(self) -> None:
        await asyncio.wait([self._start_deferring()])
        if not self.is_surely_open:
            raise _Expired

    async def has_arrived(self, receipt: Receipt) -> bool:
        """Where Discord cannot say, it has not: its user can send it again, but could not take it back."""
        interaction = self._interaction
        try:
            message = await async_context.get().get_original_interaction_response(
                interaction.application_id, receipt.token, session=interaction.followup.session
            )
        except discord.HTTPException as error:
            return error.code == _DELETED
        except _NETWORK_ERRORS:
            return False
        if discord.MessageFlags._from_value(message.get("flags", 0)).loading:
            return False
        # A message that a press should have rewritten is older than that press.
        edited = discord.utils.parse_time(message["edited_timestamp"])
        shown_at = edited.timestamp() if edited else snowflake_seconds(int(message["id"]))
        return shown_at >= snowflake_seconds(int(receipt.id))

    async def _worked_out(self, invocation: Awaitable[Invocation]) -> Finished:
        """Raises Discord's error if a defer was needed, and failed."""
        patience = PATIENCE_SECONDS - (self._clock.age_of(self._created_at) or 0)
        timer = asyncio.get_running_loop().call_later(patience, self._start_deferring)
        try:
            async with asyncio.timeout(None) as self._working:
                return await self._work(invocation)
        finally:
            self._working = None
            timer.cancel()
            if self._deferring:
                await self._deferring

    def _start_deferring(self) -> asyncio.Task[None]:
        self._deferring = self._deferring or asyncio.create_task(self._defer_or_give_up())
        return self._deferring

    async def _defer_or_give_up(self) -> None:
        try:
            await self._tried_twice(self._defer)
        except Exception:
            # Its user has seen it fail. What it has stored needs its answer all the same, for their next try.
            if self._working and not (self._request and self._request.is_committed):
                self._working.reschedule(0)
            raise

    async def _work(self, pending: Awaitable[Invocation]) -> Finished:
        try:
            invocation = await pending
        except Exception as error:
            return await self._with_controls(dispatch.explain(error))
        self._subject = f"/{invocation.command.qualified_name}"
        self._private = definition_of(invocation.command).is_private(invocation.options)
        # Behind a backlog most have expired, and are not worth running.
        if (self._clock.age_of(self._created_at) or 0) > PATIENCE_SECONDS:
            await self.keep_open()
        interaction = self._interaction
        self._request = Request(
            self._receipts, self, self._ctx, invocation, str(interaction.id), interaction.token
        )
        reply, controls = await self._with_controls(await self._request.run())
        return fitted(replace(reply, text=lines(reply.text, self._note)) if self._note else reply), controls

    async def _with_controls(self, reply: Reply) -> Finished:
        try:
            if reply.form and self._deferred_privately is None:
                return reply, await modal_of(self._ctx, reply.form, in_place=self._in_place)
            if reply.form:  # a form can only be the first response, so offer a fresh start
                label = "Go on" if reply.form.is_one_line else "Open the paste box"
                reply = replace(reply, buttons=[Button(label, reply.form.line, self._ctx.stamp)])
            return reply, await view_of(self._ctx, reply.buttons)
        except StorageError as error:  # the command itself has had its effect, so its reply must still arrive
            return replace(reply, text=lines(reply.text, f"-# No buttons this time: {error}.")), None
        except Exception as error:
            return dispatch.explain(error), None

    async def _defer(self) -> None:
        if self._deferred_privately is not None:
            return
        private = self._private
        try:
            await self._respond(
                self._interaction.response.defer(ephemeral=private, thinking=not self._in_place)
            )
        except discord.HTTPException as error:
            # Discord may take a defer and yet report a failure, so that the retry finds it answered.
            if error.code != _ALREADY_ANSWERED or not (self._in_place or await self._is_still_thinking()):
                raise
        self._deferred_privately = private

    async def _tried_twice(self, send: Callable[[], Awaitable[None]]) -> None:
        """discord.py retries a 429 or a 5xx, but not a connection that was dropped."""
        async with self._sending:
            try:
                await send()
            except _NETWORK_ERRORS:
                await send()

    async def _respond(
        self, first_response: Awaitable[discord.InteractionCallbackResponse[Any] | None]
    ) -> None:
        asked_at = time.monotonic()
        if (response := await first_response) and (stamp := _stamp_of(response)):
            self._clock.set(stamp, asked_at)

    async def _is_still_thinking(self) -> bool:
        return (await self._interaction.original_response()).flags.loading

    async def _deliver(self, reply: Reply, controls: discord.ui.View | discord.ui.Modal | None) -> None:
        if isinstance(controls, discord.ui.Modal) and self._deferred_privately is None:
            await self._interaction.response.send_modal(controls)  # it can only be the first response
            return
        view = controls if isinstance(controls, discord.ui.View) else None
        if self._in_place:
            await self._update(reply, view)
            return
        if sum(len(file.content) for file in reply.files) > _LARGEST_DIRECT_UPLOAD:
            await self._defer()
        if self._deferred_privately in (None, reply.private):
            await self._send_what_is_allowed(reply, view)
            return
        # A defer's privacy cannot change, and a follow-up to an unfinished one would only fill it in.
        await self._edit("Answering separately.")
        try:
            await self._send_what_is_allowed(reply, view)
        except _PerhapsSent:
            await self._edit(_MAYBE_LOST)
        else:
            with contextlib.suppress(*_NETWORK_ERRORS):  # trying again would send the follow-up twice
                await self._interaction.delete_original_response()

    async def _send_what_is_allowed(self, reply: Reply, view: discord.ui.View | None) -> None:
        try:
            await self._send(reply, view)
        except discord.HTTPException as error:
            if error.status not in (400, 403, 413) or error.code == _ALREADY_ANSWERED or not reply.ok:
                raise
            if reply.files:
                await self._send_what_is_allowed(
                    replace(reply, text=_cut(reply.text, _FILES_REFUSED), files=()), view
                )
            else:
                log.warning("Discord refused the text of %s (code %s)", self._subject, error.code)
                await self._send(replace(reply, text=_TEXT_REFUSED), None)

    async def _update(self, reply: Reply, view: discord.ui.View | None) -> None:
        """Rewrite the text of the pressed message. It keeps its buttons unless there are new ones."""
        if not reply.ok:
            with contextlib.suppress(_PerhapsSent):
                await self._send_anew(replace(reply, files=()), view)
        elif self._deferred_privately is None:
            await self._respond(
                self._interaction.response.edit_message(content=reply.text, view=view or MISSING)
            )
        else:
            await self._edit(reply.text, view=view or MISSING)

    async def _send(self, reply: Reply, view: discord.ui.View | None) -> None:
        if self._deferred_privately == reply.private:
            await self._edit(reply.text, attachments=list(map(_attachment, reply.files)), view=view)
        else:
            await self._send_anew(reply, view)

    async def _send_anew(self, reply: Reply, view: discord.ui.View | None) -> None:
        files = list(map(_attachment, reply.files)) or MISSING
        message: dict[str, Any] = {
            "files": files,
            "view": view or MISSING,
            "ephemeral": reply.private,
            "suppress_embeds": True,
        }
        if self._deferred_privately is None:
            await self._respond(self._interaction.response.send_message(reply.text, **message))
            return
        # discord.py would repeat a follow-up after a 5xx, though Discord may have taken it. This session stops that.
        webhook = copy.copy(self._interaction.followup)
        try:
            async with aiohttp.ClientSession(
                connector=self._interaction.client.http.connector,
                connector_owner=False,
                raise_for_status=_stop_at_5xx,
            ) as webhook.session:
                await webhook.send(reply.text, **message)
        except _NETWORK_ERRORS as error:
            raise _PerhapsSent from error

    async def _edit(self, text: str, **parts: Any) -> None:
        """As `edit_original_response`, which cannot suppress link previews."""
        interaction, flags = self._interaction, discord.MessageFlags(suppress_embeds=True)
        mentions, session = interaction.client.allowed_mentions, interaction.followup.session
        with handle_message_parameters(
            text, flags=flags, previous_allowed_mentions=mentions, **parts
        ) as message:
            await async_context.get().edit_original_interaction_response(
                interaction.application_id,
                interaction.token,
                session=session,
                payload=message.payload,
                multipart=message.multipart,
                files=message.files,
            )


def _stamp_of(response: discord.InteractionCallbackResponse[Any]) -> float | None:
    """When Discord made or rewrote the message, if it did."""
    if isinstance(message := response.resource, discord.InteractionMessage) and message.edited_at:
        return message.edited_at.timestamp()
    if response.message_id and response.message_id > response.id:
        return snowflake_seconds(response.message_id)
    return None


async def _stop_at_5xx(response: aiohttp.ClientResponse) -> None:
    if response.status >= 500:
        response.raise_for_status()


def fitted(reply: Reply) -> Reply:
    """The backstop for a reply that outgrows a message: nothing is lost."""
    if _length(reply.text) <= LONGEST_MESSAGE:
        return reply
    whole = File("reply.txt", reply.text.encode())
    return replace(reply, text=_cut(reply.text, _CONTINUED), files=[*reply.files, whole])


def _cut(text: str, note: str) -> str:
    """As many lines as fit beside `note`, with any open code block closed. A very long one gives way to the rest."""
    kept = [shortened(line, _LONGEST_CUT_LINE) for line in text.split("\n")]
    room = LONGEST_MESSAGE - len(f"\n```\n{note}")
    while len(kept) > 1 and _length("\n".join(kept)) > room:
        kept.pop()
    head = "\n".join(kept) if _length(kept[0]) <= room else shortened(kept[0], room // 2)
    return lines(head, "```" if head.count("```") % 2 else None, note)


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2  # the cautious count: an emoji is two


def _attachment(file: File) -> discord.File:
    alt_text = file.alt_text and shortened(file.alt_text, _LONGEST_ALT_TEXT)
    return discord.File(io.BytesIO(file.content), file.name, description=alt_text)
