"""What /fairness does with the server's log."""

import re
import time
from functools import partial

from bot.budget import spend
from bot.context import Change, Context, Person, Visit
from bot.fairness import batch_store, die_store, export, wording
from bot.fairness.batch_store import LoggedBatch, Removal
from bot.fairness.die_store import Contributor, LoggedDie
from bot.fairness.planning import USUAL_BIAS, USUAL_POWER, plan
from bot.fairness.reading.batches import Batch, Faces, read_tally
from bot.fairness.reading.expected import read_expected
from bot.fairness.reading.logs import MOST_LOG_MEGABYTES, read_roll_file, read_typed_rolls
from bot.fairness.report import report_on
from bot.fairness.trail import Trail, trail_through
from bot.fairness.wording import Stamp
from bot.markdown import escaped, quoted
from bot.probability.source import DiceSource
from bot.reading.names import matching
from bot.reading.uploads import Upload
from bot.render.pages import paged
from bot.render.text import counted, lines
from bot.reply import Button, File, Form, NeedsText, Refusal, Reply, write_line
from bot.storage.deleted import KEPT_NOTE, keep_deleted
from bot.storage.records import encoded

_HISTORY_LENGTH = 250
_PAD_UNDO_SECONDS = 60 * 60


async def names(_cog: object, ctx: Context, typed: str) -> list[str]:
    return matching(typed, await ctx.read(die_store.names))


async def log(
    ctx: Context,
    die: str,
    rolls: str | None,
    counts: str | None,
    file: Upload | None,
    column: str | None,
    sides: int | None,
    where: str | None,
    expected: str | None,
) -> Reply:
    has_signs = bool(re.fullmatch(r"[0\s,;]*+[-+−][-+−0\s,;]*+", rolls or ""))
    found = await ctx.read(_existing_or_new, die, sides, expected, has_signs)
    if not (rolls or counts or file):
        line = write_line("fairness log", die=die, column=column, sides=sides, where=where, expected=expected)
        form = Form(f"Rolls of {found.name}", "The faces that came up", line, "rolls", "3 17 20 1 12")
        raise NeedsText("Give the `rolls`, their `counts`, or a `file`.", form)
    batch = await _read_batch(ctx, found.faces, rolls, counts, file, column or "", where or "")
    return await ctx.write_prepared(partial(_plan_adding, found, batch))


def _plan_adding(die: LoggedDie, batch: Batch, visit: Visit) -> Change[Reply]:
    return partial(_add, die, batch, batch_store.twin_of(visit, die, batch))


def _add(die: LoggedDie, batch: Batch, twin: LoggedBatch | None, visit: Visit) -> Reply:
    before = die_store.stored(visit, die)
    after = batch_store.add(visit, before, visit.user, batch)
    number = after.batches_begun
    warning = wording.repeat_warning(twin, batch.counts == before.counts and batch.size >= 20)
    data = {"added": batch.size, "total": after.total, "batch": number, "repeat": bool(warning)}
    reading = wording.how_it_was_read(batch, after.faces)
    if goal := Stamp.of(visit.stamp).goal:
        added = wording.echo(batch, after.faces) if batch.size == 1 else f"{batch.size:,}. {reading}"
        return Reply(
            wording.pad_text(after, goal, f"{wording.who(visit.user)} logged {added}", warning), data
        )
    so_far = f"That makes {after.total:,} in all." if before.total else wording.new_log(after.faces)
    text = lines(
        f"**Logged {counted(batch.size, 'roll')}** for {escaped(after.name)}", reading, so_far, warning
    )
    undo = Button("Undo", write_line("fairness undo", die=after.name, batch=number), str(Stamp(after.id)))
    return Reply(text, data, buttons=[wording.report_button(after), undo])


async def pad(ctx: Context, die: str, sides: int | None) -> Reply:
    found = await ctx.read(_existing_or_new, die, sides, None, False)
    planned = await ctx.workers.send(plan, found.faces.sides, 1 + USUAL_BIAS / 100, USUAL_POWER / 100)
    found = await ctx.write(die_store.stored, found)
    goal = planned.rolls_sequential
    data = {"total": found.total, "goal": goal}
    return Reply(wording.pad_text(found, goal), data, buttons=wording.pad_buttons(found, goal))


async def report(ctx: Context, die: str) -> Reply:
    reply, found, renewed = await ctx.read(_report, die)
    if renewed is not None:
        await ctx.aside.write_freely(die_store.keep_trail, found, renewed)
    return reply


def _report(visit: Visit, name: str) -> tuple[Reply, LoggedDie, Trail | None]:
    """With the die's trail, if that had to be worked out again."""
    die = die_store.existing(visit, name)
    kept, people = die_store.trail_of(visit, die), die_store.contributors(visit, die)
    trail = batch_store.whole_trail(visit, die) if kept is None else kept
    return report_on(die.name, die.faces, die.counts, trail, people), die, trail if kept is None else None


def own_dice(dice: DiceSource, sides: int, rolls: int) -> Reply:
    spend(rolls * 3e-7)
    batch = Batch.of_rolls(dice.rolls(sides, rolls), sides)
    trail = trail_through([0] * sides, batch, None)
    return report_on(f"Sojourn's own d{sides}", Faces(sides), batch.counts, trail, ())


def list_all(visit: Visit, page: int) -> Reply:
    found = die_store.every(visit)
    head = f"**{counted(len(found), 'die', 'dice')} in the log**"
    if not found:
        head += "\nStart with `/fairness log`."
    rows = [f"- {escaped(each.name)}: {each.faces}, {counted(each.total, 'roll')}" for each in found]
    data = [{"name": each.name, "sides": each.faces.sides, "total": each.total} for each in found]
    return paged("fairness list", head, rows, page, {"dice": data})


def history(visit: Visit, die: str, page: int) -> Reply:
    found = die_store.existing(visit, die)
    entries = batch_store.latest(visit, found, _HISTORY_LENGTH, rolls_each=wording.ECHOED_IN_HISTORY + 1)
    which = "the last " if len(entries) == _HISTORY_LENGTH else ""
    head = f"**{escaped(found.name)}: {which}{counted(len(entries), 'batch', 'batches')}** (times in UTC)"
    rows = [wording.history_line(each, found.faces) for each in entries]
    data = [
        {"batch": each.number, "by": each.user.name, "logged_at": each.logged_at, "rolls": each.batch.size}
        for each in entries
    ]
    return paged("fairness history", head, rows, page, {"batches": data}, die=found.name)


def export_log(visit: Visit, die: str) -> Reply:
    found, most = die_store.existing(visit, die), export.MOST_EXPORTED_ROWS
    rolls_each = most if batch_store.ordered_rolls(visit, found) <= most else 0
    if not (entries := batch_store.latest(visit, found, most + 1, rolls_each=rolls_each)[::-1]):
        raise Refusal(f"{quoted(found.name)} has no rolls yet.", "/fairness log die:red d20 rolls:3 17 20")
    text = f"**{counted(found.total, 'roll')} of {escaped(found.name)}**"
    if not (file := export.batches_csv(found.faces, entries)):
        people, whose = die_store.contributors(visit, found), "each contributor's counts"
        if len(people) * found.faces.sides > most:
            people, whose = [Contributor("everyone", found.counts)], "the counts alone"
        text += f"\nThere are too many batches to list, so this has {whose}."
        file = export.totals_csv(found.faces, people)
    return Reply(text, {"total": found.total}, files=[file])


async def undo(ctx: Context, die: str, whose: Person | None, number: int | None) -> Reply:
    return await ctx.write_prepared(partial(_plan_undo, die, whose, number), is_free=True)


def _plan_undo(name: str, whose: Person | None, number: int | None, visit: Visit) -> Change[Reply]:
    _check_stamp(visit, name)
    die, is_on_pad = die_store.existing(visit, name), Stamp.of(visit.stamp).goal
    entry = _entry_to_remove(visit, die, whose, number)
    if is_on_pad and time.time() - entry.logged_at > _PAD_UNDO_SECONDS:
        raise Refusal("Your last batch is over an hour old. To take it back, type the command.")
    needs_copy = not is_on_pad and wording.echo(entry.batch, die.faces).endswith("…")
    copy = export.batches_csv(die.faces, [entry]) if needs_copy else None
    return partial(_undo, batch_store.plan_removal(visit, die, entry), copy)


def _undo(removal: Removal, copy: File | None, visit: Visit) -> Reply:
    entry, after = removal.entry, batch_store.remove(visit, removal)
    rolls, shown = counted(entry.batch.size, "roll"), wording.echo(entry.batch, after.faces)
    data, buttons = {"removed": entry.batch.size, "total": after.total}, []
    if shown.endswith("…") or entry.user.id != visit.user.id:  # otherwise they can type it again
        buttons.append(
            keep_deleted(
                visit.transaction,
                visit.place.server,
                "batch",
                f"{rolls} of {after.name}",
                encoded(entry),
                die=after.id,
                user=entry.user.id,
            )
        )
    if goal := Stamp.of(visit.stamp).goal:
        return Reply(
            wording.pad_text(after, goal, f"{wording.who(visit.user)} took back {rolls}: {shown}"), data
        )
    text = lines(
        f"**Took back {rolls}** of {escaped(after.name)}",
        f"That was {wording.described(entry)}: {shown}",
        f"That leaves {after.total:,}.{' A copy is attached.' if copy else ''}",
    )
    return Reply(text, data, files=[copy] if copy else [], buttons=buttons)


def delete(visit: Visit, die: str, confirm: bool) -> Reply:
    _check_stamp(visit, die)
    found = die_store.existing(visit, die)
    if not found.answers_to(visit.user):
        raise Refusal(
            "Only the die's owner, who started its log, or a manager can delete it.", "/fairness list"
        )
    what = f"{escaped(found.name)} and its {counted(found.total, 'roll')}"
    if confirm and Stamp.of(visit.stamp).batches in (
        None,
        found.batches_begun,
    ):  # else there is more to lose now
        return Reply(
            f"**Deleted {what}**\n{KEPT_NOTE}", {"deleted": True}, buttons=[die_store.delete(visit, found)]
        )
    stamp = str(Stamp(found.id, batches=found.batches_begun))
    buttons = [
        Button("Export first", write_line("fairness export", die=found.name)),
        Button("Delete", write_line("fairness delete", die=found.name, confirm=True), stamp),
    ]
    text = f"**Delete {what}?**\n{KEPT_NOTE} To go on, use `confirm:true`."
    return Reply(text, {"deleted": False}, buttons=buttons)


def _existing_or_new(
    visit: Visit, name: str, sides: int | None, expected: str | None, has_signs: bool
) -> LoggedDie:
    _check_stamp(visit, name)
    stated = read_expected(expected) if expected else None
    return die_store.existing_or_new(visit, name, sides, stated, has_signs=has_signs)


async def _read_batch(
    ctx: Context,
    faces: Faces,
    rolls: str | None,
    counts: str | None,
    file: Upload | None,
    column: str,
    where: str,
) -> Batch:
    if sum(map(bool, (rolls, counts, file))) > 1:
        raise Refusal("Give only one of `rolls`, `counts` and `file`.")
    if counts and (column or where):
        raise Refusal("`column` and `where` are for a `file`, not for `counts`.")
    try:
        if file:
            return await ctx.read_upload(file, MOST_LOG_MEGABYTES, read_roll_file, faces, column, where)
        if rolls:
            return await ctx.workers.run(read_typed_rolls, rolls, faces, column, where)
        return read_tally(counts or "", faces)
    except Refusal as refusal:
        refusal.cause += " Nothing was logged."
        raise


def _check_stamp(visit: Visit, name: str) -> None:
    if visit.stamp:
        found = die_store.find(visit, name)
        if not found or found.id != Stamp.of(visit.stamp).die_id:
            raise Refusal("The die that this button was for has been deleted.", "/fairness list")


def _entry_to_remove(visit: Visit, die: LoggedDie, whose: Person | None, number: int | None) -> LoggedBatch:
    history = "/fairness history die:red d20"
    if whose and number:
        raise Refusal("Give `user` or `batch`, not both.")
    if number:
        entry = batch_store.numbered(visit, die, number)
        missing = f"There is no batch {number:,}. It may have been taken back already."
    else:
        entry = batch_store.last_by(visit, die, whose or visit.user)
        missing = f"There is no batch from {wording.who(whose) if whose else 'you'} to take back."
    if not entry:
        raise Refusal(missing, history)
    if entry.user.id != visit.user.id and not die.answers_to(visit.user):
        raise Refusal("Only the die's owner or a manager can take back someone else's batch.", history)
    return entry
