"""A climate is a Markov chain for each season, and a day's weather follows from a seed."""

import bisect
import functools
import itertools
import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.campaign.calendar.model import Calendar
from bot.probability.source import DiceSource
from bot.reading.names import name_key

USUAL_SEASON = ""

_LONGEST_RUN = 1000  # days; the chain starts afresh this often, so no day takes more steps than this to find
_SEASON_NAMES = {"fall": "autumn"}


class WeatherKind(NamedTuple):
    name: str
    share: float  # of days
    spell: float  # how many days it lasts, on average


class Climate(NamedTuple):
    key: str  # the same key has the same weather on the same day
    seasons: Mapping[str, tuple[WeatherKind, ...]]  # by season_key

    def kinds_in(self, season: str) -> tuple[WeatherKind, ...]:
        usual = self.seasons.get(USUAL_SEASON) or next(iter(self.seasons.values()))
        return self.seasons.get(season_key(season), usual)


def season_key(name: str) -> str:
    return _SEASON_NAMES.get(name_key(name), name_key(name))


def weather_on(day: int, climate: Climate, calendar: Calendar | None, seed: bytes) -> str:
    name, first = USUAL_SEASON, 0
    if calendar and (found := calendar.season_at(day)):
        season, first = found
        name = season.name
    runs, into = divmod(day - first, _LONGEST_RUN)
    kinds = climate.kinds_in(name)
    return kinds[_run(kinds, seed + f"{climate.key} {first} {runs}".encode())[into]].name


@functools.lru_cache(maxsize=256)
def _run(kinds: Sequence[WeatherKind], seed: bytes) -> bytes:
    """Choose the kind of weather for each day of a run, starting from the long-run shares and keeping them.

    Each kind has an arc of a circle, as long as the number of spells that it starts. When one ends, a point
    in its arc is turned by a random angle, too large to stay in any arc. Turning keeps a point uniform,
    so as many spells of each kind begin as end.
    """
    if len(kinds) == 1:
        return bytes(_LONGEST_RUN)
    arcs = [kind.share / kind.spell for kind in kinds]
    edges, widest = list(itertools.accumulate(arcs, initial=0.0)), max(arcs)
    words = struct.iter_unpack("<3I", DiceSource.seeded(seed).random_bytes(12 * _LONGEST_RUN))
    shares = list(itertools.accumulate(kind.share for kind in kinds[:-1]))
    days = bytearray([now := bisect.bisect(shares, next(words)[0] / 2**32)])
    for ends, point, turn in words:
        if ends / 2**32 * kinds[now].spell < 1:
            place = edges[now] + point / 2**32 * arcs[now] + widest + turn / 2**32 * (edges[-1] - 2 * widest)
            now = bisect.bisect(edges, place % edges[-1]) - 1
        days.append(now)
    return bytes(days)
