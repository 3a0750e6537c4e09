"""An export is checked as strictly as typed input: the file may have been edited."""

from collections.abc import Iterable
from fractions import Fraction

from bot.campaign.archive.parts import Parts, TableParts, decoded_part, each_part
from bot.campaign.calendar.soundness import check_limits
from bot.campaign.clock.history import Step
from bot.campaign.clock.journey import MOST_EXTRAS, MOST_PAUSED_TRIPS, Journey, Zone
from bot.campaign.clock.schedule import MOST_EVENTS, MOST_SUPPLIES, Fixtures, Reversal
from bot.campaign.clock.travel import LONGEST_EXTRA
from bot.campaign.clock.units import LAST_MINUTE, TURN
from bot.campaign.encounters.rates import MOST_PER_DAY
from bot.campaign.encounters.store import Encounter
from bot.campaign.events.kind import LARGEST_SUPPLY, GameEvent, Supply
from bot.campaign.journal.store import LONGEST_ENTRY, MOST_NOTES, JournalEntry
from bot.campaign.weather.reading import LONGEST_CLIMATE
from bot.reading.names import LONGEST_NAME, name_key
from bot.reply import Refusal
from bot.storage.records import encoded
from bot.tables import lookup
from bot.tables.store import MOST_TABLE_CHARACTERS
from bot.tables.table import LONGEST_RESULT, RandomTable, TableRow

_MOST_OWED = MOST_PER_DAY // TURN + 1  # encounters that one minute at the highest rate can leave due
_FURTHEST_ROLL, _LARGEST_COUNT = 10**10, 10**12
_MINUTES = range(LAST_MINUTE + 1)


def check_ranges(parts: Parts) -> None:
    """Each part is decoded, checked and dropped, so a refusal takes the memory of only one."""
    journey = decoded_part(parts.journey, Journey, "journey")
    _check_journey(journey)
    require(all(map(_is_sound_zone, each_part(parts.zones, Zone, "zones"))), "a zone")
    _check_history(parts, journey)
    _check_tables(parts.tables)
    require(_is_sound_log(each_part(parts.encounters, Encounter, "encounters"), journey), "its log")
    require(_is_sound_journal(each_part(parts.journal, JournalEntry, "journal"), journey), "its journal")


def require(is_sound: bool, what: str) -> None:
    if not is_sound:
        raise Refusal(f"That export is damaged: {what} is out of range.")


def _check_journey(journey: Journey) -> None:
    require(_is_sound_clock(journey), "its clock")
    require(-_MOST_OWED < journey.hazard < 1000, "its `hazard`")
    require(not journey.zone or _is_sound_zone(journey.zone), "a zone")


def _is_sound_clock(journey: Journey) -> bool:
    return (
        journey.now in _MINUTES
        and all(0 <= count < _LARGEST_COUNT for count in (journey.encounters_met, journey.events_met))
        and len(journey.seed) == len(journey.weather_seed) == 32
        and journey.calendar.is_sound
        and journey.world is None
        and len(journey.trips) <= MOST_PAUSED_TRIPS
        and all(
            0 < each.left <= each.whole < _MINUTES.stop and 0 <= each.mark < _LARGEST_COUNT
            for each in journey.trips
        )
    )


def _is_sound_zone(zone: Zone) -> bool:
    means = [rate.mean for rate in (zone.rate, zone.night_rate) if rate and rate.mean]
    return (
        all(1e-9 < mean <= MOST_PER_DAY for mean in means)
        and max(map(len, (zone.name, *zone.table_names))) <= LONGEST_NAME
        and len(zone.extras) <= MOST_EXTRAS
        and len(zone.climate or "") <= LONGEST_CLIMATE
    )


def _check_history(parts: Parts, journey: Journey) -> None:
    """From the newest step back, so as to check the fixtures as each undo would leave them."""
    fixtures, met = journey.fixtures, journey.encounters_met
    _check_fixtures(fixtures, fixtures)
    for index, part in reversed(list(enumerate(parts.history))):
        step = decoded_part(part, Step, f"history[{index}]")
        before = step.before
        _check_journey(before)
        require(
            before.encounters_met <= met and len(step.action) <= 200 and before.fixtures == Fixtures(),
            "its history",
        )
        met = before.encounters_met
        if step.reversal:
            fixtures = fixtures.reverted(step.reversal)
            _check_fixtures(fixtures, step.reversal)


def _check_fixtures(whole: Fixtures, changed: Fixtures | Reversal) -> None:
    """Only what has changed is looked into. A calendar past its limits is refused in its own words."""
    # One step can take away all that there are, and bring as many others.
    require(
        len(whole.events) <= MOST_EVENTS and len(changed.events) <= 2 * MOST_EVENTS, "its number of events"
    )
    require(
        len(whole.supplies) <= MOST_SUPPLIES and len(changed.supplies) <= 2 * MOST_SUPPLIES,
        "its number of supplies",
    )
    for number, event in changed.events.items():
        require(not event or (0 < number < _LARGEST_COUNT and _is_sound_event(event)), "an event")
    for key, supply in changed.supplies.items():
        require(not supply or (_is_sound_supply(supply) and key == name_key(supply.name)), "a supply")
    if changed.almanac:
        check_limits(changed.almanac)


def _check_tables(tables: Iterable[TableParts]) -> None:
    characters = 0
    for index, parts in enumerate(tables):
        place = f"tables[{index}]"
        name, die = (decoded_part(part, str, place) for part in (parts.name, parts.die))
        require(len(name) <= LONGEST_NAME, "a table's name")
        rows = []
        for row in each_part(parts.rows, TableRow, f"{place}.rows"):
            require(len(row.text) <= LONGEST_RESULT, "the length of a table's row")
            require(max(abs(row.low or 0), abs(row.high or 0)) < _FURTHEST_ROLL, "a table's roll")
            rows.append(row)
        characters += len(encoded(RandomTable(name, die, tuple(rows), parts.is_open)))
        require(characters <= MOST_TABLE_CHARACTERS, "the size of its tables")


def _is_sound_log(log: Iterable[Encounter], journey: Journey) -> bool:
    last = 0
    for each in log:
        if not (last < each.number <= journey.encounters_met and _is_sound_encounter(each)):
            return False
        last = each.number
    return True


def _is_sound_encounter(met: Encounter) -> bool:
    return (
        met.minute in _MINUTES
        and len(met.text) <= lookup.LONGEST_LOOKUP
        and len(met.zone) <= LONGEST_NAME
        and len(met.extras) <= MOST_EXTRAS
        and all(_is_a_name(name) and len(text) <= LONGEST_EXTRA for name, text in met.extras.items())
    )


def _is_sound_journal(journal: Iterable[JournalEntry], journey: Journey) -> bool:
    last = {"note": _LARGEST_COUNT, "event": journey.events_met, "notice": journey.events_met, "recap": 0}
    seen = set()
    for each in journal:
        if (each.kind, each.number) in seen or not (
            0 <= each.number <= last.get(each.kind, journey.encounters_met)
            and each.minute in _MINUTES
            and len(each.text) <= LONGEST_ENTRY
        ):
            return False
        seen.add((each.kind, each.number))
    return sum(kind == "note" for kind, _ in seen) <= MOST_NOTES


def _is_sound_event(event: GameEvent) -> bool:
    every = event.every
    is_sound_repeat = not every or (0 < every.amount < _MINUTES.stop and len(every.moon) <= LONGEST_NAME)
    return _is_a_name(event.name) and event.due in _MINUTES and is_sound_repeat


def _is_sound_supply(supply: Supply) -> bool:
    is_sound_use = not supply.per_minute or Fraction(1, _MINUTES.stop) <= supply.per_minute <= LARGEST_SUPPLY
    return (
        _is_a_name(supply.name)
        and supply.since in _MINUTES
        and 0 <= supply.amount <= LARGEST_SUPPLY
        and is_sound_use
    )


def _is_a_name(name: str) -> bool:
    return 0 < len(name) <= LONGEST_NAME
