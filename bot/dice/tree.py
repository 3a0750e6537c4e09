"""What an expression means. The roller and the odds both work from these nodes and nothing else."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bot.budget import spend

ENDLESS = 10**30

Span = tuple[int, int]  # the faces from the first to the second
Spans = tuple[Span, ...]
Window = tuple[int, int, int]  # so many dice, of which the best few are passed over and the next are kept
Trim = tuple[Literal["kh", "kl", "dh", "dl"], int]

# For each comparison, the signs of left − right that satisfy it.
COMPARISONS = {"<": (-1,), "<=": (-1, 0), "=": (0,), ">=": (0, 1), ">": (1,), "!=": (-1, 1)}


def within(face: int, spans: Spans) -> bool:
    return any(low <= face <= high for low, high in spans)


class Run(NamedTuple):
    """Consecutive faces, each of the same weight."""

    low: int
    high: int
    weight: int


@dataclass(frozen=True)
class Die:
    runs: tuple[Run, ...]  # ascending
    text: str


@dataclass(frozen=True)
class Number:
    value: int


@dataclass(frozen=True)
class Dice:
    """Modifiers apply in the order of these fields, whatever order they were written in."""

    count: "Node"
    die: Die
    reroll: Spans = ()
    reroll_once: Spans = ()
    explode: Spans = ()
    compound: bool = False
    least: int = -ENDLESS
    most: int = ENDLESS
    trims: tuple[Trim, ...] = ()
    success: Spans = ()
    failure: Spans = ()
    suffix: str = ""  # the modifiers as written

    def kept(self, count: int) -> tuple[int, int]:
        """Of `count` dice, highest first: how many are passed over, and how many are then kept."""
        skip, keep = 0, count
        for kind, number in self.trims:
            left = min(keep, number) if kind[0] == "k" else max(0, keep - number)
            if kind in ("kl", "dh"):
                skip += keep - left
            keep = left
        return skip, keep

    def kept_in_tiers(self, count: int, exploded: int) -> tuple[Window, Window]:
        """Among the dice that exploded, and among the `count` that ended their chains and rank below them."""
        skip, keep = self.kept(count + exploded)
        skip_above = min(skip, exploded)
        keep_above = min(keep, exploded - skip_above)
        return (exploded, skip_above, keep_above), (count, skip - skip_above, keep - keep_above)

    @property
    def trims_extra_dice(self) -> bool:
        return bool(self.trims and self.explode) and not self.compound

    def settled_runs(self) -> list[Run]:
        """The faces that one die can show after its rerolls, with weights in proportion to their chances.

        No run straddles the edge of an explosion.
        """
        spans = self.reroll + self.reroll_once + self.explode
        if not spans:
            return list(self.die.runs)
        spend(len(self.die.runs) * len(spans) * 2e-7)
        runs = [run for run in _split(self.die.runs, spans) if not within(run.low, self.reroll)]
        whole, again = _weight(runs), _weight(runs, self.reroll_once)
        return [
            run._replace(weight=run.weight * (again + whole * (not within(run.low, self.reroll_once))))
            for run in runs
        ]

    def explosion_chance(self) -> float:
        runs = self.settled_runs()
        return _weight(runs, self.explode) / _weight(runs)

    def reroll_chance(self) -> float:
        return _weight(_split(self.die.runs, self.reroll), self.reroll) / _weight(self.die.runs)


@dataclass(frozen=True)
class Operation:
    """An operator (+ - * / or a comparison), `neg`, `()` for brackets, or a function."""

    name: str
    operands: tuple["Node", ...]


Node = Number | Dice | Operation
ROUNDINGS = ("floor", "ceil", "round")


@dataclass(frozen=True)
class Expression:
    root: Node
    repeats: int = 1
    label: str = ""

    @property
    def comparison(self) -> Operation | None:
        root = self.root
        while isinstance(root, Operation) and root.name == "()":
            root = root.operands[0]
        return root if isinstance(root, Operation) and root.name in COMPARISONS else None


def _split(runs: Sequence[Run], spans: Spans) -> list[Run]:
    edges = sorted({edge for low, high in spans for edge in (low, high + 1)})
    return [
        Run(low, stop - 1, run.weight)
        for run in runs
        for low, stop in itertools.pairwise(
            [run.low, *(edge for edge in edges if run.low < edge <= run.high), run.high + 1]
        )
    ]


def _weight(runs: Sequence[Run], spans: Spans = ((-ENDLESS, ENDLESS),)) -> int:
    return sum((run.high - run.low + 1) * run.weight for run in runs if within(run.low, spans))


def walk(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Dice):
            waiting.append(node.count)
        elif isinstance(node, Operation):
            waiting += reversed(node.operands)


def divides(node: Node) -> bool:
    """Whether a rounding function around `node` would find a fraction in it."""
    if not isinstance(node, Operation) or node.name in ROUNDINGS:
        return False
    return node.name == "/" or any(map(divides, node.operands))
