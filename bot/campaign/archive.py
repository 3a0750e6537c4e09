"""A whole campaign as versioned JSON. docs/campaigns.md describes the format."""

import itertools
from dataclasses import dataclass, replace

from bot.campaign.journey import Journey, Zone
from bot.campaign.reading.rates import MOST_PER_DAY
from bot.campaign.store import Campaign, Encounter, Step
from bot.campaign.units import DAY, LAST_DAY
from bot.campaign.zone_store import MOST_ZONES
from bot.markdown import quoted
from bot.reading.names import LONGEST_NAME, name_key, read_name
from bot.reading.sheets import text_of
from bot.reply import File, Refusal
from bot.storage.records import BadRecord, decoded, encoded
from bot.tables import lookup
from bot.tables.reading.lines import Entry
from bot.tables.store import MOST_TABLES, starter_tables
from bot.tables.table import LONGEST_RESULT, RandomTable, build_table

FORMAT, VERSION = "sojourn-campaign", 1
MOST_ARCHIVE_MEGABYTES = 25


@dataclass(frozen=True)
class Label:
    format: str
    version: int


@dataclass(frozen=True)
class Archive(Label):
    journey: Journey
    zones: list[Zone]
    tables: list[RandomTable]
    encounters: list[Encounter]
    history: list[Step]


async def export(campaign: Campaign) -> File:
    zones, tables = list((await campaign.zones.own()).values()), list((await campaign.tables.own()).values())
    log, history = await campaign.logged(), await campaign.history()
    archive = Archive(FORMAT, VERSION, campaign.journey, zones, tables, log, history)
    return File("campaign.json", encoded(archive).encode())


async def is_blank(campaign: Campaign) -> bool:
    return not (await campaign.history(1) or await campaign.zones.own() or await campaign.tables.own())


async def fill(campaign: Campaign, archive: Archive) -> None:
    """Into a campaign just begun from `archive.journey`."""
    for zone in archive.zones:
        await campaign.zones.put(zone)
    for table in archive.tables:
        await campaign.tables.put(table)
    await campaign.record(archive.encounters)
    await campaign.remember(archive.history)


def read_archive(file: File) -> Archive:
    """Checked as strictly as typed input: the file may have been edited."""
    text = text_of(file)
    try:
        label = decoded(text, Label)
    except (BadRecord, RecursionError):
        label = Label("", 0)
    if label.format != FORMAT:
        raise Refusal(f"{quoted(file.name)} is not a whole file from `/campaign export`.")
    if label.version > VERSION:
        raise Refusal(
            f"That export has format {label.version}, from a newer Sojourn; this one reads up to {VERSION}."
        )
    try:
        archive = decoded(text, Archive)
    except BadRecord as error:
        raise Refusal(f"That export is damaged: {quoted(str(error), 150)}.") from None
    _check(archive)
    return replace(archive, tables=_checked_tables(archive.tables))


def _check(archive: Archive) -> None:
    journeys = [*(step.before for step in archive.history), archive.journey]
    numbers = [0, *(each.number for each in archive.encounters), archive.journey.encounters_met + 1]
    zones = [*archive.zones, *(journey.zone for journey in journeys if journey.zone)]
    checks = {
        "its clock": all(map(_is_sound_journey, journeys)),
        "a zone": all(map(_is_sound_zone, zones)) and len(archive.zones) <= MOST_ZONES,
        "its log": all(a < b for a, b in itertools.pairwise(numbers))
        and all(0 <= each.minute < LAST_DAY * DAY for each in archive.encounters)
        and all(
            len(each.text) <= 2 * LONGEST_RESULT and len(each.zone) <= LONGEST_NAME
            for each in archive.encounters
        ),
        "its history": all(a.encounters_met <= b.encounters_met for a, b in itertools.pairwise(journeys))
        and all(len(step.action) <= 200 for step in archive.history),
        "its number of tables": len(archive.tables) <= MOST_TABLES,
    }
    for kind, named in (("zone", archive.zones), ("table", archive.tables)):
        checks[f"a {kind}'s name"] = len({name_key(read_name(each.name)) for each in named}) == len(named)
    if broken := [part for part, sound in checks.items() if not sound]:
        raise Refusal(f"That export is damaged: {broken[0]} is out of range or repeated.")


def _is_sound_journey(journey: Journey) -> bool:
    return (
        0 <= journey.now < LAST_DAY * DAY
        and 0 <= journey.encounters_met < 10**12
        and -1000 < journey.hazard < 1000
        and len(journey.seed) == 32
        and journey.calendar.is_sound
    )


def _is_sound_zone(zone: Zone) -> bool:
    means = [rate.mean for rate in (zone.rate, zone.night_rate) if rate and rate.mean]
    names = (zone.name, zone.table or "")
    return all(1e-9 < mean <= MOST_PER_DAY for mean in means) and max(map(len, names)) <= LONGEST_NAME


def _checked_tables(tables: list[RandomTable]) -> list[RandomTable]:
    everything = starter_tables() | {name_key(table.name): table for table in tables}
    checked = []
    for table in tables:
        entries = [Entry(line, row.rolls, row.text) for line, row in enumerate(table.rows, start=1)]
        try:
            checked.append(build_table(table.name, entries, table.die))
            lookup.check_for_loops(table, everything, [entry.line for entry in entries])
        except Refusal as refusal:
            raise Refusal(f"In the table {quoted(table.name)}: {refusal.cause}") from None
    return checked
