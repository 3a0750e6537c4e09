"""The deleted things that one person may see."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from bot.context import Visit
from bot.reply import Refusal
from bot.storage.deleted import hide


@dataclass(frozen=True)
class Deleted:
    id: int
    kind: str
    name: str
    purge_at: int
    campaign_id: int
    die_id: int
    channel: str | None  # its campaign's
    is_own: bool  # not seen only as a manager


# What was in a campaign or on a die waits until that is back itself. A manager is not told a GM's secrets.
_VISIBLE = """
    SELECT thing.id, kind, thing.name, thing.purge_at, campaign_id, die_id,
        channel,
        user IS ?2 OR owner IS ?2
        OR EXISTS (SELECT 1 FROM campaign_gms gm WHERE gm.campaign_id = thing.campaign_id AND gm.user = ?2) AS is_own
    FROM deleted_things thing
    LEFT JOIN campaigns ON campaigns.id = campaign_id LEFT JOIN fairness_dice die ON die.id = die_id
    WHERE thing.server = ?1 AND thing.purge_at > ?4
    AND (kind IN ('campaign', 'world', 'die') OR coalesce(campaigns.purge_at, die.purge_at) IS NULL)
    AND (is_own OR (?3 AND (campaign_id IS NULL OR kind IN ('campaign', 'world'))))
"""


def visible(visit: Visit, item: int | None = None) -> list[Deleted]:
    """The newest first."""
    values = [visit.place.server, visit.user.id, visit.user.is_manager, time.time()]
    if item is None:
        return [
            Deleted(*row) for row in visit.transaction.rows(f"{_VISIBLE} ORDER BY thing.id DESC", *values)
        ]
    if row := visit.transaction.row(f"{_VISIBLE} AND thing.id = ?5", *values, item):
        return [Deleted(*row)]
    raise Refusal(f"There is no deleted item {item:,} of yours here. It may be back already.", "/undelete")


def content_of(visit: Visit, thing: Deleted) -> str:
    return str(visit.transaction.value("SELECT content FROM deleted_things WHERE id = ?", thing.id))


def strike_off(visit: Visit, thing: Deleted) -> None:
    visit.transaction.run("DELETE FROM deleted_things WHERE id = ?", thing.id)


def expire(visit: Visit, things: Sequence[Deleted]) -> None:
    """Those that have been brought back meanwhile are left alone."""
    for thing in things:
        is_kept = visit.transaction.run("UPDATE deleted_things SET purge_at = 0 WHERE id = ?", thing.id)
        if is_kept and thing.kind in ("campaign", "world"):
            hide(visit.transaction, "campaigns", thing.campaign_id, purge_at=0)
        elif is_kept and thing.kind == "die":
            hide(visit.transaction, "fairness_dice", thing.die_id, purge_at=0)
