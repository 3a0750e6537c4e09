"""Whom a volley is aimed at: `Francis 10 ac15, Mira ac18, Tor need 9`."""

import re
import unicodedata
from typing import NamedTuple

from bot.markdown import one_line, quoted
from bot.reading.names import name_key, read_name
from bot.reply import Refusal

MOST_TARGETS = 15

_DEFENCE = re.compile(
    r"(?<!\w)(?:(?:vs\.? )?ac ?[:=]? ?(?P<ac>[-−]?\d{1,4})|(?:needs?|needing) ?[:=]? ?(?P<need>\d{1,4})\+?"
    r"|(?P<least>\d{1,4})\+)(?![\w.])",
    re.IGNORECASE,
)
_COUNT = re.compile(
    r"(?<![^ ])[x×]?(\d{1,9})[x×]?(?: (?:archers?|shots?))?(?: (?:at|on))?(?![^ ])", re.IGNORECASE
)
_LEFT_OVER = re.compile(r"(?<!\w)(?:ac|needs?)(?![a-z])|(?<![^ ])[-+−]?\d[\d.,%]*(?![^ ])", re.IGNORECASE)


class Target(NamedTuple):
    name: str
    archers: int | None = None
    need: int | None = None
    ac: int | None = None


def read_targets(typed: str, archers: int) -> list[Target]:
    """Each with its share of the archers."""
    text = unicodedata.normalize("NFKC", typed)
    targets = [_target(one_line(part)) for part in re.split(r"[,;|\n、]", text) if part.strip()]
    if not 1 <= len(targets) <= MOST_TARGETS:
        raise Refusal(f"Give 1 to {MOST_TARGETS} targets, with commas between them; that is {len(targets)}.")
    keys = [name_key(target.name) for target in targets]
    for target, key in zip(targets, keys, strict=True):
        if keys.count(key) > 1:
            raise Refusal(
                f"Two targets are called {quoted(target.name)}. A number after a name counts its archers,"
                " so tell them apart as `Orc A` or `Orc#2`."
            )
    assigned = sum(target.archers or 0 for target in targets)
    if assigned > archers:
        raise Refusal(f"The targets have {assigned:,} archers between them, and there are only {archers:,}.")
    takers = [place for place, target in enumerate(targets) if target.archers is None] or range(len(targets))
    each, odd = divmod(archers - assigned, len(takers))
    for order, place in enumerate(takers):
        targets[place] = targets[place]._replace(archers=(targets[place].archers or 0) + each + (order < odd))
    return targets


def _target(typed: str) -> Target:
    defences = list(_DEFENCE.finditer(typed.rstrip(".")))
    rest = re.sub(r"[():=]", " ", _DEFENCE.sub(" ", typed.rstrip(".")))
    counts = _COUNT.findall(rest)
    name = one_line(_COUNT.sub(" ", rest)).removeprefix("and ").strip(" -")
    if len(defences) > 1 or len(counts) > 1 or not name or _LEFT_OVER.search(name):
        raise Refusal(
            f"I can't read the target {quoted(typed)}. Give a name, then its archers if you wish, then an `ac` or"
            " a `need`, with a comma before the next target."
        )
    found = defences[0].groupdict() if defences else {}
    need, ac = found.get("need") or found.get("least"), found.get("ac")
    return Target(
        read_name(name),
        int(counts[0]) if counts else None,
        int(need) if need else None,
        int(ac.replace("−", "-")) if ac else None,
    )
