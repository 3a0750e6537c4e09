"""The wording and buttons that the campaign's commands share."""

from bot.campaign.gametime import duration, moment, rate_in_words, time_of_day
from bot.campaign.journey import Journey
from bot.campaign.store import Campaign
from bot.reply import Button

SHOW_PLAYERS = Button("Show players", "/campaign share")


def outlook(journey: Journey) -> str:
    if journey.zone is None:
        return "No encounters are scheduled: try `/zone enter name:road` or `/encounter next rate:1/2`"
    if (wait := journey.wait) is None:
        return "No encounter is coming: this place is safe"
    when = f"in {duration(wait)}" if wait else "right now"
    return f"Next encounter {when}: {moment(journey.now + wait)}"


def outlook_data(journey: Journey) -> dict[str, object]:
    wait = journey.wait
    return {
        "rate_per_day": float(journey.rate.per_day(journey.calendar)) if journey.rate else None,
        "wait_minutes": wait,
        "due_minute": None if wait is None else journey.now + wait,
    }


def advance_button(campaign: Campaign) -> list[Button]:
    button = Button("Advance to it", "/clock advance by:next", campaign.stamp)
    return [] if campaign.journey.wait is None else [button]


def rates_in_words(journey: Journey) -> str | None:
    if (zone := journey.zone) is None:
        return None
    if zone.night_rate is None:
        return f"Rate: {rate_in_words(zone.rate, journey.calendar)}."
    day, night = (rate_in_words(rate, journey.calendar) for rate in (zone.rate, zone.night_rate))
    return f"By day: {day}.\nBy night: {night}."


def daylight(journey: Journey) -> str:
    calendar = journey.calendar
    if calendar.is_night(journey.now):
        return f"Night. Dawn is at {time_of_day(calendar.dawn)}."
    return f"Daylight. Dusk is at {time_of_day(calendar.dusk)}."
