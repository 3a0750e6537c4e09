import asyncio
import sqlite3
import threading
from contextlib import closing
from functools import partial
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from bot.app import doctor
from bot.budget import OverBudget, budget, spend
from bot.reply import Refusal
from bot.storage import schema
from bot.storage.database import open_database
from bot.storage.files import StorageError, sqlite_uri
from bot.storage.requests import AlreadyHandled, claim_request


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


async def open_and_close(path):
    async with open_database(path):
        pass


@pytest.fixture
async def database(services):
    await services.database.write(lambda each: each.run("CREATE TABLE tally AS SELECT 0 AS n"))
    return services.database


def add_one(transaction):
    transaction.run("UPDATE tally SET n = ?", transaction.value("SELECT n FROM tally") + 1)


def committed(database):
    with database.reader.snapshot() as transaction:
        return transaction.value("SELECT n FROM tally")


async def test_the_connection_is_durable(database):
    pragmas = ("journal_mode", "synchronous", "foreign_keys", "fullfsync")
    assert await database.write(lambda each: [each.value(f"PRAGMA {name}") for name in pragmas]) == [
        "wal",
        2,
        1,
        1,
    ]


@pytest.mark.parametrize(
    "failing",
    [
        "SELECT * FROM missing",
        "UPDATE OR ROLLBACK campaigns SET server = NULL",  # SQLite undoes the whole group, as on a full disk
        "INSERT INTO campaign_gms VALUES (99, 'no', 'campaign')",  # found only by the commit
        None,
    ],
)
async def test_a_write_that_fails_spoils_no_other_of_its_group(database, failing):
    await database.write(
        lambda each: each.run(
            "INSERT INTO campaigns (server, channel, revision, state) VALUES ('s', 'c', 0, '')"
        )
    )

    def fail(transaction):
        add_one(transaction)
        if failing is None:
            raise ValueError
        transaction.run("PRAGMA defer_foreign_keys = ON")
        transaction.run(failing)

    writes = (database.write(fail if n % 10 == 3 else add_one) for n in range(100))
    outcomes = await asyncio.gather(*writes, return_exceptions=True)
    assert [n for n, outcome in enumerate(outcomes) if outcome] == list(range(3, 100, 10))
    assert committed(database) == 90


async def test_writes_share_a_commit_and_none_is_answered_or_read_before_it(database, monkeypatch):
    monkeypatch.setattr("bot.storage.database._GROUP_SECONDS", 60)
    commit, commits, may_commit = database._disk.commit, [], asyncio.Event()

    async def held_commit():
        commits.append(committed(database))
        await may_commit.wait()
        await commit()

    monkeypatch.setattr(database._disk, "commit", held_commit)
    writes = [asyncio.create_task(database.write(add_one)) for _ in range(50)]
    while not commits:
        await asyncio.sleep(0)
    assert (await asyncio.wait(writes, timeout=0.05))[0] == set()
    may_commit.set()
    await asyncio.gather(*writes)
    assert (commits, committed(database)) == ([0], 50)


async def test_a_full_queue_turns_a_write_away_and_a_cancelled_one_has_no_effect(database, monkeypatch):
    monkeypatch.setattr("bot.storage.database._MOST_WAITING", 3)
    writes = [asyncio.create_task(database.write(add_one)) for _ in range(4)]
    await asyncio.sleep(0)
    writes[0].cancel()
    *_, last = await asyncio.gather(*writes, return_exceptions=True)
    assert (str(last), committed(database)) == ("it is too busy", 2)


async def test_other_writes_get_their_turn_during_a_long_change(database, monkeypatch):
    monkeypatch.setattr("bot.storage.database._SLICE_SECONDS", 0)

    def counting(transaction):
        while transaction.run("UPDATE tally SET n = n + 1 WHERE n < 20"):
            yield

    def look(transaction):
        return transaction.value("SELECT n FROM tally")

    _, meanwhile = await asyncio.gather(database.write_in_slices(counting), database.write(look))
    assert (meanwhile, committed(database)) == (1, 20)


async def test_one_long_statement_is_stopped_by_the_budget(database):
    endless = "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up) SELECT count(*) FROM up"
    with pytest.raises(OverBudget), budget(0.01), database.reader.snapshot() as transaction:
        transaction.rows(endless)
    assert committed(database) == 0


async def test_a_request_takes_effect_once_unless_it_was_rolled_back(services):
    claim = partial(claim_request, request_id="7")
    with pytest.raises(ZeroDivisionError):
        await services.database.write(lambda each: claim(each) or 1 / 0)
    await services.database.write(claim)
    with pytest.raises(AlreadyHandled):
        await services.database.write(claim)


async def test_a_long_write_leaves_the_event_loop_and_a_longer_one_is_refused(database):
    def taking(seconds, transaction):
        add_one(transaction)
        spend(seconds)
        return threading.current_thread() is threading.main_thread()

    writes = (database.write(partial(taking, each)) for each in (0, 0.5, 5, 0))
    brief, long, longer, _ = await asyncio.gather(*writes, return_exceptions=True)
    assert (brief, long, type(longer), committed(database)) == (True, False, Refusal, 3)


async def test_a_spent_budget_never_interrupts_a_change_and_so_spoils_no_group(database, monkeypatch):
    monkeypatch.setattr("bot.storage.transaction.is_spent", lambda: True)
    up = (
        "WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT 9999) SELECT count(*) FROM up"
    )
    await database.write(lambda each: each.run(f"UPDATE tally SET n = ({up})"))
    assert committed(database) == 9999


async def test_an_old_sqlite_is_named_before_any_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StorageError, match=r"needs SQLite 3\.35"):
        await open_and_close(tmp_path / "sojourn.db")
    (finding,) = doctor._database(tmp_path / "sojourn.db")
    assert (finding.level, "3.35" in finding.text, list(tmp_path.iterdir())) == ("FIX", True, [])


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
    path = tmp_path / "odd %41 #1.db"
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


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b.db"), "file:////server/share/a%20b.db"),
        (PureWindowsPath(r"C:\data\a.db"), "file:///C:/data/a.db"),
        (PurePosixPath("/data/50%?#é.db"), "file:///data/50%25%3F%23%C3%A9.db"),
    ],
)
def test_sqlite_is_given_a_path_and_never_a_server(path, uri):
    assert sqlite_uri(path, "rw") == f"{uri}?mode=rw"
