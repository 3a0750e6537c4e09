"""Keep the `||` marks of a GM's secret from being read as the bars between cells."""

import re

from bot.markdown import SECRET_MARK

_STAND_IN = "⫼"
_LONE_BAR = re.compile(r"(?<![|\\])\|(?!\|)")
_AFTER_A_WORD = re.compile(r"(?<=[ (])\|\|(?=[^ |])([^|]+)\|\|")


def with_marks_hidden(text: str) -> str:
    return "\n".join(map(_hidden_in, text.split("\n"))) if SECRET_MARK in text else text


def with_marks_back(text: str) -> str:
    return text.replace(_STAND_IN, SECRET_MARK)


def _hidden_in(line: str) -> str:
    """Where bars part cells with no spaces, as in `1|Wolves||3`, two of them are an empty cell."""
    if _LONE_BAR.search(line) and " | " not in line:
        return _AFTER_A_WORD.sub(rf"{_STAND_IN}\1{_STAND_IN}", line)
    return line.replace(SECRET_MARK, _STAND_IN)
