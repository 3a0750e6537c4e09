"""Remember which requests have written, because Discord may deliver one twice."""

import time

from bot.storage.database import Transaction

_REMEMBERED_SECONDS = 24 * 60 * 60  # an interaction itself lives for 15 minutes


class AlreadyHandled(Exception):
    """This request has had its effect."""


async def claim_request(transaction: Transaction, request_id: str) -> None:
    if await transaction.row("SELECT 1 FROM handled_requests WHERE id = ?", request_id):
        raise AlreadyHandled
    await transaction.run("INSERT INTO handled_requests VALUES (?, ?)", request_id, int(time.time()))


async def drop_expired(transaction: Transaction) -> None:
    await transaction.run(
        "DELETE FROM handled_requests WHERE handled_at < ?", time.time() - _REMEMBERED_SECONDS
    )
