"""A server's saved combat charts."""

from dataclasses import dataclass

from bot.combat.chart import CombatChart
from bot.context import Person, Visit
from bot.markdown import escaped, quoted
from bot.reading.names import name_key, unknown
from bot.render.text import counted, span
from bot.reply import Button, Refusal
from bot.storage.deleted import keep_deleted
from bot.storage.records import decoded, encoded
from bot.storage.transaction import StoredRow

MOST_CHARTS = 200


@dataclass(frozen=True)
class SavedChart:
    name: str
    maker: Person
    chart: CombatChart

    def covered(self, figures: int, shoot: int | None) -> int:
        """Refuses a cell that the chart lacks. Returns the Shoot, which a chart of only one need not be told."""
        chart = self.chart
        if figures not in chart.figures:
            raise Refusal(
                f"{quoted(self.name)} goes up to {counted(chart.figures[-1], 'figure')}. Fire in groups.",
                option="figures",
            )
        if shoot is None and len(chart.shoots) == 1:
            return chart.least_shoot
        if shoot is None or shoot not in chart.shoots:
            covers = (
                f"{quoted(self.name)} covers {escaped(chart.named(span(chart.shoots[0], chart.shoots[-1])))}"
            )
            raise Refusal(
                f"{covers}. Give yours as `shoot`." if shoot is None else f"{covers}, not {shoot}.",
                option="shoot",
            )
        return shoot


class ChartStore:
    def __init__(self, visit: Visit) -> None:
        self._transaction, self._server, self._user = visit.transaction, visit.place.server, visit.user

    def names(self) -> list[str]:
        sql = "SELECT name FROM combat_charts WHERE server = ? ORDER BY name_key"
        return [name for (name,) in self._transaction.rows(sql, self._server)]

    def everything(self) -> list[SavedChart]:
        sql = "SELECT * FROM combat_charts WHERE server = ? ORDER BY name_key"
        return list(map(_saved, self._transaction.rows(sql, self._server)))

    def get(self, name: str) -> SavedChart:
        if saved := self._find(name):
            return saved
        raise unknown("chart", name, self.names(), "/crt list")

    def check_room(self, name: str) -> SavedChart | None:
        """Refuses unless the asker may save under that name. Returns what would be replaced."""
        if old := self._find(name):
            _check_maker(old, self._user, "replace")
        elif len(self.names()) >= MOST_CHARTS:
            raise Refusal(f"A server can keep {MOST_CHARTS} charts. Delete one first.", "/crt list")
        return old

    def put(self, new: SavedChart) -> tuple[SavedChart, Button] | None:
        """Returns a different chart that it replaces, with the button that brings that back."""
        old = self.check_room(new.name)
        replaced = self.delete(new.name) if old and old.chart != new.chart else None
        self._transaction.run(
            "REPLACE INTO combat_charts VALUES (?, ?, ?, ?, ?, ?)",
            *(self._server, name_key(new.name), new.name, new.maker.id, new.maker.name, encoded(new.chart)),
        )
        return replaced

    def delete(self, name: str) -> tuple[SavedChart, Button]:
        _check_maker(saved := self.get(name), self._user, "delete")
        sql = "DELETE FROM combat_charts WHERE server = ? AND name_key = ?"
        self._transaction.run(sql, self._server, name_key(name))
        undo = keep_deleted(
            self._transaction, self._server, "chart", saved.name, encoded(saved), user=saved.maker.id
        )
        return saved, undo

    def _find(self, name: str) -> SavedChart | None:
        row = self._transaction.row(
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
