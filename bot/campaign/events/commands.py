"""What /event does and says."""

from dataclasses import replace
from typing import NamedTuple

from bot.budget import spend
from bot.campaign.clock.journey import Journey
from bot.campaign.clock.wording import duration, how_often, moment, plain_moment
from bot.campaign.events.kind import GameEvent, Happening, Observance, Repeat
from bot.campaign.events.reading import read_repeat, read_when
from bot.campaign.store import Campaign
from bot.campaign.wording import happening_data, happening_line, share_button, undo_button
from bot.markdown import escaped, quoted
from bot.reading.names import LONGEST_NAME, matching, name_key, read_name, unknown
from bot.render.pages import paged
from bot.render.text import counted, lines
from bot.reply import Question, Refusal, Reply


class _Coming(NamedTuple):
    next: Happening
    source: GameEvent | Observance
    number: int  # among the fixtures' events; 0 for a holiday
    is_worlds: bool


def names(campaign: Campaign, typed: str) -> list[str]:
    return matching(typed, dict.fromkeys(each.next.name for each in _coming(campaign)))


def add(campaign: Campaign, name: str, when: str, every: str | None, public: bool) -> Reply:
    journey, sky = campaign.journey, campaign.journey.sky
    first, rolled = read_when(when, journey.now, sky, campaign.visit.dice)
    repeat = read_repeat(every, first.minute, sky) if every else None
    event = GameEvent(read_name(name), first.minute, repeat, public, sun=first.sun)
    fixtures = journey.fixtures.with_events([event], journey.now, sky)
    campaign.save(replace(journey, fixtures=fixtures), f"adding {event.name}")
    is_shadow = not journey.fixtures.events_called(name) and journey.known.events_called(name)
    second = event.after(event.due, sky)
    text = lines(
        f"**{escaped(event.name)}: {moment(event.due, sky)}**",
        f"That is in {duration(event.due - journey.now)}{f'; I rolled {escaped(rolled)}' if rolled else ''}.",
        f"It comes {how_often(repeat)}, so next on {moment(second.minute, sky)}."
        if repeat and second
        else None,
        "Players can see it." if public else "It is a secret.",
        "For this party, it takes the place of the world's." if is_shadow else None,
    )
    return Reply(
        text,
        {"due_minute": event.due, **_data(_coming(campaign))},
        buttons=[undo_button(campaign), *share_button(campaign, event=event.name)],
    )


def list_all(campaign: Campaign, page: int) -> Reply:
    journey, coming = campaign.journey, _coming(campaign)
    head = f"**{counted(len(coming), 'event')} to come**" if coming else "**No events to come**"
    return paged("event list", head, [_row(each, journey) for each in coming], page, _data(coming))


def remove(campaign: Campaign, name: str, which: int | None) -> Reply:
    journey, coming = campaign.journey, _coming(campaign)
    if not (found := [each for each in coming if name_key(each.next.name) == name_key(name)]):
        raise unknown("event to come called", name, [each.next.name for each in coming], "/event list")
    if (len(found) > 1 and which is None) or (which or 1) > len(found):
        choices = {
            f"{place}. {plain_moment(each.next.minute, journey.sky)}": {"which": place}
            for place, each in enumerate(found, start=1)
        }
        raise Question(f"There are {len(found)} called {quoted(name, LONGEST_NAME)}. Which one?", choices)
    event, source, number, is_worlds = found[(which or 1) - 1]
    if is_worlds:
        raise Refusal(
            f"{quoted(event.name, LONGEST_NAME)} is the world's, so only `/world remove` or `share` changes it.",
            "/event list",
        )
    fixtures = journey.fixtures.without_event(number)
    if isinstance(source, Observance):
        holidays = list(source.calendar.holidays)
        holidays.remove(source.holiday)
        fixtures = replace(fixtures, almanac=replace(source.calendar, holidays=tuple(holidays)))
    campaign.save(replace(journey, fixtures=fixtures), f"removing {event.name}")
    text = f"**Removed {escaped(event.name)}**\nIt was due on {moment(event.minute, journey.sky)}."
    return Reply(text, _data(_coming(campaign)), buttons=[undo_button(campaign)])


def _coming(campaign: Campaign) -> list[_Coming]:
    """Those that the asker may see, the soonest first."""
    journey, coming = campaign.journey, []
    holidays: list[tuple[int, GameEvent | Observance]] = [(0, each) for each in journey.known.observances]
    for number, source in [*journey.known.events.items(), *holidays]:
        spend()
        if (found := source.after(journey.now, journey.sky)) and (
            found.is_public or campaign.is_run_by_asker
        ):
            coming.append(
                _Coming(found, source, number, number < 0 if number else not journey.fixtures.almanac)
            )
    return sorted(coming, key=lambda each: each.next.minute)


def _data(coming: list[_Coming]) -> dict[str, object]:
    return {"events": [happening_data(each.next) for each in coming]}


def _row(each: _Coming, journey: Journey) -> str:
    repeat = each.source.every if isinstance(each.source, GameEvent) else Repeat(1, "year")
    row = f"{happening_line(each.next, journey.sky)}, in {duration(each.next.minute - journey.now)}"
    row += "; the world's" if each.is_worlds else ""
    return (
        f"{row}; {how_often(repeat)}" if repeat and each.source.after(each.next.minute, journey.sky) else row
    )
