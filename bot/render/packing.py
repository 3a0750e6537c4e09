"""Make a file fit an upload."""

import io
import zipfile

from bot.budget import spend
from bot.reply import File


def packed(file: File, limit: int) -> File:
    """Zipped, if it is over `limit` bytes. It may be so still."""
    if len(file.content) <= limit:
        return file
    spend(len(file.content) * 5e-8)
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr(file.name, file.content)
    return File(f"{file.name}.zip", content.getvalue())
