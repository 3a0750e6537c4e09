"""Buttons and forms carry a command line, so they outlive a restart and run the same code as typing."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Self, cast

import discord

from bot.context import Context, Visit
from bot.markdown import shortened
from bot.reply import MOST_MENU_ENTRIES, Button, Form, Refusal
from bot.storage.button_lines import KEPT_DAYS, keep_lines, kept_line, key_of

_LONGEST_ID = 100
_LEAST_SHARED = 200  # characters that make the start of several lines worth a row of its own
_LONGEST_LABEL = 80
_LONGEST_TITLE = 45
# Old messages hold these ids: keep reading this form. It starts with u if the reply updates the message.
# The line is "/command …", or "#key" for each kept piece of it.
_ID = r"[su]\d+:[^:]*:[/#][\s\S]*"


class _ButtonClient(Protocol):
    async def answer_button(self, interaction: discord.Interaction, custom_id: str) -> None: ...


class Packed(NamedTuple):
    """What the id of a button or a form holds."""

    in_place: bool
    stamp: str
    line: str

    @classmethod
    def of(cls, custom_id: str) -> Self:
        kind, stamp, line = custom_id.split(":", 2)
        return cls(kind.startswith("u"), stamp, line)

    async def whole_line(self, ctx: Context) -> str:
        if not self.line.startswith("#"):
            return self.line
        with ctx.services.database.reader.snapshot() as transaction:
            pieces = [kept_line(transaction, ctx.place.server, key) for key in self.line.split("#")[1:]]
        if None in pieces:
            raise Refusal(
                f"That button has expired; they last up to {KEPT_DAYS} days. Please type the command."
            )
        return "".join(filter(None, pieces))


class LineButton(discord.ui.DynamicItem[discord.ui.Button[Any]], template=_ID):
    def __init__(self, custom_id: str, label: str | None = None, row: int | None = None) -> None:
        super().__init__(discord.ui.Button(label=label, custom_id=custom_id), row=row)

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: discord.ui.Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(match[0])

    async def callback(self, interaction: discord.Interaction) -> None:
        await cast(_ButtonClient, interaction.client).answer_button(interaction, self.custom_id)


class LineMenu(discord.ui.DynamicItem[discord.ui.Select[Any]], template=r"m\d+"):
    """Each entry's value is what a button's id would be."""

    def __init__(
        self, custom_id: str, prompt: str = "", entries: Sequence[discord.SelectOption] = ()
    ) -> None:
        super().__init__(discord.ui.Select(custom_id=custom_id, placeholder=prompt, options=list(entries)))

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: discord.ui.Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(match[0])

    async def callback(self, interaction: discord.Interaction) -> None:
        chosen: Any = interaction.data
        await cast(_ButtonClient, interaction.client).answer_button(interaction, chosen["values"][0])


async def view_of(ctx: Context, buttons: Sequence[Button]) -> discord.ui.View | None:
    if not buttons:
        return None
    prefixes = (f"{'u' if each.in_place else 's'}{place}:{each.stamp}:" for place, each in enumerate(buttons))
    ids = await _packed(ctx, {prefix: each.line for prefix, each in zip(prefixes, buttons, strict=True)})
    view = discord.ui.View(timeout=None)
    for prompt, group in itertools.groupby(zip(ids, buttons, strict=True), key=lambda each: each[1].menu):
        items = [
            (custom_id, shortened(button.label, _LONGEST_LABEL), button.row) for custom_id, button in group
        ]
        if not prompt:
            for item in items:
                view.add_item(LineButton(*item))
            continue
        for start in range(0, len(items), MOST_MENU_ENTRIES):
            part = items[start : start + MOST_MENU_ENTRIES]
            entries = [discord.SelectOption(label=label, value=custom_id) for custom_id, label, _ in part]
            shown = f"{prompt}: from {part[0][1]}" if start else prompt
            view.add_item(LineMenu(f"m{len(view.children)}", shown, entries))
    view.stop()  # discord.py need not hold the view: the registered LineButton class answers presses
    return view


async def modal_of(ctx: Context, form: Form, *, in_place: bool) -> discord.ui.Modal:
    """A form that a button opens carries on as that button would."""
    (custom_id,) = await _packed(ctx, {f"{'u' if in_place else 's'}:{ctx.stamp}:": form.line})
    modal = discord.ui.Modal(title=shortened(form.title, _LONGEST_TITLE), custom_id=custom_id)
    box: discord.ui.TextInput[Any] = discord.ui.TextInput(
        custom_id=form.option,
        style=discord.TextStyle.short if form.is_one_line else discord.TextStyle.paragraph,
        placeholder=form.placeholder or None,
        default=form.text or None,
        max_length=form.longest,
    )
    modal.add_item(discord.ui.Label(text=form.label, component=box))
    modal.stop()  # the client reads the line from the submission itself, so a form outlives a restart too
    return modal


def filled_in(components: Sequence[Any]) -> dict[str, str]:
    return {label["component"]["custom_id"]: label["component"]["value"] for label in components}


async def _packed(ctx: Context, lines: Mapping[str, str]) -> list[str]:
    """An id for each prefix and its line."""
    too_long = {line for prefix, line in lines.items() if len(f"{prefix}{line}".encode()) > _LONGEST_ID}
    pieces = _in_pieces(list(too_long))
    if pieces:
        await ctx.write_past_quota(_keep, {piece for each in pieces.values() for piece in each})
    keys = {line: "".join(f"#{key_of(piece)}" for piece in each) for line, each in pieces.items()}
    return [prefix + keys.get(line, line) for prefix, line in lines.items()]


def _in_pieces(lines: list[str]) -> dict[str, list[str]]:
    """The answers to a question all start with what was pasted, which is kept once."""
    shared = os.path.commonprefix(lines)  # noqa: RUF071 - they are not paths
    if len(lines) < 2 or len(shared) < _LEAST_SHARED:
        return {line: [line] for line in lines}
    return {line: [shared, line.removeprefix(shared)] for line in lines}


def _keep(visit: Visit, lines: Iterable[str]) -> None:
    keep_lines(visit.transaction, visit.place.server, lines)
