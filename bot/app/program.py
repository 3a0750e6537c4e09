"""Read the settings and arguments, and run the form of the program that they ask for."""

import asyncio
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from bot.app import logs
from bot.app.arguments import Arguments, read_arguments
from bot.app.exits import FAILED, CannotServe
from bot.app.health import HEALTHY, HealthFile
from bot.app.settings import Settings, load_settings
from bot.storage.backup import back_up, restore
from bot.storage.files import StorageError, unusable


def start(argv: Sequence[str] | None) -> int:
    _use_utf8()
    try:
        settings = load_settings()
        arguments = read_arguments(argv, has_token=bool(settings.token))
        for warning in settings.warnings:
            print(warning, file=sys.stderr)
        # SQLite follows a link, so the files that go beside the database must follow it too.
        database = Path(os.path.realpath(arguments.db or settings.database))
        return _run(arguments, settings, database)
    except CannotServe as error:
        return _fail(str(error), error.status)


def _run(arguments: Arguments, settings: Settings, database: Path) -> int:
    if database.is_dir():
        name = "--db" if arguments.db else "SOJOURN_DB"
        return _fail(f"Cannot use the database {database}: {name} must name a file, not a folder.")
    try:
        match arguments.form:
            case "health":
                return _report_health(database)
            case "backup":
                return _back_up(database, arguments.path)
            case "restore":
                return _restore(arguments.path, database)
        from bot.app import console, doctor, serving  # slow to load, and a health check runs often

        if arguments.form == "doctor":
            return asyncio.run(doctor.examine(database, settings))
        if arguments.form == "serve":
            logs.log_to_stderr(logs.DiscreetFormatter(settings.token), logging.INFO)
            return asyncio.run(serving.serve(database, settings, stays_up=bool(arguments.stay_up)))
        logs.log_to_stderr(logging.Formatter(logs.LINE_FORMAT), logging.WARNING)
        return asyncio.run(console.answer(database, settings, arguments))
    except StorageError as error:
        return _fail(unusable(database, error))


def _report_health(database: Path) -> int:
    state = HealthFile(database).read()
    print("Healthy" if state == HEALTHY else f"Not healthy: {state}")
    return 0 if state == HEALTHY else FAILED


def _back_up(database: Path, destination: Path) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that an unfinished copy is removed
    try:
        back_up(database, destination)
    except OSError as error:
        return _fail(f"Cannot write the backup {destination}: {error.strerror}.")
    print(f"Copied {database} to {destination}")
    return 0


def _restore(backup: Path, database: Path) -> int:
    from bot.privacy.forgotten import forget_again, forgotten_in  # slow to load

    def amend(copy: Path) -> None:
        try:
            forgotten = forgotten_in(database)
        except StorageError:
            print(
                "No database here can tell who has asked to be forgotten since that backup.", file=sys.stderr
            )
        else:
            forget_again(copy, forgotten)

    try:
        kept = restore(backup, database, amend)
    except (StorageError, OSError) as error:
        return _fail(f"Cannot restore {backup}: {error.strerror if isinstance(error, OSError) else error}.")
    print(f"Restored {database} from {backup}.{f' What it replaced is in {kept}' if kept else ''}")
    return 0


def _use_utf8() -> None:
    """Whatever the platform's code page, and with the byte-order mark that Windows adds to a script."""
    for stream, encoding in ((sys.stdin, "utf-8-sig"), (sys.stdout, "utf-8")):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding=encoding, errors="replace")


def _fail(message: str, status: int = FAILED) -> int:
    print(message, file=sys.stderr)
    return status
