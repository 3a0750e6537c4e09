"""Where dice come from. A source is always passed in, never global."""

import hashlib
import math
import os
import struct
from collections.abc import Callable
from typing import Self

_WORD = 1 << 64
_UNIFORM_STEPS = 1 << 52


class _Stream:
    def __init__(self, seed: bytes) -> None:
        self._seed = seed
        self._reads = 0

    def __call__(self, size: int) -> bytes:
        block = hashlib.shake_256(self._reads.to_bytes(8) + self._seed)
        self._reads += 1
        return block.digest(size)


class DiceSource:
    def __init__(self, random_bytes: Callable[[int], bytes] = os.urandom) -> None:
        self.random_bytes = random_bytes

    @classmethod
    def seeded(cls, seed: bytes) -> Self:
        """Repeatable dice, unpredictable without the seed.

        Stored campaigns replay this stream, so what it yields for a seed must never change.
        """
        return cls(_Stream(seed))

    def offshoot(self) -> "DiceSource":
        """Independent dice that can be sent to a worker."""
        return DiceSource.seeded(self.random_bytes(32))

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
