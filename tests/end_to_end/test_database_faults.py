"""A real `sojourn serve` process meets a database that is full, locked, read-only or corrupt."""

import sqlite3
from contextlib import closing

import psutil
import pytest

from tests.helpers import FROZEN, health, query, sojourn, stand_in

PAGE = 4096


async def logs_a_roll(wire):
    return await wire.slash("fairness log", die="d6", rolls="1")


@pytest.mark.skipif(not psutil.LINUX, reason="it limits the file size of another process")
async def test_a_full_disk_refuses_writes_whole_and_recovers_without_a_restart(wire, tmp_path):
    await wire.logged("Health: healthy")
    await logs_a_roll(wire)
    bot, room = psutil.Process(wire.proc.pid), (tmp_path / "sojourn.db-wal").stat().st_size + 2 * PAGE
    unlimited = bot.rlimit(psutil.RLIMIT_FSIZE)
    bot.rlimit(psutil.RLIMIT_FSIZE, (room, unlimited[1]))
    refused = await logs_a_roll(wire)
    assert (refused.ephemeral, "full. Nothing was changed" in refused.text) == (True, True)
    assert "1 roll" in (await wire.slash("fairness report", die="d6", chart=False)).text
    assert (await wire.slash("roll", expr="1d1+6 # " + "too long for a button " * 5)).text.startswith("**7**")
    bot.rlimit(psutil.RLIMIT_FSIZE, unlimited)
    await logs_a_roll(wire)
    assert query(tmp_path / "sojourn.db", "SELECT counts FROM fairness_dice") == [("[2,0,0,0,0,0]",)]
    assert query(tmp_path / "sojourn.db", "PRAGMA integrity_check") == [("ok",)]


async def test_a_lock_held_by_another_program_is_named_and_misses_no_deadline(wire, tmp_path):
    await wire.logged("Health: healthy")
    with closing(sqlite3.connect(tmp_path / "sojourn.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        refused = await logs_a_roll(wire)
    assert (refused.problems, refused.ephemeral) == ([], True)
    assert "another program holds a lock on it. Nothing was changed" in refused.text
    assert "starts a new log" in (await logs_a_roll(wire)).text


def read_only(content):
    """A write version that SQLite does not know makes it read only. File modes would not stop root."""
    return content[:18] + b"\x03" + content[19:]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (read_only, "read-only"),
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: bytes(100) + content[100:], "not a database"),
        (lambda content: content[:-PAGE] + b"\xff" * PAGE, "`sojourn restore PATH`"),
        (lambda content: content.replace(b"consolered d20", b"consolebed d20", 1), "damaged"),
    ],
    ids=["read-only", "cut short", "no header", "one bad page", "an index that disagrees"],
)
@pytest.mark.parametrize("frozen", sorted(FROZEN.glob("database-*.sqlite"))[-2:], ids=lambda path: path.stem)
async def test_an_unusable_database_stops_the_start_and_is_left_untouched(tmp_path, frozen, spoil, cause):
    content = spoil(frozen.read_bytes())
    (tmp_path / "sojourn.db").write_bytes(content)
    async with stand_in(tmp_path).listening() as wire:
        await wire.launch_bot()
        assert await wire.stop_bot("wait") == (1 if spoil is read_only else 78)
    (line,) = wire.log
    assert line.startswith("Cannot use the database")
    assert cause in line
    assert (tmp_path / "sojourn.db").read_bytes() == content
    assert wire.gateway.identifies == []


async def test_damage_found_while_serving_stops_all_writes_but_not_the_dice(wire, tmp_path):
    database = tmp_path / "sojourn.db"
    await wire.logged("Health: healthy")
    await logs_a_roll(wire)
    ((root,),) = query(database, "SELECT rootpage FROM sqlite_master WHERE name = 'fairness_dice'")
    # Another connection's write makes the bot read its pages from the disk again.
    query(database, "DELETE FROM handled_requests")
    assert query(database, "PRAGMA wal_checkpoint(TRUNCATE)")[0][0] == 0
    with database.open("r+b") as file:
        file.seek((root - 1) * PAGE)
        file.write(b"\xff" * PAGE)
    damaged = database.read_bytes()
    assert "the file is damaged" in (await logs_a_roll(wire)).text
    assert "the file is damaged" in (await wire.slash("clock advance", by="1h")).text
    assert (await wire.slash("roll", expr="1d1+6")).text.startswith("**7**")
    await wire.gateway.dispatch("RESUMED", {})  # brings the next health check forward
    await wire.logged("Health: cannot use the database")
    assert "damaged" in await health(tmp_path)
    await wire.stop_bot()
    assert database.read_bytes() == damaged


async def test_a_backup_taken_while_serving_is_restored_over_a_ruined_database(wire, tmp_path):
    await logs_a_roll(wire)
    offer = await wire.slash("encounter next", rate="1/2")
    assert sojourn("backup", "copy.db", cwd=tmp_path).returncode == 0
    await logs_a_roll(wire)
    assert "Stop the bot first" in sojourn("restore", "copy.db", cwd=tmp_path).stderr
    wire.proc.kill()  # which leaves a write-ahead log that must not reach the restored file
    await wire.stop_bot("wait")
    (tmp_path / "sojourn.db").write_bytes(b"ruined" * PAGE)
    assert sojourn("restore", "copy.db", cwd=tmp_path).returncode == 0
    assert [each.read_bytes() for each in tmp_path.glob("sojourn-replaced-*.db")] == [b"ruined" * PAGE]
    wire.log.clear()
    await wire.start_bot()
    assert "1 roll" in (await wire.slash("fairness report", die="d6", chart=False)).text
    assert (await wire.slash("encounter next")).text.split("\n")[0] == offer.text.split("\n")[0]


@pytest.mark.skipif(psutil.WINDOWS, reason="it lets nobody delete an open file")
async def test_a_database_deleted_under_the_bot_takes_no_more_writes(wire, tmp_path):
    assert (await wire.logged("Database:")).endswith("sojourn.db (new)")
    (tmp_path / "sojourn.db").unlink()
    assert "deleted or replaced" in (await logs_a_roll(wire)).text


async def test_a_second_bot_is_refused_and_the_first_stays_healthy(wire, tmp_path):
    await wire.logged("Health: healthy")
    async with stand_in(tmp_path).listening() as second:
        await second.launch_bot()
        assert await second.stop_bot("wait") == 1
    assert "another Sojourn is serving from it" in second.log[-1]
    assert await health(tmp_path) == "Healthy"


@pytest.mark.skipif(psutil.WINDOWS, reason="it has no file modes, and links need a privilege")
async def test_a_linked_database_is_restored_where_it_lies_and_never_under_the_bot(tmp_path):
    real = tmp_path / "disk" / "real.db"
    (tmp_path / "sojourn.db").symlink_to(real)
    async with stand_in(tmp_path):
        assert sojourn("backup", "copy.db", cwd=tmp_path).returncode == 0
        assert "Stop the bot first" in sojourn("restore", "copy.db", cwd=tmp_path).stderr
    assert [each.stat().st_mode & 0o777 for each in (real, tmp_path / "copy.db")] == [0o600, 0o600]
    real.chmod(0o640)
    assert sojourn("restore", "copy.db", cwd=tmp_path).returncode == 0
    assert ((tmp_path / "sojourn.db").readlink(), real.stat().st_mode & 0o777) == (real, 0o640)


@pytest.mark.parametrize(
    ("content", "destination", "cause"),
    [
        (b"", "copy.db", "it is empty"),
        (None, "sojourn.db-wal", "the database itself uses that name"),
        (None, "nightly/", "is a folder"),
    ],
)
def test_a_backup_that_could_not_be_restored_is_not_made(tmp_path, saved, content, destination, cause):
    saved("sojourn.db", (FROZEN / "database-2.sqlite").read_bytes() if content is None else content)
    assert cause in sojourn("backup", destination, cwd=tmp_path).stderr
    assert [each.name for each in tmp_path.iterdir()] == ["sojourn.db"]


async def test_a_restore_is_refused_under_an_open_console(table, tmp_path):
    await table("/clock advance by:1h")
    assert "in use" in sojourn("restore", FROZEN / "database-1.sqlite", cwd=tmp_path).stderr
