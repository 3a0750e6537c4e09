"""A channel's edition, and the V5 rolls that can still be rerolled."""

import time
from dataclasses import dataclass

from bot.context import Person, Place
from bot.pools.editions import Fifth
from bot.reply import Refusal
from bot.storage.database import Transaction
from bot.storage.records import decoded, encoded

USUAL_SYSTEM = "classic"
REROLL_HOURS = 24

_V5_EXAMPLE = "/pool roll dice:6 system:v5 hunger:2"


@dataclass(frozen=True)
class OpenRoll:
    rule: Fifth
    faces: list[int]


async def system_in(transaction: Transaction, place: Place) -> str:
    """A thread follows its channel, unless it has its own."""
    row = await transaction.row(
        "SELECT system FROM pool_systems WHERE server = ?1 AND channel IN (?2, ?3) ORDER BY channel = ?2 DESC",
        *(place.server, place.channel, place.parent),
    )
    return str(row["system"]) if row else USUAL_SYSTEM


async def set_system(transaction: Transaction, place: Place, system: str) -> None:
    await transaction.run("REPLACE INTO pool_systems VALUES (?, ?, ?)", place.server, place.channel, system)


async def keep_roll(transaction: Transaction, place: Place, user: Person, roll: OpenRoll | None) -> str:
    """Returns the stamp for its button. A roll with no reroll is kept too, as its roller's latest."""
    await drop_expired(transaction)
    return str(
        await transaction.insert(
            "INSERT INTO pool_rolls (server, channel, user, rolled_at, roll) VALUES (?, ?, ?, ?, ?)",
            *(place.server, place.channel, user.id, int(time.time()), roll and encoded(roll)),
        )
    )


async def spend_reroll(transaction: Transaction, place: Place, user: Person, stamp: str) -> OpenRoll:
    """The roll that a button names, or with no stamp, the user's latest here."""
    row = await transaction.row(
        f"SELECT * FROM pool_rolls WHERE server = ? AND channel = ? AND {'id' if stamp else 'user'} = ?"
        " AND rolled_at >= ? ORDER BY id DESC",
        *(place.server, place.channel, stamp or user.id, _oldest_open()),
    )
    if row is None:
        raise Refusal(
            f"There is no `v5` roll of yours here from the last {REROLL_HOURS} hours to reroll.", _V5_EXAMPLE
        )
    if row["user"] != user.id:
        raise Refusal("Only the one who made that roll can spend Willpower on it.", _V5_EXAMPLE)
    if row["roll"] is None:
        raise Refusal("Willpower was already spent on that roll, and it works only once.", _V5_EXAMPLE)
    await transaction.run("UPDATE pool_rolls SET roll = NULL WHERE id = ?", row["id"])
    return decoded(row["roll"], OpenRoll)


async def drop_expired(transaction: Transaction) -> None:
    await transaction.run("DELETE FROM pool_rolls WHERE rolled_at < ?", _oldest_open())


def _oldest_open() -> int:
    return int(time.time()) - REROLL_HOURS * 60 * 60
