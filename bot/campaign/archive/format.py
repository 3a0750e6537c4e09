"""A whole campaign as versioned JSON. docs/campaigns.md describes the format."""

import itertools
from dataclasses import dataclass, field, replace

from msgspec import Raw, Struct

from bot.budget import spend
from bot.campaign.archive.checks import check_ranges, require
from bot.campaign.archive.parts import (
    as_utf8,
    checked_decode,
    counted_parts,
    has_too_many_strings,
)
from bot.campaign.calendar.soundness import checked_calendar
from bot.campaign.clock.history import Step
from bot.campaign.clock.journey import Journey, Zone
from bot.campaign.encounters.store import Encounter
from bot.campaign.journal.store import JournalEntry
from bot.campaign.store import Campaign
from bot.campaign.weather.reading import read_climate
from bot.campaign.worlds.standalone import inheritance
from bot.markdown import quoted
from bot.reading.names import name_key, read_name
from bot.reading.uploads import MEGABYTE
from bot.render.packing import packed
from bot.reply import File, Refusal
from bot.storage.records import BadRecord, decoded, encoded_bytes
from bot.tables import lookup
from bot.tables.store import starter_tables
from bot.tables.table import Entry, RandomTable, build_table

FORMAT, VERSION = "sojourn-campaign", 2
MOST_ARCHIVE_MEGABYTES = 40


class _Label(Struct):
    format: Raw  # it could be as long as the file
    version: int


@dataclass(frozen=True)
class Archive:
    format: str
    version: int
    journey: Journey
    zones: list[Zone]
    tables: list[RandomTable]
    encounters: list[Encounter]
    history: list[Step]
    journal: list[JournalEntry] = field(default_factory=list)


def export(campaign: Campaign, limit: int) -> tuple[File, int, str | None]:
    """A file of at most `limit` bytes that imports back, how many entries it leaves out, and a note on its world."""
    journey, zones, tables, left_out = inheritance(
        campaign, has_secrets=bool(campaign.world and campaign.world.is_run_by_asker)
    )
    zones, tables = [*campaign.zones.own().values(), *zones], [*campaign.tables.own().values(), *tables]
    history, note = campaign.history.latest(), None
    if campaign.world:  # a step that changed the party's own fixtures does not fit the copy's
        history = list(itertools.takewhile(lambda step: not step.reversal, reversed(history)))[::-1]
        note = left_out or "It has its own copy of all that it uses from its world."
    whole = archive = Archive(
        FORMAT, VERSION, journey, zones, tables, campaign.log.latest(), history, campaign.journal.latest()
    )
    while True:
        spend(sum(len(each.text) for each in archive.encounters) * 1e-8 + len(archive.journal) * 1e-5)
        content, shorter = encoded_bytes(archive), _shorter(archive)
        if not shorter or (
            len(content) <= MOST_ARCHIVE_MEGABYTES * MEGABYTE and not has_too_many_strings(content)
        ):
            file = packed(File("campaign.json", content), limit)
            if len(file.content) <= limit or not shorter:
                return file, _entries_in(whole) - _entries_in(archive), note
        archive = shorter


def _shorter(archive: Archive) -> Archive | None:
    """Without the oldest third of its log, and of what the journal wrote itself. Undo steps go last, and notes stay."""
    automatic = [each for each in archive.journal if each.kind not in ("note", "recap")]
    if archive.encounters or automatic:
        dropped = set(automatic[: len(automatic) // 3 + 1])
        journal = [each for each in archive.journal if each not in dropped]
        return replace(
            archive, encounters=archive.encounters[len(archive.encounters) // 3 + 1 :], journal=journal
        )
    return (
        replace(archive, history=archive.history[len(archive.history) // 3 + 1 :])
        if archive.history
        else None
    )


def _entries_in(archive: Archive) -> int:
    return len(archive.encounters) + len(archive.journal) + len(archive.history)


def is_blank(campaign: Campaign) -> bool:
    return not (
        campaign.world
        or campaign.history.latest(1)
        or campaign.journal.latest(1)
        or campaign.zones.own()
        or campaign.tables.own()
    )


def read_archive(file: File) -> Archive:
    """The quickest checks come first, and nothing is kept until all is known to be within the limits."""
    json = as_utf8(file.content, MOST_ARCHIVE_MEGABYTES)
    _check_label(json, file.name)
    check_ranges(counted_parts(json))
    archive = _upgraded(checked_decode(json, Archive))
    _check_names(archive)
    _check_climates(archive)
    _check_calendars(archive)
    return replace(archive, tables=_checked_tables(archive.tables))


def _upgraded(archive: Archive) -> Archive:
    """As migration 9 does: in an older file, a zone called dungeon is underground without saying so."""

    def zone_of(zone: Zone) -> Zone:
        is_implied = zone.underground is None and name_key(zone.name) == "dungeon"
        return replace(zone, underground=True) if is_implied else zone

    def journey_of(journey: Journey) -> Journey:
        return replace(journey, zone=journey.zone and zone_of(journey.zone))

    return replace(
        archive,
        journey=journey_of(archive.journey),
        zones=list(map(zone_of, archive.zones)),
        history=[replace(step, before=journey_of(step.before)) for step in archive.history],
    )


def _check_label(json: bytes, name: str) -> None:
    try:
        label = decoded(json, _Label)
    except (BadRecord, RecursionError, UnicodeError):
        label = None
    if not label or label.format != Raw(encoded_bytes(FORMAT)):
        raise Refusal(f"{quoted(name)} is not a whole file from `/campaign export`.")
    if label.version > VERSION:
        raise Refusal(
            f"That export has format {label.version}, from a newer Sojourn; this one reads up to {VERSION}."
        )


def _check_climates(archive: Archive) -> None:
    """One that cannot be read is refused in its own words."""
    for zone in (*archive.zones, archive.journey.zone, *(step.before.zone for step in archive.history)):
        spend()
        if zone and zone.climate:
            read_climate(zone.climate)


def _check_calendars(archive: Archive) -> None:
    earlier = [step.reversal.almanac for step in archive.history if step.reversal]
    for calendar in filter(None, (archive.journey.fixtures.almanac, *earlier)):
        spend()
        require(checked_calendar(calendar) == calendar, "the order of its seasons")


def _check_names(archive: Archive) -> None:
    for kind, named in (("zones", archive.zones), ("tables", archive.tables)):
        if len({name_key(read_name(each.name)) for each in named}) < len(named):
            raise Refusal(f"That export is damaged: two {kind} have the same name.")


def _checked_tables(tables: list[RandomTable]) -> list[RandomTable]:
    everything = starter_tables() | {name_key(table.name): table for table in tables}
    checked = []
    for table in tables:
        entries = [Entry(line, row.rolls, row.text) for line, row in enumerate(table.rows, start=1)]
        try:
            checked.append(replace(build_table(table.name, entries, table.die), is_open=table.is_open))
            lookup.check_for_loops(table, everything)
        except Refusal as refusal:
            raise Refusal(f"In the table {quoted(table.name)}: {refusal.cause}") from None
    return checked
