"""Who is asking and where, and what a command may use to answer."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass

from bot.probability.source import DiceSource
from bot.storage.database import Database, Transaction
from bot.storage.requests import claim_request
from bot.workers.runner import Runner

DIRECT = "dm:"  # starts the server of a direct message


@dataclass(frozen=True)
class Person:
    id: str  # text, because the console's are names
    name: str
    is_manager: bool = False
    is_bot: bool = False


@dataclass(frozen=True)
class Place:
    server: str  # a direct message counts as a server of its own
    channel: str
    parent: str | None = None  # the channel that a thread hangs from


@dataclass(frozen=True)
class Services:
    database: Database
    dice: DiceSource
    workers: Runner


@dataclass(frozen=True)
class Context:
    services: Services
    user: Person
    place: Place
    request_id: str | None = None  # set where a request can be delivered twice
    stamp: str = ""  # set when a button was pressed: see Button

    @property
    def dice(self) -> DiceSource:
        return self.services.dice

    @property
    def workers(self) -> Runner:
        return self.services.workers

    def reading(self) -> AbstractAsyncContextManager[Transaction]:
        return self.services.database.transaction(write=False)

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[Transaction]:
        """The command's one write: all of it is committed, once, or none of it."""
        async with self.services.database.transaction() as transaction:
            if self.request_id is not None:
                await claim_request(transaction, self.request_id)
            yield transaction
