import contextlib
import os
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, settings

from bot.context import Services
from bot.frontends.console.shell import load_commands
from bot.probability.source import DiceSource
from bot.storage.database import open_database
from bot.workers.pool import Workers
from tests.helpers import NoCharts, Table, stand_in
from tests.standin.driver import TOKEN

# Inherited by the many processes that tests start, which would each compile the source afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "end_to_end":
            item.add_marker("slow")


@pytest.fixture(scope="session")
def workers():
    with contextlib.closing(Workers(1)) as pool:
        yield pool


@pytest.fixture
async def services(tmp_path):
    async with open_database(tmp_path / "sojourn.db") as database:
        yield Services(database, DiceSource.seeded(b"tests"), NoCharts())


@pytest.fixture
async def table(services):
    """Type commands; charts are left undrawn, for speed."""
    return Table(await load_commands(services), services)


@pytest.fixture
async def drawing_table(services, workers):
    return Table(await load_commands(services), replace(services, workers=workers))


@pytest.fixture(params=["in the gateway", "in a worker"])
def wherever_jobs_run(request, monkeypatch):
    seconds = 60 if request.param == "in the gateway" else 0
    monkeypatch.setattr("bot.context.GATEWAY_SECONDS", seconds)
    monkeypatch.setattr(NoCharts, "seconds_here", seconds)


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes under a name, and return the path."""

    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
async def wire(tmp_path):
    """A real `sojourn serve`. The test fails if Discord refuses a request, or a worker outlives the bot."""
    async with stand_in(tmp_path) as running:
        yield running
    assert running.problems == []
    log = "\n".join(running.log)
    assert "Traceback" not in log and TOKEN not in log, log
