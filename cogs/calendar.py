"""/calendar: months, weeks, moons and seasons for the clock's days."""

from discord.app_commands import Range
from discord.ext.commands import GroupCog

from bot.campaign.access import as_gm, seen_as_gm, seen_by_anyone
from bot.campaign.calendar import commands
from bot.campaign.calendar.month import show
from bot.campaign.calendar.typed import CalendarWords, Preset
from bot.context import Context
from bot.frontends.commands import command
from bot.frontends.options import FileOption, Name, Phrase
from bot.reply import Reply

_List = Range[str, 1, 4000]


class Calendars(GroupCog, name="calendar", description="Months, moons and seasons"):
    @command(
        "/calendar set preset:gregorian today:1 May 1204",
        "/calendar set months:Thaw 30, Feast 1, Harvest 30 weekdays:Sun, Moon moons:Pale 28 today:3 Thaw 1204",
        name="set",
        private=True,
    )
    async def set_calendar(
        self,
        ctx: Context,
        preset: Preset | None = None,
        months: _List | None = None,
        weekdays: _List | None = None,
        moons: _List | None = None,
        today: Phrase | None = None,
        seasons: _List | None = None,
    ) -> Reply:
        """Give the campaign a calendar, or change a part of it. The clock does not move.

        Args:
            preset: A calendar to start from; none takes the calendar away
            months: Names and days: Thaw 30, Feast 1, Frost 28 +1 every 4. A single day is outside the week
            weekdays: Their names, with commas between them
            moons: Names and cycles in days: Pale 28, Red 45.5 full. Each is new today, unless it says
            today: The date of the clock's present day, such as 3 Thaw 1204
            seasons: Names and first days, with any dawn and dusk: Summer 1 Thaw 05:00-21:00, Winter 1 Frost
        """
        return await as_gm(
            ctx, commands.set_calendar, preset, CalendarWords(months, weekdays, moons, seasons, today)
        )

    @command("/calendar import file:calendar.json", name="import", private=True)
    async def import_calendar(
        self, ctx: Context, file: FileOption, pick: Name | None = None, anyway: bool = False
    ) -> Reply:
        """Bring in a calendar, with its holidays and its current date.

        Args:
            file: From Fantasy-Calendar, Simple Calendar, Calendaria, donjon or /calendar export
            pick: Which calendar of a file that has several, by name or number
            anyway: Go on without asking, though some dates or moons will differ from the file's
        """
        return await commands.import_file(ctx, file, pick, anyway)

    @command("/calendar show", "/calendar show month:next", chart=True)
    async def show(self, ctx: Context, month: Phrase | None = None) -> Reply:
        """Draw a month for everyone, with its moons and public events.

        Args:
            month: Its name, with any year, or next or last (default: this one)
        """
        return await seen_by_anyone(ctx, show, month)

    @command("/calendar export", private=True)
    async def export(self, ctx: Context) -> Reply:
        """Get the calendar as a file."""
        return await seen_as_gm(ctx, commands.export)
