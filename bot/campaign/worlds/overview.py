"""/world show."""

from bot.campaign.access import seen_by_anyone
from bot.campaign.clock.running import store as clocks
from bot.campaign.clock.running.catching_up import catch_up
from bot.campaign.clock.schedule import Happening
from bot.campaign.clock.units import DAY
from bot.campaign.clock.wording import day_name, duration, moment
from bot.campaign.store import Campaign
from bot.campaign.wording import happening_line
from bot.campaign.worlds.store import parties, world_of, worlds_here
from bot.context import Context
from bot.markdown import channel_link, escaped, shortened
from bot.reading.names import matching, name_key
from bot.reading.sizes import paced
from bot.render.charts import Lane, Lanes
from bot.render.text import as_many_as_fit, counted, fitting, lines, room_beside, some_of
from bot.reply import Reply

_EVENTS_SHOWN, _EVENTS_SEARCHED, _TICKS = 4, 50, 3


def names(campaign: Campaign, typed: str) -> list[str]:
    return matching(typed, worlds_here(campaign.visit))


def party_names(campaign: Campaign, typed: str) -> list[str]:
    return matching(typed, labelled(parties(world_of(campaign))))


async def show(ctx: Context, name: str | None) -> Reply:
    await catch_up_world(ctx, name)
    return await seen_by_anyone(ctx, _overview, name)


async def catch_up_world(ctx: Context, name: str | None = None) -> None:
    """Brings every running clock of a world up to the present, before the world is looked at or changed."""
    for party in await seen_by_anyone(ctx, _behind, name):
        await catch_up(ctx, party)


def _behind(campaign: Campaign, name: str | None) -> list[int]:
    if name is None and not campaign.world:
        return []
    every = clocks.clocks_of_world(campaign.visit.transaction, world_of(campaign, name).id)
    return [found.campaign for found in every if found.is_behind(campaign.visit.real_time)]


def _overview(campaign: Campaign, name: str | None) -> Reply:
    if name is None and not campaign.world:
        known = [escaped(each) for each in worlds_here(campaign.visit)]
        there = f"This server has {some_of(known, 8)}. Its GM can use `/world join` here." if known else None
        return Reply(
            lines("**This campaign is in no world**", there, "`/world create` makes one from it."),
            {"parties": []},
        )
    world = world_of(campaign, name)
    members = parties(world)
    head = f"**{escaped(world.name)}: {counted(len(members), 'party', 'parties')}**\nGM: {world.gm_names}."
    data = parties_data(members)
    if not members:
        return Reply(head, data)
    labels = labelled(members)
    earliest, sky = min(party.position.now for party in members), world.journey.sky
    events = world.schedule.firsts(earliest)[:_EVENTS_SHOWN]
    rows = [_row(party, label) for label, party in paced(labels.items())]
    shown = as_many_as_fit(rows, room_beside(head))
    coming = fitting((happening_line(each, sky) for each in events), room_beside(head, shown))
    text = lines(head, shown, "**World events that a party has yet to meet**" if coming else None, *coming)
    return Reply(text, data, charts=[_timeline(world, members, list(labels), events)])


def parties_data(members: list[Campaign]) -> dict[str, object]:
    return {"parties": [{"channel": each.channel, "now_minute": each.journey.now} for each in members]}


def labelled(members: list[Campaign]) -> dict[str, Campaign]:
    """By its name, or else by one that no other has."""
    found: dict[str, Campaign] = {}
    for place, party in enumerate(members, start=1):
        label = party.name or (f"Party {place}" if party.channel.isdigit() else party.channel)
        found[f"{label} ({place})" if name_key(label) in map(name_key, found) else label] = party
    return found


def _row(party: Campaign, label: str) -> str:
    """A party's own secrets are for its own GMs, whoever runs the world."""
    journey, state = party.journey, clocks.state_of(party)
    where = f" in {channel_link(party.channel)}" if label != party.channel else ""
    parts = [f"- **{escaped(label)}**{where}: {moment(journey.now, journey.sky)}"]
    if state not in (None, "paused"):
        parts[0] += f" ({state})"
    if party.viewer.is_gm:
        coming = [(journey.wait, "an encounter")] if journey.wait is not None else []
        if event := party.schedule.first(journey.now):
            coming.append((event.minute - journey.now, escaped(shortened(event.name, 30))))
        if journey.zone and journey.zone.name:
            parts.append(escaped(shortened(journey.zone.name, 30)))
        parts += [f"{what} in {duration(wait)}" for wait, what in sorted(coming)[:1]]
    secrets = [
        event
        for event in party.journal.last_of("event", _EVENTS_SEARCHED)
        if event.is_worlds and not event.is_public
    ]
    if secrets and not party.journal.find("notice", secrets[-1].number):
        parts.append(f"has passed {escaped(shortened(secrets[-1].text, 30))} (secret)")
    return "; ".join(parts)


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
