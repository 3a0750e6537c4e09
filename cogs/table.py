"""/table: what turns up."""

import re

from discord.app_commands import Range
from discord.ext import commands

from bot.campaign.atlas import Atlas
from bot.campaign.starters import starter_tables
from bot.campaign.wording import as_gm, seen_as_gm, table_names
from bot.context import Context
from bot.frontends.command_line import write_line
from bot.frontends.commands import command
from bot.frontends.options import FileOption, Name, Page
from bot.markdown import escaped, quoted, shortened
from bot.reading.names import name_key, read_name
from bot.reading.numbers import normalised
from bot.render.pages import paged
from bot.render.sheets import csv_file
from bot.render.text import counted, fitting, lines, percent, span
from bot.reply import Button, File, Form, NeedsText, Refusal, Reply
from bot.tables import lookup
from bot.tables.importing import Imported, table_from
from bot.tables.table import RandomTable

MOST_MEGABYTES = 2
_NAMES = {"name": table_names}
_ROWS_ROOM = 1750
_PREVIEW_ROOM = 700
_SECONDS_PER_CHARACTER = 1e-5


class Tables(commands.GroupCog, name="table", description="Random tables of what turns up"):
    @command(
        "/table import name:cellar rows:1-3 2d4 rats; 4-5 Damp; 6 [dungeon]",
        "/table import name:pass file:pass.txt",
        "/table import name:pass file:pass.csv column:night",
        name="import",
        private=True,
    )
    async def import_table(
        self,
        ctx: Context,
        name: Name,
        file: FileOption | None = None,
        rows: str | None = None,
        column: Name | None = None,
        die: Name | None = None,
    ) -> Reply:
        """Add a table from a file or pasted text. With neither, a paste box opens.

        Args:
            name: The table's name; one of the same name is replaced
            file: A text, Markdown, CSV or xlsx file
            rows: The rows, with ; between them
            column: Which column has the results, if there are several
            die: What to roll on it, such as 2d6 or d8+2, if the table does not say
        """
        name = read_name(name)
        async with ctx.reading() as transaction:
            await seen_as_gm(ctx, transaction)
        if file and rows is not None:
            raise Refusal("Give `file` or `rows`, not both.")
        source = await file.read(MOST_MEGABYTES) if file else rows
        if source is None:
            line = write_line("table import", name=name, column=column, die=die)
            form = Form(
                f"Import {name}", "Paste the table", line, "rows", "1-3 2d4 rats\n4-5 Damp\n6 A ghost"
            )
            raise NeedsText("Give the table as a `file`, or as `rows` with `;` between them.", form)
        seconds = len(source) * _SECONDS_PER_CHARACTER if isinstance(source, str) else 1
        imported = await ctx.workers.run_if_slow(seconds, table_from, name, source, column, die)
        async with ctx.writing() as transaction:
            atlas = Atlas(transaction, await as_gm(ctx, transaction))
            replaced = await atlas.own_table(name)
            await atlas.put_table(imported.table)
            tables = await atlas.reachable(name)
            lookup.check_for_loops(imported.table, tables, imported.lines)
        return _import_reply(imported, tables, replaced)

    @command("/table show name:forest", private=True, complete=_NAMES)
    async def show(self, ctx: Context, name: Name) -> Reply:
        """Show a table, with each row's chance.

        Args:
            name: The table's name
        """
        table = await _table(ctx, name)
        shown = fitting(_row_lines(table), _ROWS_ROOM)
        more = len(table.rows) - len(shown)
        return Reply(
            lines(_heading(table), *shown, f"-# And {more:,} more: the CSV has them all." if more else None),
            {"rows": len(table.rows), "chances": table.chances()},
            files=[_sheet(table, with_chances=True)] if more else (),
            buttons=[_roll_button(table)],
        )

    @command(
        "/table roll name:forest", "/table roll name:forest roll:7 modifier:2", private=True, complete=_NAMES
    )
    async def roll(
        self, ctx: Context, name: Name, roll: str | None = None, modifier: Range[int, -10_000, 10_000] = 0
    ) -> Reply:
        """Roll on a table.

        Args:
            name: The table's name
            roll: What you rolled yourself; 00 is 100
            modifier: Added to the roll
        """
        async with ctx.reading() as transaction:
            atlas = Atlas(transaction, await seen_as_gm(ctx, transaction))
            table, tables = await atlas.table(name), await atlas.reachable(name)
        natural = lookup.roll_die(table, ctx.dice) if roll is None else _read_roll(roll, table)
        found = lookup.look_up(table, natural + modifier, tables, ctx.dice)
        rolled = (
            f"{natural} {'+' if modifier > 0 else '−'} {abs(modifier)} = {found.roll}"
            if modifier
            else natural
        )
        onward = "".join(f", then {each} on {quoted(other, 20)}" for other, each in found.trail[1:4])
        nearest = (
            ""
            if table.row_for(found.roll).holds(found.roll)
            else " That is off the table, so I took the nearest row."
        )
        return Reply(
            lines(
                f"**{escaped(found.text)}**",
                f"Rolled {rolled} on {quoted(table.name)} ({table.die}){onward}.{nearest}",
            ),
            {"roll": found.roll, "result": found.text},
            buttons=[Button("Again", write_line("table roll", name=table.name, modifier=modifier or None))],
        )

    @command("/table list", name="list", private=True)
    async def list_tables(self, ctx: Context, page: Page = 1) -> Reply:
        """List your tables and the starter ones.

        Args:
            page: Which page of a long list
        """
        async with ctx.reading() as transaction:
            own = await Atlas(transaction, await seen_as_gm(ctx, transaction)).own_tables()
        starters = [table for key, table in starter_tables().items() if key not in own]
        rows = [f"- {_heading(table)}" for table in own.values()] + [
            f"- {_heading(each)}, starter" for each in starters
        ]
        return paged(
            "table list",
            "**Tables**",
            rows,
            page,
            {"tables": [each.name for each in (*own.values(), *starters)]},
        )

    @command("/table export name:forest", private=True, complete=_NAMES)
    async def export(self, ctx: Context, name: Name) -> Reply:
        """Get a table as a CSV, which imports back.

        Args:
            name: The table's name
        """
        table = await _table(ctx, name)
        return Reply(_heading(table), {"rows": len(table.rows)}, files=[_sheet(table)])

    @command("/table delete name:cellar", private=True, complete=_NAMES)
    async def delete(self, ctx: Context, name: Name) -> Reply:
        """Delete one of your tables. A last copy is attached.

        Args:
            name: The table's name
        """
        async with ctx.writing() as transaction:
            atlas = Atlas(transaction, await as_gm(ctx, transaction))
            await atlas.delete_table(table := await atlas.table(name))
        text = lines(
            f"**Deleted the table {escaped(table.name)}**", "To get it back, import the attached copy."
        )
        return Reply(text, {"rows": len(table.rows)}, files=[_sheet(table)])


async def _table(ctx: Context, name: str) -> RandomTable:
    async with ctx.reading() as transaction:
        return await Atlas(transaction, await seen_as_gm(ctx, transaction)).table(name)


def _read_roll(typed: str, table: RandomTable) -> int:
    text, outcomes = normalised(typed), table.outcomes()
    if re.fullmatch(r"[-+]?[0-9]{1,9}", text):
        is_top = not int(text) and outcomes.low > 0 and outcomes.high == 10 ** len(text)
        roll = outcomes.high if is_top else int(text)
        if any(row.holds(roll) for row in table.rows):
            return roll
    raise Refusal(
        f"{quoted(typed)} is not a roll on that table: {table.die} gives {outcomes.low} to {outcomes.high}."
    )


def _heading(table: RandomTable) -> str:
    return f"**{escaped(table.name)}**: {table.die}, {counted(len(table.rows), 'row')}"


def _row_lines(table: RandomTable, length: int = 500) -> list[str]:
    return [
        f"`{row.rolls if None in row.rolls else span(*row.rolls)}` {percent(min(chance, 1))}"
        f" {escaped(shortened(row.text, length))}"
        for row, chance in zip(table.rows, table.chances(), strict=True)
    ]


def _sheet(table: RandomTable, *, with_chances: bool = False) -> File:
    header = (table.die.replace("−", "-"), "Result", "Chance")
    rows = [
        (str(row.rolls), row.text, chance) for row, chance in zip(table.rows, table.chances(), strict=True)
    ]
    width = 3 if with_chances else 2
    return csv_file("table", header[:width], [row[:width] for row in rows])


def _roll_button(table: RandomTable) -> Button:
    return Button("Roll on it", write_line("table roll", name=table.name))


def _import_reply(imported: Imported, tables: lookup.Tables, replaced: RandomTable | None) -> Reply:
    table, notes = imported.table, list(imported.notes[:3])
    if len(imported.notes) > 3:
        notes.append(f"And {len(imported.notes) - 3} more like that.")
    if unreached := table.chances().count(0):
        notes.append(f"{counted(unreached, 'row')} can be reached only with a modifier.")
    if unknown := sorted({key for _, key in lookup.references(table)} - {*tables, name_key(table.name)}):
        notes.append(f"{quoted(unknown[0])} names no table yet, so it stays as text.")
    if replaced:
        notes.append("It replaces your table of that name, which is attached.")
    preview = fitting(_row_lines(table, 60), _PREVIEW_ROOM)
    return Reply(
        lines(
            f"Imported {_heading(table)}",
            *preview,
            "…" * (len(preview) < len(table.rows)),
            *(f"-# {n}" for n in notes),
        ),
        {"rows": len(table.rows)},
        files=[_sheet(replaced)] if replaced else (),
        buttons=[_roll_button(table)],
    )


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Tables())
