"""What is stored about one person, in every server, and how it is forgotten."""

from collections.abc import Iterable
from dataclasses import dataclass

from bot.context import DIRECT, Person, Place
from bot.privacy.retention import NAMED_TABLES, UNNAMED_TABLES, erase_server
from bot.storage.database import Transaction

ANONYMOUS = "anonymous"

# Each takes the user's id as ?1.
_SOLE_GM = "SELECT campaign_id FROM campaign_gms GROUP BY 1 HAVING count(*) = 1 AND max(user) = ?1"
_OWN_CAMPAIGNS = f"campaigns WHERE id IN ({_SOLE_GM})"
_BY_SOMEONE_ELSE = f"die_id = fairness_dice.id AND user != ?1 AND user NOT LIKE '{ANONYMOUS}:%'"
_OWN_DICE = (
    "fairness_dice WHERE owner = ?1"
    f" AND NOT EXISTS (SELECT 1 FROM fairness_contributors WHERE {_BY_SOMEONE_ELSE})"
)
# Direct messages and the console have no manager who could delete a chart afterwards.
_OWN_CHARTS = "combat_charts WHERE maker = ?1 AND server NOT GLOB '[0-9]*'"
_NAMES = (
    "SELECT user_name FROM campaign_gms WHERE user = ?1 UNION SELECT maker_name FROM combat_charts WHERE maker = ?1"
    " UNION SELECT user_name FROM fairness_contributors WHERE user = ?1"
)
_SERVERS = (
    "SELECT server FROM campaigns JOIN campaign_gms ON campaign_id = id WHERE user = ?1"
    " UNION SELECT server FROM fairness_dice LEFT JOIN fairness_contributors ON die_id = id WHERE ?1 IN (owner, user)"
    " UNION SELECT server FROM combat_charts WHERE maker = ?1 UNION SELECT server FROM pool_rolls WHERE user = ?1"
)


@dataclass(frozen=True)
class Holdings:
    names: list[str]
    servers: list[str]
    campaigns: int
    dice: int
    rolls: int
    charts: int
    pool_rolls: int
    # Of those, what is theirs alone.
    own_campaigns: int
    own_dice: int
    own_charts: int
    has_chat_extras: bool  # this direct message's pool edition or long button lines, which name nobody


async def holdings_of(transaction: Transaction, user: Person, place: Place) -> Holdings:
    async def column(sql: str) -> list[str]:
        return [row[0] for row in await transaction.rows(sql, user.id)]

    async def total(source: str, of: str = "1") -> int:
        return int((await column(f"SELECT total({of}) FROM {source}"))[0])

    extras = place.server.startswith(DIRECT) and await _has_rows(transaction, place.server, UNNAMED_TABLES)
    return Holdings(
        names=await column(_NAMES),
        servers=sorted({*await column(_SERVERS), *([place.server] if extras else [])}),
        campaigns=await total("campaign_gms WHERE user = ?1"),
        dice=await total("fairness_dice WHERE owner = ?1"),
        rolls=await total("fairness_batches WHERE user = ?1", of="size"),
        charts=await total("combat_charts WHERE maker = ?1"),
        pool_rolls=await total("pool_rolls WHERE user = ?1"),
        own_campaigns=await total(_OWN_CAMPAIGNS),
        own_dice=await total(_OWN_DICE),
        own_charts=await total(_OWN_CHARTS),
        has_chat_extras=extras,
    )


async def erase(transaction: Transaction, user: Person, held: Holdings) -> None:
    """Delete what is theirs alone, and take their id and name off what a group shares."""
    for source in (
        _OWN_CAMPAIGNS,
        _OWN_DICE,
        _OWN_CHARTS,
        "campaign_gms WHERE user = ?1",
        "pool_rolls WHERE user = ?1",
    ):
        await transaction.run(f"DELETE FROM {source}", user.id)
    await transaction.run(
        "UPDATE fairness_dice SET owner ="
        f" (SELECT user FROM fairness_batches WHERE {_BY_SOMEONE_ELSE} ORDER BY number) WHERE owner = ?1",
        user.id,
    )
    # An id of its own for each die: the report still compares contributors, but nothing links two dice.
    for die_id, first_batch in await transaction.rows(
        "SELECT die_id, min(number) FROM fairness_batches WHERE user = ? GROUP BY 1", user.id
    ):
        theirs = (user.id, die_id, f"{ANONYMOUS}:{first_batch}")
        await transaction.run(
            "UPDATE fairness_batches SET user = ?3 WHERE user = ?1 AND die_id = ?2", *theirs
        )
        await transaction.run(
            "UPDATE fairness_contributors SET user = ?3, user_name = ?4 WHERE user = ?1 AND die_id = ?2",
            *(*theirs, ANONYMOUS),
        )
    await transaction.run(
        "UPDATE combat_charts SET maker = ?2, maker_name = ?2 WHERE maker = ?1", user.id, ANONYMOUS
    )
    for server in held.servers:
        if server.startswith(DIRECT) and not await _has_rows(transaction, server, NAMED_TABLES):
            await erase_server(transaction, server)  # its settings and buttons name nobody, but are theirs


async def _has_rows(transaction: Transaction, server: str, tables: Iterable[str]) -> bool:
    sql = " UNION ALL ".join(f"SELECT 1 FROM {table} WHERE server = ?1" for table in tables)
    return bool(await transaction.row(sql, server))
