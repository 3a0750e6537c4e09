"""Tell the notation in a line from the plain words after it."""

import re

from bot.markdown import quoted
from bot.reading.numbers import normalised, with_digits
from bot.reply import Refusal

_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "!="})
_PLAIN_WORD = re.compile(r"(?:[a-z]|[^\x00-\x7f])[^0-9+*/<>=(){}%]*")
_NOTATION_WORD = re.compile(r"k[hl]?|d[fhl]?|x|e")

_COUNT = r"\d+|one|two|three|four|five|six|seven|eight|nine|ten"
_END = r"high(?:est|er)?|low(?:est|er)?|best|worst"
_AFTER_DICE = r"(?<=[\d%}!]),? "
_KEEPING = re.compile(
    rf"{_AFTER_DICE}(keep|take|drop)(?: the)?(?: ({_COUNT})(?: ({_END}))?| ({_END})(?: ({_COUNT}))?)\b", re.I
)
_EXPLODING = re.compile(rf"{_AFTER_DICE}explod(?:ing|es?)\b", re.I)
_ADVANTAGE = re.compile(r"(?:\bwith )?\b(?:(dis)(?:-?adv(?:antage)?)?|(adv)(?:antage)?)\b[.!]?", re.I)
_AFTER_A_BONUS = re.compile(rf"(?P<bonus>[-+] ?\d+) (?P<word>{_ADVANTAGE.pattern})(?= ?[<>=≥≤])", re.I)
_INSTRUCTION = re.compile(
    rf"\b(?:keep|take|drop)\w* (?:the )?(?:{_COUNT}|{_END})\b"
    r"|\bre-?roll|\bexplod|\b(?:no|not|without) (?:dis|adv)",
    re.I,
)
_SCALING = re.compile(
    r"^(?:half|double)$|^(?:half|double|max) damage|\b(?:halved|doubled|twice|maximi[sz]ed)\b", re.I
)
# 2d6+3 slashing + 1d6 [fire]
_TAG = re.compile(
    r"(?<=[\d%!)]) ?\[([^\[\]\d]+)\]|(?<=[\d%!)]) ([a-z]{3,}(?: [a-z]{3,})*)(?= ?[-+] ?d?\d)", re.I
)
_ARITHMETIC = re.compile(
    r"\b(?:times|plus|minus|over|under|than|versus|against|and|above|below|beats?)\b", re.I
)


def plain(text: str) -> str:
    return normalised(text).translate(_SIGNS)


def split_off_words(text: str) -> tuple[str, str, list[str]]:
    """The notation, the label after it, and any `adv` or `dis` among the label's words."""
    if " " not in text and "[" not in text:
        return text, "", []
    text, tags = _without_tags(_EXPLODING.sub("!", _KEEPING.sub(_keeping_notation, text)))
    words = text.split(" ")
    start = len(words)
    while start > 1 and _PLAIN_WORD.fullmatch(plain(words[start - 1])):
        start -= 1
    while start < len(words) and _NOTATION_WORD.fullmatch(words[start].lower()):
        start += 1
    notation, label = " ".join(words[:start]), ", ".join([*tags, " ".join(words[start:])])
    label = label.strip(", ")
    if _SCALING.search(label) and not re.search(r"[*/x]", plain(notation)):
        raise _not_followed(label, "Write the sum, as in `(8d6)/2` or `(2d6+3)*2`")
    if _INSTRUCTION.search(label):
        raise _not_followed(label, "Write it as notation (`/help topic:notation`)")
    if early := _AFTER_A_BONUS.search(notation):  # d20+7 adv >= 18
        notation, label = notation.replace(early[0], early["bonus"], 1), f"{label} {early['word']}"
    advantage = [_advantage_notation(match) for match in _ADVANTAGE.finditer(label)]
    label = " ".join(_ADVANTAGE.sub("", label).split()).strip(", ")
    return _ADVANTAGE.sub(_advantage_notation, notation), label, advantage


def _not_followed(label: str, advice: str) -> Refusal:
    return Refusal(
        f"{quoted(label)} looks like an instruction that I would not follow. {advice},"
        " or put `#` before it if it is only a label."
    )


def _without_tags(text: str) -> tuple[str, list[str]]:
    tags = []

    def taken_out(match: re.Match[str]) -> str:
        tag = match[1] or match[2]
        if _ADVANTAGE.search(tag) or _ARITHMETIC.search(tag):
            return match[0]
        tags.append(tag.strip())
        return ""

    return _TAG.sub(taken_out, text), tags


def _advantage_notation(match: re.Match[str]) -> str:
    return "dis" if match[1] else "adv"


def _keeping_notation(match: re.Match[str]) -> str:
    drops = match[1].lower() == "drop"
    end = (match[3] or match[4] or ("low" if drops else "high")).lower()
    count = with_digits(match[2] or match[5] or "")
    return f"{'d' if drops else 'k'}{'l' if end.startswith(('low', 'worst')) else 'h'}{count}"
