"""Whoever sees a command's response can see its options, so with secret ones the public reply is a follow-up."""

import asyncio

import pytest

from tests.helpers import query
from tests.standin.rest import DROPPED, EPHEMERAL, Fault

PLAYER = {"user": 7}
FOLLOW_UP = "POST .*/webhooks/"
HIDDEN, IN_DOUBT, REPEATED = "Answered separately", "may have lost", "I have not done it twice"


@pytest.fixture
async def wire(wire):
    await wire.slash("campaign start")
    return wire


def roll(wire, where=PLAYER):
    return wire.slash("roll", where, expr="d1000", faces="765", gm=True)


async def settled(wire, note):
    """Wait for the latest command's response to hold `note`, check that it is private, and return the follow-ups."""
    reply = wire.rest.replies[wire.last_interaction["token"]]
    async with asyncio.timeout(30):
        while not (reply.messages and note in reply.messages[0]["content"]):
            await asyncio.sleep(0.02)
    response, *follow_ups = reply.messages
    assert response["flags"] & EPHEMERAL
    return follow_ups


async def posted_once(wire):
    (post,) = await settled(wire, HIDDEN)
    assert not post["flags"] & EPHEMERAL
    assert "for the GM**" in post["content"] and "765" not in post["content"]
    return post


async def cut_short(wire, fault):
    """Roll, with a fault after which the stand-in may never see a reply."""
    wire.rest.faults.append(fault)
    rolling = asyncio.create_task(roll(wire))
    while wire.rest.faults:
        await asyncio.sleep(0.02)
    rolling.cancel()


def first_button(message):
    return message, message["components"][0]["components"][0]["custom_id"]


def rolls_kept(folder):
    return len(query(folder / "sojourn.db", "SELECT 1 FROM hidden_rolls"))


async def test_the_response_is_private_and_the_post_follows_with_a_button_that_works(wire):
    elsewhere = {"user_install": True, "guild": 777, "channel": 1}
    await wire.slash("campaign start", elsewhere)
    for place, age in (({}, 0), ({}, 1.5), (elsewhere, 0)):
        rolled = await roll(wire, {**place, **PLAYER, "age": age})
        assert rolled.deferred or not age
        seen = await wire.click(*first_button(await posted_once(wire)), place)
        assert (seen.ephemeral, "765" in seen.text) == (True, True)


async def test_a_refusal_an_open_roll_and_a_press_need_only_one_message(wire):
    for age in (0, 1.5):
        await wire.slash("roll", {"age": age}, expr="d0", gm=True)
        assert await settled(wire, "A die needs") == []

    plain = await wire.slash("roll", expr="d6", gm=False)
    (message,) = plain.messages
    assert not plain.ephemeral

    button = {"type": 2, "style": 2, "label": "Roll", "custom_id": "s0::/roll expr:d6 gm:true"}
    message["components"] = [{"type": 1, "components": [button]}]
    pressed = await wire.click(*first_button(message), PLAYER)
    assert (len(pressed.messages), pressed.ephemeral, "for the GM" in pressed.text) == (1, False, True)


async def test_the_post_outlasts_faults_that_leave_no_doubt(wire, tmp_path):
    faults = [
        Fault(DROPPED, route="POST .*/callback"),
        Fault(DROPPED, takes_effect=True, route="POST .*/callback"),
        Fault(429, route=FOLLOW_UP),
        Fault(DROPPED, route="PATCH"),
    ]
    for count, fault in enumerate(faults, start=1):
        wire.rest.faults.append(fault)
        await roll(wire)
        assert REPEATED not in (await posted_once(wire))["content"]
        assert (wire.rest.faults, rolls_kept(tmp_path)) == ([], count)
    assert wire.problems.pop().startswith("40060")


async def test_a_post_in_doubt_is_sent_again_only_when_its_user_repeats_the_command(wire, tmp_path):
    for count, was_taken in enumerate((True, False), start=1):
        await cut_short(wire, Fault(502, takes_effect=was_taken, route=FOLLOW_UP))
        assert len(await settled(wire, IN_DOUBT)) == (1 if was_taken else 0)
        await roll(wire)
        post = await posted_once(wire)
        assert (REPEATED in post["content"], rolls_kept(tmp_path)) == (True, count)
        assert "765" in (await wire.click(*first_button(post))).text


async def test_after_a_kill_only_a_post_that_did_not_arrive_is_repeated(wire, tmp_path):
    async def post_after_a_kill():
        await wire.stop_bot("kill")
        await wire.start_bot()
        await roll(wire)
        return (await posted_once(wire))["content"]

    await cut_short(wire, Fault(DROPPED, route=FOLLOW_UP))
    await settled(wire, IN_DOUBT)
    assert (REPEATED in await post_after_a_kill(), rolls_kept(tmp_path)) == (True, 1)
    assert (REPEATED in await post_after_a_kill(), rolls_kept(tmp_path)) == (False, 2)
    wire.log.clear()  # a killed process's helpers may complain
