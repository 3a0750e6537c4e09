"""Drive every command with its worst inputs, through a real `sojourn serve`, and report the longest holds."""

import argparse
import asyncio
import gc
import itertools
import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.worst_commands import GM, Typed, heavy_table, lone_jobs, long_jobs, much_stored
from benchmarks.worst_files import WORST_TEXTS, worst_files
from bot.workers.runner import JOBS_PER_USER
from tests.end_to_end.extreme_input import JUNK
from tests.end_to_end.test_limits import drawn, extremes, fill_to_the_brim, in_order, leaves
from tests.helpers import ROOT
from tests.standin.driver import Wire
from tests.standin.payloads import GUILD

_MOST_HOLD_SECONDS, _MOST_WORKER_MB = 0.1, 250
_LONGEST_LIGHT_SECONDS = 3
_SHOWN = 5
_HEAVY_USERS = range(50, 60)  # each with a server of that id, in which the bot can post
_LIGHT: tuple[Typed, ...] = (
    ("table import", {"name": "cave", "file": ("cave.txt", b"1-3 Bats\n4-5 Rats\n6 A bear")}),
    ("volley", {"archers": 45, "need": 12}),
    ("odds", {"expr": "100d10kh50"}),
    ("fairness plan", {"sides": 6}),
)
_ELSEWHERE = GM | {"guild": 1 << 30, "channel": 12}


@dataclass
class Trial:
    line: str
    answer: str
    seconds: float
    loop: float
    lock: float
    worker_mb: float

    @property
    def is_accepted(self) -> bool:
        return "Try: `" not in self.answer

    @property
    def is_turned_away(self) -> bool:
        return any(
            words in self.answer for words in ("No chart this time", "to work out just now", "Slow down")
        )


@dataclass
class Watch:
    wire: Any
    is_verbose: bool
    trials: list[Trial] = field(default_factory=list)
    light: list[Trial] = field(default_factory=list)  # those of a light user in a crowd

    async def run(self, command: str, options: dict[str, Any], where: Any = GM) -> Trial:
        seen = len(self.wire.log)
        reply = await self.wire.slash(command, where, **options)
        await asyncio.sleep(0.005)  # for the beat that was late
        held = [line.split() for line in self.wire.log[seen:] if line.startswith("Watched")]
        loop, lock, peak = (
            max((float(each[2]) for each in held if each[1] == what), default=0)
            for what in ("loop", "lock", "worker")
        )
        typed = " ".join(f"{name}:{_brief(value)}" for name, value in options.items())
        trial = Trial(f"/{command} {typed}", reply.text, reply.done_s or float("inf"), loop, lock, peak)
        self.trials.append(trial)
        if self.is_verbose:
            figures = (
                f"{trial.seconds:6.2f} s, loop {loop * 1e3:3.0f}, lock {lock * 1e3:3.0f} ms, {peak:3.0f} MB"
            )
            print(figures, trial.line, "=>", repr(reply.text[:90]), flush=True)
        reply.files.clear()
        return trial


def _brief(value: object) -> str:
    text = str(value[0] if isinstance(value, tuple) else value)
    return (
        (text if len(text) <= 28 else f"{text[:20]}…({len(text)})").replace("\n", "\\n").replace("\0", "\\0")
    )


async def _every_option(watch: Watch, _database: Path) -> None:
    """From a command that is accepted, each option in turn takes all its extremes."""
    draw, commands = random.Random(8), dict(leaves(watch.wire.rest.commands.values()))
    await fill_to_the_brim(watch.wire)
    for command in in_order(commands):
        for _ in range(200):
            if (await watch.run(command, valid := drawn(command, commands[command], draw))).is_accepted:
                break
        for option in commands[command]:
            values = list(extremes(command, option))
            if option["type"] == 3 and not option.get("choices"):
                values += [text[: option.get("max_length")] for text in (*JUNK, *WORST_TEXTS)]
            for value in dict.fromkeys(values):
                await watch.run(command, valid | {option["name"]: value})


def _file_commands() -> Iterator[Typed]:
    named = {"fairness log": {"die": "d6"}, "crt fit": {"name": "worst"}, "table import": {"name": "worst"}}
    for command, name, content in worst_files():
        yield command, {**named.get(command, {}), "file": (name, content)}


async def _files(watch: Watch, _database: Path) -> None:
    for command, options in _file_commands():
        await watch.run(command, options, GM | {"channel": 11 if command == "campaign import" else 10})


async def _long_jobs(watch: Watch, _database: Path) -> None:
    for command, options in long_jobs():
        await watch.run(command, options, _ELSEWHERE)


async def _much_stored(watch: Watch, database: Path) -> None:
    for command, options in much_stored(database):
        trial = await watch.run(command, options, _ELSEWHERE | {"channel": 13})
        assert trial.is_accepted, trial


async def _crowd(watch: Watch, _database: Path) -> None:
    """Ten users send the heavy cases, three at a time, beside ten fast clocks with heavy tables, and one light user."""
    heavy = [{"guild": each, "user": each, "channel": 20} for each in _HEAVY_USERS]
    for where in heavy:
        for command, options in heavy_table():
            await watch.run(command, options, where | {"channel": 21})
    longest = [("odds", {"expr": "widest(nd100)", "vary": "n=1..101"})] * len(_HEAVY_USERS)
    cases = itertools.chain(longest, lone_jobs(), _file_commands())

    async def keep_sending(where: dict[str, int]) -> None:
        for command, options in cases:
            await watch.run(command, options, where)

    for where in heavy:
        await watch.run("clock run", {"game": "10d", "real": "1m", "through": True}, where | {"channel": 21})
    watch.wire.patience = 600
    sending = asyncio.gather(*map(keep_sending, heavy * JOBS_PER_USER))
    for command, options in itertools.cycle(_LIGHT):
        if sending.done():
            break
        watch.light.append(await watch.run(command, options, {"guild": 49, "user": 49}))
        await asyncio.sleep(0.2)
    await sending
    for where in heavy:
        assert "waiting" in (await watch.run("clock show", {}, where | {"channel": 21})).answer


_PARTS = {
    "options": _every_option,
    "files": _files,
    "jobs": _long_jobs,
    "stored": _much_stored,
    "crowd": _crowd,
}


def _report_crowd(watch: Watch) -> bool:
    slowest = {each.line: each.seconds for each in sorted(watch.light, key=lambda trial: trial.seconds)}
    light, heavy = (sum(each.is_turned_away for each in trials) for trials in (watch.light, watch.trials))
    print(f"The light user's slowest of {len(watch.light)} answers (goal: {_LONGEST_LIGHT_SECONDS} s)")
    for line, seconds in slowest.items():
        print(f"  {seconds:5.2f} s  {line}")
    print(f"Refused or left without a chart: {light} of those (goal: 0), and {heavy - light} of the rest")
    return max(slowest.values()) < _LONGEST_LIGHT_SECONDS and not light


def _report(trials: list[Trial], log: list[str]) -> bool:
    """Whether every goal was met."""
    print(f"{len(trials):,} commands")
    for title, key, unit, scale in (
        ("Longest holds of the event loop (goal: 100 ms)", "loop", "ms", 1e3),
        ("Longest holds of the write lock, with the disk's sync (goal: 100 ms)", "lock", "ms", 1e3),
        ("Slowest answers", "seconds", "s", 1),
    ):
        print(title)
        for each in sorted(trials, key=lambda trial: -getattr(trial, key))[:_SHOWN]:
            print(f"  {getattr(each, key) * scale:5.0f} {unit}  {each.line}")
    largest = max(trials, key=lambda trial: trial.worker_mb)
    print(f"Largest worker (goal: {_MOST_WORKER_MB} MB)\n  {largest.worker_mb:5.0f} MB  {largest.line}")
    faults = [line for line in log if "Traceback" in line or "was stuck" in line]
    print(f"Tracebacks, and stuck jobs: {len(faults)}")
    longest = max(max(each.loop, each.lock) for each in trials)
    return longest <= _MOST_HOLD_SECONDS and largest.worker_mb <= _MOST_WORKER_MB and not faults


async def _measure(parts: list[str], is_verbose: bool, workers: int) -> bool:
    gc.disable()  # a pause to scan every reply would count against the bot
    with tempfile.TemporaryDirectory() as folder:
        database = Path(folder, "sojourn.db")
        settings = {"SOJOURN_DB": str(database), "SOJOURN_SERVER_MB": "1000", "SOJOURN_WORKERS": str(workers)}
        argv = ["-m", "benchmarks.watched_bot", "serve"]
        async with Wire(argv, cwd=ROOT, env=settings, guilds=[GUILD, *_HEAVY_USERS]) as wire:
            await wire.logged("Ready.")
            watch = Watch(wire, is_verbose)
            for part in parts:
                await _PARTS[part](watch, database)
    are_goals_met = _report(watch.trials, wire.log)
    return (not watch.light or _report_crowd(watch)) and are_goals_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=_PARTS)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print every command")
    given = parser.parse_args()
    are_goals_met = asyncio.run(
        _measure([given.only] if given.only else list(_PARTS), given.verbose, given.workers)
    )
    raise SystemExit(0 if are_goals_met else "A goal was missed.")


if __name__ == "__main__":
    main()
