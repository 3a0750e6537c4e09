"""Writes whose answers may not have arrived, so that a user's repeat of one has no second effect."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.reply import Button, Reply
from bot.storage.records import decoded, encoded
from bot.storage.transaction import Transaction

RECEIPT_SECONDS = 14 * 60  # within the 15 minutes for which Discord will say whether an answer arrived


@dataclass
class Receipt:
    id: str
    user: str
    fingerprint: str
    token: str
    stored_at: float
    answer: Reply | None = None  # its files are not stored

    @property
    def has_expired(self) -> bool:
        return abs(time.time() - self.stored_at) > RECEIPT_SECONDS


class _Answer(NamedTuple):
    text: str
    buttons: Sequence[Button]


def keep_receipt(transaction: Transaction, receipt: Receipt) -> None:
    transaction.run(
        "REPLACE INTO receipts VALUES (?, ?, ?, ?, ?, ?)",
        *(
            receipt.id,
            receipt.user,
            receipt.fingerprint,
            receipt.token,
            receipt.stored_at,
            _encoded(receipt.answer),
        ),
    )


def keep_answer(transaction: Transaction, receipt: Receipt) -> None:
    """For one that was finished after its write."""
    sql = "UPDATE receipts SET answer = ? WHERE id = ?"
    if receipt.answer:
        transaction.run(sql, _encoded(receipt.answer), receipt.id)


def all_receipts(transaction: Transaction) -> Iterator[Receipt]:
    for *head, stored in transaction.rows("SELECT * FROM receipts ORDER BY stored_at"):
        receipt = Receipt(*head)
        if stored != "null":
            answer = decoded(stored, _Answer)
            receipt.answer = Reply(answer.text, buttons=answer.buttons)
        yield receipt


def dropping_all_but(transaction: Transaction, ids: Collection[str]) -> Iterator[None]:
    return transaction.deleting("receipts", "id NOT IN (SELECT value FROM json_each(?))", encoded(list(ids)))


def dropping_expired(transaction: Transaction) -> Iterator[None]:
    return transaction.deleting("receipts", "stored_at < ?", time.time() - RECEIPT_SECONDS)


def _encoded(answer: Reply | None) -> str:
    return encoded(answer and _Answer(answer.text, answer.buttons))
