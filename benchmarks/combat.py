"""A volley's exact damage against icepool, and the chart search: python -m benchmarks.combat"""

import math
from typing import Any

import numpy as np

from benchmarks.timing import best_seconds, die, icepool_seconds, verdict
from bot.budget import WORKER_SECONDS
from bot.combat.cells import FAR_OFF
from bot.combat.chart import ChartBrief
from bot.combat.chart_search import design
from bot.combat.damage import damage_odds, read_damage
from bot.combat.firepower import usual_firepower
from bot.combat.shots import Attack
from bot.probability.distribution import Distribution

ARCHERS = 45
CHARTS = {
    name: (ChartBrief(figures, shoots, usual_firepower(shoots)), columns, chart_die)
    for name, figures, shoots, columns, chart_die in (
        ("The defaults", 10, range(2, 19), 16, "d20"),
        ("The defaults on a d100", 10, range(2, 19), 16, "d100"),
        ("20 figures, Shoot 2-20, 26 columns, d100", 20, range(2, 21), 26, "d100"),
        ("The same with 60 figures", 60, range(2, 21), 26, "d100"),
    )
}


def ours() -> Distribution:
    _, odds = damage_odds(read_damage("1d8+1", ARCHERS), [(ARCHERS, Attack().against(12))])
    assert odds is not None
    return odds


def theirs() -> Any:
    on_hit, on_crit = die(8) + 1, 2 @ die(8) + 1
    return ARCHERS @ die(20).map(lambda face: on_crit if face == 20 else on_hit if face >= 12 else 0)


def main() -> None:
    if not math.isclose(ours().deviation, theirs().sd(), rel_tol=1e-12):
        raise AssertionError("the two sides computed different things")
    print(f"Damage of {ARCHERS} archers:", verdict(icepool_seconds(theirs) / best_seconds(ours), 100))
    for name, (brief, columns, chart_die) in CHARTS.items():
        chart = design(brief, columns, chart_die).chart
        errors, mean_errors, means, rarest = chart.accuracy
        print(
            f"{name}: mean SSE {errors.mean():.4f}; worst mean off by {abs(mean_errors).max():.2f};",
            f"{(abs(mean_errors) > FAR_OFF * means).sum()} of {means.size} cells over {FAR_OFF:.0%} off;",
            f"rarest result {rarest.min():.0e}; {(np.diff(chart.columns, axis=0) < 0).sum()} crossings",
        )
    seconds = best_seconds(lambda: design(*CHARTS["The defaults"]))
    print(f"The default search takes {seconds / WORKER_SECONDS:.0%} of a job's budget")


if __name__ == "__main__":
    main()
