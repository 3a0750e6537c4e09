"""A saved roll that has several readings is not rolled until it is saved again in one of them."""

import re
from collections.abc import Mapping, Sequence

from bot.dice.reading.ambiguities import read_as_meant
from bot.dice.reading.macros import Macro, Shelf
from bot.dice.reading.syntax import split_rolls
from bot.markdown import quoted
from bot.reply import Button, Mend, Refusal, write_line


def check_saved(macro: Macro, shelf: Shelf, values: Mapping[str, Sequence[int]]) -> None:
    """`values` are those of its parameters that are known."""
    for text in split_rolls(macro.text):
        try:
            read_as_meant(text, [each.name for each in macro.parameters], shelf, values)
        except Refusal as question:
            raise about_saved(macro, question) from None


def about_saved(macro: Macro, question: Refusal) -> Refusal:
    """A question about one of its rolls, with buttons that save the answer."""
    if not (macro.scope and question.readings):
        return question
    buttons = [
        Button(
            name, write_line("saved add", name=macro.signature, expr=_mended(macro, mend), scope=macro.scope)
        )
        for name, mend in question.readings.items()
    ]
    whose = "The saved roll" if macro.scope == "me" else "This server's saved roll"
    cause = f"{whose} {quoted('@' + macro.name)} must be saved again, to say what it means. {question.cause}"
    return Refusal(cause, "/saved list", buttons=buttons, readings=question.readings)


def _mended(macro: Macro, mend: Mend) -> str:
    *first, last = (mend.meant if text == mend.typed else text for text in split_rolls(macro.text))
    # A label after `#` would swallow the rolls that follow.
    return "; ".join([*(re.sub(r" # (.*)", r" /* \1 */", text) for text in first), last])
