import asyncio
import contextlib
import os
import re
import sys
import threading
import time
from concurrent.futures.process import BrokenProcessPool

import psutil
import pytest

from bot.budget import foresee, spend
from bot.reply import Refusal
from bot.workers.pool import BRIEF_SECONDS, MIDDLING_SECONDS, WAITING_JOBS_PER_WORKER, Workers
from bot.workers.processes import JobEnd, Worker
from bot.workers.runner import Share, WorkersBusy, WorkerStuck


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it has no timer that interrupts a library")
async def test_a_job_that_never_checks_its_budget_is_refused_and_its_worker_lives_on():
    with contextlib.closing(Workers(1, seconds=0.5)) as workers:
        worker = await workers.send(os.getpid)
        with pytest.raises(Refusal, match="limit on work"):
            await workers.send(re.fullmatch, "(a+)+b", "a" * 80)
        assert await workers.send(os.getpid) == worker


@pytest.mark.slow
async def test_a_job_that_cannot_be_interrupted_is_stopped_and_the_next_one_runs():
    with contextlib.closing(Workers(1, seconds=0.2)) as workers:
        stopped = await workers.send(os.getpid)
        with pytest.raises(Refusal, match="limit on work"):
            await workers.send(sum, range(10**15))
        assert await workers.send(os.getpid) not in (stopped, os.getpid())


def nap(seconds):
    time.sleep(seconds)
    spend()
    return "rested"


@pytest.mark.slow
async def test_only_cpu_time_is_charged_but_a_stuck_job_is_stopped(monkeypatch):
    with contextlib.closing(Workers(1, seconds=0.2)) as workers:
        assert await workers.send(nap, 0.8) == "rested"
        monkeypatch.setattr("bot.workers.processes.STUCK_SECONDS", 0.3)
        stuck = psutil.Process(await workers.send(os.getpid))
        with pytest.raises(WorkerStuck):
            await workers.send(nap, 600)
        assert await workers.send(os.getpid) != stuck.pid
        assert not stuck.is_running()


def grow(then_refuse):
    held = b"x" * 150_000_000
    if then_refuse:
        raise Refusal("No")
    return len(held)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="its workers do not know their size")
async def test_a_worker_that_has_grown_answers_and_is_then_replaced():
    with contextlib.closing(Workers(1)) as workers:
        first = await workers.send(os.getpid)
        assert await workers.send(grow, False) == 150_000_000
        second = await workers.send(os.getpid)
        with pytest.raises(Refusal, match="No"):
            await workers.send(grow, True)
        assert len({first, second, await workers.send(os.getpid)}) == 3


@pytest.mark.slow
async def test_a_worker_that_starts_large_is_kept(monkeypatch):
    monkeypatch.setattr("bot.workers.processes._RETIRED_AT_MB", 1)
    with contextlib.closing(Workers(1)) as workers:
        assert await workers.send(os.getpid) == await workers.send(os.getpid)


@pytest.mark.slow
@pytest.mark.parametrize("last_job", [(os.getpid,), (grow, False)], ids=["idle", "just retired"])
async def test_closing_leaves_no_thread_to_race_with_the_exit(last_job):
    before = set(threading.enumerate())
    with contextlib.closing(Workers(1)) as workers:
        await workers.send(*last_job)
    left = set(threading.enumerate()) - before
    assert [each.name for each in left if not each.name.startswith("asyncio")] == []


async def test_the_pool_outlives_a_worker_that_dies(workers):
    with pytest.raises(BrokenProcessPool):
        await workers.send(os._exit, 1)
    assert await workers.send(abs, -3) == 3


def where_it_runs(seconds):
    foresee(seconds)
    return os.getpid()


async def test_a_job_starts_here_moves_to_a_worker_or_is_refused_at_once(workers):
    assert await workers.run(where_it_runs, -60) == os.getpid() != await workers.run(where_it_runs, 1)
    with pytest.raises(Refusal, match="limit on work"):
        await Share(None).run(where_it_runs, 60)


class Simulated:
    """Workers whose jobs are their lengths in seconds. Time passes only when all else has been done."""

    def __init__(self, monkeypatch):
        self.now, self.running = 0.0, []

        async def run(_worker, job, seconds):
            length = job()
            self.running.append((self.now + min(length, seconds), ended := asyncio.Event()))
            await ended.wait()
            return JobEnd(self.now, is_over_budget=length > seconds)

        monkeypatch.setattr(Worker, "run", run)

    async def ends(self, *jobs):
        """When each job ends, or why it did not. They are handed over in this order."""
        tasks = [asyncio.ensure_future(each) for each in jobs]
        while not all(each.done() for each in tasks):
            for _ in range(10):
                await asyncio.sleep(0)
            if self.running:
                self.running.remove(first := min(self.running, key=lambda each: each[0]))
                self.now = first[0]
                first[1].set()
        return [type(each.exception()) if each.exception() else each.result() for each in tasks]


@pytest.fixture
def simulated(monkeypatch):
    return Simulated(monkeypatch)


@pytest.mark.parametrize("count", [1, 2, 8])
async def test_a_short_job_and_its_chart_never_wait_for_long_ones_and_each_long_one_has_its_turn(
    simulated, count
):
    workers = Workers(count)
    heavy, light = [Share(workers) for _ in range(10)], Share(workers)

    async def command():
        await light.send(float, 0.05)
        return await light.submit(lambda: 0.05, is_optional=True)

    *long, short = await simulated.ends(*(each.send(float, 10) for each in heavy), command())
    assert short < 10 * BRIEF_SECONDS
    assert max(long) < 10 * (10 / count + MIDDLING_SECONDS)


async def test_a_flood_from_each_heavy_user_gets_ahead_of_no_chart_and_no_job_of_a_second(simulated):
    workers = Workers(1)
    flood = [share.send(float, 99) for share in [Share(workers) for _ in range(10)] for _ in range(3)]
    light = Share(workers).submit(lambda: 0.05, is_optional=True), Share(workers).send(float, 1)
    *long, chart, middling = await simulated.ends(*flood, *light)
    assert (chart < 0.5, middling < 3) == (True, True)
    assert long == [Refusal] * 30


async def test_a_stream_of_newer_jobs_from_busy_users_starves_nobody(simulated):
    workers = Workers(1)

    async def stream(share):
        for _ in range(10):
            await share.send(float, 1.4)

    async def light():
        started = await Share(workers).send(float, 0.1)
        return await Share(workers).send(float, 0.4) - started

    streams = [stream(share) for share in [Share(workers) for _ in range(10)] for _ in range(3)]
    assert (await simulated.ends(*streams, light()))[-1] < 3


async def test_a_share_holds_one_worker_for_long_jobs_and_its_short_ones_go_on(simulated):
    share = Share(Workers(4))
    assert await simulated.ends(*(share.send(float, each) for each in (10, 10, 0.1))) == pytest.approx(
        [10, 20, BRIEF_SECONDS + 0.1]
    )


async def test_a_full_queue_turns_jobs_away(simulated):
    workers, room = Workers(1), 3 + 2 * WAITING_JOBS_PER_WORKER
    *taken, extra = await simulated.ends(*(workers.send(float, 0.1) for _ in range(room + 1)))
    assert (WorkersBusy in taken, extra) == (False, WorkersBusy)


async def test_an_asker_who_leaves_keeps_no_place(simulated):
    workers = Workers(1)
    left = [asyncio.create_task(workers.send(float, 0.1)) for _ in range(5)]
    await asyncio.sleep(0)
    for each in left:
        each.cancel()
    assert await simulated.ends(*(workers.send(float, 0.1) for _ in range(3))) == pytest.approx([0.2] * 3)
