"""What one figure does at each Shoot number: the truth that a combat chart imitates."""

import re
from dataclasses import dataclass
from fractions import Fraction

from bot.combat.shot_reading import read_shot
from bot.dice.reading.macros import Shelf
from bot.markdown import quoted
from bot.probability.distribution import Distribution
from bot.probability.trials import one_or_none, score_distribution
from bot.reply import Refusal

SHOT_DIE = 20
SHOOT = "shoot"  # its name in a roll


@dataclass(frozen=True)
class Firepower:
    """Stored as JSON in a chart, which therefore outlives any saved roll that its shot calls."""

    shot: str | None  # None is a d20 rolled under the Shoot number
    chances: list[list[float]]  # of 0, 1, 2… hits, for each Shoot from the least

    @property
    def by_shoot(self) -> list[Distribution]:
        return list(map(score_distribution, self.chances))

    @property
    def weakest_first(self) -> list[int]:
        """The places of the Shoot numbers, of which the lowest may be the best."""
        means = [round(each.mean, 9) for each in self.by_shoot]
        return sorted(range(len(means)), key=means.__getitem__)

    @property
    def most_hits(self) -> int:
        return max(map(len, self.chances)) - 1


def usual_firepower(shoots: range) -> Firepower:
    chances = (one_or_none(Fraction(shoot - 1, SHOT_DIE)) for shoot in shoots)
    return Firepower(None, [list(map(float, each)) for each in chances])


def read_firepower(typed: str, shelf: Shelf, shoots: range) -> tuple[Firepower, bool, list[str]]:
    """With whether it depends on the Shoot number, and notes on what may not be as meant."""
    try:
        rolls = [read_shot(typed, shelf, {SHOOT: shoot}) for shoot in shoots]
    except Refusal as refusal:
        if (
            not refusal.readings
            and SHOOT not in typed.lower()
            and re.search(r"(?i)(?!and|count)\b[a-z]{2}", typed)
        ):
            refusal.cause += f" In `shot`, the number that varies is called {quoted(SHOOT)}."
        raise
    firepower = Firepower(rolls[0].text, [list(map(float, each.scoring)) for each in rolls])
    notes = dict.fromkeys(note for each in rolls for note in each.notes)
    return firepower, any(each.uses_names for each in rolls), list(notes)
