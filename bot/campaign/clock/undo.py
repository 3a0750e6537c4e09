"""Step back."""

import contextlib
from dataclasses import replace

from bot.campaign.clock.history import Edit, Step, checksum
from bot.campaign.clock.journey import Journey, Position
from bot.campaign.clock.running import store as clocks
from bot.campaign.clock.wording import duration
from bot.campaign.store import Campaign
from bot.campaign.things.kind import kinds
from bot.campaign.things.store import ROOM_FOR_COPIES
from bot.campaign.worlds.store import needed_from_world, others_following, parties
from bot.markdown import escaped
from bot.reply import Refusal
from bot.storage.deleted import strike_off_copy
from bot.storage.records import decoded


def step_back(campaign: Campaign) -> str:
    """Returns what it did, in Markdown, to follow "Undid". A running clock pauses, and the GM's own words stay."""
    if not (steps := campaign.history.latest(1)):
        raise Refusal("There is nothing to undo.", "/campaign status")
    (step,), journey = steps, campaign.journey
    action, edits = escaped(step.action), campaign.history.edits(step)
    campaign.history.drop(step)
    if edits:
        action += _take_back(campaign, edits)
        before = _before_edits(step, campaign.journey)
    else:
        before = replace(step.before, weather_seed=journey.weather_seed)
    if journey.now > before.now and clocks.clock_of(campaign):
        action += f", which takes the clock back {duration(journey.now - before.now)}"
    if notes := _words_as_notes(campaign, before):
        action += f", and kept your words on it as a secret note ({', '.join(map(str, notes))})"
    campaign.log.drop_after(before.encounters_met)
    campaign.journal.drop_after(before.encounters_met, before.events_met)
    campaign.move_to(before)
    clocks.pause(campaign)
    return action


def _take_back(campaign: Campaign, edits: list[Edit]) -> str:
    """Returns what there is to add to the step's action."""
    in_world, coming_back = any(edit.is_worlds for edit in edits), {edit.before for edit in edits}
    notes = [" in the world, for every party"] if in_world else []
    with others_following(campaign) if in_world else contextlib.nullcontext():
        members = parties(campaign.world) if campaign.world and in_world else []
        in_use = {need for party in members if party.id != campaign.id for need in needed_from_world(party)}
        for edit in reversed(edits):
            kind, owner = kinds()[edit.kind], campaign.owner(edit.is_worlds)
            text = owner.own.text(kind, edit.key)
            is_needed = edit.is_worlds and not edit.before and (kind, edit.key) in in_use
            if is_needed or edit.after not in (None, checksum(text)):
                notes.append(", except for what has changed again since, or that another party uses")
                continue
            if text and kind.is_hard_to_retype and text not in coming_back:
                owner.keep_deleted(kind, edit.key)
                notes.append("; `/undelete` has what that took away")
            owner.own.write(kind, edit.key, decoded(edit.before, kind.record) if edit.before else None)
            if edit.before:
                strike_off_copy(campaign.visit.transaction, owner.id, edit.before)
        for noun in {edit.kind for edit in edits}:  # an edited export may hold any steps
            campaign.own.check_is_within(kinds()[noun], ROOM_FOR_COPIES)
        campaign.things_changed(in_world=in_world)
    return "".join(dict.fromkeys(notes))


def _before_edits(step: Step, journey: Journey) -> Position:
    """A change of things moved no time, so what a running clock has added since then stays."""
    before, position = step.before, journey.position
    if before.zone and journey.is_in(before.zone):
        position = replace(position, zone=before.zone)
    if (before.now, before.seed, before.encounters_met) == (
        journey.now,
        journey.seed,
        journey.encounters_met,
    ):
        # An imported calendar writes past events, with no time passing.
        position = replace(position, hazard=before.hazard, events_met=before.events_met)
    return position


def _words_as_notes(campaign: Campaign, before: Position) -> list[int]:
    """Keeps the GM's own words on undone encounters as notes, and returns their numbers."""
    journal = campaign.journal
    written = journal.about_encounters_after(before.encounters_met)
    undone = campaign.log.latest(campaign.position.encounters_met - before.encounters_met) if written else []
    rolled, numbers = {met.as_revealed.text for met in undone}, []
    with contextlib.suppress(Refusal):  # a full journal must not stop an undo
        for entry in written:
            if entry.text not in rolled:
                journal.put([note := journal.new_note(before.now, entry.text, is_public=False)])
                numbers.append(note.number)
    return numbers
