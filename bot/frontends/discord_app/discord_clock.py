"""Discord's time, which tells how much of its 3 s an interaction has left. The host's date may be wrong, or jump."""

import math
import time

from discord.utils import DISCORD_EPOCH

_TRUSTED_SECONDS = 10 * 60  # in which two clocks drift apart by a third of a second at most
_SLACK_SECONDS = 0.5


def snowflake_seconds(snowflake: int) -> float:
    """Return the Unix time at which Discord made an id."""
    return ((snowflake >> 22) + DISCORD_EPOCH) / 1000


class DiscordClock:
    """A clock that is set by the time that Discord stamps on each of the bot's answers."""

    def __init__(self) -> None:
        self._ahead, self._set_at = math.inf, -math.inf  # of the host's monotonic clock

    def set(self, stamp: float, asked_at: float) -> None:
        """Take a stamp made between `asked_at` and now. A slow request says little, so what fits it stands."""
        self._set_at = time.monotonic()
        if not stamp - self._set_at <= self._ahead <= stamp - asked_at:
            self._ahead = stamp - asked_at  # the reading that leaves the least time

    def age_of(self, created_at: float) -> float | None:
        """Return the age in seconds. It is not known after a start, a quiet spell, or a sleep of the host."""
        now = time.monotonic()
        age = now + self._ahead - created_at
        if now - self._set_at > _TRUSTED_SECONDS or age < -_SLACK_SECONDS:
            return None
        return max(age, 0)
