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
    ],
    ids=["read-only", "cut short", "no header", "one bad page"],
)
@pytest.mark.parametrize("frozen", sorted(FROZEN.glob("*.sqlite"))[-2:], ids=lambda path: path.stem)
async def test_an_unusable_database_stops_the_start_and_is_left_untouched(tmp_path, frozen, spoil, cause):
    content = spoil(frozen.read_bytes())
    (tmp_path / "sojourn.db").write_bytes(content)
    async with stand_in(tmp_path).listening() as wire:
        await wire.launch_bot()
        assert await wire.stop_bot(None) == 1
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
    await wire.stop_bot(None)
    (tmp_path / "sojourn.db").write_bytes(b"ruined" * PAGE)
    assert sojourn("restore", "copy.db", cwd=tmp_path).returncode == 0
    assert [each.read_bytes() for each in tmp_path.glob("sojourn-replaced-*.db")] == [b"ruined" * PAGE]
    wire.log.clear()
    await wire.start_bot()
    assert "1 roll" in (await wire.slash("fairness report", die="d6", chart=False)).text
    assert (await wire.slash("encounter next")).text.split("\n")[0] == offer.text.split("\n")[0]
