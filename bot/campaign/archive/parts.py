"""An export, cut into parts that are counted and measured before any is decoded."""

import codecs
from collections.abc import Iterator, Sequence
from typing import TypeVar

from msgspec import Raw, Struct

from bot.budget import spend
from bot.campaign.clock.history import UNDO_STEPS
from bot.campaign.journal.store import MOST_LOGGED, MOST_NOTES
from bot.campaign.zones.kind import MOST_ZONES
from bot.markdown import quoted
from bot.reading.encoding import encoding_of
from bot.reading.uploads import MEGABYTE
from bot.reply import Refusal
from bot.storage.records import BadRecord, decoded
from bot.tables.table import MOST_TABLE_ROWS, MOST_TABLES

MOST_ARCHIVE_STRINGS = 700_000
# Nearly every value of an export has a key, which is a string, so only an edited file comes to this first.
MOST_ARCHIVE_VALUES = 750_000
LARGEST_PART_MEGABYTES = 1

_MOST_ENTRIES = 4 * MOST_LOGGED + MOST_NOTES + 1  # two for each encounter and event, the notes and the recap
_BLOCK_LENGTH = 1 << 17

T = TypeVar("T")


class TableParts(Struct):
    name: Raw
    die: Raw
    rows: list[Raw]
    is_open: bool = False


class Parts(Struct):
    """Each `Raw` is a view of the file's own bytes."""

    journey: Raw
    zones: list[Raw]
    tables: list[TableParts]
    encounters: list[Raw]
    history: list[Raw]
    journal: list[Raw] = []


def as_utf8(content: bytes, most_megabytes: int) -> bytes:
    """Never as one text, in which one emoji would make every character take four bytes."""
    if content.isascii():
        return content
    encoding = encoding_of(content)
    if encoding in (None, "utf-8"):
        return content
    pieces, size = [], 0
    for text in codecs.iterdecode(_blocks(content), encoding, errors="replace"):
        pieces.append(text.encode())
        size += len(pieces[-1])
        if size > most_megabytes * MEGABYTE:
            raise _too_much(f"it is over {most_megabytes} MB as UTF-8")
    return b"".join(pieces)


def has_too_many_strings(json: bytes) -> bool:
    return json.count(b'"') - json.count(b'\\"') > 2 * MOST_ARCHIVE_STRINGS


def has_too_many_values(json: bytes) -> bool:
    """Goes by the commas outside strings. A value takes memory however short it is."""
    if json.count(b",") < MOST_ARCHIVE_VALUES:
        return False
    commas, first_outside, open_escape = 0, 0, b""
    for block in _blocks(json):
        plain = (open_escape + block).replace(b"\\\\", b"").replace(b'\\"', b"")
        open_escape = b"\\" if plain.endswith(b"\\") else b""
        pieces = plain.split(b'"')  # by turns outside a string and inside one
        commas += b"".join(pieces[first_outside::2]).count(b",")
        if commas >= MOST_ARCHIVE_VALUES:
            return True
        first_outside = (first_outside + len(pieces) - 1) % 2
    return False


def counted_parts(json: bytes) -> Parts:
    if has_too_many_strings(json):
        raise _too_much(f"it has over {MOST_ARCHIVE_STRINGS:,} keys and texts")
    if has_too_many_values(json):
        raise _too_much(f"it has over {MOST_ARCHIVE_VALUES:,} values")
    parts = checked_decode(json, Parts)
    most_rows = max((len(table.rows) for table in parts.tables), default=0)
    for count, most, limit in (
        (len(parts.encounters), MOST_LOGGED, "its log keeps {:,} encounters"),
        (len(parts.history), UNDO_STEPS, "its history keeps {:,} steps"),
        (len(parts.journal), _MOST_ENTRIES, "its journal keeps {:,} entries"),
        (len(parts.zones), MOST_ZONES, "it can have {:,} zones"),
        (len(parts.tables), MOST_TABLES, "it can have {:,} tables"),
        (most_rows, MOST_TABLE_ROWS, "a table can have {:,} rows"),
    ):
        if count > most:
            raise _too_much(f"{limit.format(most)}, and that has {count:,}")
    return parts


def decoded_part(part: Raw, kind: type[T], place: str) -> T:
    if len(part) > LARGEST_PART_MEGABYTES * MEGABYTE:
        raise _too_much(f"`{place}` is over {LARGEST_PART_MEGABYTES} MB")
    return checked_decode(part, kind, f" in `{place}`")


def each_part(parts: Sequence[Raw], kind: type[T], place: str) -> Iterator[T]:
    return (decoded_part(part, kind, f"{place}[{index}]") for index, part in enumerate(parts))


def checked_decode(json: bytes | Raw, kind: type[T], where: str = "") -> T:
    try:
        return decoded(json, kind)
    except (BadRecord, RecursionError, UnicodeError) as error:
        raise Refusal(f"That export is damaged{where}: {quoted(str(error), 150)}.") from None


def _blocks(content: bytes) -> Iterator[bytes]:
    for start in range(0, len(content), _BLOCK_LENGTH):
        spend()
        yield content[start : start + _BLOCK_LENGTH]


def _too_much(limit: str) -> Refusal:
    return Refusal(f"That file holds more than any campaign can: {limit}.")
