"""The CPU that each kind of chart takes, beside the release: python -m benchmarks.charts"""

import asyncio
import json
import pickle
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean
from typing import cast

from benchmarks.release import released_tree
from benchmarks.timing import verdict
from bot.context import Services
from bot.frontends.console.shell import Shell, console_context, load_commands
from bot.probability.source import DiceSource
from bot.render import render
from bot.reply import Chart
from bot.storage.database import open_database
from bot.workers.runner import Runner, T

_ROUNDS = 3
_GOAL = 2
_COMMANDS = [
    *(f"/volley archers:{30 + 3 * n} need:{6 + n % 12}" for n in range(20)),
    *(f"/odds expr:{80 + n}d10kh{40 + n}" for n in range(10)),
    *(f"/pool odds dice:{5 + n} system:v5 hunger:{1 + n % 4}" for n in range(10)),
    *(f"/compare dice:{n}d6; {n - 1}d8; d{6 * n}" for n in range(2, 10)),
    *(f"/fairness plan sides:{sides}" for sides in (4, 6, 8, 10, 12, 20)),
    *("/campaign start", "/zone enter name:forest"),
    *(line for n in range(6) for line in (f"/clock advance by:{3 + n}d through:true", "/encounter log")),
    *("/pool table", "/sets table", "/volley-table archers:20", "/volley-table archers:10 need:12"),
    *("/crt design name:Muskets", "/crt design name:Bows figures:6 shoot:4-14 columns:8 die:2d6"),
]
# Run in either tree. A new process draws each chart once, so no cache has seen it before.
_TIMER = """
import gc, pickle, sys, time
import bot.render
from bot.render.drawing import warm_up
render = getattr(bot.render, "render", lambda chart: chart.render())
charts, seconds = pickle.load(sys.stdin.buffer), []
warm_up()
gc.freeze()
for chart in charts:
    start = time.process_time()
    render(chart)
    seconds.append(time.process_time() - start)
    gc.collect()
print(seconds)
"""


class _ChartCollector(Runner):
    def __init__(self) -> None:
        self.charts: list[Chart] = []

    async def submit(self, job: Callable[[], T], *, is_optional: bool, share: object = None) -> T:
        if isinstance(job, partial) and job.func is render:
            self.charts += job.args
            return cast(T, b"")
        return job()


async def _collect_charts() -> list[Chart]:
    collector = _ChartCollector()
    with tempfile.TemporaryDirectory() as folder:
        async with open_database(Path(folder) / "sojourn.db") as database:
            services = Services(database, DiceSource.seeded(b"charts"), collector)
            shell = Shell(await load_commands(services), console_context(services, "gm", "table"))
            for line in _COMMANDS:
                reply = await shell.answer(line)
                assert reply.ok, reply.text
    return collector.charts


def _cpu_seconds(tree: Path, charts: list[Chart]) -> list[float]:
    printed = subprocess.check_output([sys.executable, "-c", _TIMER], input=pickle.dumps(charts), cwd=tree)
    return cast(list[float], json.loads(printed))


def main() -> None:
    charts = asyncio.run(_collect_charts())
    old_rounds, new_rounds = [], []
    with released_tree() as release:
        for _ in range(_ROUNDS):
            old_rounds.append(_cpu_seconds(release, charts))
            new_rounds.append(_cpu_seconds(Path(__file__).parent.parent, charts))
    kinds = defaultdict(list)
    for place, chart in enumerate(charts):
        kinds[f"{type(chart).__name__} {Path(chart.filename).suffix}"].append(place)
    print(f"Mean CPU for a chart, each at its best of {_ROUNDS} rounds")
    for kind, places in kinds.items():
        old, new = (
            1000 * mean(min(seconds[place] for seconds in rounds) for place in places)
            for rounds in (old_rounds, new_rounds)
        )
        print(f"{kind:17} release {old:6,.0f} ms, now {new:6.1f} ms: {verdict(old / new, _GOAL)}")


if __name__ == "__main__":
    main()
