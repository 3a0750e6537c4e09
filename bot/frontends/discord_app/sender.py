"""The requests that carry one interaction's reply: its response, edits of that, and a follow-up."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

import aiohttp
import discord
from discord import InteractionResponseType as ResponseType
from discord.http import MultipartParameters
from discord.webhook.async_ import (
    async_context,
    interaction_message_response_params,
    interaction_response_params,
)

from bot.frontends.discord_app.discord_clock import DiscordClock, snowflake_seconds
from bot.frontends.discord_app.messages import Message
from bot.reply import Reply
from bot.storage.receipts import Receipt

log = logging.getLogger(__name__)

TOO_LATE, ALREADY_ANSWERED = 10062, 40060
NETWORK_ERRORS = (aiohttp.ClientError, OSError)

_DELETED = 10008
_LARGEST_DIRECT_UPLOAD = 256 * 1024  # a larger one might not arrive in time
_SEPARATELY = "Answering separately."
_OPTIONS_HIDDEN = "-# Answered separately, so that Discord does not show everyone your options."
_MAYBE_LOST = "Discord may have lost my answer. If you don't see it, please try again."
_TEXT_REFUSED = (
    "I did that, but Discord would not show my reply. A word filter of this server may be the cause."
)


class Sender:
    """Chooses the request that carries a reply, and copes with that request's failure.

    It calls discord.py's webhook adapter, since the methods above that each build a message in their own way,
    and those that edit cannot suppress link previews.
    """

    def __init__(
        self,
        interaction: discord.Interaction[Any],
        clock: DiscordClock,
        connections: asyncio.Semaphore,
        *,
        in_place: bool,
    ) -> None:
        self._interaction, self._clock, self._connections = interaction, clock, connections
        self._session = interaction.followup.session
        self.in_place = in_place and interaction.message is not None
        self.subject = "a request"  # for the log
        self.has_responded = False
        self._is_response_private = False

    async def defer(self, *, private: bool) -> None:
        if self.has_responded:
            return
        if self.in_place:
            body = interaction_response_params(ResponseType.deferred_message_update.value)
        else:
            flags = discord.MessageFlags(ephemeral=private)
            body = interaction_response_params(
                ResponseType.deferred_channel_message.value, {"flags": flags.value}
            )
        await self._hold_place(self._tried_twice(partial(self._call_back, body)), private=private)

    async def open_form(self, modal: discord.ui.Modal) -> None:
        await self._tried_twice(lambda: self._interaction.response.send_modal(modal))

    async def deliver(self, reply: Reply, view: discord.ui.View | None, *, hides_options: bool) -> None:
        """Send the reply. Raises Discord's error, or the network's, unless it is known to have arrived."""
        message = Message(reply.text, reply.files, view, private=reply.private, is_refusal=not reply.ok)
        if self.in_place and message.is_refusal:
            await self._refuse_press(message)
        elif self.in_place:
            await self._rewrite_pressed(message)
        elif hides_options and not message.private:
            await self._send_separately(message, note=_OPTIONS_HIDDEN)
        elif self.has_responded and self._is_response_private != message.private:
            await self._send_separately(message)  # a defer's privacy cannot change
        else:
            if sum(len(file.content) for file in message.files) > _LARGEST_DIRECT_UPLOAD:
                await self.defer(private=message.private)
            await self._send_what_is_allowed(message, self._set_response)

    async def has_arrived(self, receipt: Receipt) -> bool:
        """Ask Discord whether an earlier command's reply is shown.

        If Discord cannot say, it is not: its user can send the command again, but could not take it back.
        """
        try:
            response = await self._fetch_response(receipt.token)
        except discord.HTTPException as error:
            return error.code == _DELETED
        except NETWORK_ERRORS:
            return False
        if _is_placeholder(response):
            return False
        # A message that a press should have rewritten is older than that press.
        shown_at = _edited_at(response) or snowflake_seconds(int(response["id"]))
        return shown_at >= snowflake_seconds(int(receipt.id))

    async def _rewrite_pressed(self, message: Message) -> None:
        """Put the reply's text and buttons on the pressed message, whose privacy stays as it is.

        A reply with no buttons keeps the old ones, as a keypad needs. But a private command's reply on a public
        message is not a later state of that message: it takes its place, and leaves nothing of it.
        """
        pressed = self._interaction.message
        takes_its_place = message.private and pressed is not None and not pressed.flags.ephemeral
        message = replace(message, files=(), private=False, clears_old_parts=takes_its_place)
        if self.has_responded:
            await self._edit_response(message)
        else:
            await self._respond(message, ResponseType.message_update)

    async def _refuse_press(self, message: Message) -> None:
        """Tell only the one who pressed, and leave the pressed message alone."""
        message = replace(message, files=(), private=True)
        if self.has_responded:
            await self._follow_up(message)
        else:
            await self._respond(message)

    async def _send_separately(self, message: Message, note: str = "") -> None:
        """Send the reply as a follow-up, and then replace the response with `note`, or delete it.

        Until then the response is a placeholder, by which `has_arrived` knows that the reply is in doubt.
        """
        placeholder = Message(_SEPARATELY, private=True)
        if self.has_responded:  # a follow-up to a defer that is still empty would only fill it in
            await self._edit_response(placeholder)
        else:
            await self._hold_place(self._respond(placeholder), private=True)
        try:
            await self._send_what_is_allowed(message, self._follow_up)
        except (discord.HTTPException, *NETWORK_ERRORS):
            await self._edit_response(Message(_MAYBE_LOST))
            raise
        with contextlib.suppress(discord.HTTPException, *NETWORK_ERRORS):  # the reply itself has arrived
            if note:
                await self._edit_response(Message(note))
            else:
                await self._tried_twice(self._interaction.delete_original_response)

    async def _send_what_is_allowed(
        self, message: Message, send: Callable[[Message], Awaitable[None]]
    ) -> None:
        """If Discord refuses the message, send it without its files, and failing that, say so."""
        try:
            await send(message)
        except discord.HTTPException as error:
            if error.status not in (400, 403, 413) or error.code == ALREADY_ANSWERED or message.is_refusal:
                raise
            if message.files:
                await self._send_what_is_allowed(message.without_files(), send)
            else:
                log.warning("Discord refused the text of %s (code %s)", self.subject, error.code)
                await send(Message(_TEXT_REFUSED, private=message.private))

    async def _hold_place(self, responding: Awaitable[None], *, private: bool) -> None:
        """Give a response that is not yet the reply."""
        try:
            await responding
        except discord.HTTPException as error:
            if error.code != ALREADY_ANSWERED:
                raise
            # Discord may take a response and yet report a failure, so that the retry finds it answered.
            if not (self.in_place or _is_placeholder(await self._fetch_response(self._interaction.token))):
                raise
        self.has_responded, self._is_response_private = True, private

    async def _set_response(self, message: Message) -> None:
        if self.has_responded:
            await self._edit_response(message)
        else:
            await self._respond(message)

    async def _respond(self, message: Message, kind: ResponseType = ResponseType.channel_message) -> None:
        async def request() -> None:
            with message.body(partial(interaction_message_response_params, type=kind.value)) as body:
                await self._call_back(body)

        await self._tried_twice(request)

    async def _call_back(self, body: MultipartParameters) -> None:
        """Make the interaction's one first response, and set the clock by Discord's answer."""
        asked_at = time.monotonic()
        answer = await async_context.get().create_interaction_response(
            self._interaction.id, self._interaction.token, session=self._session, params=body
        )
        if stamp := _stamp_of(answer):
            self._clock.set(stamp, asked_at)

    async def _edit_response(self, message: Message) -> None:
        edit = async_context.get().edit_original_interaction_response
        message = replace(message, private=False)  # an edit may not carry that flag
        await self._tried_twice(partial(self._call_webhook, edit, message, self._session))

    async def _follow_up(self, message: Message) -> None:
        """Send a further message. It is tried again only if it cannot have arrived, lest it be shown twice."""
        execute = partial(async_context.get().execute_webhook, wait=True, with_components=True)
        # discord.py would repeat it after a 5xx, though Discord may have taken it. This session stops that.
        async with aiohttp.ClientSession(
            connector=self._interaction.client.http.connector,
            connector_owner=False,
            raise_for_status=_stop_at_5xx,
        ) as session:
            request = partial(self._call_webhook, execute, message, session)
            await self._tried_twice(request, after=(aiohttp.ClientConnectorError,))

    async def _call_webhook(
        self, route: Callable[..., Awaitable[object]], message: Message, session: aiohttp.ClientSession
    ) -> None:
        with message.body() as body:
            await route(
                self._interaction.application_id,
                self._interaction.token,
                session=session,
                payload=body.payload,
                multipart=body.multipart,
                files=body.files,
            )

    async def _fetch_response(self, token: str) -> Any:
        return await async_context.get().get_original_interaction_response(
            self._interaction.application_id, token, session=self._session
        )

    async def _tried_twice(
        self, request: Callable[[], Awaitable[object]], after: tuple[type[Exception], ...] = NETWORK_ERRORS
    ) -> None:
        """Repeat a request whose connection failed. discord.py itself retries only a 429 or a 5xx."""
        async with self._connections:
            try:
                await request()
            except after:
                await request()


def _is_placeholder(response: Any) -> bool:
    is_thinking = discord.MessageFlags._from_value(response.get("flags", 0)).loading
    return is_thinking or response["content"] in (_SEPARATELY, _MAYBE_LOST)


def _edited_at(message: Any) -> float | None:
    edited = discord.utils.parse_time(message.get("edited_timestamp"))
    return edited.timestamp() if edited else None


def _stamp_of(answer: Any) -> float | None:
    """Read when Discord made or rewrote the response's message, if it did."""
    message = (answer.get("resource") or {}).get("message") or {}
    if edited_at := _edited_at(message):
        return edited_at
    message_id = int(answer["interaction"].get("response_message_id") or 0)
    if message_id > int(answer["interaction"]["id"]):
        return snowflake_seconds(message_id)
    return None


async def _stop_at_5xx(response: aiohttp.ClientResponse) -> None:
    if response.status >= 500:
        response.raise_for_status()
