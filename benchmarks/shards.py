"""One process with 200,000 servers on 200 shards: python -m benchmarks.shards"""

import asyncio
import tempfile
import time
from pathlib import Path

import psutil

from tests.helpers import query, stand_in

_SHARDS = 200
_SERVERS = [(10**9 + number) << 22 for number in range(200_000)]  # the first is on shard 0


async def _measure(folder: Path) -> None:
    async with stand_in(folder, guilds=_SERVERS, shards=_SHARDS).listening() as wire:
        start = time.monotonic()
        await wire.launch_bot()
        bot, answers, peak = psutil.Process(wire.proc.pid), [], 0
        await wire.logged("Shard ID 0 has connected")
        while not any("Health: healthy" in line for line in wire.log) and time.monotonic() < start + 600:
            reply = await wire.slash("clock advance", {"guild": _SERVERS[0]}, by="1h")
            answers.append(reply.done_s if "passed" in reply.text else None)
            peak = max(peak, bot.memory_info().rss)
            await asyncio.sleep(0.25)
        ((recorded,),) = query(folder / "sojourn.db", "SELECT count(*) FROM installed_servers")
        shards, at_once = len(wire.gateway.identifies), wire.rest.identifies_at_once
        print(f"{recorded:,} servers on {shards} shards, {at_once} starting at once")
        print(f"Healthy after {time.monotonic() - start:.0f} s, with {sum(bot.cpu_times()[:2]):.0f} s of CPU")
        print(f"Peak gateway memory: {peak / 1e6:.0f} MB (goal: under 500)")
        slowest = max(filter(None, answers))
        print(
            f"Meanwhile {len(answers)} commands: {answers.count(None)} unanswered, the slowest in {slowest:.2f} s"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        asyncio.run(_measure(Path(name)))
