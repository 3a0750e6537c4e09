"""Remember which requests have written, because Discord may deliver one twice."""

import time
from collections.abc import Iterator

from bot.storage.transaction import Transaction

_REMEMBERED_SECONDS = 24 * 60 * 60  # an interaction itself lives for 15 minutes


class AlreadyHandled(Exception):
    """This request has had its effect."""


def claim_request(transaction: Transaction, request_id: str) -> None:
    if not transaction.run(
        "INSERT OR IGNORE INTO handled_requests VALUES (?, ?)", request_id, int(time.time())
    ):
        raise AlreadyHandled


def dropping_expired(transaction: Transaction) -> Iterator[None]:
    return transaction.deleting(
        "handled_requests", "handled_at < ?", time.time() - _REMEMBERED_SECONDS, key="id"
    )
