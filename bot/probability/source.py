"""Where dice come from. A source is always passed in, never global."""

import hashlib
import itertools
import math
import os
import struct
from collections.abc import Callable
from typing import Self

_WORD = 1 << 64
_UNIFORM_STEPS = 1 << 52


class DiceSource:
    def __init__(self, random_bytes: Callable[[int], bytes] = os.urandom) -> None:
        self.random_bytes = random_bytes

    @classmethod
    def seeded(cls, seed: bytes) -> Self:
        """Repeatable dice, unpredictable without the seed.

        Stored campaigns replay this stream, so what it yields for a seed must never change.
        """
        reads = itertools.count()
        return cls(lambda size: hashlib.shake_256(next(reads).to_bytes(8) + seed).digest(size))

    def rolls(self, sides: int, count: int) -> list[int]:
        limit = _WORD - _WORD % sides  # words from here up would favour the low faces
        faces: list[int] = []
        while missing := count - len(faces):
            words = struct.unpack(f"<{missing}Q", self.random_bytes(8 * missing))
            faces += [word % sides + 1 for word in words if word < limit]
        return faces

    def roll(self, sides: int) -> int:
        return self.rolls(sides, 1)[0]

    def exponential(self) -> float:
        """A draw with mean 1, never 0 or infinite."""
        return -math.log((self.roll(_UNIFORM_STEPS) - 0.5) / _UNIFORM_STEPS)
