"""A file that a user gave, not yet fetched."""

import io
import zipfile
import zlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path

from bot.markdown import quoted
from bot.reply import File, Refusal

MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Upload:
    """Its repr is the same when it is sent again."""

    name: str
    size: int
    save: Callable[[Path], Awaitable[object]] = field(repr=False)
    handle: str = field(repr=False)  # what stands for it in a command line: its path, or an id

    def check_size(self, most_megabytes: int) -> None:
        if self.size > most_megabytes * MEGABYTE:
            raise Refusal(f"{quoted(self.name)} is too large: the limit is {most_megabytes} MB.")


def opened(name: str, saved: Path, most_megabytes: int) -> File:
    content = saved.read_bytes()
    if not content or content.isspace():  # stripping would copy the whole file
        raise Refusal(f"{quoted(name)} is empty.")
    return unzipped(File(name, content), most_megabytes)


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
