"""A campaign's journal, as it is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bot.reply import Refusal
from bot.storage.transaction import Transaction

MOST_LOGGED = 10_000  # encounters, and as many events
MOST_NOTES, LONGEST_NOTE = 2000, 1000
LONGEST_ENTRY = 1800
_EVENTS_AT_ONCE = 10

# A "reveal" is what the players were told of an encounter, and a "notice" of a secret event. Either is empty
# if a later one's words stand for it. The one "recap" marks where the next recap starts.
EntryKind = Literal["note", "event", "notice", "reveal", "outcome", "recap"]


@dataclass(frozen=True)
class JournalEntry:
    kind: EntryKind
    number: int  # among its kind; else that of the encounter or event that it is about
    minute: int
    text: str
    is_public: bool


class JournalStore:
    def __init__(self, transaction: Transaction, campaign_id: int) -> None:
        self._transaction, self._campaign = transaction, campaign_id

    def put(self, entries: Sequence[JournalEntry]) -> None:
        """Each replaces any of the same kind and number."""
        rows = [
            (self._campaign, each.kind, each.number, each.minute, each.text, each.is_public)
            for each in entries
        ]
        self._transaction.run_many("REPLACE INTO campaign_journal VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)

    def new_note(self, minute: int, text: str, *, is_public: bool) -> JournalEntry:
        """With the next number. It is not stored yet."""
        sql = "SELECT count(*), max(number) FROM campaign_journal WHERE campaign_id = ? AND kind = 'note'"
        ((count, last),) = self._transaction.rows(sql, self._campaign)
        if count >= MOST_NOTES:
            raise Refusal(f"A journal holds {MOST_NOTES:,} notes. Remove one first.", "/journal show")
        return JournalEntry("note", (last or 0) + 1, minute, text, is_public)

    def find(self, kind: EntryKind, number: int) -> JournalEntry | None:
        return next(iter(self._entries("kind = ? AND number = ?", kind, number)), None)

    def remove(self, entry: JournalEntry) -> None:
        self._delete("kind = ? AND number = ?", entry.kind, entry.number)

    def latest(self, count: int = -1, *, only_public: bool = False) -> list[JournalEntry]:
        """In the order written. With no count, all of them."""
        return self._entries("is_public >= ? ORDER BY id DESC LIMIT ?", only_public, count)[::-1]

    def last_events(self) -> list[JournalEntry]:
        return self._entries("kind = 'event' ORDER BY number DESC LIMIT ?", _EVENTS_AT_ONCE)[::-1]

    def about_encounters_after(self, number: int) -> list[JournalEntry]:
        return self._entries(
            "kind IN ('reveal', 'outcome') AND number > ? AND text != '' ORDER BY number", number
        )

    def since_recap(self) -> list[JournalEntry]:
        """The public ones."""
        last = "SELECT id FROM campaign_journal WHERE campaign_id = ?1 AND kind = 'recap'"
        return self._entries(f"is_public AND id > coalesce(({last}), 0) ORDER BY id")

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
        sql = f"SELECT kind, number, minute, text, is_public FROM campaign_journal WHERE campaign_id = ?1 AND {where}"
        rows = self._transaction.rows(sql, self._campaign, *values)
        return [
            JournalEntry(kind, number, minute, text, bool(public))
            for kind, number, minute, text, public in rows
        ]
