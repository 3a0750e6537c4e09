"""A combat chart as words, a printable card, a sheet and pictures of its error."""

import itertools
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bot.combat.chart import CombatChart, die_faces, shot_chance, squared_error
from bot.combat.chart_search import Curve
from bot.combat.chart_sheets import GRID_CORNER, ColumnSheet
from bot.markdown import escaped, quoted
from bot.probability.binomial import Binomial
from bot.probability.distribution import Distribution
from bot.render.charts import HeatMap, Series, SeriesChart, binned
from bot.render.printouts import Grid, Printout
from bot.render.sheets import csv_file
from bot.render.text import counted, fitting, lines, percent, span, table
from bot.reply import Chart, File, Reply

_MOST_FACE_ROWS = 24


def summary(chart: CombatChart) -> str:
    figures, shoots = span(1, chart.figures[-1]), span(chart.shoots[0], chart.shoots[-1])
    return f"{counted(len(chart.columns), 'column')} on {_the_die(chart)}, figures {figures}, Shoot {shoots}"


def _the_die(chart: CombatChart) -> str:
    return f"a {chart.die}" if chart.die.startswith("d") else chart.die


def chart_reply(name: str, chart: CombatChart, curve: Curve | None = None) -> Reply:
    errors = chart.errors
    row, place = np.unravel_index(errors.argmax(), errors.shape)
    worst = f"{counted(chart.figures[row], 'figure')} at Shoot {chart.shoots[place]}"
    card = _card(name, chart)
    pictures: list[Chart] = [card, _heat_map(chart, worst)]
    return Reply(
        lines(
            f"**{escaped(name)}: mean error {errors.mean():.4f}**",
            f"{summary(chart)}.",
            f"Worst: {errors.max():.4f}, for {worst}.",
            "A cell's error (SSE) sums the squared gaps between its chances and the true ones.",
            _curve_table(curve, len(chart.columns)) if curve else None,
        ),
        {
            "die": chart.die,
            "columns": chart.columns,
            "labels": chart.labels,
            "grid": {
                str(n): {str(shoot): chart.column_for(n, shoot) for shoot in chart.shoots}
                for n in chart.figures
            },
            "mean_sse": float(errors.mean()),
            "max_sse": float(errors.max()),
            **({"sse_by_columns": {str(count): error for count, error in curve.items()}} if curve else {}),
        },
        charts=pictures,
        documents=[replace(card, kind="pdf")],
        files=[chart_csv(chart)],
    )


def fit_notes(sheet: ColumnSheet, chart: CombatChart) -> list[str]:
    cells = {
        (n, shoot): chart.labels[chart.column_for(n, shoot)] for n in chart.figures for shoot in chart.shoots
    }
    changed = sum(sheet.grid.get(cell, label) != label for cell, label in cells.items())
    backward = sum(int((np.diff(chart.grid, axis=axis) < 0).sum()) for axis in (0, 1))
    fewest = min(map(max, chart.columns))
    key = ", ".join(
        fitting([f"{label} is {quoted(name, 16)}" for label, name in sheet.full_names.items()], 600)
    )
    notes = {
        f"{key}.": key,
        "I put the columns in order, from weak to strong.": chart.labels != sheet.labels,
        f"Every column can give {fewest} hits, so fewer figures have their hits capped.": fewest > 1,
        f"Going by least SSE changed {counted(changed, 'cell')} of the sheet's own grid.": changed,
        f"In {counted(backward, 'place')}, more figures or a better Shoot picks a weaker column.": backward,
    }
    return [note for note, applies in notes.items() if applies]


def _curve_table(curve: Curve, columns: int) -> str:
    rows = [(count, f"{error:.4f}", "<" if count == columns else "") for count, error in curve.items()]
    note = "-# The other counts had a quicker search, and may do a little better."
    return lines(table(("Columns", "Mean SSE", ""), rows), note)


def chart_csv(chart: CombatChart, name: str = "crt") -> File:
    by_roll = zip(die_faces(chart.die).values.tolist(), *chart.columns, strict=True)
    letters = [
        (n, *(chart.labels[column] for column in row))
        for n, row in zip(chart.figures, chart.grid, strict=True)
    ]
    return csv_file(name, (chart.die, *chart.labels), [*by_roll, (), (GRID_CORNER, *chart.shoots), *letters])


def _card(name: str, chart: CombatChart) -> Printout:
    finder = Grid(
        heading="1. Find the column",
        corner="Figures",
        across="Shoot",
        column_labels=list(map(str, chart.shoots)),
        row_labels=list(map(str, chart.figures)),
        cells=[[chart.labels[column] for column in row] for row in chart.grid],
        tints=chart.grid,
    )
    return Printout(
        name="crt",
        title=name,
        subtitle=f"One roll of {_the_die(chart)} stands for every figure rolling under its Shoot on a d20.",
        grids=[finder, _results(chart)],
        footnote="Shift left for cover and right for an advantage. Hits never exceed the figures that fire.\n"
        f"Mean error (SSE) against rolling every shot: {chart.errors.mean():.4f}.",
    )


def _results(chart: CombatChart) -> Grid:
    faces = die_faces(chart.die).values.tolist()
    runs = [
        (hits, [face for face, _ in run])
        for hits, run in itertools.groupby(
            zip(faces, zip(*chart.columns, strict=True), strict=True), key=lambda pair: pair[1]
        )
    ]
    by_roll = Grid(
        heading=f"2. Roll {_the_die(chart)} and read the hits",
        corner=chart.die,
        column_labels=chart.labels,
        row_labels=[span(run[0], run[-1]) for _, run in runs],
        cells=[[str(each or "–") for each in hits] for hits, _ in runs],
        column_tints=range(len(chart.columns)),
    )
    rising = all(column == sorted(column) for column in chart.columns)
    falling = all(column == sorted(column, reverse=True) for column in chart.columns)
    if len(runs) <= _MOST_FACE_ROWS or not (rising or falling):
        return by_roll

    def threshold(column: list[int], hits: int) -> str:
        first = faces[column.index(hits)]
        return f"{first}+" if rising else f"≤{first + column.count(hits) - 1}"

    scores = sorted({hits for column in chart.columns for hits in column})
    return replace(
        by_roll,
        heading=f"2. Roll {_the_die(chart)} and take the last row that it meets",
        corner="Hits",
        row_labels=list(map(str, scores)),
        cells=[
            [threshold(column, hits) if hits in column else "" for column in chart.columns] for hits in scores
        ],
    )


def _heat_map(chart: CombatChart, worst: str) -> HeatMap:
    return HeatMap(
        name="crt-error",
        title=f"The error is worst for {worst}",
        x_label="Shoot (cells show SSE × 1,000)",
        y_label="Figures",
        description="Heat map of each cell's squared error; darker is worse.",
        column_labels=list(map(str, chart.shoots)),
        row_labels=list(map(str, chart.figures)),
        values=chart.errors,
        texts=[[f"{1000 * error:.0f}" for error in row] for row in chart.errors],
        outlined=chart.errors == chart.errors.max(),
    )


def comparison_reply(
    figures: int, shoot: int, rivals: Mapping[str, Distribution], data: Mapping[str, object]
) -> Reply:
    true = Binomial(figures, shot_chance(shoot)).distribution
    errors = {label: squared_error(hits, figures, shoot) for label, hits in rivals.items()}
    finding = f"{counted(true.mean, 'hit')} on average"
    if best := min(errors, key=errors.__getitem__, default=None):
        verb = (
            "is exact" if errors[best] < 1e-20 else "is closest" if len(rivals) > 1 else "against the truth"
        )
        finding = f"{best} {verb}: SSE {errors[best]:.4f}"
    everyone = {"True": true, **rivals}
    bins = binned([(each.values, each.chances) for each in everyone.values()])
    notes = [
        f"-# {escaped(label)} gives fewer than 0 or more than {figures} hits {percent(share)} of the time,"
        " which counts as error."
        for label, hits in rivals.items()
        if (share := float(hits.chances[(hits.values < 0) | (hits.values > figures)].sum()))
    ]
    rows = [
        (
            label[:16],
            f"{each.mean:.2f}",
            f"{each.deviation:.2f}",
            f"{errors[label]:.4f}" if label in errors else "",
        )
        for label, each in everyone.items()
    ]
    firers = f"{counted(figures, 'figure')} at Shoot {shoot}"
    chart = SeriesChart(
        name="crt-compare",
        title=finding,
        x_label=f"Hits from {firers}",
        y_label=bins.height_label,
        description=f"The chance of each number of hits, for {', '.join(everyone)}.",
        positions=bins.positions,
        series=list(map(Series, everyone, bins.heights)),
        bar_width=bins.width,
    )
    return Reply(
        lines(
            f"**{escaped(finding)}**",
            f"{firers}: each rolls under {shoot} on a d20 ({percent(float(shot_chance(shoot)))}).",
            table(("", "Mean", "SD", "SSE"), rows, "<"),
            *notes,
        ),
        {**data, "pmf": true.pmf()},
        charts=[chart],
    )
