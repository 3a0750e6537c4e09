"""Which servers have the bot. That is all that Sojourn keeps of Discord's events about them."""

import asyncio
from collections.abc import Callable, MutableMapping
from typing import Any

Parser = Callable[[Any], None]

# Each interaction brings its own channel and permissions, so a cache of these would only cost memory.
_UNUSED_EVENTS = ("CHANNEL_", "THREAD_", "GUILD_ROLE_", "GUILD_UPDATE", "GUILD_MEMBER_", "STAGE_INSTANCE_")
_KEPT_FIELDS = ("id", "unavailable", "owner_id", "member_count")


class Membership:
    """Read from the raw events: discord.py's cache keeps a server that was left between two logins."""

    def __init__(self, parsers: MutableMapping[str, Parser]) -> None:
        self.servers: set[int] = set()
        self.changed = asyncio.Event()
        self._shards_heard: set[int] = set()
        self._shard_count = 1
        self._theirs = dict(parsers)
        parsers.update({name: lambda _data: None for name in parsers if name.startswith(_UNUSED_EVENTS)})
        parsers.update(READY=self._ready, GUILD_CREATE=self._joined, GUILD_DELETE=self._left)

    @property
    def is_complete(self) -> bool:
        return len(self._shards_heard) == self._shard_count

    def _ready(self, data: Any) -> None:
        """It lists every server of one shard, those in an outage too."""
        shard, self._shard_count = data["shard"]
        self.servers = {each for each in self.servers if (each >> 22) % self._shard_count != shard}
        self.servers.update(int(each["id"]) for each in data["guilds"])
        self._shards_heard.add(shard)
        self.changed.set()
        self._theirs["READY"](data)

    def _joined(self, data: Any) -> None:
        if int(data["id"]) not in self.servers:
            self.servers.add(int(data["id"]))
            self.changed.set()
        self._theirs["GUILD_CREATE"]({name: data[name] for name in _KEPT_FIELDS if name in data})

    def _left(self, data: Any) -> None:
        if not data.get("unavailable"):  # with it, this is an outage
            self.servers.discard(int(data["id"]))
            self.changed.set()
        self._theirs["GUILD_DELETE"](data)
