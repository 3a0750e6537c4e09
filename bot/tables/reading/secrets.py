"""Keep the `||` marks of a GM's secret from being read as the bars between cells."""

import re

from bot.markdown import SECRET_MARK

_STAND_IN = "⫼"
HIDDEN_SECRET = f"{_STAND_IN}[^{_STAND_IN}]*{_STAND_IN}"
_LONE_BAR = re.compile(r"(?<![|\\])\|(?!\|)")
_PAIR = re.compile(r"\|\|([^|]+)\|\|")
_PAIR_AFTER_A_WORD = re.compile(rf"(?<=[ (])(?=..[^ ]){_PAIR.pattern}")


def with_marks_hidden(text: str) -> str:
    """Where bars part cells with no spaces, as in `1|Wolves||3`, two are an empty cell, unless the row has too many."""
    if SECRET_MARK not in text:
        return text
    lines, bars_above = text.split("\n"), 0
    for place, line in enumerate(lines):
        if SECRET_MARK not in line:
            bars_above = line.count("|")
        elif " | " in line or not (bars_above or _LONE_BAR.search(line)):
            lines[place] = line.replace(SECRET_MARK, _STAND_IN)
        else:
            pair = _PAIR if 0 < bars_above < line.count("|") else _PAIR_AFTER_A_WORD
            lines[place] = pair.sub(rf"{_STAND_IN}\1{_STAND_IN}", line)
    return "\n".join(lines)


def with_marks_back(text: str) -> str:
    return text.replace(_STAND_IN, SECRET_MARK)
