"""Pool odds against icepool: python -m benchmarks.pools

Both sides find the chance of every number of successes and every outcome.
"""

import functools
import math
from typing import Any

import icepool

from benchmarks.timing import best_seconds, die, icepool_seconds, verdict
from bot.pools.editions import Classic, Fifth, Revised
from bot.pools.engine import pool_odds


def classic() -> Any:
    net = 100 @ die(10).map(lambda face: (face >= 6) - (face == 1))
    return net.map(lambda net: (max(net, 0), "success" if net > 0 else "botch" if net else "failure"))


def revised() -> Any:
    def judge(hits: int, ones: int) -> tuple[int, str]:
        return max(hits - ones, 0), "success" if hits > ones else "botch" if ones and not hits else "failure"

    return (30 @ die(10).map(lambda face: icepool.Vector([int(face >= 6), int(face == 1)]))).map(
        judge, star=True
    )


def fifth() -> Any:
    def marks(is_hunger: bool) -> Any:
        return die(10).map(
            lambda f: icepool.Vector(map(int, (f >= 6, f == 10, is_hunger and f == 10, is_hunger and f == 1)))
        )

    def judge(hits: int, tens: int, hunger_tens: int, hunger_ones: int) -> tuple[int, str]:
        if not hits:
            return 0, "bestial_failure" if hunger_ones else "total_failure"
        return (
            hits + tens // 2 * 2,
            "success" if tens < 2 else "messy_critical" if hunger_tens else "critical",
        )

    return (12 @ marks(False) + 3 @ marks(True)).map(judge, star=True)


CASES = {
    "100 classic dice": (Classic(dice=100), classic),
    "30 revised dice": (Revised(dice=30), revised),
    "15 v5 dice, 3 hunger": (Fifth(dice=15, hunger=3), fifth),
}


def main() -> None:
    for name, (rule, reference) in CASES.items():
        theirs = reference().marginals[1]
        for outcome, chance in pool_odds(rule).outcomes.items():
            if not math.isclose(chance, theirs.probability(outcome), rel_tol=1e-12):
                raise AssertionError(f"{name}: the two sides disagree on {outcome}")
        ours, icepools = best_seconds(functools.partial(pool_odds, rule)), icepool_seconds(reference)
        print(
            f"{name:22} {ours * 1e3:6.2f} ms, icepool {icepools * 1e3:7.2f} ms: {verdict(icepools / ours, 20)}"
        )


if __name__ == "__main__":
    main()
