"""The interactive prompt, with completion and history."""

import re
from collections.abc import AsyncGenerator, Iterable, Sequence
from pathlib import Path

from discord import AppCommandOptionType
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from bot.frontends import dispatch
from bot.frontends.command_line import find_command
from bot.frontends.commands import Command
from bot.frontends.console.output import Output
from bot.frontends.console.shell import Shell
from bot.markdown import plain
from bot.reading.hints import Hint
from bot.reply import Refusal

GREETING = "Sojourn console. /help lists the commands, Tab completes, a number presses a button, quit leaves."


class LineCompleter(Completer):
    def __init__(self, shell: Shell) -> None:
        self._shell = shell

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        """Complete command names, and the options that are not used yet."""
        line = document.text_before_cursor.lstrip()
        for name, command in self._shell.commands.items():
            typed = line.lower().removeprefix("/")
            if name.startswith(typed):
                yield Completion(f"/{name} ", -len(line), display_meta=command.description)
            elif typed.startswith(f"{name} "):
                word = typed.rpartition(" ")[2]
                for option in command.parameters:
                    if option.name.startswith(word) and f" {option.name}:" not in typed:
                        yield Completion(f"{option.name}:", -len(word), display_meta=option.description)

    async def get_completions_async(
        self, document: Document, complete_event: CompleteEvent
    ) -> AsyncGenerator[Completion, None]:
        """Complete values as well, which may come from the database."""
        try:
            command, rest = find_command(document.text_before_cursor, self._shell.commands)
        except Refusal:
            pass
        else:
            if rest and (last := re.search(r"(?<!\S)(\w+):([^:]*)$", document.text_before_cursor)):
                for value, reading in await self._values(command, last[1], last[2]):
                    yield Completion(value, -len(last[2]), display_meta=plain(reading))
        for completion in self.get_completions(document, complete_event):
            yield completion

    async def _values(self, command: Command, name: str, typed: str) -> Sequence[Hint]:
        if (option := command.get_parameter(name)) is None:
            return []
        if option.autocomplete:
            return await dispatch.suggest(self._shell.ctx, command, name, typed)
        is_boolean = option.type is AppCommandOptionType.boolean
        values = ["true", "false"] if is_boolean else [str(choice.value) for choice in option.choices]
        return [Hint(value, "") for value in values if value.startswith(typed)]


async def converse(shell: Shell, output: Output, history_file: Path) -> None:
    prompt: PromptSession[str] = PromptSession(history=_history(history_file), completer=LineCompleter(shell))
    print(GREETING)
    while True:
        try:
            line = await prompt.prompt_async("sojourn> ")
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        if line.strip().lower().removeprefix("/") in ("quit", "exit"):
            return
        await shell.answer_each([line], output)


def _history(path: Path) -> History:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    except OSError:
        return InMemoryHistory()
    return FileHistory(path)
