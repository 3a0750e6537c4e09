"""/volley: many shots on one d%."""

from fractions import Fraction

import numpy as np
from discord.app_commands import Range
from discord.ext import commands

from bot.context import Context
from bot.frontends.commands import command
from bot.probability.binomial import Binomial
from bot.probability.percentile import PercentRoll, hits_for, ranges_around, roll_percent
from bot.reading.faces import read_percent_roll
from bot.render.charts import BarChart, visible_part
from bot.render.text import counted, figure, lines, percent, span, table, uncertain
from bot.reply import Reply

MOST_ARCHERS = 10_000
_ROWS_EACH_SIDE = 3


class Volley(commands.Cog):
    @command("/volley archers:45 need:12", "/volley archers:45 need:12 roll:39", chart=True)
    async def volley(
        self,
        ctx: Context,
        archers: Range[int, 1, MOST_ARCHERS],
        need: Range[int, 1, 20],
        roll: str | None = None,
    ) -> Reply:
        """Resolve a whole volley on one d%.

        Args:
            archers: How many shoot
            need: The lowest d20 roll that hits
            roll: A d% that you rolled yourself, such as 39 or 39.27; 00 is 100
        """
        volley = Binomial(archers, Fraction(21 - need, 20))
        rolled = roll_percent(volley, ctx.dice) if roll is None else PercentRoll(*read_percent_roll(roll))
        hits = hits_for(volley, rolled)
        return Reply(
            lines(
                f"**{counted(hits, 'hit')}** from {counted(archers, 'archer')}",
                f"Need {need}+ on a d20 ({percent(float(volley.chance))} each). Rolled d% {rolled}.",
                _ranges_table(volley, rolled, hits),
                _digits_note(volley, rolled, typed=roll is not None),
            ),
            data={
                "hits": hits,
                "hit_chance": float(volley.chance),
                "roll": rolled.number,
                "roll_text": str(rolled),
                "pmf": volley.distribution.pmf(),
            },
            charts=[_chart(volley, hits)],
        )


def _ranges_table(volley: Binomial, rolled: PercentRoll, hits: int) -> str:
    certain = volley.least == volley.most
    rows = [
        (
            span(each.first, each.last),
            f"{each.hits:,}",
            percent(1 if certain else uncertain(volley.pmf[each.hits]), aligned=True),
            "<" * (each.hits == hits),
        )
        for each in ranges_around(volley, rolled, _ROWS_EACH_SIDE)
    ]
    return table(("d%", "Hits", "Chance", ""), rows)


def _digits_note(volley: Binomial, rolled: PercentRoll, *, typed: bool) -> str | None:
    if not typed:
        return "-# The extra digits settle a d% that fell between results." if rolled.decimals else None
    if volley.pmf[hits_for(volley, rolled)] < 0.5 / rolled.steps:
        return "-# A roll this coarse skips some results. Add digits, as in `39.27`, to reach them."
    return None


def _chart(volley: Binomial, hits: int) -> BarChart:
    shown = visible_part(volley.pmf, including=hits)
    return BarChart(
        name="volley",
        title=f"{counted(hits, 'hit')}, where the average is {figure(volley.mean)}",
        x_label=f"Hits from {counted(volley.trials, 'archer')} at {percent(float(volley.chance))} each",
        y_label="Chance",
        description=f"Bar chart of the chance of {shown.start} to {shown.stop - 1} hits, with {hits} marked.",
        positions=np.arange(shown.start, shown.stop),
        heights=volley.pmf[shown],
        marked=[hits],
        pointer=(hits, "this volley"),
    )


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Volley())
