"""The chances of a roll's named outcomes."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from bot.budget import check_size, spend
from bot.dice.odds.solver import Odds
from bot.dice.reading.parser import Expression
from bot.dice.results import STRIDE, Tallying
from bot.probability.distribution import Distribution
from bot.render.text import percent, uncertain

_MOST_NAMED = 20_000


def outcome_chances(expression: Expression, odds: Odds) -> dict[str, float]:
    """In the order written; or for tallies of symbols, the likeliest first. Only the impossible has 0."""
    assert expression.naming is not None
    found, is_tallied = odds.distribution, isinstance(expression.naming, Tallying)
    if not is_tallied:  # a number with no name stands for itself
        found = found.map(lambda packed: np.where(packed % STRIDE > 1, packed % STRIDE // 2 * 2, packed))
    check_size(found.size, _MOST_NAMED, "outcomes")
    chances = defaultdict(float, dict.fromkeys(expression.naming.outcomes, 0.0))
    for value, chance in sorted(found.items(), key=lambda each: -each[1]) if is_tallied else found.items():
        spend()
        number, name = expression.result(value)
        chances[name or str(number)] += uncertain(chance) if found.size > 1 else 1.0
    return dict(chances)


def success_chance(expression: Expression, chances: Mapping[str, float]) -> float:
    """Of any of its game's successes. Only the certain has 0 or 1."""
    chance = sum(each for name, each in chances.items() if name in expression.successes)
    if not any(each for name, each in chances.items() if name not in expression.successes):
        return 1.0
    return uncertain(chance) if chance else 0.0


def chance_text(chances: Mapping[str, float], name: str, odds: Odds, *, aligned: bool = False) -> str:
    is_open = odds.open_below or odds.open_above
    return percent(uncertain(chances[name]) if is_open else chances[name], aligned=aligned)


def numbers_of(expression: Expression, odds: Odds) -> Distribution | None:
    """Whatever their names, if every result has one."""
    if not expression.naming:
        return odds.distribution
    return (
        odds.distribution.map(lambda packed: packed // STRIDE) if expression.naming.are_all_numbered else None
    )


def grades_of(expression: Expression, odds: Odds) -> Distribution:
    """Of a game's outcomes, from 1 for the worst."""
    chances = np.array(list(outcome_chances(expression, odds).values()))[::-1]
    return Distribution(np.flatnonzero(chances) + 1, chances[chances > 0])
