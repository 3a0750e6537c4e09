"""A campaign's undo steps, as they are stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.campaign.clock.journey import Journey
from bot.campaign.clock.schedule import Reversal
from bot.storage.records import decoded, encoded
from bot.storage.transaction import Transaction

UNDO_STEPS = 500

_OWN = "campaign_history WHERE campaign_id = ?1"


@dataclass(frozen=True)
class Step:
    action: str
    before: Journey  # without its fixtures
    reversal: Reversal | None = None


class HistoryStore:
    def __init__(self, transaction: Transaction, campaign_id: int) -> None:
        self._transaction, self._campaign = transaction, campaign_id

    def add(self, steps: Sequence[Step], *, may_grow: bool = True) -> None:
        most = (
            UNDO_STEPS
            if may_grow
            else self._transaction.value(f"SELECT max(1, count(*)) FROM {_OWN}", self._campaign)
        )
        self._transaction.run_many(
            "INSERT INTO campaign_history (campaign_id, action, state, reversal) VALUES (?, ?, ?, ?)",
            [(self._campaign, step.action, encoded(step.before), encoded(step.reversal)) for step in steps],
        )
        self._drop(f"id <= (SELECT id FROM {_OWN} ORDER BY id DESC LIMIT 1 OFFSET ?2)", most)

    def latest(self, count: int = UNDO_STEPS) -> list[Step]:
        """Oldest first."""
        sql = f"SELECT action, state, reversal FROM {_OWN} ORDER BY id DESC LIMIT ?2"
        return [
            Step(action, decoded(state, Journey), None if reversal == "null" else decoded(reversal, Reversal))
            for action, state, reversal in reversed(self._transaction.rows(sql, self._campaign, count))
        ]

    def met_before(self, number: int) -> int:
        """How many encounters there had been before the step that met this one."""
        count = "json_extract(state, '$.encounters_met')"
        sql = f"SELECT {count} FROM {_OWN} AND {count} < ?2 ORDER BY id DESC LIMIT 1"
        return next((row[0] for row in self._transaction.rows(sql, self._campaign, number)), number - 1)

    def drop_last(self) -> None:
        self._drop(f"id = (SELECT max(id) FROM {_OWN})")

    def drop_up_to_last_reversal(self) -> None:
        self._drop(f"id <= (SELECT max(id) FROM {_OWN} AND reversal != 'null')")

    def _drop(self, where: str, *values: object) -> None:
        self._transaction.run(f"DELETE FROM {_OWN} AND {where}", self._campaign, *values)
