"""Run typed lines as one user in one channel."""

import asyncio
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from discord import AppCommandOptionType

from bot.context import Context, Person, Place, Services
from bot.frontends import dispatch
from bot.frontends.command_line import Readers, read_line
from bot.frontends.commands import Command
from bot.frontends.console.output import Output
from bot.frontends.discord_app.client import Client
from bot.markdown import one_line, quoted
from bot.reading.names import name_key
from bot.reading.uploads import Upload
from bot.reply import Button, Refusal, Reply

SERVER = "console"


class Shell:
    def __init__(self, commands: Mapping[str, Command], ctx: Context) -> None:
        self.commands = commands
        self.ctx = ctx
        self._buttons: Sequence[Button] = ()

    async def answer(self, line: str) -> Reply:
        """Answer a typed line. A bare number presses that button of the last reply that had any."""
        ctx = self.ctx
        try:
            if re.fullmatch(r"[0-9]{1,2}", line.strip()):
                button = self._button(int(line))
                line, ctx = button.line, replace(ctx, stamp=button.stamp)
            invocation = read_line(line, self.commands, _READERS)
        except Exception as error:
            return dispatch.explain(error)
        reply = await dispatch.run(ctx, invocation)
        self._buttons = reply.buttons or self._buttons
        return reply

    async def answer_each(self, lines: Iterable[str], output: Output) -> None:
        for line in lines:
            if line.strip() and not line.lstrip().startswith("#"):
                output.show(await self.answer(line))

    def _button(self, number: int) -> Button:
        if not 1 <= number <= len(self._buttons):
            raise Refusal(f"There is no button {number} to press.")
        return self._buttons[number - 1]


async def load_commands(services: Services) -> Mapping[str, Command]:
    """Load the very objects that Discord would be given, from a client that never logs in."""
    client = Client(services)
    await client.load_cogs()
    return client.slash_commands


def console_person(name: str) -> Person:
    name = one_line(name).removeprefix("@")
    return Person(f"{SERVER}:{name_key(name)}", name)


def local_file(typed: str) -> Upload:
    async def save(copy: Path) -> None:
        try:
            await asyncio.to_thread(shutil.copyfile, path, copy)
        except OSError as error:
            raise Refusal(f"I can't read {quoted(typed, 120)}: {error.strerror}.") from None

    try:
        if (path := Path(typed).expanduser()).is_file():
            return Upload(path.name, path.stat().st_size, save, typed)
    except (OSError, RuntimeError):
        pass
    raise Refusal(f"There is no file {quoted(typed, 120)}.")


_READERS: Readers = {AppCommandOptionType.attachment: local_file, AppCommandOptionType.user: console_person}


def console_context(services: Services, user: str, channel: str) -> Context:
    return Context(
        services,
        console_person(user),
        Place(SERVER, name_key(channel)),
        cannot_post="The console can't post.",
    )
