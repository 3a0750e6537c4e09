"""A campaign's own zones, laid over the starter ones of data/."""

import functools
import tomllib

from bot.bundled import DATA
from bot.campaign.journey import Zone
from bot.campaign.reading.rates import read_rate
from bot.campaign.units import Calendar
from bot.markdown import quoted
from bot.reading.names import name_key, unknown
from bot.reply import Refusal
from bot.storage.database import Transaction
from bot.storage.records import decoded, encoded

MOST_ZONES = 200


@functools.cache
def starter_zones() -> dict[str, Zone]:
    zones = {}
    for name, entry in tomllib.loads((DATA / "zones.toml").read_text("utf-8")).items():
        day, night = (
            entry.get(key) and read_rate(entry[key], None, Calendar()) for key in ("rate", "night_rate")
        )
        zones[name] = Zone(name, day, night, table=name)
    return zones


class ZoneStore:
    def __init__(self, transaction: Transaction, campaign_id: int) -> None:
        self._transaction, self._campaign = transaction, campaign_id

    async def own(self) -> dict[str, Zone]:
        sql = "SELECT name_key, zone FROM campaign_zones WHERE campaign_id = ? ORDER BY name_key"
        return {key: decoded(zone, Zone) for key, zone in await self._transaction.rows(sql, self._campaign)}

    async def every(self) -> dict[str, Zone]:
        own = await self.own()
        return own | {key: zone for key, zone in starter_zones().items() if key not in own}

    async def get(self, name: str) -> Zone:
        zones = await self.every()
        if zone := zones.get(name_key(name)):
            return zone
        raise unknown("zone", name, [zone.name for zone in zones.values()], "/zone list")

    async def put(self, zone: Zone) -> None:
        sql = "REPLACE INTO campaign_zones VALUES (?, ?, ?)"
        await self._transaction.run(sql, self._campaign, name_key(zone.name), encoded(zone))
        sql = "SELECT 1 FROM campaign_zones WHERE campaign_id = ? LIMIT 1 OFFSET ?"
        if await self._transaction.row(sql, self._campaign, MOST_ZONES):
            raise Refusal(f"A campaign can have {MOST_ZONES} zones. Remove one first.", "/zone list")

    async def remove(self, zone: Zone) -> None:
        sql = "DELETE FROM campaign_zones WHERE campaign_id = ? AND name_key = ? RETURNING 1"
        if not await self._transaction.rows(sql, self._campaign, name_key(zone.name)):
            raise Refusal(
                f"{quoted(zone.name)} is a starter zone. It stays, but your own of that name replaces it."
            )
