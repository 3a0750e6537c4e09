"""Habits of the source that no linter holds."""

import ast
import graphlib
import sys
import tomllib
from collections import defaultdict
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.helpers import ROOT


def modules(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return {path: ast.parse(path.read_bytes()) for path in paths}


def test_a_public_class_or_constant_is_defined_once():
    places = defaultdict(list)
    for path, module in modules("bot", "cogs").items():
        for node in module.body:
            targets = (each for target in getattr(node, "targets", ()) for each in ast.walk(target))
            names = [each.id for each in targets if isinstance(each, ast.Name)]
            for name in [node.name] if isinstance(node, ast.ClassDef) else names:
                if name[0].isupper() and len(name) > 1:
                    places[name].append(path.name)
    assert "MOST_DICE" in places
    assert {name: found for name, found in places.items() if len(found) > 1} == {}


def test_the_campaigns_files_import_each_other_in_no_circle():
    imported = {}
    for path, module in modules("bot/campaign").items():
        nodes = [node for node in ast.walk(module) if isinstance(node, ast.ImportFrom)]
        names = {f"{node.module}.{each.name}" for node in nodes for each in node.names}
        own_name = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        imported[own_name] = names | {node.module for node in nodes}
    order = list(graphlib.TopologicalSorter(imported).static_order())  # which refuses a circle
    assert order.index("bot.campaign.store") < order.index("bot.campaign.access")


@pytest.mark.slow
def test_every_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    providers, own = packages_distributions(), {"bot", "cogs", "tests", "scripts", "benchmarks"}
    for folders, requirements in (
        (("bot", "cogs"), project["dependencies"]),
        (own, project["dependencies"] + project["optional-dependencies"]["dev"]),
    ):
        nodes = [node for module in modules(*folders).values() for node in ast.walk(module)]
        imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        imported |= {each.name for node in nodes if isinstance(node, ast.Import) for each in node.names}
        outside = {name.partition(".")[0] for name in imported} - own - sys.stdlib_module_names
        needed = {canonicalize_name(providers[name][0]) for name in outside}
        assert "numpy" in needed
        assert needed - {canonicalize_name(Requirement(each).name) for each in requirements} == set()
