"""The roll log that a whole server shares."""

import json
import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.features.people import Person
from bot.markdown import quoted
from bot.reading.names import LONGEST_NAME, name_key, read_name, suggestion
from bot.reply import Refusal
from bot.storage.database import Transaction

FEWEST_SIDES, MOST_SIDES = 2, 120

_DIE_IN_NAME = re.compile(r"(?<![a-z0-9])(\d*)d[ -]?(\d{1,9}|%)")


@dataclass(frozen=True)
class LoggedDie:
    id: int
    name: str
    counts: list[int]

    @property
    def sides(self) -> int:
        return len(self.counts)

    @property
    def total(self) -> int:
        return sum(self.counts)


async def names(transaction: Transaction, server: str) -> list[str]:
    rows = await transaction.rows("SELECT name FROM fairness_dice WHERE server = ? ORDER BY name_key", server)
    return [row["name"] for row in rows]


async def existing_die(transaction: Transaction, server: str, name: str) -> LoggedDie:
    if die := await _find(transaction, server, name):
        return die
    hint = suggestion(name, await names(transaction, server))
    raise Refusal(
        f"No rolls are logged for {quoted(name, LONGEST_NAME)}.{hint or ' Start with `/fairness log`.'}"
    )


async def die_to_log(
    transaction: Transaction, server: str, user: Person, typed: str, sides: int | None
) -> LoggedDie:
    """The named die, added to the log if it is new."""
    name = read_name(typed)
    if die := await _find(transaction, server, name):
        if sides not in (None, die.sides):
            raise Refusal(
                f"{quoted(die.name)} is logged with {die.sides} sides, not {sides}. Use another name."
            )
        return die
    try:
        counts = [0] * _sides_of(name, sides)
    except Refusal as refusal:
        hint = suggestion(name, await names(transaction, server))
        raise Refusal(refusal.cause + hint, refusal.example) from None
    die_id = await transaction.insert(
        "INSERT INTO fairness_dice (server, name_key, name, sides, owner, counts) VALUES (?, ?, ?, ?, ?, ?)",
        *(server, name_key(name), name, len(counts), user.id, json.dumps(counts)),
    )
    return LoggedDie(die_id, name, counts)


async def add_batch(
    transaction: Transaction, die: LoggedDie, user: Person, rolls: Sequence[int]
) -> LoggedDie:
    added = Counter(rolls)
    counts = [count + added[face] for face, count in enumerate(die.counts, start=1)]
    await transaction.run(
        "INSERT INTO fairness_batches (die_id, user, user_name, logged_at, rolls) VALUES (?, ?, ?, ?, ?)",
        *(die.id, user.id, user.name, int(time.time()), bytes(rolls)),
    )
    await transaction.run("UPDATE fairness_dice SET counts = ? WHERE id = ?", json.dumps(counts), die.id)
    return replace(die, counts=counts)


async def _find(transaction: Transaction, server: str, name: str) -> LoggedDie | None:
    row = await transaction.row(
        "SELECT id, name, counts FROM fairness_dice WHERE server = ? AND name_key = ?", server, name_key(name)
    )
    return LoggedDie(row["id"], row["name"], json.loads(row["counts"])) if row else None


def _sides_of(name: str, given: int | None) -> int:
    found = _DIE_IN_NAME.findall(name_key(name))
    named = {100 if sides == "%" else int(sides) for _, sides in found}
    if given is not None:
        if named and given not in named:
            raise Refusal(f"The name {quoted(name)} says d{min(named)}, but `sides` says {given}.")
        return given
    if any(count not in ("", "1") for count, _ in found):
        raise Refusal(f"{quoted(name)} looks like a sum of dice. Log single faces, and give `sides`.")
    if len(named) != 1:
        raise Refusal(
            f"I can't tell how many sides {quoted(name)} has. Put that in its name, or give `sides`.",
            "/fairness log die:old faithful sides:20 rolls:3 17 20",
        )
    if not FEWEST_SIDES <= (sides := named.pop()) <= MOST_SIDES:
        raise Refusal(f"The log takes dice from d{FEWEST_SIDES} to d{MOST_SIDES}, not a d{sides}.")
    return sides
