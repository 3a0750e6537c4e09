"""Pools of the One-Roll Engine: `6d+2hd+1wd`, `4d + ed7`."""

import re

from bot.markdown import quoted
from bot.pools.sets import SetPool
from bot.reading.blame import blames_its_text
from bot.reading.faces import read_face
from bot.reading.numbers import normalised
from bot.reply import Refusal

LARGEST_SET_POOL = 30

_TERM = re.compile(
    r"(?P<count>\d{1,9})? ?(?:"
    r"(?P<hard>hd|hard(?: di[c]?e)?|h)|(?P<wiggle>wd|md|wiggle(?: di[c]?e)?|w)"
    r"|(?P<expert>ed|expert(?: di[c]?e)?|e)(?: ?[=:(]? ?(?P<face>\d{1,9})\)?(?! ?[a-z]))?"
    r"|(?P<plain>dice|die|d10s?|d))?(?![a-z\d]) ?[+,]? ?"
)


@blames_its_text
def read_set_dice(typed: str) -> SetPool:
    text, position = normalised(typed), 0
    counts, experts = {"plain": 0, "hard": 0, "wiggle": 0}, list[tuple[int, int]]()
    while position < len(text):
        term = _TERM.match(text, position)
        kind = term and next((name for name in ("expert", *counts) if term[name]), None)
        if not term or not (kind or (term["count"] and not position)):
            raise Refusal(
                f"I can't read {quoted(typed)} as a pool of d10s, such as `6d+2hd+1wd` or `4d+ed7`."
            )
        count, position = int(term["count"] or 1), term.end()
        if kind != "expert":
            counts[kind or "plain"] += count
        elif term["face"]:
            experts.append((read_face(term["face"], 10), count))
        else:
            raise Refusal(
                "An expert die is set before the roll, so give its face: `ed7`.", "/sets roll dice:4d+ed7"
            )
    if not 1 <= (total := sum(counts.values()) + sum(count for _, count in experts)) <= LARGEST_SET_POOL:
        raise Refusal(f"A pool for sets has 1 to {LARGEST_SET_POOL} dice, and that is {total:,}.")
    expert = tuple(face for face, count in experts for _ in range(count))
    return SetPool(counts["plain"], counts["hard"], expert, counts["wiggle"])
