"""An early release, to measure beside this tree."""

import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

RELEASE = "95456df"


@contextmanager
def released_tree() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "release.zip")
        subprocess.run(
            ["git", "archive", "--output", package, RELEASE], check=True, cwd=Path(__file__).parent.parent
        )
        with zipfile.ZipFile(package) as opened:
            opened.extractall(folder)
        yield Path(folder)
