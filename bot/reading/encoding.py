"""Text from bytes, however an editor saved it."""

from collections.abc import Sequence

import chardet

from bot.budget import spend

_WESTERN = ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
# An upload is not tried as UTF-16 without its mark: one stray NUL in a short file would pass for that.
OF_SETTINGS = (*_WESTERN, "utf-16-le", "utf-16-be")
# Each further candidate can win by chance on a short Western file, so the rarer ones are left out.
_WIDESPREAD = (*_WESTERN, "cp1250", "cp1251", "cp1253", "cp932", "cp949", "gb18030", "big5")


def decode(content: bytes, encodings: Sequence[str] = _WIDESPREAD) -> str | None:
    """None if it is not text."""
    return (
        content.decode(encoding, errors="replace") if (encoding := encoding_of(content, encodings)) else None
    )


def encoding_of(content: bytes, encodings: Sequence[str] = _WIDESPREAD) -> str | None:
    spend(len(content) * 2e-8)
    text = content.rstrip(b"\x1a")  # old programs end a file with Ctrl+Z
    return chardet.detect(text, include_encodings=encodings, max_bytes=len(content) + 1)["encoding"]
