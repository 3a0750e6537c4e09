"""A real `sojourn serve` is frozen, killed and left unheard, and its users try again when Discord says they failed."""

import asyncio
import itertools
import json
import random

import psutil

from tests.helpers import button, query
from tests.standin.rest import DROPPED, Fault

DAY = 24 * 60
REPEATED = "I have not done it twice"


def minutes_passed(folder):
    sql = "SELECT channel, json_extract(state, '$.now') - 480 FROM campaigns"
    return {int(channel): minutes for channel, minutes in query(folder / "sojourn.db", sql)}


async def lost(wire, command, where=None, /, **options):
    """Send a command whose answer Discord refuses as late."""
    wire.log.clear()
    wire.rest.faults.append(Fault(404, 10062))
    sending = asyncio.create_task(wire.slash(command, where, **options))
    await wire.logged("too late")
    sending.cancel()


async def test_through_freezes_at_random_moments_every_retried_command_counts_exactly_once(wire, tmp_path):
    moments, bot = random.Random(23), psutil.Process(wire.proc.pid)
    meant, retried, is_over = {}, [], asyncio.Event()

    async def keep_sending(user, command, **options):
        where = {"user": user, "channel": user}
        await wire.slash("supply set", where, name="arrows", amount="0")
        for meant[user] in itertools.count(1):
            while not (reply := await wire.slash(command, where, **options)).messages:
                retried.append(user)
            assert "Try" not in reply.text and "try again" not in reply.text
            if is_over.is_set():
                return

    async with asyncio.TaskGroup() as users:
        for user in range(1, 7):
            users.create_task(keep_sending(user, "clock advance", by="1d"))
            users.create_task(keep_sending(10 + user, "fairness log", die=f"no{user} d6", rolls="1 2 3"))
            users.create_task(keep_sending(20 + user, "supply set", name="arrows", amount="+1"))
        while len(meant) < 18:
            await asyncio.sleep(0.05)
        for _ in range(5):
            await asyncio.sleep(moments.uniform(0.2, 1))
            bot.suspend()
            await asyncio.sleep(moments.uniform(3.1, 4))
            bot.resume()
        is_over.set()

    database, passed = tmp_path / "sojourn.db", minutes_passed(tmp_path)
    stored = {user: passed[user] / DAY for user in range(1, 7)}
    stored |= {
        int(user): n for user, n in query(database, "SELECT user, count(*) FROM fairness_batches GROUP BY 1")
    }
    supplies = "campaigns JOIN campaign_things ON campaign_id = id WHERE channel + 0 > 20 AND key = 'arrows'"
    for channel, arrows in query(database, f"SELECT channel + 0, record FROM {supplies}"):
        stored[channel] = int(json.loads(arrows)["amount"])
    assert stored == meant
    assert len(retried) > 18
    assert set(wire.problems) == {"10062 Unknown interaction"}
    wire.problems.clear()


async def test_an_expired_command_is_not_stored_even_as_the_first_after_a_start(wire, tmp_path):
    await wire.slash("clock advance", {"age": 4}, by="1d")
    await wire.logged("too late")
    assert (minutes_passed(tmp_path), wire.problems.pop()) == ({}, "10062 Unknown interaction")
    assert REPEATED not in (await wire.slash("clock advance", by="1d")).text


async def test_a_repeat_gets_the_lost_answer_and_only_that_users_same_command_is_one(wire, tmp_path):
    here = {"channel": 1}
    await wire.slash("campaign gm", here, add=7)
    await lost(wire, "clock advance", here, by="1d")
    await wire.slash("clock advance", {**here, "user": 7}, by="1d")
    await lost(wire, "clock advance", here, by="1d")
    again = await wire.slash("clock advance", here, by="1d")
    assert (again.text.split("\n")[0], REPEATED in again.text, again.ephemeral) == (
        "**Day 2, 08:00**",
        True,
        True,
    )
    assert minutes_passed(tmp_path) == {1: 2 * DAY}
    assert "Day 4, 08:00" in (await wire.slash("clock advance", here, by="1d")).text

    await lost(wire, "clock advance", here, by="1d")
    assert REPEATED not in (await wire.slash("clock advance", {"channel": 2}, by="1d")).text
    await wire.slash("clock undo", here)
    assert (await wire.slash("clock advance", here, by="1d")).text.startswith(
        "**Did you mean to do that again?"
    )
    assert "Day 5, 08:00" in (await wire.slash("clock advance", here, by="1d")).text

    await lost(wire, "fairness log", die="d6", file=("a.txt", b"1 2 3"))
    again = await wire.slash("fairness log", die="d6", file=("a.txt", b"1 2 3"))
    assert (REPEATED in again.text, again.ephemeral) == (True, False)
    assert "That leaves 0" in (await wire.click(*button(again, "Undo"))).text


async def test_after_a_kill_discord_is_asked_which_answers_arrived(wire, tmp_path):
    await wire.logged("Health: healthy")
    await wire.slash("clock advance", {"channel": 1}, by="1d")
    screen = await wire.slash("screen", {"channel": 1})
    await wire.click(*button(screen, "Hour"), {"channel": 1})
    await lost(wire, "clock advance", {"channel": 2}, by="1d")
    for is_first_repeat in (True, False):
        await wire.stop_bot("kill")
        await wire.start_bot()
        again = await wire.slash("clock advance", {"channel": 2}, by="1d")
        assert (REPEATED in again.text, "Day 2, 08:00" in again.text) == (is_first_repeat, is_first_repeat)
        await wire.slash("clock advance", {"channel": 1}, by="1d")
    assert minutes_passed(tmp_path) == {1: 3 * DAY + 60, 2: 2 * DAY}
    await wire.stop_bot()
    assert query(tmp_path / "sojourn.db", "SELECT count(*) FROM receipts") == [
        (1,)
    ]  # the press, never asked about
    wire.log.clear()  # a killed process's helpers may complain


async def test_a_lost_answer_outlives_a_restart_and_a_long_change_is_finished_by_its_repeat(wire):
    await wire.slash("saved add", {"user": 7}, name="luck", expr="d6")
    await lost(wire, "fairness pad", die="d6")
    await lost(wire, "privacy forget", {"user": 7}, confirm=True)
    await wire.stop_bot()
    await wire.start_bot()
    pad = await wire.slash("fairness pad", die="d6")
    assert (REPEATED in pad.text, bool(button(pad, "6"))) == (True, True)
    assert REPEATED not in (await wire.slash("privacy forget", {"user": 7}, confirm=True)).text


async def test_an_answer_that_arrived_on_a_broken_connection_is_not_given_again(wire, tmp_path):
    await wire.slash("clock show")
    wire.rest.faults += [Fault(DROPPED, takes_effect=True), Fault(DROPPED)]
    await wire.slash("clock advance", {"channel": 1}, by="1d")
    await wire.logged("did not reach Discord")
    assert "Day 3, 08:00" in (await wire.slash("clock advance", {"channel": 1}, by="1d")).text
