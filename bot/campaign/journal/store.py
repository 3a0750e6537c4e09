"""A campaign's journal, as it is stored, and as one viewer may read it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from bot.campaign.audience import Viewer
from bot.campaign.clock.units import Count, Minute
from bot.markdown import without_secrets
from bot.reply import Refusal
from bot.storage.transaction import Transaction

MOST_LOGGED = 10_000  # encounters, and as many events
MOST_NOTES, LONGEST_NOTE = 2000, 1000
LONGEST_ENTRY = 1800

# A "reveal" is what the players were told of an encounter, and a "notice" of a secret event. Either is empty
# if a later one's words stand for it. The one "recap" marks where the next recap starts.
EntryKind = Literal["note", "event", "notice", "reveal", "outcome", "recap"]


@dataclass(frozen=True)
class JournalEntry:
    kind: EntryKind
    number: Count  # among its kind; else that of the encounter or event that it is about
    minute: Minute
    text: Annotated[str, Meta(max_length=LONGEST_ENTRY)]
    is_public: bool
    is_worlds: bool = False  # whether its secrets are the world's


class JournalStore:
    def __init__(self, transaction: Transaction, campaign_id: int, world_id: int, viewer: Viewer) -> None:
        self._transaction, self._campaign, self._world, self._viewer = (
            transaction,
            campaign_id,
            world_id,
            viewer,
        )

    def put(self, entries: Sequence[JournalEntry]) -> None:
        """Each replaces any of the same kind and number."""
        rows = [
            (
                entry.kind,
                entry.number,
                entry.minute,
                entry.text,
                entry.is_public,
                self._world if entry.is_worlds else 0,
            )
            for entry in entries
        ]
        sql = "REPLACE INTO campaign_journal VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        self._transaction.run_many(sql, [(self._campaign, *row) for row in rows])

    def new_note(self, minute: int, text: str, *, is_public: bool) -> JournalEntry:
        """A note with the next number. It is not stored yet."""
        sql = "SELECT count(*), max(number) FROM campaign_journal WHERE campaign_id = ? AND kind = 'note'"
        ((count, last),) = self._transaction.rows(sql, self._campaign)
        if count >= MOST_NOTES:
            raise Refusal(f"A journal holds {MOST_NOTES:,} notes. Remove one first.", "/journal show")
        return JournalEntry("note", (last or 0) + 1, minute, text, is_public)

    def find(self, kind: EntryKind, number: int) -> JournalEntry | None:
        return next(iter(self._entries("kind = ?4 AND number = ?5", kind, number)), None)

    def latest(self, count: int = -1) -> list[JournalEntry]:
        """In the order written. With no count, all of them."""
        return self._entries("true ORDER BY id DESC LIMIT ?4", count)[::-1]

    def last_of(self, kind: EntryKind, count: int = -1) -> list[JournalEntry]:
        """Those with the highest numbers, in their order."""
        return self._entries("kind = ?4 ORDER BY number DESC LIMIT ?5", kind, count)[::-1]

    def about_encounters_after(self, number: int) -> list[JournalEntry]:
        return self._entries(
            "kind IN ('reveal', 'outcome') AND number > ?4 AND text != '' ORDER BY number", number
        )

    def since_recap(self) -> tuple[int | None, list[JournalEntry]]:
        """The minute of the last recap, if there was one, and what has been written since."""
        sql = "SELECT id, minute FROM campaign_journal WHERE campaign_id = ? AND kind = 'recap'"
        last, minute = self._transaction.row(sql, self._campaign) or (0, None)
        return minute, self._entries("id > ?4 ORDER BY id", last)

    def take_back(self, kind: EntryKind, first: int, last: int) -> None:
        sql = "UPDATE campaign_journal SET is_public = 0 WHERE campaign_id = ? AND kind = ? AND number BETWEEN ? AND ?"
        self._transaction.run(sql, self._campaign, kind, first, last)

    def remove(self, entry: JournalEntry) -> None:
        self._delete("kind = ? AND number = ?", entry.kind, entry.number)

    def drop_after(self, encounters_met: int, events_met: int) -> None:
        self._drop(">", encounters_met, events_met)

    def drop_oldest(self, encounters_met: int, events_met: int) -> None:
        if max(encounters_met, events_met) > MOST_LOGGED:
            self._drop("<=", encounters_met - MOST_LOGGED, events_met - MOST_LOGGED)

    def _drop(self, comparison: str, encounter: int, event: int) -> None:
        self._delete(f"kind IN ('reveal', 'outcome') AND number {comparison} ?", encounter)
        self._delete(f"kind IN ('event', 'notice') AND number {comparison} ?", event)

    def _delete(self, where: str, *values: object) -> None:
        self._transaction.run(
            f"DELETE FROM campaign_journal WHERE campaign_id = ? AND {where}", self._campaign, *values
        )

    def _entries(self, where: str, *values: object) -> list[JournalEntry]:
        """`where` numbers its values from 4."""
        seen = "campaign_id = ?1 AND (is_public OR CASE WHEN world_id THEN world_id = ?3 ELSE ?2 END)"
        sql = f"SELECT kind, number, minute, text, is_public, world_id FROM campaign_journal WHERE {seen} AND {where}"
        entries = []
        for kind, number, minute, text, is_public, world in self._transaction.rows(
            sql, self._campaign, *self._viewer, *values
        ):
            if self._viewer.knows(world):
                entries.append(JournalEntry(kind, number, minute, text, bool(is_public), bool(world)))
            elif told := without_secrets(text):
                entries.append(JournalEntry(kind, number, minute, told, is_public=True))
        return entries
