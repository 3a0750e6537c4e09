"""Where the read-only content of data/ is found."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries data/ inside the package; a checkout has it alongside.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"
