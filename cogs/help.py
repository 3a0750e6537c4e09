"""/help: the commands, and guides to what they take."""

from discord.ext.commands import Bot, Cog

from bot.context import Context
from bot.frontends.commands import all_commands, command
from bot.frontends.help import help_on, topics
from bot.reading.names import matching
from bot.reply import Reply


class Help(Cog):
    def __init__(self, bot: Bot) -> None:
        self._tree = bot.tree

    async def _topics(self, ctx: Context, typed: str) -> list[str]:
        return matching(typed, topics(all_commands(self._tree)))

    @command("/help", "/help topic:volley", "/help topic:rates", private=True, complete={"topic": _topics})
    async def help(self, ctx: Context, topic: str | None = None) -> Reply:
        """List the commands, or explain one.

        Args:
            topic: A command, a family of commands, or a guide
        """
        return help_on(topic, all_commands(self._tree))
