"""The reply of /fairness plan. Its words, its table and its chart all come from one simulation."""

import numpy as np

from bot.fairness.planning import OLD_ROLLS_PER_FACE, Plan, plan
from bot.render.charts import CurveChart, Series
from bot.render.text import figure, lines, percent, table
from bot.reply import Refusal, Reply

_LEAST_BIAS = 5


def plan_reply(sides: int, bias: float, power: float) -> Reply:
    if abs(bias) < _LEAST_BIAS:
        raise Refusal(
            f"`bias` is a percentage, of at least {_LEAST_BIAS}: 50 is half as common again.", option="bias"
        )
    if bias > (most := 100 * (sides - 1)):
        raise Refusal(f"At a `bias` of {most}, a d{sides} already shows that face every time.", option="bias")
    factor, old_rolls = 1 + bias / 100, OLD_ROLLS_PER_FACE * sides
    found = plan(sides, factor, power / 100)
    rolls, gap = found.rolls_sequential, found.rolls_between_looks
    die = f"d{sides} with one face {figure(abs(bias))}% too {'common' if bias > 0 else 'rare'}"
    rows = [
        (f"Report every {gap:,}", rolls, found.watched.at(rolls)),
        ("Report once", rolls, found.caught_at_last_look),
        ("Chi-square once", found.rolls_fixed, found.tested.at(found.rolls_fixed)),
        (f"{OLD_ROLLS_PER_FACE} rolls a face", old_rolls, found.tested.at(old_rolls)),
    ]
    return Reply(
        lines(
            f"**About {rolls:,} rolls** expose a {die}, {rows[0][2]:.0%} of the time,"
            f" if you check the report every {gap:,} rolls",
            f"That face would come up {percent(factor / sides)} of the time, not {percent(1 / sides)}.",
            table(
                ("How you look", "Rolls", "Caught"),
                [(way, f"{n:,}", f"{share:.0%}") for way, n, share in rows],
                "<",
            ),
            "`/fairness report` may be checked at any time. A chi-square test holds only if you look once.",
            f"-# All shares are simulated. Chi-square has the textbook's number of rolls for {figure(power)}%, and the"
            " last row an old rule of thumb.",
        ),
        {
            "rolls_fixed": found.rolls_fixed,
            "rolls_sequential": rolls,
            "old_rule_power": found.old_rule_power,
            "rolls_between_looks": gap,
            "caught": dict(
                zip(("sequential", "last_look", "fixed", "old_rule"), [row[2] for row in rows], strict=True)
            ),
        },
        charts=[_plan_chart(found, die, power / 100, old_rolls)],
    )


def _plan_chart(found: Plan, die: str, power: float, old_rolls: int) -> CurveChart:
    end = max(found.watched.rolls[-1], found.rolls_fixed)
    looks = found.watched.rolls
    positions = np.union1d([*looks, *(looks[1:] - 1)], found.tested.rolls[found.tested.rolls <= end])
    watched = found.watched.caught[looks.searchsorted(positions, "right") - 1]  # it rises only at a look
    watched[positions > looks[-1]] = np.nan  # it was followed no further
    marked = [
        (found.watched, found.rolls_sequential),
        (found.tested, found.rolls_fixed),
        (found.tested, old_rolls),
    ]
    return CurveChart(
        name="plan",
        title=f"A {die}: about {found.rolls_sequential:,} rolls",
        x_label="Rolls",
        y_label="Share of such dice caught",
        description=f"Line chart of the share caught by the report and by one test, up to {end:,} rolls.",
        positions=positions,
        series=[
            Series(f"report every {found.rolls_between_looks:,}", watched),
            Series("chi-square once", np.interp(positions, *found.tested)),
        ],
        level=(power, "goal"),
        ticks={quarter / 4: f"{25 * quarter}%" for quarter in range(5)},
        points=[
            (rolls, curve.at(rolls), f"{curve.at(rolls):.0%}") for curve, rolls in marked if rolls <= end
        ],
    )
