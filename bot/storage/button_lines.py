"""Command lines too long to travel inside a button."""

import hashlib
import time

from bot.storage.database import Transaction

KEPT_DAYS = 90


async def keep_line(transaction: Transaction, server: str, line: str) -> str:
    key, now = hashlib.blake2b(line.encode(), digest_size=12).hexdigest(), int(time.time())
    await transaction.run("DELETE FROM button_lines WHERE offered_at < ?", now - KEPT_DAYS * 24 * 60 * 60)
    await transaction.run("REPLACE INTO button_lines VALUES (?, ?, ?, ?)", server, key, line, now)
    return key


async def kept_line(transaction: Transaction, server: str, key: str) -> str | None:
    row = await transaction.row("SELECT line FROM button_lines WHERE server = ? AND key = ?", server, key)
    return row["line"] if row else None
