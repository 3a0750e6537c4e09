"""What the heading of a column in a roll log says that it holds."""

import re
from enum import Enum, auto

from bot.budget import spend
from bot.reading.numbers import normalised

EXPORT_HEADINGS = ("Batch", "Logged (UTC)", "By", "Face", "Count")
FRESH_MARK = "fresh"  # after the number of an exported batch that looks like a repeat, and is none


class Meaning(Enum):
    FACE = auto()  # a roll, or what a tally counts
    ROLL = auto()
    COUNT = auto()
    SHARE = auto()
    NUMBERING = auto()
    DIE = auto()  # which die was rolled
    ASIDE = auto()


_HEADINGS = {
    Meaning.FACE: r"(?:die )?(?:face|side)(?: value| up)?|pips|seite|augen(?:zahl)?|cara",
    Meaning.ROLL: r"(?:(?:die|dice|raw|natural|d\d+) ?)?(?:roll|rolled|result|value|outcome)|roll ?(?:result|value)"
    r"|natural|wurf|ergebnis|r[ée]sultat|resultado|tirada",
    Meaning.COUNT: r"counts?|freq(?:uency)?|times(?: \w+)?|tally|occurr?ences|observed|qty|quantity"
    r"|(?:number|no|#|counta?) of \w+|how many|anzahl|häufigkeit|fréquence|frecuencia",
    Meaning.SHARE: r"percent\w*|[\d ]*%|share|p|prob\w*|proportion|chance|relative freq\w*",
    Meaning.NUMBERING: r"(?:(?:roll|throw|row|line|trial) ?)?(?:#|no|nr|n°|id|index)|(?:roll|throw|row) ?num(?:ber)?"
    r"|row(?:names)?|line|trial|attempt|unnamed.*",
    Meaning.DIE: r"(?:which )?(?:die|dice|d\d+) ?(?:name|id|type|used|size|colou?r|set|label|#|no|num(?:ber)?|index)?"
    r"(?<!\d)|colou?r|sides|formula|set|brand|material|würfel",
    Meaning.ASIDE: r"date|datum|time(?:stamp)?|when|logged|day|month|year|session|game|round|batch|player|spieler"
    r"|skill|check|ability|reason|campaign|success|hit|crit\w*"
    r"|character|pc|user(?:name)?|by|who|roller|notes?|comments?|mod(?:ifier)?|bonus|dc|ac|expected.*|cumul.*",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _HEADINGS.items()}


def meaning(heading: str) -> Meaning | None:
    spend()
    without_brackets = re.sub(r"^([^(]*+)\(.*\)", r"\1 ", heading)
    words = normalised(re.sub(r"[_.:*?]", " ", without_brackets))
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(words)), None)
