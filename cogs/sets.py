"""/sets: matching d10s."""

from collections.abc import Sequence
from typing import Literal

from discord.app_commands import Range
from discord.ext import commands

from bot.context import Context
from bot.frontends.command_line import write_line
from bot.frontends.commands import command
from bot.pools.set_notation import read_set_dice
from bot.pools.set_replies import odds_reply, pool_in_words, table_reply
from bot.pools.sets import Match, SetPool, matches, wiggle_choices
from bot.reading.faces import read_faces
from bot.render.text import counted, lines, listed
from bot.reply import Button, Refusal, Reply

System = Literal["ore", "wotg"]

_DESCRIBED = {
    "dice": "Such as 6d, 6d+2hd+1wd or 4d+ed7",
    "system": "The One-Roll Engine, or Weapons of the Gods (default: ore)",
}


class Sets(commands.GroupCog, name="sets", description="Matching sets, as in the One-Roll Engine"):
    @command(
        "/sets roll dice:6d+2hd+1wd",
        "/sets roll dice:6d faces:1 1 1 9 9 4",
        "/sets roll dice:4d+2wd faces:3 3 8 8 wiggle:3 8",
        "/sets roll dice:7 system:wotg",
        described=_DESCRIBED,
    )
    async def roll(
        self,
        ctx: Context,
        dice: str,
        system: System = "ore",
        faces: str | None = None,
        wiggle: str | None = None,
    ) -> Reply:
        """Roll d10s and find every set.

        Args:
            faces: The ordinary dice, if you rolled them yourself
            wiggle: A face for each wiggle die (default: the best)
        """
        pool = _read_pool(dice, system)
        rolled = (
            ctx.dice.rolls(10, pool.rolled)
            if faces is None
            else _exactly(faces, pool.rolled, "faces", "ordinary")
        )
        if system == "wotg":
            rolled = [face % 10 for face in rolled]
        choices = wiggle_choices(rolled + pool.fixed, pool.wiggle) if pool.wiggle else []
        wiggled = (
            [each.height for each in choices[:1]] * pool.wiggle
            if wiggle is None
            else _exactly(wiggle, pool.wiggle, "wiggle", "wiggle")
        )
        found = matches(rolled + pool.fixed + wiggled)
        parts = {"Rolled": rolled, "Hard": [10] * pool.hard, "Expert": pool.expert, "Wiggle": wiggled}
        shown = " ".join(
            f"{label}: {_spaced(sorted(each, reverse=True))}." for label, each in parts.items() if each
        )
        head, data = _as_values(found) if system == "wotg" else _as_sets(found)
        offered = choices if wiggle is None and len(choices) > 1 else []
        return Reply(
            lines(head, pool_in_words(pool, system), shown, _offer(offered)),
            {**data, "faces": rolled, "wiggle_choices": [list(each) for each in choices]},
            buttons=[
                Button(
                    f"Make {_named(each)}",
                    write_line(
                        "sets roll",
                        dice=dice,
                        faces=_spaced(rolled) or None,
                        wiggle=_spaced([each.height] * pool.wiggle),
                    ),
                )
                for each in offered
            ],
        )

    @command(
        "/sets odds dice:6d",
        "/sets odds dice:4d+1hd+ed7",
        "/sets odds dice:7 system:wotg",
        chart=True,
        described=_DESCRIBED,
    )
    async def odds(self, ctx: Context, dice: str, system: System = "ore") -> Reply:
        """The exact chance of a match, by width and by height."""
        pool = _read_pool(dice, system)
        return await ctx.workers.run_if_slow(pool.rolled**3 * 2e-5, odds_reply, pool, system)

    @command("/sets table", "/sets table width:3", chart=True)
    async def table(self, ctx: Context, width: Range[int, 2, 6] = 2) -> Reply:
        """The chance of a match for each size of pool.

        Args:
            width: The least width, for the table of heights (default: 2)
        """
        return await ctx.workers.run(table_reply, width)


def _read_pool(typed: str, system: System) -> SetPool:
    pool = SetPool(*read_set_dice(typed))
    if system == "wotg" and pool.size > pool.rolled:
        raise Refusal("`wotg` has no hard, expert or wiggle dice.", "/sets roll dice:7 system:wotg")
    return pool


def _exactly(typed: str, count: int, option: str, kind: str) -> list[int]:
    if len(faces := read_faces(typed, 10)) != count:
        raise Refusal(
            f"The pool has {counted(count, f'{kind} die', f'{kind} dice')}, and `{option}` gives {len(faces)}."
        )
    return faces


def _as_sets(found: Sequence[Match]) -> tuple[str, dict[str, object]]:
    sets, loose = (
        [each for each in found if each.width > 1],
        [each.height for each in found if each.width == 1],
    )
    head = f"**{listed(map(_named, sets)) if sets else 'No match'}**" + f"; loose: {_spaced(loose)}" * bool(
        loose
    )
    return head, {"sets": [list(each) for each in sets], "loose": loose}


def _as_values(found: Sequence[Match]) -> tuple[str, dict[str, object]]:
    best, *others = found
    also = f"; also {listed(str(each.value) for each in others)}" if others else ""
    return f"**{best.value}** ({_named(best)}){also}", {
        "sets": [list(each) for each in found],
        "value": best.value,
    }


def _offer(choices: Sequence[Match]) -> str | None:
    if not choices:
        return None
    best, *others = map(_named, choices)
    return f"The wiggle is set for {best}, the widest. It could make {listed(others, 'or')}."


def _named(match: Match) -> str:
    return f"{match.width}×{match.height}"


def _spaced(faces: Sequence[int]) -> str:
    return " ".join(map(str, faces))


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Sets())
