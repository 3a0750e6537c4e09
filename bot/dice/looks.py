"""What can be read from a pool. Each reading is written once, for many hands at a time: a roll is one hand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bot.dice.operators import OPERATORS
from bot.dice.tree import Node, Operation, Scoring, Spans, Variable
from bot.probability.distribution import Values


@dataclass(frozen=True, eq=False)
class Hands:
    faces: Values  # descending
    counts: np.typing.NDArray[np.signedinteger]  # [hand, face]: how many dice show it
    undealt: Any = 0  # for each hand, its dice still to come, all of them lower than these faces

    @classmethod
    def of(cls, dice: Sequence[int]) -> "Hands":
        faces, counts = np.unique(np.array(dice, np.int64), return_counts=True)
        return cls(faces[::-1], counts[None, ::-1])

    @property
    def sizes(self) -> Values:
        sizes: Values = self.counts.sum(axis=1) + self.undealt
        return sizes

    @property
    def above(self) -> Values:
        """[hand, face]: how many dice beat it."""
        above: Values = self.counts.cumsum(axis=1) - self.counts
        return above

    def window(self, skip: Any, keep: Any) -> "Hands":
        """Highest first, the next `keep` dice after `skip`."""
        first, stop = _column(np.maximum(skip, 0)), _column(np.maximum(skip + np.maximum(keep, 0), 0))
        counts = np.clip(self.counts.cumsum(axis=1, dtype=np.int32), first, stop) - first  # kept so far
        counts[:, 1:] -= counts[:, :-1]
        if isinstance(self.undealt, int):
            return Hands(self.faces, counts)
        return Hands(self.faces, counts, np.clip(self.sizes - skip, 0, keep) - counts.sum(axis=1))

    def on(self, faces: Values) -> "Hands":
        """With a column for each of `faces`, which hold its own."""
        if len(faces) == len(self.faces):
            return self
        counts = np.zeros((len(self.counts), len(faces)), self.counts.dtype)
        counts[:, (-faces).searchsorted(-self.faces)] = self.counts
        return Hands(faces, counts)


def aligned(all_hands: Sequence[Hands]) -> list[Hands]:
    faces = np.unique(np.concatenate([hands.faces for hands in all_hands]))[::-1]
    return [hands.on(faces) for hands in all_hands]


def without(a: Hands, b: Hands) -> Hands:
    a, b = aligned([a, b])
    return Hands(a.faces, np.maximum(a.counts - b.counts, 0))


def hands_of(pool: Node, of_part: Callable[[Node], Hands]) -> Hands:
    """Of a pool that may be one `without` another."""
    if isinstance(pool, Operation):
        return without(hands_of(pool.operands[0], of_part), hands_of(pool.operands[1], of_part))
    return of_part(pool)


def parts_of(pool: Node) -> list[Node]:
    return (
        [part for each in pool.operands for part in parts_of(each)] if isinstance(pool, Operation) else [pool]
    )


def has_a_name(pools: Sequence[Node]) -> bool:
    return any(isinstance(part, Variable) for pool in pools for part in parts_of(pool))


class Ask(NamedTuple):
    """A look, with its argument worked out: one number, or one for each hand."""

    name: str
    detail: Any = None
    argument: Any = None

    def of(self, hands: Hands, rival: Hands | None = None) -> Values:
        if rival:
            return _wins(*aligned([hands, rival]))
        if self.name in PER_DIE:
            worths = self.per_die(hands.faces)
            return hands.counts @ worths if worths.ndim == 1 else (hands.counts * worths).sum(axis=1)
        if self.name in WINDOWS:
            return self.picked(hands).counts @ hands.faces
        return _PATTERNS[self.name](hands)

    def per_die(self, faces: Values) -> Values:
        """What a die that shows each face adds."""
        return PER_DIE[self.name](faces, self.detail, _column(self.argument))

    def picked(self, hands: Hands) -> Hands:
        """The dice that matter to it."""
        if self.name in WINDOWS:
            return hands.window(*WINDOWS[self.name](hands.sizes, self.argument))
        if self.name in ("count", "symbol"):
            return Hands(hands.faces, hands.counts * (self.per_die(hands.faces) > 0))
        return Hands(hands.faces, hands.counts * (hands.counts > 1) * (self.name in ("widest", "sets")))

    def memory(self, hands: Hands, rival: Hands | None = None) -> list[Values]:
        """All that part-dealt hands of the same sizes must share to give the same answer, however they go on."""
        so_far = [self.of(hands, rival)]
        return [*so_far, _runs(hands)[:, -1]] if self.name == "straight" else so_far


def inside(faces: Values, spans: Spans) -> np.typing.NDArray[np.bool_]:
    found = np.zeros(len(faces), dtype=bool)
    for low, high in spans:
        found |= (faces >= low) & (faces <= high)
    return found


def scores(faces: Values, scoring: Scoring) -> Values:
    if not scoring.success:
        return faces
    return inside(faces, scoring.success).astype(np.int64) - inside(faces, scoring.failure)


def _symbols(faces: Values, on_each_face: Sequence[tuple[int, int]]) -> Values:
    number = dict(on_each_face)
    return np.array([number.get(face, 0) for face in faces.tolist()], np.int64)


def _runs(hands: Hands) -> Values:
    """[hand, face]: the length of the run that ends on it."""
    places, shows = np.arange(len(hands.faces)), hands.counts > 0
    follows_a_gap = np.diff(hands.faces, prepend=hands.faces[:1]) != -1
    starts = np.where(shows, np.where(follows_a_gap, places, 0), places + 1)
    runs: Values = places + 1 - np.maximum.accumulate(starts, axis=1)
    return runs


def _wins(a: Hands, b: Hands) -> Values:
    """The dice of `b` on one face lose to as many of a's higher dice as b's own higher dice have not met."""
    wins: Values = np.minimum(np.maximum(a.above - b.above, 0), b.counts).sum(axis=1)
    return wins


def _column(numbers: Any) -> Any:
    return numbers[:, None] if isinstance(numbers, np.ndarray) else numbers


# From the faces, the look's detail and its argument. These add up over a pool's dice.
PER_DIE: Mapping[str, Callable[[Values, Any, Any], Values]] = {
    "score": lambda faces, scoring, _: scores(faces, scoring),
    "count": lambda faces, sign, target: OPERATORS[sign](faces, target),
    "symbol": lambda faces, on_each_face, _: _symbols(faces, on_each_face),
    "+": lambda faces, asks, _: asks[0].per_die(faces) + asks[1].per_die(faces),
    "-": lambda faces, asks, _: asks[0].per_die(faces) - asks[1].per_die(faces),
}
# From the pool's size and the argument, to the dice passed over and those then added up.
WINDOWS: Mapping[str, Callable[[Any, Any], tuple[Any, Any]]] = {
    "highest": lambda size, few: (0, few),
    "lowest": lambda size, few: (np.maximum(size - few, 0), few),
    "rank": lambda size, place: (place - 1, 1),
}
_PATTERNS: Mapping[str, Callable[[Hands], Values]] = {
    "widest": lambda hands: hands.counts.max(axis=1, initial=0).astype(np.int64),
    "sets": lambda hands: (hands.counts > 1).sum(axis=1),
    "straight": lambda hands: _runs(hands).max(axis=1, initial=0),
}
PATTERNS = tuple(_PATTERNS)
