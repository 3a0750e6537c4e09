"""A combat chart as a card to play from, and as a sheet that reads back."""

import itertools
from dataclasses import replace

from bot.combat.chart import USUAL_LABEL, CombatChart
from bot.combat.chart_dice import die_faces
from bot.combat.chart_sheets import GRID_CORNER, LABEL_ROW, SHOT_ROW
from bot.combat.firepower import SHOOT
from bot.render.printouts import Grid, Printout
from bot.render.sheets import csv_file
from bot.render.text import span
from bot.reply import File

_MOST_FACE_ROWS = 24


def the_die(chart: CombatChart) -> str:
    return f"a {chart.die}" if chart.die.startswith("d") else chart.die


def cap_in_words(chart: CombatChart) -> str:
    return "the figures that fire" if chart.cap(1) == 1 else f"{chart.cap(1)} for each figure that fires"


def chart_csv(chart: CombatChart, name: str = "crt") -> File:
    by_roll = zip(die_faces(chart.die).values.tolist(), *chart.columns, strict=True)
    letters = [
        (n, *(chart.labels[column] for column in row))
        for n, row in zip(chart.figures, chart.grid, strict=True)
    ]
    rows = [*by_roll, (), (GRID_CORNER, *chart.shoots), *letters]
    if chart.own_firepower:
        rows.append((SHOT_ROW, chart.own_firepower.shot))
    if chart.shoot_label != USUAL_LABEL:
        rows.append((LABEL_ROW, chart.shoot_label))
    return csv_file(name, (chart.die, *chart.labels), rows)


def card_of(name: str, chart: CombatChart) -> Printout:
    finder = Grid(
        heading="1. Find the column",
        corner="Figures",
        across=chart.shoot_label if chart.has_shoots or chart.shoot_label != USUAL_LABEL else "",
        column_labels=list(map(str, chart.shoots)) if chart.has_shoots else ["Column"],
        row_labels=list(map(str, chart.figures)),
        cells=[[chart.labels[column] for column in row] for row in chart.grid],
        tints=chart.grid,
    )
    rule = f"rolling under its {chart.shoot_label} on a d20"
    if shot := chart.firepower.shot:
        rule = f"firing with {shot.replace(SHOOT, chart.shoot_label)}"
    errors = chart.accuracy
    return Printout(
        name="crt",
        title=name,
        subtitle=f"One roll of {the_die(chart)} stands for every figure {rule}.",
        grids=[finder, _results(chart)],
        footnote=f"Hits never exceed {cap_in_words(chart)}.\n"
        f"For cover, shift toward column {chart.labels[0]}; for an advantage, toward {chart.labels[-1]}.\n"
        f"Mean error (SSE) against rolling every shot: {errors.squared_errors.mean():.4f}.",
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
        heading=f"2. Roll {the_die(chart)} and read the hits",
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
    if len(scores) >= len(runs):
        return by_roll
    return replace(
        by_roll,
        heading=f"2. Roll {the_die(chart)} and take the last row that it meets",
        corner="Hits",
        row_labels=list(map(str, scores)),
        cells=[
            [threshold(column, hits) if hits in column else "" for column in chart.columns] for hits in scores
        ],
    )
