"""/world share and /world remove: how a world's things change, whatever their kind."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from bot.campaign.access import as_anyone, prepared_as_gm
from bot.campaign.audience import PARTY_GMS
from bot.campaign.events.kind import EVENTS
from bot.campaign.store import Campaign
from bot.campaign.things.kind import Kind
from bot.campaign.things.view import Owner, Thing
from bot.campaign.worlds.membership import remove_party
from bot.campaign.worlds.overview import catch_up_world
from bot.campaign.worlds.store import (
    entrusted,
    needed_from_world,
    others_following,
    outsiders,
    parties,
    world_of,
)
from bot.context import Context
from bot.markdown import escaped, quoted
from bot.reading.names import LONGEST_NAME, matching, name_key, unknown
from bot.render.text import counted, lines, some_of
from bot.reply import Button, Refusal, Reply, write_line
from bot.storage.deleted import KEPT_NOTE
from bot.storage.stamps import check_offered_for

Wanted = Mapping[Kind[Any], str | None]  # by kind, the name that was given for it, if any


async def share(ctx: Context, wanted: Wanted) -> Reply:
    """Moves a thing from the party to the world, with all that it needs, in place of any of their names."""
    kind, name = _only_one(wanted)
    await catch_up_world(ctx)
    return await prepared_as_gm(ctx, partial(_plan_share, kind, name))


async def remove(ctx: Context, wanted: Wanted, party: str | None = None, world: str | None = None) -> Reply:
    await catch_up_world(ctx, world)
    if party and not any(wanted.values()):
        return await as_anyone(ctx, remove_party, world, party)
    if party or world:
        raise Refusal("A `party` is removed by itself, and only that takes the world's `name`.")
    return await prepared_as_gm(ctx, partial(_plan_removal, *_only_one(wanted)), past_quota=True)


def names(owner: Owner, kind: Kind[Any], campaign: Campaign, typed: str) -> list[str]:
    store = (entrusted(world_of(campaign)) if owner == "world" else campaign).own
    return matching(typed, dict.fromkeys(store.names(kind).values()))


def _only_one(wanted: Wanted) -> tuple[Kind[Any], str]:
    if len(given := [(kind, name) for kind, name in wanted.items() if name]) != 1:
        raise Refusal(f"Give one of these: {', '.join(f'`{kind.noun}`' for kind in wanted)}.")
    return given[0]


def _own_called(campaign: Campaign, kind: Kind[Any], name: str) -> list[Thing[Any]]:
    return [thing for thing in campaign.things.called(kind, name) if thing.owner == "party"]


def _named(campaign: Campaign, whose: Owner, kind: Kind[Any], name: str) -> list[Thing[Any]]:
    if not (found := _own_called(campaign, kind, name)):
        raise unknown(f"{whose} {kind.noun}", name, list(campaign.own.names(kind).values()), "/world show")
    return found


def _plan_share(kind: Kind[Any], name: str, campaign: Campaign) -> Callable[[Campaign], Reply]:
    entrusted(world_of(campaign))
    asked = _named(campaign, "party", kind, name)
    check_offered_for(campaign.visit.stamp, *(thing.record for thing in asked))
    things = [thing for thing in campaign.things.with_needs(*asked) if thing.owner == "party"]
    for thing in things:
        if not thing.kind.can_share(thing.record):
            raise Refusal(f"{quoted(thing.record.name, LONGEST_NAME)} can only be a party's.", "/world show")
        thing.kind.check_beside(thing.record, partial(campaign.things.find, thing.kind))
    return partial(_share, things)


def _share(things: list[Thing[Any]], campaign: Campaign) -> Reply:
    world, undeletes = world_of(campaign), []
    shared = list(dict.fromkeys(map(str, things)))
    action = f"sharing {shared[0]}"
    with others_following(campaign):
        for kind in dict.fromkeys(thing.kind for thing in things):
            records = [thing.record for thing in things if thing.kind is kind]
            for name in dict.fromkeys(name_key(record.name) for record in records):
                for old in _own_called(world, kind, name):
                    if old.record not in records:
                        undeletes.append(world.keep_deleted(kind, old.key))
                    if not kind.has_unique_names:
                        campaign.remove(old._replace(owner="world"), action)
            campaign.put(kind, *records, action=action, in_world=True)
            campaign.edit(kind, dict.fromkeys(map(kind.key, records)), action)
    kind, record = things[0].kind, things[0].record
    for party in parties(world):  # or one of its name that is over would hide it for good
        for own in _own_called(party.with_all_secrets, kind, record.name):
            if kind.ended_at(own.record, party.position.now, world.journey.sky) is not None:
                party.own.write(kind, own.key, None)
    past = sum(
        kind.ended_at(record, party.position.now, world.journey.sky) is not None for party in parties(world)
    )
    text = lines(
        f"**{escaped(world.name)} now has {escaped(some_of(shared, 4))}**",
        f"For {counted(past, 'party', 'parties')}, that time is already past." if past else None,
        f"That replaces what it had of that name. {KEPT_NOTE}" if undeletes else None,
    )
    return Reply(text, buttons=[Button("Undo", "/clock undo", campaign.version), *undeletes[:4]])


def _plan_removal(kind: Kind[Any], name: str, campaign: Campaign) -> Callable[[Campaign], Reply]:
    world = entrusted(world_of(campaign))
    things = [thing._replace(owner="world") for thing in _named(world, "world", kind, name)]
    if name_key(name) not in kind.starters():
        if users := world.users().get((kind, name_key(name))):
            raise Refusal(
                f"{quoted(name, LONGEST_NAME)} is still used by {some_of(users, 5)}.", "/world show"
            )
        if any(
            (kind, name_key(name)) in needed_from_world(party) for party in parties(world, with_deleted=True)
        ):
            raise Refusal(f"A party still uses {quoted(name, LONGEST_NAME)}.", "/world show")
    return partial(_remove, things)


def _remove(things: list[Thing[Any]], campaign: Campaign) -> Reply:
    """An event stays with this party, unless that would tell one of its GMs a secret of the world."""
    kind, name, records = things[0].kind, things[0].record.name, [thing.record for thing in things]
    is_told = not outsiders(campaign) or records == [
        thing.record for thing in campaign.seen_by(PARTY_GMS).things.called(kind, name)
    ]
    if kind is EVENTS and is_told:
        for thing in things:
            campaign.remove(thing, f"taking {name} from the world")
        campaign.put(kind, *records, action="")
        button = Button("Remove it here too", write_line("event remove", name=name), campaign.version)
        return Reply(
            f"**{escaped(name)} is now this party's alone**\nNo other party will meet it.", buttons=[button]
        )
    undeletes = [campaign.delete_thing(thing) for thing in things]
    return Reply(f"**Removed {escaped(str(things[0]))} from the world**\n{KEPT_NOTE}", buttons=undeletes[:5])
