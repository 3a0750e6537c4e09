"""Which servers have the bot, and which shards are up. That is all that Sojourn keeps of Discord's events."""

import asyncio
from collections.abc import Callable, MutableMapping
from typing import Any

Parser = Callable[[Any], None]

# Each interaction brings its own channel and permissions, so a cache of these would only cost memory.
_UNUSED_EVENTS = ("CHANNEL_", "THREAD_", "GUILD_", "STAGE_INSTANCE_")


class Membership:
    """The bot's servers, read from raw events. discord.py is told of none: it would cache kilobytes for each."""

    def __init__(self, parsers: MutableMapping[str, Parser]) -> None:
        self.changed = asyncio.Event()
        self.unrecorded: set[int] = set()  # servers that came or went since the database was told
        self.offline_shards: set[int] = set()
        self._by_shard: dict[int, set[int]] = {}
        self._shard_count = 1
        self._their_ready = parsers["READY"]
        parsers.update({name: lambda _data: None for name in parsers if name.startswith(_UNUSED_EVENTS)})
        parsers.update(READY=self._ready, GUILD_CREATE=self._joined, GUILD_DELETE=self._left)

    def __contains__(self, server: int) -> bool:
        return server in self._by_shard.get(self.shard_of(server), ())

    def __len__(self) -> int:
        return sum(map(len, self._by_shard.values()))

    @property
    def is_complete(self) -> bool:
        return len(self._by_shard) == self._shard_count and not self.offline_shards

    def shard_of(self, server: int | None) -> int:
        return ((server or 0) >> 22) % self._shard_count

    def _ready(self, data: Any) -> None:
        """Take in a READY event, which lists every server of one shard, those in an outage too."""
        shard, self._shard_count = data["shard"]
        servers = {int(each["id"]) for each in data["guilds"]}
        self.unrecorded |= servers ^ self._by_shard.get(shard, set())
        self._by_shard[shard] = servers
        self.changed.set()
        self._their_ready({**data, "guilds": []})

    def _joined(self, data: Any) -> None:
        if (server := int(data["id"])) not in self:
            self._by_shard[self.shard_of(server)].add(server)
            self._note(server)

    def _left(self, data: Any) -> None:
        if not data.get("unavailable"):  # with it, this is an outage
            self._by_shard[self.shard_of(server := int(data["id"]))].discard(server)
            self._note(server)

    def _note(self, server: int) -> None:
        self.unrecorded.add(server)
        self.changed.set()
