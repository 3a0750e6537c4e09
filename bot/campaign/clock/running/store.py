"""Running clocks, as they are stored."""

from dataclasses import replace
from typing import Literal, NamedTuple

from bot.campaign.clock.running.model import ClockState, RealClock
from bot.campaign.store import IN_PLACE, Campaign
from bot.context import Place
from bot.storage.records import decoded, encoded
from bot.storage.transaction import Transaction

_SLACK_SECONDS = 30  # for which a command may have waited since it read the time
_CLOCKS = (
    "SELECT id, clock, json_extract(state, '$.now') FROM campaigns"
    " LEFT JOIN campaign_clocks ON campaign_id = id WHERE"
)


class FoundClock(NamedTuple):
    campaign: int
    clock: RealClock
    minute: int  # as far as the campaign has been brought

    def is_behind(self, now: float) -> bool:
        return self.clock.is_running and self.clock.minute_at(now) > self.minute


def clock_of(campaign: Campaign) -> RealClock | None:
    stored = campaign.visit.transaction.value(
        "SELECT clock FROM campaign_clocks WHERE campaign_id = ?", campaign.id
    )
    return decoded(stored, RealClock) if stored else None


def state_of(campaign: Campaign) -> ClockState | Literal["held"] | None:
    """A running clock is held while the host's own clock is behind where it once was."""
    if not (clock := clock_of(campaign)):
        return None
    is_held = (
        clock.is_running and clock.time_of(campaign.position.now) > campaign.visit.real_time + _SLACK_SECONDS
    )
    return "held" if is_held else clock.state


def keep_clock(campaign: Campaign, clock: RealClock) -> None:
    whole = campaign.with_all_secrets
    campaign.run(
        "REPLACE INTO campaign_clocks VALUES (?, ?, ?)",
        encoded(clock),
        clock.due_at(whole.journey, whole.schedule),
    )


def pause(campaign: Campaign) -> bool:
    """Returns whether it was going. News that no longer holds is dropped."""
    if not (clock := clock_of(campaign)):
        return False
    now = campaign.journey.now
    keep_clock(
        campaign, replace(clock, state="paused", news=clock.news.up_to(now), kept=clock.kept.up_to(now))
    )
    return clock.state != "paused"


def clock_in(transaction: Transaction, place: Place) -> FoundClock | None:
    sql = f"{_CLOCKS} {IN_PLACE}"
    return next(iter(_found(transaction, sql, place.server, place.channel, place.parent)), None)


def clock_with_id(transaction: Transaction, campaign: int) -> FoundClock | None:
    return next(iter(_found(transaction, f"{_CLOCKS} id = ?", campaign)), None)


def clocks_of_world(transaction: Transaction, world: int) -> list[FoundClock]:
    return _found(transaction, f"{_CLOCKS} world_id = ?", world)


def others_running(campaign: Campaign) -> int:
    """How many other clocks are running in its server."""
    sql = (
        "SELECT count(*) FROM campaigns JOIN campaign_clocks ON campaign_id = id WHERE server = ? AND id != ?"
    )
    running = f"{sql} AND json_extract(clock, '$.state') = 'running'"
    return int(campaign.visit.transaction.value(running, campaign.visit.place.server, campaign.id))


def due(transaction: Transaction, now: float, most: int) -> list[tuple[int, str]]:
    """Each campaign's id and server, the longest overdue first."""
    sql = "SELECT id, server FROM campaign_clocks JOIN campaigns ON id = campaign_id WHERE due_at <= ?"
    return [(row[0], row[1]) for row in transaction.rows(f"{sql} ORDER BY due_at LIMIT ?", now, most)]


def put_off(transaction: Transaction, campaign: int, until: float) -> None:
    transaction.run("UPDATE campaign_clocks SET due_at = ? WHERE campaign_id = ?", until, campaign)


def _found(transaction: Transaction, sql: str, *values: object) -> list[FoundClock]:
    rows = transaction.rows(sql, *values)
    return [
        FoundClock(campaign, decoded(clock, RealClock), minute) for campaign, clock, minute in rows if clock
    ]
