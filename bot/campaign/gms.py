"""Who runs a campaign or a world, and handing a campaign over."""

from bot.campaign.access import HAND_OVER_LINE, admitted, begun, existing
from bot.campaign.store import Campaign
from bot.context import Person
from bot.markdown import escaped
from bot.reply import Button, Refusal, Reply


def of_campaign(
    campaign: Campaign, add: Person | None, remove: Person | None, take_over: bool, hand_over: bool
) -> Reply:
    user, stamp = campaign.visit.user, campaign.visit.stamp
    if take_over and stamp:
        return _accept(existing(campaign), stamp)
    if hand_over:
        offered = Button(
            "Become the GM", "/campaign gm take_over:true", _offer(existing(admitted(campaign)), user.id)
        )
        text = (
            f"**{escaped(user.name)} is handing over this campaign**\nPress the button to take their place."
        )
        return Reply(text, {"gms": list(campaign.gms.values())}, buttons=[offered])
    reply = change(campaign, add, remove, take_over)
    if add or remove or take_over:
        return reply
    return Reply(
        f"{reply.text}\n-# If someone else should run this game, its GM can press Hand over.",
        reply.data,
        buttons=[Button("Hand over", HAND_OVER_LINE)],
    )


def change(campaign: Campaign, add: Person | None, remove: Person | None, take_over: bool) -> Reply:
    if add and add.is_bot:
        raise Refusal("A bot can't be a GM.")
    if not (add or remove or take_over):
        return Reply(f"**GM: {existing(campaign).gm_names}**", {"gms": list(campaign.gms.values())})
    user = campaign.visit.user
    campaign = begun(campaign if user.is_manager else admitted(campaign))
    chosen = campaign.gms | {each.id: each.name for each in (add, take_over and user) if each}
    if remove and chosen.pop(remove.id, None) is None:
        raise Refusal(f"{escaped(remove.name)} is not a GM here. The GM is {campaign.gm_names}.")
    return _now_run_by(campaign, chosen)


def _offer(campaign: Campaign, giver: str) -> str:
    """A stamp, which only a button can carry. It lapses when the campaign moves on."""
    return f"{campaign.stamp}.o{giver.replace(':', '.')}"


def _accept(campaign: Campaign, stamp: str) -> Reply:
    user = campaign.visit.user
    if not (giver := next((each for each in campaign.gms if _offer(campaign, each) == stamp), None)):
        raise Refusal("That offer has been taken, or the campaign has moved on.", "/campaign gm")
    return _now_run_by(
        campaign, {each: name for each, name in campaign.gms.items() if each != giver} | {user.id: user.name}
    )


def _now_run_by(campaign: Campaign, gms: dict[str, str]) -> Reply:
    campaign.set_gms(gms)
    return Reply(f"**GM now: {campaign.gm_names}**", {"gms": list(gms.values())})
