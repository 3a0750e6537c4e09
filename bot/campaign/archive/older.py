"""Exports of formats 1 and 2, in which the calendar, events and supplies were part of the journey."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec import Raw

from bot.campaign.archive.format import ExportedEdit, ExportedStep
from bot.campaign.archive.parts import Parts, each_part, part_of
from bot.campaign.calendar.model import Calendar
from bot.campaign.clock.journey import Position
from bot.campaign.clock.units import DayParts
from bot.campaign.events.kind import GameEvent
from bot.campaign.supplies.kind import Supply
from bot.campaign.zones.kind import Zone
from bot.reading.names import name_key
from bot.storage.records import encoded_bytes


@dataclass(frozen=True)
class _Fixtures:
    """A journey's; or in a step, those that it changed, as they were."""

    almanac: Calendar | None = None
    changes_almanac: bool = False
    events: dict[int, GameEvent | None] = field(default_factory=dict)
    supplies: dict[str, Supply | None] = field(default_factory=dict)
    weather_seed: bytes = b""


@dataclass(frozen=True)
class _Journey(Position):
    calendar: DayParts = field(default_factory=DayParts)
    fixtures: _Fixtures = field(default_factory=_Fixtures)

    def upgraded(self) -> Position:
        kept = {name: getattr(self, name) for name in vars(Position())}
        zone, seed = self.zone and _upgraded_zone(self.zone), self.fixtures.weather_seed
        return replace(Position(**kept), zone=zone, hours=self.calendar, weather_seed=seed)


@dataclass(frozen=True)
class _Step:
    action: str
    before: _Journey
    reversal: _Fixtures | None = None


def upgraded(parts: Parts) -> Parts:
    prefix = secrets.token_hex(4)  # their events had numbers, which another campaign's may have too

    def edits(fixtures: _Fixtures) -> list[tuple[str, str, Any]]:
        found: list[tuple[str, str, Any]] = [
            ("supply", key, supply) for key, supply in fixtures.supplies.items()
        ]
        for number, event in fixtures.events.items():
            found.append(("event", f"{prefix}-{number}", event and replace(event, id=f"{prefix}-{number}")))
        if fixtures.almanac or fixtures.changes_almanac:
            found.append(("calendar", "calendar", fixtures.almanac))
        return found

    journey, lists = part_of(parts.journey, _Journey, "journey"), dict(parts.lists)
    for noun, plural in (("calendar", "calendars"), ("event", "events"), ("supply", "supplies")):
        lists[plural] = [_raw(record) for kind, _, record in edits(journey.fixtures) if kind == noun]
    lists["zones"] = [_raw(_upgraded_zone(zone)) for zone in each_part(parts, "zones", Zone)]
    lists["history"] = []
    for step in each_part(parts, "history", _Step):
        changes = [
            ExportedEdit(kind, key, _raw(record)) for kind, key, record in edits(step.reversal or _Fixtures())
        ]
        lists["history"].append(_raw(ExportedStep(step.action, step.before.upgraded(), tuple(changes))))
    return parts._replace(journey=_raw(journey.upgraded()), lists=lists)


def _upgraded_zone(zone: Zone) -> Zone:
    """A zone called dungeon was underground without saying so."""
    is_implied = zone.underground is None and name_key(zone.name) == "dungeon"
    return replace(zone, underground=True) if is_implied else zone


def _raw(record: object) -> Raw:
    return Raw(encoded_bytes(record))
