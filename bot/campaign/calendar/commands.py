"""What /calendar set, import and export do and say."""

from collections.abc import Sequence
from dataclasses import replace

from bot.campaign.access import as_gm, seen_as_gm
from bot.campaign.calendar.carrying import Carried
from bot.campaign.calendar.files import MOST_CALENDAR_MEGABYTES, calendar_file, read_calendar
from bot.campaign.calendar.kind import CALENDARS
from bot.campaign.calendar.model import Calendar
from bot.campaign.calendar.month import calendar_of
from bot.campaign.calendar.typed import CalendarWords, Preset, preset_calendar, typed_calendar
from bot.campaign.clock.journey import Journey
from bot.campaign.clock.units import DAY, LAST_DAY
from bot.campaign.events.kind import EVENTS, GameEvent
from bot.campaign.journal.store import MOST_LOGGED, JournalEntry
from bot.campaign.store import Campaign
from bot.campaign.weather.outdoors import daylight, present, scenery, time_data
from bot.campaign.wording import share_button, undo_button
from bot.campaign.worlds.copies import check_may_copy
from bot.context import Context
from bot.markdown import escaped, quoted, shortened
from bot.reading.uploads import Upload
from bot.render.text import as_many_as_fit, counted, figure, lines, listed, room_beside, some_of
from bot.reply import Button, Refusal, Reply

MOST_PAST_EVENTS = 1000  # of one file

_ACTION = "a change of calendar"
_FESTIVALS_NAMED = 4
_LONGEST_PAST_EVENT = 97  # a secret one is suggested for revealing, and a suggestion has 100 characters


def set_calendar(campaign: Campaign, preset: Preset | None, words: CalendarWords) -> Reply:
    journey, today = campaign.journey, campaign.journey.now // DAY
    if preset == "none":
        if words != CalendarWords():
            raise Refusal("`preset:none` takes the calendar away, so give nothing with it.")
        for own in campaign.things.owned_by("party", CALENDARS):
            campaign.remove(own, _ACTION)
        return _changed(campaign, journey, [])
    if not preset and words == CalendarWords():
        raise Refusal("Give a `preset`, or the calendar's `months`.", "/calendar set preset:gregorian")
    base = old = journey.calendar
    if preset:
        base = preset_calendar(preset).naming(today, preset_calendar(preset).date_of(0))
    else:
        for thing in campaign.things.of(CALENDARS):
            check_may_copy(campaign, thing)
    calendar, notes = typed_calendar(base, words, today)
    if preset and old and old.holidays:
        notes.append(f"The old calendar's {counted(len(old.holidays), 'holiday')} went with it.")
    if not words.today and (preset or not old):
        notes.append("To start on another date, use `/calendar set today:`.")
    campaign.put(CALENDARS, calendar, action=_ACTION)
    return _changed(campaign, journey, notes)


async def import_file(ctx: Context, file: Upload, pick: str | None, anyway: bool) -> Reply:
    await seen_as_gm(ctx, bool)  # so that a player's file is not even read
    carried = await ctx.read_upload(file, MOST_CALENDAR_MEGABYTES, read_calendar, pick, anyway)
    return await as_gm(ctx, _take_over, carried)


def export(campaign: Campaign) -> Reply:
    journey = campaign.journey
    text = "**The calendar**\nIt has any secret holidays, but no other events. `/calendar import` reads it."
    return Reply(text, time_data(journey), files=[calendar_file(calendar_of(journey), journey.now // DAY)])


def _take_over(campaign: Campaign, carried: Carried) -> Reply:
    before = campaign.journey
    calendar = carried.calendar.naming(before.now // DAY, carried.today)
    campaign.put(CALENDARS, calendar, action=_ACTION)
    now, sky, events = before.now, campaign.journey.sky, list[GameEvent]()
    known = [thing.record for thing in campaign.things.owned_by("party", EVENTS)]
    room = EVENTS.most - sum(bool(event.after(now, sky)) for event in known)
    for note in sorted(carried.notes, key=lambda note: note.date):
        day = calendar.day_of(note.date)
        dawn, _ = sky.sun(day)
        event = GameEvent(note.name, max(day * DAY + dawn, now + 1), None, note.is_public)
        if event in known:  # from an earlier import of the same file
            continue
        if len(events) < room and day < LAST_DAY:
            events.append(event)
        else:
            carried.leave(f"events past the limit of {EVENTS.most}, or past the clock's end", note.name)
    campaign.put(EVENTS, *events, action=_ACTION)
    source = f"From {carried.source}"
    if events:
        source += f", with {counted(len(events), 'dated event')} ({sum(event.is_public for event in events)} public)"
    notes = [f"{source}."]
    if past := _write_past(campaign, calendar, carried):
        public = sum(entry.is_public for entry in past)
        notes.append(f"{counted(len(past), 'past event')} went into the journal ({public:,} public).")
    left = carried.left_behind()
    return _changed(
        campaign, before, [*notes, "**Not carried:**" if left else "Everything was carried.", *left]
    )


def _write_past(campaign: Campaign, calendar: Calendar, carried: Carried) -> list[JournalEntry]:
    """Write the latest of a file's past events in the journal, unless they are there, and return those written."""
    journey, known = campaign.journey, campaign.journal.last_of("event")
    texts = {entry.text for entry in known}
    passed_in_play = {(entry.text, entry.minute // DAY) for entry in known}
    notes = sorted(carried.past_notes, key=lambda note: note.date)
    entries = list[JournalEntry]()
    for place, note in enumerate(notes):
        # The clock has no time before its first day, so the text holds the date.
        text = shortened(f"{calendar.written(note.date)}: {note.name}", _LONGEST_PAST_EVENT)
        day = calendar.day_of(note.date)
        if text in texts or (note.name, day) in passed_in_play:
            continue
        if place < len(notes) - MOST_PAST_EVENTS or len(known) + len(entries) >= MOST_LOGGED:
            carried.leave(
                f"past events before the last {MOST_PAST_EVENTS:,}, or past the journal's room", note.name
            )
            continue
        texts.add(text)
        number = journey.events_met + len(entries) + 1
        entries.append(JournalEntry("event", number, max(day, 0) * DAY, text, note.is_public))
    campaign.journal.put(entries)
    campaign.save(replace(journey, events_met=journey.events_met + len(entries)), _ACTION)
    return entries


def _changed(campaign: Campaign, before: Journey, notes: Sequence[str]) -> Reply:
    journey, calendar = campaign.journey, campaign.journey.calendar
    events = [thing.record for thing in campaign.things.owned_by("party", EVENTS)]
    is_redated = before.calendar and time_data(before)["date"] != time_data(journey).get("date")
    head = lines(
        f"**Today is {present(journey)}**",
        _shape(calendar) if calendar else "There is no calendar now.",
        " ".join(filter(None, (daylight(journey), scenery(journey)))),
    )
    if is_redated and any(event.due > before.now for event in events):
        head += "\nEvents keep their distance from today, so their dates have changed."
    if stranded := [quoted(event.name, 24) for event in events if event.is_stranded(journey.sky)]:
        notes = [
            f"These no longer repeat, since what they went by is gone: {some_of(stranded, 5)}. Add them again.",
            *notes,
        ]
    buttons = [Button("Show the month", "/calendar show")] if calendar else []
    if campaign.has_changed:
        buttons.append(undo_button(campaign))
        for own in campaign.things.owned_by("party", CALENDARS):
            buttons += share_button(campaign, CALENDARS, own.record)
    return Reply(
        lines(head, as_many_as_fit(notes, room_beside(head))),
        {"date": None, **time_data(journey)},
        buttons=buttons,
    )


def _shape(calendar: Calendar) -> str:
    festivals = [escaped(shortened(each.name, 24)) for each in calendar.months if each.is_festival]
    kinds = ((calendar.moons, "moon"), (calendar.seasons, "season"), (calendar.holidays, "holiday"))
    parts = [
        counted(len(calendar.months) - len(festivals), "month"),
        f"a week of {counted(len(calendar.weekdays), 'day')}" if calendar.weekdays else "no weekdays",
        *(counted(len(each), noun) for each, noun in kinds if each),
    ]
    shape = f"A year of {figure(float(calendar.mean_year), 4)} days, with {listed(parts)}."
    return (
        f"{shape} Outside the week: {some_of(festivals, _FESTIVALS_NAMED)}."
        if festivals and calendar.weekdays
        else shape
    )
