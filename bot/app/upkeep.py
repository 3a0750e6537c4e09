"""What a serving bot does unasked: report its health, follow removals, and delete what has expired."""

import asyncio
import contextlib
import logging
import math
import time
from collections import Counter
from collections.abc import AsyncIterator
from functools import partial

from bot.app.health import BEAT_SECONDS, HEALTHY, HealthFile
from bot.frontends.discord_app.client import Client
from bot.privacy import retention
from bot.storage.files import StorageError

log = logging.getLogger(__name__)

_TIDY_SECONDS = 60 * 60
_SERVERS_AT_ONCE = 1000


class Upkeep:
    def __init__(self, client: Client, health: HealthFile) -> None:
        self._client, self._health = client, health
        self._database = client.services.database
        self._has_compared = False
        self._tidied_at = -math.inf

    @property
    def _application(self) -> str:
        return str(self._client.application_id)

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
        if not self._client.membership.is_complete:
            return "not connected to Discord"
        try:
            await self._database.try_writing()
            await self._client.tidy_receipts()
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
        membership, is_first = self._client.membership, not self._has_compared
        if is_first:
            await self._find_removals_while_stopped()
        if not (is_first or membership.unrecorded):
            return
        while servers := [
            membership.unrecorded.pop() for _ in range(min(_SERVERS_AT_ONCE, len(membership.unrecorded)))
        ]:
            present, absent = (
                [each for each in servers if each in membership],
                [each for each in servers if each not in membership],
            )
            try:
                removed = await self._database.write(
                    partial(
                        retention.record_servers,
                        application=self._application,
                        present=present,
                        absent=absent,
                    )
                )
            except StorageError:
                membership.unrecorded.update(servers)
                raise
            for server in removed:
                log.info(
                    "Removed from server %s: its data goes in %d days", server, retention.DAYS_AFTER_REMOVAL
                )
        with self._database.reader.snapshot() as transaction:
            self._client.deletion_times = retention.deletion_times(transaction)
        self._has_compared = True

    async def _find_removals_while_stopped(self) -> None:
        membership = self._client.membership
        here, gone = Counter[str | None](), Counter[str | None]()  # by application
        async for server, application in self._installed():
            is_here = server in membership
            (here if is_here else gone)[application] += 1
            if is_here and application == self._application:
                membership.unrecorded.discard(server)
            else:
                membership.unrecorded.add(server)
        # An older database does not say whose it is. It is this application's if that is in most of its servers.
        if here[None] > gone[None]:
            await self._database.write_in_slices(partial(retention.adopting, application=self._application))
            del gone[None]
        if others := gone.total() - gone[self._application]:
            log.warning(
                "Servers that another application was in, whose data stays: %d. Is the token right?", others
            )

    async def _installed(self) -> AsyncIterator[tuple[int, str | None]]:
        after = ""
        while True:
            with self._database.reader.snapshot() as transaction:
                page = retention.installed_after(transaction, after, _SERVERS_AT_ONCE)
            if not page:
                return
            for server, application in page.items():
                yield int(server), application
            after = max(page)
            await asyncio.sleep(0)

    async def _tidy(self) -> None:
        for server, due in list(self._client.deletion_times.items()):
            if due <= time.time() and int(server) not in self._client.membership:
                await self._database.write_in_slices(partial(retention.erasing_server, server=server))
                del self._client.deletion_times[server]
                log.info("Deleted the data of server %s", server)
        await self._database.write_in_slices(retention.dropping_expired)
        await self._database.fold_log()
        if outcomes := self._client.outcomes:
            log.info(
                "In the last hour: %s",
                ", ".join(f"{count:,} {each}" for each, count in outcomes.most_common()),
            )
            outcomes.clear()
        self._tidied_at = time.monotonic()
