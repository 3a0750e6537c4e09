"""Text from bytes, however an editor saved it."""

import chardet

# What editors and spreadsheets write. On a short file, rarer encodings would win by chance.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("cp932", "cp949", "gb18030", "big5"),
)


def decode(content: bytes) -> str | None:
    """None if it is not text."""
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    return content.decode(encoding, errors="replace") if encoding else None
