"""Every kind of thing goes through all that a campaign and a world can do with it."""

import json
from dataclasses import fields, replace

import pytest

from bot.campaign.access import as_gm, seen_by_anyone
from bot.campaign.audience import unmarked
from bot.campaign.things.kind import Kind, kinds
from bot.campaign.worlds import sharing
from bot.frontends.console.shell import console_context
from bot.reply import Refusal
from bot.storage.records import decoded, encoded

NORTH, SOUTH = {"channel": "north"}, {"channel": "south"}


def context(table, user="gm", channel="north", is_public=False):
    return replace(console_context(table.services, user, channel), is_public=is_public)


async def put(table, kind, record, **who):
    await as_gm(context(table, **who), lambda campaign: campaign.put(kind, record, action="a test"))


def _stored(campaign, kind):
    return [(thing.record, thing.owner) for thing in campaign.things.of(kind) if thing.owner != "starter"]


async def seen(table, kind, **who):
    return await seen_by_anyone(context(table, **who), _stored, kind)


def owned(owner, record):
    return [] if record is None else [(unmarked(record), owner)]


@pytest.fixture(params=kinds().values(), ids=kinds())
def kind(request):
    return request.param


@pytest.fixture
async def world(table):
    await table("/world create name:W", **NORTH)
    await table("/world join name:W", **SOUTH)
    await table("/campaign gm add:deputy", **SOUTH)


def test_every_folders_kind_is_found():
    assert kinds().keys() >= {"calendar", "event", "supply", "table", "zone"}


def test_a_new_kind_is_secret_until_it_says_otherwise(kind):
    assert (Kind().public(kind.example), Kind().lent(kind.example)) == (None, None)


async def test_a_kind_goes_through_put_undo_export_and_import(table, kind, saved):
    record = kind.example
    assert decoded(encoded(record), kind.record) == record
    await put(table, kind, record)
    assert await seen(table, kind) == [(record, "party")]
    (file,) = (await table("/campaign export", **NORTH)).files
    assert json.loads(file.content)[kind.plural] == [json.loads(encoded(record))]

    await table(f"/campaign import file:{saved(file.name, file.content)}", channel="copy")
    assert await seen(table, kind, channel="copy") == [(record, "party")]
    await table("/supply set name:another amount:1", **NORTH)
    await table("/clock undo", **NORTH)
    assert await seen(table, kind) == [(record, "party")]
    for channel in ("north", "copy"):
        await table("/clock undo", channel=channel)
        assert await seen(table, kind, channel=channel) == []


async def test_a_kind_is_removed_and_comes_back_by_undo_or_undelete(table, kind):
    await put(table, kind, kind.example)

    def delete(campaign):
        return campaign.delete_thing(campaign.things.get(kind, kind.example.name))

    for by_undo in (True, False):
        button = await as_gm(context(table), delete)
        assert await seen(table, kind) == []
        assert (await table.data("/undelete", user="manager", **NORTH))["items"] == []
        await table("/clock undo" if by_undo else button.line, **NORTH)
        assert await seen(table, kind) == [(kind.example, "party")]
        assert (await table.data("/undelete", **NORTH))["items"] == []


async def test_each_audience_gets_its_part_of_a_partys_thing(table, world, kind):
    record = kind.example
    await put(table, kind, record, **SOUTH)
    await table("/world gm add:lorekeeper", **NORTH)
    assert await seen(table, kind, user="deputy", **SOUTH) == [(record, "party")]
    for who in ({"user": "player"}, {"user": "lorekeeper"}, {"is_public": True}):
        assert await seen(table, kind, **who, **SOUTH) == owned("party", kind.public(record))
    assert await seen(table, kind, **NORTH) == []


async def test_no_kind_shows_players_what_is_between_marks(table, kind):
    record = kind.example
    if "name" in (field.name for field in fields(record)):
        record = replace(record, name="Open ||MARKED||")
    await put(table, kind, record)
    assert await seen(table, kind) == [(record, "party")]
    assert "MARKED" not in repr(await seen(table, kind, user="player"))


@pytest.mark.parametrize("parting", ["/world leave confirm:true", "/world delete confirm:true"])
async def test_a_kind_goes_through_share_undo_and_leaving_or_deleting_the_world(table, world, kind, parting):
    record = kind.example
    await put(table, kind, record)
    if not kind.can_share(record):
        with pytest.raises(Refusal, match="can only be a party's"):
            await sharing.share(context(table), {kind: record.name})
        return
    await sharing.share(context(table), {kind: record.name})
    await table("/clock undo", **NORTH)
    assert (await seen(table, kind), await seen(table, kind, **SOUTH)) == ([(record, "party")], [])

    await sharing.share(context(table), {kind: record.name})
    assert await seen(table, kind) == await seen(table, kind, **SOUTH) == [(record, "world")]
    assert await seen(table, kind, user="deputy", **SOUTH) == owned("world", kind.lent(record))
    assert await seen(table, kind, user="player", **SOUTH) == owned("world", kind.public(record))

    await table(parting, **NORTH)
    assert await seen(table, kind) == [(record, "party")]
    if "delete" in parting:
        assert await seen(table, kind, **SOUTH) == owned("party", kind.lent(record))
    else:
        await table(parting, user="deputy", **SOUTH)
        assert await seen(table, kind, **SOUTH) == owned("party", kind.public(record))
        await table("/world join name:W", **NORTH)
        assert await seen(table, kind) == [(record, "world")]


async def test_making_a_world_takes_a_kind_if_it_can_be_shared_and_undo_follows_it(table, kind):
    await put(table, kind, kind.example)
    await table("/world create name:W", **NORTH)
    assert await seen(table, kind) == [(kind.example, "world" if kind.can_share(kind.example) else "party")]
    await table("/clock undo", **NORTH)
    assert await seen(table, kind) == []
