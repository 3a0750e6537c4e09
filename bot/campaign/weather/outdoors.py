"""The date, the light, the moons and the weather: what everyone in the party can see."""

from bot.campaign.calendar.model import FULL_MOON, NEW_MOON, Calendar, Moon
from bot.campaign.clock.journey import Journey
from bot.campaign.clock.units import DAY
from bot.campaign.clock.wording import moment, time_of_day
from bot.campaign.weather.climate import weather_on
from bot.campaign.weather.reading import USUAL_CLIMATE, read_climate
from bot.markdown import escaped, shortened, without_secrets

_MOONS_TOLD = 3
_SHORT_NAME = 24


def weather_of(journey: Journey, day: int) -> str | None:
    """That day's weather where the party is now. None underground, and before the campaign has begun."""
    if journey.is_underground or not journey.seed:
        return None
    climate, _ = read_climate((journey.zone and journey.zone.climate) or USUAL_CLIMATE)
    # A world's seasons rule, so that a party's own calendar does not give it other weather.
    weather = weather_on(day, climate, (journey.world or journey).calendar, journey.weather_seed_in_force)
    return without_secrets(weather) or "Strange weather"


def time_data(journey: Journey) -> dict[str, object]:
    if not (calendar := journey.sky.calendar):
        return {"now_minute": journey.now}
    date = calendar.date_of(today := journey.now // DAY)
    month, weekday = calendar.months[date.month].name, calendar.weekday_name(date)
    return {
        "now_minute": journey.now,
        "date": {"year": date.year, "month": month, "day": date.day, "weekday": weekday},
        "moons": [{"name": moon.name, "phase": calendar.phase(moon, today)} for moon in calendar.moons],
    }


def present(journey: Journey) -> str:
    """The moment, with any weekday."""
    calendar = journey.sky.calendar
    weekday = calendar and calendar.weekday_name(calendar.date_of(journey.now // DAY))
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
    calendar, today = journey.sky.calendar, journey.now // DAY
    if journey.is_underground or not (calendar or with_weather):
        return None
    season = calendar and calendar.season_at(today)
    names = [season[0].name if season else None, weather_of(journey, today)]
    told = [escaped(shortened(name, _SHORT_NAME * 2)) for name in names if name]
    for moon in calendar.moons[:_MOONS_TOLD] if calendar else ():
        assert calendar is not None
        told.append(f"{escaped(shortened(moon.name, _SHORT_NAME))} is {phase_name(calendar, moon, today)}")
    return " ".join(f"{each}." for each in told) or None


def phase_name(calendar: Calendar, moon: Moon, day: int) -> str:
    for name, phase in (("full", FULL_MOON), ("new", NEW_MOON)):
        if calendar.first_day_at(moon, phase, day) == day:
            return name
    return "waxing" if calendar.phase(moon, day) < FULL_MOON else "waning"
