"""What /odds and /compare do."""

from collections.abc import Sequence
from dataclasses import replace

from bot.dice.odds.solver import Odds, odds_of
from bot.dice.reading.dialects import Doubt, check_has_dice, doubts_about, idle_words
from bot.dice.reading.macros import Shelf
from bot.dice.reading.parser import Expression, parse_one
from bot.dice.reading.slips import rolls_or_mend
from bot.dice.replies.comparisons import comparison_report
from bot.dice.replies.echo import doubt_buttons, doubt_lines, how_it_was_read
from bot.dice.replies.odds import View, cut_note, odds_report, solved
from bot.dice.replies.outcomes import grades_of
from bot.dice.replies.sweeps import read_sweep, sweep_report, swept
from bot.markdown import quoted
from bot.render.text import lines
from bot.reply import Button, Mend, Refusal, Reply, write_line

MOST_COMPARED = 6


def odds(shelf: Shelf, typed: str, vary: str | None, view: View, private: bool) -> Reply:
    if vary:
        name, values = read_sweep(vary)
        rows = swept(typed, shelf, name, values)
        expressions, reply = [rows[values[0]].expression], sweep_report(name, rows, view)
    else:
        expressions = rolls_or_mend(typed, shelf)
        for each in expressions:
            check_has_dice(each)
        reply = odds_report(solved(expressions[0]), view) if len(expressions) == 1 else _each_of(expressions)
    doubts = [*doubts_about(typed, expressions), *idle_words(expressions)]
    options = {"vary": vary, "view": None if view == "exactly" else view}
    buttons = [Button("Share", write_line("odds", expr=typed, **options))] if private else []
    buttons += doubt_buttons(doubts, "odds", **options, private=private or None)
    return replace(_with_notes(reply, doubts), buttons=buttons)


def _each_of(expressions: Sequence[Expression]) -> Reply:
    answers = list(map(solved, expressions))
    text = lines(
        *(each.headline for each in answers),
        how_it_was_read(expressions),
        cut_note([each.odds for each in answers]),
        "-# For a table and a chart, ask about one roll.",
    )
    return Reply(text, {"rolls": [each.data for each in answers]})


def _with_notes(reply: Reply, doubts: Sequence[Doubt]) -> Reply:
    notes = [each.note for each in doubts]
    return replace(reply, text=lines(reply.text, *doubt_lines(doubts)), data={**reply.data, "notes": notes})


def compare(shelf: Shelf, dice: str, view: View) -> Reply:
    parts = [part.strip() for part in dice.replace(" vs ", ";").split(";") if part.strip()]
    if not 2 <= len(parts) <= MOST_COMPARED:
        raise Refusal(
            f"Give 2 to {MOST_COMPARED} rolls with `;` between them; that is {len(parts)}.",
            mend=Mend(dice, dice.replace(", ", "; "))
            if len(parts) == 1 and ", " in dice and "{" not in dice
            else None,
            option="dice",
        )
    expressions, all_odds = zip(*(_entrant(part, shelf) for part in parts), strict=True)
    doubts = [
        each for part, one in zip(parts, expressions, strict=True) for each in doubts_about(part, [one])
    ]
    if len({each.outcomes_of.name if each.outcomes_of else "" for each in expressions}) > 1:
        raise Refusal(
            "Each game has its own way to compete, so these must all be rolls of one game."
            ' Or else compare a test of each, such as `@pbta(1) >= "weak hit"`.'
        )
    first = expressions[0]
    grades = first.naming.outcomes if first.naming else ()
    reply = comparison_report(expressions, all_odds, view, grades)
    return _with_notes(reply, [*doubts[:2], *idle_words(expressions)])


def _entrant(typed: str, shelf: Shelf) -> tuple[Expression, Odds]:
    """A game gives the number that it competes on, or else its outcomes, numbered from 1 for the worst."""
    try:
        expression = parse_one(typed, shelf)
        if not (expression.naming and expression.naming.is_graded):
            expression = replace(expression.as_number(), outcomes_of=None)
        elif expression.score:
            expression = replace(expression, root=expression.score, naming=None)
        found = odds_of(expression.root)
    except Refusal as refusal:
        cause = f"In {quoted(typed)}: {refusal.cause}"
        raise Refusal(cause, buttons=refusal.buttons, readings=refusal.readings) from None
    if expression.repeats > 1:
        raise Refusal(
            f"{quoted(typed)} is several rolls, and each entry must be one. To multiply, use `*`.",
            option="dice",
        )
    return expression, Odds(
        grades_of(expression, found), found.depth, found.is_cut
    ) if expression.naming else found
