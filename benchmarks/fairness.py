"""The verdict's error and power by simulation, and a report's cost: python -m benchmarks.fairness"""

import asyncio
import contextlib
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bot.context import Services
from bot.fairness.chi_square import critical_value
from bot.fairness.evidence import ERROR_RATE, LOG_DECISIVE, log_evidence
from bot.fairness.planning import loaded_die, plan
from bot.frontends.console.shell import Shell, console_context, load_commands
from bot.probability.distribution import Chances
from bot.probability.source import DiceSource
from bot.storage.database import open_database
from bot.workers.pool import Workers

DICE = 10_000
RANDOM = np.random.default_rng(2026)


def ever_accused(chances: Chances, rolls: int, stated: Sequence[float] | None = None) -> float:
    """With a look every 10 rolls."""
    counts, accused = np.zeros((DICE, len(chances)), dtype=np.int64), np.zeros(DICE, dtype=bool)
    for _ in range(rolls // 10):
        counts += RANDOM.multinomial(10, chances, DICE)
        accused |= log_evidence(counts, stated) >= LOG_DECISIVE
    return float(accused.mean())


def caught_by_one_test(chances: Chances, rolls: int) -> float:
    expected = rolls / len(chances)
    statistics = ((RANDOM.multinomial(rolls, chances, DICE) - expected) ** 2).sum(axis=1) / expected
    return float((statistics > critical_value(ERROR_RATE, len(chances) - 1)).mean())


def judged(is_met: bool, goal: str) -> str:
    return f"(goal {goal}: {'met' if is_met else 'MISSED'})"


async def report_costs(folder: Path) -> None:
    async with open_database(folder / "sojourn.db") as database:
        with contextlib.closing(Workers(1)) as workers:
            services = Services(database, DiceSource(), workers)
            shell = Shell(await load_commands(services), console_context(services, "gm", "table"))

            async def seconds(line: str) -> float:
                start = time.perf_counter()
                if not (reply := await shell.answer(line)).ok:
                    raise AssertionError(reply.text)
                return time.perf_counter() - start

            for name, batches in (("small", 1), ("large", 1000)):
                for _ in range(batches):
                    await seconds(
                        f"/fairness log die:{name} d20 rolls:{RANDOM.integers(1, 21, 1000).tolist()} again:true"
                    )
            for chart in ("false", "true"):
                times = [
                    [
                        await seconds(f"/fairness report die:{name} d20 chart:{chart}")
                        for name in ("small", "large")
                    ]
                    for _ in range(20)
                ]
                small, large = np.min(times, axis=0)
                print(
                    f"1,000,000 rolls against 1,000, chart:{chart}: {large / small:.2f}×",
                    judged(large <= 2 * small, "2"),
                )


def main() -> None:
    for sides in (6, 20):
        share = ever_accused(loaded_die(sides, 1), 2000)
        print(f"Fair d{sides}s ever called biased in 2,000 rolls: {share:.1%}", judged(share <= 0.05, "5%"))
    two_dice = np.convolve(loaded_die(6, 1), loaded_die(6, 1))
    share = ever_accused(two_dice, 2000, two_dice.tolist())
    print(f"Fair totals of 2d6 ever called biased: {share:.1%}", judged(share <= 0.05, "5%"))
    share = ever_accused(np.repeat([0.045, 0.055], 10), 2000)
    print(f"d20s that roll 11+ 55% of the time, caught by 2,000: {share:.1%}", judged(share >= 0.8, "80%"))
    share = ever_accused(loaded_die(20, 2), 1000)
    print(f"Doubled faces of a d20 caught by 1,000 rolls: {share:.1%}", judged(share >= 0.95, "95%"))
    no_ones = next(
        rolls for rolls in range(19, 999, 19) if log_evidence([0] + [rolls // 19] * 19) >= LOG_DECISIVE
    )
    print(f"A d20 with no 1 is called biased by {no_ones} rolls", judged(no_ones <= 260, "260"))
    for sides, factor in ((20, 1.5), (20, 2), (6, 1.5)):
        found, die = plan(sides, factor, 0.8), loaded_die(sides, factor)
        print(
            f"d{sides}, a face {factor}×: one test at {found.rolls_fixed:,}"
            f" catches {caught_by_one_test(die, found.rolls_fixed):.1%};"
            f" the verdict by {found.rolls_sequential:,} catches {ever_accused(die, found.rolls_sequential):.1%}"
        )
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(report_costs(Path(folder)))


if __name__ == "__main__":
    main()
