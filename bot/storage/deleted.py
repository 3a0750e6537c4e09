"""What is deleted or replaced is kept for a while, and then purged a little at a time."""

import time
from collections.abc import Iterator

from bot.reply import Button, write_line
from bot.storage.transaction import Transaction

KEPT_DELETED_DAYS = 7
KEPT_NOTE = f"`/undelete` can bring it back for {KEPT_DELETED_DAYS} days."

# By table: the column that points to one of its rows, and the tables that have that column.
_PARENTS = {
    "campaigns": (
        "campaign_id",
        (
            "campaign_changes",
            "campaign_encounters",
            "campaign_history",
            "campaign_journal",
            "campaign_things",
            "hidden_rolls",
        ),
    ),
    "fairness_dice": ("die_id", ("fairness_batches", "fairness_contributors")),
}


def keep_deleted(
    transaction: Transaction,
    server: str,
    kind: str,
    name: str,
    content: str = "",
    *,
    campaign: int | None = None,
    die: int | None = None,
    user: str | None = None,
) -> Button:
    """Returns the button that brings it back. A campaign, a world or a die stays where it is, hidden."""
    purge_at = int(time.time()) + KEPT_DELETED_DAYS * 24 * 60 * 60
    if kind in ("campaign", "world", "die"):
        hide(transaction, "campaigns" if campaign else "fairness_dice", campaign or die or 0, purge_at)
    sql = "INSERT INTO deleted_things VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
    item = transaction.insert(sql, server, kind, name, content, purge_at, campaign, die, user)
    return Button(f"Undelete the {kind}", write_line("undelete", item=item))


def strike_off_copy(transaction: Transaction, campaign: int, content: str) -> None:
    """For a campaign's thing that has come back by another way."""
    transaction.run("DELETE FROM deleted_things WHERE campaign_id = ? AND content = ?", campaign, content)


def hide(transaction: Transaction, table: str, row_id: int, purge_at: int) -> None:
    transaction.run(f"UPDATE {table} SET purge_at = ? WHERE id = ?", purge_at, row_id)
    if (
        table == "fairness_dice"
    ):  # a die's key is unique even while it is hidden, so it takes one that no name has
        transaction.run("UPDATE fairness_dice SET name_key = char(10) || id WHERE id = ?", row_id)


def unhide_die(transaction: Transaction, die: int, key: str) -> None:
    transaction.run("UPDATE fairness_dice SET name_key = ?, purge_at = NULL WHERE id = ?", key, die)


def purging(transaction: Transaction, where: str, value: object) -> Iterator[None]:
    """Steps that erase the campaigns, dice and deleted things of which `where` is true."""
    for table in _PARENTS:
        while row_id := transaction.value(f"SELECT id FROM {table} WHERE {where} LIMIT 1", value):
            yield from purging_one(transaction, table, row_id)
    yield from transaction.deleting("deleted_things", where, value)


def purging_one(transaction: Transaction, table: str, row_id: int) -> Iterator[None]:
    hide(transaction, table, row_id, purge_at=0)  # so that nobody meets it half empty
    column, children = _PARENTS[table]
    for child in ("deleted_things", *children):
        yield from transaction.deleting(child, f"{column} = ?", row_id)
    transaction.run(f"DELETE FROM {table} WHERE id = ?", row_id)
    yield


def purging_expired(transaction: Transaction) -> Iterator[None]:
    return purging(transaction, "purge_at <= ?", time.time())
