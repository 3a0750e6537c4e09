"""A volley's exact damage against icepool, and the chart search: python -m benchmarks.combat"""

import math
from typing import Any

from benchmarks.timing import best_seconds, die, icepool_seconds, verdict
from bot.combat.chart_search import design
from bot.combat.damage import damage_odds, read_damage
from bot.combat.shots import Attack
from bot.probability.distribution import Distribution
from bot.workers.processes import DEADLINE_SECONDS

ARCHERS = 45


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
    for count in (12, 16, 20):
        print(
            f"Mean SSE with {count} columns: {design(10, range(2, 19), count, 'd20', False).chart.errors.mean():.5f}"
        )
    seconds = best_seconds(lambda: design(10, range(2, 19), 16, "d20", False))
    print(f"The default search takes {seconds / DEADLINE_SECONDS:.0%} of a worker's deadline")


if __name__ == "__main__":
    main()
