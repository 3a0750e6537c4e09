"""The total of one term of dice, with its rerolls, explosions and keeps."""

import functools
import itertools
from collections.abc import Callable, Iterable

import numpy as np

from bot.budget import spend
from bot.dice.looks import inside
from bot.dice.tree import ENDLESS, Dice
from bot.probability.binomial import negative_binomial_pmf
from bot.probability.distribution import (
    PAIR_SECONDS,
    Distribution,
    Values,
    combined,
    merged,
    mixture,
    uniform,
)
from bot.probability.keeping import kept_total

Worth = Callable[[Values], Values]  # of each face


def totals(dice: Dice, depth: int, worth: Worth) -> Callable[[int], Distribution]:
    """From a number of these dice to their total."""
    if not dice.trims:
        return one_die(dice, depth, worth).repeated
    if dice.has_extra_dice:
        return functools.partial(_kept_among_extras, dice, depth, worth)
    die = _whole_die(dice, depth)
    worths = worth(clamped(dice, die.values))[::-1]
    return lambda count: kept_total(worths, die.chances[::-1], count, *dice.kept(count))


def one_die(dice: Dice, depth: int, worth: Worth = np.asarray) -> Distribution:
    """What it is worth, with all the dice that it sets off."""
    if dice.has_extra_dice:
        return _exploded(dice, depth, lambda faces: worth(clamped(dice, faces)))
    die = _whole_die(dice, depth)
    worths = worth(clamped(dice, die.values))
    return die if worths is die.values else merged(worths, die.chances)


def _whole_die(dice: Dice, depth: int) -> Distribution:
    """Of dice that set off no extra ones."""
    return _exploded(dice, depth, np.asarray) if dice.compound else settled_die(dice)


def _kept_among_extras(dice: Dice, depth: int, worth: Worth, count: int) -> Distribution:
    """Each chain ends in one die that did not explode, and every die that did ranks above all of those."""
    die = settled_die(dice)
    worths, chances = worth(clamped(dice, die.values))[::-1], die.chances[::-1]
    explodes = inside(die.values, dice.explode)[::-1]

    def tier(faces: np.typing.NDArray[np.bool_]) -> Callable[[int, int, int], Distribution]:
        return functools.lru_cache(1)(
            functools.partial(kept_total, worths[faces], chances[faces] / chances[faces].sum())
        )

    upper, lower = tier(explodes), tier(~explodes)
    shares = negative_binomial_pmf(count, dice.explosion_chance(), depth if count else 0)
    windows = (dice.kept_in_tiers(count, exploded) for exploded in range(len(shares)))
    sums = (upper(*above) + lower(*below) for above, below in windows)
    return mixture(zip(shares.tolist(), sums, strict=True))


def settled_die(dice: Dice) -> Distribution:
    runs = dice.settled_runs
    if len(runs) == 1:
        return uniform(runs[0].low, runs[0].high)
    spend(sum(run.high - run.low for run in runs) * PAIR_SECONDS)
    lows, highs, weights = np.array(runs, float).T
    widths = (highs - lows + 1).astype(np.int64)
    values = np.arange(widths.sum()) + np.repeat(lows.astype(np.int64) - widths.cumsum() + widths, widths)
    return Distribution(values, np.repeat(weights / (weights @ widths), widths))


def _exploded(dice: Dice, depth: int, worth: Worth) -> Distribution:
    """One die with all that it sets off. The throw after `depth` explosions stands, whatever it shows."""
    die, depth = settled_die(dice), 1 if dice.explodes_once else depth
    explodes = inside(die.values, dice.explode)
    first = worth(die.values)
    later = worth(die.values - dice.penalty) if dice.penalty else first
    if not depth:
        return merged(first, die.chances)
    opening, going = (merged(values[explodes], die.chances[explodes]) for values in (first, later))
    last = merged(later, die.chances)
    if explodes.all():  # as one that explodes only once may
        return opening + last
    quiet = merged(first[~explodes], die.chances[~explodes])
    stopping = merged(later[~explodes], die.chances[~explodes]) if dice.penalty else quiet
    if opening.size == going.size == 1 and depth > 1:  # as is usual: each length of chain has one worth
        lengths = np.arange(depth)
        worths, shares = opening.low + going.low * lengths, opening.chances * going.chances**lengths
        short = combined(Distribution(worths[:-1], shares[:-1]), stopping, np.add)
        ended: Iterable[Distribution] = short, last + Distribution(worths[-1:], shares[-1:])
    else:
        chains = itertools.accumulate([going] * (depth - 1), initial=opening)
        ended = map(Distribution.__add__, [stopping] * (depth - 1) + [last], chains)
    return mixture((1.0, each) for each in itertools.chain([quiet], ended))


def clamped(dice: Dice, values: Values) -> Values:
    if dice.least > -ENDLESS:
        values = np.maximum(values, dice.least)
    return np.minimum(values, dice.most) if dice.most < ENDLESS else values
