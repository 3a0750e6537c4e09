"""/world create, join, leave, delete and gm."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.campaign import gms as gm_commands
from bot.campaign import store
from bot.campaign.access import admitted, begun, check_unchanged, seen_by_anyone
from bot.campaign.calendar.files import calendar_file
from bot.campaign.clock.journey import Journey
from bot.campaign.clock.schedule import Fixtures
from bot.campaign.clock.units import DAY
from bot.campaign.clock.wording import moment, plain_moment, time_of_day
from bot.campaign.store import Campaign
from bot.campaign.weather.outdoors import present, time_data
from bot.campaign.wording import ahead
from bot.campaign.worlds import store as worlds
from bot.campaign.worlds.overview import parties_data
from bot.campaign.worlds.standalone import Inheritance, inheritance
from bot.campaign.worlds.store import MOST_PARTIES, entrusted, world_of
from bot.context import Change, Context, Person, Visit
from bot.markdown import escaped, literal, quoted
from bot.reading.names import name_key, read_name
from bot.render.text import counted, lines, listed, some_of
from bot.reply import Button, Refusal, Reply, write_line
from bot.storage.deleted import KEPT_NOTE, keep_deleted

_SHOW = Button("Show the world", "/world show")


def create(campaign: Campaign, name: str, party: str | None) -> Reply:
    """What it takes from the campaign is moved, so that a later change of the world reaches this party too."""
    visit, journey, name = campaign.visit, campaign.journey, read_name(name)
    _check_is_free(campaign)
    worlds.check_room_for(visit, name)
    own = journey.fixtures
    events = {number: each for number, each in own.events.items() if not each.is_minor}
    shared = Fixtures(own.almanac, events, weather_seed=journey.weather_seed)
    world = store.begin(visit, worlds.key_of(name), Journey(fixtures=shared))
    world.set_gms(campaign.gms)
    worlds.make_world(world, name)
    counts = {
        "zone": campaign.zones.move_all(world.id),
        "table": campaign.tables.move_all(world.id),
        "event": len(events),
    }
    campaign = worlds.move_party(campaign, world.id, read_name(party) if party else "")
    timers = {number: each for number, each in own.events.items() if each.is_minor}
    campaign.restart_at(replace(campaign.journey, fixtures=replace(own, almanac=None, events=timers)))
    moved = [
        *(counted(count, noun) for noun, count in counts.items() if count),
        *(["the calendar"] if own.almanac else []),
    ]
    text = lines(
        f"**Made the world {escaped(name)}**",
        f"From this campaign it has {listed([*moved, 'the weather'])}. Its GM: {world.gm_names}.",
        f"Bring in another channel or thread with `{literal(write_line('world join', name=name))}`.",
        "-# What you add from now on is this party's own, until you use `/world share`.",
    )
    return Reply(text, _data(campaign), buttons=[_SHOW])


def join(campaign: Campaign, name: str, party: str | None) -> Reply:
    world, visit, label = (
        entrusted(world_of(campaign, name)),
        campaign.visit,
        read_name(party) if party else "",
    )
    is_there = bool(campaign.world and campaign.world.id == world.id)
    if campaign.channel != visit.place.channel:  # a thread becomes a party of its own
        start = Journey(now=campaign.journey.now) if is_there else Journey()
        campaign = store.begin(visit, visit.place.channel, start.redrawn(visit.dice))
    campaign = begun(admitted(campaign))
    if campaign.world and is_there and label:
        return Reply(
            f"**This party is now {escaped(label)}**", _data(worlds.move_party(campaign, world.id, label))
        )
    _check_is_free(campaign)
    if len(worlds.party_ids(world)) >= MOST_PARTIES:
        raise Refusal(f"A world can have {MOST_PARTIES} parties.", "/world show")
    before, campaign = campaign.journey, worlds.bring_in(campaign, world, label)
    journey, shared = campaign.journey, world.journey.fixtures
    old = before.fixtures.almanac if shared.almanac not in (None, before.fixtures.almanac) else None
    shadows = [
        *(world.zones.own().keys() & campaign.zones.own().keys()),
        *(world.tables.own_keys() & campaign.tables.own_keys()),
        *(each.name for each in journey.fixtures.events.values() if shared.events_called(each.name)),
    ]
    others = [each.journey.now for each in worlds.parties(world) if each.id != campaign.id]
    text = lines(
        f"**Joined {escaped(world.name)}: {present(journey)}**",
        f"By its own calendar, which is attached, that was {moment(before.now, before.sky)}."
        if old
        else None,
        f"Its own {some_of([quoted(each) for each in sorted(set(shadows))], 5)} will come before the world's."
        if shadows
        else None,
        ahead(journey),
    )
    buttons = [_SHOW]
    if others and (latest := max(others)) != journey.now:
        to = f"day {latest // DAY + 1} {time_of_day(latest)}"
        buttons.append(
            Button(
                f"Start at {plain_moment(latest, journey.sky)}",
                write_line("clock set", to=to),
                campaign.stamp,
            )
        )
    return Reply(
        text, _data(campaign), files=[calendar_file(old, before.now // DAY)] if old else (), buttons=buttons
    )


def leave(campaign: Campaign, confirm: bool) -> Callable[[Campaign], Reply]:
    world = world_of(campaign)
    taken = inheritance(campaign, has_secrets=world.is_run_by_asker)
    if (warning := _warning(campaign, taken)) and not confirm:
        text = f"**Leave {escaped(world.name)}?**\n{warning} To go on, use `confirm:true`."
        button = Button("Leave anyway", "/world leave confirm:true", campaign.version)
        return partial(_only_reply, Reply(text, _data(campaign), buttons=[button]))
    return partial(_leave, world.name, taken)


async def delete(ctx: Context, name: str | None, confirm: bool) -> Reply:
    """Each party leaves first, in a write of its own, with a copy of everything."""
    world_id, world_name, party_ids = await seen_by_anyone(ctx, _to_delete, name)
    stamp = f"w{world_id}.{len(party_ids)}"
    if not confirm or ctx.stamp not in ("", stamp):
        text = lines(
            f"**Delete the world {escaped(world_name)}?**",
            "Each of its parties gets its own copy of everything, secrets too." if party_ids else None,
            f"{KEPT_NOTE} To go on, use `confirm:true`.",
        )
        line = write_line("world delete", name=world_name, confirm=True)
        return Reply(text, {"deleted": False}, buttons=[Button("Delete", line, stamp)])
    for party in party_ids:  # so that none leaves unless all can
        await ctx.read(_whole_inheritance, party)
    await ctx.confirm()
    for party in party_ids:
        await ctx.aside.write_prepared(partial(_plan_release, party))
    undo = await ctx.write_past_quota(_delete, world_id)
    return Reply(
        f"**Deleted the world {escaped(world_name)}**\n{KEPT_NOTE}", {"deleted": True}, buttons=[undo]
    )


def gms(
    campaign: Campaign, name: str | None, add: Person | None, remove: Person | None, take_over: bool
) -> Reply:
    world = world_of(campaign, name)
    if (add or remove or take_over) and not world.visit.user.is_manager:
        entrusted(world)
    reply = gm_commands.change(world, add, remove, take_over)
    return replace(reply, text=f"**GM of {escaped(world.name)}: {world.gm_names}**")


def _check_is_free(campaign: Campaign) -> None:
    if campaign.world:
        raise Refusal(f"This campaign is in {escaped(campaign.world.name)} already.", "/world leave")


def _data(campaign: Campaign) -> dict[str, object]:
    found = worlds.parties(campaign.world) if campaign.world else []
    return {**time_data(campaign.journey), **parties_data(found)}


def _warning(campaign: Campaign, taken: Inheritance) -> str:
    world, here = world_of(campaign), campaign.journey.zone
    if not taken.left_out:
        others = [escaped(name) for user, name in campaign.gms.items() if user not in world.gms]
        return f"Then {some_of(others, 3)} can read its copy of the world's secrets." if others else ""
    lost = world.tables.own_keys() - campaign.tables.own_keys()
    zones = [*campaign.zones.own().values(), *([here] if here else [])]
    bare = sorted({quoted(zone.name) for zone in zones if lost & set(map(name_key, zone.table_names))})
    return taken.left_out + (f" That leaves {some_of(bare, 5)} without a table." if bare else "")


def _only_reply(reply: Reply, _campaign: Campaign) -> Reply:
    return reply


def _leave(world_name: str, taken: Inheritance, campaign: Campaign) -> Reply:
    campaign = _released(campaign, taken)
    kept = "zones, tables, " if taken.zones or taken.tables else ""
    text = f"**Left {escaped(world_name)}**\nIt keeps its own copy of the world's {kept}calendar, events and weather."
    return Reply(lines(text, taken.left_out), _data(campaign))


def _released(party: Campaign, taken: Inheritance) -> Campaign:
    if taken.zones or taken.tables:
        party.zones.copy_world()
        party.tables.copy_world()
    party = worlds.move_party(party, None)
    # A running clock may have moved on since this was planned.
    party.restart_at(replace(party.journey, fixtures=taken.journey.fixtures))
    return party


def _to_delete(campaign: Campaign, name: str | None) -> tuple[int, str, list[int]]:
    world = entrusted(world_of(campaign, name))
    return world.id, world.name, worlds.party_ids(world, with_deleted=True)


def _whole_inheritance(visit: Visit, party_id: int) -> Inheritance:
    if (taken := inheritance(store.with_id(visit, party_id), has_secrets=True)).left_out:
        raise Refusal(f"One party would lose something, so the world stays. {taken.left_out}", "/world show")
    return taken


def _plan_release(party_id: int, visit: Visit) -> Change[None]:
    return partial(
        _release, party_id, store.with_id(visit, party_id).version, _whole_inheritance(visit, party_id)
    )


def _release(party_id: int, version: str, taken: Inheritance, visit: Visit) -> None:
    check_unchanged(party := store.with_id(visit, party_id), version)
    _released(party, taken)


def _delete(visit: Visit, world_id: int) -> Button:
    world = store.with_id(visit, world_id)
    if worlds.party_ids(world, with_deleted=True) or world.channel != worlds.key_of(world.name):
        raise Refusal("The world changed while I was deleting it. Please try again.", "/world show")
    return keep_deleted(visit.transaction, visit.place.server, "world", world.name, campaign=world.id)
