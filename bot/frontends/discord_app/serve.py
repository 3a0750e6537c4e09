"""The life of a serving process: warm up, connect, and stop in good order."""

import asyncio
import contextlib
import logging
import signal

import aiohttp
import discord

from bot.context import Services
from bot.frontends.discord_app.client import Client

log = logging.getLogger(__name__)

_GRACE_SECONDS = 8.0  # Docker kills at 10


class CannotServe(Exception):
    """One line for the host, in place of a traceback."""


async def serve(services: Services, token: str) -> None:
    stop = asyncio.Event()
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        with contextlib.suppress(NotImplementedError):  # on Windows, Ctrl+C cancels this task
            asyncio.get_running_loop().add_signal_handler(stop_signal, stop.set)
    async with Client(services) as client:
        running = asyncio.create_task(_run(client, token))
        stopping = asyncio.create_task(stop.wait())
        try:
            await asyncio.wait([running, stopping], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await client.finish_work_in_hand(_GRACE_SECONDS)
            running.cancel()
            stopping.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await running
    log.info("Stopped")


async def _run(client: Client, token: str) -> None:
    if not (token.isascii() and token.isprintable()):
        raise CannotServe("DISCORD_TOKEN holds characters that no token has. Paste it again.")
    try:
        await client.login(token)
        await _warm_workers(client.services)
        await client.connect()
    except discord.LoginFailure:
        raise CannotServe(
            "Discord rejected DISCORD_TOKEN. Get a new one from the Bot page of the developer portal."
        ) from None
    except discord.ConnectionClosed as error:
        raise CannotServe(f"Discord closed the connection for good, with code {error.code}.") from None
    except discord.HTTPException as error:
        raise CannotServe(f"Discord refused the start-up: {' '.join(str(error).split())}") from None
    except (aiohttp.ClientError, OSError) as error:
        raise CannotServe(f"Cannot reach Discord: {error}") from None


async def _warm_workers(services: Services) -> None:
    """Before connecting, so that the first user finds them ready."""
    try:
        await services.workers.warm()
    except Exception:
        log.exception("The workers did not start; replies will lack charts until they do")
