"""What /pool does."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from bot.context import Context, Visit
from bot.pools import store
from bot.pools.contest_replies import contest_odds_reply, contest_reply
from bot.pools.editions import EDITIONS, WILLPOWER_REROLLS, Fifth, rival_for, rule_for
from bot.pools.engine import MISS, PLAIN, Edition, PoolDie, dice_to_reroll, pool_odds, reroll, score, throw
from bot.pools.pool_replies import odds_reply, roll_reply, table_reply
from bot.pools.store import OpenRoll
from bot.reading.faces import read_faces
from bot.render.text import counted, lines, listed
from bot.reply import Button, Refusal, Reply, write_line

_QUIET_FACE = 5  # calls for no further roll once it is itself an extra die
_NO_RIVAL = "That is for an opposed roll. Give the other side's dice as `against`."


class PoolSides(NamedTuple):
    own: Edition
    rival: Edition | None


async def pools_in(
    ctx: Context, system: str | None, against: int | None, against_difficulty: int | None, **options: Any
) -> PoolSides:
    own = rule_for(system := await _system(ctx, system), options)
    if against is not None:
        return PoolSides(own, rival_for(system, against, against_difficulty, options["difficulty"]))
    if against_difficulty:
        raise Refusal(_NO_RIVAL, option="against")
    return PoolSides(own, None)


async def roll(ctx: Context, pools: PoolSides, faces: str | None, against_faces: str | None) -> Reply:
    def thrown(rule: Edition, typed: str | None) -> list[PoolDie]:
        return (
            throw(rule, lambda: ctx.dice.roll(10)) if typed is None else _by_hand(rule, read_faces(typed, 10))
        )

    (rule, rival), theirs = pools, []
    if rival:
        try:
            theirs = thrown(rival, against_faces)
        except Refusal as refusal:
            raise Refusal(f"In `against_faces`: {refusal.cause}", option="against_faces") from None
        rule = rule.facing(score(rival, theirs).successes)
        reply = await ctx.workers.run(contest_reply, pools.own, pool := thrown(rule, faces), rival, theirs)
    elif against_faces:
        raise Refusal(_NO_RIVAL, option="against")
    else:
        reply = await _scored(ctx, rule, pool := thrown(rule, faces))
    if not isinstance(rule, Fifth):
        return reply
    is_open = not any(die.replaced for die in pool)
    kept = (
        OpenRoll(
            replace(rule, willpower=False), [die.face for die in pool], [die.face for die in theirs] or None
        )
        if is_open
        else None
    )

    def keep(visit: Visit) -> Reply:
        stamp = store.keep_roll(visit, kept)
        return replace(reply, buttons=_reroll_buttons(rule, pool, stamp) if is_open else ())

    return await ctx.write_past_quota(keep)


async def spend_willpower(ctx: Context, which: str | None) -> Reply:
    kept, pool = await ctx.write_past_quota(_rerolled, which)
    note = "-# Willpower is spent. The chances are those of a roll without it."
    if not kept.against:
        return await _scored(ctx, kept.rule, pool, note)
    rival = Fifth(dice=len(kept.against))
    reply = await ctx.workers.run(contest_reply, kept.rule, pool, rival, _by_hand(rival, kept.against))
    return replace(reply, text=lines(reply.text, note))


async def odds(ctx: Context, pools: PoolSides) -> Reply:
    if pools.rival:
        return await ctx.workers.run(contest_odds_reply, pools.own, pools.rival)
    return await ctx.workers.run(odds_reply, pools.own)


async def tabulate(ctx: Context, system: str | None, **options: object) -> Reply:
    rule_for(system := await _system(ctx, system), {"dice": 1, **options})
    return await ctx.workers.send(table_reply, system, options)


async def choose_system(ctx: Context, name: str | None) -> Reply:
    if name:
        await ctx.write_past_quota(store.set_system, name)
    system = await _system(ctx, name)
    text = f"**Pools here {'now use' if name else 'use'} {EDITIONS[system].title}** (`{system}`)"
    return Reply(text, {"system": system})


async def _system(ctx: Context, system: str | None) -> str:
    return system or await ctx.read(store.system_in)


async def _scored(ctx: Context, rule: Edition, pool: Sequence[PoolDie], note: str = "") -> Reply:
    chances = await ctx.workers.run(pool_odds, rule)
    return roll_reply(rule, pool, chances, note)


def _rerolled(visit: Visit, which: str | None) -> tuple[OpenRoll, list[PoolDie]]:
    kept = store.spend_reroll(visit)
    pool = _by_hand(kept.rule, kept.faces)
    chosen = _chosen(pool, _best_to_reroll(kept.rule, pool) if which is None else read_faces(which, 10))
    if not chosen:
        raise Refusal(f"That roll has no failed dice to reroll. {_can_be_rerolled(pool)}")
    for die in chosen:
        reroll(kept.rule, die, visit.dice.roll(10))
    return kept, pool


def _by_hand(rule: Edition, faces: Sequence[int]) -> list[PoolDie]:
    first, left = sum(rule.roles().values()), list(reversed(faces))
    if len(faces) < first:
        raise Refusal(
            f"The pool has {counted(first, 'die', 'dice')}, and you gave {counted(len(faces), 'face')}.",
            option="faces",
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
            " Add at the end, in the order of the dice that called for them.",
            option="faces",
        )
    if left:
        raise Refusal(
            f"Too many `faces`: that roll takes {len(faces) - len(left)}, and you gave {len(faces)}.",
            option="faces",
        )
    return pool


def _best_to_reroll(rule: Fifth, pool: Sequence[PoolDie]) -> list[int]:
    """Their faces. Where no reroll can change whether it succeeds, those of the failed dice."""
    spending = replace(rule, willpower=True)
    dice = [PoolDie(die.role, die.face, spending.effect(die.face, die.role)) for die in pool]
    best = dice_to_reroll(spending, dice) or [die for die in dice if MISS in die.effect.signs]
    return sorted(die.face for die in best)[:WILLPOWER_REROLLS]


def _chosen(pool: Sequence[PoolDie], faces: Sequence[int]) -> list[PoolDie]:
    if len(faces) > WILLPOWER_REROLLS:
        raise Refusal(f"Willpower rerolls up to {WILLPOWER_REROLLS} dice, not {len(faces)}.")
    free, chosen = [die for die in pool if die.role == PLAIN], []
    for face in faces:
        if (place := next((place for place, die in enumerate(free) if die.face == face), None)) is None:
            raise Refusal(f"That roll has no {face} left to reroll. {_can_be_rerolled(pool)}")
        chosen.append(free.pop(place))
    return chosen


def _can_be_rerolled(pool: Sequence[PoolDie]) -> str:
    faces = [str(die.face) for die in pool if die.role == PLAIN]
    choice = f"`which` can name up to {WILLPOWER_REROLLS} of: {' '.join(faces)}." if faces else ""
    return f"{choice} Hunger dice stand.".strip() if len(faces) < len(pool) else choice


def _reroll_buttons(rule: Fifth, pool: Sequence[PoolDie], stamp: str) -> list[Button]:
    choices = [_best_to_reroll(rule, pool)]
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
