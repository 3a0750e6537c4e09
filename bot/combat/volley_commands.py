"""What /volley and /volley-table do."""

import re
from collections.abc import Sequence

from bot.combat.damage import Salvo, harm_done, read_damage
from bot.combat.percentile import PercentRoll, hits_for, read_percent_roll, roll_percent
from bot.combat.shots import Attack, Shot, figures_hit
from bot.combat.targets import Target, read_targets
from bot.combat.volley_reply import Addition, Outcome, damage_addition, figures_addition, volley_reply
from bot.combat.volley_table import grid_reply, one_need_reply
from bot.markdown import quoted
from bot.probability.binomial import Binomial
from bot.probability.source import DiceSource
from bot.reply import Refusal, Reply

MOST_ARCHERS, MOST_TABULATED = 10_000, 100
_WITH_AC = "/volley archers:45 bonus:3 ac:15"


def aim(
    archers: int, need: int | None, ac: int | None, bonus: int | None, typed: str | None, under: bool
) -> list[Target]:
    """The command's own `need` or `ac` serves each target that gives neither."""
    if need is not None and ac is not None:
        raise Refusal("`need` and `ac` both say what hits. Give only one.")
    aimed = [
        each._replace(need=need, ac=ac) if each.need is None and each.ac is None else each
        for each in (read_targets(typed, archers, under=under) if typed else [Target("", archers)])
    ]
    if bonus is not None and all(target.ac is None for target in aimed):
        raise Refusal("`bonus` goes with an `ac`. A `need` already allows for it.", _WITH_AC)
    return aimed


def loose(
    dice: DiceSource,
    attack: Attack,
    aimed: list[Target],
    roll: str | None,
    damage: str | None,
    figures: int | None,
) -> Reply:
    if figures and aimed[0].name:
        raise Refusal("`figures` spreads the shots at random, and `targets` aims them. Give only one.")
    archers, harm = sum(target.archers or 0 for target in aimed), None
    hurt = None if damage is None else read_damage(damage, archers)
    outcomes = [
        _resolve(target, _shot(attack, target), typed, dice)
        for target, typed in zip(aimed, _typed_rolls(roll, len(aimed)), strict=True)
    ]
    additions = [_figures_struck(dice, outcomes[0].salvo, figures)] if figures else []
    if hurt:
        salvos = [each.salvo for each in outcomes]
        harm = harm_done(hurt, salvos, dice.offshoot())
        additions.append(damage_addition(hurt, harm, salvos))
    return volley_reply(attack, outcomes, additions, harm, typed=roll is not None)


def tabulate(archers: int, attack: Attack, need: int | None) -> Reply:
    if need is None:
        return grid_reply(archers, attack)
    _check_need(attack, need)
    return one_need_reply(archers, attack, need)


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
    return list(map(read_percent_roll, words))


def _resolve(target: Target, shot: Shot, typed: PercentRoll | None, dice: DiceSource) -> Outcome:
    volley = Binomial(target.archers or 0, shot.hit)
    rolled = typed or roll_percent(volley, dice)
    hits, crits = hits_for(volley, rolled), 0
    if hits and shot.crit:
        among_hits = Binomial(hits, shot.crit / shot.hit)
        crits = hits_for(among_hits, roll_percent(among_hits, dice))
    return Outcome(target, Salvo(volley.trials, shot, hits, crits), rolled)


def _figures_struck(dice: DiceSource, salvo: Salvo, figures: int) -> Addition:
    odds = figures_hit(salvo.archers, salvo.shot.hit, figures)
    return figures_addition(odds, len(set(dice.rolls(figures, salvo.hits))), figures, salvo.hits)
