"""The gateway: shards that identify, are dropped, and resume with what they missed."""

import asyncio
import collections
import contextlib
import itertools
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.standin import payloads


@dataclass
class Session:
    socket: web.WebSocketResponse | None = None
    sequence: itertools.count = field(default_factory=lambda: itertools.count(1))
    recent: collections.deque = field(default_factory=lambda: collections.deque(maxlen=50))


async def _close(socket, code):
    """It waits for the bot's own close frame. To hang up at once, as `close` does, can cost the bot the code."""
    await socket.send_frame(code.to_bytes(2), WSMsgType.CLOSE)


class Gateway:
    def __init__(self, guilds, shards):
        self.guilds, self.shards, self.in_outage = list(guilds), shards, set()
        self.identifies, self.resumes = [], 0
        self.fatal_code = None  # the answer to every identify
        self.ready, self.may_resume = asyncio.Event(), asyncio.Event()
        self.may_resume.set()
        self._sessions = {}

    def forget_sessions(self):
        self._sessions.clear()
        self.ready.clear()

    async def dispatch(self, name, data, guild=None):
        await self._send(self._sessions[self._shard_of(guild)], name, data)

    async def drop(self, code=4000, shards=None):
        """Events wait until `may_resume` is set. The resume replays all recent ones, delivered or not."""
        self.may_resume.clear()
        for session in map(self._sessions.get, shards or list(self._sessions)):
            socket, session.socket = session.socket, None
            await _close(socket, code)

    async def invalidate_sessions(self):
        """Each shard must identify again."""
        sessions = list(self._sessions.values())
        self.forget_sessions()
        for session in sessions:
            await session.socket.send_json({"op": 9, "d": False})

    async def handle(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        async for frame in socket:
            packet = frame.json()
            if packet["op"] == 1:
                await socket.send_json({"op": 11})
            elif packet["op"] == 2:
                await self._identify(
                    socket, packet["d"], payloads.gateway_url(f"{request.scheme}://{request.host}")
                )
            elif packet["op"] == 6:
                await self._resume(socket, self._sessions[int(packet["d"]["session_id"])])
        return socket

    async def _identify(self, socket, identity, url):
        self.identifies.append(identity)
        if self.fatal_code:
            await _close(socket, self.fatal_code)
            return
        shard, _ = identity["shard"]
        session = self._sessions[shard] = Session(socket)
        guilds = [each for each in self.guilds if self._shard_of(each) == shard]
        ready = {
            "v": 10,
            "user": payloads.user(payloads.APP, bot=True),
            "shard": identity["shard"],
            "guilds": [{"id": str(each), "unavailable": True} for each in guilds],
            "session_id": str(shard),
            "resume_gateway_url": url,
            "application": {"id": str(payloads.APP), "flags": 0},
        }
        await self._send(session, "READY", ready)
        for each in set(guilds) - self.in_outage:
            await self._send(session, "GUILD_CREATE", payloads.guild(each))
        session.recent.clear()
        if len(self._sessions) == self.shards:
            self.ready.set()

    async def _resume(self, socket, session):
        await self.may_resume.wait()
        self.resumes += 1
        for packet in list(session.recent):
            await socket.send_json(packet)
        session.socket = socket
        await self._send(session, "RESUMED", {})

    async def _send(self, session, name, data):
        session.recent.append({"op": 0, "t": name, "s": next(session.sequence), "d": data})
        if session.socket is not None:
            with contextlib.suppress(ConnectionError):  # the bot was killed
                await session.socket.send_json(session.recent[-1])

    def _shard_of(self, guild):
        return (int(guild or 0) >> 22) % self.shards
