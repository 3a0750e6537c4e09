"""How many rolls expose a die on which one face is too common, or too rare."""

import bisect
import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bot.budget import spend
from bot.fairness.chi_square import critical_value, noncentral_tail
from bot.fairness.evidence import ERROR_RATE, LOG_DECISIVE, log_evidence
from bot.probability.distribution import Chances, Values

OLD_ROLLS_PER_FACE = 10
USUAL_BIAS, USUAL_POWER = 50, 80  # percentages

_MOST_SIMULATED_DICE, _MOST_COUNTS = 4000, 40_000  # of a simulation, at each look
_USUAL_GAP = 10  # rolls between looks; a long plan looks less often
_TELLING_SIGNAL = 20  # about the z² at which the verdict catches half of such dice
_MOST_LOOKS, _MOST_LOOKS_PAST_A_D20 = 160, 60  # until then
_TESTS_CHARTED = 16
_FOLLOWED_UNTIL = 0.95


class Curve(NamedTuple):
    """The share of simulated dice that is caught, by the number of rolls."""

    rolls: Values
    caught: Chances

    def at(self, rolls: int) -> float:
        return float(np.interp(rolls, self.rolls, self.caught))


class Plan(NamedTuple):
    rolls_between_looks: int
    rolls_sequential: int
    watched: Curve  # by the verdict, at any look so far
    caught_at_last_look: float  # by the verdict, if that look is the only one
    rolls_fixed: int  # by the noncentral chi-square, which is a few points too hopeful
    old_rule_power: float  # likewise
    tested: Curve  # by one chi-square test


def loaded_die(sides: int, factor: float) -> Chances:
    return np.array([factor / sides] + [(1 - factor / sides) / (sides - 1)] * (sides - 1))


@functools.lru_cache(maxsize=32)  # every pad for the same sides asks the same question
def plan(sides: int, factor: float, power: float) -> Plan:
    die, old_rolls = loaded_die(sides, factor), OLD_ROLLS_PER_FACE * sides
    critical, effect = critical_value(ERROR_RATE, sides - 1), (factor - 1) ** 2 / (sides - 1)

    def textbook_power(rolls: int) -> float:
        return noncentral_tail(critical, sides - 1, rolls * effect)

    fixed = bisect.bisect_left(range(1 << 40), power, lo=1, key=textbook_power)
    gap = _round_gap(_TELLING_SIGNAL / effect / (_MOST_LOOKS if sides <= 20 else _MOST_LOOKS_PAST_A_D20))
    watched = _watched(die, gap, max(power, _FOLLOWED_UNTIL))
    sequential = int(watched.rolls[watched.caught.searchsorted(power - 1e-9)])
    at_last_look = float((log_evidence(_tallies(die, sequential)) >= LOG_DECISIVE).mean())
    charted = np.linspace(1, max(fixed, watched.rolls[-1]), _TESTS_CHARTED).astype(np.int64)
    sizes = np.union1d(charted, [fixed, old_rolls])
    tested = Curve(sizes, np.array([_caught_by_one_test(die, rolls, critical) for rolls in sizes.tolist()]))
    return Plan(gap, sequential, watched, at_last_look, fixed, textbook_power(old_rolls), tested)


def planned_result(chances: Sequence[float]) -> int:
    """The place of the likeliest result that has room to be too common."""
    return max((place for place, chance in enumerate(chances) if chance <= 0.5), key=chances.__getitem__)


@functools.lru_cache(maxsize=32)
def rolls_for_uneven(chances: tuple[float, ...], factor: float, power: float, most: int) -> int:
    """As a plan's `rolls_sequential`, where the fair die has those chances; but no more than `most`."""
    place = planned_result(chances)
    due = chances[place]
    telling = _TELLING_SIGNAL * (1 - due) / (due * (factor - 1) ** 2)
    if telling >= most:
        return most
    die = np.array(chances) * (1 - factor * due) / (1 - due)
    die[place] = factor * due
    gap = _round_gap(telling / _MOST_LOOKS_PAST_A_D20)
    return min(most, int(_watched(die / die.sum(), gap, power, chances).rolls[-1]))


def _round_gap(least: float) -> int:
    """10, 20, 50, 100…"""
    unit: int = 10 ** math.floor(math.log10(max(least, _USUAL_GAP)))
    return next(unit * each for each in (1, 2, 5, 10) if unit * each >= least)


def _random() -> np.random.Generator:
    return np.random.default_rng(0)  # a fixed seed: the same question gets the same answer


def _tallies(die: Chances, rolls: int) -> Values:
    spend()
    return _random().multinomial(rolls, die, _MOST_SIMULATED_DICE)


def _caught_by_one_test(die: Chances, rolls: int, critical: float) -> float:
    expected = rolls / len(die)
    return float((((_tallies(die, rolls) - expected) ** 2).sum(axis=1) / expected > critical).mean())


def _watched(die: Chances, gap: int, until: float, fair: Sequence[float] | None = None) -> Curve:
    random, dice = _random(), min(_MOST_SIMULATED_DICE, _MOST_COUNTS // len(die))
    uncaught, shares = np.zeros((dice, len(die)), dtype=np.int64), [0.0]
    while shares[-1] < until:
        spend()
        uncaught += random.multinomial(gap, die, len(uncaught))
        uncaught = uncaught[log_evidence(uncaught, fair) < LOG_DECISIVE]
        shares.append(1 - len(uncaught) / dice)
    return Curve(gap * np.arange(len(shares)), np.array(shares))
