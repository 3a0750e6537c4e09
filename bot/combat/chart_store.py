"""A server's saved combat charts."""

from dataclasses import dataclass

from bot.combat.chart import CombatChart
from bot.context import Person
from bot.markdown import escaped, quoted
from bot.reading.names import name_key, unknown
from bot.reply import Refusal
from bot.storage.database import StoredRow, Transaction
from bot.storage.records import decoded, encoded

MOST_CHARTS = 200


@dataclass(frozen=True)
class SavedChart:
    name: str
    maker: Person
    chart: CombatChart


class ChartStore:
    def __init__(self, transaction: Transaction, server: str) -> None:
        self._transaction, self._server = transaction, server

    async def names(self) -> list[str]:
        sql = "SELECT name FROM combat_charts WHERE server = ? ORDER BY name_key"
        return [name for (name,) in await self._transaction.rows(sql, self._server)]

    async def everything(self) -> list[SavedChart]:
        sql = "SELECT * FROM combat_charts WHERE server = ? ORDER BY name_key"
        return list(map(_saved, await self._transaction.rows(sql, self._server)))

    async def get(self, name: str) -> SavedChart:
        if saved := await self._find(name):
            return saved
        raise unknown("chart", name, await self.names(), "/crt list")

    async def check_room(self, name: str, user: Person) -> SavedChart | None:
        """Refuses unless `user` may save under that name. Returns what would be replaced."""
        if old := await self._find(name):
            _check_maker(old, user, "replace")
        elif len(await self.names()) >= MOST_CHARTS:
            raise Refusal(f"A server can keep {MOST_CHARTS} charts. Delete one first.", "/crt list")
        return old

    async def put(self, name: str, user: Person, chart: CombatChart) -> SavedChart | None:
        old = await self.check_room(name, user)
        await self._transaction.run(
            "REPLACE INTO combat_charts VALUES (?, ?, ?, ?, ?, ?)",
            *(self._server, name_key(name), name, user.id, user.name, encoded(chart)),
        )
        return old

    async def delete(self, name: str, user: Person) -> SavedChart:
        _check_maker(saved := await self.get(name), user, "delete")
        await self._transaction.run(
            "DELETE FROM combat_charts WHERE server = ? AND name_key = ?", self._server, name_key(name)
        )
        return saved

    async def _find(self, name: str) -> SavedChart | None:
        row = await self._transaction.row(
            "SELECT * FROM combat_charts WHERE server = ? AND name_key = ?", self._server, name_key(name)
        )
        return _saved(row) if row else None


def _saved(row: StoredRow) -> SavedChart:
    return SavedChart(
        row["name"], Person(row["maker"], row["maker_name"]), decoded(row["chart"], CombatChart)
    )


def _check_maker(saved: SavedChart, user: Person, verb: str) -> None:
    if user.id != saved.maker.id and not user.is_manager:
        raise Refusal(
            f"Only its maker ({escaped(saved.maker.name)}) or a server manager can {verb} {quoted(saved.name)}.",
            "/crt list",
        )
