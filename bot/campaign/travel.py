"""Let time pass, and meet what turns up."""

from bot.campaign.gametime import duration
from bot.campaign.journey import Journey
from bot.campaign.store import Campaign, Encounter
from bot.campaign.units import DAY, LAST_DAY
from bot.reading.names import name_key
from bot.reply import Refusal
from bot.tables import lookup

MOST_EXPECTED = 300  # encounters, in one trip that does not stop
UNDESCRIBED = "An encounter"


async def advance(campaign: Campaign, minutes: int, *, through: bool) -> list[Encounter]:
    start = journey = campaign.journey
    end = start.now + minutes
    if end >= LAST_DAY * DAY:
        raise Refusal(f"That would pass Day {LAST_DAY:,}, where the clock ends.")
    if through and start.expected(minutes) > MOST_EXPECTED:
        raise Refusal(
            f"That trip would meet about {round(start.expected(minutes)):,} encounters; the limit is"
            f" {MOST_EXPECTED}. Go in stages, or skip time with `/clock set`."
        )
    table = start.zone.table if start.zone else None
    tables = await campaign.tables.reachable(table) if table else {}
    met: list[Encounter] = []
    while through or not met:
        journey, stopped = journey.travel(end - journey.now)
        if not stopped:
            break
        met.append(_encounter(journey, tables))
    await campaign.record(met)
    await campaign.save(journey, f"an advance of {duration(journey.now - start.now)}")
    return met


def _encounter(journey: Journey, tables: lookup.Tables) -> Encounter:
    assert journey.zone is not None
    text = UNDESCRIBED
    if table := tables.get(name_key(journey.zone.table or "")):
        dice = journey.dice_for("table")
        text = lookup.look_up(table, lookup.roll_die(table, dice), tables, dice).text
    return Encounter(journey.encounters_met, journey.now, journey.zone.name, text)
