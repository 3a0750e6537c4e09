"""What /supply does and says."""

import re
from dataclasses import replace
from fractions import Fraction

from bot.campaign.clock.journey import Journey
from bot.campaign.clock.units import Rate
from bot.campaign.clock.wording import duration, moment, short_rate
from bot.campaign.encounters.rates import read_use
from bot.campaign.events.kind import LARGEST_SUPPLY, Supply
from bot.campaign.store import Campaign
from bot.campaign.wording import undo_button
from bot.markdown import escaped, quoted
from bot.reading.names import closest, matching, name_key, read_name, unknown
from bot.reading.numbers import AMOUNT, read_amount, with_digits
from bot.render.pages import paged
from bot.render.text import figure, lines
from bot.reply import Refusal, Reply


def names(campaign: Campaign, typed: str) -> list[str]:
    return matching(typed, [each.name for each in campaign.journey.fixtures.supplies.values()])


def set_supply(campaign: Campaign, name: str, amount: str, use: str | None) -> Reply:
    journey, key = campaign.journey, name_key(name)
    others = [each.name for each in journey.fixtures.supplies.values()]
    if (
        key not in journey.fixtures.supplies
        and with_digits(amount).startswith(("+", "-"))
        and closest(name, others)
    ):
        raise unknown("supply", name, others, "/supply list")
    old = journey.fixtures.supplies.get(key) or Supply(read_name(name), Fraction(0), journey.now)
    supply = replace(old, amount=_amount(amount, old.left(journey.now)), since=journey.now)
    if use is not None:
        rate = read_use(use, journey.sky)
        supply = replace(supply, per_minute=rate.per_minute(journey.calendar), period=rate.period)
    campaign.save(
        replace(journey, fixtures=journey.fixtures.with_supply(key, supply)), f"a change of {supply.name}"
    )
    told, lasts = None, supply.lasts(journey.now)
    if lasts is None:
        told = "Time does not use it up. To change that, add `use:1/day`."
    elif lasts:
        until = moment(journey.now + lasts, journey.sky)
        told = f"At {_rate(supply, journey)}, that lasts {duration(lasts)}, until {until}."
    text = lines(f"**{escaped(supply.name)}: {figure(float(supply.amount))}**", told)
    return Reply(text, supplies_data(campaign.journey), buttons=[undo_button(campaign)])


def list_all(campaign: Campaign, page: int) -> Reply:
    journey = campaign.journey
    rows = [f"- {supply_line(each, journey)}" for each in soonest_out(journey)]
    return paged(
        "supply list", "**Supplies**" if rows else "**No supplies**", rows, page, supplies_data(journey)
    )


def remove(campaign: Campaign, name: str) -> Reply:
    journey, supplies = campaign.journey, campaign.journey.fixtures.supplies
    if not (supply := supplies.get(name_key(name))):
        raise unknown("supply", name, [each.name for each in supplies.values()], "/supply list")
    campaign.save(
        replace(journey, fixtures=journey.fixtures.with_supply(name_key(name), None)),
        f"removing {supply.name}",
    )
    text = f"**Removed {escaped(supply.name)}**\nThere were {figure(float(supply.left(journey.now)))}."
    return Reply(text, supplies_data(campaign.journey), buttons=[undo_button(campaign)])


def soonest_out(journey: Journey) -> list[Supply]:
    return sorted(
        journey.fixtures.supplies.values(),
        key=lambda each: (not each.per_minute, each.lasts(journey.now) or 0, each.name),
    )


def supply_line(supply: Supply, journey: Journey) -> str:
    left, lasts = supply.left(journey.now), supply.lasts(journey.now)
    if not left:
        return f"{escaped(supply.name)}: **none**"
    line = f"{escaped(supply.name)}: {figure(float(left), 1)}"
    if lasts:
        line += f", enough for {duration(lasts)} at {_rate(supply, journey)}"
    return f"{line} (**low**)" if supply.is_low(journey.now, journey.sky) else line


def supplies_data(journey: Journey) -> dict[str, object]:
    supplies = sorted(journey.fixtures.supplies.items())
    return {
        "supplies": [{"name": each.name, "amount": float(each.left(journey.now))} for _, each in supplies]
    }


def _rate(supply: Supply, journey: Journey) -> str:
    return short_rate(Rate(supply.per_minute * journey.calendar.minutes_in(supply.period), supply.period))


def _amount(typed: str, held: Fraction) -> Fraction:
    if not (match := re.fullmatch(rf"([-+]?) ?({AMOUNT})", with_digits(typed))):
        raise Refusal(
            f"I can't read {quoted(typed)} as an amount. Give a number, or a change such as `+4` or `-1`."
        )
    amount = read_amount(match[2])
    amount = {"": amount, "+": held + amount, "-": held - amount}[match[1]]
    if amount < 0:
        raise Refusal(f"That takes away more than the {figure(float(held))} that there are.")
    if amount > LARGEST_SUPPLY:
        raise Refusal(f"A supply holds up to {LARGEST_SUPPLY:,}.")
    return amount
