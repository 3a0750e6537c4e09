"""Settings, from the environment or a .env file in the working directory."""

import io
import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs
from dotenv import dotenv_values

from bot.reading.encoding import decode

FOLDERS = platformdirs.PlatformDirs("sojourn", appauthor=False)


@dataclass(frozen=True)
class Settings:
    token: str | None = field(repr=False)
    database: Path


def load_settings(env_file: Path = Path(".env")) -> Settings:
    # Notepad and PowerShell save .env with a byte-order mark or as UTF-16.
    saved = decode(env_file.read_bytes()) if env_file.is_file() else ""
    from_file = dotenv_values(stream=io.StringIO(saved, newline=None), interpolate=False)

    def setting(name: str) -> str:
        return (os.environ.get(name) or from_file.get(name) or "").strip()

    database = setting("SOJOURN_DB")
    return Settings(
        token=setting("DISCORD_TOKEN").removeprefix("Bot ") or None,
        database=Path(database).expanduser() if database else FOLDERS.user_data_path / "sojourn.db",
    )
