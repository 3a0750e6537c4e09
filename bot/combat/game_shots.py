"""A game's attack as a shot: any success is one hit, and the game's amount is that hit's damage."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from bot.budget import spend
from bot.dice.odds.solver import odds_of
from bot.dice.reading.parser import Expression
from bot.dice.tree import Dice, Die, Node, Number, Run
from bot.probability.distribution import Distribution
from bot.probability.trials import score_distribution

_WEIGHT = 2**52  # of a whole die, which then holds chances as finely as a float does


class GameAttack(NamedTuple):
    crit: Fraction  # its chance, among all shots
    on_hit: Node  # the damage, given that it hit
    on_crit: Node
    as_a_test: str  # the same shot, without its damage


def game_shot(roll: Expression) -> tuple[Distribution, GameAttack | None]:
    """The hits of one roll, and its damage, unless it cannot hit."""
    hits: dict[int, float] = {}  # by their amounts
    crits: dict[int, float] = {}
    miss = 0.0
    for packed, chance in odds_of(roll.root).distribution.items():
        spend()
        amount, name = roll.result(packed)
        if name not in roll.successes:
            miss += chance
            continue
        # A volley counts crits only among single shots. Among more, they are hits that do more damage.
        kind = crits if name.startswith("critical") and roll.repeats == 1 else hits
        kind[amount or 0] = kind.get(amount or 0, 0.0) + chance
    crit = sum(crits.values())
    scored = score_distribution([miss, sum(hits.values()) + crit])
    if not (hits or crits):
        return scored, None
    times = f"{roll.repeats}x " if roll.repeats > 1 else ""
    test = f'{times}{roll.text} >= "success"'
    return scored, GameAttack(Fraction(crit), _as_a_die(hits or crits), _as_a_die(crits or hits), test)


def _as_a_die(chances: Mapping[int, float]) -> Node:
    whole = sum(chances.values())
    runs = (Run(face, face, max(1, round(chances[face] / whole * _WEIGHT))) for face in sorted(chances))
    return Dice(Number(1), Die(tuple(runs), "damage"))
