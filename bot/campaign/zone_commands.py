"""What /zone does and says."""

from dataclasses import replace

from bot.campaign.gametime import short_rate
from bot.campaign.journey import Journey, Zone
from bot.campaign.reading.rates import read_rate
from bot.campaign.store import Campaign
from bot.campaign.units import Period
from bot.campaign.wording import SHOW_PLAYERS, advance_button, outlook, outlook_data, rates_in_words
from bot.markdown import escaped
from bot.reading.names import matching, name_key, read_name
from bot.render.pages import paged
from bot.render.text import lines
from bot.reply import Button, Reply, write_line


def names(campaign: Campaign, typed: str) -> list[str]:
    return matching(typed, [zone.name for zone in campaign.zones.every().values()])


def set_zone(
    campaign: Campaign, name: str, rate: str, per: Period | None, night_rate: str | None, table: str | None
) -> Reply:
    calendar = campaign.journey.calendar
    by_day = read_rate(rate, per, calendar)
    known = campaign.zones.every().get(name_key(name)) or Zone(name, by_day)
    zone = replace(known, name=read_name(name), rate=by_day)
    if night_rate is not None:
        by_night = None if _is_none(night_rate) else read_rate(night_rate, None, calendar, by_day.period)
        zone = replace(zone, night_rate=by_night)
    elif not by_day.mean or known not in campaign.zones.own().values():
        zone = replace(zone, night_rate=None)  # safe means safe, and a starter's nights are not inherited
    if table is not None:
        zone = replace(zone, table=None if _is_none(table) else (campaign.tables.get(table)).name)
    campaign.zones.put(zone)
    there = replace(campaign.journey, zone=zone)
    if is_here := _is_in(campaign.journey, zone):
        campaign.save(there, f"the new rates in {zone.name}")
    text = lines(
        f"**Saved the zone {escaped(zone.name)}**",
        *_description(there),
        f"The party is here. {outlook(there)}." if is_here else None,
        "-# It has no night rate now." if known.night_rate and not zone.night_rate else None,
    )
    return Reply(
        text, buttons=() if is_here else [Button("Enter it", write_line("zone enter", name=zone.name))]
    )


def enter(campaign: Campaign, name: str) -> Reply:
    zone = campaign.zones.get(name)
    campaign.save(journey := replace(campaign.journey, zone=zone), f"entering {zone.name}")
    text = lines(f"**Entered {escaped(zone.name)}**", *_description(journey), f"{outlook(journey)}.")
    return Reply(text, outlook_data(journey), buttons=[*advance_button(campaign), SHOW_PLAYERS])


def list_all(campaign: Campaign, page: int) -> Reply:
    zones = campaign.zones.every().values()
    rows = [
        f"- **{escaped(zone.name)}**{' (here)' if _is_in(campaign.journey, zone) else ''}: {_summary(zone)}"
        for zone in zones
    ]
    return paged("zone list", "**Zones**", rows, page, {"zones": [zone.name for zone in zones]})


def remove(campaign: Campaign, name: str) -> Reply:
    undo = campaign.zones.remove(zone := campaign.zones.get(name))
    text = f"**Removed the zone {escaped(zone.name)}**\nIt was {_summary(zone)}."
    if _is_in(campaign.journey, zone):
        text += "\nThe party keeps its rate and table until it enters another zone."
    return Reply(text, buttons=[undo])


def _summary(zone: Zone) -> str:
    night = f", {short_rate(zone.night_rate)} at night" if zone.night_rate else ""
    return f"{short_rate(zone.rate)}{night}; {f'table {escaped(zone.table)}' if zone.table else 'no table'}"


def _is_none(typed: str) -> bool:
    return name_key(typed) == "none"


def _is_in(journey: Journey, zone: Zone) -> bool:
    return journey.zone is not None and name_key(journey.zone.name) == name_key(zone.name)


def _description(journey: Journey) -> tuple[str | None, str]:
    table = journey.zone and journey.zone.table
    table_line = f"Table: {escaped(table)}." if table else "No table: you decide what turns up."
    return rates_in_words(journey), table_line
