"""What /roll, /odds and /compare do, and the reply to a roll."""

from collections.abc import Sequence

from bot.dice import rolling
from bot.dice.odds import Odds, odds_of
from bot.dice.odds_replies import comparison_report, odds_report
from bot.dice.parser import parse
from bot.dice.rolling import Roll
from bot.dice.showing import shown_dice
from bot.dice.tree import Expression, Number
from bot.dice.wording import SIGNS, how_it_was_read
from bot.markdown import escaped, quoted
from bot.probability.source import DiceSource
from bot.render.text import lines
from bot.reply import Button, Refusal, Reply, write_line

MOST_COMPARED = 6
_MESSAGE_ROOM = 1900
_DETAIL_ROOM = 700  # more than this is no longer read at a glance


def roll(dice: DiceSource, typed: str, private: bool) -> Reply:
    expression = parse(typed)
    rolls = rolling.roll(expression, dice)
    head, how = _headline(expression, rolls), how_it_was_read(expression)
    totals, options = [each.total for each in rolls], {"expr": typed, "private": private or None}
    return Reply(
        lines(head, *_details(expression, rolls, _MESSAGE_ROOM - len(head) - len(how)), how),
        data={"total": sum(totals), "totals": totals},
        buttons=[
            Button("Again", write_line("roll", **options)),
            Button("Odds", write_line("odds", **options)),
        ],
    )


def odds(typed: str) -> Reply:
    return odds_report(parse(typed))


def compare(dice: str) -> Reply:
    parts = [part.strip() for part in dice.replace(" vs ", ";").split(";") if part.strip()]
    if not 2 <= len(parts) <= MOST_COMPARED:
        raise Refusal(f"Give 2 to {MOST_COMPARED} rolls with `;` between them; that is {len(parts)}.")
    expressions, all_odds = zip(*map(_entrant, parts), strict=True)
    return comparison_report(expressions, all_odds)


def _entrant(typed: str) -> tuple[Expression, Odds]:
    try:
        expression = parse(typed)
        found = odds_of(expression.root)
    except Refusal as refusal:
        raise Refusal(f"In {quoted(typed)}: {refusal.cause}") from None
    if expression.repeats > 1:
        raise Refusal(f"{quoted(typed)} is several rolls, and each entry must be one. To multiply, use `*`.")
    return expression, found


def _headline(expression: Expression, rolls: Sequence[Roll]) -> str:
    label = f" {escaped(expression.label)}" if expression.label else ""
    if len(rolls) == 1:
        return _result(expression, rolls[0]) + label
    total = sum(each.total for each in rolls)
    if expression.comparison:
        return f"**{total} of {len(rolls)} succeed**{label}"
    return f"**{', '.join(str(each.total) for each in rolls)}**{label} (sum {total:,})"


def _result(expression: Expression, rolled: Roll) -> str:
    if not (comparison := expression.comparison):
        return f"**{rolled.total:,}**"
    left, right = rolled.compared
    sign = SIGNS[comparison.name]
    return (
        f"**Success** ({left} {sign} {right})"
        if rolled.total
        else f"**Failure** ({left}, not {sign} {right})"
    )


def _details(expression: Expression, rolls: Sequence[Roll], room: int) -> list[str]:
    if isinstance(expression.root, Number):
        return []
    if len(rolls) == 1:
        return [shown_dice(expression.root, rolls[0], min(room, _DETAIL_ROOM))]
    results = [_result(expression, each) for each in rolls]
    each_room = (room - sum(len(result) + 2 for result in results)) // len(rolls)
    if each_room < 12:
        return []
    return [
        f"{result} {shown_dice(expression.root, each, min(each_room, _DETAIL_ROOM // 4))}"
        for result, each in zip(results, rolls, strict=True)
    ]
