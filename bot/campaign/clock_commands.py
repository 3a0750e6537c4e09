"""What /clock does and says."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from bot.campaign import travel
from bot.campaign.gametime import duration, moment
from bot.campaign.journey import Journey
from bot.campaign.log_reply import encounter_data, encounter_line, encounters_csv
from bot.campaign.reading.moments import read_moment, read_span
from bot.campaign.store import Campaign, Encounter
from bot.campaign.travel import UNDESCRIBED, Trip
from bot.campaign.wording import SHOW_PLAYERS, daylight, outlook
from bot.markdown import escaped
from bot.reading.numbers import normalised
from bot.render.text import counted, fitting, lines
from bot.reply import Button, Refusal, Reply, write_line

_LIST_ROOM = 1600
_NOT_LOGGED = (
    "-# Storage here is full, so this is not added to the log. Delete something, then `/undelete erase:true`."
)


def show(campaign: Campaign) -> Reply:
    journey = campaign.journey
    note = (
        None if campaign.id else "-# No campaign here yet. Whoever first schedules or moves time is its GM."
    )
    return Reply(lines(f"**{moment(journey.now)}**", daylight(journey), note), {"now_minute": journey.now})


def advance(campaign: Campaign, by: str, through: bool) -> Callable[[Campaign], Reply]:
    trip = travel.plan_trip(campaign, _trip_length(by, campaign.journey), through=through)
    return partial(_travel, trip, through)


def _travel(trip: Trip, through: bool, campaign: Campaign) -> Reply:
    start, (minutes, _, met) = campaign.journey.now, trip
    travel.make_trip(campaign, trip)
    passed = campaign.journey.now - start
    left = minutes - passed
    reply = _whole_trip(campaign, passed, met) if through and met else _one_leg(campaign, passed, left, met)
    data = {
        "now_minute": start + passed,
        "remaining_minutes": left,
        "encounters": list(map(encounter_data, met)),
    }
    text = lines(reply.text, _NOT_LOGGED if met and campaign.is_cramped else None)
    return replace(reply, text=text, data=data, buttons=[*reply.buttons, *_buttons(campaign, can_undo=True)])


def set_time(campaign: Campaign, to: str) -> Reply:
    before = campaign.journey
    journey = replace(before, now=read_moment(to, before.now, before.calendar))
    campaign.save(journey, f"setting the clock to {moment(journey.now)}")
    gap = journey.now - before.now
    change = f"Skipped {duration(gap)}, with no encounters." if gap >= 0 else f"Turned back {duration(-gap)}."
    text = lines(f"**{moment(journey.now)}**", change, f"{outlook(journey)}.")
    if gap < 0 and any(met.minute > journey.now for met in campaign.logged(1)):
        text += "\n-# Encounters after this time stay in the log. `/clock undo` would take them back."
    return Reply(text, {"now_minute": journey.now}, buttons=_buttons(campaign, can_undo=gap != 0))


def undo(campaign: Campaign) -> Reply:
    step = campaign.undo()
    text = lines(
        f"**{moment(step.before.now)}**", f"Undid {escaped(step.action)}.", f"{outlook(step.before)}."
    )
    buttons = _buttons(campaign, can_undo=bool(campaign.history(1)))
    return Reply(text, {"now_minute": step.before.now}, buttons=buttons)


def _trip_length(by: str, journey: Journey) -> int:
    if normalised(by) not in ("next", "next encounter"):
        return read_span(by, journey.now, journey.calendar)
    if journey.wait is None:
        raise Refusal("No encounter is coming, so there is none to advance to.", "/encounter next rate:1/2")
    return journey.wait


def _buttons(campaign: Campaign, *, can_undo: bool) -> list[Button]:
    return [SHOW_PLAYERS, Button("Undo", "/clock undo", campaign.stamp)] if can_undo else [SHOW_PLAYERS]


def _reveal_button(campaign: Campaign, met: Sequence[Encounter]) -> list[Button]:
    label = "Reveal it" if len(met) == 1 else "Reveal them"
    return (
        []
        if met[0].text == UNDESCRIBED or campaign.is_cramped
        else [Button(label, "/campaign share reveal:true", campaign.stamp)]
    )


def _one_leg(campaign: Campaign, passed: int, left: int, met: Sequence[Encounter]) -> Reply:
    journey, buttons = campaign.journey, []
    if not met:
        progress = f"{duration(passed)} passed with no encounter. {daylight(journey)}"
        return Reply(lines(f"**{moment(journey.now)}**", progress, f"{outlook(journey)}."))
    head, progress = f"**Encounter! {moment(journey.now)}**", f"{duration(passed)} passed"
    if journey.calendar.is_night(journey.now):
        head += ", at night"
    if left:
        progress += f"; {duration(left)} of the trip is left"
        go_on = write_line("clock advance", by=duration(left))
        buttons.append(Button(f"Go on ({duration(left)})", go_on, campaign.stamp))
    what = None if met[0].text == UNDESCRIBED else escaped(met[0].text)
    text = lines(head, what, f"{progress}.", f"{outlook(journey)}.")
    return Reply(text, buttons=buttons + _reveal_button(campaign, met))


def _whole_trip(campaign: Campaign, passed: int, met: Sequence[Encounter]) -> Reply:
    shown = fitting(map(encounter_line, met), _LIST_ROOM)
    more = len(met) - len(shown)
    return Reply(
        lines(
            f"**{counted(len(met), 'encounter')}** in {duration(passed)}; it is now {moment(campaign.journey.now)}",
            *shown,
            f"-# And {more:,} more: the CSV has them all." if more else None,
            f"{outlook(campaign.journey)}.",
        ),
        files=[encounters_csv(met)] if more else (),
        buttons=_reveal_button(campaign, met),
    )
