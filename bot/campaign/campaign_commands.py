"""What /campaign does and says."""

from dataclasses import replace

from bot.campaign import archive, store
from bot.campaign.access import admitted, as_anyone, begun
from bot.campaign.gametime import duration, moment, time_of_day
from bot.campaign.journey import Journey
from bot.campaign.log_reply import encounter_line
from bot.campaign.reading.durations import read_duration
from bot.campaign.reading.moments import read_time_of_day
from bot.campaign.store import Campaign
from bot.campaign.units import Calendar
from bot.campaign.wording import SHOW_PLAYERS, advance_button, daylight, outlook, outlook_data, rates_in_words
from bot.context import Context, Person, Place
from bot.markdown import escaped, shortened
from bot.reading.uploads import Upload
from bot.render.text import counted, fitting, lines
from bot.reply import Button, Refusal, Reply

_REMINDER_LENGTH = 200
_REVEAL_ROOM = 1800


async def status(campaign: Campaign, user: Person) -> Reply:
    journey, zone = campaign.journey, campaign.journey.zone
    if not campaign.id:
        text = "**No campaign here yet**\nBegin one with `/zone enter name:road`, and you will be its GM."
        return Reply(text, {"now_minute": journey.now})
    told = [f"**{moment(journey.now)}**", f"{daylight(journey)} GM: {campaign.gm_names}."]
    if user.id not in campaign.gms:
        return Reply(lines(*told), {"now_minute": journey.now})
    if zone and zone.name:
        told.append(f"Zone: {escaped(zone.name)}; table: {escaped(zone.table or 'none')}.")
    last = [
        f"Last encounter, {moment(met.minute)}: {escaped(shortened(met.text, _REMINDER_LENGTH))}"
        for met in await campaign.logged(1)
    ]
    return Reply(
        lines(*told, rates_in_words(journey), *last, f"{outlook(journey)}."),
        {"now_minute": journey.now, "zone": (zone and zone.name) or None, **outlook_data(journey)},
        buttons=[*advance_button(campaign), SHOW_PLAYERS],
    )


async def share(campaign: Campaign, reveal: bool) -> Reply:
    now, steps = campaign.journey.now, await campaign.history(1)
    just_met = sum(campaign.journey.encounters_met - step.before.encounters_met for step in steps)
    told = [
        escaped(met.text) if met.minute == now else encounter_line(met)
        for met in (await campaign.logged(max(1, just_met)) if reveal else [])
        if just_met or met.minute == now
    ]
    if reveal and not told:
        raise Refusal("Nothing has just turned up, so there is nothing to reveal.")
    shown = fitting(told, _REVEAL_ROOM)
    more = "…" if len(shown) < len(told) else None
    passed = "".join(f"{duration(now - step.before.now)} passed. " for step in steps if step.before.now < now)
    text = lines(f"**{moment(now)}**", passed + daylight(campaign.journey), *shown, more)
    return Reply(text, {"now_minute": now})


async def start(ctx: Context, found: Campaign) -> Reply:
    if found.id and found.channel == ctx.place.channel:
        cause = f"There is a campaign here already, run by {found.gm_names}. Start another in a thread."
        raise Refusal(cause, "/campaign status")
    journey = Journey().redrawn(ctx.dice)
    campaign = await store.begin(found.transaction, ctx, ctx.place.channel, journey)
    own = " This thread now keeps its own clock." if ctx.place.parent else ""
    text = f"**A new campaign: {moment(journey.now)}**\nGM: {campaign.gm_names}.{own}"
    return Reply(text, {"now_minute": journey.now})


async def gms(
    ctx: Context, campaign: Campaign, add: Person | None, remove: Person | None, take_over: bool
) -> Reply:
    if add and add.is_bot:
        raise Refusal("A bot can't be a GM.")
    if not (add or remove or take_over):
        return Reply(f"**GM: {_existing(campaign).gm_names}**", {"gms": list(campaign.gms.values())})
    campaign = await begun(ctx, campaign if ctx.user.is_manager else admitted(ctx, campaign))
    chosen = campaign.gms | {each.id: each.name for each in (add, take_over and ctx.user) if each}
    if remove and chosen.pop(remove.id, None) is None:
        raise Refusal(f"{escaped(remove.name)} is not a GM here. The GM is {campaign.gm_names}.")
    await campaign.set_gms(chosen)
    return Reply(f"**GM now: {campaign.gm_names}**", {"gms": list(chosen.values())})


async def settings(campaign: Campaign, dawn: str | None, dusk: str | None, watch: str | None) -> Reply:
    old = campaign.journey.calendar
    new = Calendar(
        read_time_of_day(dawn, old) if dawn else old.dawn,
        read_time_of_day(dusk, old) if dusk else old.dusk,
        read_duration(watch, old) if watch else old.watch,
    )
    words = f"dawn {time_of_day(new.dawn)}, dusk {time_of_day(new.dusk)}, a watch of {duration(new.watch)}"
    if not new.is_sound:
        raise Refusal(f"Dawn must come before dusk, and a watch last 10m to 1d. That is {words}.")
    await campaign.save(replace(campaign.journey, calendar=new), "a change of settings")
    data = {"dawn_minute": new.dawn, "dusk_minute": new.dusk, "watch_minutes": new.watch}
    return Reply(f"**Settings: {words}**\n{outlook(campaign.journey)}.", data)


async def export(campaign: Campaign) -> Reply:
    file = await archive.export(_existing(campaign))
    warning = "It holds what is coming, so keep it from the players. `/campaign import` reads it."
    return Reply(f"**The campaign at {moment(campaign.journey.now)}**\n{warning}", files=[file])


async def import_file(ctx: Context, file: Upload, replaces: bool) -> Reply:
    read = await ctx.workers.run(archive.read_archive, await file.read(archive.MOST_ARCHIVE_MEGABYTES))
    async with as_anyone(ctx) as old:
        if not (await archive.is_blank(admitted(ctx, old)) or replaces):
            there = f"There is a campaign here already, at {moment(old.journey.now)}."
            raise Refusal(f"{there} To replace it, add `replace:true`.")
        copies = [await archive.export(old)] if old.id and replaces else []
        await old.delete()
        campaign = await store.begin(old.transaction, ctx, old.channel, read.journey)
        await campaign.set_gms(old.gms or campaign.gms)
        await archive.fill(campaign, read)
    parts = (("zone", read.zones), ("table", read.tables), ("encounter", read.encounters))
    text = lines(
        f"**Imported: {moment(read.journey.now)}**",
        ", ".join(counted(len(each), noun) for noun, each in parts) + ".",
        f"{outlook(read.journey)}.",
        "-# The campaign that it replaced is attached." if copies else None,
    )
    return Reply(text, {"now_minute": read.journey.now}, files=copies)


async def delete(campaign: Campaign, place: Place, confirm: bool) -> Reply:
    _existing(campaign)
    if confirm:
        await campaign.delete()
        return Reply("**The campaign is deleted**", {"deleted": True})
    shared = " This thread shares it with its channel." if campaign.channel != place.channel else ""
    return Reply(
        f"**Delete the campaign at {moment(campaign.journey.now)}?**\n"
        f"Its zones, tables and log go too, and it can't be undone.{shared} To go on, use `confirm:true`.",
        {"deleted": False},
        buttons=[
            Button("Export first", "/campaign export"),
            Button("Delete for good", "/campaign delete confirm:true", campaign.stamp),
        ],
    )


def _existing(campaign: Campaign) -> Campaign:
    if not campaign.id:
        raise Refusal("There is no campaign here yet.", "/campaign start")
    return campaign
