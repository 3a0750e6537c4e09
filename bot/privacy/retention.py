"""How long data is kept. PRIVACY.md promises these times to users."""

import json
import time
from collections.abc import Iterable

from bot.pools import store as pools
from bot.storage import button_lines, requests
from bot.storage.database import Transaction

DAYS_AFTER_REMOVAL = 30

# Every other table hangs from one of these, and follows it.
NAMED_TABLES = ("campaigns", "fairness_dice", "combat_charts", "pool_rolls")  # their rows name a person
UNNAMED_TABLES = ("pool_systems", "button_lines")
_SERVER_TABLES = (*NAMED_TABLES, *UNNAMED_TABLES, "installed_servers")


async def reconcile(transaction: Transaction, present: Iterable[str]) -> list[str]:
    """`present` is every server that has the bot. Returns those that are newly found to have removed it."""
    listed = json.dumps(list(present))
    await transaction.run(
        "INSERT INTO installed_servers SELECT value, NULL FROM json_each(?) WHERE true"
        " ON CONFLICT (server) DO UPDATE SET removed_at = NULL WHERE removed_at IS NOT NULL",
        listed,
    )
    gone = "removed_at IS NULL AND server NOT IN (SELECT value FROM json_each(?1))"
    rows = await transaction.rows(f"SELECT server FROM installed_servers WHERE {gone}", listed)
    await transaction.run(
        f"UPDATE installed_servers SET removed_at = ?2 WHERE {gone}", listed, int(time.time())
    )
    return [row["server"] for row in rows]


async def deletion_times(transaction: Transaction) -> dict[str, int]:
    """In Unix seconds, for each server that has removed the bot."""
    rows = await transaction.rows("SELECT * FROM installed_servers WHERE removed_at IS NOT NULL")
    return {row["server"]: row["removed_at"] + DAYS_AFTER_REMOVAL * 24 * 60 * 60 for row in rows}


async def erase_server(transaction: Transaction, server: str) -> None:
    for table in _SERVER_TABLES:
        await transaction.run(f"DELETE FROM {table} WHERE server = ?", server)


async def drop_expired(transaction: Transaction) -> None:
    for keeper in (button_lines, pools, requests):
        await keeper.drop_expired(transaction)
