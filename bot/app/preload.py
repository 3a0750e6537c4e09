"""What a serving bot's workers have loaded before their first job, so that it counts against no job's budget.

Workers are forked from a process that has imported this, so one that is replaced is ready at once.
"""

import gc
import importlib
import pkgutil

from bot.tables.store import starter_tables

_FEATURES = ("campaign", "combat", "dice", "fairness", "pools", "render", "rolls", "tables")

for feature in _FEATURES:
    package = importlib.import_module(f"bot.{feature}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
starter_tables()  # this builds the dice grammar too
gc.collect()
