"""Size up a workbook before calamine opens it, since calamine cannot be stopped once it starts to allocate."""

import functools
import io
import re
import zipfile
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.budget import spend
from bot.reading.sizes import MOST_CELLS, check_memory, paced
from bot.reading.uploads import MEGABYTE
from bot.reply import Refusal

MOST_UNPACKED_MEGABYTES = 60
MOST_WORKBOOK_PARTS = 5000

# What calamine takes for each, in bytes.
_SPANNED_CELL = 32
_FILLED_CELL = 40  # only until the sheet is laid out
_STRING = 32
_RECORD = 400
_COPIES_OF_A_STRING = 8  # on its way into Python, at up to four bytes a character

_SECONDS_A_BYTE = 5e-8  # of XML, for a search that finds nothing and then for calamine

_PREFIX = rb"(?:[^\s<>:]++:)?"
_SHARED_STRING = re.compile(rb"<%bsi[\s/>]" % _PREFIX)
_OTHER_RECORD = re.compile(rb"<%b(?:sheet|mergeCell|Relationship|definedName|numFmt)[\s/>][^<]*+" % _PREFIX)
_ROW_OR_CELL = re.compile(
    rb"<%b(?:row|(?P<cell>c))(?=[\s/>])" % _PREFIX
    + rb"""(?=(?:[^<]*?\sr\s*+=\s*+["'](?P<letters>[A-Za-z]{0,9})0*(?P<row>\d{0,12}))?)"""
    + rb"""(?=(?:[^<]*?\st\s*+=\s*+["'](?P<type>\w*+))?)"""
    + rb"[^<]*+(?:(?<=/>)(?P<empty>)|<%bv>(?P<value>\d{1,9})<)?" % _PREFIX
)


@dataclass
class _Sheet:
    height: int = 0
    width: int = 0
    filled: int = 0
    text_bytes: int = 0
    longest_text: int = 0

    def add_text(self, length: int) -> None:
        self.text_bytes += _STRING + length
        self.longest_text = max(self.longest_text, length)


def memory_to_open(content: bytes) -> int:
    """Roughly the bytes that calamine will hold while a sheet is read. Refuses a workbook that is too large."""
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        _check_parts(package)
        spend(sum(part.file_size for part in package.infolist()) * _SECONDS_A_BYTE)
        shared = array("L")
        for part in package.infolist():
            if part.filename.lower().endswith("sharedstrings.xml"):
                _add_string_lengths(shared, _unpacked(package, part))
        longest_shared = max(shared, default=0)
        for_book = sum(shared) + _STRING * len(shared)
        for_sheet = spanned = 0
        for part in package.infolist():
            xml = _unpacked(package, part)
            for record in _OTHER_RECORD.finditer(xml):
                for_book += _RECORD + _COPIES_OF_A_STRING * (record.end() - record.start())
                check_memory(for_book)
            # A plain count settles most cases long before the cells are measured.
            values = xml.count(b"</v>") + xml.count(b"</is>")
            check_span(spanned + values)
            check_memory(for_book + (_SPANNED_CELL + _FILLED_CELL) * values)
            sheet = _measured(xml, shared, longest_shared)
            # A sheet is read as a full rectangle, so one stray cell far away would fill the memory.
            spanned += sheet.height * sheet.width
            check_span(spanned)
            longest = _COPIES_OF_A_STRING * max(sheet.longest_text, longest_shared)
            for_sheet = max(
                for_sheet, _SPANNED_CELL * sheet.height * sheet.width + sheet.text_bytes + longest
            )
            check_memory(for_book + for_sheet + _FILLED_CELL * sheet.filled)
    return for_book + for_sheet


def check_span(cells: int) -> None:
    if cells > MOST_CELLS:
        raise Refusal(f"That workbook spans over {MOST_CELLS:,} cells, the limit.")


def _check_parts(package: zipfile.ZipFile) -> None:
    parts = package.infolist()
    if sum(part.file_size for part in parts) > MOST_UNPACKED_MEGABYTES * MEGABYTE:
        raise Refusal(f"That workbook unpacks to over {MOST_UNPACKED_MEGABYTES} MB, the limit.")
    if len(parts) > MOST_WORKBOOK_PARTS:
        raise Refusal(f"That workbook has over {MOST_WORKBOOK_PARTS:,} sheets and other parts, the limit.")
    if "xl/workbook.xml" not in package.namelist() or any(
        part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts
    ):
        raise zipfile.BadZipFile
    for part in parts:
        part.file_size += 1  # so that one which is longer than it says fails its checksum


def _unpacked(package: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytearray:
    """A megabyte at a time: all at once would take twice the memory."""
    content = bytearray()
    with package.open(part) as stream:
        while piece := stream.read(MEGABYTE):
            spend()
            content += piece
    return content


def _add_string_lengths(lengths: "array[int]", xml: bytearray) -> None:
    """With their markup, which stands in for what a string takes beyond its text."""
    check_memory(2 * _STRING * (len(lengths) + xml.count(b"</si>")))
    for _, length in _with_lengths(_SHARED_STRING, xml):
        lengths.append(length)
        check_memory(2 * _STRING * len(lengths))


def _with_lengths(tag: re.Pattern[bytes], xml: bytearray) -> Iterator[tuple[re.Match[bytes], int]]:
    """Each match, and how far it is to the next."""
    previous = None
    for match in paced(tag.finditer(xml)):
        if previous:
            yield previous, match.start() - previous.start()
        previous = match
    if previous:
        yield previous, len(xml) - previous.start()


def _measured(xml: bytearray, shared: Sequence[int], longest_shared: int) -> _Sheet:
    sheet, row, column = _Sheet(), 0, 0
    for match, length in _with_lengths(_ROW_OR_CELL, xml):
        is_cell, letters, number, kind, empty, value = match.groups()
        if not is_cell:
            row, column = int(number) if number else row + 1, 0
            continue
        column = _column_number(bytes(letters)) if letters else column + 1
        if empty is not None:
            continue
        sheet.filled += 1
        sheet.height = max(sheet.height, int(number) if number else row)
        sheet.width = max(sheet.width, column)
        if kind == b"s":  # each cell gets its own copy of a shared string
            sheet.add_text(shared[int(value)] if value and int(value) < len(shared) else longest_shared)
        elif kind not in (None, b"n") or length > 1000:
            sheet.add_text(length)
    return sheet


@functools.lru_cache(maxsize=1024)
def _column_number(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: 26 * number + letter - 64, letters.upper(), 0)
