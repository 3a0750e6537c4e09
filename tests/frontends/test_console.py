import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from bot.frontends.console.output import for_terminal
from bot.frontends.console.prompt import LineCompleter
from bot.frontends.console.shell import Shell, console_context


def test_markdown_becomes_plain_text_but_a_users_stars_stay():
    assert for_terminal("**2** `a*b` \\*x\\* ~~1~~\n```\n**\n```\n-# note") == "2 a*b *x* ~~1~~\n  **\nnote"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("/enc", "/encounter next "),
        ("/volley archers:4 n", "need:"),
        ("/encounter next per:w", "watch"),
        ("/fairness report die:RE", "red d20"),
    ],
)
async def test_the_prompt_completes_commands_options_and_values(table, typed, offered):
    await table("/fairness log die:red d20 rolls:1")
    completer = LineCompleter(Shell(table.commands, console_context(table.services, "gm", "table")))
    assert offered in [
        each.text async for each in completer.get_completions_async(Document(typed), CompleteEvent())
    ]
