"""A table on one line: typed with marks between its rows, or pasted into an option, which drops its line breaks."""

import itertools
import re

from bot.reply import Refusal
from bot.tables.inline import STAT_BLOCK
from bot.tables.reading.lines import Line, line_of
from bot.tables.reading.lists import unquoted
from bot.tables.reading.model import Wishes, preview
from bot.tables.reading.rolls import follows, steps
from bot.tables.reading.secrets import HIDDEN_SECRET
from bot.tables.reading.side_by_side import Cut, cuts_in

_RULE = re.compile(r"\|(?: ?:?-+:? ?\|)+")
# A mark within one of these parts nothing.
_ENCLOSED = r'(?<!\w)"[^"]*"(?!\w)|“[^“”]*”|\([^()]*\)|\[[^][]*\]|\d,\d{3}\b|' + HIDDEN_SECRET
_WAYS = {
    "semicolons": "At each ;",
    "commas": "At each comma",
    "capitals": "Before each capital",
    "heading": "The heading ends at the colon",
    "row": "It is one row",
}
_JOINING_WORDS = {"a", "an", "the", "of", "with", "and", "or", "in", "on", "to", "for", "by", "at"}


class RowsInDoubt(Refusal):
    """One line that can be cut into rows in several ways, each under its word for `reading`."""

    def __init__(self, ways: dict[str, list[str]]) -> None:
        super().__init__("I can't tell where the rows of that line end.")
        self.ways = ways

    def chosen(self, wishes: Wishes) -> list[str]:
        labels = {word: _WAYS[word] for word in self.ways}
        shown = "".join(f"\n- {labels[word]}: {preview(rows)}" for word, rows in self.ways.items())
        question = f"Where do the rows end? If it was several lines, leave out `rows` for a paste box.{shown}"
        return self.ways[wishes.answer(question, **labels)]


def rows_in_line(line: str) -> list[str] | None:
    """None where the line breaks may have been lost, and nothing says where they were."""
    line = re.sub(r"^```(?:(?:md|markdown|te?xt) )?(.*\S) ?```$", r"\1", line).strip()
    if "\\n" in line:
        return line.split("\\n")
    if rule := _RULE.search(line):
        return _markdown_rows(line, rule)
    if bullet := re.search(r"^\* |• ", line):
        title, *items = f" {line}".split(f" {bullet[0]}")
        return [title, *(f"- {item}" for item in items)]
    mark = next((mark for mark in (" | ", ";", "|") if mark in line), None)
    pieces = _split(line, mark or ",")
    starts, cuts = [line_of(0, piece.strip()) for piece in pieces], list(cuts_in(line))
    marks = [each.mark for each in starts if each.rolls]
    if mark and len(marks) > 1 and all(marks) == any(marks[:2]):
        return _rejoined(mark, pieces, starts)
    if line.startswith(("- ", "# ", "|")):
        return pieces if len(pieces) > 1 and all(each.is_bulleted for each in starts) else None
    may_be_numbered = not mark or (cuts and (cuts[0].mark or not cuts[0].start))
    if may_be_numbered and any(follows(cuts[0].rolls, cut.rolls) for cut in cuts[1:]):
        return _numbered_rows(line, cuts)
    if not mark and starts and starts[0].rolls and not starts[0].counts_something:
        return [line] if sum(bool(cut.mark) or line[cut.end].isupper() for cut in cuts) < 2 else None
    return pieces if mark and "|" in mark else _listed(line)


def _split(line: str, mark: str) -> list[str]:
    marks = [match for match in re.finditer(f"{_ENCLOSED}|({re.escape(mark)})", line) if match[1]]
    starts, ends = [0, *(match.end() for match in marks)], [*(match.start() for match in marks), len(line)]
    return [line[start:end] for start, end in zip(starts, ends, strict=True) if line[start:end].strip()]


def _markdown_rows(line: str, rule: re.Match[str]) -> list[str] | None:
    """Every row has as many bars as the rule, with nothing between its last and the next one's first."""
    bars = rule[0].count("|")
    title, *cells = re.split(r"(?<!\\)\|", line)
    rows = [cells[start : start + bars] for start in range(0, len(cells), bars)]
    if any(len(row) < bars or row[-1].strip() for row in rows):
        return None
    return [title, "", *(f"|{'|'.join(row)}" for row in rows)]


def _rejoined(mark: str, pieces: list[str], starts: list[Line]) -> list[str]:
    """Where rows start with their rolls, a mark that no roll follows is only punctuation."""
    are_counts = all(each.counts_something for each in starts if each.rolls)
    ends_in_an_item = not (starts[-1].rolls or starts[-1].text[0].islower())
    if are_counts and (ends_in_an_item or not steps(each.rolls for each in starts)):
        return pieces
    first = next(place for place, each in enumerate(starts) if each.rolls)
    rows = pieces[: first + 1]
    for piece, start in zip(pieces[first + 1 :], starts[first + 1 :], strict=True):
        if start.rolls or (ends_in_an_item and start is starts[-1]):  # which is then asked about
            rows.append(piece)
        else:
            rows[-1] += mark + piece
    return rows


def _numbered_rows(line: str, cuts: list[Cut]) -> list[str] | None:
    """The numbers that are written like the first must count up, and no other may come next."""
    mark, is_small = cuts[0].mark, line[cuts[0].end].islower()
    rows = [cut for cut in cuts if cut.mark == mark and (mark or line[cut.end].islower() == is_small)]
    has_a_rival = not mark and any(follows(rows[-1].rolls, cut.rolls) for cut in cuts)
    if has_a_rival or steps(cut.rolls for cut in rows) < max(1, len(rows) - 1):
        return None
    edges = itertools.pairwise([0, *(cut.start for cut in rows), len(line)])
    return [line[start:end].rstrip(" ,") for start, end in edges]


def _listed(line: str) -> list[str] | None:
    """A list with no rolls. It is cut without a question only where one mark parts items that are alike."""
    by_semicolon, by_comma = ([piece.strip() for piece in _split(line, mark)] for mark in ";,")
    if len(by_semicolon) > 1:
        word, mark, pieces = "semicolons", ";", by_semicolon
    else:
        word, mark, pieces = "commas", ",", [unquoted(piece) for piece in by_comma]
        if len(pieces) < 2:
            is_one_row = pieces != [line] or STAT_BLOCK.search(line) or _is_one_phrase(line)
            return pieces if is_one_row else None
        if "[" in line and not all(re.fullmatch(r"\[[^][]+\]", piece) for piece in pieces):
            return [line]  # a row made of references
        if re.search(r"[.!?…] \w| \d+,[^\s\d]", line) and not line.startswith('"'):
            return None  # sentences, or the lines of a CSV
    ways = {word: pieces}
    if mark == ";" and len(by_comma) >= len(pieces):
        ways["commas"] = by_comma
    title, colon, first = pieces[0].partition(": ")
    if colon and len(pieces) > 2 and not any(":" in piece for piece in pieces[1:]):
        ways["heading"] = [f"{title}:", first, *pieces[1:]]
    worded = [piece for piece in pieces if not re.match(r"d[\d%]", piece)]
    capitals, small = (sum(is_so(piece[0]) for piece in worded) for is_so in (str.isupper, str.islower))
    if capitals > 1 and small:
        ways["capitals"] = re.split(rf"{mark} *+(?![a-z])", line)
    may_be_a_sentence = (capitals and small) or STAT_BLOCK.search(line)
    if len(ways) > 1 or (mark == "," and may_be_a_sentence):
        raise RowsInDoubt(ways | {"row": [line]})
    return pieces


def _is_one_phrase(text: str) -> bool:
    """Rather than a run of items, each with its own capital or number, or with no word to join them."""
    words = text.split()
    for place, (before, word) in enumerate(itertools.pairwise(words)):
        starts_an_item = (
            word[0].isdecimal()
            or (word in ("a", "an") and place > 0)
            or (word[0].isupper() and (place or not before.istitle()))
        )
        if starts_an_item and before[0].isalpha() and before.lower() not in _JOINING_WORDS and before != word:
            return False
    is_joined = _JOINING_WORDS & {word.lower() for word in words}
    return bool(is_joined) or len({word for word in words if word.isalpha()}) < 3
