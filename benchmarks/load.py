"""Load a real `sojourn serve` through the loopback stand-in, beside an empty discord.py bot.

Each RATE:SECONDS is one stage, in order, on the same process. The default is 100:60.
"""

import argparse
import asyncio
import gc
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from benchmarks.traffic import ADVANCE_MINUTES, LOGGED_ROLLS, SERVERS, next_request
from tests.helpers import ROOT, query, stand_in, workers_of
from tests.standin.driver import Wire

_SHARDS = 3  # Discord asks for about one a thousand servers
_PINGS_A_SECOND = 10
_MOST_COMMANDS = 200_000
_MB = 1_000_000


@dataclass
class Stage:
    counts: Counter[str] = field(default_factory=Counter)
    text: list[float] = field(default_factory=list)
    heavy: list[float] = field(default_factory=list)
    empty: list[float] = field(default_factory=list)
    acks: list[float] = field(default_factory=list)
    gateway: list[float] = field(default_factory=list)
    workers: list[float] = field(default_factory=list)


@dataclass
class Load:
    wire: Any
    yardstick: Any
    draw: random.Random = field(default_factory=lambda: random.Random(8))
    confirmed: Counter[str] = field(default_factory=Counter)
    stage: Stage = field(default_factory=Stage)

    async def run(self, rate: int, seconds: int) -> Stage:
        self.stage = Stage()
        await asyncio.gather(
            self._arriving(self._command, rate, seconds),
            self._arriving(self._ping, _PINGS_A_SECOND, seconds),
            self._watch_memory(seconds),
        )
        return self.stage

    async def _arriving(self, send: Callable[[], Coroutine[Any, Any, None]], rate: int, seconds: int) -> None:
        """At random moments, whether or not the earlier ones have been answered."""
        start, moments = time.monotonic(), random.Random(rate)
        async with asyncio.TaskGroup() as group:
            for moment in sorted(moments.uniform(0, seconds) for _ in range(rate * seconds)):
                await asyncio.sleep(start + moment - time.monotonic())
                group.create_task(send())

    async def _command(self) -> None:
        request, where = next_request(self.draw)
        reply, stage = await self.wire.slash(request.command, where, **request.options), self.stage
        stage.counts["sent"] += 1
        if reply.done_s is None:
            stage.counts["missed"] += 1
            return
        stage.acks.append(reply.ack_s)
        (stage.heavy if request.is_heavy else stage.text).append(reply.done_s)
        if "No chart this time" in reply.text:
            stage.counts["charts dropped"] += 1
        elif any(words in reply.text for words in ("try again", "Try", "Sorry")):
            stage.counts["heavy turned away" if request.is_heavy else "text turned away"] += 1
        else:
            self.confirmed[request.command] += 1
        reply.files.clear()

    async def _ping(self) -> None:
        if (reply := await self.yardstick.slash("ping")).done_s is not None:
            self.stage.empty.append(reply.done_s)

    async def _watch_memory(self, seconds: int) -> None:
        bot, workers = psutil.Process(self.wire.proc.pid), workers_of(self.wire)
        for _ in range(seconds):
            await asyncio.sleep(1)
            self.stage.gateway.append(bot.memory_info().rss / _MB)
            self.stage.workers.append(max(each.memory_info().rss for each in workers) / _MB)


def _report(stage: Stage) -> None:
    text, heavy, empty = (statistics.median(each) for each in (stage.text, stage.heavy, stage.empty))
    outcomes = ("sent", "missed", "text turned away", "heavy turned away", "charts dropped")
    print(" ", ", ".join(f"{stage.counts[each]:,} {each}" for each in outcomes))
    print(
        f"  median text answer: {text / empty:.1f}× the empty bot's {empty * 1000:.1f} ms (goal: at most 5)"
    )
    print(f"  median heavy answer: {heavy:.2f} s; slowest acknowledgement: {max(stage.acks):.2f} s (limit 3)")
    for name, sizes, goal in (("gateway", stage.gateway, 150), ("largest worker", stage.workers, 150)):
        fifths = " ".join(f"{sizes[len(sizes) * part // 5 - 1]:.1f}" for part in range(1, 6))
        print(
            f"  {name} MB after each fifth: {fifths}; peak {max(sizes):.1f} (goal: under {goal})", flush=True
        )


def _report_writes(database: Path, confirmed: Counter[str]) -> None:
    ((rolls,),) = query(database, "SELECT total(size) FROM fairness_batches")
    ((minutes,),) = query(database, "SELECT total(json_extract(state, '$.now') - 480) FROM campaigns")
    for command, stored in (
        ("fairness log", rolls / LOGGED_ROLLS),
        ("clock advance", minutes / ADVANCE_MINUTES),
    ):
        print(f"/{command}: {confirmed[command]:,} confirmed, {stored:,.0f} stored")


async def _measure(stages: list[tuple[int, int]], folder: Path) -> None:
    async with (
        stand_in(folder, guilds=SERVERS, shards=_SHARDS) as wire,
        Wire(["-m", "benchmarks.empty_bot"], cwd=ROOT) as yardstick,
    ):
        await wire.logged("Ready.")
        load = Load(wire, yardstick)
        gc.disable()  # this process holds every reply, and a pause to scan them would count against the bot
        for rate, seconds in stages:
            print(f"{rate} commands a second for {seconds} s, over {len(SERVERS):,} servers")
            _report(await load.run(rate, seconds))
    _report_writes(folder / "sojourn.db", load.confirmed)
    print(f"Tracebacks in the log: {sum('Traceback' in line for line in wire.log)}")


def _stage(text: str) -> tuple[int, int]:
    rate, seconds = map(int, text.split(":"))
    if rate < 10 or seconds < 5:
        raise argparse.ArgumentTypeError("a stage needs at least 10:5")
    return rate, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", type=_stage, default=[(100, 60)], metavar="RATE:SECONDS")
    stages = parser.parse_args().stages
    if sum(rate * seconds for rate, seconds in stages) > _MOST_COMMANDS:
        parser.error(f"a run is limited to {_MOST_COMMANDS:,} commands")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(_measure(stages, Path(folder)))


if __name__ == "__main__":
    main()
