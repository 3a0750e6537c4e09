"""/screen: one message from which a GM runs an evening."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from bot.campaign.access import prepared_as_gm, seen_as_gm
from bot.campaign.clock import travel
from bot.campaign.clock.journey import Journey
from bot.campaign.clock.running.commands import Posting, start
from bot.campaign.clock.running.store import clock_of, state_of
from bot.campaign.clock.travel import Trip
from bot.campaign.clock.undo import step_back
from bot.campaign.clock.wording import duration, moment
from bot.campaign.encounters.log import extras_lines
from bot.campaign.encounters.store import Encounter
from bot.campaign.journal.revealing import at_hand, reveal_buttons, secrets_now
from bot.campaign.store import Campaign
from bot.campaign.supplies.commands import light_a_torch, supplies_data, supply_lines
from bot.campaign.supplies.kind import SUPPLIES
from bot.campaign.weather.outdoors import daylight, present, scenery
from bot.campaign.wording import clock_data, clock_state, event_lines, outlook_data
from bot.campaign.zones.commands import move_to
from bot.campaign.zones.kind import ZONES
from bot.context import Context
from bot.markdown import escaped, shortened
from bot.render.text import fitting, lines, room_beside
from bot.reply import MOST_MENU_ENTRIES, Button, Refusal, Reply, write_line
from bot.storage.stamps import StaleButton, stamp_of

Action = Literal["turn", "hour", "watch", "dawn", "onward", "torch", "undo", "run"]

_SPANS: dict[Action, tuple[str, str]] = {
    "turn": ("Turn", "1 turn"),
    "hour": ("Hour", "1h"),
    "watch": ("Watch", "1 watch"),
    "dawn": ("Until dawn", "until dawn"),
}
_MOST_LISTED, _MOST_MENUS = 4, 3
_LONGEST_ENCOUNTER = 300
_STALE = "That press did nothing: the campaign had moved on. This is up to date."


async def operate(ctx: Context, action: Action | None, zone: str | None) -> Reply:
    if action and zone:
        raise Refusal("Give an `action` or a `zone`, not both.")
    if not (action or zone):
        return await seen_as_gm(ctx, _drawn, None)
    try:
        return await prepared_as_gm(ctx, partial(_plan, action, zone, Posting.of(ctx)), past_quota=True)
    except StaleButton:
        return await seen_as_gm(replace(ctx, stamp=""), _drawn, _STALE)


def _plan(
    action: Action | None, zone: str | None, posting: Posting, campaign: Campaign
) -> Callable[[Campaign], Reply]:
    if action is None:
        return partial(_enter, zone or "")
    if action == "run":
        return partial(_run_on, posting)
    if action in ("torch", "undo"):
        return _light_a_torch if action == "torch" else _undo
    by = "onward" if campaign.journey.trips else "next"
    if action in _SPANS:
        _, by = _SPANS[action]
    return partial(_travel, travel.plan_trip(campaign, travel.read_course(campaign, by), through=False))


def _travel(trip: Trip, campaign: Campaign) -> Reply:
    trip = travel.make_trip(campaign, trip)
    news = lines(
        f"{duration(trip.end.now - trip.start)} passed.", event_lines(trip.events, trip.end.sky, 300)
    )
    return _drawn(campaign, news, trip.met)


def _enter(zone: str, campaign: Campaign) -> Reply:
    return _drawn(campaign, f"Entered {escaped(move_to(campaign, zone).name)}.")


def _run_on(posting: Posting, campaign: Campaign) -> Reply:
    if not (clock := clock_of(campaign)):
        raise Refusal("The clock has never run, so it has no pace.", "/clock run game:1d real:1d")
    start(campaign, clock.pace, posting)
    return _drawn(campaign, None)


def _undo(campaign: Campaign) -> Reply:
    return _drawn(campaign, f"Undid {step_back(campaign)}.")


def _light_a_torch(campaign: Campaign) -> Reply:
    light_a_torch(campaign)
    return _drawn(campaign, "Lit a torch.")


def _drawn(campaign: Campaign, news: str | None, just_met: list[Encounter] | None = None) -> Reply:
    journey, zone = campaign.journey, campaign.journey.zone
    met, secrets = just_met or at_hand(campaign), secrets_now(campaign)
    place = daylight(journey)
    if not zone:
        place = f"No zone yet: pick one below. {place}"
    elif zone.name:
        place = f"Zone: {escaped(zone.name)}. {place}"
    head = lines(
        f"**{present(journey)}**",
        place,
        scenery(journey, with_weather=True),
        clock_state(campaign),
        news or lines(*(f"**{escaped(event.text)}** (secret) has come." for event in secrets[:3])),
        _encounter(met[-1], journey) if met else None,
    )
    rows = [*_section("Next", _next(campaign)), *_section("Burning down", _burning(campaign))]
    text = lines(head, *fitting(rows, room_beside(head)))
    data = {
        **clock_data(campaign),
        "zone": (zone and zone.name) or None,
        **outlook_data(journey),
        **supplies_data(campaign),
    }
    reveals = reveal_buttons(campaign, met, secrets, row=2)
    menus = _MOST_MENUS - 1 if reveals else _MOST_MENUS  # a message has five rows
    return Reply(text, data, buttons=[*_buttons(campaign, met), *reveals, *_zone_menu(campaign, menus)])


def _encounter(met: Encounter, journey: Journey) -> str:
    what = escaped(shortened(met.text, _LONGEST_ENCOUNTER))
    if met.minute == journey.now:
        return lines(f"**Encounter!** {what}", extras_lines(met))
    return f"Last encounter, {duration(abs(journey.now - met.minute))} ago: {what}"


def _section(title: str, rows: list[str]) -> list[str]:
    more = [f"-# And {len(rows) - _MOST_LISTED} more."] if len(rows) > _MOST_LISTED else []
    return [f"**{title}**", *(f"- {row}" for row in rows[:_MOST_LISTED]), *more] if rows else []


def _next(campaign: Campaign) -> list[str]:
    """The next encounter is always among them."""
    journey = campaign.journey
    firsts = campaign.schedule.firsts(journey.now)
    events = [event for event in firsts if not event.is_minor and event.kind != SUPPLIES.noun][
        : _MOST_LISTED - 1
    ]
    coming = [
        (event.minute, escaped(event.name) + ("" if event.is_public else " (secret)")) for event in events
    ]
    if journey.wait is not None:
        coming.append((journey.now + journey.wait, "An encounter"))
    return [
        f"{what} in {duration(due - journey.now)}: {moment(due, journey.sky)}" for due, what in sorted(coming)
    ]


def _burning(campaign: Campaign) -> list[str]:
    now = campaign.journey.now
    timers = [event for event in campaign.schedule.firsts(now) if event.is_minor]
    return [*(f"A lit torch: {duration(timer.minute - now)}" for timer in timers), *supply_lines(campaign)]


def _buttons(campaign: Campaign, met: list[Encounter]) -> list[Button]:
    """The buttons that are always there, each under the same thumb."""

    def button(label: str, action: Action, stamp: str, row: int) -> Button:
        return Button(label, write_line("screen", action=action), stamp, in_place=True, row=row)

    trips, clock = campaign.journey.trips, _lasting_stamp(campaign)
    buttons = [button(label, action, clock, 0) for action, (label, _) in _SPANS.items()]
    if state_of(campaign) in ("waiting", "held"):
        buttons.append(button("Run on", "run", clock, 0))
    else:
        buttons.append(
            button(f"Go on ({duration(trips[-1].left)})" if trips else "Go on", "onward", clock, 0)
        )
    buttons += [
        button("Light a torch", "torch", campaign.version, 1),
        button("Undo", "undo", campaign.version, 1),
    ]
    if met:
        line = "/journal add outcome:true public:true"
        buttons.append(Button("How it ended", line, stamp_of(met[-1].as_revealed), row=1))
    return buttons


def _lasting_stamp(campaign: Campaign) -> str:
    """Time that passes by itself must not make the screen stale."""
    clock = clock_of(campaign)
    return campaign.stamp if clock and clock.is_running else campaign.clock_stamp


def _zone_menu(campaign: Campaign, menus: int) -> list[Button]:
    stamp, names = _lasting_stamp(campaign), campaign.things.names(ZONES)[: menus * MOST_MENU_ENTRIES]
    return [
        Button(name, write_line("screen", zone=name), stamp, in_place=True, menu="Enter a zone")
        for name in names
    ]
