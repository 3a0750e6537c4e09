"""A whole campaign as versioned JSON. docs/campaigns.md describes the format."""

import bisect
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Raw

from bot.budget import spend
from bot.campaign.archive.parts import has_too_many_strings
from bot.campaign.clock.journey import Position
from bot.campaign.clock.running.store import clock_of
from bot.campaign.store import Campaign
from bot.campaign.things.kind import kinds
from bot.campaign.worlds.copies import from_world, taken_by_asker
from bot.reading.uploads import MEGABYTE
from bot.render.packing import packed
from bot.reply import File
from bot.storage.records import encoded_bytes

FORMAT, VERSION = "sojourn-campaign", 3
MOST_ARCHIVE_MEGABYTES = 40
NO_RECORD = Raw(b"null")


@dataclass(frozen=True)
class ExportedEdit:
    kind: str
    key: Annotated[str, Meta(max_length=1200)]  # one letter of a name can fold into eighteen
    before: Raw


@dataclass(frozen=True)
class ExportedStep:
    action: Annotated[str, Meta(max_length=200)]
    before: Position
    changes: Annotated[tuple[ExportedEdit, ...], Meta(max_length=2000)] = ()


class Export(NamedTuple):
    file: File
    left_out: int  # encounters, entries and steps, to fit


def export(campaign: Campaign, limit: int) -> Export:
    """A file of at most `limit` bytes that imports back. It has what the asker may take from its world."""
    archive = _whole(campaign)
    entries = _entries_in(archive)
    while True:
        spend(sum(len(met.text) for met in archive["encounters"]) * 1e-8 + len(archive["journal"]) * 1e-5)
        content, shorter = encoded_bytes(archive), _shorter(archive)
        if not shorter or (
            len(content) <= MOST_ARCHIVE_MEGABYTES * MEGABYTE and not has_too_many_strings(content)
        ):
            file = packed(File("campaign.json", content), limit)
            if len(file.content) <= limit or not shorter:
                return Export(file, entries - _entries_in(archive))
        archive = shorter


def _whole(campaign: Campaign) -> dict[str, Any]:
    journal, clock = campaign.journal.latest(), clock_of(campaign)
    # Events are numbered afresh, since a gap would show where one of the world's secrets had passed.
    numbers = sorted({entry.number for entry in journal if entry.kind in ("event", "notice")})

    def renumbered(position: Position) -> Position:
        return replace(position, events_met=bisect.bisect(numbers, position.events_met))

    position = campaign.position
    if campaign.world:
        position = replace(position, weather_seed=campaign.journey.weather_seed_in_force)
    archive = {
        "format": FORMAT,
        "version": VERSION,
        "journey": renumbered(position),
        "pace": clock and clock.pace,
    }
    shared = from_world(campaign, taken_by_asker(campaign))
    for kind in kinds().values():
        things = [
            *campaign.things.owned_by("party", kind),
            *(thing for thing in shared if thing.kind is kind),
        ]
        archive[kind.plural] = [thing.record for thing in things]
    archive["from_world"] = {
        noun: [thing.key for thing in shared if thing.kind is kind] for noun, kind in kinds().items()
    }
    history = []
    for step in campaign.history.latest():
        if not step.is_worlds:
            edits = campaign.history.edits(step)
            changes = [ExportedEdit(edit.kind, edit.key, Raw(edit.before or "null")) for edit in edits]
            history.append(ExportedStep(step.action, renumbered(step.before), tuple(changes)))
    for place, entry in enumerate(journal):
        if entry.kind in ("event", "notice"):
            journal[place] = replace(entry, number=bisect.bisect(numbers, entry.number))
    return archive | {"encounters": campaign.log.latest(), "history": history, "journal": journal}


def _shorter(archive: dict[str, Any]) -> dict[str, Any] | None:
    """Without the oldest third of its log, and of what the journal wrote itself. Undo steps go last, and notes stay."""
    log, journal, history = archive["encounters"], archive["journal"], archive["history"]
    automatic = [entry for entry in journal if entry.kind not in ("note", "recap")]
    if log or automatic:
        dropped = set(automatic[: len(automatic) // 3 + 1])
        kept = [entry for entry in journal if entry not in dropped]
        return archive | {"encounters": log[len(log) // 3 + 1 :], "journal": kept}
    return archive | {"history": history[len(history) // 3 + 1 :]} if history else None


def _entries_in(archive: dict[str, Any]) -> int:
    return len(archive["encounters"]) + len(archive["journal"]) + len(archive["history"])
