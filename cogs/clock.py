"""/clock: the campaign's time."""

from discord.ext.commands import GroupCog

from bot.campaign import clock_commands as commands
from bot.campaign.access import as_gm, seen_by_anyone
from bot.context import Context
from bot.frontends.commands import command
from bot.reply import Reply


class Clock(GroupCog, name="clock", description="The campaign clock"):
    @command("/clock show")
    async def show(self, ctx: Context) -> Reply:
        """Show the campaign's day and hour to everyone."""
        async with seen_by_anyone(ctx) as campaign:
            return commands.show(campaign)

    @command(
        "/clock advance by:2d 6h",
        "/clock advance by:until dawn",
        "/clock advance by:1 week through:true",
        private=True,
    )
    async def advance(self, ctx: Context, by: str, through: bool = False) -> Reply:
        """Travel or let time pass, stopping at the next encounter.

        Args:
            by: Such as 8h, 2d 6h, 3 turns, 1 week or until dawn; next goes to the next encounter
            through: Don't stop: list every encounter on the way
        """
        async with as_gm(ctx) as campaign:
            return await commands.advance(campaign, by, through)

    @command("/clock set to:day 3 14:00", name="set", private=True)
    async def set_time(self, ctx: Context, to: str) -> Reply:
        """Skip time without encounters, or correct the clock.

        Args:
            to: Such as day 3 14:00, today 9am, or dawn for the next one
        """
        async with as_gm(ctx) as campaign:
            return await commands.set_time(campaign, to)

    @command("/clock undo", private=True)
    async def undo(self, ctx: Context) -> Reply:
        """Step back. The same road will hold the same encounters."""
        async with as_gm(ctx) as campaign:
            return await commands.undo(campaign)
