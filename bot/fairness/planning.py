"""How many rolls expose a die on which one face is too common, or too rare."""

import bisect
import functools
from typing import NamedTuple

import numpy as np

from bot.budget import spend
from bot.fairness.chi_square import critical_value, noncentral_tail
from bot.fairness.evidence import ERROR_RATE, LOG_DECISIVE, log_evidence
from bot.probability.distribution import Chances, Values

OLD_ROLLS_PER_FACE = 10
USUAL_BIAS, USUAL_POWER = 50, 80  # percentages

_MOST_SIMULATED_DICE, _MOST_COUNTS = 4000, 40_000  # of a simulation, at each look
_LOOKS = 200  # or so, before a fixed test is likely to succeed; never closer than 10 rolls
_FOLLOWED_UNTIL = 0.97


class Plan(NamedTuple):
    rolls_fixed: int
    rolls_sequential: int
    fixed_caught: float  # by simulation: the noncentral chi-square is a few points too hopeful
    old_rule_power: float
    looks: Values  # after so many rolls…
    fixed_power: Chances  # …one test would catch this share…
    sequential_power: Chances  # …and the verdict has caught this one


def loaded_die(sides: int, factor: float) -> Chances:
    return np.array([factor / sides] + [(1 - factor / sides) / (sides - 1)] * (sides - 1))


@functools.lru_cache(maxsize=32)  # every pad for the same sides asks the same question
def plan(sides: int, factor: float, power: float) -> Plan:
    critical, effect = critical_value(ERROR_RATE, sides - 1), (factor - 1) ** 2 / (sides - 1)

    def fixed_power(rolls: int) -> float:
        return noncentral_tail(critical, sides - 1, rolls * effect)

    fixed = bisect.bisect_left(range(1 << 40), power, lo=1, key=fixed_power)
    every = 10 * max(1, round(critical / effect / (10 * _LOOKS)))
    dice = min(_MOST_SIMULATED_DICE, _MOST_COUNTS // sides)
    looks, caught = _caught_by_look(loaded_die(sides, factor), dice, every, max(power, _FOLLOWED_UNTIL))
    return Plan(
        fixed,
        int(looks[caught.searchsorted(power - 1e-9)]),
        _caught_by_one_test(loaded_die(sides, factor), fixed, critical),
        fixed_power(OLD_ROLLS_PER_FACE * sides),
        looks,
        np.array(list(map(fixed_power, looks.tolist()))),
        caught,
    )


def _caught_by_one_test(chances: Chances, rolls: int, critical: float) -> float:
    expected = rolls / len(chances)
    counts = np.random.default_rng(0).multinomial(rolls, chances, _MOST_SIMULATED_DICE)
    return float((((counts - expected) ** 2).sum(axis=1) / expected > critical).mean())


def _caught_by_look(chances: Chances, dice: int, every: int, until: float) -> tuple[Values, Chances]:
    random = np.random.default_rng(0)  # a fixed seed: the same question gets the same answer
    uncaught, looks, shares = np.zeros((dice, len(chances)), dtype=np.int64), [0], [0.0]
    while shares[-1] < until:
        spend()
        step = max(every, looks[-1] // 1000 * 10)
        uncaught += random.multinomial(step, chances, len(uncaught))
        uncaught = uncaught[log_evidence(uncaught) < LOG_DECISIVE]
        looks.append(looks[-1] + step)
        shares.append(1 - len(uncaught) / dice)
    return np.array(looks), np.array(shares)
