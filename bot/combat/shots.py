"""One shot's chances, and what many shots do: their damage, and how many figures they find."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from bot.budget import spend
from bot.probability.distribution import Distribution, constant, mixture

Advantage = Literal["advantage", "disadvantage"]

_TINIEST = 1e-300


class Shot(NamedTuple):
    hit: Fraction  # crits included
    crit: Fraction


@dataclass(frozen=True)
class Attack:
    """How the archers roll."""

    sides: int = 20
    under: bool = False
    bonus: int = 0
    advantage: Advantage | None = None
    crits: bool | None = None  # by default, only against an armour class

    def needing(self, need: int) -> Shot:
        return self._shot(need - 1 if self.under else self.sides - need + 1, bool(self.crits))

    def against(self, armour_class: int) -> Shot:
        """A natural 1 always misses, and a natural 20 always hits."""
        faces = self.sides + 1 - (armour_class - self.bonus)
        return self._shot(min(max(faces, 1), self.sides - 1), self.crits is not False)

    def _shot(self, faces: int, crits: bool) -> Shot:
        return Shot(self._chance(faces), self._chance(min(faces, crits)))

    def _chance(self, best_faces: int) -> Fraction:
        once = Fraction(best_faces, self.sides)
        return {None: once, "advantage": 1 - (1 - once) ** 2, "disadvantage": once**2}[self.advantage]


def shot_damage(shot: Shot, on_hit: Distribution, on_crit: Distribution) -> Distribution:
    parts = ((1 - shot.hit, constant(0)), (shot.hit - shot.crit, on_hit), (shot.crit, on_crit))
    found = mixture((float(chance), damage) for chance, damage in parts if chance)
    # With its gaps filled, sums need not track which of their totals are possible.
    return Distribution(np.arange(found.low, found.high + 1), found.on_grid())


def figures_hit(shots: int, chance: Fraction, figures: int) -> Distribution:
    """Each shot in turn finds a new figure with the chance that it hits, times the share not yet hit."""
    struck = np.arange(min(shots, figures) + 1)
    onward = float(chance) * (figures - struck) / figures
    stay = float(1 - chance) + float(chance) * struck / figures
    chances = (struck == 0).astype(float)
    for _ in range(shots):
        spend()
        moved = chances[:-1] * onward[:-1]
        chances *= stay
        chances[1:] += moved
        chances[chances < _TINIEST] = 0  # subnormal floats are slow
    possible = slice(int(chance == 1), None if chance else 1)
    return Distribution(struck[possible], chances[possible])
