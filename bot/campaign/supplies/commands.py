"""What /supply does and says, and lighting a torch."""

import re
from dataclasses import replace
from fractions import Fraction

from bot.campaign.clock.journey import Journey
from bot.campaign.clock.units import HOUR, Rate
from bot.campaign.clock.wording import duration, moment, short_rate
from bot.campaign.encounters.rates import read_use
from bot.campaign.events.kind import EVENTS, GameEvent
from bot.campaign.store import Campaign
from bot.campaign.supplies.kind import LARGEST_SUPPLY, SUPPLIES, Supply
from bot.campaign.wording import undo_button
from bot.markdown import escaped, quoted
from bot.reading.names import closest, matching, read_name, unknown
from bot.reading.numbers import AMOUNT, read_amount, with_digits
from bot.render.pages import paged
from bot.render.text import figure, lines
from bot.reply import Refusal, Reply, write_line

_TORCH, _TORCH_MINUTES = "The torch burns out", HOUR


def names(campaign: Campaign, typed: str) -> list[str]:
    return matching(typed, campaign.things.names(SUPPLIES))


def set_supply(campaign: Campaign, name: str, amount: str, use: str | None) -> Reply:
    """A change of one that is there is play, and goes on at the quota."""
    journey, old = campaign.journey, campaign.things.find(SUPPLIES, name)
    if not old:
        others = campaign.things.names(SUPPLIES)
        if with_digits(amount).startswith(("+", "-")) and closest(name, others):
            raise unknown("supply", name, others, "/supply list")
        campaign.visit.quota.check(campaign.visit.transaction)
        old = Supply(read_name(name), Fraction(0), journey.now)
    supply = replace(old, amount=_amount(amount, old.left(journey.now)), since=journey.now)
    if use is not None:
        rate = read_use(use, journey.sky)
        supply = replace(supply, per_minute=rate.per_minute(journey.hours), period=rate.period)
    campaign.put(SUPPLIES, supply, action=f"a change of {supply.name}")
    told, lasts = None, supply.lasts(journey.now)
    if lasts is None:
        told = "Time does not use it up. To change that, add `use:1/day`."
    elif lasts:
        until = moment(journey.now + lasts, journey.sky)
        told = f"At {_rate(supply, journey)}, that lasts {duration(lasts)}, until {until}."
    text = lines(f"**{escaped(supply.name)}: {figure(float(supply.amount))}**", told)
    return Reply(text, supplies_data(campaign), buttons=[undo_button(campaign)])


def list_all(campaign: Campaign, page: int) -> Reply:
    rows = [f"- {line}" for line in supply_lines(campaign)]
    return paged(
        "supply list", "**Supplies**" if rows else "**No supplies**", rows, page, supplies_data(campaign)
    )


def remove(campaign: Campaign, name: str) -> Reply:
    thing = campaign.things.get(SUPPLIES, name)
    supply = thing.record
    campaign.remove(thing, f"removing {supply.name}")
    text = (
        f"**Removed {escaped(supply.name)}**\nThere were {figure(float(supply.left(campaign.journey.now)))}."
    )
    return Reply(text, supplies_data(campaign), buttons=[undo_button(campaign)])


def light_a_torch(campaign: Campaign) -> None:
    """It takes one from the party's torches, unless time is using those up already."""
    now, action = campaign.journey.now, "lighting a torch"
    if torches := campaign.things.find(SUPPLIES, "torches") or campaign.things.find(SUPPLIES, "torch"):
        left = torches.left(now)
        if not left or (left < 1 and not torches.per_minute):
            raise Refusal(
                "The party has no torches left.", write_line("supply set", name=torches.name, amount="+6")
            )
        if not torches.per_minute:
            campaign.put(SUPPLIES, replace(torches, amount=left - 1), action=action)
    campaign.put(
        EVENTS, GameEvent(_TORCH, now + _TORCH_MINUTES, is_public=True, is_minor=True), action=action
    )


def supply_lines(campaign: Campaign) -> list[str]:
    """Those that will run out soonest come first."""
    journey = campaign.journey
    supplies = sorted(
        campaign.things.records(SUPPLIES),
        key=lambda supply: (not supply.per_minute, supply.lasts(journey.now) or 0, supply.name),
    )
    return [_line(supply, journey) for supply in supplies]


def supplies_data(campaign: Campaign) -> dict[str, object]:
    now, supplies = campaign.journey.now, campaign.things.records(SUPPLIES)
    return {"supplies": [{"name": supply.name, "amount": float(supply.left(now))} for supply in supplies]}


def _line(supply: Supply, journey: Journey) -> str:
    left, lasts = supply.left(journey.now), supply.lasts(journey.now)
    if not left:
        return f"{escaped(supply.name)}: **none**"
    line = f"{escaped(supply.name)}: {figure(float(left), 1)}"
    if lasts:
        line += f", enough for {duration(lasts)} at {_rate(supply, journey)}"
    return f"{line} (**low**)" if supply.is_low(journey.now, journey.sky) else line


def _rate(supply: Supply, journey: Journey) -> str:
    return short_rate(Rate(supply.per_minute * journey.hours.minutes_in(supply.period), supply.period))


def _amount(typed: str, held: Fraction) -> Fraction:
    if not (match := re.fullmatch(rf"([-+]?) ?({AMOUNT})", with_digits(typed))):
        cause = f"I can't read {quoted(typed)} as an amount. Give a number, or a change such as `+4` or `-1`."
        raise Refusal(cause, option="amount")
    amount = read_amount(match[2])
    amount = {"": amount, "+": held + amount, "-": held - amount}[match[1]]
    if amount < 0:
        raise Refusal(f"That takes away more than the {figure(float(held))} that there are.", option="amount")
    if amount > LARGEST_SUPPLY:
        raise Refusal(f"A supply holds up to {LARGEST_SUPPLY:,}.", option="amount")
    return amount
