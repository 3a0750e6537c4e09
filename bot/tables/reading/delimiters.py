"""Which mark, if any, parts the cells of a table's lines."""

import re
from collections.abc import Sequence

from bot.markdown import one_line
from bot.reading import sheets
from bot.tables.reading.grids import is_key
from bot.tables.reading.lines import BULLET, line_of
from bot.tables.reading.rolls import is_seamless, rolls_in


def delimiter_of(lines: Sequence[str], *, is_sheet: bool) -> str | None:
    """The mark that parts rolls from results better than spaces do; or in a sheet with no rolls, nearly every line."""
    filled = [line for line in lines if line.strip() and not BULLET.match(line.lstrip())]
    spaced = [rolls for line in filled if (rolls := line_of(0, one_line(line)).rolls)]
    marks = sheets.DELIMITERS.replace(",", "") if _has_thousands(filled) else sheets.DELIMITERS
    mark, keys = sheets.likeliest_delimiter(filled, is_key, marks)
    is_better = (
        len(keys) > len(spaced) or mark != "," or is_seamless(map(rolls_in, keys)) or not is_seamless(spaced)
    )
    if len(keys) >= max(1, len(spaced), len(filled) / 4) and is_better:
        return mark
    even = (mark for mark in marks if sum(mark in line for line in filled) > 0.8 * len(filled))
    return next((mark for mark in even if not spaced and (is_sheet or mark == "\t")), None)


def _has_thousands(lines: Sequence[str]) -> bool:
    """Whether lines such as `1,500 gp` start with an amount, and not with a roll and its result."""
    starts = [match for line in lines if (match := re.match(r"([\d –-]+),(\d{3}\b)?", line))]
    if not starts or not all(match[1].isdecimal() and match[2] for match in starts):
        return False
    count_up = len(starts) > 1 and is_seamless(rolls_in(match[1]) for match in starts)
    return not (count_up and starts[-1].string == lines[-1]) or any(match[2][0] == "0" for match in starts)
