import asyncio
import contextlib
import os
import time

import pebble
import pytest

from bot.workers.processes import WAITING_JOBS_PER_WORKER, Workers
from bot.workers.runner import DeadlinePassed, WorkersBusy


@pytest.mark.slow
async def test_a_job_past_its_deadline_is_stopped_and_the_next_one_runs():
    with contextlib.closing(Workers(1, deadline=3)) as workers:
        stuck_worker = await workers.run(os.getpid)
        with pytest.raises(DeadlinePassed):
            await workers.run(time.sleep, 600)
        assert await workers.run(os.getpid) not in (stuck_worker, os.getpid())


async def test_the_pool_outlives_a_worker_that_dies(workers):
    with pytest.raises(pebble.ProcessExpired):
        await workers.run(os._exit, 1)
    assert await workers.run(abs, -3) == 3


async def test_a_full_queue_turns_jobs_away_at_once(workers):
    room = 1 + WAITING_JOBS_PER_WORKER
    results = await asyncio.gather(*(workers.run(abs, -1) for _ in range(room + 1)), return_exceptions=True)
    assert results[:room] == [1] * room
    assert isinstance(results[room], WorkersBusy)
