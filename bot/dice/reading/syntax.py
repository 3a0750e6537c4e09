"""From what a user typed to the trees that it spells, with their labels. Names mean nothing yet."""

import functools
import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import lark

from bot.budget import spend
from bot.dice import limits
from bot.dice.reading import labels
from bot.dice.terms import QUOTES, dice_of, modified, outcome_name, with_advantage
from bot.dice.tree import Branch, Call, Group, Let, Node, Number, Operation, Pool, Quoted, Variable, walk
from bot.markdown import one_line, quoted, shortened
from bot.reading.faces import even_die
from bot.reading.numbers import with_plain_signs
from bot.reply import Refusal

_LONGEST_LABEL = 100
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!="})
_SPELLINGS = {"x": "*", "==": "=", "<>": "!=", "^": "**"}
_QUOTATION = rf"[{QUOTES}][^{QUOTES}]*[{QUOTES}]"
_REPEATS = re.compile(r"([0-9]{1,9}) ?(?:[xX]|#(?= ?(?:[0-9]*[dD][0-9%fF{(]|[@({]|let |if ))) ?")
_UP_TO_A_BREAK = re.compile(rf"(?:{_REPEATS.pattern})?(?:{_QUOTATION}|[^#;])*")
_ONLY_WORDS = re.compile(r"[^0-9+*/<>=(){}%@]*")
_RESERVED = re.compile(r"let|in|if|then|else|as|and|or|not|d[0-9f].*")
_BARE_KEEPING = re.compile(r"(?i)middle|highest|lowest|top|best|worst")
_COUNTED_BY_NAME = re.compile(r"(?i)cs([<>]=?|=)([a-z_]\w*)")
_CHANCE = re.compile(r"(?i)^([0-9]{1,6})[ -](?:in|out of)[ -]([0-9]{1,6})(?=$| [^\W\d]{3})")
# The d of other languages, as in 3w20 and 2к6. Quotations and comments are matched so as to pass over them.
_FOREIGN_DIE = re.compile(
    rf"(?i){_QUOTATION}|/\*.*?\*/|(?: ! |// ?[^\W\d]{{2}}|\\\\).*"
    r"|(?<![\w@])(?P<count>[0-9]*)(?P<die>[wкд](?P<sides>[0-9]+|%))"
)
_OPENER_OF = {"_IN": "_LET", "_THEN": "_IF", "_ELSE": "_IF"}
_WORD_LIKE = {*_OPENER_OF, "AND", "OR", "AS", "MODIFIER", "PHRASE", "LATE_ADVANTAGE"}


@dataclass(frozen=True)
class Written:
    """One roll, as it was typed."""

    text: str  # its notation, with no label
    root: Node
    repeats: int = 1
    label: str = ""
    advantage: tuple[str, ...] = ()  # `adv` or `dis` for a die that is not written here, but called
    loose_words: str = ""  # the part of the label that no `#` or bracket marked as one


def split_rolls(typed: str) -> list[str]:
    """At each `;`, except in quotes, after a `#`, or where only a label's words follow."""
    if len(typed) > limits.LONGEST_EXPRESSION:
        raise Refusal(f"That is too long: the limit is {limits.LONGEST_EXPRESSION:,} characters.")
    rest, rolls = one_line(typed), []
    while ";" in rest and rest[(end := _first_break(rest)) :].startswith(";"):
        before, after = rest[:end], rest[end + 1 :].strip()
        if after and _ONLY_WORDS.fullmatch(after.partition("#")[0]) and re.search(r" [^\W\d]\D*$", before):
            break
        rolls.append(before.strip())
        rest = after
    return [roll for roll in [*rolls, rest] if roll] or [""]


def _first_break(text: str) -> int:
    match = _UP_TO_A_BREAK.match(text)
    return match.end() if match else 0


def read_written(typed: str, names: Collection[str] = ()) -> Written:
    """One of what `split_rolls` gives. `names` have values from outside it."""
    comment = typed.find("#", _first_break(typed)) if "#" in typed else -1
    text, comment_text = (typed, "") if comment < 0 else (typed[:comment], typed[comment + 1 :])
    text, repeats = with_plain_signs(text).translate(_SIGNS), 1
    if match := _REPEATS.match(text):
        repeats, text = int(match[1]), text[match.end() :]
        if not 1 <= repeats <= limits.MOST_REPEATS:
            raise Refusal(
                f"`{repeats}x` repeats a roll, up to {limits.MOST_REPEATS} times. To multiply, use `*`."
            )
    text = _with_usual_dice(_CHANCE.sub(_as_a_test, text), names)
    reader = _Reader(text, names)
    root = reader.tree()
    notation = text[: reader.end].strip()
    label, advantage = labels.read_label(", ".join(filter(None, [*reader.tags, reader.label])), notation)
    whole_label = " ".join(filter(None, (label, reader.comment, comment_text.strip())))
    advantage += reader.advantage
    if advantage and not any(isinstance(node, Call) for node in walk(root)):
        root, advantage = functools.reduce(with_advantage, advantage, root), []
    loose_words = label if reader.label or reader.has_loose_tag else ""
    return Written(
        notation, root, repeats, shortened(whole_label, _LONGEST_LABEL), tuple(advantage), loose_words
    )


def _as_a_test(chance: re.Match[str]) -> str:
    """`2 in 6` is `d6 <= 2`."""
    return f"{even_die(int(chance[2]))} <= {chance[1]}"


def _with_usual_dice(text: str, names: Collection[str]) -> str:
    def usual(match: re.Match[str]) -> str:
        if not match["die"]:
            return match[0]
        word = re.split(r"\W", text[match.start() :], maxsplit=1)[0].lower()
        is_a_name = word in names or re.search(rf"(?i)(?:\blet |[,(] ?){word} ?=(?!=)", text)
        if is_a_name and not match["count"]:
            return match[0]
        return f"{match['count']}d{match['sides']}"

    return _FOREIGN_DIE.sub(usual, text)


def check_name(name: str) -> str:
    if _RESERVED.fullmatch(name := name.lower()):
        raise Refusal(f"{quoted(name)} already means something in a roll, so it can't be a name.")
    return name


class _Reader:
    """Feeds the parser, and takes the words aside. Only it can tell `in the dark` from the `in` of a `let`."""

    def __init__(self, text: str, names: Collection[str]) -> None:
        self._text, self._names, self._kinds = text, set(names), set[str]()
        self._has_kept = False  # whether any dice so far are kept or dropped
        self.end = len(text)  # of the notation
        self.tags: list[str] = []
        self.has_loose_tag = False  # one with no brackets, as in `2d6 fire + 3`
        self.advantage: list[str] = []
        self.label = self.comment = ""

    def tree(self) -> Node:
        text = self._text
        if not text:
            raise Refusal("There is nothing to roll.")
        if text.count("(") + text.count("{") > limits.DEEPEST_BRACKETS < _depth(text):
            raise Refusal(f"The brackets nest too deeply: the limit is {limits.DEEPEST_BRACKETS} levels.")
        parser = _lark().parse_interactive(text)
        try:
            for token in parser.lexer_thread.lex(parser.parser_state):  # type: ignore[no-untyped-call]
                spend()
                if self._starts_the_words(token):
                    break
                parser.feed_token(token)
            root: Node = parser.feed_eof()  # type: ignore[no-untyped-call]
        except lark.UnexpectedInput as error:
            raise self._misreading(error) from None
        if len(text) > limits.MOST_OPERATIONS < sum(isinstance(node, Operation) for node in walk(root)):
            raise Refusal(f"That has too many parts: the limit is {limits.MOST_OPERATIONS} operations.")
        return root

    def _starts_the_words(self, token: lark.Token) -> bool:
        start = token.start_pos or 0
        self._kinds.add(token.type)
        if token.type == "LABEL" or self._is_only_a_word(token):
            self.end, self.label = start, self._text[start:]
            if labels.hides_notation(self.label) or self.label.lower() in self._names:
                raise self._unreadable(start)
        elif token.type in ("MODIFIER", "PHRASE"):
            self._has_kept |= bool(re.match(r"k|d[^f]|adv", labels.notation_of(token)))
        elif token.type == "NAME":
            self._names.add(token.lower())
        elif token.type == "LATE_ADVANTAGE":
            self.advantage.append(labels.notation_of(token))
        elif token.type == "TAG":
            if token[0] != "/" and (labels.is_a_rule(token) or token.lower() in self._names):
                raise self._unreadable(start)
            self.has_loose_tag |= token[0] not in "[/"
            self.tags.append(token.strip("[]/* "))
        elif token.type == "COMMENT" or (token == "//" and self._is_prose(self._text[start + 2 :])):
            self.end, self.comment = start, self._text[start:].lstrip("!/\\ ")
        return self.end == start

    def _is_only_a_word(self, token: lark.Token) -> bool:
        """Whether a word that could be notation starts a label instead."""
        if token.type not in _WORD_LIKE or self._text[(token.start_pos or 0) - 1] != " ":
            return False
        if token.type == "PHRASE":  # in `4d6kh3 highest`, the word only describes what is written
            return self._has_kept and bool(_BARE_KEEPING.match(token))
        if opener := _OPENER_OF.get(token.type):
            return opener not in self._kinds
        rest = self._text[token.end_pos :].lower()
        if token.type in ("AND", "OR", "AS"):
            has_a_name = self._names.intersection(re.findall(r"\w+", rest)) or (
                (token.type == "AS" or "OUTCOME" in self._kinds) and re.match(f" ?[{QUOTES}]", rest)
            )
            return bool(_ONLY_WORDS.fullmatch(rest)) and not has_a_name
        is_nested = bool(self._names or self._kinds & {"_LET", "_IF"})
        goes_on = re.match(r" !| ?(-|x|in|then|else|and|or|as)\b| ?- " if is_nested else " !", rest)
        return labels.is_advantage(token) and not goes_on and not labels.hides_notation(rest)

    def _is_prose(self, text: str) -> bool:
        """Whether it starts with a word that means nothing here."""
        word = re.match(r" ?(?!d[0-9%{(]|df\b|if\b)([^\W\d]+)\b(?! ?\()", text.lower())
        return bool(word and word[1] not in self._names)

    def _unreadable(self, position: int) -> Refusal:
        before, rest = self._text[:position], self._text[position:]
        if before.strip() and (match := _COUNTED_BY_NAME.match(rest)) and match[2].lower() in self._names:
            mended = f"count({before.split()[-1]} {match[1]} {match[2]})"
            return Refusal(f"`cs` takes only a number. To count dice against a name, write {quoted(mended)}.")
        return labels.unreadable(before, rest)

    def _misreading(self, error: lark.UnexpectedInput) -> Refusal:
        text = self._text
        if text.count("(") != text.count(")") or text.count("{") != text.count("}"):
            return Refusal(f"The brackets in {quoted(text)} don't match.")
        for closer, opener in _OPENER_OF.items():
            if opener in self._kinds and closer not in self._kinds and not self._stopped_early(error):
                form = "let a = d6 in a + a" if opener == "_LET" else 'if d6 > 3 then "hit" else "miss"'
                return Refusal(f"{quoted(text)} needs its `{closer[1:].lower()}`, as in `{form}`.")
        if self._stopped_early(error):
            return self._unreadable(error.pos_in_stream or 0)
        if self.end < len(text):
            return self._unreadable(self.end)
        return Refusal(f"{quoted(text)} stops short: something should follow.")

    @staticmethod
    def _stopped_early(error: lark.UnexpectedInput) -> bool:
        return not (isinstance(error, lark.UnexpectedToken) and error.token.type == "$END")


def _depth(text: str) -> int:
    return max(itertools.accumulate((character in "({") - (character in ")}") for character in text))


@lark.v_args(inline=True)
class _Builder(lark.Transformer[lark.Token, Node]):
    def first(self, node: Node, _words: str) -> Node:
        return node

    def number(self, digits: str) -> Node:
        if int(digits) > limits.LARGEST_NUMBER:
            raise Refusal(f"{quoted(digits)} is too large: the limit is {limits.LARGEST_NUMBER:,}.")
        return Number(int(digits))

    def name(self, name: str) -> Node:
        return Variable(name.lower())

    def outcome(self, text: str) -> Node:
        return Quoted(outcome_name(text))

    def operator(self, left: Node, sign: str, right: Node) -> Node:
        return Operation(_SPELLINGS.get(sign.lower(), sign.lower()), (left, right))

    def sign(self, sign: str, operand: Node) -> Node:
        return operand if sign == "+" else Operation("neg" if sign == "-" else "not", (operand,))

    def brackets(self, inner: Node) -> Node:
        return Operation("()", (inner,))

    def function(self, name: str, *operands: Node) -> Node:
        return Operation(name.lower(), operands)

    def branch(self, test: Node, yes: Node, no: Node) -> Node:
        return Branch(test, yes, no)

    def binding(self, name: str, value: Node) -> tuple[str, Node]:
        return check_name(name), value

    def let(self, *parts: tuple[str, Node]) -> Node:
        body: Node = parts[-1]  # type: ignore[assignment]
        for name, value in reversed(parts[:-1]):
            body = Let(name, value, body)
        return body

    def argument(self, keyword: str | None, value: Node) -> tuple[str, Node]:
        return (keyword or "").rstrip(" =").lower(), value

    def call(self, name: str, *arguments: tuple[str, Node] | None) -> Node:
        given = list(filter(None, arguments))
        return Call(name.lower(), tuple(value for _, value in given), tuple(keyword for keyword, _ in given))

    def modifiers(self, *tokens: lark.Token) -> list[str]:
        return [labels.notation_of(token) for token in tokens if token.type != "TAG"]

    def dice(self, count: Node | None, die: str | Node, modifiers: Sequence[str]) -> Node:
        return dice_of(count or Number(1), die, modifiers)

    def draw(self, count: Node, decks: Node | None, die: str | Node, modifiers: Sequence[str]) -> Node:
        if decks not in (None, Number(1)):
            raise Refusal("`draw()` takes one die as its deck. For copies, use weights: `d{1..13:4}`.")
        return dice_of(count, die, modifiers, is_drawn=True)

    def member(self, copies: Node | None, _x: str | None, value: Node) -> tuple[Node, Node]:
        return copies or Number(1), value

    def group(self, *parts: tuple[Node, Node]) -> Pool:
        modifiers: Sequence[str] = parts[-1]  # type: ignore[assignment]
        return modified(Group(*zip(*parts[:-1], strict=True)), modifiers)

    def listed(self, *parts: Node | None) -> Pool:
        return self.group(*((Number(1), each) for each in parts[:-1] if each), parts[-1])  # type: ignore[arg-type]


@functools.cache
def _lark() -> lark.Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    flags = re.IGNORECASE | re.ASCII  # or else a Turkish ı would pass for an i
    return lark.Lark(grammar, parser="lalr", transformer=_Builder(), g_regex_flags=flags)
