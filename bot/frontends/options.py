"""Option types for commands, which reach a cog as plain values from either front end, and their suggestions."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import aiohttp
import discord
from discord import app_commands

from bot.campaign.access import seen_as_gm, seen_by_anyone
from bot.campaign.store import Campaign
from bot.context import Context, Person
from bot.dice.limits import LONGEST_EXPRESSION
from bot.frontends.commands import Completer
from bot.markdown import quoted
from bot.reading.hints import Hint
from bot.reading.names import LONGEST_NAME
from bot.reading.uploads import Upload
from bot.reply import Refusal
from bot.rolls.hints import roll_hints


def upload_of(attachment: discord.Attachment, interaction: discord.Interaction) -> Upload:
    save = partial(download, interaction.followup.session, attachment)
    return Upload(attachment.filename, attachment.size, save, str(attachment.id))


async def download(session: aiohttp.ClientSession, attachment: discord.Attachment, path: Path) -> None:
    try:
        async with session.get(attachment.url, raise_for_status=True) as response:
            with path.open("wb") as saved:
                async for piece in response.content.iter_any():
                    saved.write(piece)
    except (aiohttp.ClientError, TimeoutError):
        raise Refusal(f"Discord would not give me {quoted(attachment.filename)}. Attach it again.") from None


class _UploadOf(app_commands.Transformer):
    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.attachment

    async def transform(self, interaction: discord.Interaction, attachment: discord.Attachment, /) -> Upload:
        return upload_of(attachment, interaction)


class _PersonOf(app_commands.Transformer):
    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.user

    async def transform(self, interaction: discord.Interaction, user: discord.abc.User, /) -> Person:
        return Person(str(user.id), user.display_name, is_bot=user.bot)


def suggesting(look: Callable[[Campaign, str], Sequence[str | Hint]], *, is_secret: bool = True) -> Completer:
    """From the asker's campaign. A player gets nothing that is secret."""

    async def complete(_cog: object, ctx: Context, typed: str) -> Sequence[str | Hint]:
        return await (seen_as_gm if is_secret else seen_by_anyone)(ctx, look, typed)

    return complete


async def suggest_rolls(_cog: object, ctx: Context, typed: str) -> Sequence[Hint]:
    return await roll_hints(ctx, typed)


FileOption = app_commands.Transform[Upload, _UploadOf]
UserOption = app_commands.Transform[Person, _PersonOf]
Name = app_commands.Range[str, 1, LONGEST_NAME]
Phrase = app_commands.Range[str, 1, 200]
Notation = app_commands.Range[str, 1, LONGEST_EXPRESSION]
Page = app_commands.Range[int, 1, 10_000]
