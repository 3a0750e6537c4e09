"""Lines of text, each with the rolls that start it, and cut where another table starts."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.budget import spend
from bot.reading.sheets import Row
from bot.reading.sizes import paced
from bot.tables.reading.model import Wishes, preview
from bot.tables.reading.rolls import (
    PERCENT,
    PLAIN_DASHES,
    ROLLS,
    Ranges,
    dice_in,
    follows,
    is_one_number,
    lowest,
    rolls_in,
    steps,
)

OPENS_A_LIST = re.compile(r".*(?::|\.\.\.|…|\(\d*d[\d%]+\))|(?:roll )?\d*d[\d%]+", re.IGNORECASE)
BULLET = re.compile(r"^[-*+•·–] ")

_START = re.compile(
    rf"(?:[(\[](?=[^][()]{{1,20}}[)\]])|#|roll (?=[\d +-]+:))?"
    rf"(?P<rolls>\d{{1,3}}(?:/\d{{1,3}}){{1,99}}(?=[.:)]? \w)|{ROLLS})"
    rf"(?:(?P<mark>(?:{PERCENT}|\.?[.:)\]])(?:[:,]? |(?!\d))| [-:=|] |-(?=(?-i:[A-Z])))| |$)",
    re.IGNORECASE,
)
_DASHED = re.compile(r"^((?:[-*] )?\d+) ?[-–—] (?!\d+ ?[-–—] )")

_ROLLS_AT_THE_END = re.compile(rf"((?:[-*•] )?)(.{{1,200}}?)[:,]? \(?(\d+{PERCENT}|\d+(?: ?[-–] ?\d+)?)\)?")


class Line(NamedTuple):
    number: int
    text: str  # without its bullet
    rolls: Ranges = ()
    mark: str = ""  # between its rolls and its result
    result: str = ""
    is_bulleted: bool = False
    is_nested: bool = False
    follows_gap: bool = False

    @property
    def counts_something(self) -> bool:
        """As `3 wolves` may."""
        return not self.mark and self.result[:1].islower()

    @property
    def is_plain(self) -> bool:
        return not (self.rolls or self.is_bulleted)

    @property
    def goes_on(self) -> bool:
        """Whether it is plainly the rest of the line above: it is indented under it, or starts small."""
        word = re.findall(r"^[\W\d]*+(?:d\d+\W*+)?(\w*)", self.text)[0]  # past any amount or dice
        starts_small = not word or (word.isalpha() and word.islower())
        return self.is_nested or (starts_small and not self.follows_gap)

    @property
    def written_rolls(self) -> str:
        return self.text.removesuffix(self.result).strip(" :,")

    def as_row(self) -> Row:
        return Row(self.number, [f"- {self.text}" if self.is_bulleted else self.text])


def line_of(number: int, written: str) -> Line:
    spend()
    text = BULLET.sub("", written)
    line = Line(number, text, result=text, is_bulleted=text != written)
    if not (start := _START.match(text[:1000].translate(PLAIN_DASHES))):
        return line
    rolls = rolls_in(start["rolls"].replace("/", ", "))
    return line._replace(rolls=rolls, mark=(start["mark"] or "").strip(), result=text[start.end() :].strip())


def lines_of(rows: Sequence[Row]) -> list[Line]:
    texts = _in_one_style([row.cells[-1] for row in rows])
    lines, last = list[Line](), None
    for above, row, text in zip([rows[0], *rows], rows, texts, strict=False):
        line = line_of(row.number, text)
        line = line._replace(is_nested=len(row.cells) > 1, follows_gap=row.number > above.number + 1)
        if last and line.rolls and _is_within(last, lines[-1], line):
            line = line._replace(rolls=(), result=line.text)
        lines.append(line)
        last = line if line.rolls else last
    return lines


def pieces_of(lines: list[Line]) -> Iterator[list[Line]]:
    """Cut at a paragraph or heading after the last row, and where the rolls start again."""
    later = [line.rolls for line in reversed(lines) if line.rolls]
    start, row = 0, None  # of this piece, and its latest row
    for place, (above, line) in enumerate(zip([lines[0], *lines], lines, strict=False)):
        if line.rolls:
            later.pop()
        so_far = line.rolls or (row.rolls if row else ())
        goes_on = so_far and later and follows(so_far, later[-1])
        is_text = line.is_plain or (so_far and not line.rolls)  # among rolls, a bullet is a footnote
        if is_text and not goes_on:
            opens_a_list = OPENS_A_LIST.fullmatch(line.text)
            ends_the_rows = row and above.result and not line.is_nested and (line.follows_gap or opens_a_list)
            if ends_the_rows or (opens_a_list and line.follows_gap and dice_in(line.text)):
                yield lines[start:place]
                start, row = place, None
        elif row and line.rolls and goes_on and _starts_again(row, above, line):
            cut = place - 1 if above.is_plain and not above.goes_on else place
            yield lines[start:cut]
            start = cut
        row = row if is_text else line
    yield lines[start:]


def rows_of(
    lines: Sequence[Line], odd: Sequence[Line], doubted: Sequence[Line], wishes: Wishes
) -> tuple[list[Line], list[Row]]:
    """The rows, with each odd line joined to the one above, and the lines left out. Asks about the doubted."""
    answers = {"joined": "Part of the row above", "prose": "Not part of the table"}
    answers["list"] = "Every line is a row"
    if not (lines[0].rolls or wishes.says("tables")):
        answers["tables"] = "The heading of another table"
    left_out: Sequence[Line] = []
    if doubted:
        texts = preview([line.text for line in doubted])
        question = f"From line {doubted[0].number}, not every line is like the rows: {texts}. What is each?"
        left_out = doubted if wishes.answer(question, **answers) == "prose" else []
    joined, dropped = {line.number for line in odd}, {line.number for line in left_out}
    parts = list[list[Line]]()
    for line in paced(lines):
        if line.number not in joined:
            parts.append([line])
        elif line.number not in dropped:
            parts[-1].append(line)
    rows = []
    for row, *rest in parts:
        more = "".join(f" {line.text}" for line in rest)
        rows.append(row._replace(text=row.text + more, result=(row.result + more).strip()))
    return rows, [line.as_row() for line in left_out]


def _in_one_style(texts: list[str]) -> list[str]:
    """Rewrites the ways of numbering that only the lines together can show."""
    starts = [match for text in texts if (match := re.match(r"(?:[-*] )?\d+( ?[-–—] (?!\d+\b))?", text))]
    if sum(bool(match[1]) for match in starts) > max(1, len(starts) / 2):
        return [_DASHED.sub(r"\1: ", text) for text in texts]  # so `5 - 9 orcs` is no range
    if len(numbers := re.findall(r"(?m)^\d+\. ", "\n".join(texts))) > 1 and {*numbers} == {"1. "}:
        return [re.sub(r"^1\. ", "- ", text) for text in texts]  # Markdown counts for itself
    ends = [match[3] for text in paced(texts) if (match := _ROLLS_AT_THE_END.fullmatch(text))]
    rolls = list(map(rolls_in, ends))
    are_ranges = 2 * steps(rolls) >= len(rolls) and not all(map(is_one_number, rolls))
    if not starts and len(ends) >= max(2, len(texts) - 1) and (are_ranges or all("%" in end for end in ends)):
        return [
            match.expand(r"\3: \2") if (match := _ROLLS_AT_THE_END.fullmatch(text)) else text
            for text in texts
        ]
    return texts


def _is_within(row: Line, above: Line, line: Line) -> bool:
    """Whether a number is only part of that row's text: it is written unlike it, and does not come next."""
    if not above.result and line.counts_something:
        return True  # the result that stands below its roll
    if line.is_nested and not row.is_nested:
        return True
    has_another_mark = bool(row.mark) and line.mark != row.mark and lowest(line.rolls) != 1
    counts_alone = line.counts_something and not row.counts_something
    return (has_another_mark or counts_alone) and not follows(row.rolls, line.rolls)


def _starts_again(row: Line, above: Line, line: Line) -> bool:
    is_apart = line.follows_gap or above is not row or bool(line.mark and not row.mark)
    return is_apart and (not row.rolls or lowest(line.rolls) < lowest(row.rolls))
