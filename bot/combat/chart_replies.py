"""What is said of a combat chart, and the picture of its error."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bot.combat.cells import FAR_OFF, RAREST_RESULT
from bot.combat.chart import CombatChart
from bot.combat.chart_card import card_of, chart_csv, the_die
from bot.combat.chart_sheets import ColumnSheet
from bot.combat.shot_reading import hits_in_words
from bot.markdown import escaped, quoted
from bot.probability.distribution import Chances
from bot.render.charts import HeatMap
from bot.render.text import counted, fitting, lines, span
from bot.reply import Reply

_LEAST_SHOWN = 0.05  # of a hit
_COARSE_SHARE = 0.25  # of the cells, far off
_MOST_MAPPED_ROWS = 20


def summary(chart: CombatChart) -> str:
    covered = (
        f"{counted(len(chart.columns), 'column')} on {the_die(chart)}, figures {span(1, chart.figures[-1])}"
    )
    if not chart.has_shoots:
        return covered
    return f"{covered}, {escaped(chart.named(span(chart.shoots[0], chart.shoots[-1])))}"


def chart_reply(name: str, chart: CombatChart) -> Reply:
    errors, mean_errors, _, rarest = chart.accuracy
    card = card_of(name, chart)
    return Reply(
        lines(
            f"**{escaped(name)}: mean error {errors.mean():.4f}**",
            f"{summary(chart)}.",
            _shot_reading(chart),
            f"The worst cell's error is {errors.max():.4f}, for {escaped(_where_most(chart, errors))}.",
            "A cell's error (SSE) sums the squared gaps between its chances and the true ones.",
            f"{escaped(_worst_mean(chart))}.",
            _far_off(chart),
            _rare_warning(chart, rarest) if rarest.min() < RAREST_RESULT else None,
        ),
        {
            "die": chart.die,
            "card": {
                "columns": chart.columns,
                "grid": _grid_data(chart),
                "labels": chart.labels,
                "most_hits": chart.cap(1),
            },
            "mean_sse": float(errors.mean()),
            "max_sse": float(errors.max()),
            "worst_mean_error": float(np.abs(mean_errors).max()),
        },
        charts=[card, _heat_map(chart)],
        documents=[replace(card, kind="pdf")],
        files=[chart_csv(chart)],
    )


def fit_notes(sheet: ColumnSheet, chart: CombatChart) -> Iterator[str]:
    cells = {
        (n, shoot): chart.labels[chart.column_for(n, shoot)] for n in chart.figures for shoot in chart.shoots
    }
    if key := fitting([f"{label} is {quoted(name, 16)}" for label, name in sheet.full_names.items()], 400):
        yield f"{', '.join(key)}."
    if chart.labels != sheet.labels:
        yield "I put the columns in order, from weak to strong."
    if changed := sum(sheet.grid.get(cell, label) != label for cell, label in cells.items()):
        yield f"Least SSE changed {counted(changed, 'cell')} of the sheet's own grid. `keep_grid:true` keeps it."
    by_strength = np.array(chart.grid)[:, chart.firepower.weakest_first]
    if backward := sum(int((np.diff(by_strength, axis=axis) < 0).sum()) for axis in (0, 1)):
        yield f"In {counted(backward, 'place')}, more figures or a better chance picks a weaker column."
    if (np.diff(chart.columns, axis=0) < 0).any():
        yield "These columns cross: on some rolls, a shift left adds a hit."


def _grid_data(chart: CombatChart) -> dict[str, dict[str, int]]:
    return {str(n): {str(shoot): chart.column_for(n, shoot) for shoot in chart.shoots} for n in chart.figures}


def _shot_reading(chart: CombatChart) -> str:
    if not (shot := chart.firepower.shot):
        return f"One figure hits by rolling under its {escaped(chart.shoot_label)} on a d20; `shot` gives another rule."
    first, last = (hits_in_words(chart.firepower.by_shoot[end]) for end in (0, -1))
    if len(chart.shoots) > 1:
        first += f" at {escaped(chart.named(chart.shoots[0]))}; {last} at {chart.shoots[-1]}"
    return f"One figure is {quoted(shot, 100)}: {first}."


def _where_most(chart: CombatChart, measure: Chances) -> str:
    row, place = np.unravel_index(measure.argmax(), measure.shape)
    return chart.firers(chart.figures[row], chart.shoots[place])


def _worst_mean(chart: CombatChart) -> str:
    errors = chart.accuracy.mean_errors
    if abs(worst := float(errors.flat[np.abs(errors).argmax()])) < 0.005:
        return "Every cell has the true mean hits"
    gap = f"{counted(abs(worst), 'hit')} too {'many' if worst > 0 else 'few'}"
    return f"The worst mean is {gap}: {_where_most(chart, np.abs(errors))}"


def _far_off(chart: CombatChart) -> str | None:
    _, errors, means, _ = chart.accuracy
    if not (count := int((np.abs(errors) > FAR_OFF * means + 1e-9).sum())):
        return None
    ratios = np.abs(errors) / np.maximum(means, 1e-9)
    true, error = means.flat[ratios.argmax()], errors.flat[ratios.argmax()]
    text = (
        f"{count:,} of {counted(means.size, 'cell')} miss their true mean by over {FAR_OFF:.0%}, most of all for"
        f" {escaped(_where_most(chart, ratios))}: {true + error:z.2f} hits against a true {true:.2f}."
    )
    is_coarse = count > _COARSE_SHARE * means.size
    return (
        f"{text} **It is coarse**: more columns, a larger die or fewer figures would help."
        if is_coarse
        else text
    )


def _rare_warning(chart: CombatChart, rarest: Chances) -> str:
    chance = f"a true chance of {rarest.min():.0e}" if rarest.min() else "no true chance"
    return f"**It offers a result that has {chance}**, for {escaped(_where_most(chart, -rarest))}."


def _heat_map(chart: CombatChart) -> HeatMap:
    def text(error: float) -> str:
        if abs(error) < _LEAST_SHOWN:
            return ""
        size = f"{abs(error):.1f}".lstrip("0") if abs(error) < 9.95 else f"{abs(error):.0f}"
        return ("+" if error > 0 else "−") + size

    every_error, size = chart.accuracy.mean_errors, math.ceil(len(chart.grid) / _MOST_MAPPED_ROWS)
    groups = [chart.figures[start : start + size] for start in range(0, len(chart.grid), size)]
    parts = np.split(every_error, range(size, len(every_error), size))
    errors = np.concatenate(
        [np.take_along_axis(part, np.abs(part).argmax(axis=0)[None], 0) for part in parts]
    )
    key = "(red: too many hits on average; blue: too few)"
    return HeatMap(
        name="crt-error",
        title=_worst_mean(chart),
        x_label=chart.named(key) if chart.has_shoots else key,
        y_label="Figures" if size == 1 else "Figures (the worst of each)",
        description=f"Heat map of each cell's error in mean hits, from {errors.min():+z.2f} to {errors.max():+z.2f}.",
        column_labels=list(map(str, chart.shoots)) if chart.has_shoots else [""],
        row_labels=[span(group[0], group[-1]) for group in groups],
        values=errors,
        texts=[list(map(text, row)) for row in errors.tolist()],
        signed_reach=max(0.5, float(np.abs(errors).max())),
    )
