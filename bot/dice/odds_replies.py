"""The replies of /odds and /compare. They may be built in a worker, so nothing here imports discord."""

import string
from collections.abc import Sequence

import numpy as np

from bot.budget import spend
from bot.dice.contests import Contest, contest
from bot.dice.limits import LEFT_UNFOLLOWED
from bot.dice.odds import Odds, odds_of
from bot.dice.tree import COMPARISONS, Expression
from bot.dice.wording import how_it_was_read, name_of, notation
from bot.markdown import escaped, quoted
from bot.probability.distribution import PAIR_SECONDS, Distribution
from bot.render.charts import BarChart, Series, SeriesChart, binned
from bot.render.sheets import numbers_csv
from bot.render.text import counted, figure, lines, percent, span, table, uncertain
from bot.reply import File, Reply

MOST_CSV_ROWS = 100_000  # which keeps the file within Discord's limit
_MOST_ROWS = 21
_MOST_CENTRAL_ROWS = 30
_PERCENTILES = (5, 25, 50, 75, 95)


def odds_report(expression: Expression) -> Reply:
    odds = odds_of(expression.root)
    found = odds.distribution
    spend(found.size * 10 * PAIR_SECONDS)
    data = {
        "mean": found.mean,
        "sd": found.deviation,
        "min": found.low,
        "max": found.high,
        "pmf": found.pmf(),
    }
    label = f" for {escaped(expression.label)}" if expression.label else ""
    notes = [
        _cut_note([odds]),
        "-# These are the odds of each one of the rolls." if expression.repeats > 1 else None,
    ]
    if expression.comparison:
        chance = found.chance_of(1)
        certain = found.size == 1 and not (odds.open_below or odds.open_above)
        shown = percent(found.low if certain else uncertain(chance))
        text = lines(f"**{shown}** to succeed{label}", how_it_was_read(expression), *notes)
        return Reply(text, {**data, "chance": chance}, charts=_margin_chart(expression, shown))
    is_long = found.size > _MOST_ROWS
    percentiles = {str(level): found.percentile(level / 100) for level in _PERCENTILES}
    return Reply(
        lines(
            f"**Mean {figure(found.mean)}**{label}, deviation {figure(found.deviation)}, {_range(odds)}",
            how_it_was_read(expression),
            "Percentiles: " + " · ".join(f"{level}%: **{value:,}**" for level, value in percentiles.items()),
            _odds_table(odds),
            _table_note(odds) if is_long else None,
            *notes,
        ),
        {**data, "percentiles": percentiles},
        charts=[distribution_chart(found, name_of(expression))],
        files=[_csv(odds)] if is_long and found.size <= MOST_CSV_ROWS else (),
    )


def distribution_chart(found: Distribution, name: str, x_label: str = "Result") -> BarChart:
    bins = binned([(found.values, found.chances)])
    low, high = found.percentile(0.05), found.percentile(0.95)
    inside = float(found.chances[(found.values >= low) & (found.values <= high)].sum())
    how_often = "always" if (low, high) == (found.low, found.high) else f"{min(inside, 0.99):.0%} of the time"
    return BarChart(
        name="odds",
        title=f"{name}: {span(f'{low:,}', f'{high:,}')}, {how_often}",
        x_label=x_label,
        y_label=bins.height_label,
        description=f"Bar chart of each result's chance. The mean is {figure(found.mean)}.",
        positions=bins.positions,
        heights=bins.heights[0],
        bar_width=bins.width,
        pointer=(found.mean, f"mean {figure(found.mean)}") if bins.covers(found.mean) else None,
    )


def _margin_chart(expression: Expression, chance: str) -> list[BarChart]:
    """The total that is compared, with its winning results marked."""
    assert expression.comparison is not None
    left, right = (odds_of(side).distribution for side in expression.comparison.operands)
    if right.size > 1:
        return []
    bins = binned([(left.values, left.chances)])
    wins = np.isin(np.sign(bins.positions - right.low), COMPARISONS[expression.comparison.name])
    return [
        BarChart(
            name="odds",
            title=f"{name_of(expression)}: {chance} to succeed",
            x_label="Total",
            y_label=bins.height_label,
            description="Bar chart of each total's chance, with the successes marked.",
            positions=bins.positions,
            heights=bins.heights[0],
            bar_width=bins.width,
            marked=bins.positions[wins].tolist(),
            marked_label="succeeds",
        )
    ]


def _range(odds: Odds) -> str:
    low, high = odds.distribution.low, odds.distribution.high
    if odds.open_below:
        return "no limit either way" if odds.open_above else f"{high:,} or less"
    if odds.open_above:
        return f"{low:,} or more"
    return f"range {low:,} to {high:,}" if low < high else "always the same"


def _odds_table(odds: Odds) -> str:
    found = odds.distribution
    places: slice | list[int] = slice(None)
    if found.size > _MOST_ROWS:
        first, last = found.at_most.searchsorted([0.002, 0.998]).tolist()
        last = min(last, found.size - 1)
        step = _round_step(int(found.values[last] - found.values[first]), last - first + 1)
        marks = np.arange(-(-found.values[first] // step) * step, found.values[last] + 1, step)
        places = (
            sorted(set(found.values.searchsorted(marks).tolist())) if step > 1 else slice(first, last + 1)
        )

    def cell(chance: float, certain: bool) -> str:
        return percent(1 if certain else uncertain(chance), aligned=True)

    least = None if odds.open_below else found.low
    most = None if odds.open_above else found.high
    columns = (each[places].tolist() for each in (found.values, found.chances, found.at_least, found.at_most))
    rows = [
        (
            value,
            cell(exactly, least == value == most),
            cell(above, value == least),
            cell(below, value == most),
        )
        for value, exactly, above, below in zip(*columns, strict=True)
    ]
    return table(("Roll", "Exactly", "At least", "At most"), rows)


def _round_step(width: int, rows: int) -> int:
    steps = (digit * 10**power for power in range(17) for digit in (1, 2, 5))
    return 1 if rows <= _MOST_CENTRAL_ROWS else next(step for step in steps if width // step < _MOST_ROWS)


def _table_note(odds: Odds) -> str:
    if odds.distribution.size > MOST_CSV_ROWS:
        return f"-# Some of {counted(odds.distribution.size, 'result')}: too many for a CSV."
    return "-# The table shows some of the results, and the CSV has the rest."


def _csv(odds: Odds) -> File:
    found = odds.distribution
    # Tails thinner than what the explosions left unfollowed are not exact, so they are left out.
    exact = np.minimum(found.at_least, found.at_most) >= (LEFT_UNFOLLOWED if odds.depth else 0)
    columns = (
        column[exact].tolist() for column in (found.values, found.chances, found.at_least, found.at_most)
    )
    return numbers_csv("odds", ("roll", "exactly", "at least", "at most"), "%d,%.12g,%.12g,%.12g", *columns)


def _cut_note(all_odds: Sequence[Odds]) -> str | None:
    if not (depth := max(odds.depth for odds in all_odds)):
        return None
    return f"-# Explosions were followed {depth} deep, until less than {LEFT_UNFOLLOWED:g} was left."


def comparison_report(expressions: Sequence[Expression], all_odds: Sequence[Odds]) -> Reply:
    entrants = [odds.distribution for odds in all_odds]
    result = contest(entrants)
    letters = string.ascii_uppercase[: len(entrants)]
    names = [name_of(expression, 24) for expression in expressions]
    if len(set(names)) < len(names):
        names = [f"{name} ({letter})" for name, letter in zip(names, letters, strict=True)]
    cycle, finding = result.cycle(), _finding(result, names)
    bins = binned([(each.values, each.chances) for each in entrants])
    key = [
        f"**{letter}** {_introduction(expression)}: mean {figure(found.mean)}"
        for letter, expression, found in zip(letters, expressions, entrants, strict=True)
    ]
    return Reply(
        lines(
            f"**{escaped(finding)}**",
            *key,
            f"A non-transitive cycle: {' beats '.join(letters[each] for each in (*cycle, cycle[0]))}."
            if cycle
            else None,
            "Chance in % that the row beats the column:",
            _matrix(result, 1, all_odds),
            "Chance in % of a tie:",
            _matrix(result, 0, all_odds),
            _cut_note(all_odds),
        ),
        {"wins": result.chances(1), "ties": result.chances(0), "cycle": cycle},
        charts=[
            SeriesChart(
                name="compare",
                title=finding,
                x_label="Result",
                y_label=bins.height_label,
                description=f"The chance of each result of {', '.join(names)}.",
                positions=bins.positions,
                bar_width=bins.width,
                series=[
                    Series(f"{a} {name}", each)
                    for a, name, each in zip(letters, names, bins.heights, strict=True)
                ],
            )
        ],
    )


def _introduction(expression: Expression) -> str:
    label = f" {escaped(name_of(expression, 24))}" if expression.label else ""
    return quoted(notation(expression.root), 60) + label


def _finding(result: Contest, names: Sequence[str]) -> str:
    if (best := result.champion()) is None:
        return (
            "No best roll: they beat one another in a ring" if result.cycle() else "No roll comes out ahead"
        )
    return f"{names[best]} beats {names[1 - best] if len(names) == 2 else 'each of the others'}"


def _matrix(result: Contest, sign: int, all_odds: Sequence[Odds]) -> str:
    def cell(row: int, column: int) -> str:
        signs = result.signs[row][column]
        if row == column:
            return "·"
        followed_whole = not (all_odds[row].depth or all_odds[column].depth)
        if followed_whole and (signs.size == 1 or sign not in signs.values):
            return "100" if sign in signs.values else "0"
        chance = 100 * signs.chance_of(sign)
        return "<0.1" if chance < 0.1 else ">99" if chance > 99.9 else f"{chance:.1f}"

    places = range(len(all_odds))
    letters = string.ascii_uppercase[: len(places)]
    return table(
        ("", *letters), [(letters[row], *(cell(row, column) for column in places)) for row in places]
    )
