"""/world share and /world remove: how a world's zones, tables, events and calendar change."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

from bot.campaign.access import prepared_as_gm
from bot.campaign.calendar.files import calendar_file
from bot.campaign.clock.journey import Journey, Zone
from bot.campaign.clock.units import DAY
from bot.campaign.events.kind import GameEvent
from bot.campaign.store import Campaign
from bot.campaign.worlds.present import catch_up_world
from bot.campaign.worlds.store import entrusted, parties, world_of
from bot.context import Context
from bot.markdown import escaped, quoted
from bot.reading.names import LONGEST_NAME, matching, name_key, unknown
from bot.render.text import counted, lines, some_of
from bot.reply import Button, Refusal, Reply, write_line
from bot.tables import lookup
from bot.tables.table import RandomTable

_Write = Callable[[Campaign], Reply]
_Thing = TypeVar("_Thing", Zone, RandomTable, GameEvent)
_PARTY, _WORLD = "party", "world"


async def share(
    ctx: Context, zone: str | None, table: str | None, event: str | None, calendar: bool
) -> Reply:
    await catch_up_world(ctx)
    return await prepared_as_gm(
        ctx, partial(_plan_share, zone=zone, table=table, event=event, calendar=calendar)
    )


async def remove(ctx: Context, zone: str | None, table: str | None, event: str | None) -> Reply:
    await catch_up_world(ctx)
    return await prepared_as_gm(
        ctx, partial(_plan_removal, zone=zone, table=table, event=event), past_quota=True
    )


def own_names(kind: str, campaign: Campaign, typed: str) -> list[str]:
    if kind == "table":
        return matching(
            typed, campaign.tables.names()[: len(campaign.tables.own_keys())]
        )  # its own come first
    things = campaign.zones.own() if kind == "zone" else campaign.journey.fixtures.events
    return matching(typed, dict.fromkeys(each.name for each in things.values()))


def shared_names(kind: str, campaign: Campaign, typed: str) -> list[str]:
    return own_names(kind, entrusted(world_of(campaign)), typed)


def _plan_share(
    campaign: Campaign, zone: str | None, table: str | None, event: str | None, calendar: bool
) -> _Write:
    """Each moves from the party to the world, in place of any of its name there."""
    world = entrusted(world_of(campaign))
    _check_one(zone, table, event, calendar)
    if calendar:
        return _share_calendar
    if event:
        return partial(_share_event, event)
    own_zone = _named(campaign.zones.own(), "zone", zone, _PARTY) if zone else None
    names = (
        own_zone.table_names
        if own_zone
        else [_named(campaign.tables.own(), "table", table or "", _PARTY).name]
    )
    reached = campaign.tables.reachable(*filter(None, map(campaign.tables.find, names)))
    tables = [each for key, each in reached.items() if key in campaign.tables.own_keys()]
    world.tables.check_room(*tables)
    every = world.tables.reachable(*tables)
    for each in tables:
        lookup.check_for_loops(each, every)
    return partial(_share_things, own_zone, tables)


def _plan_removal(campaign: Campaign, zone: str | None, table: str | None, event: str | None) -> _Write:
    world = entrusted(world_of(campaign))
    _check_one(zone, table, event)
    if table:
        found = _named(world.tables.own(), "table", table, _WORLD)
        world.tables.check_unused(found)
        for party in parties(world, with_deleted=True):
            if name_key(table) not in party.tables.own_keys() and party.tables.users_of(found):
                raise Refusal(f"A party still uses {quoted(found.name, LONGEST_NAME)}.", "/world show")
        return partial(_remove_table, found.name)
    return partial(_remove_zone, zone) if zone else partial(_remove_event, event or "")


def _check_one(*given: object) -> None:
    if sum(map(bool, given)) != 1:
        raise Refusal("Give one `zone`, `table` or `event`, or else `calendar:true` to share that.")


def _named(things: Mapping[str, _Thing], kind: str, name: str, whose: str) -> _Thing:
    if name_key(name) not in things:
        raise unknown(f"{whose} {kind}", name, [each.name for each in things.values()], f"/{kind} list")
    return things[name_key(name)]


def _share_things(zone: Zone | None, tables: list[RandomTable], campaign: Campaign) -> Reply:
    world = world_of(campaign)
    replaced = [undo for each in tables if (undo := world.tables.put(each))]
    for each in tables:
        campaign.tables.drop(each.name)
    if zone:
        if (old := world.zones.own().get(name_key(zone.name))) and old != zone:
            replaced.append(world.zones.remove(old))
        world.zones.put(zone)
        campaign.zones.drop(zone)
        for party in parties(world):
            if party.journey.is_in(zone) and name_key(zone.name) not in party.zones.own():
                party.save(replace(party.journey, zone=zone), f"the world's changes to {zone.name}")
    names = [
        *([f"the zone {escaped(zone.name)}"] if zone else []),
        *(f"the table {escaped(each.name)}" for each in tables),
    ]
    return replace(_shared(world, some_of(names, 4), None), buttons=replaced[:5])


def _share_event(name: str, campaign: Campaign) -> Reply:
    world, journey = world_of(campaign), campaign.journey
    own = journey.fixtures
    event = _named({name_key(each.name): each for each in own.events.values()}, "event", name, _PARTY)
    earliest = min(each.journey.now for each in parties(world))
    fixtures = world.journey.fixtures.without_events(name).with_events(
        own.events_called(name), earliest, journey.sky
    )
    world.restart_at(replace(world.journey, fixtures=fixtures))
    campaign.restart_at(replace(journey, fixtures=own.without_events(name)))
    past = sum(not event.after(each.journey.now, journey.sky) for each in parties(world))
    missed = f" For {counted(past, 'party', 'parties')}, that time is already past." if past else ""
    return _shared(
        world,
        f"the event {escaped(event.name)}",
        f"Each party meets it when its own clock gets there.{missed}",
    )


def _share_calendar(campaign: Campaign) -> Reply:
    world, calendar = world_of(campaign), campaign.journey.fixtures.almanac
    if not calendar:
        raise Refusal("This party has no calendar of its own to share.", "/calendar set preset:gregorian")
    before: dict[int, Journey] = {each.id: each.journey for each in parties(world)}
    old = world.journey.fixtures.almanac
    world.restart_at(world.journey.with_calendar(calendar))
    for party in parties(world):
        journey = party.journey.with_calendar(None) if party.id == campaign.id else party.journey
        if (journey := journey.with_wait_of(before[party.id])) != party.journey:
            party.restart_at(journey)
    note = (
        "The old one is attached, at this party's present day: `/calendar import` reads it." if old else None
    )
    return replace(
        _shared(world, "this calendar", note),
        files=[calendar_file(old, campaign.journey.now // DAY)] if old else (),
    )


def _shared(world: Campaign, what: str, note: str | None) -> Reply:
    return Reply(lines(f"**{escaped(world.name)} now has {what}**", note))


def _remove_zone(name: str, campaign: Campaign) -> Reply:
    world = world_of(campaign)
    undo = world.zones.remove(zone := _named(world.zones.own(), "zone", name, _WORLD))
    text = (
        f"**Removed the zone {escaped(zone.name)} from the world**\nA party that is there keeps it for now."
    )
    return Reply(text, buttons=[undo])


def _remove_table(name: str, campaign: Campaign) -> Reply:
    return Reply(
        f"**Removed the table {escaped(name)} from the world**",
        buttons=[world_of(campaign).tables.delete(name)],
    )


def _remove_event(name: str, campaign: Campaign) -> Reply:
    """It goes back to this party, so that nothing is lost by a slip."""
    world, journey = world_of(campaign), campaign.journey
    shared = world.journey.fixtures
    event = _named({name_key(each.name): each for each in shared.events.values()}, "event", name, _WORLD)
    campaign.restart_at(
        replace(
            journey,
            fixtures=journey.fixtures.with_events(shared.events_called(name), journey.now, journey.sky),
        )
    )
    world.restart_at(replace(world.journey, fixtures=shared.without_events(name)))
    text = f"**{escaped(event.name)} is now this party's alone**\nNo other party will meet it."
    return Reply(
        text,
        buttons=[Button("Remove it here too", write_line("event remove", name=event.name), campaign.stamp)],
    )
