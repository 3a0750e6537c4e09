"""Read lines such as `/volley archers:45 need:12`, for the console and for buttons."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from discord import AppCommandOptionType as OptionType
from discord.app_commands import Parameter

from bot.frontends.commands import Command, Options
from bot.frontends.mending import offered_line
from bot.markdown import literal, quoted
from bot.reading.names import near_miss, suggestion
from bot.reading.numbers import normalised
from bot.render.text import figure, listed
from bot.reply import OPTION_LABEL, Mend, Refusal

Readers = Mapping[OptionType, Callable[[str], object]]

_NO_READERS: Readers = {}
_QUOTED = re.compile(r'\s*(?:"((?:[^"]|"")*+)"|“([^”]*)”)(?=\s+[a-z_]+:|\s*$)', re.IGNORECASE)
_OR_MORE = re.compile(r"(\d{1,4}) ?(?:\+|or (?:more|better|higher))")
_LONGEST_RETYPED = 300
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Invocation:
    command: Command
    options: Options
    hint: str = ""  # worth saying only if the command refuses
    retyped: str = ""  # the line, with the option that the hint is about spelt rightly


def read_line(line: str, commands: Mapping[str, Command], readers: Readers = _NO_READERS) -> Invocation:
    """Read a command and its options. `readers` turn text into files and users, in the front end's own way."""
    command, rest = find_command(line, commands)
    hint, typed = "", dict[str, str]()
    try:
        typed, hint = _split_options(command, rest)
        if missing := [
            option.name for option in command.parameters if option.required and option.name not in typed
        ]:
            wanted = listed(f"`{name}:`" for name in missing)
            raise Refusal(f"`/{command.qualified_name}` needs {wanted} with a value.", option=missing[0])
        options = _values(command, typed, readers)
    except Refusal as refusal:
        retyped = _retyped(command, rest) if hint else ""
        raise Refusal(hint or refusal.cause, retyped or offered_line(command, typed, refusal)) from None
    return Invocation(command, options, hint, _retyped(command, rest) if hint else "")


def _retyped(command: Command, text: str) -> str:
    """Write the line again with its misspelt options put right, or return "" if it has none."""
    names = [option.name for option in command.parameters]

    def respelt(label: re.Match[str]) -> str:
        slip = near_miss(label[1], names)
        return f"{slip.meant}:" if slip else label[0]

    mended = OPTION_LABEL.sub(respelt, text) if len(text) <= _LONGEST_RETYPED else text
    return literal(f"/{command.qualified_name} {mended}") if mended != text else ""


def find_command(line: str, commands: Mapping[str, Command]) -> tuple[Command, str]:
    """Return the command that a line starts with, and the rest of the line."""
    line = line.strip().removeprefix("/")
    for length in (2, 1):
        words = line.split(maxsplit=length)
        if command := commands.get(" ".join(words[:length]).lower()):
            return command, "".join(words[length:])
    raise _no_such_command(line, commands)


def _no_such_command(line: str, commands: Mapping[str, Command]) -> Refusal:
    words = [word for word in line.lower().split()[:2] if ":" not in word] or [""]
    names, respelt = [f"/{name}" for name in commands], _with_command_respelt(line, commands)
    if family := [command for name, command in commands.items() if name.split()[0] == words[0]]:
        choices = listed((f"`{command.name}`" for command in family), "or")
        return Refusal(f"`/{words[0]}` goes on with {choices}.", respelt or f"/help topic:{words[0]}")
    typed = f"/{' '.join(words)}"
    return Refusal(f"There is no command {quoted(typed)}.{suggestion(typed, names)}", respelt)


def _with_command_respelt(line: str, commands: Mapping[str, Command]) -> str | None:
    if len(line) > _LONGEST_RETYPED:
        return None
    words = line.split()
    for length in (2, 1):
        names = [name for name in commands if len(name.split()) == length]
        if len(words) >= length and (slip := near_miss(" ".join(words[:length]), names)):
            return literal(" ".join([f"/{slip.meant}", *words[length:]]))
    return None


def _split_options(command: Command, text: str) -> tuple[dict[str, str], str]:
    """Return the text of each option, and a hint about any word that only looks like an option.

    A value runs up to the next option of this command. Text before any is the first option's.
    """
    names = [option.name for option in command.parameters]
    values: dict[str, str] = {}
    hint, name, position = "", None, 0
    while True:
        protected = _QUOTED.match(text, position)
        labels = list(OPTION_LABEL.finditer(text, protected.end() if protected else position))
        following = next((label for label in labels if label[1].lower() in names), None)
        end = following.start() if following else len(text)
        if labels and labels[0] is not following:
            hint = hint or _not_an_option(command, labels[0][1])
        if protected and not text[protected.end() : end].strip():
            value = protected[2] or (protected[1] or "").replace('""', '"')
        else:
            value = text[position:end].strip()
        if name or value:
            _keep(command, values, name, value, hint)
        if not following:
            return values, hint
        name, position = following[1].lower(), following.end()


def _keep(command: Command, values: dict[str, str], name: str | None, value: str, hint: str) -> None:
    if not command.parameters:
        raise Refusal(f"`/{command.qualified_name}` takes no options.")
    name = name or command.parameters[0].name
    if name in values:
        raise Refusal(hint or f"`{name}` is given twice.")
    if not value:
        raise Refusal(f"`{name}` needs a value.", option=name)
    values[name] = value


def _not_an_option(command: Command, word: str) -> str:
    names = [option.name for option in command.parameters]
    advice = suggestion(word, names) or f" It has {listed([f'`{name}`' for name in names] or ['none'])}."
    return f"{quoted(word)} is not an option of `/{command.qualified_name}`.{advice}"


def _values(command: Command, typed: Mapping[str, str], readers: Readers) -> dict[str, object]:
    values = {}
    for option in command.parameters:
        if option.name not in typed:
            continue
        try:
            values[option.name] = _value(option, typed[option.name], readers)
        except Refusal as refusal:
            refusal.option = option.name
            # `need:12+` is how a need is said, and what `need:12` means unless the roll is `under`.
            if option.name == "need" and "under" not in typed and (need := _OR_MORE.fullmatch(typed["need"])):
                refusal.mend = Mend(need[0], need[1])
            raise
    return values


def _value(option: Parameter, text: str, readers: Readers) -> object:
    """Make the checks that the Discord client would."""
    if option.type in (OptionType.attachment, OptionType.user):
        return readers[option.type](text)
    if option.choices:
        plain = normalised(text)
        for choice in option.choices:
            if plain == str(choice.value):
                return choice.value
        values = [str(choice.value) for choice in option.choices]
        raise _not_a(option, listed((f"`{value}`" for value in values), "or"), text, near_miss(text, values))
    if option.type is OptionType.boolean:
        if text.lower() not in _BOOLEANS:
            raise _not_a(option, "`true` or `false`", text, near_miss(text, ["true", "false"]))
        return _BOOLEANS[text.lower()]
    if option.type in (OptionType.integer, OptionType.number):
        return _number(option, text)
    if len(text) > (option.max_value or math.inf):
        raise Refusal(f"`{option.name}` is too long: the limit is {option.max_value:,} characters.")
    return text


def _number(option: Parameter, text: str) -> float:
    plain = normalised(text)
    number: float
    if re.fullmatch(r"[-+]?(\d{1,15}|\d{1,3}(,\d{3}){1,4})", plain):
        number = int(plain.replace(",", ""))
    elif option.type is OptionType.number and re.fullmatch(r"[-+]?\d{0,15}[.,]?\d{1,15}%?", plain):
        number = float(plain.replace(",", ".").removesuffix("%"))
    else:
        raise _not_a(option, "a whole number" if option.type is OptionType.integer else "a number", text)
    low, high = option.min_value, option.max_value
    if low is not None and high is not None and not low <= number <= high:
        refusal = _not_a(option, f"from {figure(low)} to {figure(high)}", text)
        raise Refusal(f"{refusal.cause}\n-# {option.description}")
    return number


def _not_a(option: Parameter, wanted: str, text: str, mend: Mend | None = None) -> Refusal:
    return Refusal(f"`{option.name}` must be {wanted}, not {quoted(text)}.", mend=mend)
