"""Unicode's NFKC form, in time that grows in step with the text."""

import itertools
import re
import unicodedata

# Whatever decomposes into combining marks alone is neither a letter nor a digit, but for two kana signs.
_MAY_BE_A_PILE_OF_MARKS = re.compile(r"[^\w\x00-\x7f]{30,}")
_KANA_MARKS = {"\uff9e": "\u3099", "\uff9f": "\u309a"}
# Each of these ligatures spells a whole phrase, of up to 18 characters. No name or number is long enough to
# hold this many, so any more stand for one letter each.
_MOST_PHRASES = 100
_PHRASE_INITIALS = {"\ufdfa": "\u0635", "\ufdfb": "\u062c"}


def nfkc(text: str) -> str:
    if text.isascii():
        return text
    for sign, mark in _KANA_MARKS.items():
        text = text.replace(sign, mark)
    for ligature, initial in _PHRASE_INITIALS.items():
        if text.count(ligature) > _MOST_PHRASES:
            *start, rest = text.split(ligature, _MOST_PHRASES)
            text = ligature.join([*start, rest.replace(ligature, initial)])
    decomposed = unicodedata.normalize("NFKD", _MAY_BE_A_PILE_OF_MARKS.sub(_with_marks_in_order, text))
    return unicodedata.normalize("NFC", decomposed)  # unlike NFKC, it skips text with nothing to compose


def _with_marks_in_order(pile: re.Match[str]) -> str:
    """unicodedata sorts marks by insertion, which takes the square of their number unless they are in order."""
    decomposed = "".join(unicodedata.normalize("NFKD", character) for character in pile[0])
    if unicodedata.is_normalized("NFKD", decomposed):
        return decomposed
    runs = itertools.groupby(decomposed, key=lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)
