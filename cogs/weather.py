"""/weather."""

from discord.app_commands import Range
from discord.ext.commands import Cog

from bot.campaign.access import seen_by_anyone
from bot.campaign.weather.commands import MOST_FORECAST_DAYS, report
from bot.context import Context
from bot.frontends.commands import command
from bot.reply import Reply


class Weather(Cog):
    @command("/weather", "/weather days:7", private="days")
    async def weather(self, ctx: Context, days: Range[int, 1, MOST_FORECAST_DAYS] | None = None) -> Reply:
        """Today's weather, or the GM's forecast.

        Args:
            days: For the GM, in private: this many days, from today
        """
        return await seen_by_anyone(ctx, report, days)
