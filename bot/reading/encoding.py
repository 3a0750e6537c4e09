"""Text from bytes, however an editor saved it."""

import codecs
import itertools
import re
from collections.abc import Sequence

import chardet

from bot.budget import spend
from bot.markdown import quoted
from bot.reading.sizes import paced
from bot.reply import Question

# By the name that the `encoding` option takes. Each further one can win by chance on a short Western file.
CODE_PAGES = {
    "western": "cp1252",
    "central-european": "cp1250",
    "cyrillic": "cp1251",
    "greek": "cp1253",
    "japanese": "cp932",
    "korean": "cp949",
    "simplified-chinese": "gb18030",
    "traditional-chinese": "big5hkscs",
}
_NAMES = {codec: name for name, codec in CODE_PAGES.items()}
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
# An upload is not tried as UTF-16 without its mark: one stray NUL in a short file would pass for that.
OF_SETTINGS = (*_UNICODE, "utf-16-le", "utf-16-be", "cp1252")
_OF_UPLOADS = (*_UNICODE, *CODE_PAGES.values())

_CLOSE = 0.5  # of the best score; a lone à can score nearly twice as well in Cyrillic as in French
_PASSAGE = re.compile(rb"[\x80-\xff][^\r\n]{0,23}")
_LEAD_IN = 16  # bytes shown before a passage
_BLOCK_LENGTH = 1 << 17


def decode(content: bytes, encodings: Sequence[str] = _OF_UPLOADS) -> str | None:
    """Return the text, or None if it is not text."""
    encoding = encoding_of(content, encodings)
    return content.decode(encoding, errors="replace") if encoding else None


def encoding_of(content: bytes, encodings: Sequence[str] = _OF_UPLOADS) -> str | None:
    """Take chardet's best answer, but ask if another is close to it and reads differently."""
    spend(len(content) * 2e-8)
    best, *others = chardet.detect_all(
        content,
        ignore_threshold=True,
        max_bytes=len(content) + 1,
        include_encodings=encodings,
        compat_names=False,
    )
    if best["encoding"] in _NAMES:
        close = [each["encoding"] for each in others if each["confidence"] >= _CLOSE * best["confidence"]]
        _ask_if_they_differ(content, [codec for codec in (best["encoding"], *close) if codec in _NAMES])
    return best["encoding"]


def in_utf8(content: bytes, encoding: str, most_bytes: int) -> bytes | None:
    """Convert it, or return None if it outgrows the limit.

    It is never held as one text, in which one emoji would make every character take four bytes.
    """
    blocks = (content[start : start + _BLOCK_LENGTH] for start in range(0, len(content), _BLOCK_LENGTH))
    pieces, size = [], 0
    for text in codecs.iterdecode(blocks, encoding, errors="replace"):
        spend()
        pieces.append(text.encode())
        size += len(pieces[-1])
        if size > most_bytes:
            return None
    return b"".join(pieces)


def _ask_if_they_differ(content: bytes, close: Sequence[str]) -> None:
    differences = {pair: _first_difference(content, *pair) for pair in itertools.combinations(close, 2)}
    repeats = {later for (_, later), passage in differences.items() if not passage}
    passages = dict.fromkeys(filter(None, differences.values()))
    if not passages:
        return
    readings, choices = [], {}
    for codec in sorted(close, key=list(_NAMES).index):  # the commonest first, since the scores are close
        if codec not in repeats:
            label = _NAMES[codec].replace("-", " ").title()
            shown = " … ".join(passage.decode(codec, errors="ignore") for passage in passages)
            readings.append(f"{label}: {quoted(shown, 130)}")
            choices[label] = {"encoding": _NAMES[codec]}
    cause = ["That file's letters can be read in more than one way.", *readings, "Which is right?"]
    raise Question("\n".join(cause), choices)


def _first_difference(content: bytes, one: str, other: str) -> bytes:
    """Return the first few words that two code pages read differently, if there are any."""
    for match in paced(_PASSAGE.finditer(content)):
        if match[0].decode(one, errors="replace") != match[0].decode(other, errors="replace"):
            before = content[max(0, match.start() - _LEAD_IN) : match.start()]
            return re.split(rb"[\r\n]", before)[-1] + match[0]
    return b""
