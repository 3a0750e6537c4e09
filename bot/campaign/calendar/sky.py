"""When the sun is up: by the campaign's settings, or by its calendar's seasons."""

import functools
from dataclasses import dataclass, field

from bot.campaign.calendar.model import Calendar, Date, Season
from bot.campaign.calendar.years import Month, years_of
from bot.campaign.clock.units import DAY, DayParts


@dataclass(frozen=True)
class Sky:
    """All that is needed to read or write a time."""

    hours: DayParts = field(default_factory=DayParts)
    calendar: Calendar | None = None

    @property
    def has_seasonal_sun(self) -> bool:
        return bool(self.calendar and any(season.dawn is not None for season in self.calendar.seasons))

    def sun(self, day: int) -> tuple[int, int]:
        """Return that day's dawn and dusk."""
        found = self.calendar.season_at(day) if self.calendar and self.has_seasonal_sun else None
        return _sun_in(found and found[0], self.hours)

    def is_night(self, minute: int) -> bool:
        dawn, dusk = self.sun(minute // DAY)
        return not dawn <= minute % DAY < dusk

    def next_dawn(self, minute: int) -> int:
        today = minute // DAY
        return next(dawn for day in (today, today + 1) if (dawn := day * DAY + self.sun(day)[0]) > minute)

    def daylight_before(self, minute: int) -> int:
        """Count the minutes of daylight since some fixed moment."""
        day, time = divmod(minute, DAY)
        if day not in self._days:  # the search for a wait asks about one day many times
            dawn, dusk = self.sun(day)
            earlier = day * (dusk - dawn)
            if (calendar := self.calendar) and self.has_seasonal_sun:
                year = calendar.date_of(day).year
                earlier = self._daylight.before(year, day - calendar.day_of(Date(year, 0, 1)))
            self._days[day] = earlier, dawn, dusk
        earlier, dawn, dusk = self._days[day]
        return earlier + min(max(time, dawn), dusk) - dawn

    @functools.cached_property
    def _days(self) -> dict[int, tuple[int, int, int]]:
        """By day, the daylight before it, its dawn and its dusk."""
        return {}

    @functools.cached_property
    def _daylight(self) -> "_Daylight":
        assert self.calendar is not None
        return _daylight_of(self.calendar.months, self.calendar.seasons, self.hours)


class _Daylight:
    def __init__(self, months: tuple[Month, ...], seasons: tuple[Season, ...], hours: DayParts) -> None:
        self._years = years = years_of(months)
        suns = [_sun_in(season, hours) for season in (seasons[-1], *seasons)]  # a year starts in its last
        self._lengths = [dusk - dawn for dawn, dusk in suns]
        self._firsts = [
            [0, *(starts[each.month] + max(min(each.day, lengths[each.month]), 1) - 1 for each in seasons)]
            for starts, lengths in zip(years.starts, years.lengths, strict=True)
        ]
        by_kind = [self._in_year(kind, starts[-1]) for kind, starts in enumerate(years.starts)]
        self._total = years.total(by_kind)

    def before(self, year: int, days_into_it: int) -> int:
        return self._total.before(year) + self._in_year(self._years.kind(year), days_into_it)

    def _in_year(self, kind: int, days: int) -> int:
        firsts = [min(first, days) for first in self._firsts[kind]]
        spans = zip(self._lengths, firsts, [*firsts[1:], days], strict=True)
        return sum(length * (end - first) for length, first, end in spans)


_daylight_of = functools.lru_cache(maxsize=64)(_Daylight)


def _sun_in(season: Season | None, hours: DayParts) -> tuple[int, int]:
    if season is None or season.dawn is None or season.dusk is None:
        return hours.dawn, hours.dusk
    return season.dawn, season.dusk
