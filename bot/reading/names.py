"""Names that users give to things."""

import difflib
import unicodedata
from collections.abc import Iterable

from bot.markdown import one_line, quoted
from bot.reply import Refusal

LONGEST_NAME = 60


def read_name(typed: str) -> str:
    name = one_line(typed)
    if not name_key(name):
        raise Refusal("The name is empty.")
    if len(name) > LONGEST_NAME:
        raise Refusal(f"The name {quoted(name)} is too long: the limit is {LONGEST_NAME} characters.")
    return name


def name_key(name: str) -> str:
    """What names are matched by. Keys are stored, so this must never change."""
    return one_line(unicodedata.normalize("NFKC", name)).casefold().replace("’", "'")


def matching(typed: str, names: Iterable[str]) -> list[str]:
    """Names that hold what was typed so far, those that start with it first."""
    key = name_key(typed)
    found = [name for name in names if key in name_key(name)]
    return sorted(found, key=lambda name: not name_key(name).startswith(key))


def suggestion(typed: str, names: Iterable[str]) -> str:
    """A sentence to follow 'there is no such thing', or nothing."""
    by_key = {name_key(name): name for name in names}
    close = [by_key[key] for key in difflib.get_close_matches(name_key(typed), by_key, n=1)]
    best = matching(typed, by_key.values()) or close
    return f" Did you mean {quoted(best[0], LONGEST_NAME)}?" if best else ""


def unknown(kind: str, typed: str, names: Iterable[str], example: str) -> Refusal:
    return Refusal(f"There is no {kind} {quoted(typed, LONGEST_NAME)}.{suggestion(typed, names)}", example)
