"""/campaign import. The new campaign is filled in hiding, a little at a time, and then takes its place at once."""

import contextlib
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from bot.campaign import store
from bot.campaign.access import admitted, as_anyone, seen_as_gm
from bot.campaign.archive import format as archive
from bot.campaign.archive.format import Archive
from bot.campaign.clock.history import Step
from bot.campaign.clock.journey import Journey, Zone
from bot.campaign.clock.wording import moment
from bot.campaign.encounters.store import Encounter
from bot.campaign.journal.store import JournalEntry
from bot.campaign.store import Campaign
from bot.campaign.weather.outdoors import time_data
from bot.campaign.wording import outlook
from bot.campaign.worlds.store import bring_in
from bot.context import Context, Visit
from bot.reading.uploads import Upload
from bot.render.text import counted, lines
from bot.reply import Button, File, Refusal, Reply
from bot.storage.database import Database
from bot.storage.deleted import KEPT_NOTE, hide, purging_one
from bot.storage.files import StorageError
from bot.storage.scratch import clear_scratch, scratch_folder
from bot.storage.transaction import Transaction
from bot.tables.table import RandomTable
from bot.workers.runner import WorkersBusy

_ABANDONED_SECONDS = 60 * 60  # after which one that was cut off is purged, if no start has done that

T = TypeVar("T")
Part = Callable[[Campaign], object]


class _Read(NamedTuple):
    journey: Journey
    summary: str
    parts: list[Path]  # each pickled, since to receive the whole at once would hold the event loop


async def import_file(ctx: Context, file: Upload, replaces: bool, fresh: bool) -> Reply:
    await seen_as_gm(ctx, _check_place, replaces)
    with scratch_folder(ctx.services.database.path) as folder:
        read = await ctx.read_upload(file, archive.MOST_ARCHIVE_MEGABYTES, _read, folder)
        if fresh:
            read = read._replace(journey=read.journey.redrawn(ctx.dice))
        staged = await ctx.aside.write(_stage, read.journey)
        try:
            for part in read.parts:
                await ctx.aside.write(_fill, staged, part)
            old, undo, offer = await as_anyone(ctx, _take_place, staged, replaces)
        except BaseException:
            with contextlib.suppress(StorageError):
                await ctx.services.database.write_in_slices(lambda each: _purging_staged(each, staged))
            raise
    copies = []
    if old and replaces:
        with contextlib.suppress(WorkersBusy, Refusal):  # it can be brought back without the copy
            copies.append(await ctx.read(_copy, old, ctx.upload_limit))
    text = lines(
        f"**Imported: {moment(read.journey.now, read.journey.sky)}**",
        read.summary,
        f"{outlook(read.journey)}.",
        "It has the same dice as the campaign that it came from, so both would meet the same things."
        if offer
        else None,
        f"-# It replaced a campaign{', which is attached' if copies else ''}. {KEPT_NOTE}"
        if undo and replaces
        else None,
    )
    return Reply(
        text, time_data(read.journey), files=copies, buttons=[*offer, *([undo] if undo and replaces else [])]
    )


async def drop_abandoned(database: Database) -> None:
    """Free the room of imports that were killed. One that is under way holds a scratch folder."""
    if clear_scratch(database.path):
        await database.write_in_slices(_purging_staged)


def _purging_staged(transaction: Transaction, only: int | None = None) -> Iterator[None]:
    """A campaign that is hidden but was not deleted has not finished its import."""
    deleted = "SELECT campaign_id FROM deleted_things WHERE kind IN ('campaign', 'world')"
    sql = f"SELECT id FROM campaigns WHERE purge_at IS NOT NULL AND id = coalesce(?, id) AND id NOT IN ({deleted})"
    while staged := transaction.value(sql, only):
        yield from purging_one(transaction, "campaigns", staged)


def _read(file: File, folder: Path) -> _Read:
    read = archive.read_archive(file)
    kinds = (("zone", read.zones), ("table", read.tables), ("encounter", read.encounters))
    summary = " ".join(f"{counted(len(each), noun)}." for noun, each in kinds if each)
    paths = []
    for number, part in enumerate(_parts(read)):
        paths.append(path := folder / f"part-{number}")
        path.write_bytes(pickle.dumps(part))
    return _Read(read.journey, summary, paths)


def _check_place(old: Campaign, replaces: bool) -> None:
    if not (replaces or archive.is_blank(old)):
        there = f"There is a campaign here already, at {moment(old.journey.now, old.journey.sky)}."
        raise Refusal(f"{there} To replace it, add `replace:true`.")


def _stage(visit: Visit, journey: Journey) -> int:
    campaign = store.begin(visit, "\n", journey)
    hide(visit.transaction, "campaigns", campaign.id, int(time.time()) + _ABANDONED_SECONDS)
    return campaign.id


def _parts(read: Archive) -> Iterator[Part]:
    yield from (partial(_put_zones, zones=each) for each in _runs(read.zones, 50))
    yield from (partial(_put_table, table=each) for each in read.tables)
    yield from (partial(_put_encounters, met=each) for each in _runs(read.encounters, 200))
    yield from (partial(_put_steps, steps=each) for each in _runs(read.history, 50))
    yield from (partial(_put_entries, entries=each) for each in _runs(read.journal, 200))


def _runs(items: Sequence[T], length: int) -> Iterator[Sequence[T]]:
    return (items[start : start + length] for start in range(0, len(items), length))


def _put_zones(campaign: Campaign, zones: Sequence[Zone]) -> None:
    for zone in zones:
        campaign.zones.put(zone)


def _put_encounters(campaign: Campaign, met: Sequence[Encounter]) -> None:
    campaign.log.put(met)


def _put_steps(campaign: Campaign, steps: Sequence[Step]) -> None:
    campaign.history.add(steps)


def _put_entries(campaign: Campaign, entries: Sequence[JournalEntry]) -> None:
    campaign.journal.put(entries)


def _put_table(campaign: Campaign, table: RandomTable) -> None:
    campaign.tables.put(table)


def _fill(visit: Visit, staged: int, part: Path) -> None:
    pickle.loads(part.read_bytes())(store.with_id(visit, staged))


def _take_place(old: Campaign, staged: int, replaces: bool) -> tuple[int, Button | None, list[Button]]:
    _check_place(admitted(old), replaces)
    undo = old.delete() if old.id else None
    campaign = store.with_id(old.visit, staged)
    campaign.set_gms(old.gms or campaign.gms)
    campaign.take_channel(old.channel)
    if old.world:
        campaign = bring_in(campaign, old.world, old.name)
    fresh_dice = Button("Fresh dice", "/encounter next reroll:true", campaign.stamp)
    return old.id, undo, [fresh_dice] if store.has_twin(campaign) else []


def _copy(visit: Visit, campaign_id: int, limit: int) -> File:
    return archive.export(store.with_id(visit, campaign_id), limit)[0]
