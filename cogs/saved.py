"""/saved: rolls that are called by name."""

from functools import partial

from discord.app_commands import Range
from discord.ext.commands import GroupCog

from bot.context import Context
from bot.frontends.commands import command
from bot.frontends.options import Notation, Page
from bot.reply import Reply
from bot.rolls import saved_commands
from bot.rolls.saved_store import Scope

Signature = Range[str, 1, 200]


async def _names(_cog: object, ctx: Context, typed: str) -> list[str]:
    return await ctx.read(saved_commands.names, typed)


class Saved(GroupCog, name="saved", description="Named rolls"):
    @command(
        "/saved add name:axe expr:d20+7",
        "/saved add name:axe expr:d20+7 axe; d8+4 slashing",
        "/saved add name:check(bonus, dc=15) expr:d20+bonus >= dc scope:server",
        private=True,
    )
    async def add(self, ctx: Context, name: Signature, expr: Notation, scope: Scope = "me") -> Reply:
        """Save a roll, to use as @name in /roll and /odds.

        Args:
            name: One word, with any parameters in brackets: axe, or check(bonus, dc=15)
            expr: The roll, which may use those parameters and other saved rolls
            scope: For you in every server (the default), or for everyone in this server
        """
        return await ctx.write_prepared(partial(saved_commands.add, name=name, expr=expr, scope=scope))

    @command("/saved list", name="list", private=True)
    async def list_saved(self, ctx: Context, page: Page = 1) -> Reply:
        """List your saved rolls, and this server's."""
        return await ctx.read(saved_commands.list_saved, page)

    @command("/saved export", private=True)
    async def export(self, ctx: Context) -> Reply:
        """Get your saved rolls and this server's as a file."""
        return await ctx.read(saved_commands.export)

    @command("/saved remove name:axe", private=True, complete={"name": _names})
    async def remove(self, ctx: Context, name: Signature, scope: Scope | None = None) -> Reply:
        """Remove a saved roll.

        Args:
            name: The roll's name
            scope: Yours or this server's, if both have that name; by default, yours
        """
        return await ctx.write_past_quota(saved_commands.remove, name, scope)
