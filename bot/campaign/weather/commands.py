"""What /weather says."""

from bot.campaign.access import existing
from bot.campaign.clock.units import DAY
from bot.campaign.clock.wording import day_name
from bot.campaign.store import Campaign
from bot.campaign.weather.outdoors import weather_of
from bot.markdown import escaped
from bot.render.text import fitting, lines
from bot.reply import Reply

MOST_FORECAST_DAYS = 60
_LIST_ROOM = 1700


def report(campaign: Campaign, days: int | None) -> Reply:
    journey, today = existing(campaign).journey, campaign.journey.now // DAY
    shown = range(today, today + (days if days and campaign.viewer.is_gm else 1))
    weather = {day: weather_of(journey, day) for day in shown}
    data = {"days": [{"day": day + 1, "weather": each} for day, each in weather.items()]}
    if not (now := weather[today]):
        return Reply("**No weather underground**", data)
    # One line for each spell.
    changes = [day for day in shown[1:] if weather[day] != weather[day - 1]]
    rows = [f"- From {escaped(day_name(day, journey.sky))}: {escaped(weather[day] or '')}" for day in changes]
    listed, note = fitting(rows, _LIST_ROOM), None
    if len(listed) < len(rows):
        note = "-# That is all that fits."
    elif len(shown) > 1:
        note = f"-# That holds through {escaped(day_name(shown[-1], journey.sky))}, in this climate."
    elif days and days > 1:
        note = "-# Only the GM sees the days ahead."
    return Reply(lines(f"**{escaped(now)}**: {escaped(day_name(today, journey.sky))}", *listed, note), data)
