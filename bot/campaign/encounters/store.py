"""A campaign's log of encounters, as it is stored. Only its GMs read it: players have what the journal revealed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from msgspec import Meta

from bot.campaign.audience import Viewer
from bot.campaign.clock.units import Count, Minute
from bot.campaign.journal.store import LONGEST_ENTRY, MOST_LOGGED, JournalEntry
from bot.campaign.things.kind import StoredName
from bot.campaign.zones.kind import MOST_EXTRAS, ZoneName
from bot.markdown import shortened, without_secrets
from bot.storage.records import decoded, encoded
from bot.storage.transaction import Transaction
from bot.tables.lookup import LONGEST_LOOKUP

LONGEST_EXTRA = 120
UNDESCRIBED = "An encounter"

_Text = Annotated[str, Meta(max_length=LONGEST_LOOKUP)]
_Extra = Annotated[str, Meta(max_length=LONGEST_EXTRA)]


@dataclass(frozen=True)
class Encounter:
    number: Count
    minute: Minute
    zone: ZoneName
    text: _Text
    # By table, what was rolled with it.
    extras: Annotated[dict[StoredName, _Extra], Meta(max_length=MOST_EXTRAS)] = field(default_factory=dict)
    # For each of those texts that holds a secret of the world, what the party's other GMs read.
    for_party: Annotated[dict[_Text, _Text], Meta(max_length=MOST_EXTRAS + 1)] = field(default_factory=dict)

    @property
    def as_revealed(self) -> JournalEntry:
        text = shortened(without_secrets(self.text), LONGEST_ENTRY) or UNDESCRIBED
        return JournalEntry("reveal", self.number, self.minute, text, is_public=True)


class EncounterLog:
    def __init__(self, transaction: Transaction, campaign_id: int, world_id: int, viewer: Viewer) -> None:
        self._transaction, self._campaign, self._world, self._viewer = (
            transaction,
            campaign_id,
            world_id,
            viewer,
        )

    def put(self, encounters: Sequence[Encounter]) -> None:
        """Each replaces any of its number, and the oldest make way."""
        if not encounters:
            return
        rows = [
            (
                met.number,
                met.minute,
                met.zone,
                met.text,
                encoded(met.extras),
                self._world,
                encoded(met.for_party),
            )
            for met in encounters
        ]
        sql = "REPLACE INTO campaign_encounters VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        self._transaction.run_many(sql, [(self._campaign, *row) for row in rows])
        self._drop("<=", encounters[-1].number - MOST_LOGGED)

    def latest(self, count: int = MOST_LOGGED) -> list[Encounter]:
        """The last few encounters, the oldest first."""
        sql = "SELECT * FROM campaign_encounters WHERE campaign_id = ? AND ? ORDER BY number DESC LIMIT ?"
        rows, log = self._transaction.rows(sql, self._campaign, self._viewer.is_gm, count), []
        for _, number, minute, zone, text, extras, world, for_party in reversed(rows):
            party_texts = decoded(for_party, dict[str, str]) if world else {}
            met = Encounter(number, minute, zone, text, decoded(extras, dict[str, str]), party_texts)
            log.append(self.seen(met, world))
        return log

    def seen(self, met: Encounter, world: int | None = None) -> Encounter:
        """As the viewer may read it. With no `world`, it is one that has just been rolled."""
        if not met.for_party or self._viewer.knows(world or self._world):
            return met
        extras = {name: met.for_party.get(text, text) for name, text in met.extras.items()}
        return replace(
            met, text=met.for_party.get(met.text, met.text) or UNDESCRIBED, extras=extras, for_party={}
        )

    def drop_after(self, number: int) -> None:
        self._drop(">", number)

    def _drop(self, comparison: str, number: int) -> None:
        sql = f"DELETE FROM campaign_encounters WHERE campaign_id = ? AND number {comparison} ?"
        self._transaction.run(sql, self._campaign, number)
