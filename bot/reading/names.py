"""Names that users give to things."""

import re
from collections.abc import Iterable, Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from bot.markdown import one_line, quoted
from bot.reading.blame import blames_its_text
from bot.reading.look_alikes import nfkc
from bot.reply import Mend, Refusal

LONGEST_NAME = 60

_LEAST_LIKENESS = 60  # out of 100
_LONGEST_SHORT_NAME = 4
# What tells the members of a series apart: Level 2, Orc B, Crypt IV.
_SERIAL = re.compile(r"\d+|(?<![\w'])(?:[^\W\d]|[ivx]+)(?![\w'])")


@blames_its_text
def read_name(typed: str) -> str:
    name = one_line(typed)
    if not name_key(name):
        raise Refusal("The name is empty.")
    if len(name) > LONGEST_NAME:
        raise Refusal(f"The name {quoted(name)} is too long: the limit is {LONGEST_NAME} characters.")
    return name


def name_key(name: str) -> str:
    """What names are matched by. Keys are stored, so this must never change."""
    return one_line(nfkc(name)).casefold().replace("’", "'")


def matching(typed: str, names: Iterable[str]) -> list[str]:
    """Names that hold what was typed so far, those that start with it first."""
    key = name_key(typed)
    found = [(name, place) for name in names if (place := name_key(name).find(key)) >= 0]
    return [name for name, _ in sorted(found, key=lambda each: each[1] > 0)]


def suggestion(typed: str, names: Iterable[str]) -> str:
    """A sentence to follow 'there is no such thing', or nothing."""
    best = closest(typed, names)
    return f" Did you mean {quoted(best, LONGEST_NAME)}?" if best else ""


def closest(typed: str, names: Iterable[str]) -> str | None:
    """Find the name that is most like what was typed. It is worth asking about, but may be another thing."""
    key, by_key = name_key(typed), {name_key(name): name for name in names}
    if holding := [name for name in by_key if key in name]:
        return by_key[min(holding, key=lambda name: (name != key, not name.startswith(key)))]
    best = process.extractOne(key, list(by_key), scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS)
    return by_key[best[0]] if best else None


def near_miss(typed: str, names: Iterable[str]) -> Mend | None:
    """Mend a name that can only have meant one of `names`: by one slip of the keys, or by words left out."""
    key, by_key = name_key(typed), {name_key(name): name for name in names}
    if key in by_key:
        return Mend(typed, by_key[key])
    close = process.extract(key, list(by_key), scorer=OSA.distance, score_cutoff=1, limit=None)
    meant = [name for name, _, _ in close if _is_a_slip(key, name)]
    meant = meant or [name for name in by_key if f" {key} " in f" {name} "]
    return Mend(typed, by_key[meant[0]]) if len(meant) == 1 else None


def _is_a_slip(typed: str, name: str) -> bool:
    """Tell a slip from another name that is one edit away, as `pounds` is from `rounds`, and `cove` from `cave`."""
    if _SERIAL.findall(typed) != _SERIAL.findall(name):
        return False
    if sorted(typed) == sorted(name):  # two letters changed places
        return True
    is_short_and_respelt = len(typed) == len(name) <= _LONGEST_SHORT_NAME
    return typed[:1] == name[:1] and not is_short_and_respelt


def unknown(kind: str, typed: str, names: Sequence[str], example: str) -> Refusal:
    return Refusal(
        f"There is no {kind} {quoted(typed, LONGEST_NAME)}.{suggestion(typed, names)}",
        example,
        mend=near_miss(typed, names),
    )
