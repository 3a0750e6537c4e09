"""The date, the light, the moons and the weather: what everyone in the party can see."""

from bot.campaign.calendar.model import FULL_MOON, NEW_MOON, Almanac, Moon
from bot.campaign.clock.journey import Journey
from bot.campaign.clock.units import DAY
from bot.campaign.clock.wording import moment, time_of_day
from bot.campaign.weather.climate import weather_on
from bot.campaign.weather.reading import USUAL_CLIMATE, read_climate
from bot.markdown import escaped, shortened

_MOONS_TOLD = 3
_SHORT_NAME = 24


def weather_of(journey: Journey, day: int) -> str | None:
    """Where the party is now. None underground, and before the campaign has begun."""
    if journey.is_underground or not journey.seed:
        return None
    climate, _ = read_climate((journey.zone and journey.zone.climate) or USUAL_CLIMATE)
    # A world's seasons rule, so that a party's own calendar does not give it other weather.
    return weather_on(day, climate, (journey.world or journey).fixtures.almanac, journey.weather_seed)


def time_data(journey: Journey) -> dict[str, object]:
    if not (almanac := journey.sky.almanac):
        return {"now_minute": journey.now}
    date = almanac.date_of(today := journey.now // DAY)
    month, weekday = almanac.months[date.month].name, almanac.weekday_name(date)
    return {
        "now_minute": journey.now,
        "date": {"year": date.year, "month": month, "day": date.day, "weekday": weekday},
        "moons": [{"name": moon.name, "phase": almanac.phase(moon, today)} for moon in almanac.moons],
    }


def present(journey: Journey) -> str:
    """The moment, with any weekday."""
    almanac = journey.sky.almanac
    weekday = almanac and almanac.weekday_name(almanac.date_of(journey.now // DAY))
    return (f"{escaped(weekday)}, " if weekday else "") + moment(journey.now, journey.sky)


def daylight(journey: Journey) -> str:
    if journey.is_underground:
        return "Underground."
    today, time = divmod(journey.now, DAY)
    dawn, dusk = journey.sky.sun(today)
    if dawn <= time < dusk:
        return f"Daylight. Dusk is at {time_of_day(dusk)}."
    return f"Night. Dawn is at {time_of_day(dawn if time < dawn else journey.sky.sun(today + 1)[0])}."


def scenery(journey: Journey, *, with_weather: bool = False) -> str | None:
    """The season, the weather and the moons. Unless it is asked for, weather comes only with a calendar."""
    almanac, today = journey.sky.almanac, journey.now // DAY
    if journey.is_underground or not (almanac or with_weather):
        return None
    season = almanac and almanac.season_at(today)
    names = [season[0].name if season else None, weather_of(journey, today)]
    told = [escaped(shortened(name, _SHORT_NAME * 2)) for name in names if name]
    for moon in almanac.moons[:_MOONS_TOLD] if almanac else ():
        assert almanac is not None
        told.append(f"{escaped(shortened(moon.name, _SHORT_NAME))} is {phase_name(almanac, moon, today)}")
    return " ".join(f"{each}." for each in told) or None


def phase_name(almanac: Almanac, moon: Moon, day: int) -> str:
    for name, phase in (("full", FULL_MOON), ("new", NEW_MOON)):
        if almanac.first_day_at(moon, phase, day) == day:
            return name
    return "waxing" if almanac.phase(moon, day) < FULL_MOON else "waning"
