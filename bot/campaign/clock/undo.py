"""Step back."""

import contextlib
from dataclasses import replace

from bot.campaign.clock.history import Step
from bot.campaign.clock.journey import Journey
from bot.campaign.clock.running import store as clocks
from bot.campaign.clock.wording import duration
from bot.campaign.store import Campaign
from bot.reply import Refusal


def step_back(campaign: Campaign) -> str:
    """Returns what it did, to follow 'Undid'. A running clock pauses, and the GM's own words stay."""
    if not (steps := campaign.history.latest(1)):
        raise Refusal("There is nothing to undo.", "/campaign status")
    journey, action = campaign.journey, steps[0].action
    before = _before(steps[0], journey)
    if journey.now > before.now and clocks.clock_of(campaign):
        action += f", which takes the clock back {duration(journey.now - before.now)}"
    if notes := _words_as_notes(campaign, before):
        action += f", and kept your words on it as a secret note ({', '.join(map(str, notes))})"
    campaign.history.drop_last()
    campaign.log.drop_after(before.encounters_met)
    campaign.journal.drop_after(before.encounters_met, before.events_met)
    campaign.put(before)
    clocks.pause(campaign)
    return action


def _before(step: Step, journey: Journey) -> Journey:
    # A change of fixtures moved no time, so what a running clock has added since then stays.
    state = journey if step.reversal and journey.now != step.before.now else step.before
    return replace(state, fixtures=journey.fixtures.reverted(step.reversal), world=journey.world)


def _words_as_notes(campaign: Campaign, before: Journey) -> list[int]:
    """Returns their numbers."""
    journal = campaign.journal
    written = journal.about_encounters_after(before.encounters_met)
    undone = campaign.log.latest(campaign.journey.encounters_met - before.encounters_met) if written else []
    raw, numbers = {met.as_revealed for met in undone}, []
    with contextlib.suppress(Refusal):  # a full journal must not stop an undo
        for each in (each for each in written if each not in raw):
            journal.put([note := journal.new_note(before.now, each.text, is_public=False)])
            numbers.append(note.number)
    return numbers
