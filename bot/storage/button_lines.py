"""Command lines too long to travel inside a button."""

import hashlib
import time
from collections.abc import Iterable, Iterator

from bot.storage.transaction import Transaction

KEPT_DAYS = 90


def key_of(line: str) -> str:
    return hashlib.blake2b(line.encode(), digest_size=12).hexdigest()


def keep_lines(transaction: Transaction, server: str, lines: Iterable[str]) -> None:
    rows = [(server, key_of(line), line, int(time.time())) for line in lines]
    transaction.run_many("REPLACE INTO button_lines VALUES (?, ?, ?, ?)", rows)


def dropping_expired(transaction: Transaction) -> Iterator[None]:
    return transaction.deleting("button_lines", "offered_at < ?", time.time() - KEPT_DAYS * 24 * 60 * 60)


def kept_line(transaction: Transaction, server: str, key: str) -> str | None:
    row = transaction.row("SELECT line FROM button_lines WHERE server = ? AND key = ?", server, key)
    return row["line"] if row else None
