"""/campaign share: telling the players where things stand, and what has turned up."""

from collections.abc import Sequence
from dataclasses import replace

from bot.campaign.clock.schedule import first_of_each
from bot.campaign.clock.travel import UNDESCRIBED
from bot.campaign.clock.units import DAY
from bot.campaign.clock.wording import duration, moment, plain_moment
from bot.campaign.encounters.store import Encounter
from bot.campaign.journal.store import LONGEST_ENTRY, JournalEntry
from bot.campaign.store import Campaign
from bot.campaign.weather.outdoors import daylight, present, scenery, time_data
from bot.campaign.wording import event_lines, low_supplies
from bot.markdown import escaped, escaped_lines, shortened, tidy_lines
from bot.render.text import cut_to_fit, fitting, lines, room_beside
from bot.reply import Button, Form, NeedsText, Refusal, Reply

REVEAL_LINE, REWORD_LINE = "/campaign share reveal:true", "/campaign share reword:true"

_EVENTS_ROOM = 400


def at_hand(campaign: Campaign) -> list[Encounter]:
    """What the latest advance met: for a day after it, or for as long as its own button lasts."""
    if not (last := campaign.log.latest(1)):
        return []
    (met,), journey = last, campaign.journey
    if (
        0 <= journey.now - met.minute <= DAY
        or campaign.visit.stamp == campaign.encounter_stamp(met)
        or any(step.before.encounters_met < journey.encounters_met for step in campaign.history.latest(1))
    ):
        earlier = campaign.history.met_before(journey.encounters_met)
        return [
            each for each in campaign.log.latest(journey.encounters_met - earlier) if each.number > earlier
        ]
    return []


def secrets_now(campaign: Campaign) -> list[JournalEntry]:
    """Secret events that are what has just stopped the clock."""
    now = campaign.journey.now
    if not campaign.journey.events_met or any(met.minute == now for met in campaign.log.latest(1)):
        return []
    return [each for each in campaign.journal.last_events() if each.minute == now and not each.is_public]


def reveal_buttons(campaign: Campaign, met: Sequence[Encounter]) -> list[Button]:
    stamp = campaign.encounter_stamp(met[-1]) if met else campaign.clock_stamp
    reveal = Button("Reveal them" if len(met) > 1 else "Reveal it", REVEAL_LINE, stamp)
    reword = Button("Reword", REWORD_LINE, stamp)
    if met and all(each.text == UNDESCRIBED for each in met):
        return [replace(reword, label="Describe it")]
    return [reveal, reword]


def share(campaign: Campaign, reveal: bool, text: str | None, reword: bool) -> Reply:
    journey, standing = campaign.journey, _standing(campaign)
    if not (reveal or text or reword):
        return Reply(standing, time_data(journey))
    drafts = _drafts(campaign)
    stored = [campaign.journal.find(each.kind, each.number) for each in drafts]
    if text is not None:
        told = [_in_own_words(campaign, _checked(text), drafts if reword or not all(stored) else [])]
    elif not (told := [each for each in map(_latest, stored, drafts) if each.text]):
        raise Refusal("Nothing has just turned up, so there is nothing to reveal.")
    elif reword:
        raise _asking_for_words(campaign, told)
    room = room_beside(standing.partition("\n")[0])
    if text and cut_to_fit(told[0].text, room) != told[0].text:
        raise Refusal("That is too long for one message. Nothing was posted.")
    rows = (
        escaped_lines(cut_to_fit(each.text, room))
        if each.minute == journey.now or text
        else f"- {moment(each.minute, journey.sky)}: {escaped(cut_to_fit(each.text, room // 2))}"
        for each in told
    )
    shown = fitting(rows, room)
    standing = lines(*fitting(standing.splitlines(), room_beside(*shown) + 2))
    if not campaign.is_cramped:
        campaign.journal.put([each for each in told[: len(shown)] if each not in stored])
    return Reply(lines(standing, *shown, "…" if len(shown) < len(told) else None), time_data(journey))


def _standing(campaign: Campaign) -> str:
    journey, passed, events = campaign.journey, "", []
    for step in campaign.history.latest(1):
        if step.before.now < journey.now:
            passed = f"{duration(journey.now - step.before.now)} passed. "
            firsts = first_of_each(journey.setting.sources, step.before.now, journey.sky)
            events = [each for each in firsts if each.is_public and each.minute <= journey.now]
    told = event_lines(events, journey.sky, _EVENTS_ROOM)
    return lines(
        f"**{present(journey)}**", passed + daylight(journey), scenery(journey), told, low_supplies(journey)
    )


def _drafts(campaign: Campaign) -> list[JournalEntry]:
    """What there is to reveal, in its raw words. A button reveals what it was offered for."""
    is_for_an_encounter = campaign.visit.stamp in map(campaign.encounter_stamp, campaign.log.latest(1))
    if not is_for_an_encounter and (events := secrets_now(campaign)):
        return [replace(each, kind="notice", is_public=True) for each in events]
    return [each.as_revealed for each in at_hand(campaign)]


def _latest(stored: JournalEntry | None, draft: JournalEntry) -> JournalEntry:
    """Once it has been reworded, the raw text is never posted."""
    return stored or draft


def _in_own_words(campaign: Campaign, text: str, drafts: Sequence[JournalEntry]) -> JournalEntry:
    """They stand for all the drafts. With none, they are a public note."""
    if not drafts:
        return campaign.journal.new_note(campaign.journey.now, text, is_public=True)
    untold = [each for each in drafts[:-1] if not campaign.journal.find(each.kind, each.number)]
    if not campaign.is_cramped:
        campaign.journal.put([replace(each, text="", is_public=False) for each in untold])
    return replace(drafts[-1], text=text)


def _checked(text: str) -> str:
    if not (text := tidy_lines(text)):
        raise Refusal("The `text` is empty, so there is nothing to reveal.")
    if len(text) > LONGEST_ENTRY:
        raise Refusal(
            f"That has {len(text):,} characters, and a reveal takes {LONGEST_ENTRY:,}. Nothing was posted."
        )
    return text


def _asking_for_words(campaign: Campaign, told: Sequence[JournalEntry]) -> NeedsText:
    draft = lines(*(f"{plain_moment(each.minute, campaign.journey.sky)}: {each.text}" for each in told))
    draft = shortened(draft if len(told) > 1 else told[0].text, LONGEST_ENTRY)
    form = Form(
        "Reveal it in your words",
        "What the players see",
        REWORD_LINE,
        "text",
        text=draft,
        longest=LONGEST_ENTRY,
    )
    return NeedsText("Give the `text` that the players should see.", form)
