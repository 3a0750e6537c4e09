import asyncio
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from bot.frontends.console.shell import console_context
from bot.storage import schema
from bot.storage.database import open_database
from bot.storage.files import StorageError
from bot.storage.requests import AlreadyHandled


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


async def open_and_close(path):
    async with open_database(path):
        pass


async def test_the_connection_is_durable(services):
    async with services.database.transaction(write=False) as transaction:
        pragmas = ("journal_mode", "synchronous", "foreign_keys")
        assert [(await transaction.row(f"PRAGMA {name}"))[0] for name in pragmas] == ["wal", 2, 1]


async def test_concurrent_transactions_neither_lose_writes_nor_commit_failed_ones(services):
    async with services.database.transaction() as transaction:
        await transaction.run("CREATE TABLE tally AS SELECT 0 AS n")

    async def add_one(fails):
        async with services.database.transaction() as transaction:
            (n,) = await transaction.row("SELECT n FROM tally")
            await transaction.run("UPDATE tally SET n = ?", n + 1)
            if fails:
                raise ValueError

    await asyncio.gather(*(add_one(n % 2) for n in range(200)), return_exceptions=True)
    async with services.database.transaction() as transaction:
        assert (await transaction.row("SELECT n FROM tally"))[0] == 100


@pytest.mark.parametrize("write", [True, False])
async def test_a_transaction_that_waited_too_long_is_refused_so_that_the_queue_drains(
    services, monkeypatch, write
):
    async def wait_in_line():
        async with services.database.transaction(write=write):
            pass

    async with services.database.transaction():
        waiting = asyncio.create_task(wait_in_line())
        await asyncio.sleep(0)
        monkeypatch.setattr("bot.storage.database._PATIENCE_SECONDS", -1)
    with pytest.raises(StorageError, match="too busy"):
        await waiting


async def test_a_request_takes_effect_once_unless_it_was_rolled_back(services):
    ctx = replace(console_context(services, "gm", "table"), request_id="7")
    with pytest.raises(ValueError, match="refused"):
        async with ctx.writing():
            raise ValueError("refused")
    async with ctx.writing():
        pass
    with pytest.raises(AlreadyHandled):
        async with ctx.writing():
            pass


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: run_sql(path, "PRAGMA user_version = 999"), "newer version"),
        (lambda path: run_sql(path, "PRAGMA journal_mode = WAL; PRAGMA user_version = 999"), "newer version"),
        (lambda path: run_sql(path, "CREATE TABLE theirs (x)"), "another program"),
        (lambda path: path.write_text("my campaign notes\n" * 50), "not a database"),
    ],
)
async def test_a_file_that_is_not_ours_to_change_is_refused_untouched(tmp_path, make, cause):
    path = tmp_path / "odd? #1.db"
    make(path)
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    with pytest.raises(StorageError, match=cause):
        await open_and_close(path)
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


async def test_a_failing_migration_changes_nothing(tmp_path, monkeypatch):
    path, broken = tmp_path / "sojourn.db", tmp_path / "9999_broken.sql"
    await open_and_close(path)
    before = path.read_bytes()
    broken.write_text("CREATE TABLE half_done (x);\nINSERT INTO missing VALUES (1);\n")
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, broken])
    with pytest.raises(sqlite3.OperationalError):
        await open_and_close(path)
    assert path.read_bytes() == before


async def test_several_first_starts_at_once_migrate_once(tmp_path):
    await asyncio.gather(*(open_and_close(tmp_path / "new.db") for _ in range(4)))
    with closing(sqlite3.connect(tmp_path / "new.db")) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (len(schema.MIGRATIONS),)


def test_migrations_are_numbered_without_gaps():
    assert [int(path.name[:4]) for path in schema.MIGRATIONS] == list(range(1, len(schema.MIGRATIONS) + 1))
