"""A party with its own copy of all that it has from its world: for an export, or for leaving."""

from dataclasses import replace
from typing import NamedTuple

from bot.campaign.clock.journey import Journey, Zone
from bot.campaign.clock.schedule import MOST_EVENTS, Fixtures
from bot.campaign.store import Campaign
from bot.campaign.zones.kind import MOST_ZONES
from bot.reply import Refusal
from bot.tables import lookup
from bot.tables.store import starter_tables
from bot.tables.table import RandomTable


class Inheritance(NamedTuple):
    journey: Journey
    zones: list[Zone]  # of the world's
    tables: list[RandomTable]
    left_out: str = ""  # a sentence, if anything was


def inheritance(campaign: Campaign, *, has_secrets: bool) -> Inheritance:
    journey = campaign.journey
    if not (world := journey.world):
        return Inheritance(journey, [], [])
    setting = replace(journey, world=replace(world, is_known=has_secrets)).known
    alone = replace(journey, world=None, fixtures=_own_copy(setting, journey))
    if not has_secrets:
        return Inheritance(
            alone, [], [], "Only the world's GMs can take its zones, tables and secret events."
        )
    zones, tables = list(campaign.zones.of_world().values()), list(campaign.tables.of_world().values())
    coming = sum(bool(each.after(journey.now, journey.sky)) for each in setting.events.values())
    try:
        _check_room(campaign, zones, tables)
    except Refusal as refusal:
        return Inheritance(
            alone, [], [], f"The world's zones and tables do not fit beside its own. {refusal.cause}"
        )
    return Inheritance(
        alone, zones, tables, f"Only {MOST_EVENTS} events fit." if coming > MOST_EVENTS else ""
    )


def _own_copy(setting: Fixtures, journey: Journey) -> Fixtures:
    """Its own events first, and those that are over last."""
    events = sorted(
        setting.events.items(), key=lambda each: (not each[1].after(journey.now, journey.sky), each[0] < 0)
    )
    numbered = {number: event for number, (_, event) in enumerate(events[:MOST_EVENTS], start=1)}
    return replace(setting, events=numbered, weather_seed=journey.weather_seed)


def _check_room(campaign: Campaign, zones: list[Zone], tables: list[RandomTable]) -> None:
    if len(zones) + len(campaign.zones.own()) > MOST_ZONES:
        raise Refusal(f"A campaign can have {MOST_ZONES} zones.")
    campaign.tables.check_room(*tables)
    own = campaign.tables.own()
    every = starter_tables() | campaign.tables.of_world() | own
    for table in own.values():
        lookup.check_for_loops(table, every)
