"""/screen."""

from discord.ext.commands import Cog

from bot.campaign.screen.view import Action, operate
from bot.context import Context
from bot.frontends.commands import command
from bot.frontends.options import Name
from bot.reply import Reply


class Screen(Cog):
    @command("/screen", "/screen action:turn", private=True)
    async def screen(self, ctx: Context, action: Action | None = None, zone: Name | None = None) -> Reply:
        """Run an evening with buttons.

        Args:
            action: Do this first, as its button would
            zone: Enter this zone first
        """
        return await operate(ctx, action, zone)
