"""What the heading of a column in a roll log says that it holds."""

import re
from enum import Enum, auto

from bot.budget import spend
from bot.reading.numbers import normalised


class Meaning(Enum):
    FACE = auto()  # a roll, or what a tally counts
    ROLL = auto()
    COUNT = auto()
    NUMBERING = auto()
    DIE = auto()  # which die was rolled
    ASIDE = auto()


_HEADINGS = {
    Meaning.FACE: r"(?:die )?(?:face|side)(?: value| up)?|pips|seite|augen(?:zahl)?|cara",
    Meaning.ROLL: r"(?:(?:die|dice|raw|natural|d\d+) )?(?:roll|rolled|result|value|outcome)|roll (?:result|value)"
    r"|natural|wurf|ergebnis|r[ée]sultat|resultado|tirada",
    Meaning.COUNT: r"counts?|freq(?:uency)?|times(?: \w+)?|tally|occurr?ences|observed|qty|quantity"
    r"|(?:number|no|#|counta?) of \w+|how many|anzahl|häufigkeit|fréquence|frecuencia",
    Meaning.NUMBERING: r"(?:(?:roll|throw|row|line|trial) ?)?(?:#|no|nr|n°|id|index)|(?:roll|throw|row) ?num(?:ber)?"
    r"|row(?:names)?|line|trial|attempt|unnamed.*",
    Meaning.DIE: r"(?:which )?(?:die|dice)(?: name| id| type| used| size| colou?r| #| no)?|colou?r|sides|formula"
    r"|würfel",
    Meaning.ASIDE: r"date|datum|time(?:stamp)?|when|logged|day|month|year|session|game|round|batch|player|spieler|name"
    r"|user|by|who|roller|notes?|comments?|mod(?:ifier)?|bonus|dc|ac|expected.*|percent\w*|%|share|cumul.*",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _HEADINGS.items()}


def meaning(heading: str) -> Meaning | None:
    spend()
    without_brackets = re.sub(r"^([^(]*+)\(.*\)", r"\1 ", heading)
    words = normalised(re.sub(r"[_.:*?]", " ", without_brackets))
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(words)), None)
