"""A command counts once, though Discord tells its user that it failed whenever its answer is 3 s late.

A write is not committed unless its answer can still arrive. If that answer is lost all the same, the write's
receipt stays open, and the user's repeat of the command gets the answer instead of a second effect.
"""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from bot.context import Context
from bot.frontends import dispatch
from bot.frontends.command_line import Invocation
from bot.frontends.commands import definition_of
from bot.reading.uploads import Upload
from bot.render.text import lines
from bot.reply import Reply
from bot.storage.database import Database
from bot.storage.files import StorageError
from bot.storage.receipts import Receipt, all_receipts, dropping_all_but, keep_answer, keep_receipt
from bot.storage.requests import claim_request
from bot.storage.transaction import Transaction

T = TypeVar("T")

Delivery = Literal["arrived", "lost", "unknown"]

_ANSWER_NOT_KEPT = Reply("It was stored, but I was stopped before I could say more.")
_REPEATED = "-# You sent this <t:{:.0f}:R> and it counted, but my answer was lost. I have not done it twice."
_IN_DOUBT = (
    "**Did you mean to do that again?** It counted <t:{:.0f}:R>, but my answer was lost. I have not done it twice:"
    " if you want that, send it once more. The answer then was:"
)


class ReplyPath(Protocol):
    """The way back to the user of one interaction."""

    @property
    def is_surely_open(self) -> bool: ...

    async def keep_open(self) -> None:
        """Return once Discord has agreed to wait for the answer. If it will not, this ends the command."""

    async def has_arrived(self, receipt: Receipt) -> bool: ...


@dataclass(eq=False)
class _OpenReceipt:
    receipt: Receipt
    is_stored: bool = False
    delivery: Delivery = "unknown"
    is_overtaken: bool = False  # by a later write of its user's, which may have undone it
    is_idle: asyncio.Event = field(default_factory=asyncio.Event)  # set while no command is answering for it


class OpenReceipts:
    """The writes of a serving bot that have not been answered. The database has them too, in case it is killed."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._by_user: dict[str, list[_OpenReceipt]] = {}
        with database.reader.snapshot() as transaction:
            for receipt in all_receipts(transaction):
                self.add(left := _OpenReceipt(receipt, is_stored=True))
                left.is_idle.set()

    def of(self, user: str) -> list[_OpenReceipt]:
        return self._by_user.get(user, [])

    def add(self, entry: _OpenReceipt) -> None:
        self._by_user.setdefault(entry.receipt.user, []).append(entry)

    def close(self, entry: _OpenReceipt) -> None:
        self._by_user[entry.receipt.user].remove(entry)
        if not self._by_user[entry.receipt.user]:
            del self._by_user[entry.receipt.user]

    async def tidy(self) -> None:
        """Delete closed receipts. They go in batches, which spares each command a second commit."""
        for entry in self._all():
            if entry.is_idle.is_set() and entry.receipt.has_expired:
                self.close(entry)
        await self.database.write_in_slices(
            lambda transaction: dropping_all_but(transaction, [each.receipt.id for each in self._all()])
        )

    def _all(self) -> list[_OpenReceipt]:
        return [entry for entries in list(self._by_user.values()) for entry in entries]


class _Written(NamedTuple, Generic[T]):
    result: T
    has_receipt: bool  # a write that changes nothing needs none


class _MayHaveExpired(Exception):
    pass


class Request:
    """One interaction's run of a command, through which its writes go."""

    def __init__(
        self,
        receipts: OpenReceipts,
        path: ReplyPath,
        ctx: Context,
        invocation: Invocation,
        id_: str,
        token: str,
    ) -> None:
        self._receipts, self._path, self._ctx, self._invocation = receipts, path, ctx, invocation
        self._id, self._token = id_, token
        self._open: _OpenReceipt | None = None
        self._has_claimed = self._has_succeeded = False
        self.is_committed = False  # from when a write of its can no longer be called off

    async def run(self) -> Reply:
        if self._receipts.of(self._ctx.user.id) and (lost := await self._take_lost()):
            return await self._repeat(lost)
        reply = await dispatch.run(replace(self._ctx, writer=self), self._invocation)
        self._has_succeeded = reply.ok
        if self._open and reply.ok:
            self._open.receipt.answer = reply
        return reply

    async def finish(self, delivery: Delivery) -> None:
        """Close the receipt if its answer arrived. A refusal after a write is no answer: its user will try again."""
        if not (entry := self._open):
            return
        entry.delivery = delivery if self._has_succeeded else "lost"
        entry.is_idle.set()
        if entry.is_stored and entry.delivery != "arrived":
            with contextlib.suppress(StorageError):  # it is kept in memory all the same
                await self._receipts.database.write(partial(keep_answer, receipt=entry.receipt))
            return
        self._receipts.close(entry)
        for other in self._receipts.of(self._ctx.user.id):
            if entry.is_stored and other.receipt.stored_at < entry.receipt.stored_at:
                other.is_overtaken = True

    async def write(self, change: Callable[[Transaction], T]) -> T:
        if not (entry := self._open):
            receipt = Receipt(self._id, self._ctx.user.id, self._fingerprint, self._token, time.time())
            self._receipts.add(entry := _OpenReceipt(receipt))
            self._open = entry
        with contextlib.suppress(_MayHaveExpired):
            return await self._write(entry, change)
        await self._path.keep_open()
        return await self._write(entry, change)

    async def _write(self, entry: _OpenReceipt, change: Callable[[Transaction], T]) -> T:
        written = await self._receipts.database.write(partial(self._guarded, entry, change))
        entry.is_stored = written.has_receipt
        self._has_claimed = True
        return written.result

    def _guarded(
        self, entry: _OpenReceipt, change: Callable[[Transaction], T], transaction: Transaction
    ) -> _Written[T]:
        if not self._has_claimed:
            claim_request(transaction, self._id)
        before = transaction.changes
        result = change(transaction)
        if not (self._has_claimed or self._path.is_surely_open):
            raise _MayHaveExpired
        self.is_committed = True
        if not entry.is_stored and transaction.changes == before:
            return _Written(result, has_receipt=False)
        answer = result if isinstance(result, Reply) else entry.receipt.answer
        keep_receipt(transaction, replace(entry.receipt, answer=answer, token=self._token))
        return _Written(result, has_receipt=True)

    async def _take_lost(self) -> _OpenReceipt | None:
        """Take the receipt of the same command, if its answer was lost. Wait for one that is still being answered."""
        while entry := next(filter(self._is_same, self._receipts.of(self._ctx.user.id)), None):
            if not entry.is_idle.is_set():
                await entry.is_idle.wait()
                continue
            entry.is_idle.clear()
            try:
                has_arrived = entry.delivery == "unknown" and await self._path.has_arrived(entry.receipt)
            except BaseException:
                entry.is_idle.set()
                raise
            if not has_arrived:
                self._open = entry
                return entry
            self._receipts.close(entry)
            entry.is_idle.set()
        return None

    async def _repeat(self, entry: _OpenReceipt) -> Reply:
        with contextlib.suppress(StorageError):
            # It stores the new token, so that after a kill, Discord is asked about this answer.
            await self.write(lambda _transaction: None)
        receipt, options = entry.receipt, self._invocation.options
        receipt.token, self._has_succeeded = self._token, True
        answer = receipt.answer or _ANSWER_NOT_KEPT
        # A file is known only by its name and size.
        if entry.is_overtaken or any(isinstance(each, Upload) for each in options.values()):
            text = lines(_IN_DOUBT.format(receipt.stored_at), answer.text)
        else:
            text = lines(answer.text, _REPEATED.format(receipt.stored_at))
        return replace(answer, text=text, private=definition_of(self._invocation.command).is_private(options))

    def _is_same(self, entry: _OpenReceipt) -> bool:
        return entry.receipt.fingerprint == self._fingerprint and not entry.receipt.has_expired

    @cached_property
    def _fingerprint(self) -> str:
        options = sorted(self._invocation.options.items())
        asked = (self._ctx.place.channel, self._ctx.stamp, self._invocation.command.qualified_name, options)
        return hashlib.blake2b(ascii(asked).encode(), digest_size=12).hexdigest()
