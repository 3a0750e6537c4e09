"""/table: what turns up."""

from functools import partial

from discord.app_commands import Range
from discord.ext.commands import GroupCog

from bot.campaign.access import changed_tables, seen_tables
from bot.context import Context
from bot.frontends.commands import command
from bot.frontends.options import FileOption, Name, Page
from bot.reply import Reply
from bot.tables import commands


async def _names(_cog: object, ctx: Context, typed: str) -> list[str]:
    return await seen_tables(ctx, commands.names, typed)


_table_command = partial(
    command, private=True, complete={"name": _names}, described={"name": "The table's name"}
)


class TableCog(GroupCog, name="table", description="Random tables of what turns up"):
    @command(
        "/table import name:cellar rows:1-3 2d4 rats; 4-5 Damp; 6 [dungeon]",
        "/table import name:pass file:pass.txt",
        "/table import name:pass file:pass.csv column:night",
        name="import",
        private=True,
    )
    async def import_table(
        self,
        ctx: Context,
        name: Name,
        file: FileOption | None = None,
        rows: str | None = None,
        column: Name | None = None,
        die: Name | None = None,
    ) -> Reply:
        """Add a table from a file or pasted text. With neither, a paste box opens.

        Args:
            name: The table's name; one of the same name is replaced
            file: A text, Markdown, CSV or xlsx file
            rows: The rows, with ; between them
            column: Which column has the results, if there are several
            die: What to roll on it, such as 2d6 or d8+2, if the table does not say
        """
        await seen_tables(ctx, bool)  # a player is refused before the file is read
        imported = await commands.read_source(ctx, name, file, rows, column, die)
        return await changed_tables(ctx, commands.keep, imported)

    @_table_command("/table show name:forest")
    async def show(self, ctx: Context, name: Name) -> Reply:
        """Show a table, with each row's chance."""
        return await seen_tables(ctx, commands.show, name)

    @_table_command("/table roll name:forest", "/table roll name:forest roll:7 modifier:2")
    async def roll(
        self, ctx: Context, name: Name, roll: str | None = None, modifier: Range[int, -10_000, 10_000] = 0
    ) -> Reply:
        """Roll on a table.

        Args:
            roll: What you rolled yourself; 00 is 100
            modifier: Added to the roll
        """
        return await seen_tables(ctx, commands.roll, name, roll, modifier)

    @command("/table list", name="list", private=True)
    async def list_tables(self, ctx: Context, page: Page = 1) -> Reply:
        """List your tables and the starter ones."""
        return await seen_tables(ctx, commands.list_all, page)

    @_table_command("/table export name:forest")
    async def export(self, ctx: Context, name: Name) -> Reply:
        """Get a table as a CSV, which imports back."""
        return await seen_tables(ctx, commands.export, name)

    @_table_command("/table delete name:cellar")
    async def delete(self, ctx: Context, name: Name) -> Reply:
        """Delete one of your tables. A last copy is attached."""
        return await changed_tables(ctx, commands.delete, name)
