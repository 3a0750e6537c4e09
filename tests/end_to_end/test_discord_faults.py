"""Discord misbehaves toward a real `sojourn serve` process."""

import asyncio
import sqlite3
from contextlib import closing

from tests.helpers import PNG, button, health, query, stand_in, workers_of
from tests.standin.payloads import CHANNEL
from tests.standin.rest import DROPPED, NO_PREVIEWS, Fault


def batches(folder):
    return [size for (size,) in query(folder / "sojourn.db", "SELECT size FROM fairness_batches ORDER BY 1")]


async def test_a_resume_answers_what_was_missed_and_repeats_nothing(wire, tmp_path):
    await wire.logged("Health: healthy")
    await wire.slash("fairness log", die="d6", rolls="1")
    await wire.gateway.drop()
    await wire.logged("Health: not connected")
    assert "not connected to Discord" in await health(tmp_path)
    expired = await wire.slash("fairness log", {"age": 4}, die="d6", rolls="1 2")
    missed = asyncio.create_task(wire.slash("fairness log", die="d6", rolls="1 2 3"))
    await asyncio.sleep(0)
    wire.gateway.may_resume.set()
    assert "Logged 3 rolls" in (await missed).text
    await wire.logged("too late")
    assert "4 rolls" in (await wire.slash("fairness report", die="d6", chart=False)).text
    # Its user saw it fail and will type it again, so the expired one must not count.
    assert (expired.messages, batches(tmp_path)) == ([], [1, 3])
    assert (len(wire.gateway.identifies), wire.gateway.resumes) == (1, 1)
    assert wire.problems.pop() == "10062 Unknown interaction"


async def test_a_command_that_its_user_saw_fail_has_no_effect(wire, tmp_path):
    await wire.logged("Health: healthy")
    await wire.slash("fairness log", die="d6", rolls="1")
    await wire.slash("fairness log", {"age": 4}, die="d6", rolls="1 2")  # as behind a backlog
    await wire.logged("too late")
    wire.log.clear()
    with closing(sqlite3.connect(tmp_path / "sojourn.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        wire.rest.faults.append(Fault(404, 10062))
        await wire.slash("fairness log", die="d6", rolls="1 2 3")
        await wire.logged("too late")
    late = await wire.slash("fairness log", {"age": 1.5}, die="d6", rolls="1 2 3 4")
    assert (late.deferred, batches(tmp_path)) == (True, [1, 4])
    assert wire.problems.pop() == "10062 Unknown interaction"


async def test_a_reply_outlasts_a_rate_limit_a_server_error_and_a_broken_connection(wire, tmp_path):
    for number, status in enumerate((429, 500, 503, DROPPED), start=1):
        wire.rest.faults.append(Fault(status))
        assert "Logged 1 roll" in (await wire.slash("fairness log", die="d6", rolls="1")).text
        assert (wire.rest.faults, batches(tmp_path)) == ([], [1] * number)
    for status in (429, DROPPED):
        wire.rest.faults.append(Fault(status))
        assert (await wire.slash("volley", archers=45, need=12)).files["volley.png"].startswith(PNG)


async def test_a_defer_that_discord_took_but_reported_as_failed_is_still_filled_in(wire):
    workers = workers_of(wire)
    for worker in workers:
        worker.suspend()
    wire.rest.faults.append(Fault(502, takes_effect=True))
    volley = asyncio.create_task(wire.slash("volley", archers=45, need=12, roll="39"))
    while not wire.problems:
        await asyncio.sleep(0.05)
    for worker in workers:
        worker.resume()
    assert (await volley).text.startswith("**19 hits**")
    assert wire.problems.pop().startswith("40060")


async def test_a_reply_that_discord_refuses_is_not_sent_again_and_the_next_is_answered(wire, tmp_path):
    await wire.slash("clock show")
    wire.rest.faults += [Fault(404, 10062), Fault(400, 40060)]
    refused = await asyncio.gather(*(wire.slash("fairness log", die="d6", rolls=face) for face in "12"))
    assert [each.messages for each in refused] == [[], []]
    assert "/fairness log: it was too late (code 10062)" in await wire.logged("refused the reply")
    assert "2 rolls" in (await wire.slash("fairness report", die="d6", chart=False)).text

    wire.rest.faults.append(Fault(400, 200000))
    assert "word filter" in (await wire.slash("roll", expr="d6 # a word")).text


async def test_an_expired_attachment_is_asked_for_again(wire, tmp_path):
    reply = await wire.slash("fairness log", die="d6", file=("rolls.csv", None))
    assert (reply.ephemeral, "Attach it again" in reply.text) == (True, True)
    assert query(tmp_path / "sojourn.db", "SELECT * FROM fairness_dice") == []


async def test_with_the_workers_stuck_text_still_arrives_and_only_the_flooder_is_told_to_wait(wire):
    def heavy(user, number):
        return asyncio.create_task(
            wire.slash("odds", {"user": user}, expr=f"50d100kh25+{number}", chart=False)
        )

    workers = workers_of(wire)
    for worker in workers:
        worker.suspend()
    flood = [heavy(666, number) for number in range(10)]
    assert all(["Slow down" in (await each).text for each in flood[3:]])
    others = [heavy(user, 0) for user in (5, 6, 7)]
    await asyncio.sleep(0.1)
    volley = await wire.slash("volley", {"user": 8}, archers=45, need=12, roll="39")
    assert volley.text.startswith("**19 hits**")
    assert (volley.files, volley.text.endswith("I am too busy to draw it.")) == ({}, True)
    for worker in workers:
        worker.resume()
    replies = await asyncio.gather(*others, *flood[:3])
    assert all("50d100kh25" in each.text and not each.ephemeral and not each.problems for each in replies)


async def test_odd_channels_late_forms_and_follow_ups_that_discord_took_but_reported_as_failed(wire):
    await wire.slash("clock advance", by="1h")
    for kind in (2, 13, 15, 999):  # voice, stage, forum, and one of the future
        assert "08:00" in (await wire.slash("clock show", {"kind": kind, "channel": 5})).text
    assert "09:00" in (await wire.slash("clock show", {"kind": 11, "channel": 5, "parent": CHANNEL})).text

    late = await wire.slash("table import", {"age": 1.5}, name="cave")
    assert (await wire.click(*button(late, "Open the paste box"))).modal

    deferred = await wire.slash("roll", {"age": 1.5}, expr="d6 # https://example.org/a_b")
    assert (deferred.deferred, deferred.messages[0]["flags"]) == (True, NO_PREVIEWS)
    assert "https://example.org/a_b" in deferred.text

    for status in (502, DROPPED):
        wire.rest.faults.append(Fault(status, takes_effect=True, route="POST .*/webhooks/"))
        refused = await wire.slash("roll", {"age": 1.5}, expr="d0")
        while "may have lost" not in refused.text:
            assert len(refused.messages) == 2
            await asyncio.sleep(0.02)
        assert refused.text.count("A die needs") == 1


async def test_one_shard_offline_leaves_the_others_their_paste_boxes(tmp_path):
    async with stand_in(tmp_path, guilds=[2 << 22, 3 << 22], shards=2) as wire:
        await wire.logged("Health: healthy")
        await wire.gateway.drop(shards=[1])
        await wire.logged("Health: not connected")
        assert (await wire.slash("table import", {"guild": 2 << 22}, name="cave")).modal
        wire.gateway.may_resume.set()


async def test_an_event_that_cannot_be_read_is_logged_and_the_next_is_answered(tmp_path):
    async with stand_in(tmp_path) as wire:
        await wire.gateway.dispatch("INTERACTION_CREATE", {"id": "1"})
        assert "Day 1" in (await wire.slash("clock show")).text
        await wire.logged("Could not read the event INTERACTION_CREATE")
