"""/fairness: a roll log that the whole server feeds, and tests of it."""

import functools
import re
import time

import numpy as np
from discord.app_commands import Range
from discord.ext import commands

from bot.context import Context
from bot.fairness import batch_store as batches
from bot.fairness import die_store as dice
from bot.fairness import export, wording
from bot.fairness.batch_store import Entry
from bot.fairness.chi_square import seconds_to_fit
from bot.fairness.die_store import FEWEST_SIDES, MOST_SIDES, LoggedDie
from bot.fairness.evidence import trail_through
from bot.fairness.planning import plan
from bot.fairness.reading.batches import Batch, Faces, read_tally
from bot.fairness.reading.logs import MOST_MEGABYTES, read_roll_file, read_typed_rolls
from bot.fairness.report import report_on
from bot.fairness.tool_replies import fit_reply, plan_reply
from bot.fairness.wording import Stamp
from bot.frontends.command_line import write_line
from bot.frontends.commands import command
from bot.frontends.options import FileOption, Name, Page, UserOption
from bot.markdown import escaped, quoted
from bot.people import Person
from bot.reading.names import matching
from bot.reading.uploads import Upload
from bot.render.pages import paged
from bot.render.text import counted, lines
from bot.reply import Button, File, Form, NeedsText, Refusal, Reply
from bot.storage.database import Transaction

Sides = Range[int, FEWEST_SIDES, MOST_SIDES]

BIAS, POWER = 50, 80
_LEAST_BIAS = 5
_HISTORY_LENGTH = 250
_PAD_UNDO_SECONDS = 60 * 60
_SECONDS_A_BYTE = 1e-5  # of reading, at worst
_DESCRIBED = {
    "die": "The die's name, such as red d20",
    "sides": "How many sides it has, if its name does not say",
    "page": "Which page of a long list",
}


class Fairness(commands.GroupCog, name="fairness", description="Test physical dice for bias"):
    async def _die_names(self, ctx: Context, typed: str) -> list[str]:
        async with ctx.reading() as transaction:
            return matching(typed, await dice.names(transaction, ctx.place.server))

    _die_command = functools.partial(command, complete={"die": _die_names}, described=_DESCRIBED)

    @_die_command(
        "/fairness log die:red d20 rolls:3 17 20",
        "/fairness log die:old faithful sides:6 counts:1:12 2:9 6:20",
        "/fairness log die:red d20 file:tally.csv",
        "/fairness log die:red d20 file:rolls.csv column:red",
    )
    async def log(
        self,
        ctx: Context,
        die: Name,
        rolls: str | None = None,
        counts: str | None = None,
        file: FileOption | None = None,
        column: Name | None = None,
        sides: Sides | None = None,
    ) -> Reply:
        """Add rolls of a physical die to the server's shared log.

        Args:
            rolls: The faces that came up, such as 3 17 20
            counts: A tally: 1:12 2:9, or one count for each face in order
            file: A text, CSV or xlsx file of rolls or of a tally
            column: Which column of the file: its heading or number, or all, or tally
        """
        has_signs = bool(re.fullmatch(r"[0\s,;]*[-+−][-+−0\s,;]*", rolls or ""))
        async with ctx.reading() as transaction:
            await _check_stamp(ctx, transaction, die)
            found = await dice.existing_or_new(
                transaction, ctx.place.server, ctx.user, die, sides, has_signs=has_signs
            )
        if not (rolls or counts or file):
            line = write_line("fairness log", die=die, column=column, sides=sides)
            form = Form(f"Rolls of {found.name}", "The faces that came up", line, "rolls", "3 17 20 1 12")
            raise NeedsText("Give the `rolls`, their `counts`, or a `file`.", form)
        batch = await _read_batch(ctx, found.faces, rolls, counts, file, column or "")
        async with ctx.writing() as transaction:
            before = await dice.stored(transaction, ctx.place.server, found)
            twin = await batches.twin_of(transaction, before, batch)
            after, number = await batches.add(transaction, before, ctx.user, batch)
        warning = wording.repeat_warning(twin, batch.counts == before.counts and batch.size >= 20)
        data = {"added": batch.size, "total": after.total, "batch": number, "repeat": bool(warning)}
        if goal := Stamp.of(ctx.stamp).goal:
            added = (
                wording.echo(batch, after.faces)
                if batch.size == 1
                else f"{batch.size:,}. {wording.reading(batch, after.faces)}"
            )
            return Reply(
                wording.pad_text(after, goal, f"{wording.who(ctx.user)} logged {added}", warning), data
            )
        return Reply(
            lines(
                f"**Logged {counted(batch.size, 'roll')}** for {escaped(after.name)}",
                wording.reading(batch, after.faces),
                f"That makes {after.total:,} in all." if before.total else "This starts a new log.",
                warning,
            ),
            data,
            buttons=[
                wording.report_button(after),
                Button(
                    "Undo", write_line("fairness undo", die=after.name, batch=number), str(Stamp(after.id))
                ),
            ],
        )

    @_die_command("/fairness pad die:red d20")
    async def pad(self, ctx: Context, die: Name, sides: Sides | None = None) -> Reply:
        """Post a keypad on which everyone can log this die's rolls."""
        async with ctx.reading() as transaction:
            found = await dice.existing_or_new(transaction, ctx.place.server, ctx.user, die, sides)
        goal = (await ctx.workers.run(plan, found.faces.sides, 1 + BIAS / 100, POWER / 100)).rolls_sequential
        async with ctx.writing() as transaction:
            found = await dice.stored(transaction, ctx.place.server, found)
        data = {"total": found.total, "goal": goal}
        return Reply(wording.pad_text(found, goal), data, buttons=wording.pad_buttons(found, goal))

    @_die_command("/fairness report die:red d20", chart=True)
    async def report(self, ctx: Context, die: Name) -> Reply:
        """Is this die biased, and by how much? Safe to ask after every handful."""
        async with ctx.reading() as transaction:
            found = await dice.existing(transaction, ctx.place.server, die)
            trail, people = (
                await dice.trail_of(transaction, found),
                await dice.contributors(transaction, found),
            )
        seconds = seconds_to_fit(found.total, found.faces.sides)
        return await ctx.workers.run_if_slow(
            seconds, report_on, found.name, found.faces, found.counts, trail, people
        )

    @command("/fairness plan sides:20", "/fairness plan sides:6 bias:25 power:90", chart=True)
    async def plan(
        self,
        ctx: Context,
        sides: Sides,
        bias: Range[float, -100, 1000] = BIAS,
        power: Range[float, 10, 99] = POWER,
    ) -> Reply:
        """How many rolls does it take to expose a biased die?

        Args:
            sides: How many sides the die has
            bias: By what percentage one face is too common; negative for too rare (default: 50)
            power: The percentage of such dice to catch (default: 80)
        """
        if abs(bias) < _LEAST_BIAS:
            raise Refusal(f"`bias` is a percentage, of at least {_LEAST_BIAS}: 50 is half as common again.")
        if bias > (most := 100 * (sides - 1)):
            raise Refusal(f"At a `bias` of {most}, a d{sides} already shows that face every time.")
        return await ctx.workers.run(plan_reply, sides, bias, power)

    @command(
        "/fairness test counts:8 12 9 11 6 14",
        "/fairness test counts:2 6 9 12 13 18 15 10 8 5 2 expected:2d6",
        "/fairness test counts:90 28 33 9 expected:9 3 3 1",
        chart=True,
    )
    async def test(self, ctx: Context, counts: str, expected: str | None = None) -> Reply:
        """Test some counts once, by chi-square. Nothing is stored.

        Args:
            counts: How often each result came up, lowest first; or named, as in 2:5 3:9
            expected: Weights such as 9 3 3 1, or dice such as 2d6 (default: equal chances)
        """
        return await ctx.workers.run(fit_reply, counts, expected)

    @command("/fairness bot sides:20", name="bot", chart=True)
    async def own_dice(self, ctx: Context, sides: Sides, rolls: Range[int, 1, 100_000] = 10_000) -> Reply:
        """Test the bot's own dice, on fresh rolls. Nothing is stored.

        Args:
            sides: How many sides to roll
            rolls: How many times (default: 10,000)
        """
        rolled = np.array(ctx.dice.rolls(sides, rolls), np.uint8)
        counts, trail = (
            np.bincount(rolled, minlength=sides + 1)[1:].tolist(),
            trail_through([0] * sides, rolled),
        )
        name = f"Sojourn's own d{sides}"
        return await ctx.workers.run_if_slow(
            seconds_to_fit(rolls, sides), report_on, name, Faces(sides), counts, trail, ()
        )

    @command("/fairness list", name="list", described=_DESCRIBED)
    async def list_dice(self, ctx: Context, page: Page = 1) -> Reply:
        """The dice in this server's log."""
        async with ctx.reading() as transaction:
            found = await dice.every(transaction, ctx.place.server)
        head = f"**{counted(len(found), 'die', 'dice')} in the log**" + "\nStart with `/fairness log`." * (
            not found
        )
        rows = [f"- {escaped(each.name)}: {each.faces}, {counted(each.total, 'roll')}" for each in found]
        data = [{"name": each.name, "sides": each.faces.sides, "total": each.total} for each in found]
        return paged("fairness list", head, rows, page, {"dice": data})

    @_die_command("/fairness history die:red d20")
    async def history(self, ctx: Context, die: Name, page: Page = 1) -> Reply:
        """Who logged what and when, the newest first."""
        async with ctx.reading() as transaction:
            found = await dice.existing(transaction, ctx.place.server, die)
            entries = await batches.latest(transaction, found, _HISTORY_LENGTH)
        which = "the last " * (len(entries) == _HISTORY_LENGTH) + counted(len(entries), "batch", "batches")
        rows = [wording.history_line(each, found.faces) for each in entries]
        data = [
            {
                "batch": each.number,
                "by": each.user.name,
                "logged_at": each.logged_at,
                "rolls": each.batch.size,
            }
            for each in entries
        ]
        head = f"**{escaped(found.name)}: {which}** (times in UTC)"
        return paged("fairness history", head, rows, page, {"batches": data}, die=found.name)

    @_die_command("/fairness export die:red d20")
    async def export(self, ctx: Context, die: Name) -> Reply:
        """Get a die's log as a CSV, which /fairness log reads back."""
        async with ctx.reading() as transaction:
            found = await dice.existing(transaction, ctx.place.server, die)
            entries = (await batches.latest(transaction, found, export.MOST_ROWS + 1))[::-1]
            people = await dice.contributors(transaction, found)
        if not entries:
            raise Refusal(
                f"{quoted(found.name)} has no rolls yet.", "/fairness log die:red d20 rolls:3 17 20"
            )
        file = await _batches_csv(ctx, found.faces, entries)
        return Reply(
            lines(
                f"**{counted(found.total, 'roll')} of {escaped(found.name)}**",
                None
                if file
                else "There are too many batches to list, so this has each contributor's counts.",
            ),
            {"total": found.total},
            files=[file or export.totals_csv(found.faces, people)],
        )

    @_die_command("/fairness undo die:red d20")
    async def undo(
        self,
        ctx: Context,
        die: Name,
        user: UserOption | None = None,
        batch: Range[int, 1, 10**9] | None = None,
    ) -> Reply:
        """Take back your last batch. The die's owner or a manager can take back anyone's.

        Args:
            user: Whose last batch (default: yours)
            batch: Or this batch, by its number in /fairness history
        """
        goal = Stamp.of(ctx.stamp).goal
        async with ctx.writing() as transaction:
            await _check_stamp(ctx, transaction, die)
            found = await dice.existing(transaction, ctx.place.server, die)
            entry = await _entry_to_remove(ctx, transaction, found, user, batch)
            if goal and time.time() - entry.logged_at > _PAD_UNDO_SECONDS:
                raise Refusal("Your last batch is over an hour old. To take it back, type the command.")
            after = await batches.remove(transaction, found, entry)
        rolls, shown = counted(entry.batch.size, "roll"), wording.echo(entry.batch, found.faces)
        data = {"removed": entry.batch.size, "total": after.total}
        if goal:
            return Reply(
                wording.pad_text(after, goal, f"{wording.who(ctx.user)} took back {rolls}: {shown}"), data
            )
        copy = export.batches_csv(found.faces, [entry]) if shown.endswith("…") else None
        return Reply(
            lines(
                f"**Took back {rolls}** of {escaped(found.name)}",
                f"That was {wording.described(entry)}: {shown}",
                f"That leaves {after.total:,}.{' A copy is attached.' * bool(copy)}",
            ),
            data,
            files=[copy] if copy else [],
        )

    @_die_command("/fairness delete die:red d20", private=True)
    async def delete(self, ctx: Context, die: Name, confirm: bool = False) -> Reply:
        """Delete a die and all its rolls, if it is yours or you are a manager. It asks first.

        Args:
            confirm: Yes, delete it for good
        """
        async with ctx.writing() as transaction:
            await _check_stamp(ctx, transaction, die)
            found = await dice.existing(transaction, ctx.place.server, die)
            if not found.answers_to(ctx.user):
                raise Refusal(
                    "Only the die's owner, who started its log, or a manager can delete it.", "/fairness list"
                )
            if confirm:
                await dice.delete(transaction, found)
        what = f"{escaped(found.name)} and its {counted(found.total, 'roll')}"
        if confirm:
            return Reply(f"**Deleted {what}**", {"deleted": True})
        return Reply(
            f"**Delete {what}?**\nThis can't be undone. To go on, use `confirm:true`.",
            {"deleted": False},
            buttons=[
                Button("Export first", write_line("fairness export", die=found.name)),
                Button(
                    "Delete for good",
                    write_line("fairness delete", die=found.name, confirm=True),
                    str(Stamp(found.id)),
                ),
            ],
        )


async def _read_batch(
    ctx: Context, faces: Faces, rolls: str | None, counts: str | None, file: Upload | None, column: str
) -> Batch:
    if sum(map(bool, (rolls, counts, file))) > 1:
        raise Refusal("Give only one of `rolls`, `counts` and `file`.")
    if counts and column:
        raise Refusal("`column` is for a `file`, not for `counts`.")
    try:
        if file:
            return await ctx.workers.run(read_roll_file, await file.read(MOST_MEGABYTES), faces, column)
        if rolls:
            return await ctx.workers.run_if_slow(
                len(rolls) * _SECONDS_A_BYTE, read_typed_rolls, rolls, faces, column
            )
        return read_tally(counts or "", faces)
    except Refusal as refusal:
        raise Refusal(f"{refusal.cause} Nothing was logged.", refusal.example) from None


async def _batches_csv(ctx: Context, faces: Faces, entries: list[Entry]) -> File | None:
    seconds = export.SECONDS_A_ROW * sum(len(each.batch.rolls or each.batch.counts) for each in entries)
    return await ctx.workers.run_if_slow(seconds, export.batches_csv, faces, entries)


async def _check_stamp(ctx: Context, transaction: Transaction, name: str) -> None:
    if ctx.stamp:
        found = await dice.find(transaction, ctx.place.server, name)
        if not found or found.id != Stamp.of(ctx.stamp).die_id:
            raise Refusal("The die that this button was for has been deleted.", "/fairness list")


async def _entry_to_remove(
    ctx: Context, transaction: Transaction, die: LoggedDie, whose: Person | None, number: int | None
) -> Entry:
    history = "/fairness history die:red d20"
    if whose and number:
        raise Refusal("Give `user` or `batch`, not both.")
    if number:
        entry = await batches.numbered(transaction, die, number)
        missing = f"There is no batch {number:,}. It may have been taken back already."
    else:
        entry = await batches.last_by(transaction, die, whose or ctx.user)
        missing = f"There is no batch from {wording.who(whose) if whose else 'you'} to take back."
    if not entry:
        raise Refusal(missing, history)
    if entry.user.id != ctx.user.id and not die.answers_to(ctx.user):
        raise Refusal("Only the die's owner or a manager can take back someone else's batch.", history)
    return entry


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Fairness())
