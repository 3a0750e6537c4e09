"""/crt: design and use single-roll combat results tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from discord.app_commands import Range
from discord.ext import commands

from bot.combat import chart_search
from bot.combat.chart import (
    SHOT_DIE,
    TWO_DICE,
    CombatChart,
    die_faces,
    fitted_chart,
    squared_error,
)
from bot.combat.chart_replies import chart_csv, chart_reply, comparison_reply, fit_notes, summary
from bot.combat.chart_sheets import read_columns
from bot.combat.chart_store import Saved, Shelf
from bot.context import Context
from bot.dice.cost import plan_odds
from bot.dice.odds import odds_of
from bot.dice.parser import parse
from bot.dice.wording import name_of
from bot.frontends.commands import command
from bot.frontends.options import FileOption, Name, Notation, Page
from bot.markdown import escaped, quoted, shortened
from bot.reading.faces import read_die, read_face
from bot.reading.names import matching, read_name
from bot.reading.numbers import normalised
from bot.reading.roll_ranges import read_range
from bot.render.pages import paged
from bot.render.text import counted, lines, span
from bot.reply import Refusal, Reply

MOST_FIGURES = 20
MOST_MEGABYTES = 2
_USUAL_FIGURES, _USUAL_SHOOTS = 10, range(2, 19)

Figures = Range[int, 1, MOST_FIGURES]
Shoot = Range[int, 1, SHOT_DIE + 1]


async def _chart_names(_cog: object, ctx: Context, typed: str) -> list[str]:
    async with ctx.reading() as transaction:
        return matching(typed, await Shelf(transaction, ctx.place.server).names())


_NAMES = {"name": _chart_names}


class CombatCharts(commands.GroupCog, name="crt", description="Single-roll combat charts"):
    @command(
        "/crt design name:Muskets", "/crt design name:Bows figures:6 shoot:4-14 columns:8 die:2d6", chart=True
    )
    async def design(
        self,
        ctx: Context,
        name: Name,
        figures: Figures = _USUAL_FIGURES,
        shoot: str | None = None,
        columns: Range[int, 2, chart_search.MOST_COLUMNS] = 16,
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
        name, shoots, chart_die = read_name(name), _read_shoots(shoot) or _USUAL_SHOOTS, _read_chart_die(die)
        await _check_room(ctx, name)
        chart, curve = await ctx.workers.run(
            chart_search.design, figures, shoots, columns, chart_die, favor_fewer
        )
        notes = ["No more columns would help."] * (len(chart.columns) < columns)
        return await _saved(ctx, name, chart, notes + ["It leans toward fewer hits."] * favor_fewer, curve)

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
        name, shoots = read_name(name), _read_shoots(shoot)
        await _check_room(ctx, name)
        sheet = await ctx.workers.run(read_columns, await file.read(MOST_MEGABYTES), name)
        figures = figures or min(sheet.figures or _USUAL_FIGURES, MOST_FIGURES)
        shoots = shoots or _checked_shoots(sheet.shoots or _USUAL_SHOOTS)
        chart = fitted_chart(
            sheet.die, dict(zip(sheet.labels, sheet.columns, strict=True)), figures, shoots, favor_fewer
        )
        notes = fit_notes(sheet, chart)
        return await _saved(ctx, name, chart, notes + ["It leans toward fewer hits."] * favor_fewer)

    @command(
        "/crt roll name:Muskets figures:10 shoot:12",
        "/crt roll name:Muskets figures:10 shoot:12 shift:-2 roll:14",
        complete=_NAMES,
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
            name: The chart's name
            figures: How many fire
            shoot: Their Shoot number
            shift: Columns to move: negative for cover, positive for an advantage
            roll: What you rolled yourself on the chart's die
        """
        saved = await _get(ctx, name)
        chart, start = saved.chart, _column(saved, figures, shoot)
        column = min(max(start + shift, 0), len(chart.columns) - 1)
        if chart.die == TWO_DICE:
            face = sum(ctx.dice.rolls(6, 2)) if roll is None else _read_two_dice(roll)
        else:
            face = (
                ctx.dice.roll(len(chart.columns[0]))
                if roll is None
                else read_face(roll, len(chart.columns[0]))
            )
        listed_hits = chart.columns[column][face - die_faces(chart.die).low]
        hits = min(listed_hits, figures)
        moved = f", shifted {shift:+} to {escaped(chart.labels[column])}" * bool(shift)
        return Reply(
            lines(
                f"**{counted(hits, 'hit')}** from {counted(figures, 'figure')}",
                f"Shoot {shoot} is column {escaped(chart.labels[start])} of {escaped(saved.name)}{moved}."
                f" Rolled {face} on the {chart.die}.",
                "-# The chart ends at that column." * (column != start + shift),
                f"-# The column gives {listed_hits}, but hits can't exceed the figures."
                * (hits < listed_hits),
            ),
            {"hits": hits, "roll": face, "column": column},
        )

    @command(
        "/crt compare figures:10 shoot:12 mechanic:max(0, 12-d10) name:Muskets", chart=True, complete=_NAMES
    )
    async def compare(
        self,
        ctx: Context,
        figures: Range[int, 1, 100],
        shoot: Shoot,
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
        rivals, data = {}, dict[str, float | None](sse=None, column_sse=None)
        if name is not None:
            saved = await _get(ctx, name)
            column = _column(saved, figures, shoot)
            hits = rivals[f"Column {saved.chart.labels[column]}"] = saved.chart.hits(column, figures)
            data["column_sse"] = squared_error(hits, figures, shoot)
        if mechanic is not None:
            expression = parse(mechanic)
            plan = plan_odds(expression.root)
            if expression.comparison and figures > 1:
                raise Refusal(
                    f"{quoted(mechanic)} compares one total, so it gives 0 or 1. To count dice, use `cs`.",
                    f"/crt compare figures:{figures} shoot:{shoot} mechanic:{figures}d20cs<{shoot}",
                )
            if expression.repeats > 1 or plan.extent.width > 10_000:
                raise Refusal(f"{quoted(mechanic)} is not one roll that gives a number of hits.")
            hits = (await ctx.workers.run_if_slow(plan.seconds, odds_of, expression.root)).distribution
            label = name_of(expression, 24)
            rivals[f"{label} (roll)" if label in ("True", *rivals) else label] = hits
            data["sse"] = squared_error(hits, figures, shoot)
        return comparison_reply(figures, shoot, rivals, data)

    @command("/crt show name:Muskets", chart=True, complete=_NAMES)
    async def show(self, ctx: Context, name: Name) -> Reply:
        """Show a saved chart, with its printable card and its CSV.

        Args:
            name: The chart's name
        """
        saved = await _get(ctx, name)
        return chart_reply(saved.name, saved.chart)

    @command("/crt list", name="list")
    async def list_charts(self, ctx: Context, page: Page = 1) -> Reply:
        """List this server's charts.

        Args:
            page: Which page of a long list
        """
        async with ctx.reading() as transaction:
            charts = await Shelf(transaction, ctx.place.server).everything()
        rows = [
            f"- **{escaped(each.name)}**: {summary(each.chart)}; by {escaped(shortened(each.maker.name, 32))}"
            for each in charts
        ]
        head = (
            f"**{counted(len(charts), 'chart')}**"
            if charts
            else "**No charts yet**\nTry `/crt design name:Muskets`."
        )
        return paged("crt list", head, rows, page, {"charts": [each.name for each in charts]})

    @command("/crt delete name:Bows", complete=_NAMES)
    async def delete(self, ctx: Context, name: Name) -> Reply:
        """Delete a chart that you made. A last copy is attached.

        Args:
            name: The chart's name
        """
        async with ctx.writing() as transaction:
            saved = await Shelf(transaction, ctx.place.server).delete(name, ctx.user)
        text = (
            f"**Deleted the chart {escaped(saved.name)}**\n`/crt fit` can rebuild it from the attached copy."
        )
        return Reply(text, files=[chart_csv(saved.chart)])


async def _get(ctx: Context, name: str) -> Saved:
    async with ctx.reading() as transaction:
        return await Shelf(transaction, ctx.place.server).get(name)


async def _check_room(ctx: Context, name: str) -> None:
    """Before the slow work; saving checks again."""
    async with ctx.reading() as transaction:
        await Shelf(transaction, ctx.place.server).check_room(name, ctx.user)


async def _saved(
    ctx: Context,
    name: str,
    chart: CombatChart,
    notes: Sequence[str],
    curve: Mapping[int, float] | None = None,
) -> Reply:
    reply = chart_reply(name, chart, curve)
    async with ctx.writing() as transaction:
        old = await Shelf(transaction, ctx.place.server).put(name, ctx.user, chart)
    copies = [chart_csv(old.chart, "replaced")] if old and old.chart != chart else []
    notes = [*notes, *["The chart that it replaces is attached."] * len(copies)]
    return replace(
        reply, text=lines(reply.text, *(f"-# {note}" for note in notes)), files=[*reply.files, *copies]
    )


def _column(saved: Saved, figures: int, shoot: int) -> int:
    chart = saved.chart
    if figures not in chart.figures:
        raise Refusal(
            f"{quoted(saved.name)} goes up to {counted(chart.figures[-1], 'figure')}. Fire in groups."
        )
    if shoot not in chart.shoots:
        raise Refusal(
            f"{quoted(saved.name)} covers Shoot {span(chart.shoots[0], chart.shoots[-1])}, not {shoot}."
        )
    return chart.column_for(figures, shoot)


def _read_shoots(typed: str | None) -> range | None:
    if typed is None:
        return None
    rolls = read_range(typed)
    if not rolls or rolls.low is None or rolls.high is None:
        raise Refusal(f"I can't read {quoted(typed)} as a range of Shoot numbers, such as `2-18`.")
    return _checked_shoots(range(rolls.low, rolls.high + 1))


def _checked_shoots(shoots: range) -> range:
    if not shoots or shoots[0] < 2 or shoots[-1] > SHOT_DIE:
        raise Refusal(
            f"`shoot` runs upward, within 2 to {SHOT_DIE}, as in `2-18`: it is rolled under on a d20."
        )
    return shoots


def _read_chart_die(typed: str) -> str:
    if normalised(typed).replace(" ", "") == TWO_DICE:
        return TWO_DICE
    try:
        return f"d{read_die(typed)}"
    except Refusal as refusal:
        raise Refusal(f"{refusal.cause} A chart can also use `2d6`.") from None


def _read_two_dice(typed: str) -> int:
    words = normalised(typed).replace("+", " ").replace(",", " ").split()
    if len(words) == 2:
        return sum(read_face(word, 6) for word in words)
    if len(words) == 1 and words[0].lstrip("0") in map(str, range(2, 13)):
        return int(words[0])
    raise Refusal(f"{quoted(typed)} is not a roll of 2d6, which gives 2 to 12.")


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(CombatCharts())
