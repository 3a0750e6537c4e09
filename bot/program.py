"""Read the settings, wire the parts together, and start a front end."""

import asyncio
import contextlib
import io
import logging
import signal
import sys
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from bot.arguments import Arguments, read_arguments
from bot.context import Services
from bot.frontends.console.output import Output
from bot.frontends.console.shell import Shell, console_context, load_commands
from bot.frontends.discord_app.serve import CannotServe, serve
from bot.probability.source import DiceSource
from bot.settings import FOLDERS, load_settings
from bot.storage.backup import back_up
from bot.storage.database import open_database
from bot.storage.schema import StorageError
from bot.workers import Workers

FAILED, REFUSED = 1, 2
HOW_TO_ADD_A_TOKEN = "Put DISCORD_TOKEN=your-token in a .env file in this folder, or in the environment."


def start(argv: Sequence[str] | None) -> int:
    _use_utf8()
    settings = load_settings()
    arguments = read_arguments(argv, has_token=bool(settings.token))
    database = arguments.db or settings.database
    level = logging.INFO if arguments.form == "serve" else logging.WARNING
    logging.basicConfig(level=level, format="%(asctime)s %(levelname)-7s %(name)s: %(message)s")
    try:
        if arguments.form == "backup":
            return _back_up(database, Path(arguments.words[1]).expanduser())
        if arguments.form == "serve":
            return asyncio.run(_serve(database, settings.token))
        if not arguments.words:
            print(
                f"No token, so this is the console. To serve Discord: {HOW_TO_ADD_A_TOKEN}", file=sys.stderr
            )
        return asyncio.run(_console(database, arguments))
    except StorageError as error:
        return _fail(f"Cannot use the database {database}: {error}.")
    except CannotServe as error:
        return _fail(str(error))


@contextlib.asynccontextmanager
async def _services(path: Path, dice: DiceSource, worker_count: int) -> AsyncIterator[Services]:
    async with open_database(path) as database:
        with contextlib.closing(Workers(worker_count)) as workers:
            yield Services(database, dice, workers)


async def _serve(database: Path, token: str | None) -> int:
    if not token:
        raise CannotServe(f"DISCORD_TOKEN is not set. {HOW_TO_ADD_A_TOKEN}")
    async with _services(database, DiceSource(), worker_count=2) as services:
        await serve(services, token)
    return 0


async def _console(database: Path, arguments: Arguments) -> int:
    dice = DiceSource() if arguments.seed is None else DiceSource.seeded(str(arguments.seed).encode())
    output = Output(arguments.out or FOLDERS.user_cache_path / "files", as_json=bool(arguments.json))
    async with _services(database, dice, worker_count=1) as services:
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


def _back_up(database: Path, destination: Path) -> int:
    try:
        back_up(database, destination)
    except OSError as error:
        return _fail(f"Cannot write the backup {destination}: {error.strerror}.")
    print(f"Copied {database} to {destination}")
    return 0


def _use_utf8() -> None:
    """Whatever the platform's code page, and with the byte-order mark that Windows adds to a script."""
    for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8")):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding=encoding, errors="replace")


def _fail(message: str) -> int:
    print(message, file=sys.stderr)
    return FAILED
