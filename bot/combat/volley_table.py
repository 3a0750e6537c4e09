"""The replies of /volley-table. The full grid is built in a worker, so nothing here imports discord."""

import math
from collections.abc import Sequence

from bot.budget import spend
from bot.combat.percentile import PercentRange, all_ranges
from bot.combat.shots import Attack
from bot.combat.targets import Target
from bot.combat.volley_reply import aim_in_words
from bot.probability.binomial import Binomial
from bot.render.printouts import Grid, Printout
from bot.render.sheets import csv_file
from bot.render.text import counted, lines, percent, span, table
from bot.reply import Reply

_NEEDS_A_PAGE = 10
_MOST_PRINTED = 30
_UNREACHED = "–"


class _Column:
    def __init__(self, archers: int, attack: Attack, need: int) -> None:
        spend()
        self.need = need
        self.volley = Binomial(archers, attack.needing(need).hit)
        exact = self.volley.exact_cdf()
        self.cumulative = list(map(float, exact))
        self.whole, self.hundredths = all_ranges(exact, 0), all_ranges(exact, 2)

    def cells(self, hits: int) -> tuple[str, str]:
        return _span(self.whole.get(hits)), _span(self.hundredths.get(hits))


def _span(rolls: PercentRange | None) -> str:
    return span(rolls.first, rolls.last) if rolls else _UNREACHED


def one_need_reply(archers: int, attack: Attack, need: int) -> Reply:
    column = _Column(archers, attack, need)
    rows = [(label, *column.cells(hits)) for label, hits in _rows(archers, [column])]
    return Reply(
        lines(
            f"**{counted(archers, 'archer')} on one d%**",
            f"{aim_in_words(attack, Target('', need=need))} ({percent(float(column.volley.chance))} each).",
            table(("Hits", "d%", "Hundredths"), rows),
            "-# A dash is too rare for that roll to reach. For hundredths, roll four d10s; all zeros is 100.",
        ),
        {"cumulative": {str(need): column.cumulative}},
    )


def grid_reply(archers: int, attack: Attack) -> Reply:
    columns = [_Column(archers, attack, need) for need in range(1, attack.sides + 1)]
    step = next(each for each in (1, 2, 5, 10, 20, 50) if attack.sides <= each * _MOST_PRINTED)
    printed = [column for column in columns if column.need > 1 and column.need % step == 0]
    width = math.ceil(len(printed) / math.ceil(len(printed) / _NEEDS_A_PAGE))
    pages = [
        _page(archers, attack, printed[start : start + width]) for start in range(0, len(printed), width)
    ]
    rows = (
        (
            column.need,
            hits,
            f"{column.volley.pmf[hits]:.6g}",
            round(100 * column.cumulative[hits], 2),
            *_ends(column, hits),
        )
        for column in columns
        for hits in range(archers + 1)
    )
    header = ("need", "hits", "chance", "at most %", "d% from", "d% to", "hundredths from", "hundredths to")
    return Reply(
        lines(
            f"**{counted(archers, 'archer')} on one d%**, for every `need` on a d{attack.sides}",
            "Each `need` has a range of rolls for each number of hits.",
            f"-# The pictures go in steps of {step}; the CSV has every `need`." if step > 1 else None,
        ),
        {"cumulative": {str(column.need): column.cumulative for column in columns}},
        charts=pages,
        files=[csv_file("volley-table", header, rows)],
    )


def _ends(column: _Column, hits: int) -> list[str]:
    ranges = (column.whole.get(hits), column.hundredths.get(hits))
    return [str(end) for rolls in ranges for end in ((rolls.first, rolls.last) if rolls else ("", ""))]


def _rows(archers: int, columns: Sequence[_Column]) -> list[tuple[str, int]]:
    """Each row's label and hits. The 0-hit row always shows; a run that no roll reaches is one row."""
    reached = {0, *(hits for column in columns for hits in column.hundredths)}
    starts = [hits for hits in range(archers + 1) if hits in reached or hits - 1 in reached]
    return [
        (span(first, after - 1), first)
        for first, after in zip(starts, [*starts[1:], archers + 1], strict=True)
    ]


def _page(archers: int, attack: Attack, columns: Sequence[_Column]) -> Printout:
    rows, needs = _rows(archers, columns), span(columns[0].need, columns[-1].need)
    cells = [[column.cells(hits) for column in columns] for _, hits in rows]
    grid = Grid(
        heading="",
        corner="Hits",
        column_labels=[f"<{column.need}" if attack.under else f"{column.need}+" for column in columns],
        row_labels=[label for label, _ in rows],
        cells=[[whole if fine != _UNREACHED else "" for whole, fine in row] for row in cells],
        small_print=[[fine.rpartition("–")[2] for _, fine in row] for row in cells],
    )
    return Printout(
        name=f"volley-table-{columns[0].need}",
        title=f"{counted(archers, 'archer')} on one d%",
        subtitle=f"Need {'under ' if attack.under else ''}{needs} on a d{attack.sides}. Your d% gives the row.",
        grids=[grid],
        footnote="The grey figure is the highest roll for that row in hundredths (four d10s).\n"
        "A dash: no whole d% reaches it.",
    )
