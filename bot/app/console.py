"""Wire the database, dice and workers to the console."""

import contextlib
import signal
import sys
from pathlib import Path

from bot.app.arguments import Arguments
from bot.app.exits import REFUSED
from bot.app.settings import FOLDERS, HOW_TO_ADD_A_TOKEN, Settings
from bot.campaign.archive.importing import drop_abandoned
from bot.context import Services
from bot.frontends.console.output import Output
from bot.frontends.console.shell import Shell, console_context, load_commands
from bot.privacy import retention
from bot.probability.source import DiceSource
from bot.storage.database import open_database
from bot.storage.files import StorageError
from bot.workers.pool import Workers

_SECONDS_HERE = 0.5  # nobody else is waiting, and a worker takes longer than this to start


async def answer(path: Path, settings: Settings, arguments: Arguments) -> int:
    if not arguments.words:
        print(f"No token, so this is the console. To serve Discord: {HOW_TO_ADD_A_TOKEN}", file=sys.stderr)
    dice = DiceSource() if arguments.seed is None else DiceSource.seeded(str(arguments.seed).encode())
    output = Output(arguments.out or FOLDERS.user_cache_path / "files", as_json=bool(arguments.json))
    async with open_database(path) as database, contextlib.AsyncExitStack() as stack:
        workers = stack.enter_context(contextlib.closing(Workers(1, seconds_here=_SECONDS_HERE)))
        services = Services(database, dice, workers, settings.server_mb)
        with contextlib.suppress(StorageError):  # there may be no serving bot to do it
            await drop_abandoned(database)
            await database.write_in_slices(retention.dropping_expired)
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
