"""Resolve many identical shots on one d%."""

import bisect
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from bot.markdown import quoted
from bot.probability.source import DiceSource
from bot.probability.trials import FLOAT_DOUBT, Trials
from bot.reading.blame import blames_its_text
from bot.reading.numbers import normalised
from bot.reply import Refusal

_MOST_DECIMALS = 12


@dataclass(frozen=True, slots=True)
class PercentRoll:
    """The `step`-th of the equal slices of 0–100%: 39 is (38%, 39%], and 39.27 is (39.26%, 39.27%]."""

    step: int
    decimals: int = 0

    @property
    def steps(self) -> int:
        return int(100 * 10**self.decimals)

    @property
    def number(self) -> float:
        return float(str(self)) if self.decimals else self.step

    def __str__(self) -> str:
        whole, fraction = divmod(self.step, 10**self.decimals)
        return f"{whole}.{fraction:0{self.decimals}}" if self.decimals else str(whole)


@dataclass(frozen=True, slots=True)
class PercentRange:
    hits: int
    first: PercentRoll
    last: PercentRoll


def hits_for(volley: Trials, roll: PercentRoll) -> int:
    """Read a roll at the middle of its step. Its top edge would turn every 100 into a clean sweep."""
    return volley.quantile(Fraction(2 * roll.step - 1, 2 * roll.steps))


def roll_percent(volley: Trials, dice: DiceSource) -> PercentRoll:
    """Roll a d%, adding a digit for as long as the step straddles two results: so the hits are exact."""
    roll = PercentRoll(dice.roll(100))
    while _straddles(volley, roll):
        roll = PercentRoll((roll.step - 1) * 10 + dice.roll(10), roll.decimals + 1)
    return roll


def _straddles(volley: Trials, roll: PercentRoll) -> bool:
    at_bottom = volley.quantile(Fraction(roll.step - 1, roll.steps), beyond=True)
    return at_bottom != volley.quantile(Fraction(roll.step, roll.steps))


def range_holding(volley: Trials, roll: PercentRoll) -> PercentRange:
    """All rolls of the same precision that give the same hits."""

    def hits_at(step: int) -> int:
        return hits_for(volley, PercentRoll(step, roll.decimals))

    def rolls_giving_at_most(hits: int) -> int:
        """The floats say where to look, and exact comparisons settle whatever they leave in doubt."""
        if hits < 0:
            return 0
        chance, steps = float(volley.cdf[hits]), range(1, roll.steps + 1)
        ends = (
            min(len(steps), max(0, round((chance + each) * len(steps))))
            for each in (-FLOAT_DOUBT, FLOAT_DOUBT)
        )
        return bisect.bisect_right(steps, hits, *ends, key=hits_at)

    hits = hits_at(roll.step)
    first, last = rolls_giving_at_most(hits - 1) + 1, rolls_giving_at_most(hits)
    return PercentRange(hits, PercentRoll(first, roll.decimals), PercentRoll(last, roll.decimals))


def ranges_around(volley: Trials, roll: PercentRoll, each_side: int) -> list[PercentRange]:
    ranges = [range_holding(volley, roll)]
    for _ in range(each_side):
        if (below := ranges[0].first.step - 1) >= 1:
            ranges.insert(0, range_holding(volley, PercentRoll(below, roll.decimals)))
        if (above := ranges[-1].last.step + 1) <= roll.steps:
            ranges.append(range_holding(volley, PercentRoll(above, roll.decimals)))
    return ranges


def all_ranges(cumulative: Sequence[Fraction], decimals: int) -> dict[int, PercentRange]:
    """By hits, the rolls that `hits_for` reads as that result. Results that no roll gives are left out."""
    steps = PercentRoll(1, decimals).steps
    lasts = [(2 * steps * each.numerator + each.denominator) // (2 * each.denominator) for each in cumulative]
    return {
        hits: PercentRange(hits, PercentRoll(before + 1, decimals), PercentRoll(last, decimals))
        for hits, (before, last) in enumerate(itertools.pairwise([0, *lasts]))
        if last > before
    }


@blames_its_text
def read_percent_roll(typed: str) -> PercentRoll:
    match = re.fullmatch(rf"(\d{{0,3}})(?:[.,](\d{{1,{_MOST_DECIMALS}}}))? ?%?", normalised(typed))
    if match and any(match.groups()):
        whole, decimals = match[1], match[2] or ""
        digits, top = int(whole + decimals), 100 * 10 ** len(decimals)
        if digits == 0 and len(whole) > 1:
            digits = top
        if 1 <= digits <= top:
            return PercentRoll(digits, len(decimals))
    raise Refusal(
        f"{quoted(typed)} is not a d% roll. Give 1 to 100 (`00` is 100), or decimals as in `39.27`."
    )
