"""/dice: divided dice, conversions and shapes."""

from discord.app_commands import Range
from discord.ext.commands import GroupCog

from bot.context import Context
from bot.dice.tools import commands
from bot.dice.tools.divided import Rounding
from bot.frontends.commands import command
from bot.reply import Reply

ShortText = Range[str, 1, 200]


class DiceTools(GroupCog, name="dice", description="Divided dice, conversions and shapes"):
    @command("/dice divided top:d20 bottom:d4", "/dice divided top:100 bottom:2d6 rounding:up", chart=True)
    async def divided(
        self, ctx: Context, top: ShortText, bottom: ShortText, rounding: Rounding = "nearest"
    ) -> Reply:
        """One die divided by another: usually small, now and then huge.

        Args:
            top: The die to divide, such as 20, d20 or 2d6
            bottom: The die to divide by
            rounding: Which way to round (default: nearest)
        """
        return await ctx.workers.run(commands.divided, top, bottom, rounding)

    @command("/dice divided-table", name="divided-table")
    async def divided_table(self, ctx: Context, rounding: Rounding = "nearest") -> Reply:
        """All the common divided dice, side by side.

        Args:
            rounding: Which way to round (default: nearest)
        """
        return await ctx.workers.run(commands.divided_table, rounding)

    @command(
        "/dice convert want:3d6 have:d%", "/dice convert want:d20 have:d6", "/dice convert want:d6 have:coins"
    )
    async def convert(
        self, ctx: Context, want: ShortText, have: ShortText, throws: Range[int, 1, 20] | None = None
    ) -> Reply:
        """A look-up table that gets one roll from another.

        Args:
            want: The roll that you need, such as 3d6
            have: What you can throw: d%, 2d6, coins, cards, or listed faces such as d{0..9,0..9}
            throws: How many throws to read together (default: as few as will do)
        """
        return await ctx.workers.send(commands.convert, want, have, throws)

    @command("/dice shape sides:7", "/dice shape sides:24")
    async def shape(self, ctx: Context, sides: Range[int, 1, 1000]) -> Reply:
        """Which solids make a fair die with this many faces?

        Args:
            sides: The number of faces
        """
        return commands.shape(sides)
