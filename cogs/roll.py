"""/roll, /odds and /compare: one dice language, rolled or solved."""

from discord.ext.commands import Cog

from bot.context import Context
from bot.dice import commands
from bot.frontends.commands import command
from bot.frontends.options import Notation
from bot.reply import Reply


class Rolls(Cog):
    @command("/roll expr:4d6kh3", "/roll expr:d20+5 adv stealth", "/roll expr:6x 4d6k3", private="private")
    async def roll(self, ctx: Context, expr: Notation, private: bool = False) -> Reply:
        """Roll dice.

        Args:
            expr: Such as 4d6kh3, d20+5 adv or 5d10t8; see /help topic:notation
            private: Show the roll only to you
        """
        return await ctx.roll(commands.roll, expr, private)

    @command("/odds expr:4d6kh3", "/odds expr:d20+2>=13", "/odds expr:10d6!", private="private", chart=True)
    async def odds(self, ctx: Context, expr: Notation, private: bool = False) -> Reply:
        """The exact odds of any roll.

        Args:
            expr: Anything that /roll takes, such as 4d6kh3 or d20+2>=13
            private: Show the odds only to you
        """
        return await ctx.workers.run(commands.odds, expr)

    @command(
        "/compare dice:2d6; d12", "/compare dice:d{2,2,4,4,9,9}; d{1,1,6,6,8,8}; d{3,3,5,5,7,7}", chart=True
    )
    async def compare(self, ctx: Context, dice: str) -> Reply:
        """Put rolls on one chart, and see which beats which.

        Args:
            dice: 2 to 6 rolls with ; between them, such as 2d6 greatsword; d12 greataxe
        """
        return await ctx.workers.run(commands.compare, dice)
