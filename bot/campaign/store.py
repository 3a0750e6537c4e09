"""A channel's campaign as it is stored: its state, its GMs, its history and its log."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.campaign.journey import Journey
from bot.campaign.zone_store import ZoneStore
from bot.context import Context, Place
from bot.markdown import escaped
from bot.reading.names import name_key
from bot.render.text import listed
from bot.reply import Refusal
from bot.storage.database import StoredRow, Transaction
from bot.storage.records import decoded, encoded
from bot.tables.store import TableStore

UNDO_STEPS = 500
MOST_GMS = 10
MOST_LOGGED = 10_000


@dataclass(frozen=True)
class Step:
    action: str
    before: Journey


@dataclass(frozen=True)
class Encounter:
    number: int
    minute: int
    zone: str
    text: str


@dataclass
class Campaign:
    """It lives no longer than its transaction. With an id of 0, it is a blank one that is not stored."""

    transaction: Transaction
    id: int
    channel: str
    revision: int
    journey: Journey
    gms: dict[str, str]  # user id → name

    @property
    def stamp(self) -> str:
        return f"{self.id}.{self.revision}"

    @property
    def gm_names(self) -> str:
        return listed(map(escaped, self.gms.values())) if self.gms else "nobody"

    @property
    def zones(self) -> ZoneStore:
        return ZoneStore(self.transaction, self.id)

    @property
    def tables(self) -> TableStore:
        return TableStore(self.transaction, self.id)

    async def zones_using(self, table: str) -> list[str]:
        zones = [*(await self.zones.own()).values(), self.journey.zone]
        return [zone.name for zone in zones if zone and name_key(zone.table or "") == name_key(table)]

    async def set_gms(self, gms: dict[str, str]) -> None:
        if not 1 <= len(gms) <= MOST_GMS:
            raise Refusal(f"A campaign has 1 to {MOST_GMS} GMs. To hand it over, add the new GM first.")
        await self._run("DELETE FROM campaign_gms WHERE campaign_id = ?")
        rows = [(self.id, *gm) for gm in gms.items()]
        await self.transaction.run_many("INSERT INTO campaign_gms VALUES (?, ?, ?)", rows)
        self.gms = gms

    async def delete(self) -> None:
        await self._run("DELETE FROM campaigns WHERE id = ?")

    async def save(self, journey: Journey, action: str) -> None:
        """`action` completes the sentence 'Undid …'."""
        if journey != self.journey:
            await self.remember([Step(action, self.journey)])
            await self._update(journey)

    async def remember(self, steps: Sequence[Step]) -> None:
        await self.transaction.run_many(
            "INSERT INTO campaign_history (campaign_id, action, state) VALUES (?, ?, ?)",
            [(self.id, step.action, encoded(step.before)) for step in steps],
        )
        await self._run(
            "DELETE FROM campaign_history WHERE campaign_id = ?1 AND id <="
            " (SELECT id FROM campaign_history WHERE campaign_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
            UNDO_STEPS,
        )

    async def history(self, latest: int = UNDO_STEPS) -> list[Step]:
        """Oldest first."""
        sql = "SELECT action, state FROM campaign_history WHERE campaign_id = ? ORDER BY id DESC LIMIT ?"
        return [
            Step(action, decoded(state, Journey)) for action, state in reversed(await self._run(sql, latest))
        ]

    async def undo(self) -> Step:
        if not (steps := await self.history(1)):
            raise Refusal("There is nothing to undo.", "/campaign status")
        (step,) = steps
        await self._run(
            "DELETE FROM campaign_history WHERE id = (SELECT max(id) FROM campaign_history WHERE campaign_id = ?)"
        )
        await self._run(
            "DELETE FROM campaign_encounters WHERE campaign_id = ? AND number > ?", step.before.encounters_met
        )
        await self._update(step.before)
        return step

    async def record(self, met: Sequence[Encounter]) -> None:
        if met:
            rows = [(self.id, each.number, each.minute, each.zone, each.text) for each in met]
            await self.transaction.run_many("INSERT INTO campaign_encounters VALUES (?, ?, ?, ?, ?)", rows)
            sql = "DELETE FROM campaign_encounters WHERE campaign_id = ? AND number <= ?"
            await self._run(sql, met[-1].number - MOST_LOGGED)

    async def logged(self, latest: int = MOST_LOGGED) -> list[Encounter]:
        """Oldest first."""
        sql = "SELECT * FROM campaign_encounters WHERE campaign_id = ? ORDER BY number DESC LIMIT ?"
        return [Encounter(*row[1:]) for row in reversed(await self._run(sql, latest))]

    async def _update(self, journey: Journey) -> None:
        await self._run(
            "UPDATE campaigns SET state = ?2, revision = revision + 1 WHERE id = ?1", encoded(journey)
        )
        self.revision, self.journey = self.revision + 1, journey

    async def _run(self, sql: str, *values: object) -> list[StoredRow]:
        """The campaign's id is the first value."""
        return await self.transaction.rows(sql, self.id, *values)


async def find(transaction: Transaction, place: Place) -> Campaign:
    """A thread shares its channel's campaign, unless it has its own."""
    row = await transaction.row(
        "SELECT * FROM campaigns WHERE server = ?1 AND channel IN (?2, ?3) ORDER BY channel = ?2 DESC",
        *(place.server, place.channel, place.parent),
    )
    if row is None:
        return Campaign(transaction, 0, place.parent or place.channel, 0, Journey(), {})
    sql = "SELECT user, user_name FROM campaign_gms WHERE campaign_id = ? ORDER BY rowid"
    gms = dict(map(tuple, await transaction.rows(sql, row["id"])))
    return Campaign(
        transaction, row["id"], row["channel"], row["revision"], decoded(row["state"], Journey), gms
    )


async def begin(transaction: Transaction, ctx: Context, channel: str, journey: Journey) -> Campaign:
    """With the asker as its GM."""
    sql = "INSERT INTO campaigns (server, channel, revision, state) VALUES (?, ?, 0, ?)"
    campaign_id = await transaction.insert(sql, ctx.place.server, channel, encoded(journey))
    campaign = Campaign(transaction, campaign_id, channel, 0, journey, {})
    await campaign.set_gms({ctx.user.id: ctx.user.name})
    return campaign
