"""An export, cut into parts that are counted and measured before any is decoded."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from msgspec import Raw, Struct, defstruct
from msgspec.structs import asdict

from bot.budget import spend
from bot.markdown import quoted
from bot.reading.encoding import encoding_of, in_utf8
from bot.reading.uploads import MEGABYTE
from bot.reply import Refusal
from bot.storage.records import BadRecord, decoded, encoded_bytes

MOST_ARCHIVE_STRINGS = 700_000
# Nearly every value of an export has a key, which is a string, so only an edited file comes to this first.
MOST_ARCHIVE_VALUES = 750_000
LARGEST_PART_MEGABYTES = 1
LARGEST_TABLE_MEGABYTES = 10  # one can have 2 million characters

_BLOCK_LENGTH = 1 << 17
_UNREADABLE = (BadRecord, RecursionError, UnicodeError)

T = TypeVar("T")


class _Label(Struct):
    format: Raw  # it could be as long as the file
    version: int


class Parts(NamedTuple):
    """Each `Raw` is a view of the file's own bytes."""

    version: int
    journey: Raw
    pace: Raw
    from_world: Raw
    lists: dict[str, list[Raw]]


def as_utf8(content: bytes, most_megabytes: int) -> bytes:
    encoding = encoding_of(content)
    if encoding is None or encoding in ("ascii", "utf-8"):
        return content
    if (converted := in_utf8(content, encoding, most_megabytes * MEGABYTE)) is None:
        raise too_much(f"it is over {most_megabytes} MB as UTF-8")
    return converted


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


def cut_into_parts(json: bytes, name: str, label: str, newest: int, limits: Mapping[str, int]) -> Parts:
    """`limits` has the key of each list, and how long that may be. The quickest checks come first."""
    try:
        found = decoded(json, _Label)
    except _UNREADABLE:
        found = None
    if not found or found.format != Raw(encoded_bytes(label)):
        raise Refusal(f"{quoted(name)} is not a whole file from `/campaign export`.")
    if found.version > newest:
        raise Refusal(
            f"That export has format {found.version}, from a newer Sojourn; this one reads up to {newest}."
        )
    if has_too_many_strings(json):
        raise too_much(f"it has over {MOST_ARCHIVE_STRINGS:,} keys and texts")
    if has_too_many_values(json):
        raise too_much(f"it has over {MOST_ARCHIVE_VALUES:,} values")
    required = [(key, list[Raw]) for key in ("zones", "tables", "encounters", "history")]  # in every format
    optional: list[tuple[str, Any, Any]] = [
        (key, list[Raw], []) for key in limits.keys() - dict(required).keys()
    ]
    others = [("pace", Raw, Raw(b"null")), ("from_world", Raw, Raw(b"{}"))]
    whole = asdict(_decoded(json, defstruct("Export", [("journey", Raw), *required, *others, *optional])))
    for key, most in limits.items():
        if len(whole[key]) > most:
            raise too_much(f"its `{key}` can number {most:,}, and that has {len(whole[key]):,}")
    return Parts(
        found.version,
        whole["journey"],
        whole["pace"],
        whole["from_world"],
        {key: whole[key] for key in limits},
    )


def part_of(part: Raw, kind: type[T], place: str, megabytes: int = LARGEST_PART_MEGABYTES) -> T:
    if len(part) > megabytes * MEGABYTE:
        raise too_much(f"`{place}` is over {megabytes} MB")
    return _decoded(part, kind, f" in `{place}`")


def each_part(parts: Parts, key: str, kind: type[T], megabytes: int = LARGEST_PART_MEGABYTES) -> Iterator[T]:
    return (part_of(part, kind, f"{key}[{index}]", megabytes) for index, part in enumerate(parts.lists[key]))


def _decoded(json: bytes | Raw, kind: type[T], where: str = "") -> T:
    try:
        return decoded(json, kind)
    except _UNREADABLE as error:
        raise Refusal(f"That export is damaged{where}: {quoted(str(error)[:300], 150)}.") from None


def _blocks(content: bytes) -> Iterator[bytes]:
    for start in range(0, len(content), _BLOCK_LENGTH):
        spend()
        yield content[start : start + _BLOCK_LENGTH]


def too_much(limit: str) -> Refusal:
    return Refusal(f"That file holds more than any campaign can: {limit}.")
