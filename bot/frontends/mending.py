"""The line that a refusal offers. No value in it is made up: it is the user's, the refusal's, or left open."""

import re

from bot.context import Person
from bot.frontends.commands import Command, Options, definition_of
from bot.markdown import literal, one_line
from bot.reading.uploads import Upload
from bot.reply import Mend, NeedsText, Refusal, write_line

_LEFT_OPEN = "…"
_LONGEST_ECHO = 100
_NAMING = ("name", "die", "file")  # options that say what a command is about


def offered_line(command: Command, given: Options, refusal: Refusal) -> str:
    """Offer the user's line mended, or else the refusal's example, the line with its fault left open, or help."""
    if mended := mended_options(given, refusal):
        return echoed(command, mended)
    if refusal.example:
        return refusal.example
    if command.binding is None:  # an entry in a message's menu, which has no line and no page
        return definition_of(command).examples[0]
    at_fault = _option_at_fault(given, refusal)
    left_open = [
        option.name
        for option in command.parameters
        if option.name == at_fault or (option.required and option.name not in given)
    ]
    if not left_open:
        return f"/help topic:{command.qualified_name}"
    options = {**given, **dict.fromkeys(left_open, _LEFT_OPEN)}
    return echoed(command, {option.name: options.get(option.name) for option in command.parameters})


def echoed(command: Command, options: Options) -> str:
    """Write a line to be read, not run: a long value is left out."""
    shown = {name: _brief(value) for name, value in options.items()}
    return literal(write_line(command.qualified_name, **shown))


def given_in(command: Command, options: Options) -> dict[str, object]:
    """Leave out the defaults, which Discord sends with what the user gave."""
    return {
        option.name: options[option.name]
        for option in command.parameters
        if option.name in options and options[option.name] != option.default
    }


def mended_options(given: Options, refusal: Refusal) -> Options | None:
    """Apply the refusal's mend to the option at fault, or else to the one that holds its text."""
    if not (mend := refusal.mend):
        return None
    holding = [name for name, text in _texts_in(given).items() if _with_mend(text, mend) != text]
    whole = [name for name in holding if given[name] == mend.typed]
    name = _option_at_fault(given, refusal) or _the_one(whole or holding)
    if name not in given:
        return None
    mended = _with_mend(str(given[name]), mend)
    return None if mended == str(given[name]) else {**given, name: mended}


def choices_of(given: Options, refusal: Refusal) -> dict[str, dict[str, object]]:
    """Put each of the refusal's readings into the option that holds its text, alone or among several rolls."""
    choices: dict[str, dict[str, object]] = {}
    for label, mend in refusal.readings.items():
        whole_roll = re.compile(rf"(?:^|;| vs ) ?({re.escape(mend.typed)}) ?(?:$|;| vs )")
        texts = _texts_in(given).items()
        matches = {name: match for name, text in texts if (match := whole_roll.search(one_line(text)))}
        if name := _the_one(list(matches)):
            match, meant = matches[name], mend.meant
            before, after = match.string[: match.start(1)], match.string[match.end(1) :]
            if ";" in after:  # a label after `#` would swallow the rolls that follow
                meant = re.sub(r" # (.*)", r" /* \1 */", meant)
            choices[label] = {name: before + meant + after}
    return choices


def _option_at_fault(given: Options, refusal: Refusal) -> str:
    if refusal.option:
        return refusal.option
    if isinstance(refusal, NeedsText):
        return refusal.form.option
    if holding := [name for name, text in _texts_in(given).items() if text == refusal.typed]:
        return _the_one(holding)
    if refusal.mend:
        return ""
    return _the_one([name for name, value in given.items() if isinstance(value, Upload)])


def _the_one(suspects: list[str]) -> str:
    """Pick the only suspect, or return "". A name may repeat any other value, so it counts only when alone."""
    suspects = [name for name in suspects if name not in _NAMING] or suspects
    return suspects[0] if len(suspects) == 1 else ""


def _texts_in(given: Options) -> dict[str, str]:
    return {name: value for name, value in given.items() if isinstance(value, str)}


def _with_mend(text: str, mend: Mend) -> str:
    # A unit may touch its number, as in `3huors`, but `37` is no part of `0.37` or `37%`.
    start = r"(?<![\w@.])" if mend.typed[:1].isdecimal() else r"(?<![^\W\d])(?<!@)"
    word = rf"{start}{re.escape(mend.typed)}(?![\w%]|\.\d)"
    return re.sub(word, lambda _: mend.meant, text, flags=re.IGNORECASE)


def _brief(value: object) -> object:
    if isinstance(value, Upload | Person):
        value = value.name
    return _LEFT_OPEN if len(str(value)) > _LONGEST_ECHO or "\n" in str(value) else value
