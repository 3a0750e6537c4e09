"""What one cell of a roll log holds, and a log's text as rows of cells."""

import functools
import itertools
import re
import sys
from collections.abc import Sequence

from bot.budget import spend
from bot.fairness.reading.batches import Faces, pairs_in, without_pairs
from bot.fairness.reading.headings import Meaning, meaning
from bot.reading import sheets
from bot.reading.numbers import NUMBER_WORDS, normalised
from bot.reading.sheets import Row
from bot.reading.sizes import MOST_CELLS

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = rf"\d{{1,4}}[./-]\d\d?[./-]\d{{1,4}}(?:t\S*)?|\d\d?:\d\d\S*|(?:{_MONTH} \d\d?|\d\d? {_MONTH})(?:,? \d{{4}})?"
_SECTION = (
    r"(?:(?:session|game|night|day|week|round|page|batch|part|try|trial|evening) ?){1,9}#?\d+"
    r"|\d+ rolls\b.*|(?:mon|tue|wed|thu|fri|sat|sun)(?:\w*day)?"
    r"|(?:roll|throw|face|side) #?\d+(?=[.:)])|^#\d+|^\d+(?=[.)](?: |$))"
)
_NATURAL = r"nat(?:ural)? ?(\d+)!*"
# A bonus before the brackets leaves it unclear what is in them, unless a total follows.
_THROW = (
    r"(?<!\d)(\d*)(d(?:\d+|%|f))(?:k[hl]?\d)?(?: ?[-+] ?\d+(?=[^=]{1,200}=))? ?[(\[]([-+\d ,*~]{1,200})[)\]]"
)
# A dice bot's result: one throw or several, with their bonuses and totals.
_THROWN = rf"{_THROW}(?:[ |;,&/+-]{{0,3}}{_THROW}| ?[-+=] ?`?-?\d+(?![\dd])`?){{0,30}}"
COLOUR = r"red|blue|green|black|white|yellow|purple|orange|pink|gold|silver|gr[ae]y|clear|metal"

# It says when or which, and is never a roll.
MARK = re.compile(rf"(?:{_DATE})(?: \d\d?:\d\d\S*)?\D*|(?:{_SECTION})\W*")
SPOILT_NUMBER = re.compile(
    r"(?!d ?\d)[^\d\s]?\d+(?:[^\d\s]{1,2}\d*)?|(?:about|maybe) ?\d+\W*|\d{1,3} ?(?:[(!]|crit|fumble|hit|miss).*"
    r"|nan|inf|n/?a|null|#(?:n/a|[a-z/0]+[!?])|" + "|".join(NUMBER_WORDS)
)
NAMES_A_DIE = re.compile(
    rf".*(?:\b\d*d ?(?:\d+|%|f\b)|\bdie\b|\bdice\b).*|(?:.* )?(?:{COLOUR})(?: one\b.*|\W*)"
)
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?%?")
_BETWEEN = re.compile(r"[\s;|\[\]\"、*~]+|,(?!0{1,2}$)| / ")
_WORD = re.compile(
    rf"(?:{_THROWN}|{_NATURAL}|{_DATE}|{_SECTION})[.:)]?(?![\w/])|[^\s;|,\[\]\"、]+", re.IGNORECASE
)
_COMMENT = re.compile(r"[ \t\"]*(?://|#(?! *[\t,;|\"]|N/A|[A-Z/0]+[!?]|\d))")
_LATE_COMMENT = re.compile(
    r"^([^a-z#]*[\d+-][ \t,;]*)(?:#|//)(?= |[a-z])(?!N/A|[A-Z/0]+[!?]).*", re.IGNORECASE
)


class CellReader:
    def __init__(self, faces: Faces) -> None:
        self.faces = faces
        self._remembered = functools.lru_cache(maxsize=4096)(self._numbers)

    def numbers(self, cell: str) -> Sequence[str]:
        """Those in a cell, such as `3 17`, `nat 20` or `1d20 (7)`. None if it holds anything else."""
        if cell.isdecimal() and cell.isascii() and not self.faces.is_fudge:
            return (cell,)
        return self._remembered(cell)

    def _numbers(self, cell: str) -> Sequence[str]:
        spend()
        text = _LATE_COMMENT.sub(r"\1", normalised(cell))
        if throws := throws_in(text):
            text = " ".join(faces for _, _, faces in throws)
        text = re.sub(rf"\b{_NATURAL}", r"\1", text.replace("/", " ") if text.count("/") > 2 else text)
        words = [word for word in self.faces.spelled_out(_BETWEEN.split(text)) if word]
        return words if all(_NUMBER.fullmatch(word) or self.faces.face(word) for word in words) else ()


def throws_in(cell: str) -> list[tuple[str, str, str]]:
    """Return the count, the die and the faces of each throw in a dice bot's `1d20 (7) + 2d4 (1, 3)`."""
    if ("(" in cell or "[" in cell) and re.fullmatch(_THROWN, text := normalised(cell).replace("%", "100")):
        return re.findall(_THROW, text)
    return []


def is_comment(row: Row) -> bool:
    return row.cell(0).startswith(("#", "//")) and bool(_COMMENT.match(",".join(row.cells) + ","))


def rows_of_text(text: str, reader: CellReader) -> list[Row]:
    """Split at its delimiter, if most lines have one; or else as pairs such as `1:12`; or else at its numbers."""
    if re.search(r"[#/(\[.]", text):  # or else spare the copy
        text = "\n".join("\n".join(map(_without_comment, lines)) for lines in sheets.lines_by_block(text))
    sheets.check_room_for_rows(text)
    sample = sheets.first_lines(text)
    with_digits = [line for line in sample if re.search(r"[\d+-]", line)]
    maker = sheets.RowMaker(MOST_CELLS, sys.getsizeof(text), are_tidy=True)
    if 2 * sum(bool(_only_pairs(line)) for line in with_digits) > len(with_digits):
        rows = [
            maker.row(number, cells)
            for number, line in sheets.each_line(text)
            for cells in _only_pairs(line) or [[line]]
        ]
        keys = [row.cell(0) for row in rows if len(row.cells) > 1]
        may_be_numbering = all(key == str(place) for place, key in enumerate(keys, start=1))
        return rows if may_be_numbering else [Row(0, ("face", "count")), *rows]
    if mark := sheets.delimiter_in(sample, reader.numbers):
        return sheets.delimited_rows(text, mark, MOST_CELLS, has_signs=reader.faces.is_fudge)
    header = next((words for words in map(str.split, sample[:30]) if words[1:] and _names_rolls(words)), [])
    return [maker.row(number, _spaced_cells(line, reader, header)) for number, line in sheets.each_line(text)]


def _without_comment(line: str) -> str:
    """Also frees `2d6 (3, 5)` of the comma that would cut it in two."""
    if "(" in line or "[" in line:
        line = re.sub(rf"(?i)\b{_THROW}", lambda thrown: thrown[0].replace(",", " "), line)
    if "#" not in line and "//" not in line:
        return line.removesuffix(".")
    if (
        len(words := line.split(maxsplit=9)) > 1
        and words[0] == "#"
        and all(map(meaning, words))
        and _names_rolls(words)
    ):
        return line.replace("#", "No.")
    return "" if _COMMENT.match(line) else _LATE_COMMENT.sub(r"\1", line)


def _names_rolls(words: Sequence[str]) -> bool:
    meanings = [Meaning.ROLL if re.fullmatch(r"d\d+", word) else meaning(word) for word in words[:50]]
    return (Meaning.ROLL in meanings or Meaning.FACE in meanings) and 2 * meanings.count(None) <= len(
        meanings
    )


def _only_pairs(line: str) -> Sequence[Sequence[str]]:
    pairs = pairs_in(plain := normalised(line))
    is_all_pairs = (
        pairs
        and not without_pairs(plain).strip(" ,;")
        and not any(re.search("[a-z]", key) for key, _ in pairs)
    )
    return pairs if is_all_pairs else []


def _spaced_cells(line: str, reader: CellReader, header: Sequence[str]) -> list[str]:
    """Each number or mark is a cell, and so is each run of other words, unless there is a word for each heading."""
    words = [line] if line.isdecimal() else [word[0] for word in _WORD.finditer(line) if word[0] != "/"]
    if len(words) == len(header) or not any(map(reader.numbers, words)):
        return words or [line]
    runs = itertools.groupby(words, lambda word: bool(reader.numbers(word) or MARK.fullmatch(word.lower())))
    cells = [cell for stand_alone, run in runs for cell in (run if stand_alone else [" ".join(run)])]
    cells = [cell for cell in cells if cell != "-" or reader.faces.is_fudge]
    # Spaces leave no trace of an empty cell, so there is no telling which column a number is in.
    lacks_a_cell = any(not name.lower().startswith(("note", "comment")) for name in header[len(cells) :])
    return [" … ".join(cells)] if lacks_a_cell and len(header) > 2 else cells
