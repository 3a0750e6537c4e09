"""Who asked to be forgotten, as hashes, so that restoring an older backup does not bring them back."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bot.context import Person, Visit
from bot.privacy.holdings import EVERY_USER, clearing_chat, forgetting
from bot.storage.database import WRITING_PRAGMAS
from bot.storage.files import connect_untouched, explained_errors
from bot.storage.quota import DIRECT, SERVERS_OF_USER
from bot.storage.schema import prepare
from bot.storage.transaction import Transaction, connect

Forgotten = dict[str, float]  # by a hash of their id, when they last asked


def note_forgotten(visit: Visit) -> None:
    visit.transaction.run("REPLACE INTO forgotten_users VALUES (?, ?)", _digest(visit.user.id), time.time())


def forgotten_in(database: Path) -> Forgotten:
    """Raises StorageError if it is too damaged to tell."""
    with explained_errors(), closing(connect_untouched(database)) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'forgotten_users'").fetchone():
            return {}
        return dict(connection.execute("SELECT * FROM forgotten_users"))


def forget_again(copy: Path, forgotten: Forgotten) -> None:
    """In a copy of a backup, forget those who have asked since it was made."""
    known = forgotten_in(copy)
    if not (since := {digest: at for digest, at in forgotten.items() if at > known.get(digest, 0)}):
        return
    prepare(copy, keeps_copy=False)
    with explained_errors(), closing(connect(copy)) as connection:
        connection.executescript(f"{WRITING_PRAGMAS} BEGIN IMMEDIATE")
        transaction = Transaction(connection)
        for (user,) in transaction.rows(EVERY_USER):
            if _digest(user) in since:
                for _ in _forgetting_everywhere(transaction, user):
                    pass
        transaction.run_many("REPLACE INTO forgotten_users VALUES (?, ?)", since.items())
        connection.commit()


def _forgetting_everywhere(transaction: Transaction, user: str) -> Iterator[None]:
    chats = [server for (server,) in transaction.rows(SERVERS_OF_USER, user) if server.startswith(DIRECT)]
    yield from forgetting(transaction, Person(user, ""))
    for chat in chats:
        yield from clearing_chat(transaction, chat)


def _digest(user: str) -> str:
    return hashlib.sha256(user.encode()).hexdigest()
