"""/world show."""

from bot.campaign.access import seen_by_anyone
from bot.campaign.clock.running import store as clocks
from bot.campaign.clock.schedule import first_of_each
from bot.campaign.clock.units import DAY
from bot.campaign.clock.wording import day_name, duration, moment
from bot.campaign.events.kind import Happening
from bot.campaign.store import Campaign
from bot.campaign.wording import happening_line
from bot.campaign.worlds.present import catch_up_world
from bot.campaign.worlds.store import parties, world_names, world_of
from bot.context import Context
from bot.markdown import channel_link, escaped, shortened
from bot.reading.names import matching
from bot.render.charts import Lane, Lanes
from bot.render.text import as_many_as_fit, counted, fitting, lines, room_beside, some_of
from bot.reply import Reply

_EVENTS_SHOWN, _TICKS = 4, 3


def names(campaign: Campaign, typed: str) -> list[str]:
    return matching(typed, world_names(campaign.visit))


async def show(ctx: Context, name: str | None) -> Reply:
    await catch_up_world(ctx, name)
    return await seen_by_anyone(ctx, _overview, name)


def _overview(campaign: Campaign, name: str | None) -> Reply:
    if name is None and not campaign.world:
        known = [escaped(each) for each in world_names(campaign.visit)]
        there = f"This server has {some_of(known, 8)}. Its GM can use `/world join` here." if known else None
        return Reply(
            lines("**This campaign is in no world**", there, "`/world create` makes one from it."),
            {"parties": []},
        )
    world = world_of(campaign, name)
    members, is_gm = parties(world), world.is_run_by_asker
    head = f"**{escaped(world.name)}: {counted(len(members), 'party', 'parties')}**\nGM: {world.gm_names}."
    data = parties_data(members)
    if not members:
        return Reply(head, data)
    labels = [_label(each, place) for place, each in enumerate(members, start=1)]
    earliest, sky = min(each.journey.now for each in members), world.journey.sky
    firsts = first_of_each(world.journey.fixtures.dated, earliest, sky)
    events = [each for each in firsts if each.is_public or is_gm][:_EVENTS_SHOWN]
    rows = [
        _row(each, label, is_gm=is_gm or each.is_run_by_asker)
        for each, label in zip(members, labels, strict=True)
    ]
    shown = as_many_as_fit(rows, room_beside(head))
    coming = fitting((happening_line(each, sky) for each in events), room_beside(head, shown))
    text = lines(
        head,
        shown,
        "**World events that a party has yet to meet**" if coming else None,
        *coming,
    )
    return Reply(text, data, charts=[_timeline(world, members, labels, events)])


def parties_data(members: list[Campaign]) -> dict[str, object]:
    return {"parties": [{"channel": each.channel, "now_minute": each.journey.now} for each in members]}


def _label(party: Campaign, place: int) -> str:
    return party.name or (f"Party {place}" if party.channel.isdigit() else party.channel)


def _row(party: Campaign, label: str, *, is_gm: bool) -> str:
    journey, clock = party.journey, clocks.clock_of(party)
    where = f" in {channel_link(party.channel)}" if label != party.channel else ""
    state = f" ({clock.state})" if clock and clock.state != "paused" else ""
    row = f"- **{escaped(label)}**{where}: {moment(journey.now, journey.sky)}{state}"
    if not is_gm:
        return row
    coming = [(journey.wait, "an encounter")] if journey.wait is not None else []
    if event := journey.next_known:
        coming.append((event.minute - journey.now, escaped(shortened(event.name, 30))))
    zone = [escaped(shortened(journey.zone.name, 30))] if journey.zone and journey.zone.name else []
    return "; ".join([row, *zone, *(f"{what} in {duration(wait)}" for wait, what in sorted(coming)[:1])])


def _timeline(world: Campaign, members: list[Campaign], labels: list[str], events: list[Happening]) -> Lanes:
    times = [each.journey.now for each in members]
    gap = max(times) - min(times)
    near = [each for each in events if each.minute <= max(times) + max(2 * gap, 14 * DAY)]
    first, last = min(times) // DAY, max([*times, *(each.minute for each in near)]) // DAY + 1
    days = range(first, last + 1, max(1, -(-(last - first) // _TICKS)))
    return Lanes(
        name="world",
        title=f"{world.name}: the parties are {duration(gap)} apart"
        if gap
        else f"{world.name}: {day_name(times[0] // DAY, world.journey.sky)}",
        x_label="Game time",
        y_label="",
        description="Where each party's clock stands, and the world's next events.",
        lanes=[
            *(Lane(label, minute / DAY) for label, minute in zip(labels, times, strict=True)),
            *(
                Lane(
                    each.name if each.is_public else f"(secret) {each.name}", each.minute / DAY, is_event=True
                )
                for each in near
            ),
        ],
        ticks={float(day): day_name(day, world.journey.sky) for day in days},
    )
