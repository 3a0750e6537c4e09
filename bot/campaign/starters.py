"""The zones and tables of data/, which every campaign has until it makes its own of the same name."""

import functools
import tomllib

from bot.bundled import DATA
from bot.campaign.journey import Zone
from bot.campaign.reading.rates import read_rate
from bot.campaign.units import Calendar
from bot.tables.reading.sources import read_table_text
from bot.tables.table import RandomTable, build_table


@functools.cache
def starter_tables() -> dict[str, RandomTable]:
    read = {
        path.stem: read_table_text(path.read_text("utf-8"), None)
        for path in sorted(DATA.glob("tables/*.txt"))
    }
    return {name: build_table(name, table.entries, table.die) for name, table in read.items()}


@functools.cache
def starter_zones() -> dict[str, Zone]:
    zones = {}
    for name, entry in tomllib.loads((DATA / "zones.toml").read_text("utf-8")).items():
        day, night = (
            entry.get(key) and read_rate(entry[key], None, Calendar()) for key in ("rate", "night_rate")
        )
        zones[name] = Zone(name, day, night, table=name)
    return zones
