"""The life of a serving process: warm up, connect, and stop in good order."""

import asyncio
import contextlib
import logging
import signal

import aiohttp
import discord

from bot.app.exits import CannotServe, Misconfigured
from bot.app.health import BEAT_SECONDS, HealthFile
from bot.app.upkeep import Upkeep
from bot.context import Services
from bot.frontends.discord_app.client import Client
from bot.workers.processes import Workers

log = logging.getLogger(__name__)

_GRACE_SECONDS = 20.0  # a job's deadline, and time to send its answer
_BAD_TOKEN = "Discord rejected DISCORD_TOKEN. Get a new one from the Bot page of the developer portal."
_FATAL_CLOSES = {
    4004: _BAD_TOKEN,
    4010: "It refused the shard number. Upgrade Sojourn.",
    4011: "It wants more shards. Start Sojourn again, which asks how many.",
    4012: "It no longer takes this version of its API. Upgrade Sojourn.",
    4013: "It refused the intents. Upgrade Sojourn.",
    4014: "It wants approval for an intent. Upgrade Sojourn, which should need none.",
}


def stop_requested() -> asyncio.Event:
    stop = asyncio.Event()
    stop_signals = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # not under nohup
        stop_signals.append(signal.SIGHUP)
    for stop_signal in stop_signals:
        with contextlib.suppress(NotImplementedError):  # on Windows, Ctrl+C cancels the main task
            asyncio.get_running_loop().add_signal_handler(stop_signal, stop.set)
    return stop


async def serve(
    services: Services, workers: Workers, token: str, health: HealthFile, stop: asyncio.Event
) -> None:
    async with Client(services) as client:
        running = asyncio.create_task(_run(client, workers, token))
        stopping, upkeep = asyncio.create_task(stop.wait()), asyncio.create_task(Upkeep(client, health).run())
        try:
            await asyncio.wait([running, stopping], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await client.finish_work_in_hand(_GRACE_SECONDS)
            for task in (running, stopping, upkeep):
                task.cancel()
            await asyncio.wait([upkeep])
            health.remove()
        with contextlib.suppress(asyncio.CancelledError):
            await running
    log.info("Stopped")


async def stay_idle(cause: str, health: HealthFile, stop: asyncio.Event) -> None:
    """Docker restarts whatever exits, and Discord resets a token that is tried too often."""
    log.error("%s Staying idle until restarted.", cause)
    while not stop.is_set():
        health.write(cause)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), BEAT_SECONDS)
    health.remove()


async def _run(client: Client, workers: Workers, token: str) -> None:
    try:
        await client.login(token)
        await _warm_workers(workers)
        await client.connect()
    except discord.LoginFailure:
        raise Misconfigured(_BAD_TOKEN) from None
    except (discord.ConnectionClosed, discord.PrivilegedIntentsRequired) as error:
        code = getattr(error, "code", 4014)
        kind = Misconfigured if code in _FATAL_CLOSES else CannotServe
        raise kind(
            f"Discord closed the connection, with code {code}. {_FATAL_CLOSES.get(code, '')}".strip()
        ) from None
    except discord.HTTPException as error:
        kind = Misconfigured if error.status in (400, 401) else CannotServe
        raise kind(f"Discord refused the start-up: {' '.join(str(error).split())[:300]}") from None
    except (aiohttp.ClientError, OSError) as error:
        raise CannotServe(f"Cannot reach Discord: {error}") from None


async def _warm_workers(workers: Workers) -> None:
    """Before connecting, so that the first user finds them ready."""
    try:
        await workers.warm()
    except Exception:
        log.exception("The workers did not start; replies will lack charts until they do")
