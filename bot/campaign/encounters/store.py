"""A campaign's log of encounters, as it is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.campaign.journal.store import LONGEST_ENTRY, MOST_LOGGED, JournalEntry
from bot.markdown import shortened
from bot.storage.records import decoded, encoded
from bot.storage.transaction import Transaction


@dataclass(frozen=True)
class Encounter:
    number: int
    minute: int
    zone: str
    text: str
    extras: dict[str, str] = field(default_factory=dict)  # by table, what was rolled with it

    @property
    def as_revealed(self) -> JournalEntry:
        return JournalEntry(
            "reveal", self.number, self.minute, shortened(self.text, LONGEST_ENTRY), is_public=True
        )


class EncounterStore:
    def __init__(self, transaction: Transaction, campaign_id: int) -> None:
        self._transaction, self._campaign = transaction, campaign_id

    def put(self, met: Sequence[Encounter]) -> None:
        """Each replaces any of its number, and the oldest make way."""
        if met:
            rows = [
                (self._campaign, each.number, each.minute, each.zone, each.text, encoded(each.extras))
                for each in met
            ]
            self._transaction.run_many("REPLACE INTO campaign_encounters VALUES (?, ?, ?, ?, ?, ?)", rows)
            sql = "DELETE FROM campaign_encounters WHERE campaign_id = ? AND number <= ?"
            self._transaction.run(sql, self._campaign, met[-1].number - MOST_LOGGED)

    def latest(self, count: int = MOST_LOGGED) -> list[Encounter]:
        """Oldest first."""
        sql = "SELECT * FROM campaign_encounters WHERE campaign_id = ? ORDER BY number DESC LIMIT ?"
        return [
            Encounter(number, minute, zone, text, decoded(extras, dict[str, str]))
            for _, number, minute, zone, text, extras in reversed(
                self._transaction.rows(sql, self._campaign, count)
            )
        ]

    def drop_after(self, number: int) -> None:
        self._transaction.run(
            "DELETE FROM campaign_encounters WHERE campaign_id = ? AND number > ?", self._campaign, number
        )
