"""The tables and heat maps that pools and sets share."""

from collections.abc import Iterable, Sequence

from bot.probability.distribution import Distribution
from bot.render.charts import HeatMap, Numbers
from bot.render.text import percent, short_percent, table, uncertain


def chance_grid(
    corner: str,
    columns: Sequence[str],
    rows: Sequence[object],
    chances: Sequence[Sequence[float]],
    rising: Sequence[Sequence[bool]] = (),
) -> str:
    cells = [list(map(short_percent, row)) for row in chances]
    for row, flags in zip(cells, rising, strict=False):
        row[:] = [f"↑{cell}" if flag else cell for cell, flag in zip(row, flags, strict=True)]
    return table((corner, *columns), ((label, *row) for label, row in zip(rows, cells, strict=True)))


def chance_map(
    name: str,
    title: str,
    chances: Numbers,
    *,
    x_label: str,
    y_label: str,
    columns: Sequence[str],
    rows: Sequence[object],
    outlined: Numbers | None = None,
) -> HeatMap:
    return HeatMap(
        name=name,
        title=title,
        x_label=x_label,
        y_label=y_label,
        description=f"Heat map of chances from {short_percent(chances.min())}% to {short_percent(chances.max())}%.",
        column_labels=columns,
        row_labels=list(map(str, rows)),
        values=chances,
        texts=[list(map(short_percent, row)) for row in chances],
        outlined=outlined,
    )


def odds_rows(found: Distribution, places: Iterable[int]) -> list[tuple[int, str, str]]:
    """An outcome, its chance, and the chance of at least it."""
    return [
        (
            int(found.values[place]),
            percent(uncertain(found.chances[place]) if found.size > 1 else 1, aligned=True),
            percent(uncertain(found.at_least[place]) if place else 1, aligned=True),
        )
        for place in places
    ]
