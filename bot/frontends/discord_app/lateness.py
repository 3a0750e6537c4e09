"""How much of its 3 s an interaction lost before it got here, whatever the host's clock says."""

import math
import time

_FORGETTING = 0.01  # seconds a second, so that a clock that is put forward soon stops looking like delay


class Lateness:
    """Measured against the promptest interaction of late, which cancels the error of the clock."""

    def __init__(self) -> None:
        self._least_delay, self._measured_at = math.inf, time.monotonic()

    def of(self, created_at: float) -> float:
        delay, now = time.time() - created_at, time.monotonic()
        self._least_delay = min(delay, self._least_delay + _FORGETTING * (now - self._measured_at))
        self._measured_at = now
        return delay - self._least_delay
