"""What /clock does and says."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bot.campaign.clock import travel
from bot.campaign.clock.journey import Journey
from bot.campaign.clock.moments import lately_passed, read_moment
from bot.campaign.clock.travel import UNDESCRIBED, Trip
from bot.campaign.clock.undo import step_back
from bot.campaign.clock.units import DAY
from bot.campaign.clock.wording import duration, moment, plain_moment
from bot.campaign.encounters.log import encounter_data, encounter_line, encounters_csv, extras_lines
from bot.campaign.encounters.store import Encounter
from bot.campaign.events.kind import Happening
from bot.campaign.journal.revealing import at_hand, reveal_buttons, secrets_now
from bot.campaign.store import Campaign
from bot.campaign.weather.outdoors import daylight, present, scenery
from bot.campaign.wording import (
    SHOW_PLAYERS,
    ahead,
    clock_data,
    clock_state,
    event_lines,
    go_on_button,
    happening_data,
    happening_line,
    run_on_button,
    table_menu,
    undo_button,
)
from bot.markdown import escaped
from bot.render.text import counted, fitting, lines, listed, room_beside
from bot.reply import Question, Reply

_EVENTS_ROOM = 500
_NOT_LOGGED = (
    "-# Storage here is full, so this is not added to the log. Delete something, then `/undelete erase:true`."
)


def show(campaign: Campaign) -> Reply:
    journey = campaign.journey
    note = (
        None if campaign.id else "-# No campaign here yet. Whoever first schedules or moves time is its GM."
    )
    return Reply(
        lines(f"**{present(journey)}**", daylight(journey), scenery(journey), clock_state(campaign), note),
        clock_data(campaign),
    )


def advance(campaign: Campaign, by: str, through: bool) -> Callable[[Campaign], Reply]:
    trip = travel.plan_trip(campaign, travel.read_course(campaign, by), through=through)
    return partial(_travel, trip, through)


def set_time(campaign: Campaign, to: str) -> Callable[[Campaign], Reply]:
    journey = campaign.journey
    minute = read_moment(to, journey.now, journey.sky).minute
    if (lately := lately_passed(to, minute, journey.now, journey.sky)) is not None:
        dates = [plain_moment(each, journey.sky) for each in (lately, minute)]
        choices = {f"{way} to {date}": {"to": date} for way, date in zip(("Back", "On"), dates, strict=True)}
        raise Question(f"That was {duration(journey.now - lately)} ago. Which year do you mean?", choices)
    return partial(_skip, travel.plan_skip(journey, minute))


def undo(campaign: Campaign) -> Reply:
    action, journey = step_back(campaign), campaign.journey
    text = lines(
        f"**{present(journey)}**", f"Undid {escaped(action)}.", ahead(journey), clock_state(campaign)
    )
    again = [undo_button(campaign)] if campaign.history.latest(1) else []
    return Reply(
        text,
        clock_data(campaign),
        buttons=[*go_on_button(campaign), *run_on_button(campaign), SHOW_PLAYERS, *again],
    )


def _trip_data(trip: Trip, campaign: Campaign) -> dict[str, object]:
    return {
        **clock_data(campaign),
        "remaining_minutes": trip.left,
        "encounters": list(map(encounter_data, trip.met)),
        "events": list(map(happening_data, trip.events)),
    }


def _travel(trip: Trip, through: bool, campaign: Campaign) -> Reply:
    travel.make_trip(campaign, trip)
    reply = (
        _whole_trip(campaign.journey, trip)
        if through and (trip.met or trip.events)
        else _one_leg(campaign.journey, trip)
    )
    is_blank = any(each.text == UNDESCRIBED for each in trip.met)
    is_lost = bool(trip.met) and campaign.is_cramped
    # During a halt, the encounter that caused it is still at hand.
    met = trip.met or (at_hand(campaign) if campaign.journey.trips and not trip.events else [])
    can_reveal = not campaign.is_cramped and (met or (trip.events and secrets_now(campaign)))
    return replace(
        reply,
        text=lines(reply.text, clock_state(campaign), _NOT_LOGGED if is_lost else None),
        data=_trip_data(trip, campaign),
        buttons=[
            *go_on_button(campaign),
            *run_on_button(campaign),
            *(reveal_buttons(campaign, met) if can_reveal else ()),
            SHOW_PLAYERS,
            undo_button(campaign),
            *(table_menu(campaign, "Roll what it is") if is_blank else ()),
        ],
    )


def _skip(trip: Trip, campaign: Campaign) -> Reply:
    travel.make_skip(campaign, trip)
    journey, gap = campaign.journey, trip.end.now - trip.start
    change = f"Skipped {duration(gap)}, with no encounters." if gap >= 0 else f"Turned back {duration(-gap)}."
    text = lines(
        f"**{present(journey)}**",
        change + (" It passed:" if trip.events else ""),
        event_lines(trip.events, journey.sky, 900),
        ahead(journey),
        clock_state(campaign),
    )
    if gap < 0 and any(met.minute > journey.now for met in campaign.log.latest(1)):
        text += "\n-# Encounters after this time stay in the log. `/clock undo` would take them back."
    data = {**clock_data(campaign), "events": list(map(happening_data, trip.events))}
    return Reply(text, data, buttons=[SHOW_PLAYERS, undo_button(campaign)] if gap else [SHOW_PLAYERS])


def _one_leg(journey: Journey, trip: Trip) -> Reply:
    progress = f"{duration(journey.now - trip.start)} passed"
    if not (trip.met or trip.events):
        progress += " with no encounter"
    if journey.trips:
        progress += f"; {duration(journey.trips[-1].left)} of the trip is left"
    new_day = scenery(journey) if trip.start // DAY != journey.now // DAY else None
    if trip.met:
        (met,), is_night = trip.met, journey.sky.is_night(journey.now) and not journey.is_underground
        head = f"**Encounter! {moment(journey.now, journey.sky)}**{', at night' if is_night else ''}"
        what = lines(
            "You decide what it is, or roll on a table below."
            if met.text == UNDESCRIBED
            else escaped(met.text),
            extras_lines(met),
        )
        return Reply(
            lines(
                head,
                what,
                event_lines(trip.events, journey.sky, _EVENTS_ROOM),
                f"{progress}.",
                new_day,
                ahead(journey),
            )
        )
    head, others = f"**{present(journey)}**", trip.events[1:]
    if trip.events:
        first = trip.events[0]
        head = f"**{escaped(first.name)}: {moment(journey.now, journey.sky)}**{'' if first.is_public else ' (secret)'}"
    return Reply(
        lines(
            head,
            event_lines(others, journey.sky, _EVENTS_ROOM),
            f"{progress}. {daylight(journey)}",
            new_day,
            ahead(journey),
        )
    )


def _whole_trip(journey: Journey, trip: Trip) -> Reply:
    kinds = [
        counted(len(each), noun) for each, noun in ((trip.met, "encounter"), (trip.events, "event")) if each
    ]
    head = f"**{listed(kinds)}** in {duration(journey.now - trip.start)}; it is now {moment(journey.now, journey.sky)}"
    everything: list[Encounter | Happening] = [*trip.met, *trip.events]
    ordered, tail = sorted(everything, key=lambda each: each.minute), ahead(journey)

    def rows(*, has_extras: bool) -> list[str]:
        every = (
            happening_line(each, journey.sky)
            if isinstance(each, Happening)
            else encounter_line(each, journey.sky, has_extras=has_extras)
            for each in ordered
        )
        return fitting(every, room_beside(head, tail, _NOT_LOGGED))

    if len(shown := rows(has_extras=True)) == len(ordered):
        return Reply(lines(head, *shown, tail))
    more = len(ordered) - len(shown := rows(has_extras=False))
    note = (
        f"-# And {more:,} more: the CSV has them all."
        if more
        else "-# The CSV has what was rolled with each."
    )
    return Reply(lines(head, *shown, note, tail), files=[encounters_csv(trip.met, journey.sky, trip.events)])
