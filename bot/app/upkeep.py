"""What a serving bot does unasked: report its health, follow removals, and delete what has expired."""

import asyncio
import contextlib
import logging
import math
import time

from bot.app.health import BEAT_SECONDS, HEALTHY, HealthFile
from bot.frontends.discord_app.client import Client
from bot.privacy import retention
from bot.storage.files import StorageError

log = logging.getLogger(__name__)

_TIDY_SECONDS = 60 * 60


class Upkeep:
    def __init__(self, client: Client, health: HealthFile) -> None:
        self._client, self._health = client, health
        self._database = client.services.database
        self._recorded: set[int] | None = None
        self._tidied_at = -math.inf

    async def run(self) -> None:
        changed, state = self._client.membership.changed, "starting"
        while True:
            self._health.write(state)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(BEAT_SECONDS):
                    await changed.wait()
            changed.clear()
            before, state = state, await self._beat()
            if state != before:
                log.log(logging.INFO if state == HEALTHY else logging.WARNING, "Health: %s", state)

    async def _beat(self) -> str:
        # Offline, the bot cannot know that it has been invited back, so it deletes nothing.
        if self._client.offline_shards or not self._client.membership.is_complete:
            return "not connected to Discord"
        try:
            await self._database.try_writing()
            await self._record_servers()
            if time.monotonic() - self._tidied_at >= _TIDY_SECONDS:
                await self._tidy()
        except StorageError as error:
            return f"cannot use the database: {error}"
        except Exception:
            log.exception("Upkeep failed")
            return "upkeep failed: see the log"
        return HEALTHY

    async def _record_servers(self) -> None:
        if (present := set(self._client.membership.servers)) == self._recorded:
            return
        async with self._database.transaction() as transaction:
            for server in await retention.reconcile(transaction, map(str, present)):
                log.info(
                    "Removed from server %s: its data goes in %d days", server, retention.DAYS_AFTER_REMOVAL
                )
            self._client.deletion_times = await retention.deletion_times(transaction)
        self._recorded = present

    async def _tidy(self) -> None:
        for server, due in list(self._client.deletion_times.items()):
            if due <= time.time() and int(server) not in self._client.membership.servers:
                # One transaction each, so that commands get their turn.
                async with self._database.transaction() as transaction:
                    await retention.erase_server(transaction, server)
                del self._client.deletion_times[server]
                log.info("Deleted the data of server %s", server)
        async with self._database.transaction() as transaction:
            await retention.drop_expired(transaction)
        await self._database.fold_log()
        if outcomes := self._client.outcomes:
            log.info(
                "In the last hour: %s",
                ", ".join(f"{count:,} {each}" for each, count in outcomes.most_common()),
            )
            outcomes.clear()
        self._tidied_at = time.monotonic()
