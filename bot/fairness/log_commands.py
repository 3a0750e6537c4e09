"""/fairness log: reading what was sent, and storing the rolls in it that are new."""

import contextlib
import operator
import re
from dataclasses import dataclass, replace
from functools import partial

from bot.context import Change, Context, Visit
from bot.fairness import batch_store, die_store, wording
from bot.fairness.batch_store import Origin
from bot.fairness.die_store import LoggedDie
from bot.fairness.reading.batches import Batch, Faces, added, read_tally
from bot.fairness.reading.logs import MOST_LOG_MEGABYTES, read_roll_file, read_typed_rolls
from bot.fairness.repeats.exports import overlap_with_log_and_itself
from bot.fairness.repeats.known import Overlap, may_repeat
from bot.fairness.repeats.tallies import LONGEST_HANDFUL
from bot.fairness.repeats.wording import question_about, skipped_line
from bot.fairness.stamps import Stamp, existing_or_new
from bot.markdown import escaped
from bot.reading.uploads import Upload
from bot.render.text import counted, lines
from bot.reply import Button, Form, NeedsText, Refusal, Reply, write_line

_TRIES = 3
_MOST_NEWER_BATCHES = 200
_SAMPLE_LENGTH = 16


@dataclass(frozen=True)
class _Plan:
    die: LoggedDie  # as it was when compared
    sent: Batch
    new: Batch
    origin: Origin
    overlap: Overlap | None = None


class _Overtaken(Refusal):
    pass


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
    again: bool | None,
) -> Reply:
    """With `again` false, rolls in doubt are taken as already logged. With none, it asks."""
    has_signs = bool(re.fullmatch(r"[0\s,;]*+[-+−][-+−0\s,;]*+", rolls or ""))
    found = await ctx.read(existing_or_new, die, sides, expected, has_signs)
    line = partial(
        write_line, "fairness log", die=die, column=column, sides=sides, where=where, expected=expected
    )
    if not (rolls or counts or file):
        title = f"Rolls of {found.name}"
        form = Form(title, "The faces that came up", line(again=again), "rolls", "3 17 20 1 12")
        raise NeedsText("Give the `rolls`, their `counts`, or a `file`.", form)
    batch = await _read_batch(ctx, found.faces, rolls, counts, file, column or "", where or "")
    batch = replace(batch, is_sheet=bool(file) or batch.size > LONGEST_HANDFUL)
    again_line = line(
        again=True, rolls=rolls, counts=counts, file=file and file.handle, encoding=file and file.encoding
    )
    prepare = partial(_prepare, found, batch, again, again_line)
    for _ in range(_TRIES - 1):
        with contextlib.suppress(_Overtaken):
            return await ctx.write_prepared(prepare)
    return await ctx.write_prepared(prepare)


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
        raise Refusal("Give only one of `rolls`, `counts` and `file`.", "/help topic:fairness log")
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


def _prepare(
    found: LoggedDie, sent: Batch, again: bool | None, again_line: str, visit: Visit
) -> Change[Reply]:
    die = die_store.current(visit, found)
    if again:
        plan = _Plan(die, sent, _not_logged_by_this_reply(visit, die, sent), Origin(is_again=True))
    elif overlap := overlap_with_log_and_itself(visit, die, sent, die.batches_begun):
        if overlap.doubt and again is None:
            raise question_about(overlap, die)
        plan = _Plan(die, sent, overlap.new, overlap.origin, overlap)
    else:
        plan = _Plan(die, sent, sent, Origin())
    return partial(_add, plan, again_line)


def _not_logged_by_this_reply(visit: Visit, die: LoggedDie, sent: Batch) -> Batch:
    """The button under a reply logs what that skipped: its new rolls are in already."""
    own = Stamp.of(visit.stamp).own_batch
    if not (own and (entry := batch_store.numbered(visit, die, own))):
        return sent
    overlap = overlap_with_log_and_itself(visit, die, sent, own - 1)
    if not overlap or overlap.new.counts != entry.batch.counts:
        raise Refusal(f"The log has changed since. Take back batch {own:,}, and send it with `again:true`.")
    return overlap.repeated


def _add(plan: _Plan, again_line: str, visit: Visit) -> Reply:
    after = before = die_store.stored(visit, plan.die)
    if plan.origin.is_again:
        _check_first_press(visit, before)
    elif may_repeat(plan.sent) and _is_overtaken(visit, plan, before):
        raise _Overtaken(die_store.just_changed(before))
    if plan.new.size:
        origin = replace(plan.origin, is_short_file=plan.sent.is_sheet and plan.new.size <= LONGEST_HANDFUL)
        after = batch_store.add(visit, before, visit.user, plan.new, origin)
    return _reply(visit, plan, before, after, again_line)


def _check_first_press(visit: Visit, die: LoggedDie) -> None:
    offered_at = Stamp.of(visit.stamp).batches
    if offered_at and batch_store.has_again_since(visit, die, offered_at):
        raise Refusal("Repeated rolls have been logged since that button was offered.", "/fairness list")


def _is_overtaken(visit: Visit, plan: _Plan, now: LoggedDie) -> bool:
    """Whether the log has changed, since it was compared, in a way that could alter what is new."""
    if now == plan.die:
        return False
    newer = batch_store.since(visit, now, plan.die.batches_begun, _MOST_NEWER_BATCHES + 1)
    if len(newer) > _MOST_NEWER_BATCHES:
        return True
    has_lost_rolls = added(plan.die.counts, *(each.batch.counts for each in newer)) != now.counts
    if plan.overlap and (has_lost_rolls or any(each.origin.sheet for each in newer)):
        return True
    return any(_may_share(plan.sent, each.batch) for each in newer if may_repeat(each.batch))


def _may_share(first: Batch, second: Batch) -> bool:
    """A glance, brief enough for a write."""
    small, large = sorted((first, second), key=lambda each: each.size)
    if small.rolls and large.rolls:
        return small.rolls[:_SAMPLE_LENGTH] in large.rolls or small.rolls[-_SAMPLE_LENGTH:] in large.rolls
    return all(map(operator.le, small.counts, large.counts))


def _reply(visit: Visit, plan: _Plan, before: LoggedDie, after: LoggedDie, again_line: str) -> Reply:
    size, name = plan.new.size, escaped(after.name)
    number = after.batches_begun if size else None
    skipped = plan.overlap.repeated.size if plan.overlap else 0
    data = {"added": size, "total": after.total, "batch": number, "skipped": skipped, "repeat": skipped > 0}
    reading = wording.how_it_was_read(plan.sent, after.faces)
    skipping = skipped_line(plan.overlap, after) if plan.overlap else None
    stamp = Stamp.of(visit.stamp)
    if stamp.goal:
        logged = wording.echo(plan.new, after.faces) if plan.sent.size == 1 else f"{size:,}. {reading}"
        news = f"{wording.who(visit.user)} logged {logged}"
        return Reply(wording.pad_text(after, stamp.goal, news, skipping), data)
    buttons = [wording.report_button(after)]
    stamp = Stamp(after.id)
    if size:
        headline = f"**Logged {counted(size, 'new roll' if skipped else 'roll')}** for {name}"
        so_far = f"That makes {after.total:,} in all." if before.total else wording.new_log(after.faces)
        buttons.append(Button("Undo", write_line("fairness undo", die=after.name, batch=number), str(stamp)))
    else:
        headline, so_far = f"**No new rolls** for {name}", f"It still has {after.total:,}."
    if skipped:
        stamp = stamp._replace(batches=after.batches_begun, own_batch=number or 0)
        buttons.append(Button(f"Log those {skipped:,} again", again_line, str(stamp)))
    return Reply(lines(headline, skipping, reading, so_far), data, buttons=buttons)
