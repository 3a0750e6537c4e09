"""/screen: one message from which a GM runs an evening."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from bot.campaign.access import StaleButton, prepared_as_gm, seen_as_gm
from bot.campaign.clock import travel
from bot.campaign.clock.journey import Journey
from bot.campaign.clock.running.commands import Occasion, start
from bot.campaign.clock.running.store import clock_of
from bot.campaign.clock.schedule import first_of_each
from bot.campaign.clock.travel import Trip
from bot.campaign.clock.undo import step_back
from bot.campaign.clock.units import HOUR
from bot.campaign.clock.wording import duration, moment
from bot.campaign.encounters.log import extras_lines
from bot.campaign.encounters.store import Encounter
from bot.campaign.events.kind import GameEvent
from bot.campaign.journal.revealing import REVEAL_LINE, REWORD_LINE, at_hand, secrets_now
from bot.campaign.store import Campaign
from bot.campaign.supplies.commands import soonest_out, supplies_data, supply_line
from bot.campaign.weather.outdoors import daylight, present, scenery
from bot.campaign.wording import clock_data, clock_state, event_lines, outlook_data
from bot.campaign.zones.commands import move_to
from bot.context import Context
from bot.markdown import escaped, shortened
from bot.render.text import fitting, lines, room_beside
from bot.reply import MOST_MENU_ENTRIES, Button, Refusal, Reply, write_line

Action = Literal["turn", "hour", "watch", "dawn", "onward", "torch", "undo", "run"]

_SPANS: dict[Action, tuple[str, str]] = {
    "turn": ("Turn", "1 turn"),
    "hour": ("Hour", "1h"),
    "watch": ("Watch", "1 watch"),
    "dawn": ("Until dawn", "until dawn"),
}
_TORCH, _TORCH_MINUTES, _TORCH_SUPPLIES = "The torch burns out", HOUR, ("torches", "torch")
_MOST_LISTED, _MOST_MENUS = 4, 3
_LONGEST_ENCOUNTER = 300
_STALE = "That press did nothing: the campaign had moved on. This is up to date."


async def operate(ctx: Context, action: Action | None, zone: str | None) -> Reply:
    if action and zone:
        raise Refusal("Give an `action` or a `zone`, not both.")
    if not (action or zone):
        return await seen_as_gm(ctx, _drawn, None)
    try:
        return await prepared_as_gm(ctx, partial(_plan, action, zone, Occasion.of(ctx)), past_quota=True)
    except StaleButton:
        return await seen_as_gm(replace(ctx, stamp=""), _drawn, _STALE)


def _plan(
    action: Action | None, zone: str | None, occasion: Occasion, campaign: Campaign
) -> Callable[[Campaign], Reply]:
    if action is None:
        return partial(_enter, zone or "")
    if action == "run":
        return partial(_run_on, occasion)
    if action in ("torch", "undo"):
        return _light_a_torch if action == "torch" else _undo
    by = _SPANS[action][1] if action in _SPANS else "onward" if campaign.journey.trips else "next"
    return partial(_travel, travel.plan_trip(campaign, travel.read_course(campaign, by), through=False))


def _travel(trip: Trip, campaign: Campaign) -> Reply:
    travel.make_trip(campaign, trip)
    news = lines(
        f"{duration(trip.end.now - trip.start)} passed.", event_lines(trip.events, trip.end.sky, 300)
    )
    return _drawn(campaign, news, trip.met)


def _enter(zone: str, campaign: Campaign) -> Reply:
    return _drawn(campaign, f"Entered {escaped(move_to(campaign, zone).name)}.")


def _run_on(occasion: Occasion, campaign: Campaign) -> Reply:
    if not (clock := clock_of(campaign)):
        raise Refusal("The clock has never run, so it has no pace.", "/clock run game:1d real:1d")
    start(campaign, clock.pace, occasion)
    return _drawn(campaign, None)


def _undo(campaign: Campaign) -> Reply:
    return _drawn(campaign, f"Undid {escaped(step_back(campaign))}.")


def _light_a_torch(campaign: Campaign) -> Reply:
    """It takes one from the party's torches, unless time is using those up already."""
    journey = campaign.journey
    timer = GameEvent(_TORCH, journey.now + _TORCH_MINUTES, is_public=True, is_minor=True)
    fixtures = journey.fixtures.with_events([timer], journey.now, journey.sky)
    key = next((key for key in _TORCH_SUPPLIES if key in fixtures.supplies), "")
    if supply := fixtures.supplies.get(key):
        if not (left := supply.left(journey.now)) or (left < 1 and not supply.per_minute):
            raise Refusal("The party has no torches left.", write_line("supply set", name=key, amount="+6"))
        if not supply.per_minute:
            fixtures = fixtures.with_supply(key, replace(supply, amount=left - 1))
    campaign.save(replace(journey, fixtures=fixtures), "lighting a torch")
    return _drawn(campaign, "Lit a torch.")


def _drawn(campaign: Campaign, news: str | None, just_met: list[Encounter] | None = None) -> Reply:
    journey, zone, met = campaign.journey, campaign.journey.zone, just_met or at_hand(campaign)
    place = (
        f"Zone: {escaped(zone.name)}."
        if zone and zone.name
        else None
        if zone
        else "No zone yet: pick one below."
    )
    head = lines(
        f"**{present(journey)}**",
        " ".join(filter(None, (place, daylight(journey)))),
        scenery(journey, with_weather=True),
        clock_state(campaign),
        news
        or lines(*(f"**{escaped(each.text)}** (secret) has come." for each in secrets_now(campaign)[:3])),
        _encounter(met[-1], journey) if met else None,
    )
    rows = [*_section("Next", _next(journey)), *_section("Burning down", _burning(journey))]
    text = lines(head, *fitting(rows, room_beside(head)))
    data = {
        **clock_data(campaign),
        "zone": (zone and zone.name) or None,
        **outlook_data(journey),
        **supplies_data(journey),
    }
    return Reply(text, data, buttons=[*_buttons(campaign, met), *_zone_menu(campaign)])


def _encounter(met: Encounter, journey: Journey) -> str:
    what = escaped(shortened(met.text, _LONGEST_ENCOUNTER))
    if met.minute == journey.now:
        return lines(f"**Encounter!** {what}", extras_lines(met))
    return f"Last encounter, {duration(abs(journey.now - met.minute))} ago: {what}"


def _section(title: str, rows: list[str]) -> list[str]:
    more = [f"-# And {len(rows) - _MOST_LISTED} more."] if len(rows) > _MOST_LISTED else []
    return [f"**{title}**", *(f"- {row}" for row in rows[:_MOST_LISTED]), *more] if rows else []


def _next(journey: Journey) -> list[str]:
    """The next encounter is always among them."""
    firsts = first_of_each(journey.known.dated, journey.now, journey.sky)
    events = [each for each in firsts if not each.is_minor][: _MOST_LISTED - 1]
    coming = [(each.minute, escaped(each.name) + ("" if each.is_public else " (secret)")) for each in events]
    if journey.wait is not None:
        coming.append((journey.now + journey.wait, "An encounter"))
    return [
        f"{what} in {duration(due - journey.now)}: {moment(due, journey.sky)}" for due, what in sorted(coming)
    ]


def _burning(journey: Journey) -> list[str]:
    timers = sorted(
        each.due for each in journey.fixtures.events.values() if each.is_minor and each.due > journey.now
    )
    torches = [f"A lit torch: {duration(due - journey.now)}" for due in timers]
    return [*torches, *(supply_line(each, journey) for each in soonest_out(journey))]


def _buttons(campaign: Campaign, met: list[Encounter]) -> list[Button]:
    """Always the same ones, so that each stays under the same thumb."""

    def button(label: str, action: Action, stamp: str, row: int) -> Button:
        return Button(label, write_line("screen", action=action), stamp, in_place=True, row=row)

    trips, clock, real = campaign.journey.trips, _lasting_stamp(campaign), clock_of(campaign)
    go_on = button(f"Go on ({duration(trips[-1].left)})" if trips else "Go on", "onward", clock, 0)
    about = campaign.encounter_stamp(met[-1]) if met else clock
    to_reveal = clock if secrets_now(campaign) else about
    return [
        *(button(label, action, clock, 0) for action, (label, _) in _SPANS.items()),
        button("Run on", "run", clock, 0) if real and real.state == "waiting" else go_on,
        button("Light a torch", "torch", campaign.stamp, 1),
        Button("Reveal", REVEAL_LINE, to_reveal, row=1),
        Button("Reword", REWORD_LINE, to_reveal, row=1),
        Button("How it ended", "/journal add outcome:true public:true", about, row=1),
        button("Undo", "undo", campaign.stamp, 1),
    ]


def _lasting_stamp(campaign: Campaign) -> str:
    """Time that passes by itself must not make the screen stale."""
    clock = clock_of(campaign)
    return campaign.stamp if clock and clock.is_running else campaign.clock_stamp


def _zone_menu(campaign: Campaign) -> list[Button]:
    stamp = _lasting_stamp(campaign)
    names = [zone.name for zone in campaign.zones.every().values()][: _MOST_MENUS * MOST_MENU_ENTRIES]
    return [
        Button(name, write_line("screen", zone=name), stamp, in_place=True, menu="Enter a zone")
        for name in names
    ]
