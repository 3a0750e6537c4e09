"""An upload that has been fetched, as the file that a reader is given."""

import io
import zipfile
import zlib
from pathlib import Path

from bot.markdown import quoted
from bot.reading.encoding import CODE_PAGES, in_utf8
from bot.reading.sheets import is_workbook
from bot.reading.uploads import MEGABYTE
from bot.reply import File, Refusal


def opened(name: str, saved: Path, most_megabytes: int, encoding: str | None = None) -> File:
    """Read and unpack an upload. Text whose encoding was given becomes UTF-8, which no reader asks about."""
    content = saved.read_bytes()
    if not content or content.isspace():  # stripping would copy the whole file
        raise Refusal(f"{quoted(name)} is empty.")
    file = unzipped(File(name, content), most_megabytes)
    if not encoding or is_workbook(file):
        return file
    if (converted := in_utf8(file.content, CODE_PAGES[encoding], most_megabytes * MEGABYTE)) is None:
        raise Refusal(f"{quoted(name)} is over {most_megabytes} MB as UTF-8, the limit.")
    return File(file.name, converted)


def unzipped(file: File, most_megabytes: int) -> File:
    """An export that was too large for Discord comes as a zip of one file."""
    if not file.name.lower().endswith(".zip"):
        return file
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as package:
            (part,) = package.infolist()
            if part.compress_type not in (
                zipfile.ZIP_STORED,
                zipfile.ZIP_DEFLATED,
            ):  # others unpack without a bound
                raise NotImplementedError
            if part.file_size > most_megabytes * MEGABYTE:
                raise Refusal(f"{quoted(file.name)} unpacks to over {most_megabytes} MB, the limit.")
            with package.open(part) as packed:
                return File(part.filename, packed.read(part.file_size))
    except (ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise Refusal(
            f"{quoted(file.name)} is not a plain zip of one file. Unpack it, and give the file itself."
        ) from None
