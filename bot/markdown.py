"""Keep users' text as text inside a Markdown reply."""

import re
import unicodedata

# A backslash would become part of a link, so a link goes in angle brackets, which also stop its preview.
_LINK = r"https?://[^\s<>`*|\\\[\]\"@]*[^\s<>`*|\\\[\]\"@.,:;!?')]"
_MARKUP = re.compile(
    rf"(?P<link>{_LINK})|[\\*_~|`\[<]|@(?=everyone|here)|^[#>-]|:(?=[\w+-]{{1,64}}:)|(?P<number>^\d{{1,50}})\.(?= )"
)
SECRET_MARK, SECRET_GAP = "||", "\0"
_BRACKETED_GAP = re.compile(r"[(\[] ?\0+ ?[)\]]")
_LAST_GAP = re.compile(r"[ ,;:–—-]{0,3}\0+(?= ?(?:[.,;:!?)]|$))", re.MULTILINE)
_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def one_line(text: str) -> str:
    """Single spaces, and none of the control characters that could rearrange a screen."""
    if not text.isprintable():
        text = "".join(" " if _is_control(character) else character for character in text)
    return " ".join(text.split())


def escaped(text: str) -> str:
    """For running text."""
    return _MARKUP.sub(_escape, one_line(text))


def tidy_lines(text: str) -> str:
    return "\n".join(filter(None, map(one_line, text.splitlines())))


def without_secrets(text: str) -> str:
    """Text between `||` marks is for the GM alone. So is all that follows a mark that is never closed."""
    if SECRET_MARK not in text:
        return text
    return with_gaps_closed(SECRET_GAP.join(text.split(SECRET_MARK)[::2]))


def with_gaps_closed(text: str) -> str:
    """Each `SECRET_GAP` goes, with any brackets or punctuation that would show that something stood there."""
    return tidy_lines(_LAST_GAP.sub("", _BRACKETED_GAP.sub(SECRET_GAP, text)).replace(SECRET_GAP, ""))


def escaped_lines(text: str) -> str:
    """For a passage that keeps its line breaks."""
    return "\n".join(map(escaped, text.splitlines()))


def plain(markdown: str) -> str:
    """One line of ours, for where nothing is formatted."""
    return one_line(re.sub(r"\\(\W|_)|`([^`]*)`|\*\*", lambda match: match[1] or match[2] or "", markdown))


def literal(text: str) -> str:
    """For code spans and blocks, where nothing can escape a backtick."""
    return one_line(text).replace("`", "ˋ")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def quoted(text: str, length: int = 40) -> str:
    """What a user typed, as a short code span."""
    return f"`{shortened(literal(text), length) or ' '}`"


def _escape(match: re.Match[str]) -> str:
    return f"<{match[0]}>" if match["link"] else f"{match[0][:-1]}\\{match[0][-1]}"


def _is_control(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cs") or character in _DIRECTION_OVERRIDES


def channel_link(channel: str) -> str:
    """Discord's channels have numbers, which it shows by name. The console's have names."""
    return f"<#{channel}>" if channel.isdigit() else f"#{escaped(channel)}"
