"""Finding a server's worlds and their parties, and keeping the parties in step with their world."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from bot.budget import spend
from bot.campaign import store
from bot.campaign.audience import PARTY_GMS
from bot.campaign.store import Campaign
from bot.campaign.things.kind import Kind
from bot.campaign.zones.kind import ZONES, Zone
from bot.context import Visit
from bot.markdown import escaped
from bot.reading.names import name_key, unknown
from bot.reply import Refusal

MOST_WORLDS, MOST_PARTIES = 25, 25


def worlds_here(visit: Visit) -> dict[str, int]:
    """The ids of this server's worlds, by name."""
    sql = "SELECT name, id FROM campaigns WHERE server = ? AND channel IS NULL AND purge_at IS NULL ORDER BY name"
    return visit.transaction.mapping(sql, visit.place.server)


def find_world(visit: Visit, name: str) -> Campaign | None:
    found = [world for other, world in worlds_here(visit).items() if name_key(other) == name_key(name)]
    return store.with_id(visit, found[0]) if found else None


def world_of(campaign: Campaign, name: str | None = None) -> Campaign:
    """The world of that name, or else its own."""
    if name is None:
        if not campaign.world:
            raise Refusal("This campaign is not in a world.", "/world show")
        return campaign.world
    if not (world := find_world(campaign.visit, name)):
        raise unknown("world", name, list(worlds_here(campaign.visit)), "/world show")
    return world


def entrusted(world: Campaign) -> Campaign:
    """Refuses anyone who does not run it."""
    if not world.is_run_by_asker:
        cause = f"Only the GM of {escaped(world.name)} ({world.gm_names}) can do that."
        if world.visit.user.is_manager:
            cause += " As a server manager, you can use `/world gm take_over:true`."
        raise Refusal(cause, "/world show")
    return world


def parties(world: Campaign, *, with_deleted: bool = False) -> list[Campaign]:
    sql = "SELECT * FROM campaigns WHERE world_id = ? AND (? OR purge_at IS NULL) ORDER BY id"
    return [
        store.from_row(world.visit, row, world)
        for row in world.visit.transaction.rows(sql, world.id, with_deleted)
    ]


def outsiders(party: Campaign) -> list[str]:
    """The names of its GMs who do not run its world."""
    return [name for user, name in party.gms.items() if user not in world_of(party).gms]


def needed_from_world(party: Campaign) -> set[tuple[Kind[Any], str]]:
    """The kind and key of each thing that it uses, and does not have itself."""
    return {(kind, key) for kind, key in party.with_all_secrets.users() if party.own.text(kind, key) is None}


def check_room_for(visit: Visit, name: str) -> None:
    if other := find_world(visit, name):
        raise Refusal(
            f"There is a world called {escaped(other.name)} already, run by {other.gm_names}.", "/world show"
        )
    if len(worlds_here(visit)) >= MOST_WORLDS:
        raise Refusal(f"A server can have {MOST_WORLDS} worlds. Delete one first.", "/world show")


def move_party(party: Campaign, world: Campaign | None, name: str = "") -> Campaign:
    """Returns it as it then is, with its next encounter where it was."""
    before = party.journey
    party.run(
        "UPDATE campaigns SET world_id = ?2, name = ?3 WHERE id = ?1", world.id if world else None, name
    )
    party = store.with_id(party.visit, party.id)
    party.move_to(party.journey.with_wait_of(before).position)
    return party


@contextmanager
def others_following(campaign: Campaign) -> Iterator[None]:
    """Around a change of the world, each other party takes up a change of its zone, and keeps its wait."""
    world, before = world_of(campaign), {}
    for party in parties(world):
        spend()
        before[party.id] = party.journey, _definition_of_zone(party)
    yield
    for party in parties(world):
        spend()
        if party.id != campaign.id:
            journey, old_zone = before[party.id]
            party.move_to(party.journey.with_wait_of(journey).position, is_by_itself=True)
            if (zone := _definition_of_zone(party)) and zone != old_zone:
                party.save(replace(party.journey, zone=zone), f"the world's changes to {zone.name}")


def _definition_of_zone(party: Campaign) -> Zone | None:
    here = party.position.zone
    return party.seen_by(PARTY_GMS).things.find(ZONES, here.name) if here else None
