"""/volley and /volley-table: many shots on one d%."""

import re
from collections.abc import Sequence

from discord.app_commands import Range
from discord.ext import commands

from bot.combat.damage import Salvo, harm_done, read_damage
from bot.combat.percentile import PercentRoll, hits_for, roll_percent
from bot.combat.shots import Advantage, Attack, Shot, figures_hit
from bot.combat.targets import Target, read_targets
from bot.combat.volley_reply import Addition, Outcome, damage_addition, figures_addition, volley_reply
from bot.combat.volley_table import grid_reply, one_need_reply
from bot.context import Context
from bot.frontends.commands import command
from bot.frontends.options import Notation
from bot.markdown import quoted
from bot.probability.binomial import Binomial
from bot.probability.source import DiceSource
from bot.reading.faces import MOST_SIDES, read_percent_roll
from bot.reply import Refusal, Reply

MOST_ARCHERS = 10_000
MOST_TABULATED = 100

Need = Range[int, 1, MOST_SIDES + 1]
Sides = Range[int, 2, MOST_SIDES]
_WITH_AC = "/volley archers:45 bonus:3 ac:15"


class Volley(commands.Cog):
    @command(
        "/volley archers:45 need:12",
        "/volley archers:45 need:12 roll:39",
        "/volley archers:45 bonus:3 ac:15 damage:1d8+1 figures:20",
        "/volley archers:45 bonus:3 damage:1d8+1 targets:Francis 10 ac15, Mira ac18, Tor need 9",
        chart=True,
    )
    async def volley(
        self,
        ctx: Context,
        archers: Range[int, 1, MOST_ARCHERS],
        need: Need | None = None,
        roll: str | None = None,
        sides: Sides = 20,
        under: bool = False,
        bonus: Range[int, -100, 100] | None = None,
        ac: Range[int, -100, 200] | None = None,
        advantage: Advantage | None = None,
        damage: Notation | None = None,
        targets: str | None = None,
        figures: Range[int, 1, MOST_ARCHERS] | None = None,
        crits: bool | None = None,
    ) -> Reply:
        """Resolve a whole volley on one d%.

        Args:
            archers: How many shoot
            need: The lowest roll that hits
            roll: A d% that you rolled yourself, such as 39 or 39.27; 00 is 100; one for each target
            sides: The die for each shot (default: 20)
            under: A shot hits by rolling below the need
            bonus: The attack bonus, against an ac (default: 0)
            ac: The armour class; a natural 1 misses, and a natural 20 is a crit
            advantage: Each shot takes the better or the worse of two dice
            damage: What one hit does, such as 1d8+1
            targets: Such as Francis 10 ac15, Mira ac18, Tor need 9
            figures: How many figures the shots fall on at random
            crits: Whether the best face doubles the damage dice (default: only against an ac)
        """
        attack = Attack(sides, under, bonus or 0, advantage, crits)
        aimed = _aimed(archers, need, ac, targets, under)
        if bonus is not None and all(target.ac is None for target in aimed):
            raise Refusal("`bonus` goes with an `ac`. A `need` already allows for it.", _WITH_AC)
        if figures and targets:
            raise Refusal("`figures` spreads the shots at random, and `targets` aims them. Give only one.")
        hurt = None if damage is None else read_damage(damage, archers)
        outcomes = [
            _resolve(target, _shot(attack, target), typed, ctx.dice)
            for target, typed in zip(aimed, _typed_rolls(roll, len(aimed)), strict=True)
        ]
        additions = [await _figures_struck(ctx, outcomes[0].salvo, figures)] if figures else []
        harm = None
        if hurt:
            salvos = [each.salvo for each in outcomes]
            harm = await ctx.workers.run_if_slow(
                hurt.seconds(archers), harm_done, hurt, salvos, ctx.dice.offshoot()
            )
            additions.append(damage_addition(hurt, harm, salvos))
        return volley_reply(attack, outcomes, additions, harm, typed=roll is not None)

    @command("/volley-table archers:10 need:12", "/volley-table archers:20", name="volley-table", chart=True)
    async def volley_table(
        self,
        ctx: Context,
        archers: Range[int, 1, MOST_TABULATED],
        need: Need | None = None,
        sides: Sides = 20,
        under: bool = False,
    ) -> Reply:
        """A table for resolving volleys by hand.

        Args:
            archers: How many shoot
            need: The lowest roll that hits (default: a printable grid of them all)
            sides: The die for each shot (default: 20)
            under: A shot hits by rolling below the need
        """
        attack = Attack(sides, under)
        if need is None:
            return await ctx.workers.run_if_slow(archers * sides * 5e-5, grid_reply, archers, attack)
        _check_need(attack, need)
        return one_need_reply(archers, attack, need)


def _aimed(archers: int, need: int | None, ac: int | None, typed: str | None, under: bool) -> list[Target]:
    """The command's own `need` or `ac` serves each target that gives neither."""
    if need is not None and ac is not None:
        raise Refusal("`need` and `ac` both say what hits. Give only one.")
    targets = read_targets(typed, archers, under=under) if typed else [Target("", archers)]
    return [
        each._replace(need=need, ac=ac) if each.need is None and each.ac is None else each for each in targets
    ]


def _shot(attack: Attack, target: Target) -> Shot:
    if target.need is not None:
        _check_need(attack, target.need)
        return attack.needing(target.need)
    if target.ac is None:
        whom = f" {quoted(target.name)}" if target.name else ""
        raise Refusal(f"What does it take to hit{whom}? Give a `need`, or an `ac` and a `bonus`.")
    if attack.under or attack.sides != 20:
        raise Refusal("An `ac` is met or beaten on a d20, so it takes neither `under` nor `sides`.", _WITH_AC)
    return attack.against(target.ac)


def _check_need(attack: Attack, need: int) -> None:
    if not 1 <= need <= attack.sides + attack.under:
        raise Refusal(
            f"On a d{attack.sides}, `need` runs from 1 to {attack.sides + attack.under}, not {need}."
        )


def _typed_rolls(typed: str | None, count: int) -> Sequence[PercentRoll | None]:
    if typed is None:
        return [None] * count
    words = [typed] if count == 1 else re.findall(r"[^\s,;]+", typed)
    if len(words) != count:
        raise Refusal(
            f"With {count} targets, `roll` takes {count} rolls in their order; that is {len(words)}."
        )
    return [PercentRoll(*read_percent_roll(word)) for word in words]


def _resolve(target: Target, shot: Shot, typed: PercentRoll | None, dice: DiceSource) -> Outcome:
    volley = Binomial(target.archers or 0, shot.hit)
    rolled = typed or roll_percent(volley, dice)
    hits, crits = hits_for(volley, rolled), 0
    if hits and shot.crit:
        among_hits = Binomial(hits, shot.crit / shot.hit)
        crits = hits_for(among_hits, roll_percent(among_hits, dice))
    return Outcome(target, Salvo(volley.trials, shot, hits, crits), rolled)


async def _figures_struck(ctx: Context, salvo: Salvo, figures: int) -> Addition:
    seconds = salvo.archers * (1e-5 + min(salvo.archers, figures) * 5e-9)
    odds = await ctx.workers.run_if_slow(seconds, figures_hit, salvo.archers, salvo.shot.hit, figures)
    return figures_addition(odds, len(set(ctx.dice.rolls(figures, salvo.hits))), figures, salvo.hits)


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Volley())
