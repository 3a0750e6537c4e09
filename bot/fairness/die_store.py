"""The dice in a server's log, each with its running counts."""

import json
import re
from dataclasses import dataclass, replace

from bot.context import Context, Person
from bot.fairness.evidence import Trail
from bot.fairness.reading.batches import Faces
from bot.markdown import quoted
from bot.reading.names import LONGEST_NAME, name_key, read_name, suggestion
from bot.reply import Refusal
from bot.storage.database import StoredRow, Transaction

FEWEST_SIDES, MOST_LOGGED_SIDES = 2, 120
MOST_LOGGED_DICE = 1000
FUDGE = Faces(3, is_fudge=True)

_DIE_IN_NAME = re.compile(r"(?<![a-z0-9])(\d*)d[ -]?(\d{1,9}|%|f\b)")
_COLUMNS = "id, name, is_fudge, owner, counts"


@dataclass(frozen=True)
class LoggedDie:
    id: int  # 0 until it is stored
    name: str
    faces: Faces
    owner: str
    counts: list[int]

    @property
    def total(self) -> int:
        return sum(self.counts)

    def answers_to(self, user: Person) -> bool:
        return user.is_manager or user.id == self.owner


@dataclass(frozen=True)
class Contributor:
    name: str
    counts: list[int]


async def names(transaction: Transaction, server: str) -> list[str]:
    rows = await transaction.rows("SELECT name FROM fairness_dice WHERE server = ? ORDER BY name_key", server)
    return [row["name"] for row in rows]


async def every(transaction: Transaction, server: str) -> list[LoggedDie]:
    sql = f"SELECT {_COLUMNS} FROM fairness_dice WHERE server = ? ORDER BY name_key"
    return list(map(_die, await transaction.rows(sql, server)))


async def find(transaction: Transaction, server: str, name: str) -> LoggedDie | None:
    sql = f"SELECT {_COLUMNS} FROM fairness_dice WHERE server = ? AND name_key = ?"
    row = await transaction.row(sql, server, name_key(name))
    return _die(row) if row else None


async def existing(transaction: Transaction, server: str, name: str) -> LoggedDie:
    if die := await find(transaction, server, name):
        return die
    hint = suggestion(name, await names(transaction, server))
    raise Refusal(
        f"No rolls are logged for {quoted(name, LONGEST_NAME)}.{hint or ' Start with `/fairness log`.'}"
    )


async def existing_or_new(
    transaction: Transaction, ctx: Context, typed: str, sides: int | None, *, has_signs: bool = False
) -> LoggedDie:
    """A new die is not stored yet. `has_signs` says that its rolls look like a Fudge die's."""
    name, server = read_name(typed), ctx.place.server
    if die := await find(transaction, server, name):
        if sides not in (None, die.faces.sides):
            raise Refusal(
                f"{quoted(die.name)} is logged with {die.faces.sides} sides, not {sides}. Use another name."
            )
        return die
    try:
        faces = _faces_of(name, sides, has_signs)
    except Refusal as refusal:
        hint = suggestion(name, await names(transaction, server))
        raise Refusal(refusal.cause + hint, refusal.example) from None
    return LoggedDie(0, name, faces, ctx.user.id, [0] * faces.sides)


async def stored(transaction: Transaction, server: str, die: LoggedDie) -> LoggedDie:
    """The die as it is now, in a later transaction than the one that found it."""
    now = await find(transaction, server, die.name)
    if now and now.faces == die.faces and die.id in (0, now.id):
        return now
    if now or die.id:
        raise Refusal(f"Someone has just changed {quoted(die.name, LONGEST_NAME)}. Please try again.")
    if len(await names(transaction, server)) >= MOST_LOGGED_DICE:
        raise Refusal(f"This server has {MOST_LOGGED_DICE:,} dice in its log, the limit.", "/fairness list")
    die_id = await transaction.insert(
        "INSERT INTO fairness_dice (server, name_key, name, is_fudge, owner, counts) VALUES (?, ?, ?, ?, ?, ?)",
        *(server, name_key(die.name), die.name, die.faces.is_fudge, die.owner, json.dumps(die.counts)),
    )
    return replace(die, id=die_id)


async def delete(transaction: Transaction, die: LoggedDie) -> None:
    await transaction.run("DELETE FROM fairness_dice WHERE id = ?", die.id)


async def trail_of(transaction: Transaction, die: LoggedDie) -> Trail:
    (row,) = await transaction.rows("SELECT trail FROM fairness_dice WHERE id = ?", die.id)
    return [(total, evidence) for total, evidence in json.loads(row["trail"])]


async def contributors(transaction: Transaction, die: LoggedDie) -> list[Contributor]:
    """Those with the most rolls first."""
    rows = await transaction.rows(
        "SELECT user_name, counts FROM fairness_contributors WHERE die_id = ?", die.id
    )
    found = [Contributor(row["user_name"], json.loads(row["counts"])) for row in rows]
    return sorted(found, key=lambda each: (-sum(each.counts), each.name))


def _die(row: StoredRow) -> LoggedDie:
    counts = json.loads(row["counts"])
    return LoggedDie(row["id"], row["name"], Faces(len(counts), bool(row["is_fudge"])), row["owner"], counts)


def _faces_of(name: str, given: int | None, has_signs: bool) -> Faces:
    found = _DIE_IN_NAME.findall(key := name_key(name))
    named = {FUDGE if kind == "f" else Faces(100 if kind == "%" else int(kind)) for _, kind in found}
    if (
        given in (None, 3, 6)
        and not named
        and (has_signs or (given != 6 and re.search(r"\b(fudge|fate)\b", key)))
    ):
        return FUDGE
    if given is not None:
        if named and not (named := {faces for faces in named if faces.sides == given}):
            raise Refusal(f"The name {quoted(name)} says d{found[0][1]}, but `sides` says {given}.")
        return FUDGE if named == {FUDGE} else Faces(given)
    if any(count not in ("", "1") and kind != "f" for count, kind in found):
        raise Refusal(f"{quoted(name)} looks like a sum of dice. Log single faces, and give `sides`.")
    if len(named) != 1:
        raise Refusal(
            f"I can't tell how many sides {quoted(name)} has. Put that in its name, or give `sides`.",
            "/fairness log die:old faithful sides:20 rolls:3 17 20",
        )
    if not FEWEST_SIDES <= (faces := named.pop()).sides <= MOST_LOGGED_SIDES:
        raise Refusal(f"The log takes dice from d{FEWEST_SIDES} to d{MOST_LOGGED_SIDES}, not a {faces}.")
    return faces
