"""A channel's campaign as it is stored: its state and its GMs, and the way to all else that it owns."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

from bot.campaign.clock.history import HistoryStore, Step
from bot.campaign.clock.journey import Journey, PausedTrip, WorldView, Zone
from bot.campaign.clock.schedule import Fixtures
from bot.campaign.clock.wording import plain_moment
from bot.campaign.encounters.store import Encounter, EncounterStore
from bot.campaign.journal.store import JournalStore
from bot.campaign.zones.kind import ZoneStore
from bot.context import Place, Visit
from bot.markdown import escaped, quoted
from bot.reading.names import name_key
from bot.render.text import listed
from bot.reply import Button, Refusal
from bot.storage.deleted import keep_deleted, unhide
from bot.storage.records import decoded, encoded
from bot.storage.transaction import StoredRow, Transaction
from bot.tables.store import TableStore, WorldTables

MOST_GMS = 10
# Takes a server, a channel and its parent.
IN_PLACE = "server = ?1 AND channel IN (?2, ?3) ORDER BY channel = ?2 DESC LIMIT 1"


@dataclass
class Campaign:
    """It lives no longer than its transaction. With an id of 0, it is a blank one that is not stored."""

    visit: Visit
    id: int
    channel: str
    journey: Journey
    gms: dict[str, str]  # user id → name
    revision: int = 0  # of its journey
    edits: int = 0  # of its zones and tables
    name: str = ""  # a world's, or a party's within its world
    world: "Campaign | None" = None  # a world is stored as a campaign that nobody plays

    @property
    def stamp(self) -> str:
        return f"{self.id}.{self.revision}"

    @property
    def version(self) -> str:
        """A stamp that any change at all makes stale."""
        own = f"{self.stamp}.{self.edits}"
        return f"{own}.w{self.world.version}" if self.world else own

    @property
    def clock_stamp(self) -> str:
        """One that lasts until time moves."""
        return f"{self.id}.c{self.journey.now}.{self.journey.encounters_met}"

    def trip_stamp(self, trip: PausedTrip) -> str:
        """One that lasts while the trip is paused."""
        return f"{self.id}.t{trip.mark}"

    def encounter_stamp(self, met: Encounter) -> str:
        """One that lasts until the next encounter."""
        return f"{self.id}.e{met.number}.{zlib.crc32(f'{met.minute} {met.text}'.encode()):x}"

    def is_current(self, stamp: str) -> bool:
        if stamp in (
            "",
            self.stamp,
            self.version,
            self.clock_stamp,
            *map(self.trip_stamp, self.journey.trips),
        ):
            return True
        return stamp in map(self.encounter_stamp, self.log.latest(1))

    @property
    def is_run_by_asker(self) -> bool:
        return self.visit.user.id in self.gms

    @cached_property
    def is_cramped(self) -> bool:
        """Whether it must play on without storing more."""
        return self.visit.quota.is_exhausted(self.visit.transaction)

    @property
    def gm_names(self) -> str:
        return listed(map(escaped, self.gms.values())) if self.gms else "nobody"

    @property
    def zones(self) -> ZoneStore:
        return ZoneStore(self.visit, self.id, self.world.id if self.world else 0)

    @property
    def tables(self) -> TableStore:
        world = WorldTables(self.world.id, self.world.is_run_by_asker) if self.world else WorldTables()
        return TableStore(
            self.visit, self.id, self._used_by, world, is_gm=not self.id or self.is_run_by_asker
        )

    @property
    def journal(self) -> JournalStore:
        return JournalStore(self.visit.transaction, self.id)

    @property
    def log(self) -> EncounterStore:
        return EncounterStore(self.visit.transaction, self.id)

    @property
    def history(self) -> HistoryStore:
        return HistoryStore(self.visit.transaction, self.id)

    def _used_by(self, table: str) -> list[str]:
        def uses(zone: Zone | None) -> bool:
            return zone is not None and name_key(table) in map(name_key, zone.table_names)

        zones = [f"the zone {quoted(zone.name)}" for zone in self.zones.own().values() if uses(zone)]
        return zones or (["the party, until it enters another zone"] if uses(self.journey.zone) else [])

    def set_gms(self, gms: dict[str, str]) -> None:
        if not 1 <= len(gms) <= MOST_GMS:
            raise Refusal(f"A campaign has 1 to {MOST_GMS} GMs. To hand it over, add the new GM first.")
        self._run("DELETE FROM campaign_gms WHERE campaign_id = ?")
        rows = [(self.id, *gm) for gm in gms.items()]
        self.visit.transaction.run_many("INSERT INTO campaign_gms VALUES (?, ?, ?)", rows)
        self.gms = gms

    def delete(self) -> Button:
        transaction, server = self.visit.transaction, self.visit.place.server
        self._run("DELETE FROM campaign_clocks WHERE campaign_id = ?")
        name = plain_moment(self.journey.now, self.journey.sky)
        return keep_deleted(transaction, server, "campaign", name, self.channel, campaign=self.id)

    def take_channel(self, channel: str) -> None:
        """Come out of hiding. Its old buttons go stale."""
        unhide(self.visit.transaction, "campaigns", self.id, channel)
        self.put(self.journey)

    def save(self, journey: Journey, action: str) -> None:
        """`action` completes the sentence 'Undid …'."""
        if journey != self.journey:
            self.step_to(journey, action)

    def step_to(self, journey: Journey, action: str) -> None:
        step = Step(action, _bare(self.journey), journey.fixtures.reversal_to(self.journey.fixtures))
        self.history.add([step], may_grow=not self.is_cramped)
        self.put(journey)

    def drift_to(self, journey: Journey) -> None:
        """For time that has passed by itself: it is no step, and makes no button stale."""
        self._run("UPDATE campaigns SET state = ?2 WHERE id = ?1", encoded(_bare(journey)))
        self.journey = journey

    def restart_at(self, journey: Journey) -> None:
        """For fixtures that move to or from a world. Undo can no longer go back past the last change of any."""
        self.history.drop_up_to_last_reversal()
        self.put(journey)

    def put(self, journey: Journey) -> None:
        """With no step to undo it."""
        self._run(
            "UPDATE campaigns SET state = ?2, revision = revision + 1 WHERE id = ?1", encoded(_bare(journey))
        )
        if journey.fixtures != self.journey.fixtures:
            self._store_fixtures(journey.fixtures)
        self.revision, self.journey = self.revision + 1, journey

    def _store_fixtures(self, fixtures: Fixtures) -> None:
        self._run("UPDATE campaigns SET fixtures = ?2 WHERE id = ?1", encoded(fixtures))

    def _run(self, sql: str, *values: object) -> list[StoredRow]:
        """The campaign's id is the first value."""
        return self.visit.transaction.rows(sql, self.id, *values)


def find(visit: Visit, place: Place | None = None) -> Campaign:
    """The asker's, unless a place is given. A thread shares its channel's campaign, unless it has its own."""
    place = place or visit.place
    row = visit.transaction.row(
        f"SELECT * FROM campaigns WHERE {IN_PLACE}",
        *(place.server, place.channel, place.parent),
    )
    return _campaign(visit, row) if row else Campaign(visit, 0, place.parent or place.channel, Journey(), {})


def with_id(visit: Visit, campaign_id: int) -> Campaign:
    """Hidden or not."""
    if (row := visit.transaction.row("SELECT * FROM campaigns WHERE id = ?", campaign_id)) is None:
        raise Refusal("That campaign has just been erased.", "/campaign status")
    return _campaign(visit, row)


def is_gm(transaction: Transaction, campaign: int, user: str) -> bool:
    return bool(
        transaction.row("SELECT 1 FROM campaign_gms WHERE campaign_id = ? AND user = ?", campaign, user)
    )


def has_twin(campaign: Campaign) -> bool:
    """Whether another has the same dice, in this server or among the asker's."""
    seed, visit = "json_extract(state, '$.seed')", campaign.visit
    near = "SELECT id FROM campaigns WHERE server = ?2 UNION SELECT campaign_id FROM campaign_gms WHERE user = ?3"
    sql = f"SELECT 1 FROM campaigns WHERE id IN ({near}) AND id != ?1 AND purge_at IS NULL AND {seed} ="
    own = f"(SELECT {seed} FROM campaigns WHERE id = ?1)"
    return bool(visit.transaction.row(f"{sql} {own} LIMIT 1", campaign.id, visit.place.server, visit.user.id))


def begin(visit: Visit, channel: str, journey: Journey) -> Campaign:
    """With the asker as its GM."""
    sql = "INSERT INTO campaigns (server, channel, revision, state) VALUES (?, ?, 0, ?)"
    campaign_id = visit.transaction.insert(sql, visit.place.server, channel, encoded(_bare(journey)))
    campaign = Campaign(visit, campaign_id, channel, journey, {})
    campaign._store_fixtures(journey.fixtures)
    campaign.set_gms({visit.user.id: visit.user.name})
    visit.quota.check(visit.transaction)
    return campaign


def _bare(journey: Journey) -> Journey:
    return replace(journey, fixtures=Fixtures(), world=None)


def _campaign(visit: Visit, row: StoredRow) -> Campaign:
    sql = "SELECT user, user_name FROM campaign_gms WHERE campaign_id = ? ORDER BY rowid"
    gms = dict(map(tuple, visit.transaction.rows(sql, row["id"])))
    world = with_id(visit, row["world_id"]) if row["world_id"] else None
    view = WorldView(world.journey.fixtures, world.is_run_by_asker) if world else None
    journey = replace(decoded(row["state"], Journey), fixtures=decoded(row["fixtures"], Fixtures), world=view)
    return Campaign(
        visit, row["id"], row["channel"], journey, gms, row["revision"], row["edits"], row["name"], world
    )
