"""The line that a refusal offers: the user's own, with only the part at fault changed."""

import re
from collections.abc import Mapping

from bot.context import Person
from bot.frontends.commands import Command, Options, definition_of
from bot.markdown import literal, one_line
from bot.reading.uploads import Upload
from bot.reply import Refusal, write_line

_LONGEST_ECHO = 100
_NAMING = ("name", "die", "file")  # options that say what a command is about
_THROWN = ("faces", "against_faces", "rolls", "roll")  # what real dice showed, which no example can stand for
_CODE = re.compile(r"`([^`]+?)…?`")


def echoed(command: Command, options: Options) -> str:
    """To be read, not run: a long value is left out."""
    shown = {key: each.name if isinstance(each, Upload | Person) else each for key, each in options.items()}
    brief = {
        key: each if len(str(each)) <= _LONGEST_ECHO and "\n" not in str(each) else "…"
        for key, each in shown.items()
    }
    return literal(write_line(command.qualified_name, **brief))


def given_in(command: Command, options: Options) -> dict[str, object]:
    """Discord's include the defaults."""
    return {
        each.name: options[each.name]
        for each in command.parameters
        if each.name in options and options[each.name] != each.default
    }


def exactly_mended(given: Options, refusal: Refusal) -> Options | None:
    """Where the refusal knows what was meant. A whole value is likeliest, and a part of a name the least."""
    if not (mend := refusal.mend):
        return None
    texts = {key: each for key, each in given.items() if isinstance(each, str)}
    part = re.compile(rf"(?<![^\W\d])(?<!@){re.escape(mend.typed)}(?!\w)", re.IGNORECASE)
    for key in sorted(texts, key=lambda key: (texts[key] != mend.typed, key in _NAMING)):
        if part.search(texts[key]):
            return {**given, key: part.sub(lambda _: mend.meant, texts[key])}
    return None


def choices_of(given: Options, refusal: Refusal) -> dict[str, dict[str, object]]:
    """For each reading of a roll, the option that holds the roll, with that reading in its place."""
    texts = {key: one_line(each) for key, each in given.items() if isinstance(each, str)}
    choices: dict[str, dict[str, object]] = {}
    for label, mend in refusal.readings.items():
        whole_roll = re.compile(rf"(?:^|;| vs ) ?({re.escape(mend.typed)}) ?(?:$|;| vs )")
        for key in sorted(texts, key=lambda key: key in _NAMING):
            if match := whole_roll.search(texts[key]):
                before, after = texts[key][: match.start(1)], texts[key][match.end(1) :]
                meant = mend.meant
                if ";" in after:  # a label after `#` would swallow the rolls that follow
                    meant = re.sub(r" # (.*)", r" /* \1 */", meant)
                choices[label] = {key: before + meant + after}
                break
    return choices


def _with_a_plain_need(given: Options) -> Options | None:
    """`need:12+` is how a need is said, but the option is a whole number."""
    if not (match := re.fullmatch(r"(\d{1,4}) ?(?:\+|or (?:more|better|higher))", str(given.get("need")))):
        return None
    return {**{key: each for key, each in given.items() if key != "under"}, "need": match[1]}


def offered_line(command: Command, given: Options, refusal: Refusal) -> str:
    if exact := exactly_mended(given, refusal) or _with_a_plain_need(given):
        return echoed(command, exact)
    examples = definition_of(command).examples
    stock = refusal.example or max(examples, key=lambda line: _likeness(line, command, given))
    if not f"{stock} ".startswith(f"/{command.qualified_name} "):  # it points to another command
        return stock
    lent = {
        key: each for line in (*reversed(examples), stock) for key, each in _options_in(line, command).items()
    }
    if changes := _changes(command, given, refusal.cause, lent):
        mended = {key: each for key, each in {**given, **changes}.items() if each is not None}
    elif any(isinstance(each, Upload) for each in given.values()):  # the fault is in the file
        return echoed(command, given)
    else:
        own = _options_in(stock, command)
        mended = {**own, **{key: given[key] for key in _NAMING if key in given and key in own}}
    is_no_change = write_line("", **mended) == write_line("", **given)
    return (
        stock
        if is_no_change
        else echoed(
            command, {each.name: mended[each.name] for each in command.parameters if each.name in mended}
        )
    )


def _changes(command: Command, given: Options, cause: str, lent: Mapping[str, str]) -> dict[str, str | None]:
    """By the options and values that the cause quotes. None drops an option."""
    quotes, known = _CODE.findall(cause), {each.name for each in command.parameters}
    named = [name for name in dict.fromkeys(each.partition(":")[0] for each in quotes) if name in known]
    texts = {key: each.lower() for key, each in given.items() if isinstance(each, str)}
    quoted = [
        key for key, text in texts.items() if quotes and quotes[0] not in known and quotes[0].lower() in text
    ]
    present = [each for each in named if each in given]
    added = {each: lent[each] for each in [each for each in named if each not in given and each in lent][:1]}
    if required := [each.name for each in command.parameters if each.required and each.name not in given]:
        return {key: lent[key] for key in required}
    if quoted and not present and not (added and set(quoted) <= set(_NAMING)):
        return _replaced(min(quoted, key=lambda key: len(texts[key])), lent)
    droppable = {each.name for each in command.parameters if not (each.required or each.choices)}
    if len(present) > 1 and (clashing := [each for each in present if each in droppable]):
        return {clashing[-1]: None, **added}
    suspects = (
        present or [key for key in texts if key in _THROWN] or [key for key in texts if key not in _NAMING]
    )
    return {**added} or (_replaced(suspects[0], lent) if len(suspects) == 1 else {})


def _replaced(option: str, lent: Mapping[str, str]) -> dict[str, str | None]:
    return {option: None if option in _THROWN else lent.get(option)}


def _options_in(example: str, command: Command) -> dict[str, str]:
    names = "|".join(each.name for each in command.parameters)
    _, *parts = re.split(rf" ({names}):", example) if names else [""]
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _likeness(example: str, command: Command, given: Options) -> int:
    own = _options_in(example, command)
    same_choices = sum(
        own.get(each.name, "") == str(given.get(each.name)) for each in command.parameters if each.choices
    )
    return len(own.keys() & given.keys()) + 2 * same_choices
