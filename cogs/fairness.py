"""/fairness: a roll log that the whole server feeds."""

from discord.app_commands import Range
from discord.ext import commands

from bot.context import Context
from bot.features import fairness
from bot.features.fairness import FEWEST_SIDES, MOST_SIDES
from bot.frontends.command_line import write_line
from bot.frontends.commands import command
from bot.markdown import escaped
from bot.probability.fairness import assess
from bot.reading.faces import read_faces
from bot.reading.names import matching
from bot.render.text import counted, lines
from bot.reply import Button, Reply
from cogs._fairness_report import report_on

_ECHOED_ROLLS = 20


class Fairness(commands.GroupCog, name="fairness", description="Test physical dice for bias"):
    async def _die_names(self, ctx: Context, typed: str) -> list[str]:
        async with ctx.reading() as transaction:
            return matching(typed, await fairness.names(transaction, ctx.place.server))

    @command(
        "/fairness log die:red d20 rolls:3 17 20",
        "/fairness log die:old faithful sides:6 rolls:1, 6, 6, 4",
        complete={"die": _die_names},
    )
    async def log(
        self, ctx: Context, die: str, rolls: str, sides: Range[int, FEWEST_SIDES, MOST_SIDES] | None = None
    ) -> Reply:
        """Add rolls of a physical die to the server's shared tally.

        Args:
            die: The die's name, such as red d20
            rolls: The faces that came up, such as 3 17 20
            sides: How many sides it has, if its name does not say
        """
        async with ctx.writing() as transaction:
            logged = await fairness.die_to_log(transaction, ctx.place.server, ctx.user, die, sides)
            faces = read_faces(rolls, logged.sides)
            logged = await fairness.add_batch(transaction, logged, ctx.user, faces)
        echo = " ".join(map(str, faces[:_ECHOED_ROLLS])) + " …" * (len(faces) > _ECHOED_ROLLS)
        so_far = (
            "This starts a new log" if logged.total == len(faces) else f"That makes {logged.total:,} in all"
        )
        return Reply(
            lines(
                f"**Logged {counted(len(faces), 'roll')}** for {escaped(logged.name)}",
                f"Read as d{logged.sides} rolls: {echo}",
                f"{so_far}.",
            ),
            data={"added": len(faces), "total": logged.total},
            buttons=[Button("Report", write_line("fairness report", die=logged.name))],
        )

    @command("/fairness report die:red d20", chart=True, complete={"die": _die_names})
    async def report(self, ctx: Context, die: str) -> Reply:
        """Is this die biased, and by how much? Safe to ask after every handful.

        Args:
            die: A die in the log
        """
        async with ctx.reading() as transaction:
            logged = await fairness.existing_die(transaction, ctx.place.server, die)
        return report_on(logged.name, assess(logged.counts))


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Fairness())
