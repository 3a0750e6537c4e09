"""The odds and tables of /sets. They may be built in a worker, so nothing here imports discord."""

from fractions import Fraction

import numpy as np

from bot.pools.grids import chance_grid, chance_map, odds_rows
from bot.pools.sets import ORE_FACES, WOTG_FACES, SetOdds, SetPool
from bot.probability.distribution import Distribution
from bot.render.charts import BarChart, visible_part
from bot.render.sheets import csv_file
from bot.render.text import counted, figure, lines, listed, percent, table, uncertain
from bot.reply import Reply

_TABLE_POOLS = range(2, 13)
_TABLE_WIDTHS = range(2, 7)
_TEXT_HEIGHTS = (3, 5, 7, 9, 10)
_MOST_ROWS = 22


def pool_in_words(pool: SetPool, system: str) -> str:
    kinds = ((pool.rolled, ""), (pool.hard, "hard "), (len(pool.expert), "expert "), (pool.wiggle, "wiggle "))
    dice = listed(counted(count, f"{kind}die", f"{kind}dice") for count, kind in kinds if count)
    return f"{'Weapons of the Gods' if system == 'wotg' else 'One-Roll Engine'}: {dice}."


def _percent(chance: Fraction, *, aligned: bool = True) -> str:
    return percent(float(chance) if chance in (0, 1) else uncertain(float(chance)), aligned=aligned)


def odds_reply(pool: SetPool, system: str) -> Reply:
    faces = WOTG_FACES if system == "wotg" else ORE_FACES
    odds = SetOdds(pool, faces)
    match = odds.at_least(2)
    best, noun = (odds.best_value(), "Best value") if system == "wotg" else (odds.widest(), "Widest set")
    widths = [width for width in range(2, pool.size + 1) if odds.at_least(width)]
    widths = [width for width in widths if odds.at_least(width + 1) < 1][:3]
    by_height = {width: [odds.at_least(width, height) for height in faces] for width in widths}
    shown = visible_part(best.chances)
    finding = f"{_percent(match, aligned=False)} for a match"
    chart = BarChart(
        name="sets",
        title=f"{finding}; the {noun.lower()} averages {figure(best.mean)}",
        x_label=f"{noun}{' (1 is no match)' if best.low == 1 else ''}. {pool_in_words(pool, system)}",
        y_label="Chance",
        description=f"Bar chart of the chance of each {noun.lower()}.",
        positions=best.values[shown],
        heights=best.chances[shown],
    )
    heights = [
        (
            f"{height}+" if height < faces[-1] else height,
            *(_percent(column[place]) for column in by_height.values()),
        )
        for place, height in enumerate(faces)
    ]
    return Reply(
        lines(
            f"**{finding}**",
            pool_in_words(pool, system),
            _best_table(best, noun, shown),
            "A set at least so high and so wide:" if widths else None,
            table(("Height", *(f"{width}×" for width in widths)), heights) if widths else None,
            "-# Wiggle dice go wherever they help most." if pool.wiggle else None,
        ),
        {
            "match_chance": float(match),
            "pmf": best.pmf(),
            "by_height": {
                str(width): dict(zip(map(str, faces), map(float, column), strict=True))
                for width, column in by_height.items()
            },
        },
        charts=[chart],
    )


def _best_table(best: Distribution, noun: str, shown: slice) -> str:
    places = range(best.size)[shown] if best.size > _MOST_ROWS else range(best.size)
    if len(places) <= _MOST_ROWS:
        return table((noun, "Exactly", "At least"), odds_rows(best, places))
    # Every fifth value has the start of each width.
    rows = odds_rows(best, [place for place in places if best.values[place] % 5 == 0])
    return table((noun, "At least"), [(value, at_least) for value, _, at_least in rows])


def table_reply(width: int) -> Reply:
    odds = [SetOdds(SetPool(dice)) for dice in _TABLE_POOLS]
    by_width = np.array([[float(each.at_least(least)) for least in _TABLE_WIDTHS] for each in odds])
    by_height = np.array([[float(each.at_least(width, height)) for height in ORE_FACES] for each in odds])
    widths, heights = [f"{each}×" for each in _TABLE_WIDTHS], [f"{each}+" for each in ORE_FACES]
    in_text = [height - 1 for height in _TEXT_HEIGHTS]
    likely = next(dice for dice, row in zip(_TABLE_POOLS, by_width, strict=True) if row[0] > 0.5)
    rows = [
        (dice, least, height, float(each.at_least(least, height)))
        for dice, each in zip(_TABLE_POOLS, odds, strict=True)
        for least in range(2, dice + 1)
        for height in ORE_FACES
    ]
    return Reply(
        lines(
            f"**A match is more likely than not from {likely} dice**",
            "A set at least this wide, in %:",
            chance_grid("Dice", widths, _TABLE_POOLS, by_width.tolist()),
            f"A set at least {width} wide and this high, in %:",
            chance_grid(
                "Dice", [heights[place] for place in in_text], _TABLE_POOLS, by_height[:, in_text].tolist()
            ),
        ),
        {"dice": list(_TABLE_POOLS), "by_width": by_width.tolist(), "by_height": by_height.tolist()},
        charts=[
            chance_map(
                "sets-table",
                f"Chance of a set {width} or more wide, in %",
                by_height,
                x_label="Least height",
                y_label="Dice",
                columns=heights,
                rows=_TABLE_POOLS,
            )
        ],
        files=[csv_file("sets-table", ("dice", "least width", "least height", "chance"), rows)],
    )
