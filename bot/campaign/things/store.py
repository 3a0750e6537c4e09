"""The things of one campaign or world, as they are stored. Replies read them through `Things`, never from here."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from bot.budget import spend
from bot.campaign.things.kind import Kind, R
from bot.reply import Refusal
from bot.storage.records import decoded, encoded
from bot.storage.transaction import Transaction

ROOM_FOR_COPIES = 2  # times a kind's limit: a party that leaves its world keeps both its own and the world's

_DECODED_AT_ONCE = 100_000  # characters: one call is quicker, but holds up everything else
_OF_KIND = "campaign_things WHERE campaign_id = ?1 AND kind = ?2"


class Stored(NamedTuple):
    kind: str
    key: str
    name: str
    text: str


class ThingStore:
    def __init__(self, transaction: Transaction, owner: int) -> None:
        self._transaction, self.owner = transaction, owner

    def records(self, kind: Kind[R]) -> dict[str, R]:
        texts = self._transaction.mapping(
            f"SELECT key, record FROM {_OF_KIND} ORDER BY key", self.owner, kind.noun
        )
        if sum(map(len, texts.values())) > _DECODED_AT_ONCE:
            return {key: decoded(text, kind.record) for key, text in texts.items()}
        records = decoded(f"[{','.join(texts.values())}]", list[kind.record])  # type: ignore[name-defined]
        return dict(zip(texts, records, strict=True))

    def names(self, kind: Kind[Any]) -> dict[str, str]:
        """Their names, by key. No record is read, so it is quick however large they are."""
        sql = f"SELECT key, name FROM {_OF_KIND} ORDER BY key"
        return self._transaction.mapping(sql, self.owner, kind.noun)

    def text(self, kind: Kind[Any], key: str) -> str | None:
        sql = f"SELECT record FROM {_OF_KIND} AND key = ?3"
        text: str | None = self._transaction.value(sql, self.owner, kind.noun, key)
        return text

    def find(self, kind: Kind[R], key: str) -> R | None:
        text = self.text(kind, key)
        return None if text is None else decoded(text, kind.record)

    def write(self, kind: Kind[R], key: str, record: R | None) -> str | None:
        """Stores it, or with None removes it, with no step to undo that. Returns the text that is now stored."""
        if record is None:
            self._transaction.run(f"DELETE FROM {_OF_KIND} AND key = ?3", self.owner, kind.noun, key)
            return None
        self.put(stored := as_stored(kind, record))
        return stored.text

    def put(self, stored: Stored) -> None:
        spend(len(stored.text) * 1e-8)
        self._transaction.run("REPLACE INTO campaign_things VALUES (?, ?, ?, ?, ?)", self.owner, *stored)

    def everything(self) -> list[Stored]:
        sql = "SELECT kind, key, name, record FROM campaign_things WHERE campaign_id = ?"
        return [Stored(*row) for row in self._transaction.rows(sql, self.owner)]

    def move(self, kind: Kind[Any], keys: Sequence[str], other: "ThingStore") -> None:
        for key in keys:
            spend()
            sql = "UPDATE campaign_things SET campaign_id = ?4 WHERE campaign_id = ?1 AND kind = ?2 AND key = ?3"
            self._transaction.run(sql, self.owner, kind.noun, key, other.owner)

    def check_is_within(self, kind: Kind[Any], times_the_limit: int = 1) -> None:
        lengths = self._lengths(kind)
        if max(len(lengths) / kind.most, sum(lengths.values()) / kind.most_characters) > times_the_limit:
            raise too_many(kind)

    def has_room(self, kind: Kind[R], records: Iterable[R]) -> bool:
        """Where copies of a world have put it past its limits, it can still change what it has."""
        before = self._lengths(kind)
        after = before | {kind.key(record): len(encoded(record)) for record in records}
        most_characters = max(kind.most_characters, sum(before.values()))
        return len(after) <= max(kind.most, len(before)) and sum(after.values()) <= most_characters

    def _lengths(self, kind: Kind[Any]) -> dict[str, int]:
        return self._transaction.mapping(f"SELECT key, length(record) FROM {_OF_KIND}", self.owner, kind.noun)

    def check_room(self, kind: Kind[R], records: Iterable[R]) -> None:
        if not self.has_room(kind, records):
            raise too_many(kind)


def as_stored(kind: Kind[R], record: R) -> Stored:
    return Stored(kind.noun, kind.key(record), record.name, encoded(record))


def too_many(kind: Kind[Any]) -> Refusal:
    limit = f"{kind.most} {kind.plural}, of {kind.most_characters:,} characters in all"
    return Refusal(f"A campaign or a world can have {limit}. Remove one first.", f"/{kind.noun} list")
