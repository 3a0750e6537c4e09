"""Let time pass, meet what turns up, and keep the log of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.campaign import store
from bot.campaign.atlas import Atlas
from bot.campaign.gametime import duration
from bot.campaign.journey import Journey
from bot.campaign.store import Campaign
from bot.campaign.units import DAY, LAST_DAY
from bot.reading.names import name_key
from bot.reply import Refusal
from bot.storage.database import Transaction
from bot.tables import lookup

MOST_EXPECTED = 300  # encounters, in one trip that does not stop
MOST_LOGGED = 10_000
UNDESCRIBED = "An encounter"


@dataclass(frozen=True)
class Encounter:
    number: int
    minute: int
    zone: str
    text: str


async def advance(
    transaction: Transaction, campaign: Campaign, minutes: int, *, through: bool
) -> tuple[Campaign, list[Encounter]]:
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
    tables = await Atlas(transaction, campaign).reachable(table) if table else {}
    met: list[Encounter] = []
    while through or not met:
        journey, stopped = journey.travel(end - journey.now)
        if not stopped:
            break
        met.append(_encounter(journey, tables))
    await record(transaction, campaign, met)
    return await store.save(
        transaction, campaign, journey, f"an advance of {duration(journey.now - start.now)}"
    ), met


def _encounter(journey: Journey, tables: lookup.Tables) -> Encounter:
    assert journey.zone is not None
    text = UNDESCRIBED
    if table := tables.get(name_key(journey.zone.table or "")):
        dice = journey.dice_for("table")
        text = lookup.look_up(table, lookup.roll_die(table, dice), tables, dice).text
    return Encounter(journey.encounters_met, journey.now, journey.zone.name, text)


async def record(transaction: Transaction, campaign: Campaign, met: Sequence[Encounter]) -> None:
    if met:
        await transaction.run_many(
            "INSERT INTO campaign_encounters VALUES (?, ?, ?, ?, ?)",
            [(campaign.id, each.number, each.minute, each.zone, each.text) for each in met],
        )
        await transaction.run(
            "DELETE FROM campaign_encounters WHERE campaign_id = ? AND number <= ?",
            campaign.id,
            met[-1].number - MOST_LOGGED,
        )


async def logged(transaction: Transaction, campaign: Campaign, latest: int = MOST_LOGGED) -> list[Encounter]:
    """Oldest first."""
    rows = await transaction.rows(
        "SELECT number, minute, zone, text FROM campaign_encounters WHERE campaign_id = ? ORDER BY number DESC LIMIT ?",
        *(campaign.id, latest),
    )
    return [Encounter(*row) for row in reversed(rows)]
