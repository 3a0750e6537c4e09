"""From what a user typed to an Expression."""

import functools
import itertools
import re
from dataclasses import replace
from pathlib import Path

import lark

from bot.budget import spend
from bot.dice import limits
from bot.dice.labels import plain, split_off_words
from bot.dice.terms import build_dice, die_of_token, with_modifier
from bot.dice.tree import Dice, Expression, Node, Number, Operation, walk
from bot.markdown import one_line, quoted, shortened
from bot.reply import Refusal

_LONGEST_LABEL = 100
_REPEATS = re.compile(r"([0-9]{1,9}) ?x ?")


@lark.v_args(inline=True)
class _Builder(lark.Transformer[lark.Token, Node]):
    def number(self, digits: str) -> Node:
        if int(digits) > limits.LARGEST_NUMBER:
            raise Refusal(f"{quoted(digits)} is too large: the limit is {limits.LARGEST_NUMBER:,}.")
        return Number(int(digits))

    def operator(self, left: Node, sign: str, right: Node) -> Node:
        spend()
        return Operation({"x": "*", "==": "="}.get(sign, str(sign)), (left, right))

    def sign(self, sign: str, operand: Node) -> Node:
        return Operation("neg", (operand,)) if sign == "-" else operand

    def brackets(self, inner: Node) -> Node:
        return Operation("()", (inner,))

    def call(self, name: str, *operands: Node) -> Node:
        if name in ("min", "max") and len(operands) < 2:
            raise Refusal(f"`{name}()` needs two or more values. To pick among dice, use `kh1` or `kl1`.")
        if name not in ("min", "max") and len(operands) > 1:
            raise Refusal(f"`{name}()` takes one value.")
        return Operation(str(name), operands)

    def dice(self, count: Node | None, die: str, *modifiers: str) -> Node:
        return build_dice(count or Number(1), die_of_token(die), modifiers)


@functools.cache
def _lark() -> lark.Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="lalr", transformer=_Builder())


def parse(typed: str) -> Expression:
    if len(typed) > limits.LONGEST_EXPRESSION:
        raise Refusal(f"That is too long: the limit is {limits.LONGEST_EXPRESSION:,} characters.")
    written, _, comment = one_line(typed).partition("#")
    notation, label, advantage = split_off_words(written.strip())
    text = plain(notation)
    repeats = 1
    if match := _REPEATS.match(text):
        repeats, text = int(match[1]), text[match.end() :]
        if not 1 <= repeats <= limits.MOST_REPEATS:
            raise Refusal(
                f"`{repeats}x` repeats a roll, up to {limits.MOST_REPEATS} times. To multiply, use `*`."
            )
    root = _tree(text)
    for word in advantage:
        root = _with_advantage(root, word)
    return Expression(root, repeats, shortened(f"{label} {comment.strip()}".strip(), _LONGEST_LABEL))


def _tree(text: str) -> Node:
    if not text:
        raise Refusal("There is nothing to roll.")
    if text.count("(") > limits.DEEPEST_BRACKETS and _depth(text) > limits.DEEPEST_BRACKETS:
        raise Refusal(f"The brackets nest too deeply: the limit is {limits.DEEPEST_BRACKETS} levels.")
    try:
        root: Node = _lark().parse(text)  # type: ignore[assignment]
    except lark.UnexpectedInput as error:
        raise Refusal(_misreading(text, error)) from None
    if len(text) > limits.MOST_OPERATIONS and _operations(root) > limits.MOST_OPERATIONS:
        raise Refusal(f"That has too many parts: the limit is {limits.MOST_OPERATIONS} operations.")
    return root


def _depth(text: str) -> int:
    return max(itertools.accumulate((character == "(") - (character == ")") for character in text))


def _operations(root: Node) -> int:
    return sum(isinstance(node, Operation) for node in walk(root))


def _misreading(text: str, error: lark.UnexpectedInput) -> str:
    if text.count("(") != text.count(")") or text.count("{") != text.count("}"):
        return f"The brackets in {quoted(text)} don't match."
    if isinstance(error, lark.UnexpectedToken) and error.token.type == "$END":
        return f"{quoted(text)} stops short: something should follow."
    position = error.pos_in_stream or 0
    rest = text[position:]
    if re.match(r"\.[0-9]", rest):
        return "Use whole numbers: for 1.5 times, write `*3/2`."
    if not position:
        return f"I can't read {quoted(rest)} as dice."
    if re.match(r"[0-9]*d[0-9]|[0-9(]", rest):
        hint = "Is a sign missing, or a space too many?"
    elif re.search(r"\b[0-9]*d[0-9]", rest):
        hint = "Put all the dice first, and then any label, after a `#`."
    else:
        labelled = quoted(f"{text[:position].strip()} # {rest}", 80)
        hint = f"If it is only a label, write {labelled}; otherwise see `/help topic:notation`."
    return f"I can't read {quoted(rest)} after {quoted(text[:position][-20:])}. {hint}"


def _with_advantage(root: Node, word: str) -> Node:
    """A trailing `adv`, as in `d20+5 adv`, belongs to the only d20, or else to the only dice."""
    terms = [node for node in walk(root) if isinstance(node, Dice)]
    candidates = [term for term in terms if term.die.text == "d20"] or terms
    if len(candidates) != 1:
        raise Refusal(f"I can't tell which die `{word}` is for. Attach it, as in `d20{word}+5`.")

    def rebuilt(node: Node) -> Node:
        if node is candidates[0]:
            return with_modifier(candidates[0], word)
        if isinstance(node, Dice):
            return replace(node, count=rebuilt(node.count))
        return (
            replace(node, operands=tuple(map(rebuilt, node.operands)))
            if isinstance(node, Operation)
            else node
        )

    return rebuilt(root)
