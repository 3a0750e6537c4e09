"""A campaign's own zones, laid over its world's and the starter ones of data/."""

import functools
import tomllib

from bot.bundled import DATA
from bot.campaign.calendar.sky import Sky
from bot.campaign.clock.journey import Zone
from bot.campaign.encounters.rates import read_rate
from bot.context import Visit
from bot.markdown import quoted
from bot.reading.names import name_key, unknown
from bot.reply import Button, Refusal
from bot.storage.deleted import keep_deleted
from bot.storage.records import decoded, encoded

MOST_ZONES = 200


@functools.cache
def starter_zones() -> dict[str, Zone]:
    zones = {}
    for name, entry in tomllib.loads((DATA / "zones.toml").read_text("utf-8")).items():
        day, night = (entry.get(key) and read_rate(entry[key], None, Sky()) for key in ("rate", "night_rate"))
        zones[name] = Zone(
            name, day, night, name, climate=entry.get("climate"), underground=entry.get("underground")
        )
    return zones


class ZoneStore:
    def __init__(self, visit: Visit, campaign_id: int, world_id: int) -> None:
        self._transaction, self._server = visit.transaction, visit.place.server
        self._campaign, self._world = campaign_id, world_id

    def own(self) -> dict[str, Zone]:
        return self._of(self._campaign)

    def of_world(self) -> dict[str, Zone]:
        """Those for which it has none of its own."""
        own = self.own() if self._world else {}
        return {key: zone for key, zone in self._of(self._world).items() if key not in own}

    def every(self) -> dict[str, Zone]:
        zones = self.own() | self.of_world()
        return zones | {key: zone for key, zone in starter_zones().items() if key not in zones}

    def get(self, name: str) -> Zone:
        zones = self.every()
        if zone := zones.get(name_key(name)):
            return zone
        raise unknown("zone", name, [zone.name for zone in zones.values()], "/zone list")

    def put(self, zone: Zone) -> None:
        sql = "REPLACE INTO campaign_zones VALUES (?, ?, ?)"
        self._transaction.run(sql, self._campaign, name_key(zone.name), encoded(zone))
        sql = "SELECT 1 FROM campaign_zones WHERE campaign_id = ? LIMIT 1 OFFSET ?"
        if self._transaction.row(sql, self._campaign, MOST_ZONES):
            raise Refusal(f"A campaign can have {MOST_ZONES} zones. Remove one first.", "/zone list")

    def remove(self, zone: Zone) -> Button:
        if content := self.drop(zone):
            return keep_deleted(
                self._transaction, self._server, "zone", zone.name, content, campaign=self._campaign
            )
        if name_key(zone.name) in self.of_world():
            raise Refusal(f"{quoted(zone.name)} is the world's. Its GMs can use `/world remove`.")
        raise Refusal(
            f"{quoted(zone.name)} is a starter zone. It stays, but your own of that name replaces it."
        )

    def drop(self, zone: Zone) -> str | None:
        """Returns it as it was stored."""
        sql = "DELETE FROM campaign_zones WHERE campaign_id = ? AND name_key = ? RETURNING zone"
        content: str | None = self._transaction.value(sql, self._campaign, name_key(zone.name))
        return content

    def move_all(self, world_id: int) -> int:
        self._copy(self._campaign, world_id)
        return self._transaction.run("DELETE FROM campaign_zones WHERE campaign_id = ?", self._campaign)

    def copy_world(self) -> None:
        self._copy(self._world, self._campaign)

    def drop_copies(self) -> None:
        worlds = "SELECT name_key, zone FROM campaign_zones WHERE campaign_id = ?"
        sql = f"DELETE FROM campaign_zones WHERE campaign_id = ? AND (name_key, zone) IN ({worlds})"
        self._transaction.run(sql, self._campaign, self._world)

    def _copy(self, source: int, target: int) -> None:
        sql = "INSERT OR IGNORE INTO campaign_zones SELECT ?, name_key, zone FROM campaign_zones WHERE campaign_id = ?"
        self._transaction.run(sql, target, source)

    def _of(self, owner: int) -> dict[str, Zone]:
        sql = "SELECT name_key, zone FROM campaign_zones WHERE campaign_id = ? ORDER BY name_key"
        return {key: decoded(zone, Zone) for key, zone in self._transaction.rows(sql, owner)} if owner else {}
