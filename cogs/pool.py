"""/pool: pools of d10s, by the rules of each edition."""

import functools
from collections.abc import Sequence
from dataclasses import replace

from discord.app_commands import Range
from discord.ext import commands

from bot.context import Context
from bot.frontends.command_line import write_line
from bot.frontends.commands import command
from bot.pools import store as pools
from bot.pools.editions import EDITIONS, MOST_DICE, WILLPOWER_REROLLS, Fifth, System
from bot.pools.engine import PLAIN, Die, Edition, pool_odds, reroll, score, throw
from bot.pools.pool_replies import odds_reply, roll_reply, table_reply
from bot.pools.store import OpenRoll
from bot.reading.faces import read_faces
from bot.render.text import counted, listed
from bot.reply import Button, Refusal, Reply

Dice = Range[int, 0, MOST_DICE]
Difficulty = Range[int, 1, MOST_DICE]
Again = Range[int, 8, 11]
Hunger = Range[int, 0, 5]

_SECONDS_A_DIE = 1e-3  # at worst
_QUIET_FACE = 5  # calls for no further roll once it is itself an extra die
_DESCRIBED = {
    "dice": "The size of the pool; in cofd, 0 is a chance die",
    "difficulty": "The lowest face that succeeds (default: 6); in v5, the successes needed (default: 1)",
    "system": "The edition (default: this channel's, or classic)",
    "specialty": "10s roll again; in v20, they count twice",
    "willpower": "A sure success; in cofd, 3 more dice; in v5, reroll up to 3 failed dice after a miss",
    "no_botch": "For damage and soak rolls",
    "again": "cofd: this face and higher roll again (default: 10; 11 for none)",
    "rote": "cofd: reroll each failed die once",
    "hunger": "v5: how many of the dice are hunger dice",
}


class Pools(commands.GroupCog, name="pool", description="Dice pools for the World of Darkness"):
    @command(
        "/pool roll dice:7 difficulty:8",
        "/pool roll dice:5 system:cofd",
        "/pool roll dice:3 specialty:true faces:10 4 1 7",
        "/pool roll dice:2 system:cofd again:9 faces:7 9 3",
        "/pool roll dice:6 system:v5 hunger:2 difficulty:3",
        "/pool roll dice:4 system:v5 hunger:1 faces:2 4 10 7",
        described=_DESCRIBED,
    )
    async def roll(
        self,
        ctx: Context,
        dice: Dice,
        difficulty: Difficulty | None = None,
        system: System | None = None,
        specialty: bool = False,
        willpower: bool = False,
        no_botch: bool = False,
        again: Again | None = None,
        rote: bool = False,
        hunger: Hunger | None = None,
        faces: str | None = None,
    ) -> Reply:
        """Roll a pool of d10s, or score one that you rolled.

        Args:
            faces: Your own dice: the pool first (hunger dice last), then extra dice in the order rolled
        """
        rule = await _rule(ctx, system, dice=dice, difficulty=difficulty, specialty=specialty, willpower=willpower,
                           no_botch=no_botch, again=again, rote=rote, hunger=hunger)  # fmt: skip
        pool = (
            throw(rule, functools.partial(ctx.dice.roll, 10))
            if faces is None
            else _by_hand(rule, read_faces(faces, 10))
        )
        reply = await _scored(ctx, rule, pool)
        if not isinstance(rule, Fifth):
            return reply
        is_open = not any(die.replaced for die in pool)
        async with ctx.writing() as transaction:
            kept = OpenRoll(replace(rule, willpower=False), [die.face for die in pool]) if is_open else None
            stamp = await pools.keep_roll(transaction, ctx.place, ctx.user, kept)
        return replace(reply, buttons=_reroll_buttons(rule, pool, stamp) if is_open else ())

    @command("/pool reroll which:2 4")
    async def reroll(self, ctx: Context, which: str | None = None) -> Reply:
        """Spend Willpower on your last v5 roll here.

        Args:
            which: Up to 3 faces to roll again, such as 2 4 10 (default: the lowest failed dice)
        """
        async with ctx.writing() as transaction:
            kept = await pools.spend_reroll(transaction, ctx.place, ctx.user, ctx.stamp)
            pool = _by_hand(kept.rule, kept.faces)
            chosen = _failed(pool) if which is None else _chosen(pool, read_faces(which, 10))
            if not chosen:
                raise Refusal(f"That roll has no failed dice to reroll. {_can_be_rerolled(pool)}")
            for die in chosen:
                reroll(kept.rule, die, ctx.dice.roll(10))
        return await _scored(
            ctx, kept.rule, pool, "-# Willpower is spent. The chances are those of a roll without it."
        )

    @command(
        "/pool odds dice:5 difficulty:6",
        "/pool odds dice:6 system:v5 hunger:2 difficulty:3",
        chart=True,
        described=_DESCRIBED,
    )
    async def odds(
        self,
        ctx: Context,
        dice: Dice,
        difficulty: Difficulty | None = None,
        system: System | None = None,
        specialty: bool = False,
        willpower: bool = False,
        no_botch: bool = False,
        again: Again | None = None,
        rote: bool = False,
        hunger: Hunger | None = None,
    ) -> Reply:
        """The exact chance of every outcome of a pool."""
        rule = await _rule(ctx, system, dice=dice, difficulty=difficulty, specialty=specialty, willpower=willpower,
                           no_botch=no_botch, again=again, rote=rote, hunger=hunger)  # fmt: skip
        return await ctx.workers.run_if_slow(dice * _SECONDS_A_DIE, odds_reply, rule)

    @command("/pool table", "/pool table system:v5 hunger:3", chart=True, described=_DESCRIBED)
    async def table(
        self,
        ctx: Context,
        system: System | None = None,
        specialty: bool = False,
        hunger: Hunger | None = None,
    ) -> Reply:
        """Success and botch chances, by pool and difficulty."""
        chosen, options = await _system(ctx, system), {"specialty": specialty, "hunger": hunger}
        pools.rule_for(chosen, {"dice": 1, **options})
        return await ctx.workers.run(table_reply, chosen, options)

    @command("/pool system name:v20")
    async def system(self, ctx: Context, name: System | None = None) -> Reply:
        """Set this channel's edition, or see what it is.

        Args:
            name: The edition that /pool uses here unless told otherwise
        """
        if name:
            async with ctx.writing() as transaction:
                await pools.set_system(transaction, ctx.place, name)
        system = await _system(ctx, name)
        return Reply(
            f"**Pools here {'now ' * bool(name)}use {EDITIONS[system].title}** (`{system}`)",
            {"system": system},
        )


async def _system(ctx: Context, system: str | None) -> str:
    if system:
        return system
    async with ctx.reading() as transaction:
        return await pools.system_in(transaction, ctx.place)


async def _rule(ctx: Context, system: str | None, **options: object) -> Edition:
    return pools.rule_for(await _system(ctx, system), options)


async def _scored(ctx: Context, rule: Edition, pool: Sequence[Die], note: str = "") -> Reply:
    return roll_reply(
        rule, pool, await ctx.workers.run_if_slow(rule.dice * _SECONDS_A_DIE, pool_odds, rule), note
    )


def _by_hand(rule: Edition, faces: Sequence[int]) -> list[Die]:
    first, left = sum(rule.roles().values()), list(reversed(faces))
    if len(faces) < first:
        raise Refusal(
            f"The pool has {counted(first, 'die', 'dice')}, and you gave {counted(len(faces), 'face')}."
        )

    missing = 0

    def next_face() -> int:
        nonlocal missing
        missing += not left
        return left.pop() if left else _QUIET_FACE

    pool = throw(rule, next_face)
    if missing:
        raise Refusal(
            f"Too few `faces`: with {rule.in_words()}, those dice call for {counted(missing, 'more roll')}."
            " Add at the end, in the order of the dice that called for them."
        )
    if left:
        raise Refusal(
            f"Too many `faces`: that roll takes {len(faces) - len(left)}, and you gave {len(faces)}."
        )
    return pool


def _failed(pool: Sequence[Die]) -> list[Die]:
    failed = [die for die in pool if die.role == PLAIN and not die.effect.points]
    return sorted(failed, key=lambda die: die.face)[:WILLPOWER_REROLLS]


def _chosen(pool: Sequence[Die], faces: Sequence[int]) -> list[Die]:
    if len(faces) > WILLPOWER_REROLLS:
        raise Refusal(f"Willpower rerolls up to {WILLPOWER_REROLLS} dice, not {len(faces)}.")
    free, chosen = [die for die in pool if die.role == PLAIN], []
    for face in faces:
        if (place := next((place for place, die in enumerate(free) if die.face == face), None)) is None:
            raise Refusal(f"That roll has no {face} left to reroll. {_can_be_rerolled(pool)}")
        chosen.append(free.pop(place))
    return chosen


def _can_be_rerolled(pool: Sequence[Die]) -> str:
    faces = [str(die.face) for die in pool if die.role == PLAIN]
    choice = f"`which` can name up to {WILLPOWER_REROLLS} of: {' '.join(faces)}." * bool(faces)
    return f"{choice} Hunger dice stand.".strip() if len(faces) < len(pool) else choice


def _reroll_buttons(rule: Fifth, pool: Sequence[Die], stamp: str) -> list[Button]:
    choices = [[die.face for die in _failed(pool)]]
    if score(rule, pool).outcome == "messy_critical":  # giving up the plain 10s may break the pair
        choices.append([die.face for die in pool if die.role == PLAIN and die.face == 10][:WILLPOWER_REROLLS])
    return [
        Button(
            f"Willpower: reroll {listed(map(str, faces))}",
            write_line("pool reroll", which=" ".join(map(str, faces))),
            stamp,
        )
        for faces in choices
        if faces
    ]


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Pools())
