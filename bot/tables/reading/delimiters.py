"""Which mark, if any, parts the cells of a table's lines."""

import re
from collections.abc import Sequence

from bot.markdown import one_line
from bot.reading import sheets
from bot.tables.reading.grids import is_key
from bot.tables.reading.lines import BULLET, line_of
from bot.tables.reading.rolls import is_seamless, rolls_in


def delimiter_of(lines: Sequence[str], *, is_sheet: bool) -> str | None:
    """Find the mark that parts the cells, unless spaces part rolls from results better than it does."""
    filled = [line for line in lines if line.strip() and not BULLET.match(line.lstrip())]
    marks = sheets.DELIMITERS.replace(",", "") if _has_thousands(filled) else sheets.DELIMITERS
    if not (mark := sheets.delimiter_in(filled, is_key, marks, is_sheet=is_sheet)):
        return None
    keys = sheets.data_parted_by(mark, filled, is_key)
    spaced = [rolls for line in filled if (rolls := line_of(0, one_line(line)).rolls)]
    if spaced and mark == "," and len(keys) == len(spaced) and not is_seamless(map(rolls_in, keys)):
        return None if is_seamless(spaced) else mark
    return mark if len(keys) >= len(spaced) else None


def _has_thousands(lines: Sequence[str]) -> bool:
    """Whether lines such as `1,500 gp` start with an amount, and not with a roll and its result."""
    starts = [match for line in lines if (match := re.match(r"([\d –-]+),(\d{3}\b)?", line))]
    if not starts or not all(match[1].isdecimal() and match[2] for match in starts):
        return False
    count_up = len(starts) > 1 and is_seamless(rolls_in(match[1]) for match in starts)
    return not (count_up and starts[-1].string == lines[-1]) or any(match[2][0] == "0" for match in starts)
