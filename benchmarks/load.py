"""Load a real `sojourn serve` through the loopback stand-in, beside a baseline and an empty discord.py bot.

Each RATE:SECONDS is one stage, in order, on the same process. The three bots take turns.
"""

import argparse
import asyncio
import contextlib
import gc
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from benchmarks.release import RELEASE, released_tree
from benchmarks.traffic import ADVANCE_MINUTES, LOGGED_ROLLS, MIXES, SERVERS, Mix, Request, next_request
from tests.helpers import ROOT, query, workers_of
from tests.standin.driver import Wire

_SHARDS = 3  # Discord asks for about one a thousand servers
_USUAL_STAGES = ((100, 30), (300, 30), (500, 30))
_MOST_COMMANDS = 200_000
_MB = 1_000_000
_OUTCOMES = ("sent", "missed", "text turned away", "heavy turned away", "charts dropped")


@dataclass
class Stage:
    counts: Counter[str] = field(default_factory=Counter)
    text: list[float] = field(default_factory=list)
    acks: list[float] = field(default_factory=list)
    gateway: list[float] = field(default_factory=list)
    workers: list[float] = field(default_factory=list)
    cpu: float = 0.0  # the gateway's, for each command


@dataclass
class Load:
    wire: Any
    mix: Mix
    is_empty: bool = False
    draw: random.Random = field(default_factory=lambda: random.Random(8))
    confirmed: Counter[str] = field(default_factory=Counter)

    async def run(self, rate: int, seconds: int) -> Stage:
        """Commands arrive at random moments, whether or not the earlier ones have been answered."""
        stage, bot = Stage(), psutil.Process(self.wire.proc.pid)
        start, cpu, moments = time.monotonic(), sum(bot.cpu_times()[:2]), random.Random(rate)
        async with asyncio.TaskGroup() as group:
            group.create_task(self._watch_memory(stage, seconds))
            for moment in sorted(moments.uniform(0, seconds) for _ in range(rate * seconds)):
                if (wait := start + moment - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                group.create_task(self._command(stage))
        stage.cpu = (sum(bot.cpu_times()[:2]) - cpu) / (rate * seconds)
        return stage

    async def _command(self, stage: Stage) -> None:
        request, where = next_request(self.draw, self.mix)
        if self.is_empty:
            request = Request("ping", {})
        reply = await self.wire.slash(request.command, where, **request.options)
        stage.counts["sent"] += 1
        if reply.done_s is None:
            stage.counts["missed"] += 1
            return
        stage.acks.append(reply.ack_s)
        if not request.is_heavy:
            stage.text.append(reply.done_s)
        if "No chart this time" in reply.text:
            stage.counts["charts dropped"] += 1
        elif any(words in reply.text for words in ("try again", "Try", "Sorry")):
            stage.counts["heavy turned away" if request.is_heavy else "text turned away"] += 1
        else:
            self.confirmed[request.command] += 1
        reply.files.clear()

    async def _watch_memory(self, stage: Stage, seconds: int) -> None:
        bot = psutil.Process(self.wire.proc.pid)
        for _ in range(seconds):
            await asyncio.sleep(1)
            stage.gateway.append(bot.memory_info().rss / _MB)
            with contextlib.suppress(psutil.Error):  # one has just been replaced
                sizes = [each.memory_info().rss for each in workers_of(self.wire)]
                stage.workers.append(max(sizes, default=0) / _MB)


def _report(stage: Stage, empty: Stage) -> None:
    print("   ", ", ".join(f"{stage.counts[each]:,} {each}" for each in _OUTCOMES))
    print(
        f"    gateway CPU a command: {stage.cpu * 1e3:.2f} ms, {stage.cpu / empty.cpu:.1f}× the empty bot's (goal: 3)"
    )
    text = statistics.median(stage.text)
    print(
        f"    median text answer: {text * 1e3:.1f} ms; slowest acknowledgement: {max(stage.acks):.2f} s (limit 3)"
    )
    fifths = " ".join(f"{stage.gateway[len(stage.gateway) * part // 5 - 1]:.0f}" for part in range(1, 6))
    print(f"    gateway MB after each fifth: {fifths}; largest worker: {max(stage.workers):.0f}", flush=True)


def _report_writes(database: Path, confirmed: Counter[str]) -> None:
    ((rolls,),) = query(database, "SELECT total(size) FROM fairness_batches")
    ((minutes,),) = query(database, "SELECT total(json_extract(state, '$.now') - 480) FROM campaigns")
    for command, stored in (
        ("fairness log", rolls / LOGGED_ROLLS),
        ("clock advance", minutes / ADVANCE_MINUTES),
    ):
        print(f"  /{command}: {confirmed[command]:,} confirmed, {stored:,.0f} stored")


def _wire(argv: list[str], connections: str, **settings: Any) -> Any:
    wire = Wire(argv, tls=connections != "plain", **settings)
    wire.hangs_up = connections == "new"
    return wire


async def _measure(name: str, tree: Path, given: argparse.Namespace, empty: Sequence[Stage]) -> None:
    print(name)
    with tempfile.TemporaryDirectory() as folder:
        settings = {"SOJOURN_DB": f"{folder}/sojourn.db", "PYTHONPATH": str(tree)}
        async with _wire(
            ["-m", "bot", "serve"], given.connections, cwd=tree, env=settings, guilds=SERVERS, shards=_SHARDS
        ) as wire:
            await wire.logged("Ready.")
            load = Load(wire, MIXES[given.mix])
            for (rate, seconds), yardstick in zip(given.stages, empty, strict=True):
                print(f"  {rate} commands a second for {seconds} s, over {len(SERVERS):,} servers")
                _report(await load.run(rate, seconds), yardstick)
        _report_writes(Path(settings["SOJOURN_DB"]), load.confirmed)
    print(f"  Tracebacks in the log: {sum('Traceback' in line for line in wire.log)}")


async def _compare(given: argparse.Namespace) -> None:
    gc.disable()  # this process holds every reply, and a pause to scan them would count against the bot
    async with _wire(["-m", "benchmarks.empty_bot"], given.connections, cwd=ROOT) as wire:
        load = Load(wire, MIXES[given.mix], is_empty=True)
        empty = [await load.run(rate, min(seconds, 10)) for rate, seconds in given.stages]
    print("The empty bot's CPU a command:", ", ".join(f"{each.cpu * 1e3:.2f} ms" for each in empty))
    await _measure("This tree", ROOT, given, empty)
    if not (given.alone or given.mix == "everything"):
        with released_tree() as tree:
            await _measure(f"Baseline {RELEASE}", tree, given, empty)


def _stage(text: str) -> tuple[int, int]:
    rate, seconds = map(int, text.split(":"))
    if rate < 10 or seconds < 5:
        raise argparse.ArgumentTypeError("a stage needs at least 10:5")
    return rate, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", type=_stage, default=_USUAL_STAGES, metavar="RATE:SECONDS")
    parser.add_argument("--alone", action="store_true", help="leave the baseline out")
    parser.add_argument("--mix", choices=MIXES, default="usual", help="the baseline cannot answer everything")
    parser.add_argument(
        "--connections",
        choices=("kept", "new", "plain"),
        default="kept",
        help="TLS that is kept open, a new TLS connection for each request, or no TLS",
    )
    given = parser.parse_args()
    if sum(rate * seconds for rate, seconds in given.stages) > _MOST_COMMANDS:
        parser.error(f"a run is limited to {_MOST_COMMANDS:,} commands")
    asyncio.run(_compare(given))


if __name__ == "__main__":
    main()
