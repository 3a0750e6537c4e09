"""How much of its 3 s an interaction lost before it got here. The host's date is never read, as it can jump."""

import math
import time

_FORGETTING = 0.002  # seconds a second: more than two clocks drift apart


class Lateness:
    """Measured against the promptest interaction of late, which cancels the difference between the clocks."""

    def __init__(self) -> None:
        self._least_delay, self._measured_at = math.inf, time.monotonic()

    def of(self, created_at: float) -> float:
        now = time.monotonic()
        delay = now - created_at
        self._least_delay = min(delay, self._least_delay + _FORGETTING * (now - self._measured_at))
        self._measured_at = now
        return delay - self._least_delay
