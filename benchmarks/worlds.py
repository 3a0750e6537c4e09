"""How long changing a world at its limits holds the event loop, and other writes: python -m benchmarks.worlds"""

import asyncio
import contextlib
import gc
import json
import tempfile
import time
from pathlib import Path

from bot.campaign.worlds.store import MOST_PARTIES
from bot.context import Services
from bot.frontends.console.shell import load_commands
from bot.probability.source import DiceSource
from bot.storage.database import open_database
from bot.tables.store import starter_tables
from bot.workers.pool import Workers
from tests.helpers import FROZEN, Table


def _full_campaign(path: Path) -> Path:
    export = json.loads((FROZEN / "campaign-3.json").read_bytes())
    rows = [{"low": face, "high": face, "text": f"{face} {'wolves ' * 9}"} for face in range(1, 101)]
    zone, event = export["zones"][0], export["events"][0]
    export["tables"] = [{"name": f"T{number}", "die": "d100", "rows": rows} for number in range(199)]
    export["zones"] = [{**zone, "name": f"Z{number}", "table": "T0"} for number in range(199)]
    export["events"] = [{**event, "name": f"E{number}", "id": str(number)} for number in range(99)]
    path.write_text(json.dumps(export))
    return path


async def _report(table: Table, line: str, channel: str) -> None:
    """A tick shows when the loop was held, and an empty write when the lock was."""
    longest = {"loop": 0.0, "lock": 0.0}

    async def watch(what: str) -> None:
        while True:
            start = time.perf_counter()
            await (asyncio.sleep(0.001) if what == "loop" else table.services.database.write(bool))
            longest[what] = max(longest[what], time.perf_counter() - start)

    watchers = [asyncio.create_task(watch(what)) for what in longest]
    try:
        await asyncio.sleep(0.05)
        await table(line, channel=channel)
        await asyncio.sleep(0.05)
    finally:
        for watcher in watchers:
            watcher.cancel()
    print(
        f"{line[:40]:40} loop {longest['loop'] * 1000:4.0f} ms, other writes {longest['lock'] * 1000:4.0f} ms"
    )


async def _measure(table: Table, file: Path) -> None:
    for channel in ("first", "last"):
        await table(f"/campaign import file:{file}", channel=channel)
    starter_tables()  # a serving bot loads these first, and freezes what it has loaded
    gc.freeze()
    await _report(table, "/world create name:W", "first")
    for number in range(MOST_PARTIES - 2):
        for line in ("/world join name:W", "/zone enter name:Z1"):
            await table(line, channel=f"party {number}")
    await _report(table, "/world join name:W", "last")
    for change, shared in (
        ("/zone set name:Z1 rate:3", "zone:Z1"),
        ("/table import name:T1 rows:Rain; Sun", "table:T1"),
        ("/event add name:Comet when:in 9d", "event:Comet"),
        ("/calendar set preset:gregorian", "calendar:true"),
    ):
        await table(change, channel="last")
        await _report(table, f"/world share {shared}", "last")
    for line in ("/clock undo", "/world leave", "/world delete name:W confirm:true"):
        await _report(table, line, "last")


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Workers(1)) as workers:
        async with open_database(Path(folder, "sojourn.db")) as database:
            services = Services(database, DiceSource.seeded(b"worlds"), workers)
            await _measure(
                Table(await load_commands(services), services), _full_campaign(Path(folder, "full.json"))
            )


if __name__ == "__main__":
    asyncio.run(main())
