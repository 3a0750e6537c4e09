"""A campaign's undo steps, as they are stored."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

from bot.campaign.audience import Viewer
from bot.campaign.clock.journey import Position
from bot.storage.records import decoded, encoded
from bot.storage.transaction import Transaction

UNDO_STEPS = 500

_OWN = "campaign_history WHERE campaign_id = ?1"


class Edit(NamedTuple):
    """What a step did to one thing."""

    is_worlds: bool
    kind: str
    key: str
    after: int | None  # the checksum of what it left, if that is known
    before: str | None  # the record, as it was stored


class Step(NamedTuple):
    id: int
    action: str  # it completes the sentence "Undid …"
    before: Position
    is_worlds: bool


def checksum(text: str | None) -> int:
    return zlib.crc32((text or "").encode())


class History:
    """A step that changed the world, or a thing that has since gone to the world, exists only for the world's GMs."""

    def __init__(self, transaction: Transaction, campaign_id: int, viewer: Viewer) -> None:
        self._transaction, self._campaign, self._viewer = transaction, campaign_id, viewer

    def add(self, action: str, before: Position, *, may_grow: bool = True) -> int:
        most = UNDO_STEPS
        if not may_grow:
            most = self._transaction.value(f"SELECT max(1, count(*)) FROM {_OWN}", self._campaign)
        sql = "INSERT INTO campaign_history (campaign_id, action, state) VALUES (?, ?, ?)"
        step = self._transaction.insert(sql, self._campaign, action, encoded(before))
        self._drop(f"id <= (SELECT id FROM {_OWN} ORDER BY id DESC LIMIT 1 OFFSET ?2)", most)
        return step

    def add_edit(self, step: int, edit: Edit) -> None:
        sql = "INSERT INTO campaign_changes VALUES (?, ?, ?, ?, ?, ?, ?)"
        self._transaction.run(sql, step, self._campaign, *edit)

    def latest(self, count: int = UNDO_STEPS) -> list[Step]:
        """The last few steps, the oldest first."""
        sql = f"SELECT id, action, state, world_id FROM {_OWN} AND ?2 AND world_id IN (0, ?3) ORDER BY id DESC LIMIT ?4"
        rows = self._transaction.rows(sql, self._campaign, *self._viewer, count)
        return [
            Step(step, action, decoded(state, Position), bool(world))
            for step, action, state, world in rows[::-1]
        ]

    def edits(self, step: Step) -> list[Edit]:
        sql = "SELECT is_worlds, kind, key, after, before FROM campaign_changes WHERE step_id = ? ORDER BY rowid"
        return [Edit(*row) for row in self._transaction.rows(sql, step.id)]

    def met_before(self, number: int) -> int:
        """How many encounters there had been before the step that met this one."""
        count = "json_extract(state, '$.encounters_met')"
        sql = f"SELECT {count} FROM {_OWN} AND {count} < ?2 ORDER BY id DESC LIMIT 1"
        return next((row[0] for row in self._transaction.rows(sql, self._campaign, number)), number - 1)

    def keep_for_world(self, world: int, kind: str, keys: Iterable[str], *, moves: bool = False) -> None:
        """Gives the world's GMs every step that changed these. With `moves`, undoing one then changes the world."""
        theirs = "campaign_id = ?1 AND kind = ?2 AND key = ?3"
        things = [(self._campaign, kind, key) for key in keys]
        steps = f"SELECT step_id FROM campaign_changes WHERE {theirs}"
        sql = f"UPDATE campaign_history SET world_id = ?4 WHERE id IN ({steps})"
        self._transaction.run_many(sql, [(*thing, world) for thing in things])
        if moves:
            self._transaction.run_many(f"UPDATE campaign_changes SET is_worlds = 1 WHERE {theirs}", things)

    def drop(self, step: Step) -> None:
        self._drop("id = ?2", step.id)

    def drop_worlds(self) -> None:
        self._drop("world_id")

    def _drop(self, where: str, *values: object) -> None:
        self._transaction.run(f"DELETE FROM {_OWN} AND {where}", self._campaign, *values)
