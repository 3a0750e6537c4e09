"""Clocks that run by themselves, against a host's clock that the test controls."""

import itertools
import random
import re
from collections import Counter
from dataclasses import replace
from unittest.mock import patch

import pytest

from bot.budget import foresee
from bot.campaign.clock.running.poster import Barred, Poster, Rejected, Unanswered
from bot.campaign.clock.units import DAY
from bot.campaign.encounters.rolling import EncounterTables
from bot.workers.runner import Share
from tests.campaign.helpers import HOUR, serve
from tests.helpers import NoCharts


class Killed(BaseException):
    pass


def failing(*errors):
    """Before and after each request, in turn."""
    waiting = list(errors)

    def mishap():
        if waiting and (error := waiting.pop(0)):
            raise error

    return mishap


async def test_time_is_worked_out_from_when_it_started(table, host):
    assert await table.data("/clock run game:1d real:6h") == {
        "now_minute": 480,
        "running": True,
        "waiting": False,
    }
    host.now += 90 * 60
    assert (await table.data("/clock show", user="player"))["now_minute"] == 480 + 360
    await table("/clock advance by:1h")
    host.now += 15 * 60
    assert (await table.data("/clock pause"))["now_minute"] == 480 + 360 + 60 + 60
    host.now += 9 * HOUR
    await table("/clock run")
    host.now += 60
    assert (await table.data("/clock show"))["now_minute"] == 964


@pytest.mark.parametrize("line", ["/clock undo", "/clock set to:day 9"])
async def test_undo_and_setting_the_clock_pause_it(table, host, line):
    await table("/clock run game:1d real:1d")
    host.now += HOUR
    stopped = await table.data(line)
    host.now += HOUR
    assert (await table.data("/clock show")).items() <= (stopped | {"running": False}).items()


@pytest.mark.parametrize("through", [True, False])
async def test_a_running_clock_meets_what_the_same_road_gives_by_hand(table, host, through):
    for line in (
        "/calendar set preset:gregorian today:20 May 1204",
        "/zone enter name:marsh",
        "/event add name:Plot when:in 3d every:5d",
    ):
        await table(line)
    await table("/clock advance by:30d through:true")
    by_hand, draw = await table.data("/journal show"), random.Random(1)
    await table("/clock undo")
    await table(f"/clock run game:7d real:13h through:{through}")
    while (clock := await table.data("/clock show"))["now_minute"] < 480 + 30 * DAY:
        if clock["waiting"]:
            await table("/clock run")
        host.now += draw.uniform(1, 3 * HOUR)
    met = (await table.data("/journal show"))["entries"]
    assert [each for each in met if each["minute"] <= 480 + 30 * DAY] == by_hand["entries"] != []


async def test_an_encounter_calls_the_gm_with_no_spoiler_and_waits(table, host):
    await table("/table import name:T rows:1-2 SECRET ogre")
    await table("/zone set name:SECRET pass rate:1 table:t")
    due = (await table.data("/zone enter name:secret pass"))["due_minute"]
    await table("/clock run game:1d real:1h")
    await serve(table, 50 * HOUR, HOUR)
    ((_, post),) = host.posts
    assert (post.calls, "SECRET" in post.text, "waiting for you" in post.text) == (
        ("console:gm",),
        False,
        True,
    )
    screen = await table("/screen")
    assert (screen.data["now_minute"], "SECRET ogre" in screen.text) == (due, True)
    assert (await table.press(screen, "Run on")).data["running"]


async def test_an_outage_gives_one_digest_and_a_busy_clock_one_post_a_minute(table, host):
    await table("/event add name:Bell when:in 1h every:1h public:true")
    await table("/clock run game:1h real:1m dawn:true")
    await serve(table, 10 * HOUR)
    (digest,) = host.texts
    assert ("588 earlier events" in digest, "Dawn, Day 26" in digest, len(digest) < 400) == (True, True, True)
    await table("/clock run game:1d real:1m")
    await serve(table, 600, 1)
    assert len(host.posts) == 11
    assert min(b - a for (a, _), (b, _) in itertools.pairwise(host.posts)) >= 60


async def test_a_step_of_the_hosts_clock_repeats_and_skips_nothing(table, host):
    for day in range(2, 8):
        await table(f"/event add name:E{day} when:day {day} noon public:true")
    await table("/clock run game:1d real:1h")
    seen = []
    for step in (2, -5, 1, 6, -2, 4, 2):
        await serve(table, step * HOUR)
        seen.append((await table.data("/clock show"))["now_minute"])
    assert seen == sorted(seen)
    assert re.findall(r"E\d", " ".join(host.texts)) == [f"E{day}" for day in range(2, 8)]


@pytest.mark.parametrize(
    ("errors", "delay", "can_read", "posted", "kept"),
    [
        ((None, Unanswered), 20, False, 1, False),
        ((None, Unanswered), HOUR, True, 1, False),
        ((Unanswered,), HOUR, True, 1, False),
        ((Unanswered,), HOUR, False, 0, True),
        ((Rejected,), HOUR, True, 0, True),
        ((Barred("Invite me again."),), HOUR, True, 0, True),
    ],
)
async def test_news_is_posted_once_or_else_kept_for_the_gm(
    table, host, errors, delay, can_read, posted, kept
):
    await table("/event add name:Fair when:in 1m public:true")
    await table("/clock run game:1d real:1d")
    host.mishap, host.can_read = failing(*errors), can_read
    await serve(table, 61)
    await serve(table, delay)
    assert len(host.posts) == posted
    assert "Fair" not in (await table("/roll expr:d6", user="player")).text
    assert ["Fair" in (await table("/roll expr:d6")).text for _ in range(2)] == [kept, False]


async def test_where_it_cannot_post_it_says_so_and_the_next_command_has_the_news(table, host):
    table.can_post = False
    await table("/event add name:Fair when:noon public:true")
    assert "can't post" in (await table("/clock run game:1d real:1h")).text
    await serve(table, HOUR)
    assert host.posts == []
    assert "Day 1, 12:00: **Fair**" in (await table("/clock show")).text


async def test_a_clock_that_cannot_keep_up_waits_for_its_gm(table, host):
    await table("/encounter next rate:1440")
    await table("/clock run game:36500d real:1m through:true")
    await serve(table, 60)
    assert (await table.data("/clock show"))["waiting"]
    assert len((await table.data("/encounter log"))["encounters"]) < 4000


async def heavy_clock(table):
    await table("/zone enter name:marsh")
    await table("/clock run game:48d real:1h through:true")
    table.services.real_time.now += HOUR


@pytest.mark.parametrize(("seconds", "met"), [(2, 1), (20, 0)], ids=["a stage", "one encounter"])
async def test_a_clock_that_is_too_much_work_waits_for_its_gm_and_is_not_tried_again(
    table, host, monkeypatch, seconds, met
):
    def slowly(*arguments):
        foresee(seconds)
        return encounter_at(*arguments)

    await heavy_clock(table)
    encounter_at = EncounterTables.encounter_at
    monkeypatch.setattr(EncounterTables, "encounter_at", slowly)
    await serve(table, 60)
    assert (await table.data("/clock show"))["waiting"]
    assert len((await table.data("/encounter log"))["encounters"]) == met
    ((_, post),) = host.posts
    assert ("waiting for you" in post.text, "slower pace" in (await table("/screen")).text) == (True, True)
    host.now += HOUR
    assert Poster(table.services, host).due() == []


async def test_the_command_that_finds_a_clock_too_far_behind_is_refused_and_later_ones_say_why(table, host):
    await table("/encounter next rate:1440")
    await table("/clock run game:36500d real:1m through:true")
    host.now += 60
    assert "could not catch up" in await table.refusal("/event add name:E when:in 1d")
    assert (await table.data("/event list"))["events"] == []
    assert "fell behind" in (await table("/clock pause")).text
    assert (
        "fell behind" not in (await table("/clock run real:1d game:1d")).text + (await table("/screen")).text
    )


async def test_no_command_runs_on_a_clock_that_could_not_be_caught_up(table, host, monkeypatch):
    await heavy_clock(table)
    with monkeypatch.context() as busy:
        busy.setattr("bot.context.GATEWAY_SECONDS", 0)
        busy.setattr(NoCharts, "seconds_here", 0)
        busy.setattr(table, "services", replace(table.services, workers=Share(None, most_jobs=0)))
        for line in ("/clock pause", "/clock advance by:1h", "/event add name:E when:in 1d", "/screen"):
            assert "Try again" in (await table.answer(line)).text
        await table("/roll expr:d6")
    assert (await table.data("/clock pause"))["now_minute"] == 480 + 48 * DAY


async def is_killed_while_serving(table, draw):
    """It may die before or after any write, or any request; and a request may go unanswered."""
    host, database = table.services.real_time, table.services.database
    write = database.write

    def risk(chance, error):
        if draw.random() < chance:
            raise error

    async def fragile_write(change):
        risk(0.02, Killed)
        result = await write(change)
        risk(0.02, Killed)
        return result

    with (
        patch.object(database, "write", fragile_write),
        patch.object(host, "mishap", lambda: risk(0.1, draw.choice([Killed, Unanswered]))),
    ):
        try:
            await serve(table, draw.choice([25, 25, 300, HOUR, 2 * HOUR]))
        except Killed:
            return True
    return False


@pytest.mark.slow
async def test_three_parties_for_a_year_through_kills_get_every_post_once_and_no_secret(table, host):
    draw, parties = (
        random.Random(17),
        {"a": "real:1h", "b": "real:50m through:true", "c": "real:70m dawn:true"},
    )
    for line in (
        "/table import name:T rows:1-2 SECRET ogre",
        "/zone set name:SECRET moor rate:1/4 table:t",
        "/event add name:SECRET plot when:in 9d every:40d",
        "/event add name:Market when:noon every:6d public:true",
        "/world create name:W",
    ):
        await table(line, channel="a")
    for channel, pace in parties.items():
        await table(f"/world join name:W party:{channel}", channel=channel)
        await table("/zone enter name:secret moor", channel=channel)
        await table(f"/clock run game:1d {pace}", channel=channel)

    kills, waits = 0, Counter()

    async def clocks():
        return {
            channel: await table.data("/clock show", channel=channel, user="player") for channel in parties
        }

    while min(each["now_minute"] for each in (await clocks()).values()) < 365 * DAY:
        kills += await is_killed_while_serving(table, draw)
        for channel, clock in (await clocks()).items():
            if (
                clock["waiting"]
                and sum(each.channel == channel and each.news.calls_gm for _, each in host.posts)
                > waits[channel]
            ):
                waits[channel] += 1  # the GM answers a call, and only a call
                await table("/clock run", channel=channel)
    for channel in parties:
        await table("/clock pause", channel=channel)
    await serve(table, 600, 60)

    assert kills > 100
    assert "SECRET" not in repr(host.posts)
    for channel, clock in (await clocks()).items():
        posts = [(at, post) for at, post in host.posts if post.channel == channel]
        assert [minute for _, post in posts for minute, _ in post.news.events] == list(
            range(720, clock["now_minute"] + 1, 6 * DAY)
        )
        assert sum(post.news.calls_gm for _, post in posts) - waits[channel] in (0, 1)
        assert len({post.text for _, post in posts}) == len(posts)
        assert min(b - a for (a, _), (b, _) in itertools.pairwise(posts)) >= 60
    assert (waits["a"] > 50, waits["b"]) == (True, 0)


async def test_undoing_an_event_keeps_the_time_that_has_run_since_and_undoing_more_says_how_much(table, host):
    await table("/clock run game:1d real:1d")
    typo = await table("/event add name:Typo when:day 30")
    host.now += 72 * HOUR
    assert (await table.press(typo, "Undo")).data["now_minute"] == 480 + 3 * DAY
    assert (await table.data("/event list"))["events"] == []
    assert "takes the clock back 3d" in (await table("/clock undo")).text


async def test_running_it_afresh_mends_a_host_clock_that_was_ahead(table, host):
    await table("/event add name:Bell when:noon every:1d public:true")
    await table("/clock run game:1d real:1d")
    await serve(table, 720 * HOUR)
    host.now -= 720 * HOUR
    await table("/clock run")
    await serve(table, 48 * HOUR, HOUR)
    assert len(host.posts) == 3


async def test_a_press_elsewhere_leaves_the_posts_where_they_were(table, host):
    await table("/event add name:Plot when:in 1h")
    await table("/clock run game:1d real:1h dawn:true")
    await serve(table, HOUR)
    in_a_thread = {"channel": "gm notes", "parent": "table"}
    await table.press(await table("/screen", **in_a_thread), "Run on", **in_a_thread)
    await serve(table, HOUR)
    assert [post.channel for _, post in host.posts] == ["table", "table"]


async def test_kept_news_waits_for_a_reply_with_room(table, host):
    table.can_post = False
    await table(f"/table import name:Big rows:{'; '.join(f'Row {n} ' * 6 for n in range(60))}")
    await table(f"/event add name:Fair{'!' * 50} when:noon public:true")
    await table("/clock run game:1d real:1h dawn:true")
    host.now += HOUR
    assert ["Fair!" in (await table(line)).text for line in ("/table show name:big", "/roll d6")] == [
        False,
        True,
    ]
