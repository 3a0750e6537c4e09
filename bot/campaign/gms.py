"""Who runs a campaign or a world, and handing a campaign over."""

from bot.campaign.access import HAND_OVER_LINE, admitted, begun_for, existing
from bot.campaign.store import Campaign
from bot.campaign.worlds.store import parties
from bot.context import Person
from bot.markdown import escaped
from bot.render.text import lines
from bot.reply import Button, Refusal, Reply


def of_campaign(
    campaign: Campaign, add: Person | None, remove: Person | None, take_over: bool, hand_over: bool
) -> Reply:
    user, stamp = campaign.visit.user, campaign.visit.stamp
    if take_over and stamp:
        return _accept(existing(campaign), stamp)
    if hand_over:
        offer = Button(
            "Become the GM", "/campaign gm take_over:true", _offer(existing(admitted(campaign)), user.id)
        )
        text = (
            f"**{escaped(user.name)} is handing over this campaign**\nPress the button to take their place."
        )
        return Reply(text, _data(campaign), buttons=[offer])
    if add or remove or take_over:
        return begun_for(campaign if user.is_manager else admitted(campaign), _change, add, remove, take_over)
    text = f"**GM: {existing(campaign).gm_names}**\n-# If someone else should run this, its GM can press Hand over."
    return Reply(text, _data(campaign), buttons=[Button("Hand over", HAND_OVER_LINE)])


def change(campaign: Campaign, add: Person | None, remove: Person | None, take_over: bool) -> None:
    if add and add.is_bot:
        raise Refusal("A bot can't be a GM.", option="add")
    chosen = campaign.gms | {
        person.id: person.name for person in (add, take_over and campaign.visit.user) if person
    }
    if remove and chosen.pop(remove.id, None) is None:
        raise Refusal(
            f"{escaped(remove.name)} is not a GM here. The GM is {campaign.gm_names}.", option="remove"
        )
    campaign.set_gms(chosen)


def _change(campaign: Campaign, add: Person | None, remove: Person | None, take_over: bool) -> Reply:
    change(campaign, add, remove, take_over)
    note = _out_of_world(campaign.world, remove) if remove and campaign.world else None
    return Reply(lines(f"**GM now: {campaign.gm_names}**", note), _data(campaign))


def _out_of_world(world: Campaign, removed: Person) -> str | None:
    """Made a player by another GM of the world, they stop running that too, unless they have another party."""
    if removed.id not in world.gms:
        return None
    name, user = escaped(removed.name), world.visit.user
    is_by_a_peer = user.id != removed.id and (world.is_run_by_asker or user.is_manager) and len(world.gms) > 1
    if is_by_a_peer and not any(removed.id in party.gms for party in parties(world)):
        change(world, None, removed, take_over=False)
        return f"{name} no longer runs {escaped(world.name)} either. `/world gm add:` would change that."
    return f"{name} still runs {escaped(world.name)}, and reads its secrets, but none of this party's."


def _offer(campaign: Campaign, giver: str) -> str:
    """A stamp, which only a button can carry. It lapses when it is taken, or the campaign moves on."""
    return f"{campaign.stamp}.o{giver.replace(':', '.')}"


def _accept(campaign: Campaign, stamp: str) -> Reply:
    user = campaign.visit.user
    if not (giver := next((gm for gm in campaign.gms if _offer(campaign, gm) == stamp), None)):
        raise Refusal("That offer has been taken, or the campaign has moved on.", "/campaign gm")
    campaign.set_gms({gm: name for gm, name in campaign.gms.items() if gm != giver} | {user.id: user.name})
    return Reply(f"**GM now: {campaign.gm_names}**", _data(campaign))


def _data(campaign: Campaign) -> dict[str, object]:
    return {"gms": list(campaign.gms.values())}
