"""Saved rolls: a person's own, in every server, and a server's."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

from bot.budget import spend
from bot.context import Context, Visit
from bot.dice.reading.games import GAMES
from bot.dice.reading.macros import Macro, Shelf, read_signature
from bot.probability.source import DiceSource
from bot.storage.transaction import StoredRow

P = ParamSpec("P")
T = TypeVar("T")

Scope = Literal["me", "server"]

_WHERE = {"me": "server IS NULL AND user = ?", "server": "server = ?"}


@dataclass(frozen=True)
class SavedRoll:
    macro: Macro
    scope: Scope
    maker: str


class SavedRolls(Mapping[str, Macro]):
    """Those of one scope. It lives no longer than its transaction, and reads only the ones that are asked for."""

    def __init__(self, visit: Visit, scope: Scope, user: str | None = None) -> None:
        self._transaction, self.scope = visit.transaction, scope
        self._user, self._server = user or visit.user.id, visit.place.server
        self._where, self._owner = _WHERE[scope], self._user if scope == "me" else self._server
        self._found: dict[str, SavedRoll | None] = {}

    def __getitem__(self, name: str) -> Macro:
        if saved := self.find(name):
            return saved.macro
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        rows = self._transaction.rows(
            f"SELECT * FROM saved_rolls WHERE {self._where} ORDER BY name", self._owner
        )
        for row in rows:
            spend()
            self._found.setdefault(row["name"], self._saved(row))
            yield row["name"]

    def __len__(self) -> int:
        return int(
            self._transaction.value(f"SELECT count(*) FROM saved_rolls WHERE {self._where}", self._owner)
        )

    def find(self, name: str) -> SavedRoll | None:
        if name not in self._found:
            sql = f"SELECT * FROM saved_rolls WHERE {self._where} AND name = ?"
            row = self._transaction.row(sql, self._owner, name)
            self._found[name] = self._saved(row) if row else None
        return self._found[name]

    def put(self, macro: Macro) -> None:
        self.delete(macro.name)
        server = None if self.scope == "me" else self._server
        values = server, self._user, macro.name, macro.signature, macro.text
        self._transaction.run("INSERT INTO saved_rolls VALUES (?, ?, ?, ?, ?)", *values)

    def delete(self, name: str) -> None:
        self._found.pop(name, None)
        self._transaction.run(f"DELETE FROM saved_rolls WHERE {self._where} AND name = ?", self._owner, name)

    def _saved(self, row: StoredRow) -> SavedRoll:
        macro = Macro(*read_signature(row["signature"]), row["expression"], self.scope)
        return SavedRoll(macro, self.scope, row["user"])


def shelf_of(visit: Visit, user: str | None = None) -> Shelf:
    return Shelf(SavedRolls(visit, "me", user), servers_shelf(visit))


def servers_shelf(visit: Visit) -> Shelf:
    return Shelf(SavedRolls(visit, "server"), GAMES)


async def with_saved_rolls(
    ctx: Context,
    job: Callable[Concatenate[DiceSource, Shelf, str, P], T],
    typed: str,
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    """As `ctx.roll`. A roll that calls nothing does without the database; a bare word may lack its @."""
    if "@" in typed or (typed.isalpha() and len(typed) > 2):
        return await ctx.read(_on_their_shelf, job, typed, *args, **kwargs)
    return await ctx.roll(_on_the_games, job, typed, *args, **kwargs)


def _on_their_shelf(visit: Visit, job: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    return job(visit.dice, shelf_of(visit), *args, **kwargs)


def _on_the_games(dice: DiceSource, job: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    return job(dice, GAMES, *args, **kwargs)
