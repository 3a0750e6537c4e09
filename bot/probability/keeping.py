"""Pools that keep only some of their dice.

A die is given as its faces' `scores` and `chances`, in the order in which faces are kept, best first.
"""

import math

import numpy as np

from bot.budget import check_size, foresee, spend
from bot.probability.binomial import binomial_rows, from_ratios
from bot.probability.distribution import (
    MOST_CELLS_HELD,
    STEP_SECONDS,
    Chances,
    Distribution,
    Values,
    merged,
    running_total,
)

_CALL_SECONDS = 2e-6  # into numpy
_MOST_KEPT_BY_MATRIX = 50  # its cost is cubic, and Horner's only quadratic
_MOST_MATRIX_CELLS = 1_000_000
_CELLS_AT_ONCE = 100_000
_CHOOSE = np.array(
    [[math.comb(a, j) for j in range(_MOST_KEPT_BY_MATRIX)] for a in range(_MOST_KEPT_BY_MATRIX)], float
)


def kept_total(scores: Values, chances: Chances, count: int, skip: int, keep: int) -> Distribution:
    """The total score of `keep` dice out of `count`, after passing over the best `skip`."""
    one_die = merged(scores, chances)
    if keep in (0, count) or one_die.size == 1:
        return one_die.repeated(keep)
    if skip and skip + keep == count:
        scores, chances, skip = scores[::-1], chances[::-1], 0
    if keep == 1 and not skip:
        return merged(scores, _last_kept_weights(chances, count, 1)[:, 0])
    step = one_die.step
    check_size(keep * (one_die.high - one_die.low) // step, MOST_CELLS_HELD, "outcomes")
    slots = (scores - one_die.low) // step
    grid = _middle(slots, chances, count, skip, keep) if skip else _best(slots, chances, count, keep)
    if one_die.has_gaps:
        values = one_die.repeated(keep).values  # any `keep` faces can be the kept ones
        return Distribution(values, grid[(values - keep * one_die.low) // step])
    return Distribution(np.arange(keep * one_die.low, keep * one_die.high + 1), grid)


def _best(slots: Values, chances: Chances, count: int, keep: int) -> Chances:
    """Condition on the face of the last die kept, and on how many dice beat it."""
    # Each face convolves, for each die kept, the totals so far with the faces before it.
    foresee(len(slots) * (keep * min(int(slots.max()), len(slots))) ** 2 / 6 * STEP_SECONDS)
    weights = _last_kept_weights(chances, count, keep)
    is_small = keep <= _MOST_KEPT_BY_MATRIX and len(slots) * keep**2 <= _MOST_MATRIX_CELLS
    method = _by_matrix if is_small and (slots[1:] <= slots[:-1]).all() else _by_horner
    return method(slots, chances, weights)


def _by_matrix(slots: Values, chances: Chances, weights: Chances) -> Chances:
    """For falling scores. Row a holds the totals of a dice that beat the face, and one product lets the face in."""
    keep, top = weights.shape[1], int(slots[0])
    width = (keep - 1) * top + 1
    rows, total = np.zeros(keep * (width + top)), np.zeros(keep * top + 1)
    rows[0] = 1.0
    for slot, by_dice_above, mixing in zip(slots.tolist(), weights, _mixings(chances, keep), strict=True):
        spend(keep * len(rows) * STEP_SECONDS)
        # Read with a longer stride, row a starts at a × slot: a die that shows this face then adds nothing.
        excess = rows[: keep * (width + slot)].reshape(keep, -1)[:, : (keep - 1) * (top - slot) + 1]
        total[keep * slot : keep * slot + excess.shape[1]] += by_dice_above @ excess
        excess[:] = mixing @ excess
    return total


def _mixings(chances: Chances, keep: int) -> Chances:
    """[face, a, j]: of a dice that are at least as good as the face, the chance that j are better."""
    mass, dice = running_total(chances), np.arange(keep)
    parts = np.array([np.concatenate([[0.0], mass[:-1]]), chances])
    better, showing = np.divide(parts, mass, out=np.zeros_like(parts), where=mass > 0)[..., None] ** dice
    mixings: Chances = _CHOOSE[:keep, :keep] * better[:, None, :] * showing[:, abs(dice[:, None] - dice)]
    return mixings


def _by_horner(slots: Values, chances: Chances, weights: Chances) -> Chances:
    keep = weights.shape[1]
    total = np.zeros(keep * int(slots.max()) + 1)
    seen = np.zeros(int(slots.max()) + 1)
    low = high = int(slots[0])
    mass = 0.0
    for slot, chance, by_dice_above in zip(slots.tolist(), chances.tolist(), weights.tolist(), strict=True):
        low, high = min(low, slot), max(high, slot)
        spend((keep * (high - low)) ** 2 / 2 * STEP_SECONDS + keep * _CALL_SECONDS)
        reversed_better = seen[low : high + 1][::-1] / (mass or 1.0)
        # Horner's rule: each round adds one better die, and lets in the case that has one fewer.
        partial = np.array(by_dice_above[-1:])
        for dice in range(1, keep):
            partial = np.correlate(partial, reversed_better, "full")
            partial[dice * (slot - low)] += by_dice_above[-1 - dice]
        start = (keep - 1) * low + slot
        total[start : start + len(partial)] += partial
        seen[slot] += chance
        mass += chance
    return total


def _last_kept_weights(chances: Chances, count: int, keep: int) -> Chances:
    """[face, a]: the chance that exactly a dice beat the face, and that the last die kept shows it."""
    check_size(len(chances) * count, MOST_CELLS_HELD, "combinations")
    better, worse = np.concatenate([[0.0], running_total(chances[:-1])]), _chance_of_worse(chances)
    step = _CELLS_AT_ONCE // count + 1
    parts = (slice(start, start + step) for start in range(0, len(chances), step))
    return np.concatenate(
        [_weights_of(better[part], chances[part], worse[part], count, keep) for part in parts]
    )


def _weights_of(better: Chances, chances: Chances, worse: Chances, count: int, keep: int) -> Chances:
    above = binomial_rows(count, better, chances + worse)[:, :keep]
    # Of the other dice, at least keep − a must show the face. Start from a = 0, and add the
    # negative-binomial terms by which each die less needed makes that easier.
    showing = binomial_rows(count, chances, worse)
    needed = np.arange(1, keep)
    share = np.divide(chances, chances + worse, out=np.ones(len(chances)), where=worse > 0)
    terms = from_ratios(share[:, None] * ((count - keep + needed) / needed))
    easier = np.zeros_like(terms)
    easier[:, 1:] = terms[:, :0:-1].cumsum(axis=1)
    enough = (
        showing[:, keep:].sum(axis=1, keepdims=True) + showing[:, :keep].sum(axis=1, keepdims=True) * easier
    )
    weights: Chances = above * enough
    return weights


def _middle(slots: Values, chances: Chances, count: int, skip: int, keep: int) -> Chances:
    """Deal the dice out face by face. Row n holds the totals with n dice dealt; the last row is final."""
    end, width = skip + keep, keep * int(slots.max()) + 1
    check_size((len(slots) * count + width) * end, 2 * MOST_CELLS_HELD, "combinations")
    foresee(len(slots) * end**2 / 2 * (_CALL_SECONDS + width * STEP_SECONDS))
    totals = np.zeros((end + 1, width))
    totals[0, 0] = 1.0
    worse = _chance_of_worse(chances)
    showing = [binomial_rows(count - dealt, chances, worse) for dealt in range(end)]
    for face, slot in enumerate(slots.tolist()):
        for dealt in reversed(range(end)):
            spend((end - dealt) * (_CALL_SECONDS + width * STEP_SECONDS))
            before, ways = totals[dealt].copy(), showing[dealt][face]
            totals[dealt] = 0.0
            for after in range(dealt, end + 1):
                chance = ways[after - dealt] if after < end else ways[end - dealt :].sum()
                shift = slot * max(0, after - max(dealt, skip))
                totals[after, shift:] += chance * before[: width - shift]
    finished: Chances = totals[end]
    return finished


def _chance_of_worse(chances: Chances) -> Chances:
    return np.concatenate([running_total(chances[:0:-1])[::-1], [0.0]])
