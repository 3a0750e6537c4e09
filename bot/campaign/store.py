"""Find, open and save a channel's campaign, and step back through its history."""

from dataclasses import dataclass, replace

from bot.campaign.journey import Journey
from bot.markdown import escaped
from bot.people import Person, Place
from bot.probability.source import DiceSource
from bot.render.text import listed
from bot.reply import Refusal
from bot.storage.database import Transaction
from bot.storage.records import decoded, encoded

UNDO_STEPS = 500
MOST_GMS = 10


@dataclass(frozen=True)
class Campaign:
    id: int
    channel: str
    revision: int
    journey: Journey
    gms: dict[str, str]  # user id → name

    @property
    def stamp(self) -> str:
        return f"{self.id}.{self.revision}"

    @property
    def gm_names(self) -> str:
        return listed(map(escaped, self.gms.values())) if self.gms else "nobody"


@dataclass(frozen=True)
class Step:
    action: str
    before: Journey


async def find(transaction: Transaction, place: Place) -> Campaign | None:
    """A thread shares its channel's campaign, unless it has its own."""
    row = await transaction.row(
        "SELECT * FROM campaigns WHERE server = ?1 AND channel IN (?2, ?3) ORDER BY channel = ?2 DESC",
        *(place.server, place.channel, place.parent),
    )
    if row is None:
        return None
    gms = await transaction.rows(
        "SELECT user, user_name FROM campaign_gms WHERE campaign_id = ? ORDER BY rowid", row["id"]
    )
    return Campaign(
        row["id"], row["channel"], row["revision"], decoded(row["state"], Journey), dict(map(tuple, gms))
    )


async def view_as_gm(transaction: Transaction, place: Place, user: Person, stamp: str = "") -> Campaign:
    """Where there is no campaign yet, a blank one that is not stored. `stamp` is a pressed button's."""
    campaign = await find(transaction, place) or Campaign(
        0, place.channel, 0, Journey(), {user.id: user.name}
    )
    if user.id not in campaign.gms:
        takeover = " As a server manager, you can use `/campaign gm take_over:true`." * user.is_manager
        raise Refusal(
            f"Only this campaign's GM ({campaign.gm_names}) can move time or see its secrets.{takeover}",
            "/clock show",
        )
    if stamp and stamp != campaign.stamp:
        raise Refusal(
            "That button is out of date: the campaign has moved on. Nothing changed.", "/campaign status"
        )
    return campaign


async def open_as_gm(
    transaction: Transaction, place: Place, user: Person, dice: DiceSource, stamp: str = ""
) -> Campaign:
    """The campaign, begun with `user` as its GM if there is none."""
    campaign = await view_as_gm(transaction, place, user, stamp)
    if campaign.id:
        return campaign
    return await begin(
        transaction, place.server, place.parent or place.channel, user, Journey().redrawn(dice)
    )


async def begin(
    transaction: Transaction, server: str, channel: str, gm: Person, journey: Journey
) -> Campaign:
    campaign_id = await transaction.insert(
        "INSERT INTO campaigns (server, channel, revision, state) VALUES (?, ?, 0, ?)",
        server,
        channel,
        encoded(journey),
    )
    return await set_gms(transaction, Campaign(campaign_id, channel, 0, journey, {}), {gm.id: gm.name})


async def set_gms(transaction: Transaction, campaign: Campaign, gms: dict[str, str]) -> Campaign:
    if not 1 <= len(gms) <= MOST_GMS:
        raise Refusal(f"A campaign has 1 to {MOST_GMS} GMs. To hand it over, add the new GM first.")
    await transaction.run("DELETE FROM campaign_gms WHERE campaign_id = ?", campaign.id)
    await transaction.run_many(
        "INSERT INTO campaign_gms VALUES (?, ?, ?)", [(campaign.id, *gm) for gm in gms.items()]
    )
    return replace(campaign, gms=gms)


async def delete(transaction: Transaction, campaign: Campaign) -> None:
    await transaction.run("DELETE FROM campaigns WHERE id = ?", campaign.id)


async def save(transaction: Transaction, campaign: Campaign, journey: Journey, action: str) -> Campaign:
    """`action` completes the sentence 'Undid …'."""
    if journey == campaign.journey:
        return campaign
    await remember(transaction, campaign, [Step(action, campaign.journey)])
    return await _update(transaction, campaign, journey)


async def remember(transaction: Transaction, campaign: Campaign, steps: list[Step]) -> None:
    await transaction.run_many(
        "INSERT INTO campaign_history (campaign_id, action, state) VALUES (?, ?, ?)",
        [(campaign.id, step.action, encoded(step.before)) for step in steps],
    )
    await transaction.run(
        "DELETE FROM campaign_history WHERE campaign_id = ?1 AND id <="
        " (SELECT id FROM campaign_history WHERE campaign_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
        *(campaign.id, UNDO_STEPS),
    )


async def history(transaction: Transaction, campaign: Campaign, latest: int = UNDO_STEPS) -> list[Step]:
    """Oldest first."""
    rows = await transaction.rows(
        "SELECT action, state FROM campaign_history WHERE campaign_id = ? ORDER BY id DESC LIMIT ?",
        campaign.id,
        latest,
    )
    return [Step(row["action"], decoded(row["state"], Journey)) for row in reversed(rows)]


async def undo(transaction: Transaction, campaign: Campaign) -> tuple[Campaign, str]:
    if not (steps := await history(transaction, campaign, 1)):
        raise Refusal("There is nothing to undo.", "/campaign status")
    (step,) = steps
    await transaction.run(
        "DELETE FROM campaign_history WHERE id = (SELECT max(id) FROM campaign_history WHERE campaign_id = ?)",
        campaign.id,
    )
    await transaction.run(
        "DELETE FROM campaign_encounters WHERE campaign_id = ? AND number > ?",
        campaign.id,
        step.before.encounters_met,
    )
    return await _update(transaction, campaign, step.before), step.action


async def _update(transaction: Transaction, campaign: Campaign, journey: Journey) -> Campaign:
    await transaction.run(
        "UPDATE campaigns SET state = ?, revision = revision + 1 WHERE id = ?", encoded(journey), campaign.id
    )
    return replace(campaign, revision=campaign.revision + 1, journey=journey)
