"""What /crt does and says."""

from dataclasses import replace
from typing import NamedTuple

from bot.combat import chart_search
from bot.combat.chart import USUAL_LABEL, ChartBrief, CombatChart, fitted_chart
from bot.combat.chart_card import cap_in_words, chart_csv
from bot.combat.chart_dice import die_faces, read_chart_die, read_roll, roll_on
from bot.combat.chart_replies import chart_reply, fit_notes, summary
from bot.combat.chart_sheets import ColumnSheet, read_columns
from bot.combat.chart_store import ChartStore, SavedChart
from bot.combat.firepower import SHOT_DIE, read_firepower, usual_firepower
from bot.context import Context, Visit
from bot.markdown import escaped, quoted, shortened
from bot.reading.names import matching, read_name
from bot.reading.roll_ranges import read_range
from bot.reading.uploads import Upload
from bot.render.pages import paged
from bot.render.text import counted, lines, listed
from bot.reply import Mend, Refusal, Reply
from bot.rolls.saved_store import shelf_of
from bot.storage.deleted import KEPT_NOTE

MOST_FIGURES, USUAL_FIGURES = 60, 10
LARGEST_SHOOT, MOST_SHOOTS = 100, 25
_MOST_MEGABYTES = 2
_USUAL_SHOOTS = range(2, 19)


class ChartOrder(NamedTuple):
    """The options that /crt design and fit share."""

    name: str
    figures: int | None
    shoot: str | None
    shot: str | None
    label: str | None
    favor_fewer: bool


class _Made(NamedTuple):
    chart: CombatChart
    reply: Reply
    notes: list[str]


async def names(_cog: object, ctx: Context, typed: str) -> list[str]:
    return matching(typed, await ctx.read(_names))


async def design(ctx: Context, order: ChartOrder, columns: int, die: str) -> Reply:
    name, die = read_name(order.name), read_chart_die(die)
    await ctx.read(_check_room, name)
    brief, notes = await ctx.read(_brief, order, _read_shoots(order.shoot))
    return await _save(ctx, name, await ctx.workers.send(_designed, name, brief, columns, die, notes))


def _designed(name: str, brief: ChartBrief, columns: int, die: str, notes: list[str]) -> _Made:
    chart, needed = chart_search.design(brief, columns, die)
    if needed > columns:
        notes = [
            *notes,
            f"It has too few columns to avoid results rarer than 1 in 100,000. That takes at least {needed}.",
        ]
    elif len(chart.columns) < columns:
        notes = [*notes, "No more columns would help."]
    reply = chart_reply(name, chart)
    by_columns = {str(columns): reply.data["mean_sse"]}
    return _Made(chart, replace(reply, data={**reply.data, "sse_by_columns": by_columns}), notes)


async def fit(ctx: Context, order: ChartOrder, file: Upload, keep_grid: bool) -> Reply:
    name, shoots = read_name(order.name), _read_shoots(order.shoot)
    await ctx.read(_check_room, name)
    sheet = await ctx.read_upload(file, _MOST_MEGABYTES, read_columns, name)
    return await _save(
        ctx, name, await ctx.read(_fitted, name, order, shoots or sheet.shoots, sheet, keep_grid)
    )


def _fitted(
    visit: Visit, name: str, order: ChartOrder, shoots: range | None, sheet: ColumnSheet, keep_grid: bool
) -> _Made:
    order = order._replace(
        figures=order.figures or min(sheet.figures or USUAL_FIGURES, MOST_FIGURES),
        shot=order.shot or sheet.shot,
        label=order.label or sheet.shoot_label,
    )
    brief, notes = _brief(visit, order, shoots)
    columns = dict(zip(sheet.labels, sheet.columns, strict=True))
    if keep_grid:
        chart = brief.chart(sheet.die, columns, sheet.own_grid(brief.figures, brief.shoots))
    else:
        chart = fitted_chart(brief, sheet.die, columns)
    return _Made(chart, chart_reply(name, chart), [*notes, *fit_notes(sheet, chart)])


def _brief(visit: Visit, order: ChartOrder, given: range | None) -> tuple[ChartBrief, list[str]]:
    shoots, notes = _checked_shoots(given or _USUAL_SHOOTS, order.shot), list[str]()
    if order.shot:
        firepower, varies, notes = read_firepower(order.shot, shelf_of(visit), shoots)
        if not varies and not given:
            shoots, firepower = range(1, 2), replace(firepower, chances=firepower.chances[:1])
        elif not varies and len(shoots) > 1:
            notes.append("`shot` does not use `shoot`, so every number gives the same.")
        idle = [str(shoot) for shoot, hits in zip(shoots, firepower.by_shoot, strict=True) if not hits.high]
        if len(idle) == len(shoots):
            raise Refusal(f"{quoted(order.shot)} never hits, so there is nothing to chart.", option="shot")
        if idle:
            notes.append(f"Nothing ever hits at {listed(idle)}. `shoot` sets the range.")
    else:
        firepower = usual_firepower(shoots)
    if order.favor_fewer:
        notes.append("It leans toward fewer hits.")
    label = read_name(order.label) if order.label else USUAL_LABEL
    return ChartBrief(order.figures or USUAL_FIGURES, shoots, firepower, label, order.favor_fewer), notes


def roll(visit: Visit, name: str, figures: int, shoot: int | None, shift: int, typed: str | None) -> Reply:
    saved = ChartStore(visit).get(name)
    chart, shoot = saved.chart, saved.covered(figures, shoot)
    start = chart.column_for(figures, shoot)
    column = min(max(start + shift, 0), len(chart.columns) - 1)
    face = roll_on(chart.die, visit.dice) if typed is None else read_roll(chart.die, typed)
    listed_hits = chart.columns[column][die_faces(chart.die).values.searchsorted(face)]
    hits = min(listed_hits, chart.cap(figures))
    moved = f", shifted {shift:+} to {escaped(chart.labels[column])}" if shift else ""
    cell = escaped(chart.named(shoot)) if chart.has_shoots else "That"
    text = lines(
        f"**{counted(hits, 'hit')}** from {counted(figures, 'figure')}",
        f"{cell} is column {escaped(chart.labels[start])} of {escaped(saved.name)}{moved}."
        f" Rolled {face} on the {chart.die}.",
        "-# The chart ends at that column." if column != start + shift else None,
        f"-# The column gives {listed_hits}, but hits never exceed {cap_in_words(chart)}."
        if hits < listed_hits
        else None,
    )
    return Reply(text, {"hits": hits, "roll": face, "card_column": column})


def show(visit: Visit, name: str) -> Reply:
    saved = ChartStore(visit).get(name)
    return chart_reply(saved.name, saved.chart)


def list_all(visit: Visit, page: int) -> Reply:
    charts = ChartStore(visit).everything()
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


def delete(visit: Visit, name: str) -> Reply:
    saved, undo = ChartStore(visit).delete(name)
    text = f"**Deleted the chart {escaped(saved.name)}**\nA copy for `/crt fit` is attached. {KEPT_NOTE}"
    return Reply(text, files=[chart_csv(saved.chart)], buttons=[undo])


def _names(visit: Visit) -> list[str]:
    return ChartStore(visit).names()


def _check_room(visit: Visit, name: str) -> None:
    """Before the slow work; saving checks again."""
    ChartStore(visit).check_room(name)


async def _save(ctx: Context, name: str, made: _Made) -> Reply:
    chart, reply, notes = made
    if replaced := await ctx.write(lambda visit: ChartStore(visit).put(SavedChart(name, ctx.user, chart))):
        notes.append("The chart that it replaces is attached.")
        old, undo = replaced
        reply = replace(reply, files=[*reply.files, chart_csv(old.chart, "replaced")], buttons=[undo])
    return replace(reply, text=lines(reply.text, *(f"-# {note}" for note in notes)))


def _read_shoots(typed: str | None) -> range | None:
    if typed is None:
        return None
    rolls = read_range(typed)
    if not rolls or rolls.low is None or rolls.high is None:
        raise Refusal(
            f"I can't read {quoted(typed)} as a range of Shoot numbers, such as `2-18`.", option="shoot"
        )
    if rolls.low > rolls.high:
        upward = f"{rolls.high}-{rolls.low}"
        raise Refusal(
            f"`shoot` runs upward, as in `{upward}`, even where lower is better.",
            option="shoot",
            mend=Mend(typed, upward),
        )
    return range(rolls.low, rolls.high + 1)


def _checked_shoots(shoots: range, shot: str | None) -> range:
    if not shot and (shoots[0] < 2 or shoots[-1] > SHOT_DIE):
        raise Refusal(
            f"`shoot` lies within 2 to {SHOT_DIE}: it is rolled under on a d20. For another rule, give `shot`.",
            option="shoot",
        )
    if shoots[-1] - shoots[0] >= MOST_SHOOTS or max(-shoots[0], shoots[-1]) > LARGEST_SHOOT:
        raise Refusal(
            f"`shoot` takes up to {MOST_SHOOTS} numbers, within ±{LARGEST_SHOOT}."
            " For bigger steps, multiply in `shot`, as in `d100 <= 5*shoot`.",
            option="shoot",
        )
    return shoots
