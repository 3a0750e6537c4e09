"""/crt: design and use single-roll combat results tables."""

from functools import partial

from discord.app_commands import Range
from discord.ext.commands import GroupCog

from bot.combat import chart_commands as commands
from bot.combat.chart import SHOT_DIE
from bot.combat.chart_search import MOST_DESIGNED_COLUMNS
from bot.context import Context
from bot.frontends.commands import command
from bot.frontends.options import FileOption, Name, Notation, Page
from bot.reply import Reply

Figures = Range[int, 1, commands.MOST_FIGURES]

_NAMES = {"name": commands.names}
_saved_command = partial(command, complete=_NAMES, described={"name": "The chart's name"})


class CombatCharts(GroupCog, name="crt", description="Single-roll combat charts"):
    @command(
        "/crt design name:Muskets", "/crt design name:Bows figures:6 shoot:4-14 columns:8 die:2d6", chart=True
    )
    async def design(
        self,
        ctx: Context,
        name: Name,
        figures: Figures = commands.USUAL_FIGURES,
        shoot: str | None = None,
        columns: Range[int, 2, MOST_DESIGNED_COLUMNS] = 16,
        die: str = "d20",
        favor_fewer: bool = False,
    ) -> Reply:
        """Search for the chart that best mimics rolling every shot, and save it.

        Args:
            name: The chart's name; your own of that name is replaced
            figures: The most figures that fire together (default: 10)
            shoot: The range of Shoot numbers, each rolled under on a d20 (default: 2-18)
            columns: How many columns of results (default: 16)
            die: The chart's die: any one die, or 2d6 (default: d20)
            favor_fewer: Lean toward fewer hits
        """
        return await commands.design(ctx, name, figures, shoot, columns, die, favor_fewer)

    @command("/crt fit name:Rifles file:columns.csv", chart=True)
    async def fit(
        self,
        ctx: Context,
        name: Name,
        file: FileOption,
        figures: Figures | None = None,
        shoot: str | None = None,
        favor_fewer: bool = False,
    ) -> Reply:
        """Make a chart from your own columns: each cell takes the closest.

        Args:
            name: The chart's name; your own of that name is replaced
            file: CSV or xlsx: a heading row such as d20, A, B, C, then the hits for each roll
            figures: The most figures that fire together (default: 10, or as exported)
            shoot: The range of Shoot numbers (default: 2-18, or as exported)
            favor_fewer: Lean toward fewer hits
        """
        return await commands.fit(ctx, name, file, figures, shoot, favor_fewer)

    @_saved_command(
        "/crt roll name:Muskets figures:10 shoot:12",
        "/crt roll name:Muskets figures:10 shoot:12 shift:-2 roll:14",
    )
    async def roll(
        self,
        ctx: Context,
        name: Name,
        figures: Figures,
        shoot: Range[int, 2, SHOT_DIE],
        shift: Range[int, -40, 40] = 0,
        roll: str | None = None,
    ) -> Reply:
        """Resolve fire on a saved chart.

        Args:
            figures: How many fire
            shoot: Their Shoot number
            shift: Columns to move: negative for cover, positive for an advantage
            roll: What you rolled yourself on the chart's die
        """
        return await ctx.read(commands.roll, name, figures, shoot, shift, roll)

    @command(
        "/crt compare figures:10 shoot:12 mechanic:max(0, 12-d10) name:Muskets", chart=True, complete=_NAMES
    )
    async def compare(
        self,
        ctx: Context,
        figures: Range[int, 1, 100],
        shoot: Range[int, 1, SHOT_DIE + 1],
        mechanic: Notation | None = None,
        name: Name | None = None,
    ) -> Reply:
        """Plot a mechanic, or a saved chart, against the true chances.

        Args:
            figures: How many fire
            shoot: Their Shoot number, rolled under on a d20
            mechanic: A roll that gives the hits, such as max(0, 12-d10)
            name: A saved chart
        """
        return await ctx.read(commands.compare, figures, shoot, mechanic, name)

    @_saved_command("/crt show name:Muskets", chart=True)
    async def show(self, ctx: Context, name: Name) -> Reply:
        """Show a saved chart, with its printable card and its CSV."""
        return await ctx.read(commands.show, name)

    @command("/crt list", name="list")
    async def list_charts(self, ctx: Context, page: Page = 1) -> Reply:
        """List this server's charts."""
        return await ctx.read(commands.list_all, page)

    @_saved_command("/crt delete name:Bows")
    async def delete(self, ctx: Context, name: Name) -> Reply:
        """Delete a chart that you made. A last copy is attached."""
        return await ctx.write_freely(commands.delete, name)
