"""What an encounter is, by its zone's tables."""

import functools

from bot.campaign.clock.journey import Journey
from bot.campaign.encounters.store import LONGEST_EXTRA, UNDESCRIBED, Encounter
from bot.campaign.store import Campaign
from bot.campaign.tables.kind import TABLES
from bot.markdown import shortened
from bot.reading.names import name_key
from bot.tables import lookup
from bot.tables.table import RandomTable


class EncounterTables:
    """It rolls on the whole tables, so that the same road brings the same things whoever moves the clock."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self._worlds = campaign, set[str]()
        self._find = functools.cache(self._read)

    def encounter_at(self, journey: Journey) -> Encounter:
        zone, for_party = journey.zone, {}
        assert zone is not None

        def rolled(name: str | None, purpose: str, length: int) -> str:
            if not (table := self._find(name) if name else None):
                return ""
            dice = journey.dice_for(purpose)
            found = lookup.look_up(table, lookup.roll_die(table, dice), self._find, dice)
            whole, lent = (
                shortened(found.without_secrets_of(hidden), length) for hidden in ((), self._worlds)
            )
            if lent != whole:
                for_party[whole] = lent
            return whole

        table = zone.night_table if zone.night_table and journey.sky.is_night(journey.now) else zone.table
        text = rolled(table, "table", lookup.LONGEST_LOOKUP) or UNDESCRIBED
        extras = {name: rolled(name, f"extra {name_key(name)}", LONGEST_EXTRA) for name in zone.extras}
        extras = {name: extra for name, extra in extras.items() if extra}
        return Encounter(journey.encounters_met, journey.now, zone.name, text, extras, for_party)

    def _read(self, name: str) -> RandomTable | None:
        for thing in self._campaign.with_all_secrets.things.called(TABLES, name):
            if thing.owner == "world":
                self._worlds.add(thing.record.name)
            return thing.record
        return None
