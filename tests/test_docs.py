"""The manual's examples are real output, and its links lead somewhere."""

import re
from dataclasses import replace

import pytest

from bot.frontends.commands import all_commands
from bot.frontends.console.output import for_terminal
from bot.frontends.discord_app.client import Client
from bot.probability.source import DiceSource
from scripts.reference import PAGE, reference
from tests import interface
from tests.helpers import ROOT, ScriptedDice

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
LINK = r"]\(([^):#]*)#?([^):]*)\)"


def examples(page):
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [step.strip().split("\n", 1) for block in blocks for step in re.split(r"(?m)^> ", block)[1:]]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
async def test_examples_are_real_output(table, page):
    table.services = replace(table.services, dice=DiceSource.seeded(b"1"))
    for line, shown in examples(page):
        assert for_terminal((await table(line)).text) == shown


def test_links_lead_to_files_and_headings():
    links = [(page, *link) for page in PAGES for link in re.findall(LINK, page.read_text("utf-8"))]
    assert links
    for page, file, heading in links:
        text = (page.parent / file if file else page).read_text("utf-8").lower().replace(" ", "-")
        assert not heading or f"#-{heading}\n" in text, (page.name, heading)


def test_the_command_reference_is_up_to_date(table):
    assert PAGE.read_text("utf-8") == reference(table.commands), "run: python -m scripts.reference"


def test_every_json_key_is_documented():
    keys = {
        re.split(r"[.\[]", line.split(" gives ")[1])[0] for line in interface.recorded() if " gives " in line
    }
    assert keys
    assert keys - set(re.findall(r"`(\w+)`", (ROOT / "docs" / "json.md").read_text("utf-8"))) == set()


async def test_the_contributors_example_is_a_working_command(table):
    source, _ = re.findall(r"```python\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text("utf-8"), re.DOTALL)
    module, client = {}, Client(table.services)
    exec(source, module)
    await client.add_cog(module["Coins"](client))
    table.commands = all_commands(client.tree)
    table.services = replace(table.services, dice=ScriptedDice(1, 2, 1))
    assert (await table("/coin flips:3")).text == "**Heads: 2**"
