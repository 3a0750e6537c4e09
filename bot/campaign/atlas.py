"""A campaign's zones and tables, laid over the starter ones."""

from typing import TypeVar

from bot.campaign.journey import Zone
from bot.campaign.starters import starter_tables, starter_zones
from bot.campaign.store import Campaign
from bot.markdown import quoted
from bot.reading.names import LONGEST_NAME, name_key, suggestion
from bot.render.text import listed
from bot.reply import Refusal
from bot.storage.database import Transaction
from bot.storage.records import decoded, encoded
from bot.tables import lookup
from bot.tables.table import RandomTable

T = TypeVar("T")

MOST_ZONES = MOST_TABLES = 200
MOST_TABLE_CHARACTERS = 2_000_000  # over all of a campaign's tables, as stored


class Atlas:
    def __init__(self, transaction: Transaction, campaign: Campaign) -> None:
        self._transaction = transaction
        self._campaign = campaign

    async def own_zones(self) -> dict[str, Zone]:
        rows = await self._transaction.rows(
            "SELECT name_key, zone FROM campaign_zones WHERE campaign_id = ? ORDER BY name_key",
            self._campaign.id,
        )
        return {row["name_key"]: decoded(row["zone"], Zone) for row in rows}

    async def zones(self) -> dict[str, Zone]:
        return _over(await self.own_zones(), starter_zones())

    async def zone(self, name: str) -> Zone:
        zones = await self.zones()
        if zone := zones.get(name_key(name)):
            return zone
        raise _unknown("zone", name, [zone.name for zone in zones.values()])

    async def put_zone(self, zone: Zone) -> None:
        await self._transaction.run(
            "REPLACE INTO campaign_zones VALUES (?, ?, ?)",
            self._campaign.id,
            name_key(zone.name),
            encoded(zone),
        )
        (count,) = await self._total("SELECT count(*) FROM campaign_zones")
        if count > MOST_ZONES:
            raise Refusal(f"A campaign can have {MOST_ZONES} zones. Remove one first.", "/zone list")

    async def remove_zone(self, zone: Zone) -> None:
        await self._remove("campaign_zones", zone.name, "zone")

    async def own_tables(self) -> dict[str, RandomTable]:
        rows = await self._transaction.rows(
            "SELECT name_key, content FROM campaign_tables WHERE campaign_id = ? ORDER BY name_key",
            self._campaign.id,
        )
        return {row["name_key"]: decoded(row["content"], RandomTable) for row in rows}

    async def table_names(self) -> list[str]:
        rows = await self._transaction.rows(
            "SELECT name_key, name FROM campaign_tables WHERE campaign_id = ? ORDER BY name_key",
            self._campaign.id,
        )
        return list(_over(dict(map(tuple, rows)), {name: name for name in starter_tables()}).values())

    async def own_table(self, name: str) -> RandomTable | None:
        row = await self._transaction.row(
            "SELECT content FROM campaign_tables WHERE campaign_id = ? AND name_key = ?",
            self._campaign.id,
            name_key(name),
        )
        return decoded(row["content"], RandomTable) if row else None

    async def table(self, name: str) -> RandomTable:
        if table := await self.own_table(name) or starter_tables().get(name_key(name)):
            return table
        raise _unknown("table", name, await self.table_names())

    async def reachable(self, name: str) -> dict[str, RandomTable]:
        """That table, if there is one, and all that it can lead to."""
        known = set(map(name_key, await self.table_names()))
        tables: dict[str, RandomTable] = {}
        waiting = {name_key(name)} & known
        while waiting:
            key = waiting.pop()
            tables[key] = await self.table(key)
            waiting |= {other for _, other in lookup.references(tables[key])} & (known - tables.keys())
        return tables

    async def put_table(self, table: RandomTable) -> None:
        await self._transaction.run(
            "REPLACE INTO campaign_tables VALUES (?, ?, ?, ?)",
            *(self._campaign.id, name_key(table.name), table.name, encoded(table)),
        )
        count, size = await self._total("SELECT count(*), total(length(content)) FROM campaign_tables")
        if count > MOST_TABLES or size > MOST_TABLE_CHARACTERS:
            raise Refusal(
                f"A campaign can have {MOST_TABLES} tables, of {MOST_TABLE_CHARACTERS:,} characters in all."
                " Delete one first.",
                "/table list",
            )

    async def delete_table(self, table: RandomTable) -> None:
        key = name_key(table.name)
        zones = [*(await self.own_zones()).values(), *filter(None, [self._campaign.journey.zone])]
        users = {f"the zone {quoted(zone.name)}" for zone in zones if name_key(zone.table or "") == key}
        for other in (await self.own_tables()).values():
            if any(used == key for _, used in lookup.references(other)):
                users.add(f"the table {quoted(other.name)}")
        if users and key not in starter_tables():
            raise Refusal(f"{quoted(table.name)} is still used by {listed(sorted(users)[:5])}.", "/zone list")
        await self._remove("campaign_tables", table.name, "table")

    async def _remove(self, sql_table: str, name: str, kind: str) -> None:
        if not await self._transaction.rows(
            f"DELETE FROM {sql_table} WHERE campaign_id = ? AND name_key = ? RETURNING 1",
            self._campaign.id,
            name_key(name),
        ):
            raise Refusal(
                f"{quoted(name)} is a starter {kind}. It stays, but your own of that name replaces it."
            )

    async def _total(self, select: str) -> tuple[int, ...]:
        (row,) = await self._transaction.rows(f"{select} WHERE campaign_id = ?", self._campaign.id)
        return tuple(row)


def _over(own: dict[str, T], starters: dict[str, T]) -> dict[str, T]:
    return own | {key: each for key, each in starters.items() if key not in own}


def _unknown(kind: str, name: str, names: list[str]) -> Refusal:
    return Refusal(
        f"There is no {kind} {quoted(name, LONGEST_NAME)}.{suggestion(name, names)}", f"/{kind} list"
    )
