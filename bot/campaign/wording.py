"""What the campaign families share: GM access, autocomplete, and the wording of the journey."""

from bot.campaign import store
from bot.campaign.atlas import Atlas
from bot.campaign.gametime import duration, moment, rate_in_words, short_rate, time_of_day
from bot.campaign.journey import Journey, Zone
from bot.campaign.store import Campaign
from bot.context import Context
from bot.markdown import escaped
from bot.reading.names import matching
from bot.reply import Button
from bot.storage.database import Transaction

SHOW_PLAYERS = Button("Show players", "/campaign share")


async def as_gm(ctx: Context, transaction: Transaction) -> Campaign:
    """For a change. It begins the campaign if there is none."""
    return await store.open_as_gm(transaction, ctx.place, ctx.user, ctx.dice, ctx.stamp)


async def seen_as_gm(ctx: Context, transaction: Transaction) -> Campaign:
    """For a look, which makes nobody the GM."""
    return await store.view_as_gm(transaction, ctx.place, ctx.user, ctx.stamp)


async def zone_names(_cog: object, ctx: Context, typed: str) -> list[str]:
    async with ctx.reading() as transaction:
        zones = await Atlas(transaction, await seen_as_gm(ctx, transaction)).zones()
    return matching(typed, (zone.name for zone in zones.values()))


async def table_names(_cog: object, ctx: Context, typed: str) -> list[str]:
    async with ctx.reading() as transaction:
        return matching(typed, await Atlas(transaction, await seen_as_gm(ctx, transaction)).table_names())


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
    return (
        []
        if campaign.journey.wait is None
        else [Button("Advance to it", "/clock advance by:next", campaign.stamp)]
    )


def rates_in_words(journey: Journey) -> str | None:
    if (zone := journey.zone) is None:
        return None
    if zone.night_rate is None:
        return f"Rate: {rate_in_words(zone.rate, journey.calendar)}."
    day, night = (rate_in_words(rate, journey.calendar) for rate in (zone.rate, zone.night_rate))
    return f"By day: {day}.\nBy night: {night}."


def zone_summary(zone: Zone) -> str:
    night = f", {short_rate(zone.night_rate)} at night" if zone.night_rate else ""
    return f"{short_rate(zone.rate)}{night}; {f'table {escaped(zone.table)}' if zone.table else 'no table'}"


def daylight(journey: Journey) -> str:
    calendar = journey.calendar
    if calendar.is_night(journey.now):
        return f"Night. Dawn is at {time_of_day(calendar.dawn)}."
    return f"Daylight. Dusk is at {time_of_day(calendar.dusk)}."
