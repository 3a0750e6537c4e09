"""What /fairness says about its log: batches taken in and taken back, and the pad."""

import math
from collections.abc import Sequence

from bot.context import Person
from bot.fairness.batch_store import LoggedBatch
from bot.fairness.die_store import LoggedDie
from bot.fairness.export import logged_at
from bot.fairness.planning import USUAL_BIAS, planned_result
from bot.fairness.reading.batches import Batch, Faces
from bot.fairness.stamps import Stamp
from bot.markdown import escaped, shortened
from bot.render.text import counted, lines, percent
from bot.reply import Button, write_line

ECHOED_IN_HISTORY = 5
_ECHOED = 20
_MOST_FACE_BUTTONS = 20
_BUTTONS_ACROSS = 5
_BAR_LENGTH = 12


def echo(batch: Batch, faces: Faces, most: int = _ECHOED) -> str:
    if batch.rolls is not None:
        words = list(map(faces.label, batch.rolls[: most + 1]))
    else:
        words = [f"{faces.label(face)}:{count}" for face, count in enumerate(batch.counts, start=1) if count]
    return " ".join(words if len(words) <= most else [*words[:most], "…"])


def how_it_was_read(batch: Batch, faces: Faces) -> str:
    kind = f"a {faces} tally" if batch.rolls is None else f"{faces} rolls"
    return lines(f"Read as {kind}: {echo(batch, faces)}", *(f"-# {note}" for note in batch.notes))


def new_log(faces: Faces) -> str:
    if not faces.chances:
        return "This starts a new log."
    shares = [f"{faces.label(face)}: {percent(chance)}" for face, chance in enumerate(faces.chances, start=1)]
    more = "…" if len(shares) > _ECHOED else "."
    return f"This starts a new log, which expects {', '.join(shares[:_ECHOED])}{more}"


def described(entry: LoggedBatch) -> str:
    return f"batch {entry.number:,}, from {who(entry.user)} at {logged_at(entry)} UTC"


def history_line(entry: LoggedBatch, faces: Faces) -> str:
    rolls = f"{counted(entry.batch.size, 'roll')}: {echo(entry.batch, faces, ECHOED_IN_HISTORY)}"
    return f"**{entry.number}** {who(entry.user)}, {logged_at(entry)}, {rolls}"


def who(user: Person) -> str:
    return escaped(shortened(user.name, 32))


def report_button(die: LoggedDie, row: int | None = None) -> Button:
    return Button("Report", write_line("fairness report", die=die.name), row=row)


def pad_text(die: LoggedDie, goal: int, *news: str | None) -> str:
    filled = min(_BAR_LENGTH, _BAR_LENGTH * die.total // goal)
    progress = f"{'▰' * filled}{'▱' * (_BAR_LENGTH - filled)} {die.total * 100 // goal}% of {goal:,}"
    face = "a face"
    if chances := die.faces.chances:
        face = f"a result of {die.faces.label(planned_result(chances) + 1)}"
    return lines(
        f"**{escaped(die.name)}: {counted(die.total, 'roll')}**",
        progress if die.total < goal else f"The plan's {goal:,} rolls are in. Press Report.",
        *news,
        f"-# Anyone may log here. {goal:,} rolls usually expose {face} that is {USUAL_BIAS}% too common.",
    )


def pad_buttons(die: LoggedDie, goal: int) -> Sequence[Button]:
    stamp, faces = str(Stamp(die.id, goal)), die.faces
    count = faces.sides if faces.sides <= _MOST_FACE_BUTTONS else 0
    rows = math.ceil(count / _BUTTONS_ACROSS)
    keys = [
        Button(
            label, write_line("fairness log", die=die.name, rolls=label), stamp, True, place * rows // count
        )
        for place, label in enumerate(map(faces.label, range(1, count + 1)))
    ]
    return [
        *keys,
        Button("Paste many", write_line("fairness log", die=die.name), stamp, True, rows),
        Button("Undo mine", write_line("fairness undo", die=die.name), stamp, True, rows),
        report_button(die, rows),
    ]
