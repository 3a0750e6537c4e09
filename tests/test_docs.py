"""The manual's examples are real output, and its links lead somewhere."""

import re
from dataclasses import replace

import pytest

from bot.frontends.console.output import for_terminal
from bot.probability.source import DiceSource
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    blocks = re.findall(r"```console\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [step.strip().split("\n", 1) for block in blocks for step in re.split(r"(?m)^> ", block)[1:]]


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
async def test_examples_are_real_output(table, page):
    table.services = replace(table.services, dice=DiceSource.seeded(b"1"))
    for line, shown in examples(page):
        assert for_terminal((await table(line)).text) == shown


def test_links_lead_to_files():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"]\(([^):#]+)[)#]", page.read_text("utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
