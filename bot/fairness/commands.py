"""What /fairness does with the server's log."""

import re
import time

import numpy as np

from bot.context import Context, Person
from bot.fairness import batch_store, die_store, export, wording
from bot.fairness.batch_store import LoggedBatch
from bot.fairness.chi_square import seconds_to_fit
from bot.fairness.die_store import LoggedDie
from bot.fairness.evidence import trail_through
from bot.fairness.planning import USUAL_BIAS, USUAL_POWER, plan
from bot.fairness.reading.batches import Batch, Faces, read_tally
from bot.fairness.reading.logs import MOST_LOG_MEGABYTES, read_roll_file, read_typed_rolls
from bot.fairness.report import report_on
from bot.fairness.wording import Stamp
from bot.markdown import escaped, quoted
from bot.reading.names import matching
from bot.reading.uploads import Upload
from bot.render.pages import paged
from bot.render.text import counted, lines
from bot.reply import Button, Form, NeedsText, Refusal, Reply, write_line
from bot.storage.database import Transaction

_HISTORY_LENGTH = 250
_PAD_UNDO_SECONDS = 60 * 60
_SECONDS_A_BYTE = 1e-5  # of reading, at worst


async def names(_cog: object, ctx: Context, typed: str) -> list[str]:
    async with ctx.reading() as transaction:
        return matching(typed, await die_store.names(transaction, ctx.place.server))


async def log(
    ctx: Context,
    die: str,
    rolls: str | None,
    counts: str | None,
    file: Upload | None,
    column: str | None,
    sides: int | None,
) -> Reply:
    has_signs = bool(re.fullmatch(r"[0\s,;]*[-+−][-+−0\s,;]*", rolls or ""))
    async with ctx.reading() as transaction:
        await _check_stamp(ctx, transaction, die)
        found = await die_store.existing_or_new(transaction, ctx, die, sides, has_signs=has_signs)
    if not (rolls or counts or file):
        line = write_line("fairness log", die=die, column=column, sides=sides)
        form = Form(f"Rolls of {found.name}", "The faces that came up", line, "rolls", "3 17 20 1 12")
        raise NeedsText("Give the `rolls`, their `counts`, or a `file`.", form)
    batch = await _read_batch(ctx, found.faces, rolls, counts, file, column or "")
    async with ctx.writing() as transaction:
        before = await die_store.stored(transaction, ctx.place.server, found)
        twin = await batch_store.twin_of(transaction, before, batch)
        after, number = await batch_store.add(transaction, before, ctx.user, batch)
    warning = wording.repeat_warning(twin, batch.counts == before.counts and batch.size >= 20)
    data = {"added": batch.size, "total": after.total, "batch": number, "repeat": bool(warning)}
    reading = wording.reading(batch, after.faces)
    if goal := Stamp.of(ctx.stamp).goal:
        added = wording.echo(batch, after.faces) if batch.size == 1 else f"{batch.size:,}. {reading}"
        return Reply(wording.pad_text(after, goal, f"{wording.who(ctx.user)} logged {added}", warning), data)
    so_far = f"That makes {after.total:,} in all." if before.total else "This starts a new log."
    text = lines(
        f"**Logged {counted(batch.size, 'roll')}** for {escaped(after.name)}", reading, so_far, warning
    )
    undo = Button("Undo", write_line("fairness undo", die=after.name, batch=number), str(Stamp(after.id)))
    return Reply(text, data, buttons=[wording.report_button(after), undo])


async def pad(ctx: Context, die: str, sides: int | None) -> Reply:
    async with ctx.reading() as transaction:
        found = await die_store.existing_or_new(transaction, ctx, die, sides)
    planned = await ctx.workers.run(plan, found.faces.sides, 1 + USUAL_BIAS / 100, USUAL_POWER / 100)
    async with ctx.writing() as transaction:
        found = await die_store.stored(transaction, ctx.place.server, found)
    goal = planned.rolls_sequential
    data = {"total": found.total, "goal": goal}
    return Reply(wording.pad_text(found, goal), data, buttons=wording.pad_buttons(found, goal))


async def report(ctx: Context, die: str) -> Reply:
    async with ctx.reading() as transaction:
        found = await die_store.existing(transaction, ctx.place.server, die)
        trail = await die_store.trail_of(transaction, found)
        people = await die_store.contributors(transaction, found)
    seconds = seconds_to_fit(found.total, found.faces.sides)
    return await ctx.workers.run_if_slow(
        seconds, report_on, found.name, found.faces, found.counts, trail, people
    )


async def own_dice(ctx: Context, sides: int, rolls: int) -> Reply:
    rolled = np.array(ctx.dice.rolls(sides, rolls), np.uint8)
    counts, trail = np.bincount(rolled, minlength=sides + 1)[1:].tolist(), trail_through([0] * sides, rolled)
    name, seconds = f"Sojourn's own d{sides}", seconds_to_fit(rolls, sides)
    return await ctx.workers.run_if_slow(seconds, report_on, name, Faces(sides), counts, trail, ())


async def list_all(ctx: Context, page: int) -> Reply:
    async with ctx.reading() as transaction:
        found = await die_store.every(transaction, ctx.place.server)
    head = f"**{counted(len(found), 'die', 'dice')} in the log**"
    if not found:
        head += "\nStart with `/fairness log`."
    rows = [f"- {escaped(each.name)}: {each.faces}, {counted(each.total, 'roll')}" for each in found]
    data = [{"name": each.name, "sides": each.faces.sides, "total": each.total} for each in found]
    return paged("fairness list", head, rows, page, {"dice": data})


async def history(ctx: Context, die: str, page: int) -> Reply:
    async with ctx.reading() as transaction:
        found = await die_store.existing(transaction, ctx.place.server, die)
        entries = await batch_store.latest(transaction, found, _HISTORY_LENGTH)
    which = "the last " if len(entries) == _HISTORY_LENGTH else ""
    head = f"**{escaped(found.name)}: {which}{counted(len(entries), 'batch', 'batches')}** (times in UTC)"
    rows = [wording.history_line(each, found.faces) for each in entries]
    data = [
        {"batch": each.number, "by": each.user.name, "logged_at": each.logged_at, "rolls": each.batch.size}
        for each in entries
    ]
    return paged("fairness history", head, rows, page, {"batches": data}, die=found.name)


async def export_log(ctx: Context, die: str) -> Reply:
    async with ctx.reading() as transaction:
        found = await die_store.existing(transaction, ctx.place.server, die)
        entries = (await batch_store.latest(transaction, found, export.MOST_EXPORTED_ROWS + 1))[::-1]
        people = await die_store.contributors(transaction, found)
    if not entries:
        raise Refusal(f"{quoted(found.name)} has no rolls yet.", "/fairness log die:red d20 rolls:3 17 20")
    seconds = export.SECONDS_A_ROW * sum(len(each.batch.rolls or each.batch.counts) for each in entries)
    text = f"**{counted(found.total, 'roll')} of {escaped(found.name)}**"
    if not (file := await ctx.workers.run_if_slow(seconds, export.batches_csv, found.faces, entries)):
        text += "\nThere are too many batches to list, so this has each contributor's counts."
        file = export.totals_csv(found.faces, people)
    return Reply(text, {"total": found.total}, files=[file])


async def undo(ctx: Context, die: str, whose: Person | None, number: int | None) -> Reply:
    goal = Stamp.of(ctx.stamp).goal
    async with ctx.writing() as transaction:
        await _check_stamp(ctx, transaction, die)
        found = await die_store.existing(transaction, ctx.place.server, die)
        entry = await _entry_to_remove(ctx, transaction, found, whose, number)
        if goal and time.time() - entry.logged_at > _PAD_UNDO_SECONDS:
            raise Refusal("Your last batch is over an hour old. To take it back, type the command.")
        after = await batch_store.remove(transaction, found, entry)
    rolls, shown = counted(entry.batch.size, "roll"), wording.echo(entry.batch, found.faces)
    data = {"removed": entry.batch.size, "total": after.total}
    if goal:
        return Reply(
            wording.pad_text(after, goal, f"{wording.who(ctx.user)} took back {rolls}: {shown}"), data
        )
    copy = export.batches_csv(found.faces, [entry]) if shown.endswith("…") else None
    text = lines(
        f"**Took back {rolls}** of {escaped(found.name)}",
        f"That was {wording.described(entry)}: {shown}",
        f"That leaves {after.total:,}.{' A copy is attached.' if copy else ''}",
    )
    return Reply(text, data, files=[copy] if copy else [])


async def delete(ctx: Context, die: str, confirm: bool) -> Reply:
    async with ctx.writing() as transaction:
        await _check_stamp(ctx, transaction, die)
        found = await die_store.existing(transaction, ctx.place.server, die)
        if not found.answers_to(ctx.user):
            raise Refusal(
                "Only the die's owner, who started its log, or a manager can delete it.", "/fairness list"
            )
        if confirm:
            await die_store.delete(transaction, found)
    what = f"{escaped(found.name)} and its {counted(found.total, 'roll')}"
    if confirm:
        return Reply(f"**Deleted {what}**", {"deleted": True})
    for_good = write_line("fairness delete", die=found.name, confirm=True)
    buttons = [
        Button("Export first", write_line("fairness export", die=found.name)),
        Button("Delete for good", for_good, str(Stamp(found.id))),
    ]
    text = f"**Delete {what}?**\nThis can't be undone. To go on, use `confirm:true`."
    return Reply(text, {"deleted": False}, buttons=buttons)


async def _read_batch(
    ctx: Context, faces: Faces, rolls: str | None, counts: str | None, file: Upload | None, column: str
) -> Batch:
    if sum(map(bool, (rolls, counts, file))) > 1:
        raise Refusal("Give only one of `rolls`, `counts` and `file`.")
    if counts and column:
        raise Refusal("`column` is for a `file`, not for `counts`.")
    try:
        if file:
            return await ctx.workers.run(read_roll_file, await file.read(MOST_LOG_MEGABYTES), faces, column)
        if rolls:
            return await ctx.workers.run_if_slow(
                len(rolls) * _SECONDS_A_BYTE, read_typed_rolls, rolls, faces, column
            )
        return read_tally(counts or "", faces)
    except Refusal as refusal:
        raise Refusal(f"{refusal.cause} Nothing was logged.", refusal.example) from None


async def _check_stamp(ctx: Context, transaction: Transaction, name: str) -> None:
    if ctx.stamp:
        found = await die_store.find(transaction, ctx.place.server, name)
        if not found or found.id != Stamp.of(ctx.stamp).die_id:
            raise Refusal("The die that this button was for has been deleted.", "/fairness list")


async def _entry_to_remove(
    ctx: Context, transaction: Transaction, die: LoggedDie, whose: Person | None, number: int | None
) -> LoggedBatch:
    history = "/fairness history die:red d20"
    if whose and number:
        raise Refusal("Give `user` or `batch`, not both.")
    if number:
        entry = await batch_store.numbered(transaction, die, number)
        missing = f"There is no batch {number:,}. It may have been taken back already."
    else:
        entry = await batch_store.last_by(transaction, die, whose or ctx.user)
        missing = f"There is no batch from {wording.who(whose) if whose else 'you'} to take back."
    if not entry:
        raise Refusal(missing, history)
    if entry.user.id != ctx.user.id and not die.answers_to(ctx.user):
        raise Refusal("Only the die's owner or a manager can take back someone else's batch.", history)
    return entry
