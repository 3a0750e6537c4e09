"""Finding a server's worlds, and their parties."""

from dataclasses import replace

from bot.campaign import store
from bot.campaign.store import Campaign
from bot.context import Visit
from bot.markdown import escaped
from bot.reading.names import name_key, unknown
from bot.reply import Refusal

MOST_WORLDS, MOST_PARTIES = 25, 25


def key_of(name: str) -> str:
    """What it has in place of a channel."""
    return f"\t{name_key(name)}"


def world_names(visit: Visit) -> list[str]:
    sql = "SELECT name FROM campaigns WHERE server = ? AND is_world AND purge_at IS NULL ORDER BY channel"
    return [name for (name,) in visit.transaction.rows(sql, visit.place.server)]


def find_world(visit: Visit, name: str) -> Campaign | None:
    sql = "SELECT id FROM campaigns WHERE server = ? AND channel = ?"
    found = visit.transaction.value(sql, visit.place.server, key_of(name))
    return store.with_id(visit, found) if found else None


def world_of(campaign: Campaign, name: str | None = None) -> Campaign:
    """The one of that name, or else its own."""
    if name is None:
        if not campaign.world:
            raise Refusal("This campaign is not in a world.", "/world show")
        return campaign.world
    if not (world := find_world(campaign.visit, name)):
        raise unknown("world", name, world_names(campaign.visit), "/world show")
    return world


def entrusted(world: Campaign) -> Campaign:
    if not world.is_run_by_asker:
        cause = f"Only the GM of {escaped(world.name)} ({world.gm_names}) can do that."
        if world.visit.user.is_manager:
            cause += " As a server manager, you can use `/world gm take_over:true`."
        raise Refusal(cause, "/world show")
    return world


def party_ids(world: Campaign, *, with_deleted: bool = False) -> list[int]:
    sql = "SELECT id FROM campaigns WHERE world_id = ? AND (? OR purge_at IS NULL) ORDER BY id"
    return [each for (each,) in world.visit.transaction.rows(sql, world.id, with_deleted)]


def parties(world: Campaign, *, with_deleted: bool = False) -> list[Campaign]:
    return [store.with_id(world.visit, each) for each in party_ids(world, with_deleted=with_deleted)]


def check_room_for(visit: Visit, name: str) -> None:
    if other := find_world(visit, name):
        raise Refusal(
            f"There is a world called {escaped(other.name)} already, run by {other.gm_names}.", "/world show"
        )
    if len(world_names(visit)) >= MOST_WORLDS:
        raise Refusal(f"A server can have {MOST_WORLDS} worlds. Delete one first.", "/world show")


def make_world(row: Campaign, name: str) -> None:
    row.visit.transaction.run("UPDATE campaigns SET is_world = 1, name = ? WHERE id = ?", name, row.id)


def bring_in(party: Campaign, world: Campaign, name: str) -> Campaign:
    """Copies of the world's things are dropped, so that later changes reach it. So is its own calendar."""
    before, shared = party.journey, world.journey.fixtures
    party = move_party(party, world.id, name)
    party.zones.drop_copies()
    party.tables.drop_copies()
    events = {
        number: each for number, each in before.fixtures.events.items() if each not in shared.events.values()
    }
    fixtures = replace(
        before.fixtures, events=events, almanac=None if shared.almanac else before.fixtures.almanac
    )
    party.restart_at(replace(party.journey, fixtures=fixtures).with_wait_of(before))
    return party


def move_party(party: Campaign, world: int | None, name: str = "") -> Campaign:
    """Returns it as it then is."""
    party.visit.transaction.run(
        "UPDATE campaigns SET world_id = ?, name = ? WHERE id = ?", world, name, party.id
    )
    return store.with_id(party.visit, party.id)
