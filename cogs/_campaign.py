"""What the campaign families share: GM access, and the wording of what comes next."""

from bot.context import Context
from bot.features.campaign import store
from bot.features.campaign.journey import Journey
from bot.features.campaign.store import Campaign
from bot.render.gametime import duration, moment
from bot.storage.database import Transaction


async def as_gm(ctx: Context, transaction: Transaction) -> Campaign:
    return await store.open_as_gm(transaction, ctx.place, ctx.user, ctx.dice, ctx.stamp)


def outlook(journey: Journey) -> str:
    if journey.rate is None:
        return "No encounters are scheduled: set a rate with `/encounter next rate:1/2`"
    if (wait := journey.wait) is None:
        return "No encounter is coming: this place is safe"
    when = f"in {duration(wait)}" if wait else "right now"
    return f"Next encounter {when}: {moment(journey.now + wait)}"
