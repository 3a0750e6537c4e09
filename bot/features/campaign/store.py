"""Find, open and save a channel's campaign."""

import json
from dataclasses import dataclass, replace
from fractions import Fraction

from bot.features.campaign.journey import Journey
from bot.features.people import Person, Place
from bot.markdown import escaped
from bot.probability.source import DiceSource
from bot.render.text import listed
from bot.reply import Refusal
from bot.storage.database import Transaction
from bot.units import Rate


@dataclass(frozen=True)
class Campaign:
    id: int
    revision: int
    journey: Journey
    gms: dict[str, str]  # user id → name

    @property
    def stamp(self) -> str:
        return f"{self.id}.{self.revision}"


async def find(transaction: Transaction, place: Place) -> Campaign | None:
    """A thread shares its channel's campaign."""
    row = await transaction.row(
        "SELECT * FROM campaigns WHERE server = ? AND channel = ?",
        place.server,
        place.parent or place.channel,
    )
    if row is None:
        return None
    gms = await transaction.rows("SELECT user, user_name FROM campaign_gms WHERE campaign_id = ?", row["id"])
    return Campaign(row["id"], row["revision"], _decoded(row["state"]), dict(map(tuple, gms)))


async def open_as_gm(
    transaction: Transaction, place: Place, user: Person, dice: DiceSource, stamp: str = ""
) -> Campaign:
    """The campaign, begun with `user` as its GM if there is none. `stamp` is a pressed button's."""
    campaign = await find(transaction, place) or await _begin(transaction, place, user, dice)
    if user.id not in campaign.gms:
        gms = listed(map(escaped, campaign.gms.values()), "or")
        raise Refusal(f"Only this campaign's GM ({gms}) can move time or see what is coming.", "/clock show")
    if stamp and stamp != campaign.stamp:
        raise Refusal(
            "That button is out of date: the campaign has moved on. Nothing changed.", "/encounter next"
        )
    return campaign


async def save(transaction: Transaction, campaign: Campaign, journey: Journey) -> Campaign:
    if journey == campaign.journey:
        return campaign
    await transaction.run(
        "UPDATE campaigns SET state = ?, revision = revision + 1 WHERE id = ?", _encoded(journey), campaign.id
    )
    return replace(campaign, revision=campaign.revision + 1, journey=journey)


async def _begin(transaction: Transaction, place: Place, gm: Person, dice: DiceSource) -> Campaign:
    journey = Journey().redrawn(dice)
    campaign_id = await transaction.insert(
        "INSERT INTO campaigns (server, channel, revision, state) VALUES (?, ?, 0, ?)",
        place.server,
        place.parent or place.channel,
        _encoded(journey),
    )
    await transaction.run("INSERT INTO campaign_gms VALUES (?, ?, ?)", campaign_id, gm.id, gm.name)
    return Campaign(campaign_id, 0, journey, {gm.id: gm.name})


def _encoded(journey: Journey) -> str:
    return json.dumps(
        {
            "now": journey.now,
            "rate": journey.rate and [str(journey.rate.mean), journey.rate.period],
            "hazard": str(journey.hazard),
            "seed": journey.seed.hex(),
            "encounters_met": journey.encounters_met,
        }
    )


def _decoded(text: str) -> Journey:
    state = json.loads(text)
    return Journey(
        now=state["now"],
        rate=state["rate"] and Rate(Fraction(state["rate"][0]), state["rate"][1]),
        hazard=Fraction(state["hazard"]),
        seed=bytes.fromhex(state["seed"]),
        encounters_met=state["encounters_met"],
    )
