"""Wire the database, dice and workers to a front end."""

import asyncio
import contextlib
import logging
import signal
import sys
from collections.abc import AsyncIterator
from pathlib import Path

from bot.app.arguments import Arguments
from bot.app.exits import REFUSED, Misconfigured
from bot.app.health import HealthFile
from bot.app.serving import serve, stay_idle, stop_requested
from bot.app.settings import FOLDERS, HOW_TO_ADD_A_TOKEN, checked_token
from bot.context import Services
from bot.frontends.console.output import Output
from bot.frontends.console.shell import Shell, console_context, load_commands
from bot.probability.source import DiceSource
from bot.storage.database import open_database
from bot.storage.files import Damaged, sole_server, unusable
from bot.workers.processes import Workers

log = logging.getLogger(__name__)


def serve_discord(database: Path, token: str | None, *, stays_up: bool) -> int:
    return asyncio.run(_serve(database, token, stays_up))


def answer_console(database: Path, arguments: Arguments) -> int:
    if not arguments.words:
        print(f"No token, so this is the console. To serve Discord: {HOW_TO_ADD_A_TOKEN}", file=sys.stderr)
    return asyncio.run(_console(database, arguments))


@contextlib.asynccontextmanager
async def _services(path: Path, dice: DiceSource, workers: Workers) -> AsyncIterator[Services]:
    async with open_database(path) as database:
        with contextlib.closing(workers):
            yield Services(database, dice, workers)


async def _serve(database: Path, token: str | None, stays_up: bool) -> int:
    stop, health = stop_requested(), HealthFile(database)
    try:
        await _serve_from(database, checked_token(token), health, stop)
    except Misconfigured as error:
        if not stays_up:
            raise
        await stay_idle(str(error), health, stop)
    return 0


async def _serve_from(database: Path, token: str, health: HealthFile, stop: asyncio.Event) -> None:
    workers, is_new = Workers(2), not await asyncio.to_thread(database.exists)
    try:
        with sole_server(database):
            async with _services(database, DiceSource(), workers) as services:
                await services.database.try_writing()
                log.info("Database: %s%s", database, " (new)" * is_new)
                await serve(services, workers, token, health, stop)
    except Damaged as error:
        raise Misconfigured(unusable(database, error)) from None


async def _console(database: Path, arguments: Arguments) -> int:
    dice = DiceSource() if arguments.seed is None else DiceSource.seeded(str(arguments.seed).encode())
    output = Output(arguments.out or FOLDERS.user_cache_path / "files", as_json=bool(arguments.json))
    async with _services(database, dice, Workers(1)) as services:
        ctx = console_context(services, arguments.user or "local", arguments.channel or "table")
        shell = Shell(await load_commands(services), ctx)
        if arguments.form == "command":
            reply = await shell.answer(" ".join(arguments.words))
            output.show(reply)
            return 0 if reply.ok else REFUSED
        if sys.stdin.isatty():
            from bot.frontends.console.prompt import converse  # a server never needs prompt_toolkit

            await converse(shell, output, FOLDERS.user_state_path / "history")
        else:
            signal.signal(signal.SIGINT, signal.default_int_handler)  # asyncio's would not end a blocked read
            await shell.answer_each(sys.stdin, output)
    return 0
