"""When a shard may identify. Discord limits how many start at once, and resets the token past a day's allowance."""

import asyncio
import logging
import math
import time

from discord.http import HTTPClient

log = logging.getLogger(__name__)

SPARE_IDENTIFIES = 5  # left for whatever else uses the token
_IDENTIFY_SECONDS = 5.0


class Identifies:
    def __init__(self, http: HTTPClient) -> None:
        self._http = http
        self._left, self._at_once = 0, 1
        self._last_in_bucket: dict[int, float] = {}

    async def wait_for_allowance(self, needed: int | None = None) -> None:
        """Wait until Discord allows that many more connections, or by default one for every shard."""
        while True:
            shards, _, limits = await self._http.get_bot_gateway()
            self._left, self._at_once = limits["remaining"] - SPARE_IDENTIFIES, limits["max_concurrency"]
            if self._left >= (needed or shards):
                return
            seconds = limits["reset_after"] / 1000 + 1
            log.warning(
                "Discord allows only %d more connections today. Waiting %d minutes, to keep the token valid",
                limits["remaining"],
                math.ceil(seconds / 60),
            )
            await asyncio.sleep(seconds)

    async def take_turn(self, shard: int) -> None:
        """Wait for this shard's turn. A large bot may start several shards at once (discord.py starts one in 5 s)."""
        if self._left <= 0:
            await self.wait_for_allowance(1)
        self._left -= 1
        bucket = shard % self._at_once
        due = max(time.monotonic(), self._last_in_bucket.get(bucket, -math.inf) + _IDENTIFY_SECONDS)
        self._last_in_bucket[bucket] = due
        await asyncio.sleep(due - time.monotonic())
